package funcs

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// grammar makes random programs. It gives the choices for each upper-case word,
// the shortest first. What replaces a word is indented as that word's line is.
type grammar map[string][]string

var nonterminal = regexp.MustCompile(`\b(FILE|TOP|MEMBER|BODY|ONE|S|E|P)\b`)

func (g grammar) expand(r *rand.Rand, word string, depth int) string {
	choice := g[word][0]
	if r.IntN(10) >= depth-1 || word == "P" {
		choice = g[word][r.IntN(len(g[word]))]
	}
	var lines []string
	for line := range strings.SplitSeq(choice, "\n") {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		lines = append(lines, nonterminal.ReplaceAllStringFunc(line, func(word string) string {
			return strings.ReplaceAll(g.expand(r, word, depth+1), "\n", "\n"+indent)
		}))
	}
	return strings.Join(lines, "\n")
}

func (g grammar) with(more grammar) grammar {
	g = maps.Clone(g)
	for word, choices := range more {
		g[word] = append(slices.Clip(g[word]), choices...)
	}
	return g
}

var common = grammar{"BODY": {"S", "S\nS", "S\nS\nS"}}

var likeC = common.with(grammar{
	"S": {
		"g(E);", "x = E;", "if (E) ONE", "if (E)\nONE\nelse\nONE", "if (E) ONE\nelse if (E) ONE\nelse ONE", "while (E)\nONE",
		"for (;;) ONE", "do\nONE\nwhile (E);", "switch (a) {\ncase 1:\nS\nbreak;\ncase 2: S\nbreak;\ndefault:\nbreak;\n}",
	},
	"ONE": {"g();", "S", "{\nBODY\n}"},
	"E":   {"a", "(E) && b", "a ||\n(E)", "a ? E : E", "a\n? E\n: E", "g(E,\nE)", "\"if (\""},
})

var script = likeC.with(grammar{
	"FILE": {"TOP\nTOP\nTOP"},
	"TOP": {
		"function f(P) {\nBODY\n}", "export const f = (P) => {\nBODY\n}", "const f = (P) =>\nE", "S", "class T {\nMEMBER\nMEMBER\n}",
		"describe('x', () => {\nlet a\nTOP\nTOP\n})", "it('z', () => {\nBODY\n})", "it('y', async (P) => {\nawait g()\nBODY\n})", "const o = {\nm(P) {\nBODY\n},\nn: E\n}",
	},
	"MEMBER": {"m(P) {\nBODY\n}", "static async m(P)\n{\nBODY\n}", "f = (P) => E;", "@d(a)\nnamespace(P) {\nBODY\n}", "get\nm() {\nBODY\n}"},
	"S": {
		"g(E)", "x = E", "try {\nBODY\n}\ncatch (e) {\nBODY\n}", "l:\nfor (const a of b) {\nBODY\ncontinue l\n}", "for await (a of b)\nONE",
		"g((P) => {\nconst a = 1\nBODY\n})", "x = function (P) {\nBODY\n}",
	},
	"E": {"(a => E)", "g(function () {\nBODY\n})", "g(`a${E}b${a, E}`)", "({\nif: E,\nb: E })", "a\ninstanceof g(E)", "a?.b", "g({\nm(P) {\nBODY\n}})"},
	"P": {"", "module", "a, b", "a,\nb,\nc"},
})

