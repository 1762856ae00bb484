// Package project tells from the index what a newcomer would ask first: how the
// repository is laid out, and how to check a change.
package project

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"audit/detect/index"
)

// Check returns the command that tests or builds the project, if it has one.
func Check(x *index.Index) string {
	manifests := slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool { return strings.Count(f.Path, "/") > 2 })
	slices.SortStableFunc(manifests, func(a, b *index.File) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	for _, f := range manifests {
		switch command, dir := commandOf(f), path.Dir(f.Path); {
		case command == "":
		case dir == "." || path.Ext(f.Path) == ".py":
			return command
		case x.Traits(f) == 0:
			return "cd " + dir + " && " + command
		}
	}
	return ""
}

func commandOf(f *index.File) string {
	switch name := path.Base(f.Path); {
	case name == "go.mod":
		return "go test ./..."
	case name == "Cargo.toml":
		return "cargo test"
	case name == "pom.xml":
		return "mvn test"
	case name == "build.gradle", name == "build.gradle.kts":
		return "gradle test"
	case name == "package.json":
		return npmScript(f.Text())
	case name == "Makefile":
		if target := regexp.MustCompile(`(?m)^(test|check|build|all) *:`).FindSubmatch(f.Text()); target != nil {
			return "make " + string(target[1])
		}
	case strings.HasPrefix(name, "test_") && path.Ext(name) == ".py", strings.HasSuffix(name, "_test.py"):
		return "python3 -m pytest"
	}
	return ""
}

func npmScript(manifest []byte) string {
	var p struct{ Scripts map[string]string }
	_ = json.Unmarshal(manifest, &p)
	for _, name := range []string{"test", "build"} {
		if script := p.Scripts[name]; script != "" && !strings.Contains(script, "no test specified") {
			return "npm run " + name
		}
	}
	return ""
}
