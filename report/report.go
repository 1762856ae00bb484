// Package report turns findings into bytes, with a file for each format.
// Repository text is data in all of them.
package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/evaluate"
	"audit/internal/phrase"
	"audit/ledger"
)

// Report is the outcome of one audit.
type Report struct {
	Findings []ledger.Finding // worst first
	Resolved []ledger.Entry   // by this run
	Skipped  []index.Skip
	Warnings []string
	Families []Family        // those that had something to examine
	Model    *evaluate.Tally // nil unless a model was asked for

	Index    *index.Index // the audited snapshot, for excerpts
	Scope    string       // what the run was narrowed to, such as "staged changes"; empty if nothing
	Category string       // tells this kind of run from others, so that a partial one closes no alert of theirs
	Folder   string       // the workspace's path from the top of its repository
	History  History      // only the HTML report shows it
	FailOn   string
	Version  string
	Saved    string // where the Markdown report was saved, if it was

	DryRun         bool
	OnlyActionable bool
	Color          bool
}

// Family is one family's part in a report.
type Family struct {
	Name       string         `json:"-"`
	Summary    string         `json:"-"`
	Files      int            `json:"files"`
	Seeds      int            `json:"seeds"`
	Actionable int            `json:"actionable"` // and open
	Tables     []detect.Table `json:"-"`

	Claims     []detect.Claim      `json:"-"`
	PassedOver []detect.PassedOver `json:"-"`
}

// History is what git knows of the workspace.
type History struct {
	Churn map[string]int // by file, how many of the recent commits changed it
	Trend []Point        // oldest first
}

// Point is the committed ledger on one day.
type Point struct {
	Date     string `json:"date"`
	Open     int    `json:"open"`
	Accepted int    `json:"accepted"`
}

// Format is one way to write a report.
type Format struct {
	Name  string
	Write func(io.Writer, *Report) error
}

// Formats lists the formats, the default first.
func Formats() []Format {
	return []Format{
		{"text", writeText},
		{"markdown", writeMarkdown},
		{"json", writeJSON},
		{"sarif", writeSARIF},
		{"github", writeAnnotations},
		{"gitlab", writeCodeQuality},
		{"html", writeHTML},
		{"patch", writePatch},
	}
}

// FormatNamed returns the format of that name.
func FormatNamed(name string) (Format, error) {
	var names []string
	for _, format := range Formats() {
		if format.Name == name {
			return format, nil
		}
		names = append(names, format.Name)
	}
	return Format{}, fmt.Errorf("unknown format %q; use one of %s", name, strings.Join(names, ", "))
}

// Sort puts findings in report order: what needs action first, then by severity,
// and then by place.
func Sort(findings []ledger.Finding) {
	urgency := func(f *ledger.Finding) int {
		switch {
		case f.Pending():
			return 1 + f.Severity.Rank()
		case f.Status == ledger.Accepted:
			return 1
		}
		return 0
	}
	slices.SortFunc(findings, func(a, b ledger.Finding) int {
		if order := urgency(&b) - urgency(&a); order != 0 {
			return order
		}
		return cmp.Or(a.Locations[0].Compare(b.Locations[0]), strings.Compare(a.ID, b.ID))
	})
}

// Fails reports whether a finding of this severity fails the run at that level.
func Fails(severity detect.Severity, failOn string) bool {
	level := detect.Severity(failOn).Rank()
	return level > 0 && severity.Rank() >= level
}

// Failing counts the open actionable findings at or above the report's level.
func (r *Report) Failing() int {
	return r.count(func(f *ledger.Finding) bool { return f.Pending() && Fails(f.Severity, r.FailOn) })
}

func (r *Report) count(holds func(*ledger.Finding) bool) int {
	n := 0
	for i := range r.Findings {
		if holds(&r.Findings[i]) {
			n++
		}
	}
	return n
}

