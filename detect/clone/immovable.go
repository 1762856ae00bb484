package clone

import (
	"slices"
	"strings"

	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

var (
	receiver = pattern.Lazy(`\b(?:self|this)(?:\.|->)`)
	// leaves matches a statement that ends its function or a round of its loop, alone or under a condition.
	leaves = pattern.Lazy(`(?:^|[):])\s*(?:return|raise|throw|continue|break|goto)\b`)
	yields = pattern.Lazy(`(?m)(?:^|[=(])\s*yield\b[^(=:.]|^\s*yield$`)
	// In Ruby these also mean something else in another method.
	rubyPinned = pattern.Lazy(`(?m)(?:^|[=(])\s*(?:yield|retry|redo)\b`)
)

// immovable says why part of a function cannot well become a helper, if it cannot.
func (s *survey) immovable(a, b match.Span, d *match.Diff) dismissal {
	if d.Functions == 0 && s.isPinned(a) {
		return pinned
	}
	// The same checks to the letter in one file are a precondition that wants a name.
	if a.Source == b.Source && len(d.Edits) == 0 && knobsOf(d).cost() == 0 {
		return ""
	}
	const fewestGuards, leastWork = 2, 8
	guards, guarded := s.guards(a)
	if guards >= fewestGuards && d.Logic-guarded < leastWork+knobsOf(d).edits {
		return guarding
	}
	return ""
}

// isPinned reports whether the span holds a statement that means something else in another function.
func (s *survey) isPinned(at match.Span) bool {
	isRuby := s.files[at.Source].Language == syntax.Ruby
	return slices.ContainsFunc(s.Stmts(at), func(st stmt.Stmt) bool {
		text := s.text(at, &st)
		if isRuby {
			return rubyPinned().MatchString(text)
		}
		return strings.Contains(text, "yield") && yields().MatchString(text) // the pattern alone is slow
	})
}

func (s *survey) text(in match.Span, st *stmt.Stmt) string {
	return s.files[in.Source].Lines(int(st.Line), int(st.EndLine))
}

// guards counts the short branches that end by leaving, and their statements of logic.
func (s *survey) guards(at match.Span) (guards, statements int) {
	const longestBody = 4
	stmts := s.Stmts(at)
	for i := range stmts {
		if !stmts[i].Has(stmt.Branch) {
			continue
		}
		last := i
		if stmts[i].Has(stmt.Opens) {
			body := slices.IndexFunc(stmts[i+1:], func(st stmt.Stmt) bool { return st.Has(stmt.Opens | stmt.Closes) })
			if body < 1 || body > longestBody || !stmts[i+1+body].Has(stmt.Closes) {
				continue
			}
			last += body
		}
		if leaves().MatchString(s.text(at, &stmts[last])) {
			guards++
			statements += last - i + 1
		}
	}
	return guards, statements
}