var grammars = map[string]grammar{
	"a.js":  script.with(grammar{"E": {"a?.5:g(E)"}}),
	"a.jsx": script.with(grammar{"E": {"<p\na={E}\nhidden\nb={E}>\nif it's\n{E}\n</p>", "a && <b/>"}}),
	"a.ts": script.with(grammar{
		"E": {"g<a, b>(E)", "g(a as\nb.c, E)"}, "P": {"a?: Map<b, c>, d?: e"}, "S": {"{ let t: () => {\na: b\nc(): d\n} }"},
		"TOP": {"{ function f(P): {\na: b\n} {\nBODY\n} }"},
	}),
	"a.java": likeC.with(grammar{
		"FILE":   {"class T {\nMEMBER\nMEMBER\nMEMBER\n}"},
		"MEMBER": {"void m(P) {\nBODY\n}", "@A(a)\nvoid m(P)\nthrows X {\nBODY\n}", "static {\nBODY\n}", "X x = E;", "FILE"},
		"S":      {"try {\nBODY\n}\ncatch (X e) {\nBODY\n}", "l: for (;;) {\nBODY\nbreak\nl;\n}"},
		"E":      {"g(a -> E)", "g((a, b) -> {\nBODY\n})", "new X<a, b>(E) {\nMEMBER\n}"},
		"P":      {"", "int a, int b", "int a,\nint b,\nint c"},
	}),
	"a.cs": likeC.with(grammar{
		"FILE":   {"namespace N {\nclass T {\nMEMBER\nMEMBER\nMEMBER\n}\n}"},
		"MEMBER": {"void m(P) {\nBODY\n}", "int m(P) =>\nE;", "int X {\nget {\nBODY\n}\n}", "#if A\nMEMBER\n#endif", "void m<X>(P)\nwhere X : class {\nBODY\n}"},
		"S":      {"try {\nBODY\n}\ncatch (X e) {\nBODY\n}", "foreach (var a in b) ONE", "goto l;"},
		"E":      {"g(a => E)", "g(delegate {\nBODY\n})", "(a switch {\n1 => (E),\n_ => (E) })"},
		"P":      {"", "int a, int b", "int a,\nint b,\nint c"},
	}),
	"a.go": common.with(grammar{
		"FILE": {"package a\nTOP\nTOP\nTOP\n"},
		"TOP":  {"func f(P) {\nBODY\n}", "func (t *T) m(P) func() {\nBODY\n}", "var v = E", "var (\nf = func(P) {\nBODY\n}\n)"},
		"S": {
			"g(E)", "x = E", "if a := 1; E {\nBODY\n}", "if E {\nBODY\n} else if E {\nBODY\n} else {\nBODY\n}", "for range (T{\n1,\n}) {\nBODY\n}",
			"switch {\ncase E:\nBODY\ndefault:\nBODY\n}", "select {\ncase <-c:\nBODY\n}", "goto l", "go func(P) {\nBODY\n}()",
		},
		"E": {"a", "E && b", "a ||\nE", "g(E,\nE)", "g(func(P) {\nBODY\n})"},
		"P": {"", "a, b int", "a int,\nb, c int,\n"},
	}),
	"a.rs": common.with(grammar{
		"FILE": {"TOP\nTOP\nTOP"},
		"TOP":  {"fn f(P) {\nBODY\n}", "#[inline]\nfn f(P) ->\nimpl X {\nBODY\n}", "impl X for T {\nFILE\n}", "mod m {\nFILE\n}"},
		"S": {
			"g(E);", "let x = E;", "if a {\nBODY\n}\nelse if g(E) {\nBODY\n} else {\nBODY\n}", "for T { a }\nin b {\nBODY\n}",
			"'l: loop {\nBODY\nbreak 'l;\n}", "match a {\n1 => E,\n2 if a => {\nBODY\n}\n_ => E,\n}", "if let T { a } = b && c {\nBODY\n}",
		},
		"E": {"a", "(E) && b", "g(|a, b, c| E)", "g(|| {\nBODY\n})", "if a { E } else { E }", "g::<a, b>(E)?"},
		"P": {"", "a: u8, b: u8", "a: u8,\nb: u8,\nc: u8"},
	}),
	"a.py": common.with(grammar{
		"FILE": {"TOP\nTOP\nTOP\n"},
		"TOP":  {"def f(P):\n BODY", "@g(a)\nasync def f(P):\n    BODY", "class T(a):\n  TOP\n  TOP", "if a:\n TOP\nelse:\n TOP", "f = lambda a, b: E"},
		"S": {
			"g(E)", "x = E", "if E:\n BODY", "if E:\n BODY\nelif E:\n BODY\nelse:\n BODY", "for a in b:\n BODY\nelse:\n BODY", "while a: x = E; y = E",
			"try:\n BODY\nexcept X:\n BODY\nfinally:\n BODY", "match a:\n case 1 if b:\n  BODY\n case _:\n  BODY", "with a:\n BODY", "TOP",
		},
		"E": {"a", "(E) and b", "(a or\nE)", "(E) if a else (E)", "a if b else c if d else (E)", "[E for a in b if (E)]", "g(lambda a, b, c: E)"},
		"P": {"", "a, b", "a,\nb,\nc"},
	}),
}

