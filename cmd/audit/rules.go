package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"audit/detect"
	"audit/internal/app/pipeline"
	"audit/internal/inert"
	"audit/report"
)

func rulesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules",
		Long:  "List every rule, with its family and default severity. `audit explain RULE` describes one.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return listRules(os.Stdout, format) },
	}
	cmd.Flags().StringVar(&format, "format", "text", "`FORMAT` of the list: text or json")
	return cmd
}

type listedRule struct {
	Name     string          `json:"name"`
	Family   string          `json:"family"`
	Severity detect.Severity `json:"severity"`
	Summary  string          `json:"summary"`
}

func listRules(w io.Writer, format string) error {
	var rules []listedRule
	for _, family := range pipeline.Families() {
		for _, rule := range family.Rules {
			rules = append(rules, listedRule{rule.Name, family.Name, rule.Severity, rule.Summary})
		}
	}
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(rules)
	case "text":
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, rule := range rules {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", rule.Name, rule.Family, rule.Severity, rule.Summary)
		}
		return table.Flush()
	}
	return fmt.Errorf("unknown format %q; use text or json", format)
}

func ruleNamed(name string) (family string, rule detect.Rule, ok bool) {
	for _, f := range pipeline.Families() {
		if i := slices.IndexFunc(f.Rules, func(r detect.Rule) bool { return r.Name == name }); i >= 0 {
			return f.Name, f.Rules[i], true
		}
	}
	return "", detect.Rule{}, false
}

func explainRule(w io.Writer, family string, rule detect.Rule) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s, %s)\n\n%s\n\n%s\n", rule.Name, family, rule.Severity, rule.Summary, strings.TrimSpace(rule.Doc))
	if len(rule.Abstains) > 0 {
		text.WriteString("\nIt abstains when:\n\n")
	}
	for _, reason := range rule.Abstains {
		fmt.Fprintf(&text, "- %s: %s\n", reason.Name, reason.Doc)
	}
	fmt.Fprintf(&text, "\nTo turn it off, put \"rules\": { %q: \"off\" } in the settings.\n", rule.Name)
	_, err := io.WriteString(w, text.String())
	return err
}

// parsePlace reads PATH:LINE. An id that happens to be all digits has a family before its colon.
func parsePlace(arg string) (name string, line int, ok bool) {
	colon := strings.LastIndexByte(arg, ':')
	if colon < 0 || slices.Contains(pipeline.FamilyNames(), arg[:colon]) {
		return "", 0, false
	}
	line, err := strconv.Atoi(arg[colon+1:])
	return arg[:colon], line, err == nil
}

// explainLine shows each claim and finding on one line.
func explainLine(ctx context.Context, w *pipeline.Workspace, arg string, line int) error {
	name, err := w.Locate(arg)
	if err != nil {
		return err
	}
	r, err := runWithProgress(ctx, w, pipeline.Request{Paths: []string{name}})
	if r == nil {
		return err
	}
	f := r.Index.File(name)
	if f == nil {
		return fmt.Errorf("%s is not a file that the audit sees; check the path, and that git does not ignore it", arg)
	}
	if line < 1 || line > f.LineCount() {
		return fmt.Errorf("%s has no line %d; its last is %d", name, line, f.LineCount())
	}
	said := slices.Concat(claimsOn(r, name, line), findingsOn(r, name, line))
	if len(said) == 0 {
		said = []string{"No rule reads a claim on this line, and no finding covers it."}
	}
	fmt.Println(inert.Line(fmt.Sprintf("%s:%d | %s", name, line, f.Lines(line, line))))
	for _, text := range said {
		fmt.Println("  " + inert.Line(text))
	}
	return nil
}

func claimsOn(r *report.Report, name string, line int) []string {
	var said []string
	for _, family := range r.Families {
		for _, page := range family.PassedOver {
			if page.Path == name {
				said = append(said, fmt.Sprintf("%s passes over the page (%s): %s", family.Name, page.Reason.Name, page.Reason.Doc))
			}
		}
		for _, c := range family.Claims {
			if c.At.Path == name && c.At.StartLine == line {
				said = append(said, describeClaim(c))
			}
		}
	}
	return said
}

func describeClaim(c detect.Claim) string {
	text := fmt.Sprintf("%s: %s: %s", c.Text, c.Rule, c.Outcome)
	switch {
	case c.Reason != nil:
		return fmt.Sprintf("%s (%s): %s", text, c.Reason.Name, c.Reason.Doc)
	case c.Declaration != nil:
		return fmt.Sprintf("%s, by %s", text, c.Declaration)
	}
	return text
}

func findingsOn(r *report.Report, name string, line int) []string {
	covers := func(at detect.Location) bool { return at.Path == name && at.StartLine <= line && line <= at.EndLine }
	var said []string
	for _, f := range r.Findings {
		if slices.ContainsFunc(f.Locations, covers) {
			said = append(said, fmt.Sprintf("%s (%s) is %s: %s", f.ID, f.Rule, f.Status, f.Summary))
			if !f.Actionable {
				said = append(said, "  "+f.Rationale)
			}
		}
	}
	return said
}
