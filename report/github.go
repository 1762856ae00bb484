package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"audit/detect"
	"audit/internal/inert"
)

// maxSummaryBytes leaves other steps' text room below GitHub's 1 MiB, and fits a pull request's comment.
const maxSummaryBytes = 60_000

// writeAnnotations writes workflow commands. GitHub shows only the first ten of each level, so order matters.
func writeAnnotations(w io.Writer, r *Report) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	levels := map[detect.Severity]string{detect.High: "error", detect.Medium: "warning", detect.Low: "notice"}
	t := terminal{Writer: bufio.NewWriter(w)}
	for _, f := range r.pending() {
		at := f.Locations[0]
		place := fmt.Sprintf("file=%s,line=%d,endLine=%d", inert.Line(property.Replace(r.fromTop(at.Path))), at.StartLine, at.EndLine)
		if start, end := r.columns(at); start > 0 {
			place += fmt.Sprintf(",col=%d,endColumn=%d", start, end-1)
		}
		fmt.Fprintf(t, "::%s %s,title=%s::%s\n", levels[f.Severity], place, property.Replace(ruleOf(&f)), data.Replace(r.message(&f)))
	}
	for _, skip := range r.Skipped {
		t.line("", "skipped "+skip.Path+": "+skip.Reason)
	}
	t.line("", r.totals().String())
	return t.Flush()
}

// Summary writes a short Markdown page of the open actionable findings, for a CI job's summary.
func Summary(w io.Writer, r *Report) error {
	p := page{bufio.NewWriter(w)}
	p.overview(r)
	p.list(r.coverage(namedPages))
	findings := detect.Table{Header: []string{"Severity", "Where", "Finding", "Proposal", "Id"}}
	for _, f := range r.pending() {
		findings.Rows = append(findings.Rows, []string{string(f.Severity), span(f.Locations[0]), clip(f.Summary, 300), clip(f.Proposal, 300), f.ID})
	}
	p.boundedTable(findings, maxSummaryBytes*3/4)
	omissions := detect.Table{Header: []string{"Skipped files and warnings"}}
	for _, omission := range r.omissions() {
		omissions.Rows = append(omissions.Rows, []string{clip(omission, 300)})
	}
	p.boundedTable(omissions, maxSummaryBytes/5)
	return p.Flush()
}

// boundedTable writes the rows that fit in so many bytes, and counts the rest.
func (p page) boundedTable(t detect.Table, room int) {
	all := len(t.Rows)
	for i, row := range t.Rows {
		if room -= len(inert.Markdown(strings.Join(row, " | "))) + 5; room < 0 {
			t.Rows = t.Rows[:i]
			break
		}
	}
	p.table(2, t)
	if len(t.Rows) < all {
		p.paragraph("", fmt.Sprintf("%d more are left out; the other formats list them all.", all-len(t.Rows)))
	}
}
