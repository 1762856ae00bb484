package docdrift

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
)

// fixOf replaces the false text if it is sure what to put, and where.
func fixOf(j *claim.Judged) []detect.Edit {
	if !isSure(j) {
		return nil
	}
	old := j.FalseText()
	columns := columnsOf(j)
	if j.Fault.Renamed {
		columns = everyColumn(j)
	} else if len(columns) > 1 {
		return nil
	}
	var edits []detect.Edit
	for _, column := range columns {
		edits = append(edits, detect.Edit{Path: j.Page.Path, Line: j.Line, Column: column, Old: old, New: j.Fault.New})
	}
	return edits
}

// isSure checks a rule's word that one name misspells another. A word that the repository
// uses itself, or the same word inflected, may well be what the author meant.
func isSure(j *claim.Judged) bool {
	f := j.Fault
	if !f.Sure || f.New == "" || j.FalseText() == "" {
		return false
	}
	if f.Renamed || f.Category == claim.BrokenLink {
		return true
	}
	written, meant := claim.Words(j.FalseText()), claim.Words(f.New)
	if strings.Join(written, "") == strings.Join(meant, "") {
		return true
	}
	word, right, ok := claim.DifferingWord(written, meant)
	if _, likeness := claim.Nearest(j.FalseText(), []string{f.New}); likeness != claim.Typo {
		return false
	}
	if !ok {
		return true
	}
	inflects := func(a, b string) bool { return slices.Contains([]string{b + "s", b + "d", b + "r", b + "y"}, a) }
	words := source.Of(j.Page.Index)
	return !inflects(word, right) && !inflects(right, word) && !words.InCode(word) && !words.InCode(strings.ToUpper(word[:1])+word[1:])
}

// columnsOf returns where the false text stands on its line: one column if that is plain, or else each candidate.
func columnsOf(j *claim.Judged) []int {
	line, old := j.Page.File.Lines(j.Line, j.Line), j.FalseText()
	if j.Column > 0 && j.Column <= len(line) && strings.HasPrefix(line[j.Column-1:], j.Text) {
		if within := source.Offsets(j.Text, old); len(within) > 0 {
			return []int{j.Column + within[len(within)-1]}
		}
		if later := source.Offsets(line[j.Column-1:], old); len(later) > 0 {
			return []int{j.Column + later[0]}
		}
	}
	var all, marked []int
	for _, offset := range source.Offsets(line, old) {
		all = append(all, offset+1)
		// Of several, those that follow a dot or open a link's target are the claim.
		if before := line[:offset]; strings.HasSuffix(before, ".") || strings.HasSuffix(before, "](") {
			marked = append(marked, offset+1)
		}
	}
	if len(all) > 1 && len(marked) > 0 {
		return marked
	}
	return all
}

// everyColumn returns each place of a renamed name on the line. One in a link's target is for the link rules.
func everyColumn(j *claim.Judged) []int {
	line := j.Page.File.Lines(j.Line, j.Line)
	own := columnsOf(j)
	if len(own) == 1 && source.Of(j.Page.Index).InCode(nameOf(j)) {
		return own // another owner keeps the name
	}
	var columns []int
	for _, offset := range source.Offsets(line, j.FalseText()) {
		if !isInLink(j, line, offset) {
			columns = append(columns, offset+1)
		}
	}
	return columns
}

func isInLink(j *claim.Judged, line string, offset int) bool {
	for _, link := range j.Page.Document().Links {
		start := link.Column - 1
		isAddress := strings.ContainsAny(link.Target, "/#")
		if link.Line == j.Line && isAddress && start <= offset && offset < start+len(link.Target) {
			return true
		}
	}
	word := line[strings.LastIndexAny(line[:offset], " \t\"'(<`")+1 : offset]
	return strings.Contains(word, "://")
}
