package golang_test

import (
	"slices"
	"testing"

	"audit/internal/indextest"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/syntax/decl"
)

func open(t *testing.T) (*golang.Resolver, *lang.Symbol) {
	r := golang.Of(indextest.Files{
		"go.mod":             "module example.com/web\n",
		"gen.go":             "//go:build ignore\n\npackage main\n",
		"internal/core/c.go": "package core\nconst KiB = 1 << 10\ntype Base struct{ ID int }\nfunc (*Base) Close() {}\n",
		"web_windows.go":     "package web\nconst Sep = 1\nfunc (s *Server) Pipe() {}\n",
		"web_linux.go":       "package web\nconst Sep = 2\n",
		"web.go": `package web
import ("sync"; "time"; "example.com/web/internal/core")
const (Low = iota + 1; High)
const Loop = Loop + Loop
type Server struct { *core.Base; config Config }
type Alias = Server
type Copy Server
type Locked struct{ sync.Mutex }
type Config struct { Wait time.Duration; Size int; Name, Host string }
var ConfigDefault = Config{Wait: 90 * time.Second / 2, Host: "a"}
func New(config ...Config) *Server {
	s, cfg := &Server{}, config[0]
	if cfg.Wait <= 0 { cfg.Wait = ConfigDefault.Wait }
	if s.config.Size == 0 { s.config.Size = 4 * core.KiB }
	if cfg.Name == "old" { cfg.Name = "new" }
	if cfg.Host == "" { cfg.Host = hostname() }
	return s
}`,
	}.Open(t))
	if len(r.Modules()) != 1 {
		t.Fatalf("modules = %v, want web alone", r.Modules())
	}
	return r, r.Modules()[0]
}

func TestMembers(t *testing.T) {
	r, web := open(t)
	for name, want := range map[string][]string{
		"Server": {"Base", "config", "Pipe", "ID", "Close"},
		"Alias":  {"Base", "config", "Pipe", "ID", "Close"},
		"Copy":   {"Base", "config", "ID", "Close"},
		"Locked": {"Mutex"},
	} {
		members, closed := r.Members(r.Member(web, name))
		var got []string
		for _, m := range members {
			got = append(got, m.Name)
		}
		if !slices.Equal(got, want) || closed != (name != "Locked") {
			t.Errorf("%s has %v (closed: %t), want %v", name, got, closed, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	r, web := open(t)
	wait := lang.Value{Kind: lang.Duration, Number: 45}
	for name, want := range map[string][]lang.Value{
		"Wait": {wait, wait}, "Size": {{Kind: lang.Number, Number: 4096}}, "Name": nil, "Host": nil,
	} {
		var got []lang.Value
		for _, d := range r.Defaults(r.Member(r.Member(web, "Config"), name)) {
			got = append(got, d.Value)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s defaults to %v, want %v", name, got, want)
		}
	}
}

func TestFold(t *testing.T) {
	r, web := open(t)
	if v, ok := r.Fold(web, "-web.High * 3"); !ok || v.Number != -6 {
		t.Errorf("got %v, %t, want -6", v, ok)
	}
	for _, expr := range []string{"Sep", "Loop", "1/0", `"a" * 2`, "1 << 9999", "New(1)", "("} {
		if v, ok := r.Fold(web, expr); ok {
			t.Errorf("%s folds to %v", expr, v)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("package p\ntype T struct{ *U; A int }\ntype U = T\nconst C = 1 << iota\nvar Default = T{A: C}\nfunc New(t T) T { if t.A == 0 { t.A = Default.A }; return t }")
	f.Fuzz(func(t *testing.T, source string) {
		x := indextest.Files{"p.go": source}.Open(t)
		_, _ = golang.Read([]byte(source)) // the index would hide a panic
		r := golang.Of(x)
		for queue, steps := r.Modules(), 0; len(queue) > 0 && steps < 100; queue, steps = queue[1:], steps+1 {
			s := queue[0]
			if typ := r.TypeOf(s); typ != nil && typ.Kind != decl.Type {
				t.Errorf("the type of %s is a %s", s.Name, typ.Kind)
			}
			r.Fold(s, s.Value)
			r.Defaults(s)
			members, _ := r.Members(s)
			queue = append(slices.Clip(queue), members...)
		}
	})
}

func TestPlatformTwins(t *testing.T) {
	r := golang.Of(indextest.Files{
		"a.go": "package p\nconst Same = 1\nfunc F() {}\nconst Varies = 1\nconst Old = 1\n",
		"b.go": "package p\nconst (\nSame = 1\nVaries = 1\nOld = 1\n)\n",
		"c.go": "package p\nconst (\nSame = 1\nVaries = 2\n// Deprecated: gone.\nOld = 1\n)\n",
	}.Open(t))
	p := r.Package(".")
	members, _ := r.Members(p)
	var got []string
	for _, m := range members {
		got = append(got, m.Path+" "+m.Signature)
	}
	want := []string{
		"a.go const Same = 1", "a.go func F()", "a.go const Varies = 1", "a.go const Old = 1",
		"b.go const Same = 1", "b.go const Varies = 1", "b.go const Old = 1", "c.go const Varies = 2", "c.go const Old = 1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("members are %q, want %q", got, want)
	}
	if _, folds := r.Fold(p, "Varies"); folds || !r.Declared(p, "Old")[2].Deprecated {
		t.Error("the third platform must count where it differs")
	}
}
