package clone

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/detect/index"
	"audit/detect/internal/origin"
	"audit/internal/syntax"
	"audit/internal/syntax/waiver"
)

// apart says why two copies are not meant to be one, if they are not.
func (s *survey) apart(a, b match.Span, d *match.Diff) dismissal {
	switch f, g := s.files[a.Source], s.files[b.Source]; {
	case origin.IsExample(f.Path) || origin.IsExample(g.Path):
		return examples
	case origin.IsTooling(f.Path) || origin.IsTooling(g.Path):
		return aside
	case s.isMigration(a) || s.isMigration(b):
		return migrations
	case f != g && twins(f, g):
		return platformTwins
	case version(f.Path) != version(g.Path), isJVM(f.Language) && siblingModules(f.Path, g.Path), swapsVersion(d.Swaps, f, g),
		isLaterVersion(s.locate(a).Symbol, s.locate(b).Symbol), isLaterVersion(s.locate(b).Symbol, s.locate(a).Symbol):
		return versions
	case len(d.Edits) > 0 && s.isAsync(a) != s.isAsync(b), swapsAsync(d.Swaps, f, g):
		return awaited
	case s.areVariants(a, b, d):
		return variants
	case len(s.swappedTypes(a, d)) > 1 && d.LogicLines < ampleLogic, s.areOverloads(a, b, d):
		return retyped
	case s.isWaived(a) || s.isWaived(b):
		return waived
	case s.isBorrowed(a) || s.isBorrowed(b):
		return borrowed
	case s.isFrozen(a) || s.isFrozen(b):
		return frozen
	case s.areShortSiblings(a, b, d):
		return siblings
	}
	return ""
}

// areShortSiblings reports whether the copies are short methods that were written to mirror
// each other: side by side in one file, or as the same method of two types. Each reads better
// whole than as a call with a flag or a callback.
func (s *survey) areShortSiblings(a, b match.Span, d *match.Diff) bool {
	const shortTokens, shortLines = 100, 20
	if d.Tokens >= shortTokens || d.Lines >= shortLines {
		return false
	}
	k := knobsOf(d)
	differ := k.edits > 0 || k.values() > 1
	if s.swapsReceiver(a, d) {
		return differ || d.Lines < longFunction
	}
	return differ && a.Source == b.Source && s.isFunction(a) && s.usesReceiver(a)
}

// swapsReceiver reports whether the copies are Go methods of different types.
func (s *survey) swapsReceiver(at match.Span, d *match.Diff) bool {
	_, start, _ := s.function(at)
	line := int(s.Corpus[at.Source].Stmts[start].Line)
	rest, isMethod := strings.CutPrefix(s.files[at.Source].Lines(line, line), "func (")
	receiver, _, _ := strings.Cut(rest, ")")
	return isMethod && slices.ContainsFunc(s.swappedTypes(at, d), func(name string) bool { return strings.Contains(receiver, name) })
}

func (s *survey) isMigration(at match.Span) bool {
	l := s.locate(at)
	return origin.IsMigration(l.Path, l.Symbol)
}

func (s *survey) isBorrowed(at match.Span) bool {
	_, start, _ := s.function(at)
	return origin.IsBorrowed(s.index, s.files[at.Source], int(s.Corpus[at.Source].Stmts[start].Line))
}

func (s *survey) isFrozen(at match.Span) bool {
	_, start, _ := s.function(at)
	return origin.IsFrozen(s.index, s.files[at.Source], int(s.Corpus[at.Source].Stmts[start].Line), s.locate(at).EndLine)
}

// isLaterVersion reports whether one name is the other with a version, as parse_v2 is of parse.
func isLaterVersion(later, earlier string) bool {
	suffix, ok := strings.CutPrefix(later, earlier)
	suffix = strings.ToLower(strings.TrimPrefix(suffix, "_"))
	return ok && earlier != "" && suffix != "v" && withoutDigits(suffix) == "v"
}

// areOverloads reports whether the copies are one method for two types, which the language keeps from sharing a body.
func (s *survey) areOverloads(a, b match.Span, d *match.Diff) bool {
	f := s.files[a.Source]
	if a.Source != b.Source || !isJVM(f.Language) && f.Language != syntax.CSharp {
		return false
	}
	return s.isFunction(a) && s.locate(a).Symbol == s.locate(b).Symbol && len(s.swappedTypes(a, d)) > 0
}

