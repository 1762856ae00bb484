// Package examples checks the Python, JavaScript and TypeScript in fences against
// the repository's own packages. It follows each page from fence to fence as a
// reader would, and never runs anything.
//
// A front end for each language walks the syntax and keeps track of names. The
// judge, which knows no syntax, is told of each use and asks the resolver.
package examples

import (
	"context"
	"path"
	"slices"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/python"
	"audit/internal/lang/script"
	"audit/internal/parallel"
	"audit/internal/syntax"

	"audit/internal/syntax/tree"
)

type symbol = lang.Symbol

// language is a front end.
type language struct {
	resolver func(*index.Index) *dynamic.Resolver
	// concerns reports whether a change to the file can alter what examples may say.
	concerns func(name string) bool
	// parse reports false for a block in another language.
	parse func(*document.Block) (fence, bool)
	walk  func(*judge, tree.Node)
}

// Check is a [claim.Check].
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	languages := []language{
		{python.New, func(name string) bool { return syntax.LanguageOf(name) == syntax.Python }, parsePython, walkPython},
		{script.New, func(name string) bool { return syntax.LanguageOf(name).IsScript() || path.Ext(name) == ".json" }, parseScript, walkScript},
	}
	faults := make([][]claim.Fault, len(in.Pages))
	for _, front := range languages {
		all := in.Changed == nil || slices.ContainsFunc(in.Changed, front.concerns)
		if !slices.ContainsFunc(in.Index.Files(), func(f *index.File) bool { return f.Language.IsCode() && front.concerns(f.Path) }) {
			continue
		}
		err := parallel.Range(ctx, len(in.Pages), func(i int) {
			if page := in.Pages[i]; all || slices.Contains(in.Changed, page.Path) {
				faults[i] = append(faults[i], front.check(in.Index, page)...)
			}
		})
		if err != nil {
			return claim.Result{}, err
		}
	}
	return claim.Result{Faults: slices.Concat(faults...)}, nil
}

func (front language) check(x *index.Index, page *claim.Page) []claim.Fault {
	var fences []fence
	blocks := page.Document().Blocks
	for i := range blocks {
		if blocks[i].Kind != document.Code {
			continue
		}
		if f, ok := front.parse(&blocks[i]); ok {
			f.line = blocks[i].TextLine(0)
			fences = append(fences, f)
		}
	}
	if len(fences) == 0 {
		return nil
	}
	j := newJudge(x, page, front.resolver(x), fences)
	for _, f := range fences {
		j.begin(f)
		if f.quote != nil {
			j.quoted(*f.quote, f.qualifier)
		} else {
			front.walk(j, f.root)
		}
	}
	return j.faults
}
