package funcs

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

func sourceOf(name string, text []byte) source {
	text, lang := lex.Scripts(syntax.LanguageOf(name), text)
	return source{lang, text, lex.Append(nil, lang, text)}
}

// dump gives a line for each function and for each of its blocks, with all that is known of them.
func dump(code source, found []*Function) (lines []string) {
	var blocks func(b *Block, depth int)
	blocks = func(b *Block, depth int) {
		// The parser's blocks may take in the comments that follow them.
		after, _ := slices.BinarySearchFunc(code.tokens, b.EndLine+1, func(t lex.Token, line int) int { return int(t.Line) - line })
		lines = append(lines, fmt.Sprintf("%*s%v %d-%d last=%v head=%v own=%d paths=%d",
			depth, "", b.Kind, b.Line, code.tokens[after-1].Line, b.Last, b.head, b.Own, b.Paths))
		for _, inner := range b.Inner {
			blocks(inner, depth+1)
		}
	}
	for _, fn := range found {
		lines = append(lines, fmt.Sprintf("%s %d-%d-%d %v statements=%d optional=%d forwards=%v imposed=%v %x %x %d",
			fn.Name, fn.Line, fn.BodyLine, fn.EndLine, fn.Metrics, fn.Statements, fn.Optional, fn.Forwards, fn.Imposed,
			fn.Shape, fn.Outline, len(fn.Features)))
		blocks(fn.Body, 1)
	}
	return lines
}

// trial is what the reader and the parser made of one file.
type trial struct {
	read, parsed bool
	functions    int
	difference   string
}

func try(name string, text []byte, skipErrorChecks bool) trial {
	code := sourceOf(name, text)
	want, err := code.whole().parse(Options{everything.Limits, skipErrorChecks})
	file, ok := code.read(new(arena), skipErrorChecks)
	result := trial{read: ok, parsed: err == nil, functions: len(want)}
	if !result.read || !result.parsed {
		return result
	}
	ours := append(dump(code, code.whole().over(file, everything.Limits)), "the end")
	theirs := append(dump(code, want), "the end")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			result.difference = fmt.Sprintf("\nreader: %s\nparser: %s", ours[i], theirs[i])
			break
		}
	}
	return result
}

// Run it with: go test ./internal/syntax/funcs -run ReadersOnCorpus -v -corpus DIR
func TestReadersOnCorpus(t *testing.T) {
	var same, functions, declined, onlyRead, broken int
	eachFile(t, hasReader, func(name string, text []byte) {
		switch result := try(name, text, false); {
		case result.difference != "":
			t.Error(name, result.difference)
		case result.read && result.parsed:
			same, functions = same+1, functions+result.functions
		case result.parsed:
			declined++
			t.Log("left to the parser:", name)
		case result.read:
			onlyRead++
			t.Log("only the reader accepts", name)
		default:
			broken++
			t.Log("neither accepts", name)
		}
	})
	t.Logf("%d files with %d functions are equal; %d are left to the parser, %d only the reader accepts, %d neither",
		same, functions, declined, onlyRead, broken)
}

