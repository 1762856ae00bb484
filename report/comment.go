package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"audit/internal/inert"
	"audit/internal/phrase"
	"audit/ledger"
)

// Together these stay below the 65,536 characters that GitHub allows a comment.
const (
	commentListBytes  = 30_000
	commentPatchBytes = 25_000
	commentFindings   = 30 // people stop reading sooner
)

// writeComment writes the open actionable findings and their sure fixes, for a pull request.
func writeComment(w io.Writer, r *Report) error {
	p := page{bufio.NewWriter(w)}
	if r.Scope == "" {
		p.heading(2, "Audit report")
	} else {
		p.heading(2, "Audit of "+clip(r.Scope, summaryLength))
	}
	p.paragraph("", r.totals().String())
	if n := len(r.Warnings); n > 0 {
		p.paragraph("", fmt.Sprintf("The run's log has %s.", phrase.Count(n, "warning")))
	}
	if len(r.pending()) == 0 {
		return p.Flush()
	}
	p.linkedFindings(r)
	flags := r.Flags.Place + r.Flags.Since
	fmt.Fprint(p, "To keep one as it is, run this and commit the ledger:\n\n")
	fmt.Fprintln(p, inert.Fence("sh", inert.Line("audit ledger accept ID --reason TEXT"+flags)))
	if err := p.sureFixes(r, flags); err != nil {
		return err
	}
	return p.Flush()
}

func (p page) linkedFindings(r *Report) {
	site, pending := forgeAt(r.Remote), r.pending()
	link := func(f *ledger.Finding) string {
		at := f.Locations[0]
		return fmt.Sprintf("[%s](%s)", inert.Markdown(at.String()), site.file(r.Tip, r.fromTop(at.Path), at.StartLine))
	}
	room, shown, all := commentListBytes, 0, entries(pending)
	for _, entry := range all[:min(len(all), commentFindings)] {
		f, repeats := entry[0], entry[1:]
		item := fmt.Sprintf("- **%s** %s: %s<br>%s · %s\n", f.Severity, link(f),
			inert.Markdown(clip(f.Summary, summaryLength)), inert.Markdown(clip(f.Proposal, summaryLength)), inert.Markdown(f.ID))
		item += linkedRepeats(repeats, link)
		if len(item) > room {
			break
		}
		fmt.Fprint(p, item)
		room -= len(item)
		shown += len(entry)
	}
	if shown < len(pending) {
		fmt.Fprintf(p, "- and %d more\n", len(pending)-shown)
	}
	fmt.Fprintln(p)
}

// linkedRepeats lists the first of an entry's further lines, and counts the rest.
func linkedRepeats(repeats []*ledger.Finding, link func(*ledger.Finding) string) string {
	var list strings.Builder
	for _, f := range repeats[:min(len(repeats), briefRepeats)] {
		fmt.Fprintf(&list, "  - also %s · %s\n", link(f), inert.Markdown(f.ID))
	}
	if more := len(repeats) - briefRepeats; more > 0 {
		fmt.Fprintf(&list, "  - and %d more\n", more)
	}
	return list.String()
}

// sureFixes gives a patch, and no suggested changes: GitHub takes those only on lines
// near a pull request's own, and a rename breaks lines that it does not touch.
func (p page) sureFixes(r *Report, flags string) error {
	var sure []ledger.Finding
	for _, f := range r.pending() {
		if len(f.Fix) > 0 {
			sure = append(sure, f)
		}
	}
	if len(sure) == 0 {
		return nil
	}
	p.heading(3, fmt.Sprintf("Sure fixes (%d)", len(sure)))
	command := "audit --fix" + flags
	if r.Flags.Staged {
		command += " --staged"
	}
	fmt.Fprintln(p, inert.Fence("sh", inert.Line(command)))

	shown, err := r.pasteableFixes(sure)
	if err != nil || len(shown) == 0 {
		return err
	}
	patch, err := r.patchOf(shown...)
	if err != nil {
		return err
	}
	which := "them"
	if len(shown) < len(sure) {
		which = fmt.Sprintf("%d of them", len(shown))
	}
	p.paragraph("", fmt.Sprintf("Or, to apply %s without audit, paste this into a shell at the top of the repository:", which))
	// No line of a file can end the here-document, as a diff puts a sign or a space before each.
	fmt.Fprint(p, inert.Fence("diff", "git apply <<'END_OF_PATCH'\n"+patch+"END_OF_PATCH"))
	return nil
}

// pasteableFixes returns the first findings whose patches fit in a comment, and come out of one unchanged.
func (r *Report) pasteableFixes(sure []ledger.Finding) ([]ledger.Finding, error) {
	var shown []ledger.Finding
	room := commentPatchBytes
	for _, f := range sure {
		patch, err := r.patchOf(f)
		if err != nil {
			return nil, err
		}
		if len(patch) > room || !isPasteable(patch) {
			continue
		}
		shown = append(shown, f)
		room -= len(patch)
	}
	return shown, nil
}

func isPasteable(patch string) bool {
	if !strings.HasPrefix(patch, "diff ") {
		return false // a remark on a fix that no patch can hold
	}
	// A browser drops carriage returns, and other control characters would act on the reader's terminal.
	untabbed := strings.ReplaceAll(patch, "\t", " ")
	return utf8.ValidString(patch) && inert.Text(untabbed) == untabbed
}

func (r *Report) patchOf(findings ...ledger.Finding) (string, error) {
	narrowed := *r
	narrowed.Findings = findings
	var patch strings.Builder
	err := writePatch(&patch, &narrowed)
	return patch.String(), err
}
