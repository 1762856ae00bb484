// Package commands checks what a document tells its reader to type: the flags and
// subcommands of the repository's own programs, its make targets and package
// scripts, and its environment variables.
package commands

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/parallel"
	"audit/internal/pattern"
)

// Check examines the commands, flags and variables on every page.
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	r := &repository{
		index:     in.Index,
		catalog:   sync.OnceValue(func() *catalog { return newCatalog(in.Index) }),
		targets:   sync.OnceValue(func() *tasks { return makeTargets(in.Index) }),
		scripts:   sync.OnceValue(func() *tasks { return packageScripts(in.Index) }),
		variables: sync.OnceValue(func() *variables { return findVariables(ctx, in.Index) }),
	}
	faults, err := parallel.Map(ctx, in.Pages, r.check)
	return claim.Result{Faults: slices.Concat(faults...)}, err
}

// repository is what a snapshot offers on the command line. Each part is read when
// a page first speaks of it.
type repository struct {
	index            *index.Index
	catalog          func() *catalog
	targets, scripts func() *tasks
	variables        func() *variables
}

// visit is the checking of one page.
type visit struct {
	*repository
	page   *claim.Page
	doc    *document.Document
	runs   []invocation
	faults []claim.Fault
}

func (r *repository) check(page *claim.Page) []claim.Fault {
	if strings.Contains(strings.ToLower(page.Path), "issue_template") {
		return nil
	}
	v := &visit{repository: r, page: page, doc: page.Document(), runs: runsFact.Of(page.File)}
	for _, run := range v.runs {
		if p := r.catalog().named(run.arg(0)); p != nil {
			v.checkRun(p, run)
		}
	}
	v.checkMentions()
	v.checkTasks()
	v.checkVariables()
	return v.faults
}

// missing reports a name that its owner lacks, with the likeliest of those that it has.
func (v *visit) missing(at word, owner, noun string, known []string, cite func(name string) claim.Proof) {
	if v.isOfAnotherEdition(at.Line) {
		return
	}
	fault := claim.Fault{
		Page: v.page, Line: at.Line, Category: claim.MissingSymbol, Old: at.Text,
		Subject: owner + " " + at.Text, Summary: owner + " has no " + noun + " " + at.Text,
	}
	if meant, likeness := claim.Nearest(at.Text, known); likeness != claim.Unlike {
		fault.New, fault.Sure, fault.Proof = meant, likeness == claim.Typo, []claim.Proof{cite(meant)}
	} else if len(known) > 0 {
		const shown = 8
		listed := strings.Join(known[:min(len(known), shown)], ", ")
		if len(known) > shown {
			listed += " and more"
		}
		fault.Proof = []claim.Proof{cite(known[0]), {Says: "the " + noun + "s are " + listed}}
		fault.Proposal = "Name one that exists, or remove the passage."
	}
	v.faults = append(v.faults, fault)
}

var paidEdition = pattern.Lazy(`(?i)pro\b|\b(?:enterprise|premium|commercial)\b`)

// isOfAnotherEdition reports whether the top of the page, or the text before the line,
// speaks of an edition whose source lies elsewhere.
func (v *visit) isOfAnotherEdition(line int) bool {
	const reach = 15
	return paidEdition().MatchString(v.page.File.Lines(1, reach) + v.page.File.Lines(max(1, line-reach), line+3))
}

// context returns, in lower case, the headings above a line, its block and the one before.
func (v *visit) context(line int) string {
	var text strings.Builder
	for _, heading := range v.doc.Trail(line) {
		text.WriteString(heading.Text + "\n")
	}
	at := v.doc.At(line)
	for _, b := range v.doc.Blocks[max(at-1, 0) : at+1] {
		text.WriteString(b.Text + "\n")
		if len(b.Rows) > 0 {
			for _, cell := range b.Rows[0].Cells {
				text.WriteString(cell.Text + "\n")
			}
		}
	}
	return strings.ToLower(text.String())
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