// swapsVersion reports whether two files, and the names that they use, differ only by a
// number, as Kryo5Decoder and KryoDecoder do when each is built against its own release.
func swapsVersion(swaps []match.Swap, f, g *index.File) bool {
	differByNumber := func(a, b string) bool { return a != b && withoutDigits(a) == withoutDigits(b) }
	return differByNumber(f.Path, g.Path) && slices.ContainsFunc(swaps, func(s match.Swap) bool {
		return !s.Local && s.A.Role() != stmt.Literal && differByNumber(string(s.A.Text(f.Text())), string(s.B.Text(g.Text())))
	})
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// swappedTypes returns the types in which one signature differs from the other, in the
// languages where a helper would have to be generic over them.
func (s *survey) swappedTypes(at match.Span, d *match.Diff) (types []string) {
	f := s.files[at.Source]
	if f.Language.IsScript() || f.Language == syntax.Python || f.Language == syntax.Ruby || f.Language == syntax.PHP {
		return nil
	}
	own, _, _ := s.function(at)
	for _, swap := range d.Swaps {
		name := swap.A.Text(f.Text())
		if first, _ := utf8.DecodeRune(name); swap.Local && swap.A.Hash() != own.Hash() && unicode.IsUpper(first) {
			types = append(types, string(name))
		}
	}
	return types
}

func (s *survey) isWaived(at match.Span) bool {
	_, start, _ := s.function(at)
	for _, opening := range []*stmt.Stmt{&s.Corpus[at.Source].Stmts[start], &s.Stmts(at)[0]} {
		if waiver.Find(s.files[at.Source].Lines, int(opening.Line), int(opening.EndLine), waiver.Duplication) != "" {
			return true
		}
	}
	return false
}

// swapsAsync reports whether one copy has a name such as AsyncClient where the other has Client.
func swapsAsync(swaps []match.Swap, f, g *index.File) bool {
	isAsync := func(name []byte) bool {
		return bytes.Contains(name, []byte("Async")) || bytes.Contains(name, []byte("async"))
	}
	return slices.ContainsFunc(swaps, func(s match.Swap) bool {
		return !s.Local && s.A.Role() != stmt.Literal && isAsync(s.A.Text(f.Text())) != isAsync(s.B.Text(g.Text()))
	})
}

func (s *survey) isAsync(at match.Span) bool {
	return slices.ContainsFunc(s.Stmts(at), func(st stmt.Stmt) bool { return st.Has(stmt.Async) })
}

// version returns the folder that marks the path as one version among several, if any.
func version(name string) string {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		isNumbered := len(folder) > 1 && folder[0] == 'v' && '0' <= folder[1] && folder[1] <= '9'
		if isNumbered || slices.Contains([]string{"legacy", "deprecated", "experimental", "unstable"}, strings.Trim(folder, "_")) {
			return folder
		}
	}
	return ""
}

func isJVM(lang syntax.Language) bool { return lang == syntax.Java || lang == syntax.Kotlin }

// siblingModules reports whether the paths lie in modules such as json2 and json3
// or xml and xml-jakarta, which build one feature against two versions of a library.
func siblingModules(a, b string) bool {
	stem := func(module string) string {
		return strings.TrimRight(strings.TrimSuffix(module, "-jakarta"), "-0123456789")
	}
	left, _, inLeft := strings.Cut(a, "/src/")
	right, _, inRight := strings.Cut(b, "/src/")
	return inLeft && inRight && left != right && stem(left) == stem(right)
}

// twins reports whether the files are never built together.
func twins(f, g *index.File) bool {
	if standsIn(f.Path, g.Path) || standsIn(g.Path, f.Path) {
		return true
	}
	left, leftPlatform := portable(f.Path)
	right, rightPlatform := portable(g.Path)
	if leftPlatform != rightPlatform && (left == right || leftPlatform != "" && rightPlatform != "") {
		return true
	}
	return f.Language == syntax.Go && path.Dir(f.Path) == path.Dir(g.Path) && exclusive(leftPlatform+constraint(f.Text()), rightPlatform+constraint(g.Text()))
}

// standsIn reports whether a bundler takes the variant in place of the plain file for
// some target, as with button.native.tsx and button.tsx.
func standsIn(variant, plain string) bool {
	stem := strings.TrimSuffix(variant, path.Ext(variant))
	target := path.Ext(stem)
	return target != "" && strings.TrimSuffix(stem, target)+path.Ext(variant) == plain
}

func exclusive(a, b string) bool { return a != "" && b != "" && a != b }

// constraint returns the condition of a Go file's build line.
func constraint(text []byte) string {
	head, _, _ := bytes.Cut(text[:min(len(text), 4096)], []byte("\npackage "))
	_, rest, _ := bytes.Cut(head, []byte("//go:build "))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(line)
}

// portable splits a path into the words that name a platform and the rest.
func portable(name string) (rest, platform string) {
	var kept []string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' || r == '_' || r == '.' || r == '-' }) {
		if isPlatform(word) {
			platform += word
		} else {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, "/"), platform
}

func isPlatform(word string) bool {
	switch strings.TrimSuffix(strings.ToLower(word), "main") { // Kotlin's iosMain
	case "aix", "android", "bsd", "darwin", "dragonfly", "freebsd", "illumos", "ios", "linux", "mac", "macos", "netbsd", "openbsd",
		"osx", "plan9", "posix", "solaris", "sunos", "os390", "kqueue", "epoll", "unix", "wasi", "wasip1", "wasm", "win", "win32", "win64", "windows", "zos", "native", "jvm",
		"386", "aarch64", "amd64", "arm", "arm64", "i386", "loong64", "mips", "mips64", "mips64le", "mips64x", "mipsle", "mipsx",
		"ppc", "ppc64", "ppc64le", "ppc64x", "riscv", "riscv64", "s390x", "x64", "x86", "sse2", "avx", "avx2", "avx512", "neon":
		return true
	}
	return false
}
