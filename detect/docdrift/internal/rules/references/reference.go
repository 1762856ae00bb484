package references

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/comment"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// strength is how a reference was ruled on, which decides the rule that answers for it.
type strength uint8

const (
	proved strength = iota // by the members of its owner
	likely                 // by a likeness to another name
)

// reference claims that a symbol exists. Two rules share it, so it comes with its ruling.
type reference struct {
	claim.Claim
	ruling   claim.Ruling
	strength strength
}

func ofStrength(s strength) func(*claim.Page, reference) claim.Ruling {
	return func(_ *claim.Page, r reference) claim.Ruling {
		if r.strength != s {
			return claim.NotOne()
		}
		return r.ruling
	}
}

// describedRole is the role of a reference that stands for the name in a directive's signature.
const describedRole = "described"

// isDirective reports whether the role is that of a directive, which needs the very owner that it names.
func isDirective(role string) bool {
	return role == describedRole || role == "members" || role == "module" || strings.HasPrefix(role, "auto") && role != "autoref"
}

func referencesOf(page *claim.Page) []reference {
	return claim.Once(page, func(page *claim.Page) (all []reference) {
		refs := slices.Clip(page.Document().References)
		for _, s := range page.Document().Signatures {
			refs = append(refs, signatureReference(s))
		}
		for _, ref := range refs {
			names := pathOf(ref.Target)
			if ref.Kind != document.ToSymbol || names == nil {
				continue
			}
			s := scopeAt(page, ref.Line, ref.Module, ref.Class)
			r := reference{Claim: claim.Claim{Line: ref.Line, Column: ref.Column, Text: withoutArguments(ref.Target)}}
			r.ruling, r.strength = s.judge(ref, names)
			all = append(all, r)
		}
		return all
	})
}

var dottedPath = pattern.Lazy(`^[.#]?[A-Za-z_$][\w$]*(?:(?:[.#~]|::)[A-Za-z_$][\w$]*)*$`)

func withoutArguments(target string) string {
	name, _, _ := strings.Cut(target, "(")
	return name
}

// pathOf returns the names in a target, or nil if it is no path.
func pathOf(target string) []string {
	if target = withoutArguments(target); !dottedPath().MatchString(target) {
		return nil
	}
	return strings.FieldsFunc(target, func(c rune) bool { return strings.ContainsRune(".#~:", c) })
}

func (s *scope) judge(ref document.Reference, names []string) (claim.Ruling, strength) {
	if ref.Role == comment.Word {
		return s.judgeWord(names[0], ref.Line), likely
	}
	l := s.find(ref, names)
	if l.complete() {
		if s.language == syntax.Java {
			return s.judgeArguments(ref.Target, l.symbols), proved
		}
		return claim.Holds(l.symbols[0].Path, l.symbols[0].Line), proved
	}
	name := l.rest[0]
	if claim.Placeholder(name) {
		return claim.Abstain(claim.StandIn), proved
	}
	var ruling claim.Ruling
	var by strength
	if len(l.symbols) == 0 {
		ruling, by = s.judgeOwnerless(ref, names)
	} else {
		ruling, by = s.judgeMember(ref, l)
	}
	if ruling.Outcome == detect.False && s.isManualsOwn(ref, name, names[len(names)-1], len(l.symbols) == 0) {
		return claim.Abstain(describedOnly), proved
	}
	return ruling, by
}

// isManualsOwn reports whether the manual knows that the code lacks the name, which is the
// first of a path that was not found: it describes the name itself, or excuses the link.
func (s *scope) isManualsOwn(ref document.Reference, name, last string, isOwnerless bool) bool {
	switch {
	case ref.Role == describedRole:
		return s.isDisclaimed(ref.Line)
	case isDirective(ref.Role):
		return false
	case s.language == syntax.Python && isExcused(s.page.Index, withoutArguments(ref.Target)):
		return true
	}
	return described(s.page)[name] && (isOwnerless || described(s.page)[last])
}

// isExcused reports whether Sphinx's settings quote the target, as they do in nitpick_ignore.
func isExcused(x *index.Index, target string) bool {
	return slices.ContainsFunc(x.Files(), func(f *index.File) bool {
		if path.Base(f.Path) != "conf.py" {
			return false
		}
		return len(f.LinesWith(`"`+target+`"`)) > 0 || len(f.LinesWith(`'`+target+`'`)) > 0
	})
}

