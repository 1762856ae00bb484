package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/internal/inert"
	"audit/ledger"
)

// GitHub refuses a comment of more than 65,536 characters, and people stop reading sooner.
const (
	listedRegressions = 50
	listedOthers      = 20 // in each further list
	bytesPerItem      = 650
	summaryLength     = 240
	subjectLength     = 72
)

// Regressions returns those that Markdown has room for, the most severe first.
func (c *Comparison) Regressions() []ledger.Difference {
	all := c.selected(ledger.Difference.Regression)
	return all[:min(len(all), listedRegressions)]
}

func (c *Comparison) selected(wanted func(ledger.Difference) bool) []ledger.Difference {
	found := slices.DeleteFunc(slices.Clone(c.Differences), func(d ledger.Difference) bool { return !wanted(d) })
	slices.SortStableFunc(found, func(a, b ledger.Difference) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), strings.Compare(a.Places[0].Path, b.Places[0].Path))
	})
	return found
}

func isFixed(d ledger.Difference) bool { return d.Kind == ledger.Gone }

func (c *Comparison) writeComment(w io.Writer) error {
	p := page{bufio.NewWriter(w)}
	p.heading(2, "Ledger changes")
	p.paragraph("", diffTotals(c.Differences))
	if c.Older != nil && c.Newer != nil {
		p.table(3, c.totals())
	}
	others := c.selected(func(d ledger.Difference) bool { return !d.Regression() && !isFixed(d) })
	p.items("New or worse", c.selected(ledger.Difference.Regression), listedRegressions, c.regressionItem)
	p.items("Fixed", c.selected(isFixed), listedOthers, fixedItem)
	p.items("Other changes", others, listedOthers, otherItem)
	return p.Flush()
}

// items lists as many as fit, and counts the rest. The item function returns Markdown.
func (p page) items(title string, all []ledger.Difference, limit int, item func(ledger.Difference) string) {
	if len(all) == 0 {
		return
	}
	p.heading(3, fmt.Sprintf("%s (%d)", title, len(all)))
	room, shown := limit*bytesPerItem, 0
	for _, d := range all[:min(len(all), limit)] {
		line := "- " + item(d) + "\n"
		if len(line) > room {
			break
		}
		fmt.Fprint(p, line)
		room -= len(line)
		shown++
	}
	if shown < len(all) {
		fmt.Fprintf(p, "- and %d more, which `audit ledger diff` lists\n", len(all)-shown)
	}
	fmt.Fprintln(p)
}

func (c *Comparison) regressionItem(d ledger.Difference) string {
	site, origin := forgeAt(c.Remote), c.Origins[d.ID]
	name, line := cmp.Or(origin.At.Path, d.Places[0].Path), origin.At.StartLine
	place := name
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	tip := c.Tip
	if origin.Uncommitted {
		tip = ""
	}
	item := fmt.Sprintf("**%s, %s** [%s](%s): %s", d.Kind, inert.Markdown(string(d.Severity)),
		inert.Markdown(place), site.file(tip, path.Join(c.Folder, name), line), summaryItem(d))
	switch {
	case origin.Uncommitted:
		item += " · not committed"
	case origin.Commit != "":
		item += " · from " + site.commit(origin.Commit) + " " + inert.Markdown(clip(origin.Subject, subjectLength))
	}
	return item + " · " + inert.Markdown(d.ID)
}

func fixedItem(d ledger.Difference) string {
	return inert.Markdown(d.Places[0].Path) + ": " + summaryItem(d)
}

func otherItem(d ledger.Difference) string { return "**" + string(d.Kind) + "** " + fixedItem(d) }

func summaryItem(d ledger.Difference) string {
	d.Summary, d.Reason = clip(d.Summary, summaryLength), clip(d.Reason, summaryLength)
	return inert.Markdown(diffSummary(d))
}

// totals has a row for each family that is open or accepted in either ledger.
func (c *Comparison) totals() detect.Table {
	const openBefore, openAfter, acceptedBefore, acceptedAfter, regressions, fixed = 0, 1, 2, 3, 4, 5
	var sum [6]int
	counts := map[string][6]int{}
	add := func(family string, column int) {
		row := counts[family]
		row[column]++
		sum[column]++
		counts[family] = row
	}
	count := func(l *ledger.Ledger, open, accepted int) {
		columns := map[ledger.Status]int{ledger.Open: open, ledger.Accepted: accepted}
		for _, e := range l.Entries() {
			if column, live := columns[e.Status]; live {
				add(e.Family(), column)
			}
		}
	}
	count(c.Older, openBefore, acceptedBefore)
	count(c.Newer, openAfter, acceptedAfter)
	for _, d := range c.Differences {
		if d.Regression() {
			add(d.Family(), regressions)
		} else if isFixed(d) {
			add(d.Family(), fixed)
		}
	}

	table := detect.Table{Header: []string{
		"Family", "Open before", "Open after", "Accepted before", "Accepted after", "New or worse", "Fixed",
	}}
	addRow := func(name string, numbers [6]int) {
		cells := []string{name}
		for _, n := range numbers {
			cells = append(cells, strconv.Itoa(n))
		}
		table.Rows = append(table.Rows, cells)
	}
	for _, family := range slices.Sorted(maps.Keys(counts)) {
		addRow(family, counts[family])
	}
	if len(counts) > 1 {
		addRow("all", sum)
	}
	return table
}
