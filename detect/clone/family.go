// Package clone finds code that was copied: exactly, with other names and
// literals, or with a few statements changed.
package clone

import (
	"context"
	"fmt"
	"slices"

	"audit/detect"
	"audit/detect/clone/internal/match"
	"audit/detect/index"
	"audit/detect/internal/written"
	"audit/internal/parallel"
	"audit/internal/phrase"
)

var (
	minTokens = detect.Option{Name: "minTokens", Doc: "The fewest tokens that copies must share.", Default: 50}
	minLines  = detect.Option{Name: "minLines", Doc: "The fewest lines of code in a copy.", Default: 5}
)

// Family is the clone family.
var Family = detect.Family{
	Name:    "clone",
	Summary: "Exact, renamed and near-miss copies of code.",
	Options: []detect.Option{minTokens, minLines},
	Rules:   []detect.Rule{copiedFunction, copiedBlock, divergedCopy},
	Detect:  find,
}

// survey is the files that are matched with each other.
type survey struct {
	facts
	files []*index.File
	match.Corpus

	index    *index.Index
	change   *detect.Change
	written  written.Lines
	definers definers
}

func find(ctx context.Context, in *detect.Input) (detect.Result, error) {
	var result detect.Result
	limits := leastLimits(in)
	s := &survey{facts: newFacts(limits, in.Index.Includes(index.Test)), index: in.Index, change: in.Change}
	defer s.release(in.Index)
	var err error
	if s.files, err = s.audited(ctx, in); err != nil {
		return result, err
	}
	for _, f := range s.files {
		result.Examined = append(result.Examined, f.Path)
	}
	s.definers = s.definersIn(s.files)
	if in.Change != nil {
		s.written = written.By(in.Change)
		if s.files, err = s.affected(ctx, s.files, in.Change); err != nil {
			return result, err
		}
	}
	if s.Corpus, err = parallel.Map(ctx, s.files, s.sourceOf); err != nil {
		return result, err
	}
	found, err := s.match(ctx)
	if err != nil {
		return result, err
	}
	s.disclose(found, &result)
	parts, err := parallel.Map(ctx, found.Groups, s.assess)
	if err != nil {
		return result, err
	}
	clones := slices.DeleteFunc(s.join(parts), func(c *clone) bool { return c.isBelowLimits(in) })
	if !setsLimits(in) {
		for _, c := range clones {
			c.allowMargin()
		}
	}
	if in.Change != nil {
		known := debtOf(in.Change.Seeds)
		clones = slices.DeleteFunc(clones, func(c *clone) bool { return !c.concerns(in.Change) || known.holds(c) })
	}
	if result.Seeds, err = parallel.Map(ctx, clones, (*clone).seed); err != nil {
		return result, err
	}
	if in.Change != nil && in.Change.Before != nil {
		result.Seeds = append(result.Seeds, s.diverged(in)...)
	}
	if in.Change == nil && in.Index.Frugal() {
		for i, c := range clones {
			result.Seeds[i].Case = settle(c)
		}
	}
	return result, nil
}

// match finds the groups. A session's whole audit matches again only what its edits bear on.
func (s *survey) match(ctx context.Context) (match.Result, error) {
	const name, key = "clones", "search"
	if s.change != nil || !s.index.InSession() {
		return match.Find(ctx, s.Corpus, s.limits)
	}
	found, search, err := match.Again(ctx, index.Kept[match.Search](s.index, name, key), s.Corpus, s.limits)
	if err == nil {
		index.Keep(s.index, name, key, search)
	}
	return found, err
}

func limitsAt(in *detect.Input, name string) match.Limits {
	tokens, _ := in.NumberAt(minTokens, name)
	lines, _ := in.NumberAt(minLines, name)
	return match.Limits{Tokens: tokens, Lines: lines}
}

// setsLimits reports whether the settings say how large a copy must be, for the workspace or for any of its code.
func setsLimits(in *detect.Input) bool {
	setAt := func(name string) bool {
		_, tokens := in.NumberAt(minTokens, name)
		_, lines := in.NumberAt(minLines, name)
		return tokens || lines
	}
	if in.Overrides == nil {
		return setAt("")
	}
	return slices.ContainsFunc(in.Index.Files(), func(f *index.File) bool { return f.Language.IsCode() && setAt(f.Path) })
}

// leastLimits returns the limits of the search, which must serve the strictest path.
func leastLimits(in *detect.Input) match.Limits {
	least := match.Limits{Tokens: in.Number(minTokens), Lines: in.Number(minLines)}
	if in.Overrides == nil {
		return least
	}
	for _, f := range in.Index.Files() {
		if f.Language.IsCode() {
			own := limitsAt(in, f.Path)
			least = match.Limits{Tokens: min(least.Tokens, own.Tokens), Lines: min(least.Lines, own.Lines)}
		}
	}
	return least
}

// isBelowLimits reports whether each copy is too small for the limits of its own path.
func (c *clone) isBelowLimits(in *detect.Input) bool {
	return !slices.ContainsFunc(c.copies, func(at match.Span) bool {
		own := limitsAt(in, c.files[at.Source].Path)
		tokens, lines := c.Size(at)
		return own == c.limits || tokens >= own.Tokens && lines >= own.Lines
	})
}

// disclose names what the bounds on work have cut short.
func (s *survey) disclose(found match.Result, result *detect.Result) {
	if found.Crowded > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf(
			"clone: %s with over %d occurrences; each occurrence was compared only with the two most like it", phrase.Count(found.Crowded, "fragment"), match.Crowd))
	}
	for _, i := range found.Unfinished {
		name := s.files[i].Path
		result.Warnings = append(result.Warnings, "clone: "+name+" is too repetitive to be searched to the end; --exclude it if it is generated")
		result.Examined = slices.DeleteFunc(result.Examined, func(examined string) bool { return examined == name })
	}
}

// audited returns the source files that may yield findings.
func (s *survey) audited(ctx context.Context, in *detect.Input) ([]*index.File, error) {
	files, err := parallel.Map(ctx, in.Index.Files(), func(f *index.File) *index.File {
		if !f.Language.IsCode() || !in.Index.Audits(f) {
			return nil
		}
		if in.Change == nil {
			s.source.Of(f) // while the text is in the processor's cache
			if in.Index.Caches() {
				s.prints.Of(f) // for the commit hook that runs next
			}
		}
		return f
	})
	return slices.DeleteFunc(files, func(f *index.File) bool { return f == nil }), err
}