var disclaimer = pattern.Lazy(`(?i)^\W*(?:not (?:yet )?(?:implemented|supported)|unimplemented)\b`)

// isDisclaimed reports whether the description under a directive opens by saying that there is no such thing.
func (s *scope) isDisclaimed(line int) bool {
	doc := s.page.Document()
	next := doc.At(line) + 1
	return next < len(doc.Blocks) && disclaimer().MatchString(doc.Blocks[next].Text)
}

func (s *scope) inCode(name string) bool { return source.Of(s.page.Index).InCode(name) }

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

// judgeOwnerless rules on a path of which not even the first name was found.
func (s *scope) judgeOwnerless(ref document.Reference, names []string) (claim.Ruling, strength) {
	name := names[0]
	// A qualifier in lower case is another package's, which the code need not import.
	foreign := len(names) > 1 && strings.ToLower(name) == name || ref.Role == "mod" || ref.Module != "" && s.language == syntax.Go
	if foreign || isBuiltIn(s.language, name) || s.inCode(name) {
		return claim.Abstain(claim.UnknownOwner), proved
	}
	// Brackets also enclose what is optional in a command, or a class of characters.
	const minLetters = 4
	isOption := isConstant(name) && (s.language == syntax.Go || !strings.Contains(name, "_"))
	if ref.Role == comment.Link && (len(name) < minLetters || isOption) {
		return claim.NotOne(), proved
	}
	if one, several := strings.CutSuffix(name, "s"); several && len(claim.Words(name)) == 1 && s.inCode(one) {
		return claim.NotOne(), proved // the sentence needs a plural
	}
	meant, likeness := s.nearest(name)
	isLikeOurs := likeness != claim.Unlike || s.language == syntax.Python && isConstant(name) && s.isInOurWords(name)
	if isDirective(ref.Role) && ref.Class == "" && len(names) == 1 && isLikeOurs {
		return s.nowhere(name, meant, likeness).Guessing("this project's names"), likely
	}
	isJavaLink := s.language == syntax.Java && ref.Role == comment.Link
	if isJavaLink && (beginsAlike(name, meant) && s.mustBeImported(name) || s.extendsOurType(name)) {
		return s.nowhere(name, meant, likeness), likely
	}
	if s.language == syntax.Python && isSphinxRole(ref.Role) && (s.isNear(name, meant) || s.isInOurWords(name)) {
		// No inventory of another project has a name without its module, so the link is dead whatever was meant.
		if examples.ViewOf(s.page).Declares(name) {
			return claim.Abstain(claim.ReadersOwn), proved
		}
		return s.nowhere(name, meant, likeness), likely
	}
	// The platforms of Java and JavaScript have thousands of names, and many are like ours.
	needsTypo := ref.Role == comment.NamedType || s.language == syntax.Java || s.language.IsScript()
	if likeness != claim.Typo && (needsTypo || likeness == claim.Unlike || s.language == syntax.Python && !s.isNear(name, meant)) {
		return claim.Abstain(claim.UnknownOwner), proved
	}
	return s.nowhere(name, meant, likeness), likely
}

// isInOurWords reports whether the name has several words, and shares one with a name of the project's.
func (s *scope) isInOurWords(name string) bool {
	words := claim.Words(name)
	if len(words) == 1 {
		return false
	}
	for ours := range s.exported() {
		if !strings.HasPrefix(ours, "_") && sharedWords(words, claim.Words(ours)) > 0 {
			return true
		}
	}
	return false
}

// isSphinxRole reports whether the role links to an object in running text.
func isSphinxRole(role string) bool {
	return slices.Contains([]string{"class", "exc", "func", "meth", "obj", "attr", "data", "const"}, role)
}

// beginsAlike reports whether two names are close and share their first word. Every framework has a FooFactory.
func beginsAlike(name, meant string) bool {
	return isClose(name, meant) && claim.Words(name)[0] == claim.Words(meant)[0]
}

// extendsOurType reports whether the name is that of a type of ours with one more word, as its builder's would be.
func (s *scope) extendsOurType(name string) bool {
	words := claim.Words(name)
	stem := name[:max(0, strings.LastIndex(strings.ToLower(name), words[len(words)-1]))]
	return len(s.owners) > 0 && s.resolver.Resolve(s.owners[0], stem) != nil
}

