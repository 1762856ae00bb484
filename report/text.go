package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"audit/detect"
	"audit/internal/inert"
	"audit/internal/phrase"
	"audit/ledger"
)

// SGR codes.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
	cyan   = "36"
)

// terminal writes lines whose every part is made inert.
type terminal struct {
	*bufio.Writer
	color bool
}

func (t terminal) paint(style, text string) string {
	if text = inert.Line(text); !t.color || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// print writes a line. An error stays in the writer until it is flushed.
func (t terminal) print(parts ...string) {
	for _, part := range parts {
		_, _ = t.WriteString(part)
	}
	_ = t.WriteByte('\n')
}

func (t terminal) line(style, text string) { t.print(t.paint(style, text)) }

func (t terminal) detail(label, style, text string) {
	t.print("  ", t.paint(faint, label), " ", t.paint(style, text))
}

func writeText(w io.Writer, r *Report) error {
	const bufferBytes = 64 << 10 // a large repository's report has megabytes
	t := terminal{bufio.NewWriterSize(w, bufferBytes), r.Color}
	if r.DryRun {
		for _, seed := range r.Model.Plan {
			t.line("", fmt.Sprintf("%s: about %d tokens: %s [%s]", seed.Location, seed.Tokens, seed.Location.Symbol, seed.ID))
		}
		t.line(bold, r.modelSummary())
		return t.Flush()
	}
	pending, rest := r.split()
	for _, entry := range entries(pending) {
		t.finding(r, entry[0], 1, 5)
		t.repeats(r, entry)
		t.line("", "")
	}
	t.others(r, withoutAccurate(rest))
	t.closing(r, pending)
	return t.Flush()
}

// briefLines is how many resolved findings, and how many skipped files, a brief report names.
const briefLines = 5

// others lists what needs no action.
func (t terminal) others(r *Report, rest []ledger.Finding) {
	resolved, skipped := r.Resolved, r.Skipped
	if r.OnlyActionable {
		resolved = nil
	}
	unnamed := 0
	if r.Brief {
		unnamed = max(0, len(resolved)-briefLines)
		rest, resolved, skipped = nil, resolved[:len(resolved)-unnamed], skipped[:min(len(skipped), briefLines)]
	}
	for i := range rest {
		f := &rest[i]
		t.line(faint, f.Locations[0].String()+": "+string(f.Status)+" "+f.Category+": "+f.Summary+" ["+f.ID+"]")
	}
	for _, e := range resolved {
		t.line(green, entryLine(e))
	}
	if unnamed > 0 {
		t.line(green, fmt.Sprintf("and %d more resolved", unnamed))
	}
	for _, skip := range skipped {
		t.line(yellow, fmt.Sprintf("%s: skipped: %s", skip.Path, skip.Reason))
	}
	for _, line := range r.fixLines() {
		t.line(green, line)
	}
	if len(rest)+len(resolved)+len(skipped)+len(r.Fixed) > 0 {
		t.line("", "")
	}
}

// unlisted says what a brief report has left out, and how to see it.
func (t terminal) unlisted(r *Report) {
	var kinds []string
	totals := r.totals()
	if totals.Accepted > 0 && !r.OnlyActionable {
		kinds = append(kinds, "accepted findings")
	}
	if totals.Suppressed > 0 && !r.OnlyActionable {
		kinds = append(kinds, "suppressed findings (which need no action)")
	}
	if totals.Skipped > briefLines {
		kinds = append(kinds, "other skipped files")
	}
	if len(kinds) > 0 {
		t.line(faint, "Add --all to list the "+phrase.List(kinds)+".")
	}
}

// Explain writes one finding with all of its evidence and text.
func Explain(w io.Writer, r *Report, f *ledger.Finding) error {
	t := terminal{bufio.NewWriter(w), r.Color}
	t.finding(r, f, 40, len(f.Locations))
	t.detail("why:", "", f.Rationale)
	status := fmt.Sprintf("%s, judged by %s", f.Status, f.JudgedBy)
	if f.Reason != "" {
		status += ": " + f.Reason
	}
	t.detail("status:", "", status)
	t.line("", "")
	if f.Rule != "" {
		t.line(faint, fmt.Sprintf("`audit explain %s` describes the rule.", f.Rule))
	}
	t.line(faint, fmt.Sprintf("`audit explain %s` describes the family.", f.Family))
	return t.Flush()
}

// finding shows at most so many lines of so many locations.
func (t terminal) finding(r *Report, f *ledger.Finding, lines, places int) {
	style := map[detect.Severity]string{detect.High: red, detect.Medium: yellow, detect.Low: cyan}[f.Severity]
	fmt.Fprintf(t, "%s: %s %s %s\n", t.paint(bold, f.Locations[0].String()), t.paint(style, string(f.Severity)),
		t.paint(faint, f.Family+"/"+f.Category+":"), t.paint(bold, f.Summary))
	for i, at := range f.Locations[:min(places, len(f.Locations))] {
		if i > 0 {
			t.detail("also", "", strings.TrimSpace(span(at)+" "+at.Symbol))
		}
		if i == 0 || lines > 1 {
			t.excerpt(at, r.excerpt(at, lines))
		}
	}
	if more := len(f.Locations) - places; more > 0 {
		t.detail("also", "", "in "+phrase.Count(more, "more place"))
	}
	for _, evidence := range slices.Concat(f.Evidence, r.notes(f)) {
		t.detail("-", "", evidence)
	}
	if f.Proposal != "" {
		t.detail("fix:", green, f.Proposal)
	}
	if f.Rule != "" {
		t.detail("rule:", faint, f.Rule)
	}
	t.detail("id:", faint, f.ID)
}

// briefRepeats is how many further lines of an entry a brief report quotes.
const briefRepeats = 10

// repeats lists the further lines of an entry, each with its own id. A brief report gives
// only the numbers of the lines of a long entry.
func (t terminal) repeats(r *Report, entry []*ledger.Finding) {
	if r.Brief && len(entry[1:]) > briefRepeats {
		for _, place := range linesByPage(entry[1:]) {
			t.detail("also", bold, place)
		}
		t.line(faint, fmt.Sprintf("  Add --all to see each of these %d lines with its id.", len(entry[1:])))
		return
	}
	for _, f := range entry[1:] {
		at, label := f.Locations[0], f.ID
		if f.Severity != entry[0].Severity {
			label = string(f.Severity) + ", " + label
		}
		text := r.surroundings(f)
		fmt.Fprintln(t, " ", t.paint(faint, "also"), t.paint(bold, at.String()+":"), t.paint("", text), t.paint(faint, "["+label+"]"))
		if f.Category == "signature-drift" && f.Summary != entry[0].Summary {
			t.detail("  -", "", f.Summary)
		}
		if f.Proposal != entry[0].Proposal {
			t.detail("  fix:", green, f.Proposal)
		}
	}
}

// linesByPage returns the places of findings, as in "docs/usage.md:12, 40".
func linesByPage(findings []*ledger.Finding) []string {
	var places []string
	byPath := map[string]int{}
	for _, f := range findings {
		at := f.Locations[0]
		if i, ok := byPath[at.Path]; ok {
			places[i] += fmt.Sprintf(", %d", at.StartLine)
			continue
		}
		byPath[at.Path] = len(places)
		places = append(places, fmt.Sprintf("%s:%d", at.Path, at.StartLine))
	}
	return places
}

// surroundings returns enough of a finding's first line to know it by, including what it quotes.
func (r *Report) surroundings(f *ledger.Finding) string {
	const width, lead = 80, 20
	at := f.Locations[0]
	file := r.Index.File(at.Path)
	if file == nil {
		return ""
	}
	line := strings.TrimSpace(file.Lines(at.StartLine, at.StartLine))
	if f.Seed != nil && len(line) > width {
		before, _, found := strings.Cut(line, f.Seed.Quote)
		if runes := []rune(before); found && len(runes) > lead {
			line = "…" + string(runes[len(runes)-lead:]) + line[len(before):]
		}
	}
	return clip(line, width)
}

func (t terminal) excerpt(at detect.Location, lines []string) {
	for i, line := range lines {
		if len(lines) == 1 {
			line = strings.TrimSpace(line)
		}
		t.detail(fmt.Sprintf("%4d |", at.StartLine+i), "", line)
	}
}

func (t terminal) closing(r *Report, pending []ledger.Finding) {
	for _, family := range r.Families {
		if r.Scope == "" || family.Actionable > 0 {
			t.line(faint, fmt.Sprintf("%-14s %d actionable, %s examined", family.Name, family.Actionable, phrase.Count(family.Files, "file")))
		}
	}
	for _, line := range r.coverage(namedPages) {
		t.line(faint, line)
	}
	if r.Model != nil {
		t.line("", r.modelSummary())
	}
	if r.Fixing {
		t.line(bold, r.fixSummary())
	}
	summary := r.totals().String()
	switch {
	case r.Scope != "":
		summary = "In " + r.Scope + ": " + strings.ToLower(summary[:1]) + summary[1:]
	case len(r.Families) == 0:
		summary = "Nothing to examine: there is no source code or document here. Choose a folder with --workspace."
	}
	t.line(bold, summary)
	if r.Brief {
		t.unlisted(r)
	}
	if len(pending) > 0 {
		t.verdict(r, pending)
		t.next(r, pending)
	}
	if r.Saved != "" {
		t.line(faint, "Report saved as "+r.Saved)
	}
}

// verdict says which findings fail the run, where the severities do not make that plain.
func (t terminal) verdict(r *Report, pending []ledger.Finding) {
	failing := r.Failing()
	byLevel := r.count(func(f *ledger.Finding) bool { return f.Pending() && Fails(f.Severity, r.FailOn) })
	switch {
	case failing == 0 && byLevel == 0:
		t.line("", fmt.Sprintf("None fails the run at --fail-on %s.", r.FailOn))
	case failing == 0:
		t.line("", "None fails the run, by the failOn of the settings.")
	case failing != byLevel && failing < len(pending):
		t.line("", fmt.Sprintf("The run fails on the first %s, by the failOn of the settings.", phrase.Count(failing, "finding")))
	}
}

// next suggests commands, with the flags that they need to see what this run saw.
func (t terminal) next(r *Report, pending []ledger.Finding) {
	flags := r.Flags.Place + r.Flags.Since
	t.line("", "Next: fix them, starting at the top, or")
	if sure := r.count(func(f *ledger.Finding) bool { return f.Pending() && len(f.Fix) > 0 }); sure > 0 && !r.Fixing {
		command := "audit --fix" + flags
		if r.Flags.Staged {
			command += " --staged"
		}
		t.line("", fmt.Sprintf("  %s    to apply the sure fix of %s", command, phrase.Count(sure, "finding")))
	}
	t.line("", fmt.Sprintf("  audit explain %s%s    to see one in full", pending[0].ID, flags))
	accept := fmt.Sprintf("  audit ledger accept ID --reason TEXT%s    to keep one as it is", flags)
	if !r.Flags.Staged && r.Flags.Since == "" {
		accept += " (--all for a baseline)"
	}
	t.line("", accept)
}
