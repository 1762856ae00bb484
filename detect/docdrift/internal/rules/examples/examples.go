// Package examples checks the code on a page against the repository's own packages.
// It follows the page from example to example as a reader would, and never runs anything.
//
// A front end for each language turns an example into uses (see package use). One judge,
// which knows no syntax, takes each use in turn and asks the language's resolver. Go has
// a judge of its own, in package gocode; the rules here speak for both.
package examples

import (
	"crypto/sha256"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang/use"
)

// check judges the page's examples in each language that the repository has.
func check(page *claim.Page) []checked.Use {
	examples := ViewOf(page).examples
	if len(examples) == 0 {
		return nil
	}
	var all []checked.Use
	for _, l := range claim.Shared(page.Repository, languagesOf) {
		own := slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return !l.reads(e.language) })
		for _, run := range runs(page.Document(), own) {
			all = append(all, newJudge(page, l).check(run)...)
		}
	}
	return all
}

// runs groups the examples that share their names: all of a page, or those of one doc comment.
func runs(doc *document.Document, examples []example) [][]example {
	var groups [][]example
	for i, e := range examples {
		if i == 0 || e.inComment && doc.PartAt(e.line) != doc.PartAt(examples[i-1].line) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], e)
	}
	return groups
}

func (j *judge) check(examples []example) []checked.Use {
	if len(j.Modules()) == 0 {
		return nil
	}
	for i := range examples {
		j.begin(&examples[i])
		switch {
		case !j.concernsUs():
			j.passOver()
		case j.example.IsOutput:
			j.declineOutput()
		default:
			j.follow(usesOf(j.page.Index, j.language, j.example))
		}
	}
	return j.conclude()
}

// concernsUs reports whether the example's tokens name anything of the repository's.
func (j *judge) concernsUs() bool {
	e := j.example
	imports := slices.ContainsFunc(e.Imports, func(i use.Imported) bool { return isOurs(j.page.Index, e.language, i.From) })
	return imports || slices.ContainsFunc(e.Words, j.isMeaningful) ||
		slices.ContainsFunc(j.described(), func(m *symbol) bool { return m.Import != "" && j.spells(m.Import) })
}

// spells reports whether the example has a module's name, as in require("kit") or org.kit.Client.
func (j *judge) spells(module string) bool { return strings.Contains(j.example.Text, module) }

// passOver takes note of an example that is not worth parsing. Its names are the reader's.
func (j *judge) passOver() {
	for _, name := range j.example.Declared {
		j.bind(name, value{})
	}
	j.skipped = append(j.skipped, j.example)
}

// declineOutput abstains on what looks like a use of the repository's in a block of output.
func (j *judge) declineOutput() {
	for _, a := range j.example.Accesses {
		if a.Root != "" && j.lookup(a.Root).known() {
			c := claim.Claim{Line: j.example.line + a.Line - 1, Text: a.Name}
			j.rulings = append(j.rulings, pending{Use: checked.Use{Claim: c, Kind: checked.Member, Ruling: claim.Abstain(claim.NotCode)}})
		}
	}
}

// usesOf returns an example's uses, from the cache if it can.
func usesOf(x *index.Index, l *language, e *example) use.Example {
	key := sha256.Sum256([]byte(e.language.String() + "\n" + e.Text))
	read, _ := index.Cached(x, "example-uses", string(key[:]), func() (use.Example, error) {
		return l.read(e.language, e.Text), nil
	})
	return read
}