var wildcardImport = pattern.Lazy(`(?m)^import [\w. ]+\*;`)

// mustBeImported reports whether Javadoc can find a type only if the file's code, or its package, spells it.
func (s *scope) mustBeImported(name string) bool {
	isType := 'A' <= name[0] && name[0] <= 'Z' && len(claim.Words(name)) > 1
	isImplicit := strings.HasSuffix(name, "Exception") || strings.HasSuffix(name, "Error") || slices.Contains(strings.Fields(javaLang), name)
	return isType && !isImplicit && !wildcardImport().Match(s.page.File.Text())
}

// javaLang has the other types of java.lang whose names have several words.
const javaLang = `AutoCloseable CharSequence ClassLoader ClassValue FunctionalInterface InheritableThreadLocal ModuleLayer
	ProcessBuilder ProcessHandle RuntimePermission SafeVarargs ScopedValue SecurityManager StackTraceElement StackWalker
	StrictMath StringBuffer StringBuilder SuppressWarnings ThreadDeath ThreadGroup ThreadLocal`

// judgeWord rules on a word in a comment that is written like a name, which may be any product's or protocol's.
func (s *scope) judgeWord(word string, line int) claim.Ruling {
	const minWords = 3 // a name of two is like too many others
	words := claim.Words(word)
	const minLetters = 6
	switch {
	case len(word) < minLetters, s.language == syntax.Go && len(words) < minWords, claim.Placeholder(word):
		return claim.NotOne()
	case isBuiltIn(s.language, word), s.inCode(word), s.inCode(strings.TrimSuffix(word, "s")):
		return claim.NotOne()
	}
	if s.hasInOtherCase(word) {
		return claim.NotOne()
	}
	meant, likeness := s.nearest(word)
	others := claim.Words(meant)
	declared := s.page.Document().PartAt(line).Name
	declared = declared[strings.LastIndexByte(declared, '.')+1:]
	switch {
	case slices.Equal(words, others), strings.EqualFold(word, meant), strings.HasPrefix(meant, word), strings.HasPrefix(word, meant):
		return claim.NotOne() // prose inflects and shortens names
	case likeness != claim.Typo && (haveSameEnds(words, claim.Words(declared)) || strings.Contains(declared, word)):
		return claim.NotOne() // it is another way to say what the declaration is
	case mayBeAnotherWord(word, meant) && !s.isOurs(meant):
		return claim.NotOne()
	case likeness != claim.Typo && isConstant(word) && !s.isOurs(meant):
		return claim.NotOne() // a library has more constants than those that we use
	case likeness == claim.Typo, sharedWords(words, others) >= minWords && haveSameEnds(words, others):
		return s.nowhere(word, meant, likeness)
	}
	return claim.NotOne()
}

// hasInOtherCase reports whether the source has the word in small letters, as it has
// an ordinary word, or in capitals, as it has a protocol's command or value.
func (s *scope) hasInOtherCase(word string) bool {
	all := source.Of(s.page.Index)
	isPlain := len(claim.Words(word)) == 1
	return isPlain && all.Has(strings.ToLower(word)) || !isConstant(word) && all.Has(strings.ToUpper(word))
}

// mayBeAnotherWord reports whether a single word has one letter in the place of another's, as Strong has of String's.
func mayBeAnotherWord(word, meant string) bool {
	if len(word) != len(meant) || len(claim.Words(word)) > 1 {
		return false
	}
	differing := 0
	for i := range len(word) {
		if word[i] != meant[i] {
			differing++
		}
	}
	return differing == 1
}

// isOurs reports whether the repository declares the name, and does not merely use it.
func (s *scope) isOurs(name string) bool {
	if s.relative([]string{name}).complete() || len(s.exported()[name]) > 0 {
		return true
	}
	return s.language == syntax.Java && len(s.owners) > 0 && s.resolver.Resolve(s.owners[0], name) != nil
}

func haveSameEnds(a, b []string) bool {
	return len(a) > 0 && len(b) > 0 && a[0] == b[0] && a[len(a)-1] == b[len(b)-1]
}

