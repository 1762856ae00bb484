package dynamic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"audit/internal/indextest"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/python"
	"audit/internal/lang/script"
)

// find follows a path from the package pkg, and through a parameter where a step starts with "(".
func find(t *testing.T, r *dynamic.Resolver, path string) *lang.Symbol {
	t.Helper()
	s := r.Import("README.md", "pkg")
	for step := range strings.SplitSeq(path, ".") {
		if parameter, ok := strings.CutPrefix(step, "("); ok {
			s = r.Resolve(r.Calls(s)[0], parameter)
		} else if found := r.Member(s, step).Symbols; len(found) > 0 {
			s = found[0]
		} else {
			t.Fatalf("%s: no %s", path, step)
		}
	}
	return s
}

func TestDefaults(t *testing.T) {
	x := indextest.Files{
		"pkg/__init__.py": "from .conf import *\n",
		"pkg/limits.py":   "KB = 1 << 10\n",
		"pkg/conf.py": `from datetime import timedelta
from . import limits
class Config:
    size: int = field(default=4 * limits.KB)
    wait = timedelta(minutes=2)
    def __init__(self, host="local" + "host"):
        self.host = host
        self.open = False
    def start(self):
        self.open = True
`,
		"package.json": `{"name": "pkg"}`,
		"index.ts": `const SECOND = 1_000
export interface Options { timeout?: number; level?: string; retry?: { limit: number; delay: number } }
const DEFAULTS = { timeout: 30 * SECOND, retry: { limit: 2, delay: -1 } }
const defaultTheme = { level: 'dark', font: 1, size: 2 }
export function run({ level = 'info' }: Options = {}) {}
export function plain(opts) { return opts.depth ?? 3 }
export class Pool { max = 8; constructor(public min = 1) {} }
`,
	}.Open(t)
	py, js := python.New(x), script.New(x)
	for _, test := range []struct {
		by         *dynamic.Resolver
		path, want string
	}{
		{py, "Config.size", "4096:4"}, {py, "Config.wait", "120:5"}, {py, "Config.host", "localhost:6"}, {py, "Config.open", "false:8"},
		{js, "Options.timeout", "30000:3"}, {js, "Options.level", "info:5"}, {js, "Options.retry.delay", "-1:3"},
		{js, "plain.(opts.depth", "3:6"}, {js, "Pool.max", "8:7"}, {js, "Pool.min", "1:7"},
	} {
		var got []string
		for _, d := range test.by.Defaults(find(t, test.by, test.path)) {
			text := d.Value.Text
			if text == "" {
				text = fmt.Sprint(d.Value.Number)
			}
			got = append(got, fmt.Sprintf("%s:%d", text, d.Line))
		}
		if !slices.Equal(got, []string{test.want}) {
			t.Errorf("%s defaults to %q, want %q (value:line)", test.path, got, test.want)
		}
	}
}

func TestCyclesLeaveSetsOpen(t *testing.T) {
	x := indextest.Files{
		"pkg/__init__.py": "class A(B): ...\nclass B(A): ...\n",
		"package.json":    `{"name": "pkg"}`,
		"index.ts":        "export type A = B & { a: 1 }\ntype B = A | A\n",
	}.Open(t)
	for _, r := range []*dynamic.Resolver{python.New(x), script.New(x)} {
		if _, closed := r.Members(find(t, r, "A")); closed {
			t.Error("a type that derives from itself is closed")
		}
	}
}

// FuzzQuestions asks everything about any source. No question may crash, and each declaration has one symbol.
func FuzzQuestions(f *testing.F) {
	f.Add("from . import *\n@dataclass\nclass A(B):\n  x: 'A' = f(1)\n  def __init__(self, a=1, **k): self.a = a; g(**k)\ndef f(a) -> A | None: ...\n")
	f.Add("export class A extends B { a = new A(); constructor(o = {}) { this.o = {...D, ...o} } }\nexport type T = Omit<A, 'a'>['o'] | typeof A\nconst D = {a: D}")
	f.Add("module.exports = f; function f({a = 1}) { const o = {f}; o.b = o; return o }\nf.prototype.g = function () { return this }; exports.x = require('./index').x")
	f.Fuzz(func(t *testing.T, source string) {
		x := indextest.Files{"pkg/__init__.py": source, "package.json": `{"name": "pkg"}`, "index.ts": source}.Open(t)
		for _, r := range []*dynamic.Resolver{python.New(x), script.New(x)} {
			ask(t, r, r.Import("", "pkg"), 3)
		}
	})
}

func ask(t *testing.T, r *dynamic.Resolver, s *lang.Symbol, depth int) {
	if s == nil || depth == 0 {
		return
	}
	members, _ := r.Members(s)
	if again, _ := r.Members(s); !slices.Equal(members, again) {
		t.Errorf("the members of %s differ when asked again", s.Name)
	}
	r.MayHave(s, "a")
	r.Defaults(s)
	r.Fold(s, s.Value)
	for _, signature := range r.Calls(s) {
		members = append(members, r.Result(signature).Type)
		for _, p := range signature.Params {
			members = append(members, r.Resolve(signature, p.Name))
			r.Shape(signature, p.Type)
		}
	}
	for _, m := range append(members, r.TypeOf(s)) {
		ask(t, r, m, depth-1)
	}
}