// readerGrammars add what only a reader has to tell apart: names, parameters, types and the ends of statements.
var readerGrammars = map[string]grammar{
	"a.go": grammars["a.go"].with(grammar{
		"TOP": {"func (T[K, V]) m(P) (a, b int) {\nBODY\n}", "func f[T ~int | U](P)", "type T[K any] struct {\na, b [2]int `t`\n*U\n}"},
		"S": {
			"a.b, c[0] = func(P) {\nBODY\n}, E", "return func() {\nBODY\n}, E", "l:\nfor i := 0; E; i++ {\nBODY\n}", "{\nBODY\n}", "a >>= E",
			"if a.Err = g(); a.Err != nil {\nreturn E\n}", "if err != nil {\nS\n}", "switch a := b.(type) {\ncase []T, map[K]V:\nS\n}", "c <- E; g()",
		},
		"E": {"(E)", "!(E)", "a >> 1 == E", "a.b[T](`x\ny`, func() {\nBODY\n})", "[]T{{\"k\": func(P) {\nBODY\n}, K: E}}", "a[:E]", "g('x', func() {})"},
		"P": {"int, ...a.T", "f func(a, b int) (c, d int)", "a []T[K, V], b chan<- int"},
	}),
	"a.py": grammars["a.py"].with(grammar{
		"TOP": {"def __init__(P) -> (E): g(E)", "a.b = c.d = lambda a, *, b=1: E"},
		"S": {
			"return lambda: E", "a: T = E", "match = E", "with (E) as a, b:\n BODY", "assert E, E", "raise a from b", "a >>= E", "from . import (a as b)",
			"match a, (E):\n case [1, *b] | T(c=2) as d:\n  BODY\n case _ if a or b: g()", "async for a, *b in (E):\n g()", "yield E",
		},
		"E": {
			"(E)", "not (E)", "(E) or []", "a or (b or {1})", "a or 'x' 'y'", "a or (None)", "{'k': lambda: E, **a}", "a.b('x' 'y', lambda: E, k=lambda: E)",
			"a[E:, 1]", "g(a for a in b if (E) if c)", "(a if b else # c\n E)", "(a := b or c)", "a not in (E)", "f'{a if b else c}'",
		},
		"P": {"self, a, /, b=1, *, c", "cls: T, *a: int, **b", "a=lambda: b if c else d"},
	}),
	"a.js":  grammars["a.jsx"].with(namedScript).with(grammar{"P": {"self, ...a"}}),
	"a.ts":  grammars["a.ts"].with(namedScript).with(typedScript).with(grammar{"E": {"<T>(E)", "(<T>(a: T) => E)"}}),
	"a.tsx": grammars["a.jsx"].with(namedScript).with(typedScript).with(grammar{"E": {"<A<T> {...a} />", "(<T,>(a: T) => E)"}}),
}

var namedScript = grammar{
	"TOP":    {"export default function (P) {\nBODY\n}", "import a, { b } from 'c';", "@d(() => E)\nexport class T extends g(E) {\nMEMBER\n}"},
	"MEMBER": {"constructor(P) {\nBODY\n}", "@d(() => E)\n*[a.b](P) {\nBODY\n}", "static {\nBODY\n}", "#a = function () {\nBODY\n};"},
	"S": {
		"const a = b.c(`x`, (P) => E);", "let { a: b = () => E, ...c } = E;", "a.b = async a => E;", "a[0] = () => E;", "return () => E;", "a >>>= E;",
		"var a = new A(function (P) {\nBODY\n}), b = function c() {\nBODY\n};", "for (a in b) ONE",
	},
	"E": {"(E)", "!(E)", "(E) || []", "a || (b || 'x')", "a || /x/", "({ 'k': () => E, get: 1, async *m() {\nBODY\n} })", "a?.b?.(() => E)", "(a ?? (E))"},
	"P": {"{ a }, [b] = []", "a = () => b ? c : d"},
}

var typedScript = grammar{
	"TOP": {"namespace A.B {\nTOP\n}", "interface I<T> extends J { a(): b }", "type T<U> = U extends (infer V)[] ? V : never;", "enum N { a = 1 }"},
	"MEMBER": {
		"override m<T>(P): a is T {\nBODY\n}", "private readonly a?: T = () => E;", "m(a: T): void;", "[k: string]: T;",
		"constructor(@d() private a: T, b = 1) {\nBODY\n}",
	},
	"S": {"const a: A<B<C>> = await g<T>(() => E);", "const a = await new A<T>(() => E);"},
	"E": {"a && b!.c(E) && d", "(a || [] as T[])", "a || (b && c!)", "g((a): (b | c) => E)", "a < (E)", "(a ? (b) : (c) => E)"},
	"P": {"this: T, ...a: T[]", "a: () => void"},
}
