package structural

import (
	"errors"
	"strings"
	"testing"

	"audit/internal/syntax"
)

func TestRewrite(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ ext, pattern, template, code, want string }{
		{"js", "log($A)", "say($A)", "log( a + b ); log(a, b); blog(a); x.log(a); 'log(a)' // log(a)", "say(a + b); log(a, b); blog(a); x.log(a); 'log(a)' // log(a)"},
		{"js", "f($$$A)", "g($$$A, 1)", "f(); f(a,\n b,\n); f(f(c))", "g(1); g(a,\n b, 1); g(g(c, 1), 1)"},
		{"js", "f($A, $$$B)", "g($$$B, $A)", "f(); f(1); f(1, 2, 3)", "f(); g(1); g(2, 3, 1)"},
		{"js", "f($$$A, z)", "g($$$A)", "f(z); f(1, 2, z); f(z, 1); f(h(z))", "g(); g(1, 2); f(z, 1); f(h(z))"},
		{"js", "$A * $B", "mul($A, $B)", "a + b * c", "a + mul(b, c)"},
		{"js", "$A == $A", "true", "a.b == a . b; a == b; a === a", "true; a == b; a === a"},
		{"js", "f($_, $_)", "g()", "f(1, 2); f(1)", "g(); f(1)"},
		{"js", `f("a b")`, "g()", `f("a b"); f("ab"); f("a  b"); f(" a b")`, `g(); f("ab"); f("a  b"); f(" a b")`},
		{"js", `require("$M")`, `load("$M/$HOME")`, `require("fs"); require(x)`, `load("fs/$HOME"); require(x)`},
		{"js", "log($$$);", "", "a()\n  log(1)\nx = log(2)\nlog(3);\n", "a()\nx = log(2)\n"},
		{"js", "lock(); $S; unlock()", "locked(() => $S)", "lock();\nwork();\nunlock();\nlock();", "locked(() => work());\nlock();"},
		{"js", "f($$$A)", "g($$$A)", "f(/* a */ 1 // b\n)", "g(/* a */ 1 // b\n)"},
		{"js", "f($A)", "g($A)", "`${f(1)} f(2)`", "`${g(1)} f(2)`"},
		{"ts", "$A as any", "$A", "let x = y as any, z = y as string", "let x = y, z = y as string"},
		{"ts", "f($$$A)", "g($$$A)", "interface I { f(a) }\nfunction f(a) {}\nf(1)", "interface I { f(a) }\nfunction f(a) {}\ng(1)"},
		{"tsx", "<Old $$$P />", "<New $$$P />", `x = <Old a="1" b={2} />`, `x = <New a="1" b={2} />`},
		{"vue", "f($A)", "g($A)", "<p>f(1)</p><script>f(2)</script>", "<p>f(1)</p><script>g(2)</script>"},
		{"go", "errors.New(fmt.Sprintf($$$A))", "fmt.Errorf($$$A)", "package p\nvar e = errors.New(fmt.Sprintf(\"%d\", 1))\n", "package p\nvar e = fmt.Errorf(\"%d\", 1)\n"},
		{"go", `f("a")`, "g()", "package p\nvar _, _ = f(\"a\"), f(\"b\")\n", "package p\nvar _, _ = g(), f(\"b\")\n"},
		{
			"go", "if $C { $$$B }", "for $C {\n\tif ok {\n\t\t$$$B\n\t}\n}",
			"package p\nfunc f() {\n\tif a {\n\t\tb()\n\t\tc(`\n\t\t`)\n\t}\n\tif a {\n\t} else {\n\t}\n}\n",
			"package p\nfunc f() {\n\tfor a {\n\t\tif ok {\n\t\t\tb()\n\t\t\tc(`\n\t\t`)\n\t\t}\n\t}\n\tif a {\n\t} else {\n\t}\n}\n",
		},
		{"py", "if $C:\n  $$$B", "while $C:\n    $$$B", "def f():\n    if a:\n        b()\n        c()\n    d()\n    if a:\n        b()\n    else:\n        c()\n", "def f():\n    while a:\n        b()\n        c()\n    d()\n    if a:\n        b()\n    else:\n        c()\n"},
		{"py", "if $C:\n  return $X", "assert not $C", "def f():\n  if a:\n    return 1\n  if b:\n    g()\n    return 2\n", "def f():\n  assert not a\n  if b:\n    g()\n    return 2\n"},
		{"rs", "$A.unwrap()", "$A?", "fn f<'a>() { a.b().unwrap().c().unwrap(); }", "fn f<'a>() { a.b()?.c()?; }"},
		{"java", "$A.size() == 0", "$A.isEmpty()", "class A { boolean b = x.y().size() == 0; }", "class A { boolean b = x.y().isEmpty(); }"},
		{"c", "f($A)", "g($A)", "int f(int a) { return f(a); }", "int f(int a) { return g(a); }"},
		{"cpp", "std::move($A)", "$A", "int x = std::move(y);", "int x = y;"},
		{"cs", "$A.Count() > 0", "$A.Any()", "class A { bool b = x.Count() > 0; }", "class A { bool b = x.Any(); }"},
		{"rb", "puts $A", "warn $A", "puts 1 + 2\n", "warn 1 + 2\n"},
		{"php", "f($_GET, $A)", "g($A)", "<?php f($_GET, $b); f($a, $b);", "<?php g($b); f($a, $b);"},
		{"kt", "println($A)", "log($A)", "fun f() {\n  println(1)\n}\n", "fun f() {\n  log(1)\n}\n"},
	} {
		got, err := query{Pattern: c.pattern}.rewrite(syntax.LanguageOf("x."+c.ext), c.code, c.template)
		if err = errors.Join(err, check(c.pattern), checkTemplate(c.pattern, c.template)); err != nil || got.text != c.want {
			t.Errorf("%s: %q → %q: %v\n got %q\nwant %q", c.ext, c.pattern, c.template, err, got.text, c.want)
		}
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	t.Parallel()
	code := "f(" + strings.Repeat("a, ", 2000) + "b)"
	if _, _, err := (query{Pattern: "f($$$, $$$, $$$, $$$, z)"}).find(syntax.JavaScript, []byte(code)); !errors.Is(err, errCostly) {
		t.Errorf("got %v", err)
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add("f($A, $$$B)", "g($$$B)", "f(f(1), /* c */ 2)")
	f.Add("$$$A; '$B'", "$A\n$B", "a(); 'b'; {c}")
	f.Fuzz(func(t *testing.T, pattern, template, code string) {
		if len(code) > 200 || len(template) > 12 {
			return
		}
		got, err := query{Pattern: pattern}.rewrite(syntax.JavaScript, code, template)
		if err == nil && got.count == 0 && got.text != code {
			t.Errorf("no match, yet %q became %q", code, got.text)
		}
	})
}