// split returns the open actionable findings, and the rest if they are to be shown.
func (r *Report) split() (pending, rest []ledger.Finding) {
	n := r.count((*ledger.Finding).Pending)
	if r.OnlyActionable {
		return r.Findings[:n], nil
	}
	return r.Findings[:n], r.Findings[n:]
}

// pending returns the open actionable findings.
func (r *Report) pending() []ledger.Finding { return r.Findings[:r.count((*ledger.Finding).Pending)] }

// fromTop returns a file's path from the top of the repository, as CI services want it.
func (r *Report) fromTop(name string) string { return path.Join(r.Folder, name) }

// totals counts every finding, whether it is shown or not.
type totals struct {
	Findings   int `json:"findings"`
	Actionable int `json:"actionable"`
	High       int `json:"high"`
	Medium     int `json:"medium"`
	Low        int `json:"low"`
	Accepted   int `json:"accepted"`
	Suppressed int `json:"suppressed"`
	Resolved   int `json:"resolved"`
	Skipped    int `json:"skipped"`
}

func (r *Report) totals() totals {
	pending := func(s detect.Severity) int {
		return r.count(func(f *ledger.Finding) bool { return f.Pending() && f.Severity == s })
	}
	status := func(s ledger.Status) int { return r.count(func(f *ledger.Finding) bool { return f.Status == s }) }
	return totals{
		Findings: len(r.Findings), Actionable: r.count((*ledger.Finding).Pending),
		High: pending(detect.High), Medium: pending(detect.Medium), Low: pending(detect.Low),
		Accepted: status(ledger.Accepted), Suppressed: status(ledger.Suppressed),
		Resolved: len(r.Resolved), Skipped: len(r.Skipped),
	}
}

// String returns a sentence such as "3 actionable findings (1 high, 2 low); 4 accepted."
func (t totals) String() string {
	sentence := "No actionable findings"
	if t.Actionable > 0 {
		levels := tally([]int{t.High, t.Medium, t.Low}, "high", "medium", "low")
		sentence = fmt.Sprintf("%s (%s)", phrase.Count(t.Actionable, "actionable finding"), levels)
	}
	if others := tally([]int{t.Accepted, t.Suppressed, t.Resolved}, "accepted", "suppressed", "resolved"); others != "" {
		sentence += "; " + others
	}
	if t.Skipped > 0 {
		sentence += "; " + phrase.Count(t.Skipped, "file") + " skipped"
	}
	return sentence + "."
}

func (r *Report) modelSummary() string {
	m := r.Model
	sentence := fmt.Sprintf("%s judged %s", m.Model, phrase.Count(m.Judged, "seed"))
	if r.DryRun {
		sentence = fmt.Sprintf("Nothing was sent. %s would judge %s", m.Model, phrase.Count(len(m.Plan), "seed"))
	}
	about := ""
	if m.Estimated {
		about = "about "
	}
	sentence += fmt.Sprintf(" for %s%d tokens (%d in, %d out)", about, m.Total(), m.Input, m.Output)
	if others := tally([]int{m.Reused, m.Deferred, m.Failed}, "unchanged", "deferred to the next run", "not judged"); others != "" {
		sentence += "; " + others
	}
	return sentence + "."
}

func tally(counts []int, labels ...string) string {
	var parts []string
	for i, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, labels[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// excerpt returns up to limit lines from the start of a location.
func (r *Report) excerpt(at detect.Location, limit int) []string {
	f := r.Index.File(at.Path)
	if f == nil || at.StartLine > f.LineCount() {
		return nil
	}
	var lines []string
	for n := at.StartLine; n <= min(max(at.EndLine, at.StartLine), at.StartLine+limit-1, f.LineCount()); n++ {
		lines = append(lines, clip(f.Lines(n, n), 200))
	}
	return lines
}

func clip(text string, limit int) string {
	for offset := range text {
		if limit--; limit < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}

func span(at detect.Location) string {
	if at.EndLine > at.StartLine {
		return fmt.Sprintf("%s-%d", at, at.EndLine)
	}
	return at.String()
}
