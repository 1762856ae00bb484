package languages_test

import (
	"slices"
	"strings"
	"testing"

	"audit/detect/index"
	"audit/internal/indextest"
	"audit/internal/lang/python"
	"audit/internal/lang/rust"
	"audit/internal/modules"
)

// open builds a snapshot of the manifests and of empty files with the given names.
func open(t *testing.T, manifests indextest.Files, names string) (*index.Index, *modules.Resolver) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		manifests[name] = ""
	}
	x := manifests.Open(t)
	return x, modules.Of(x)
}

// check runs rows of the form "from import want", where "-" is no file.
func check(t *testing.T, rows string, resolve func(from, name string) *index.File) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		fields, got := strings.Fields(row), "-"
		if f := resolve(fields[0], fields[1]); f != nil {
			got = f.Path
		}
		if got != fields[2] {
			t.Errorf("%s imports %s: got %s, want %s", fields[0], fields[1], got, fields[2])
		}
	}
}

func TestScriptPaths(t *testing.T) {
	_, r := open(t, indextest.Files{
		"tsconfig.base.json": "\ufeff// shared\r\n" + `{"extends": "./app/tsconfig", "compilerOptions": {"paths": {"@x/*": ["app/*"], "@x/u/*": ["gone/*", "app/src/util/*"],}}}`,
		"app/tsconfig.json":  `{"extends": ["../tsconfig.base"]}`,
		"app/package.json":   `{"name": "app", "private": true, "imports": {"#u/*": "./src/util/*.js"}, "scripts": {"go": "tsx src/a.ts"}}`,
		"core/package.json": `{"name": "@s/core", "exports": {".": {"types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs"},
			"./plugins/*": "./dist/plugins/*.js", "./plugins/secret": null}}`,
		"old/package.json":  `{"name": "old", "main": "old.js", "types": "old.d.ts"}`,
		"bad/package.json":  `{"name": `,
		"web/tsconfig.json": `{"references": [{"path": "./tsconfig.app.json"}]}`, "web/tsconfig.app.json": `{"compilerOptions": {"baseUrl": "src"}}`,
	}, `app/src/a.ts app/src/b.tsx app/src/util/index.ts app/src/util/s.ts app/src/util.ts app/src/m.mts core/src/index.ts
		core/src/plugins/p.ts core/src/plugins/secret.ts core/src/hidden.ts old/old.js old/old.d.ts old/lib/x.js web/src/v.vue`)
	check(t, `
		app/src/a.ts ./b.js app/src/b.tsx
		app/src/a.ts ./m.mjs app/src/m.mts
		app/src/a.ts ./util app/src/util.ts
		app/src/a.ts ./util/ app/src/util/index.ts
		app/src/util/s.ts . app/src/util/index.ts
		app/src/a.ts @x/src/b app/src/b.tsx
		app/src/a.ts @x/u/s app/src/util/s.ts
		app/src/a.ts #u/s app/src/util/s.ts
		app/src/a.ts @/b?raw app/src/b.tsx
		app/src/a.ts ../../../up -
		app/src/a.ts react -
		web/src/w.ts v.vue web/src/v.vue
		README.md @s/core core/src/index.ts
		README.md @s/core/plugins/p core/src/plugins/p.ts
		README.md @s/core/plugins/secret -
		README.md @s/core/hidden -
		README.md old/lib/x old/lib/x.js
		core/test/t.js ../dist/hidden.js core/src/hidden.ts`, r.Script)

	var got []string
	for _, p := range r.Packages() {
		for _, entry := range r.Entries(p) {
			got = append(got, entry.Specifier+"="+entry.File.Path)
		}
		for _, f := range r.Programs(p) {
			got = append(got, f.Path)
		}
	}
	want := []string{"app/src/a.ts", "@s/core=core/src/index.ts", "@s/core/plugins/p=core/src/plugins/p.ts", "old=old/old.d.ts", "old=old/old.js"}
	if !slices.Equal(got, want) {
		t.Errorf("entries and programs: got %q, want %q", got, want)
	}
}

func TestPythonPaths(t *testing.T) {
	x, _ := open(t, indextest.Files{}, `lib/src/pkg/__init__.py lib/src/pkg/json.py lib/src/pkg/ns/deep.py lib/src/pkg/sub/__init__.py tools/run.py tools/helper.py`)
	check(t, `
		README.md pkg lib/src/pkg/__init__.py
		tools/run.py pkg.ns.deep lib/src/pkg/ns/deep.py
		tools/run.py helper tools/helper.py
		lib/src/pkg/sub/__init__.py ..json lib/src/pkg/json.py
		lib/src/pkg/json.py . lib/src/pkg/__init__.py
		lib/src/pkg/__init__.py json -
		README.md helper -`, python.PathsOf(x).File)
	if got := python.PathsOf(x).Name("lib/src/pkg/ns/deep.py"); got != "pkg.ns.deep" {
		t.Errorf("PythonName = %s", got)
	}
}

func TestGoModulePaths(t *testing.T) {
	_, r := open(t, indextest.Files{"go.mod": "module example.com/m\n", "x/go.mod": "module example.com/m/v2\n"}, "a/a.go x/a/a.go")
	for dir, importPath := range map[string]string{".": "example.com/m", "a": "example.com/m/a", "x/a": "example.com/m/v2/a"} {
		if got, _ := r.GoDir(importPath); got != dir || r.GoImportPath(dir) != importPath {
			t.Errorf("%s is in %q, and %s is %q", importPath, got, dir, r.GoImportPath(dir))
		}
	}
	if dir, ok := r.GoDir("example.com/m/gone"); ok {
		t.Errorf("a missing package is in %s", dir)
	}
}

func TestRustPaths(t *testing.T) {
	x, _ := open(t, indextest.Files{"Cargo.toml": "[package]\nname = 'my-lib'\n"}, "src/lib.rs src/a.rs src/a/b.rs src/c/mod.rs src/c/d.rs src/bin/tool.rs")
	check(t, `
		src/a/b.rs crate::c::d::Item src/c/d.rs
		src/a/b.rs super::super::c src/c/mod.rs
		src/a.rs b::f src/a/b.rs
		src/c/d.rs super::Item src/c/mod.rs
		src/bin/tool.rs crate::a src/bin/tool.rs
		README.md my_lib::a src/a.rs
		src/a.rs std::fmt -`, func(from, name string) *index.File {
		f, _ := rust.PathsOf(x).File(x.File(from), strings.Split(name, "::"))
		return f
	})
}
