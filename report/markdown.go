package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"audit/detect"
	"audit/internal/inert"
	"audit/internal/syntax"
	"audit/ledger"
)

// page writes Markdown, making inert all that it is given.
type page struct{ *bufio.Writer }

func (p page) heading(level int, text string) {
	fmt.Fprintf(p, "%s %s\n\n", strings.Repeat("#", level), inert.Markdown(text))
}

func (p page) paragraph(label, text string) {
	if text != "" {
		fmt.Fprintf(p, "%s%s\n\n", label, inert.Markdown(text))
	}
}

func (p page) list(items []string) {
	for _, item := range items {
		fmt.Fprintf(p, "- %s\n", inert.Markdown(item))
	}
	if len(items) > 0 {
		fmt.Fprintln(p)
	}
}

// table writes nothing if there are no rows.
func (p page) table(level int, t detect.Table) {
	if len(t.Rows) == 0 {
		return
	}
	if t.Title != "" {
		p.heading(level, t.Title)
	}
	row := func(cells []string) {
		for _, cell := range cells {
			fmt.Fprintf(p, "| %s ", inert.Markdown(cell))
		}
		fmt.Fprintln(p, "|")
	}
	row(t.Header)
	fmt.Fprintf(p, "%s|\n", strings.Repeat("|---", len(t.Header)))
	for _, cells := range t.Rows {
		row(cells)
	}
	fmt.Fprintln(p)
}

func writeMarkdown(w io.Writer, r *Report) error {
	p := page{bufio.NewWriter(w)}
	p.overview(r)
	p.list(r.coverage(listedPages))
	if r.Fixing {
		p.paragraph("", r.fixSummary())
		p.list(r.fixLines())
	}
	pending, rest := r.split()
	rest = withoutAccurate(rest)
	if len(pending) > 0 {
		p.heading(2, "Findings")
	}
	for _, entry := range entries(pending) {
		p.finding(r, entry[0])
		p.repeats(entry)
	}

	others := detect.Table{Title: "Needing no action", Header: []string{"Status", "Where", "Finding", "Id"}}
	for _, f := range rest {
		status := strings.TrimSuffix(string(f.Status)+": "+f.Reason, ": ")
		others.Rows = append(others.Rows, []string{status, span(f.Locations[0]), f.Summary, f.ID})
	}
	if !r.OnlyActionable {
		for _, e := range r.Resolved {
			others.Rows = append(others.Rows, []string{string(e.Status), e.Places[0].Path, e.Summary, e.ID})
		}
	}
	p.table(2, others)
	p.omissions(r)
	for _, family := range r.Families {
		if len(family.Tables) > 0 {
			p.heading(2, "Overview: "+family.Name)
		}
		for _, t := range family.Tables {
			p.table(3, t)
		}
	}
	return p.Flush()
}

func (p page) overview(r *Report) {
	if r.Scope == "" {
		p.heading(1, "Audit report")
	} else {
		p.heading(1, "Audit of "+r.Scope)
	}
	p.paragraph("", r.totals().String())
	if r.Model != nil {
		p.paragraph("", r.modelSummary())
	}
	families := detect.Table{Header: []string{"Family", "Files", "Seeds", "Actionable"}}
	for _, f := range r.Families {
		families.Rows = append(families.Rows, []string{f.Name, strconv.Itoa(f.Files), strconv.Itoa(f.Seeds), strconv.Itoa(f.Actionable)})
	}
	p.table(2, families)
}

func (p page) omissions(r *Report) {
	skipped := detect.Table{Title: "Skipped files", Header: []string{"File", "Reason"}}
	for _, skip := range r.Skipped {
		skipped.Rows = append(skipped.Rows, []string{skip.Path, skip.Reason})
	}
	p.table(2, skipped)
	if len(r.Warnings) > 0 {
		p.heading(2, "Warnings")
		p.list(r.Warnings)
	}
}

func (p page) finding(r *Report, f *ledger.Finding) {
	p.heading(3, f.Summary)
	kind := ruleOf(f)
	if f.Rule != "" {
		kind += " · rule " + f.Rule
	}
	p.paragraph("", fmt.Sprintf("%s · %s · judged by %s · %s", f.Severity, kind, f.JudgedBy, f.ID))
	var places []string
	for _, at := range f.Locations {
		places = append(places, strings.TrimSpace(span(at)+" "+at.Symbol))
	}
	p.list(places)
	if at := f.Locations[0]; len(f.Graph) > 0 {
		fmt.Fprintln(p, inert.Fence("mermaid", mermaid(f.Graph)))
	} else if lines := r.excerpt(at, 8); len(lines) > 0 {
		fmt.Fprintln(p, inert.Fence(syntax.LanguageOf(at.Path).String(), inert.Text(strings.Join(lines, "\n"))))
	}
	p.paragraph("", f.Rationale)
	p.list(slices.Concat(f.Evidence, r.notes(f)))
	p.paragraph("**Proposal:** ", f.Proposal)
}

// repeats lists the further lines of an entry, with what they do not share with its first.
func (p page) repeats(entry []*ledger.Finding) {
	var items []string
	for _, f := range entry[1:] {
		parts := []string{"Also " + span(f.Locations[0])}
		if f.Severity != entry[0].Severity {
			parts = append(parts, string(f.Severity))
		}
		if f.Summary != entry[0].Summary {
			parts = append(parts, f.Summary)
		}
		if f.Proposal != entry[0].Proposal {
			parts = append(parts, f.Proposal)
		}
		items = append(items, strings.Join(append(parts, f.ID), " · "))
	}
	p.list(items)
}

func mermaid(edges []detect.Edge) string {
	var chart strings.Builder
	chart.WriteString("flowchart LR")
	ids := map[string]int{}
	node := func(name string) string {
		if id, ok := ids[name]; ok {
			return fmt.Sprintf("n%d", id)
		}
		ids[name] = len(ids)
		return fmt.Sprintf(`n%d["%s"]`, ids[name], mermaidLabel(name))
	}
	for _, edge := range edges {
		fmt.Fprintf(&chart, "\n  %s --> %s", node(edge.From), node(edge.To))
	}
	return chart.String()
}

// mermaidLabel writes as entities all characters that Mermaid might interpret.
func mermaidLabel(name string) string {
	var label strings.Builder
	for _, r := range inert.Line(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/.-_ ", r) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return label.String()
}
