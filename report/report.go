// Package report turns findings into bytes, with a file for each format.
// Repository text is data in all of them.
package report

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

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
	Unread   []string        // documents in a format that no family reads
	Changes  map[string]int  // by id, how many recent commits changed a finding's code, where git can say

	Remote, Tip string // the repository's address and its checked-out commit, for a comment's links

	Fixing   bool             // the run was asked to apply fixes
	Fixed    []ledger.Finding // these are no longer among Findings
	Unstaged bool             // the fixes went to the working tree, which is not what was audited

	Index    *index.Index // the audited snapshot, for excerpts
	Scope    string       // what the run was narrowed to, such as "staged changes"; empty if nothing
	Narrowed string       // the flags that narrow it further, such as "--family clone"
	Category string       // tells this kind of run from others, so that a partial one closes no alert of theirs
	Folder   string       // the workspace's path from the top of its repository
	History  History      // only the HTML report shows it
	FailOn   string
	Blocks   func(*ledger.Finding) bool // whether a finding fails the run; if nil, FailOn alone decides
	Flags    Flags
	Version  string
	Saved    string // where the Markdown report was saved, if it was

	DryRun         bool
	OnlyActionable bool
	Color          bool
	Brief          bool // for a terminal: the text format counts what needs no action, and does not list it
}

// Flags are what the commands that a report suggests need, quoted for a shell and each after a space.
type Flags struct {
	Place  string // --workspace and --ledger
	Since  string // --since, without which an id may not be found
	Staged bool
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
	Today string         // the date of this run, where the trend ends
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
		{"comment", writeComment},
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

// Fails reports whether a finding of this severity fails the run at that level.
func Fails(severity detect.Severity, failOn string) bool {
	level := detect.Severity(failOn).Rank()
	return level > 0 && severity.Rank() >= level
}

// Failing counts the findings that fail the run.
func (r *Report) Failing() int { return r.count(r.fails) }

func (r *Report) fails(f *ledger.Finding) bool {
	if r.Blocks != nil {
		return r.Blocks(f)
	}
	return f.Pending() && Fails(f.Severity, r.FailOn)
}

// Withdraw takes open findings out of the report and its counts.
func (r *Report) Withdraw(findings []ledger.Finding) {
	gone, byFamily := map[string]bool{}, map[string]int{}
	for _, f := range findings {
		gone[f.ID] = true
		byFamily[f.Family]++
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f ledger.Finding) bool { return gone[f.ID] })
	for i := range r.Families {
		r.Families[i].Actionable -= byFamily[r.Families[i].Name]
	}
}

// notes are what every format adds to a finding's evidence.
func (r *Report) notes(f *ledger.Finding) []string {
	var notes []string
	if n := r.Changes[f.ID]; n > 0 {
		notes = append(notes, "changed in "+phrase.Count(n, "recent commit"))
	}
	if f.Pending() && f.Reason != "" {
		notes = append(notes, "accepted before: "+f.Reason)
	}
	return notes
}

// fixSummary says in a sentence what --fix did.
func (r *Report) fixSummary() string {
	files := map[string]bool{}
	for _, f := range r.Fixed {
		for _, edit := range f.Fix {
			files[edit.Path] = true
		}
	}
	if len(files) == 0 {
		return "No file was changed."
	}
	sentence := fmt.Sprintf("Fixed %s in %s.", phrase.Count(len(r.Fixed), "finding"), phrase.Count(len(files), "file"))
	if r.Unstaged {
		sentence += " The fixes are in the working tree only: review and stage them."
	}
	return sentence
}

func (r *Report) fixLines() []string {
	var lines []string
	for _, f := range r.Fixed {
		for _, edit := range f.Fix {
			lines = append(lines, fmt.Sprintf("%s:%d: fixed: %s is now %s", edit.Path, edit.Line, edit.Old, edit.New))
		}
	}
	return lines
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

// withoutAccurate leaves out the passages against which neither rules nor a model had anything.
func withoutAccurate(findings []ledger.Finding) []ledger.Finding {
	isAccurate := func(f ledger.Finding) bool {
		wasDebatable := f.Seed == nil || f.Seed.Review == detect.Debatable
		return f.Status == ledger.Suppressed && f.JudgedBy == "model" && f.Reason == "" && !wasDebatable
	}
	if !slices.ContainsFunc(findings, isAccurate) {
		return findings
	}
	return slices.DeleteFunc(slices.Clone(findings), isAccurate)
}

// pending returns the open actionable findings.
func (r *Report) pending() []ledger.Finding { return r.Findings[:r.count((*ledger.Finding).Pending)] }

// fromTop returns a file's path from the top of the repository, as CI services want it.
func (r *Report) fromTop(name string) string { return path.Join(r.Folder, name) }

// totals counts every finding, whether it is shown or not.
type totals struct {
	Findings   int `json:"findings"`
	Actionable int `json:"actionable"`
	Failing    int `json:"failing"`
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
		Findings: len(r.Findings), Actionable: r.count((*ledger.Finding).Pending), Failing: r.Failing(),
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

// columns returns a location's columns in UTF-16 units, as SARIF and editors count
// them, from 1 and with the end exclusive. They are 0 unless both are known and on one line.
func (r *Report) columns(at detect.Location) (start, end int) {
	f := r.Index.File(at.Path)
	if f == nil || at.StartColumn < 1 || at.EndColumn <= at.StartColumn || at.EndLine > at.StartLine {
		return 0, 0
	}
	line := f.Lines(at.StartLine, at.StartLine)
	if at.EndColumn-1 > len(line) {
		return 0, 0
	}
	column := func(bytes int) int { return 1 + len(utf16.Encode([]rune(line[:bytes-1]))) }
	return column(at.StartColumn), column(at.EndColumn)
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
