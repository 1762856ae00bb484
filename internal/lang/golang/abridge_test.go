package golang

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var corpus = flag.String("corpus", "..", "a folder of Go files to read both abridged and whole")

// checkAbridged returns how many bodies and literals were left out.
func checkAbridged(t *testing.T, name string, src []byte) int {
	t.Helper()
	got, gotErr := readCompact(src)
	want, wantErr := read(src, abridgement{text: src})
	if !reflect.DeepEqual(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Errorf("%s reads differently when abridged: %v, and %v when whole", name, gotErr, wantErr)
	}
	return len(abridge(src, (*declaration).withoutDefaults).cuts)
}

func TestAbridgedForms(t *testing.T) {
	for code, wantCuts := range map[string]int{
		"func f(c *C) {\n\tif c.A == 0 {\n\t\tg()\n\t}\n\tc.A = 1\n}":                     1,
		"func f(c *C) {\n\tif c.A == 0 {\n\t\tc.A = 1\n\t}\n}":                            0,
		"func f(c *C) { if x { g() } else if len(c.A) < 1 || y { c.A = b } }":             0,
		"func f(c *C) { if (c.A == 0) || c.B == [1]int{} { c.A = 1 } }":                   0,
		"func f(c *C) { if v := g(T{\n1,\n}); c.A == nil { c.A = d } }":                   0,
		"func f(a, b int) { if a <= 0 { a, b = 1, 2 } }":                                  0,
		"func f(c *C) { c.A = cmp.Or(c.A, 1) }":                                           0,
		"func WithA(a int) Option { return func(c *C) { c.A = a } }":                      0,
		"func (c *C) SetA(a int) *C { c.A = a; return c }":                                0,
		"func newC() C { return C{A: 1} }":                                                0,
		"func f() struct{ A int }":                                                        0,
		"func f() interface{ A() } {\n\treturn nil\n}; var B = 1":                         0,
		"func f() {\n\tx := := 1\n}":                                                      0,
		"var (\n\tA = []int{\n\t\t1,\n\t} // a\n\tB = C{\n\t}; D = 2\n)":                  1,
		"var (\n\tA = C{}\n\tDefaultC = C{A: 1}\n)":                                       0,
		"var A =\n\tfunc() {\n\t}\n\nvar B = []int{" + strings.Repeat("1,\n", 6000) + "}": 2,
	} {
		src := "package p\n\n" + code + "\n\n// Last is last.\nconst Last = 1\n"
		if cuts := checkAbridged(t, code, []byte(src)); cuts != wantCuts {
			t.Errorf("%.80s: %d cuts, want %d", code, cuts, wantCuts)
		}
	}
}

func TestAbridgedCorpus(t *testing.T) {
	cuts := 0
	err := filepath.WalkDir(*corpus, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) != ".go" {
			return err
		}
		src, err := os.ReadFile(name)
		cuts += checkAbridged(t, name, src)
		return err
	})
	if err != nil || cuts == 0 {
		t.Errorf("%d cuts in %s: %v", cuts, *corpus, err)
	}
}

func TestHollowedKeepsTypes(t *testing.T) {
	const kept = "package p\nvar A = [...]int{\n1,\n}\nvar B = []struct {\nN int\n}{"
	if got := string(Hollowed([]byte(kept + "\n{1},\n}\nfunc F() {\ng()\n}\n"))); got != kept+"}\nfunc F() {}\n" {
		t.Errorf("got %q", got)
	}
}
