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
	"audit/internal/syntax"
	"audit/internal/syntax/waiver"
)

// apart says why two copies are not meant to be one, if they are not.
func (s *survey) apart(a, b match.Span, d *match.Diff) dismissal {
	switch f, g := s.files[a.Source], s.files[b.Source]; {
	case isExample(f.Path) || isExample(g.Path):
		return examples
	case f != g && twins(f, g):
		return platformTwins
	case version(f.Path) != version(g.Path), isJVM(f.Language) && siblingModules(f.Path, g.Path):
		return versions
	case len(d.Edits) > 0 && s.isAsync(a) != s.isAsync(b), swapsAsync(d.Swaps, f, g):
		return awaited
	case s.areVariants(a, b, d):
		return variants
	case len(s.swappedTypes(a, d)) > 1 && d.LogicLines < ampleLogic:
		return retyped
	case s.isWaived(a) || s.isWaived(b):
		return waived
	}
	return ""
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
		if waiver.Find(linesFact.Of(s.files[at.Source]), int(opening.Line), int(opening.EndLine), waiver.Duplication) != "" {
			return true
		}
	}
	return false
}

var linesFact = index.Fact[[][]byte]{
	Name: "lines", Transient: true,
	Compute: func(f *index.File) ([][]byte, error) { return bytes.Split(f.Text(), []byte("\n")), nil },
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
		if len(folder) > 1 && folder[0] == 'v' && '0' <= folder[1] && folder[1] <= '9' || folder == "legacy" || folder == "deprecated" {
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

func isExample(name string) bool {
	// In these languages "example" is also a package name, as in com/example.
	if isJVM(syntax.LanguageOf(name)) {
		name, _, _ = strings.Cut("/"+name, "/src/")
		name += "/"
	}
	for folder := range strings.SplitSeq(name[:strings.LastIndexByte(name, '/')+1], "/") {
		switch strings.ToLower(strings.TrimPrefix(folder, "_")) {
		case "examples", "example", "samples", "demos", "demo", "doctests", "docs_src", "tutorial", "tutorials":
			return true
		}
	}
	return false
}

// twins reports whether the files are never built together.
func twins(f, g *index.File) bool {
	left, leftPlatform := portable(f.Path)
	right, rightPlatform := portable(g.Path)
	if leftPlatform != rightPlatform && (left == right || leftPlatform != "" && rightPlatform != "") {
		return true
	}
	return f.Language == syntax.Go && path.Dir(f.Path) == path.Dir(g.Path) && exclusive(leftPlatform+constraint(f.Text()), rightPlatform+constraint(g.Text()))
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