// nearest returns the name in scope that was most likely meant.
func (s *scope) nearest(name string) (string, claim.Likeness) {
	owners := s.owners
	if !s.page.File.Language.IsCode() {
		owners = slices.Concat(owners, s.resolver.Modules())
	}
	var names []string
	for _, owner := range owners {
		members, _ := s.resolver.Members(owner)
		names = slices.Grow(names, len(members))
		for _, m := range members {
			names = append(names, m.Name)
		}
	}
	if s.page.File.Language.IsCode() && s.language != syntax.Go && s.language != syntax.Python {
		names = slices.AppendSeq(names, source.CodeWordsOf(s.page.File).Code())
	}
	if s.language == syntax.Rust {
		names = slices.AppendSeq(names, maps.Keys(s.exported()))
	}
	// A type is not mistaken for a variable or a constant.
	isUnlike := func(other string) bool {
		return isCapital(other) != isCapital(name) || isConstant(other) != isConstant(name)
	}
	return claim.Nearest(name, slices.DeleteFunc(names, isUnlike))
}

// nowhere is the ruling on a name that the code never spells.
func (s *scope) nowhere(name, meant string, likeness claim.Likeness) claim.Ruling {
	proof := claim.Proof{Path: s.page.Path, Says: "spells " + meant}
	if meant == "" {
		proof = claim.Proof{Says: "no source file spells " + name}
	} else if l := s.relative([]string{meant}); l.complete() {
		proof = claim.Declares(l.symbols[0])
	} else if f, line := source.Of(s.page.Index).Find(meant); f != nil {
		proof.Path, proof.Line = f.Path, line
	}
	return claim.False(claim.Fault{
		Category: claim.MissingSymbol, Subject: name, Summary: name + " is nowhere in the code",
		Old: name, New: meant, Sure: likeness == claim.Typo && !strings.HasPrefix(name, "_"), Proof: []claim.Proof{proof},
	})
}

// isBuiltIn reports whether the language gives the name to all code. Only those are listed
// that could be taken for a misspelling: any other is like no name of a project's.
func isBuiltIn(language syntax.Language, name string) bool {
	if language == syntax.Rust {
		return slices.Contains(strings.Fields(rustPrelude), name)
	}
	for _, suffix := range []string{"Error", "Warning", "Exit", "Iteration", "ExceptionGroup", "Interrupt", "__"} {
		if language == syntax.Python && strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return language == syntax.Python && !strings.Contains(name, "_") && strings.ToLower(name) == name
}

const rustPrelude = `AsRef AsMut ToOwned ToString TryFrom TryInto FromIterator IntoIterator DoubleEndedIterator ExactSizeIterator
	Iterator Extend PartialEq PartialOrd FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce IntoFuture Future Default Clone Copy Drop
	Send Sync Sized Unpin From Into Option Result String Vec Box Some None Ok Err Eq Ord Fn Debug Hash`

// judgeArguments rules on the list of types in a Javadoc link, which some overload must take.
func (s *scope) judgeArguments(target string, overloads []*lang.Symbol) claim.Ruling {
	first := overloads[0]
	name, list, called := strings.Cut(strings.TrimSuffix(target, ")"), "(")
	if !called || first.Kind == decl.Type || strings.Contains(list, "<") {
		return claim.Holds(first.Path, first.Line)
	}
	types := strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
	// A subtype may stand for a parameter's type, so only one that exists nowhere is surely wrong.
	unknown := slices.IndexFunc(types, func(written string) bool {
		names := strings.FieldsFunc(strings.Fields(written + " int")[0], func(c rune) bool { return strings.ContainsRune(".[]", c) })
		return len(names) == 1 && names[0] != "Object" && !s.inCode(names[0])
	})
	for _, o := range overloads {
		if o.Dynamic || o.Kind == decl.Field || len(o.Params) == len(types) && unknown < 0 {
			return claim.Holds(o.Path, o.Line)
		}
	}
	if _, closed := s.resolver.Members(first.Owner); !closed && unknown < 0 {
		return claim.Abstain(claim.OpenOwner)
	}
	method := name[strings.IndexByte(name, '#')+1:]
	return claim.False(claim.Fault{
		Category: claim.SignatureDrift, Subject: fmt.Sprintf("%s.%s(%s)", first.Owner.Name, method, strings.Join(strings.Fields(list), "")),
		Summary:  fmt.Sprintf("%s has no %s(%s)", first.Owner.Name, method, list),
		Proof:    []claim.Proof{claim.Declares(first)},
		Proposal: "Give the parameter types of an overload that exists.",
	})
}