func eachFile(t *testing.T, wanted func(syntax.Language) bool, visit func(name string, text []byte)) {
	t.Helper()
	if *corpus == "" {
		t.Skip("no -corpus given")
	}
	err := filepath.WalkDir(*corpus, func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !wanted(syntax.LanguageOf(name)) {
			return err
		}
		raw, err := os.ReadFile(name)
		text, _ := syntax.Decode(raw)
		visit(name, text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadersEqualParsers(t *testing.T) {
	for name, grammar := range readerGrammars {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compared := 0
			const programs = 150
			for seed := range uint64(programs) {
				text := grammar.expand(rand.New(rand.NewPCG(seed, 2)), "FILE", 0)
				result := try(name, []byte(text), seed%2 == 0)
				if result.difference != "" || result.parsed && !result.read {
					t.Fatalf("seed %d: read=%v %s\n%s", seed, result.read, result.difference, text)
				}
				if result.parsed {
					compared++
				}
			}
			if compared < programs*3/4 {
				t.Errorf("only %d of %d programs parse", compared, programs)
			}
		})
	}
}

func TestResultsOutliveLaterFiles(t *testing.T) {
	var kept [][]*Function
	var want [][]string
	for seed := range uint64(40) {
		text := []byte(readerGrammars["a.go"].expand(rand.New(rand.NewPCG(seed, 3)), "FILE", 0))
		_, _ = Find(syntax.Go, text, Options{Limits: Metrics{999, 999, 999, 999, 999}}) // its memory is used again
		found, _ := Find(syntax.Go, text, everything)
		parsed, _ := sourceOf("a.go", text).whole().parse(everything)
		kept, want = append(kept, found), append(want, describe(parsed))
	}
	for seed, found := range kept {
		if got := describe(found); !slices.Equal(got, want[seed]) {
			t.Errorf("seed %d:\n got %q\nwant %q", seed, got, want[seed])
		}
	}
}

// A file that does not parse resolves no ledger entry, so a reader must not pass over the damage.
func TestBrokenCodeIsNoticed(t *testing.T) {
	for _, c := range []struct{ file, source string }{
		{"a.go", "package a\nfunc f() {\n\tif a {\n}"},
		{"a.go", "package a\nfunc f() {\n\tx := \n}"},
		{"a.go", "package a\nfunc f() {\n\tg(a\n\t)\n}"},
		{"a.go", "package a\nfunc f() {\n\tg(\"a)\n}"},
		{"a.go", "package a\nfunc f() {\n\tif {\n\t}\n}"},
		{"a.go", "package a\nfunc f() {\n\telse {\n\t}\n}"},
		{"a.go", "package a\nfunc f() {\n<<<<<<< HEAD\n\tg()\n=======\n>>>>>>> b\n}"},
		{"a.go", "package a\nfunc f() {\n\tif a = 1 {\n\t}\n}"},
		{"a.go", "package a\nfunc f() {\n\tfor a, b, c := range d {\n\t}\n}"},
		{"a.go", "package a\nfunc f() {\n\tgoto\n}"},
		{"a.go", "package a\nfun f() {\n}"},
		{"a.go", "func f() {}"},
		{"a.py", "def f():\n    if a\n        g()\n"},
		{"a.py", "def f(:\n    pass\n"},
		{"a.py", "def f():\n    g(a b)\n"},
		{"a.py", "def f():\n    \"\"\"open\n    g()\n"},
		{"a.py", "def f():\n    x = = 1\n"},
		{"a.js", "function f() { if (a) { }"},
		{"a.js", "function f() { g(a b) }"},
		{"a.js", "function f() { return `${a }"},
		{"a.js", "function f(a: number) { }"},
		{"a.jsx", "const f = () => <p>{a}"},
		{"a.ts", "function f() { const = 1 }"},
		{"a.ts", "class T { m( { } }"},
		{"a.ts", "function f() { } }"},
	} {
		if _, err := Find(syntax.LanguageOf(c.file), []byte(c.source), Options{Limits: usual}); !errors.As(err, new(SyntaxError)) {
			t.Errorf("%s: %q: got %v, want a syntax error", c.file, c.source, err)
		}
	}
}

func TestBackslashAmongParametersKeepsItsStoredScore(t *testing.T) {
	found, err := Find(syntax.Python, []byte("def f(a, \\\n      b):\n    pass\n"), everything)
	if err != nil || len(found) != 1 || found[0].Params != 3 {
		t.Errorf("got %q and %v, want one function with 3 parameters", describe(found), err)
	}
}

func TestReadersBoundTheirDepth(t *testing.T) {
	const deep = 5 * maxBrackets
	for name, openers := range map[string][]string{
		"a.go":  {"(", "T{", "{", "[]", "func(", "func() {", "l: "},
		"a.py":  {"(", "f(a for a in ", "lambda: ", "a if b else ", "a["},
		"a.tsx": {"(", "a => ", "new ", "<a>", "if (a) ", "class a extends ", "@", "export ", "let a: a<", "let ["},
	} {
		for _, opener := range openers {
			text := strings.Repeat(opener, deep)
			if name == "a.go" {
				text = "package a; func f() { " + text
			}
			if _, ok := sourceOf(name, []byte(text)).read(new(arena), false); ok {
				t.Errorf("%s: %q was read %d deep", name, opener, deep)
			}
		}
	}
	text := "x = " + strings.Repeat("[", deep) + strings.Repeat("]", deep)
	if _, err := Find(syntax.Python, []byte(text), everything); !errors.Is(err, errTooDeep) {
		t.Errorf("got %v, want %v", err, errTooDeep)
	}
}
