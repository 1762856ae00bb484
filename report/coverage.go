package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audit/detect"
	"audit/internal/phrase"
)

// How many pages a line of the summary names. JSON names them all.
const (
	namedPages  = 3  // on a terminal
	listedPages = 50 // in a report to read
)

type claimCounts struct {
	Holds     int `json:"holds"`
	False     int `json:"false"`
	Abstained int `json:"abstained"`
}

func countClaims(claims []detect.Claim) claimCounts {
	var n claimCounts
	for _, c := range claims {
		switch c.Outcome {
		case detect.Holds:
			n.Holds++
		case detect.False:
			n.False++
		case detect.Abstained:
			n.Abstained++
		}
	}
	return n
}

// coverage says how much of the documents was checked, and names what was not.
// Each of its lines names at most so many pages.
func (r *Report) coverage(limit int) []string {
	var lines []string
	for _, family := range r.Families {
		if n := countClaims(family.Claims); len(family.Claims) > 0 {
			lines = append(lines, fmt.Sprintf("%s checked %s: %d true, %d false, %d abstained.",
				family.Name, phrase.Count(len(family.Claims), "claim"), n.Holds, n.False, n.Abstained))
		}
		byReason := map[string][]string{}
		for _, page := range family.PassedOver {
			byReason[page.Reason.Name] = append(byReason[page.Reason.Name], page.Path)
		}
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			pages := byReason[reason]
			lines = append(lines, fmt.Sprintf("%s passed over %s (%s): %s",
				family.Name, phrase.Count(len(pages), "page"), reason, some(pages, limit)))
		}
	}
	if len(r.Unread) > 0 {
		lines = append(lines, fmt.Sprintf("%s in a format that audit does not read: %s",
			phrase.Count(len(r.Unread), "document"), some(r.Unread, limit)))
	}
	return lines
}

func some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}
