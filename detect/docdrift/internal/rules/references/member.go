package references

import (
	"math"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// judgeMember rules on a name that its owner was not found to have.
func (s *scope) judgeMember(ref document.Reference, l lookup) (claim.Ruling, strength) {
	owner, name := l.symbols[0], l.rest[0]
	members, _ := s.resolver.Members(owner)
	fault := claim.Missing(s.page, ref.Line, owner, members, "member", name)
	if r, ok := s.resolver.(*dynamic.Resolver); ok && l.closed {
		l.closed = !r.MayHave(owner, name) && !strings.HasPrefix(name, "__")
	}
	// A misspelling is sure if, with the one name mended, all the rest is found.
	mends := fault.New != "" && isClose(name, fault.New) && s.follow(l.symbols, append([]string{fault.New}, l.rest[1:]...)).complete()
	fault.Sure = fault.Sure && mends && !strings.HasPrefix(name, "_")
	// The link is dead, but text that is taken from a protocol spells a field so, and misleads nobody.
	fault.Doubtful = s.page.File.Language.IsCode() && slices.ContainsFunc(members, func(m *lang.Symbol) bool {
		return m.Kind == decl.Field && slices.Equal(claim.Words(m.Name), claim.Words(name))
	})
	switch {
	case s.language == syntax.Rust && l.guessed && !isCapital(ref.Target):
		return claim.Abstain(claim.UnknownOwner), proved // a module of ours is often named after the crate that it wraps
	case !l.closed && mends && len(l.rest) > 1:
		return claim.False(fault), likely
	case !l.closed && isDirective(ref.Role) && !s.inCode(name) && (owner.Kind == decl.Module || fault.New != ""):
		return claim.False(fault).Guessing("members of " + owner.Name), likely
	case !l.closed && owner.Kind == decl.Type && isSphinxRole(ref.Role) && !s.inCode(name) && isNamedLike(name, owner, members):
		return claim.False(fault), likely
	case !l.closed && (s.inCode(name) || !s.isNear(name, fault.New) || owner.Kind != decl.Type && owner.Kind != decl.Module):
		return claim.Abstain(claim.OpenOwner), proved
	case !l.closed:
		return claim.False(fault), likely
	case s.inCode(name) && (l.guessed || s.mayStandElsewhere(ref, owner)):
		return claim.Abstain(claim.StillSpelled), proved
	case s.isWrittenByCode(owner, name), s.isAddedByTests(owner, name, ref.Line):
		return claim.Abstain(claim.StillSpelled), proved
	case ref.Role == describedRole && owner.Kind == decl.Module && implementers(members, name) > 1:
		return claim.Abstain(describedOnly), proved
	case owner.Kind == decl.Module && len(s.exported()[name]) > 0 && !isDirective(ref.Role):
		// The link is dead, but its reader will find the name in another module. In a comment, that will do.
		if s.page.File.Language.IsCode() {
			return claim.Abstain(claim.StillSpelled), proved
		}
		fault.New, fault.Sure, fault.Proof = "", false, []claim.Proof{claim.Declares(s.exported()[name][0])}
		fault.Proposal = "Name the module that has it."
		return claim.False(fault), likely
	case l.guessed:
		return claim.False(fault).Guessing("members of " + owner.Name), likely
	case isDirective(ref.Role):
		return claim.False(fault).Guessing("members of " + owner.Name), proved
	case s.language == syntax.Python && owner.Kind == decl.Module && s.inCode(name) && !mends:
		return claim.False(fault), likely // a manual can show a name under another module than the code does
	}
	return claim.False(fault), proved
}

// isNamedLike reports whether the name has several words, and begins as one that the class itself declares.
func isNamedLike(name string, class *lang.Symbol, members []*lang.Symbol) bool {
	first, _, isCompound := strings.Cut(name, "_")
	// Any base class has its getters and setters.
	const longestVerb = len("get")
	return isCompound && len(first) > longestVerb && slices.ContainsFunc(members, func(m *lang.Symbol) bool {
		return m.Path == class.Path && strings.HasPrefix(m.Name, first+"_")
	})
}

// isWrittenByCode reports whether the code beside a comment writes the same owner and name, which then must exist.
func (s *scope) isWrittenByCode(owner *lang.Symbol, name string) bool {
	f := s.page.File
	if !f.Language.IsCode() || !source.CodeContains(f, " "+name+" ") {
		return false
	}
	for _, written := range []string{owner.Name + "." + name, owner.Name + "::" + name} {
		for line := f.Search(written, 1, math.MaxInt32); line > 0; line = f.Search(written, line+1, math.MaxInt32) {
			text, isComment := f.Lines(line, line), s.page.Document().PartAt(line).Line > 0
			// After a dot, the owner's name is that of a field.
			if !isComment && len(source.Offsets(text, written)) > 0 && !strings.Contains(text, "."+written) {
				return true
			}
		}
	}
	return false
}

// isAddedByTests reports whether the line is among a Rust file's tests, and an impl there may give the owner the method.
func (s *scope) isAddedByTests(owner *lang.Symbol, name string, line int) bool {
	if s.language != syntax.Rust {
		return false
	}
	f := s.page.File
	tests := f.Search("#[cfg(test)]", 1, line)
	if tests == 0 {
		return false
	}
	for impl := f.Search("impl", tests, math.MaxInt32); impl > 0; impl = f.Search("impl", impl+1, math.MaxInt32) {
		if len(source.Offsets(f.Lines(impl, impl), owner.Name)) > 0 {
			return f.Search("fn "+name+"(", impl, math.MaxInt32) > 0 || f.Search("fn "+name+"<", impl, math.MaxInt32) > 0
		}
	}
	return false
}

// mayStandElsewhere reports whether a name that the code spells may be right though the owner lacks it.
func (s *scope) mayStandElsewhere(ref document.Reference, owner *lang.Symbol) bool {
	switch {
	case owner.Kind != decl.Module && s.language == syntax.Python:
		// A class with nothing public is a pattern for the reader's own, whose attributes the code reads.
		members, _ := s.resolver.Members(owner)
		return !slices.ContainsFunc(members, func(m *lang.Symbol) bool { return m.Public })
	case owner.Kind != decl.Module:
		return s.language.IsScript() // JSDoc's Name~inner and Name#event name no members
	case s.language == syntax.Rust:
		return true // a link may go through a private import, or name a macro
	}
	// Manuals describe settings, protocols and helpers under a module that does not export them.
	return ref.Role == describedRole
}

// implementers counts the types that are named as kinds of a protocol, as DbmStorage is of Storage.
func implementers(members []*lang.Symbol, protocol string) (count int) {
	for _, m := range members {
		if m.Kind == decl.Type && strings.HasSuffix(m.Name, protocol) {
			count++
		}
	}
	return count
}

// isClose reports whether meant is so like the name that hardly another was.
func isClose(name, meant string) bool {
	if meant == "" {
		return false
	}
	if _, likeness := claim.Nearest(name, []string{meant}); likeness == claim.Typo {
		return true
	}
	_, _, oneWordDiffers := claim.DifferingWord(claim.Words(name), claim.Words(meant))
	return oneWordDiffers && len(claim.Words(name)) > 1
}

// isNear is [isClose], or in Sphinx a name that adds one word to ours.
func (s *scope) isNear(name, meant string) bool {
	words, ours := claim.Words(name), claim.Words(meant)
	extends := len(ours) > 0 && len(words) == len(ours)+1 && sharedWords(words, ours) == len(ours) && words[0] == ours[0]
	return isClose(name, meant) || s.language == syntax.Python && extends
}

func sharedWords(a, b []string) int {
	return len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
}

func isCapital(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

func isConstant(name string) bool { return strings.ToUpper(name) == name }
