package references

import (
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/comment"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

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
