package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down; each stands for those below its folder too.
// A package may import only from its own entry and from later layers.
var layers = [][]string{
	{"cmd/audit"},
	{"agent"},
	{"internal/app/mcpserver", "internal/app/lsp"},
	{"internal/app/pipeline", "internal/app/starter"},
	{"report"},
	{"evaluate"},
	{"ledger"},
	{"internal/lookup"},
	{"detect/clone", "detect/complexity", "detect/fragmentation", "detect/docdrift", "detect/docsync"},
	{"detect"},
	{"docmap", "internal/lang"},
	{"internal/modules", "internal/document/site", "internal/indextest"},
	{"detect/index"},
	{"internal/scripttest"},
	{"internal/llm"},
	{"internal/trace"},
	{"internal/git", "internal/gotool", "internal/config"},
	{"internal/syntax/ignore"},
	{"internal/document", "internal/rewrite"},
	{"internal/syntax"},
	{"internal/cache", "internal/inert", "internal/locale", "internal/parallel", "internal/needs", "internal/secret", "docs"},
	{"internal/glob", "internal/intern", "internal/minhash", "internal/pattern", "internal/phrase"},
}

// layerOf returns the longest entry that holds the package, and its layer or -1.
func layerOf(pkg string) (entry string, layer int) {
	layer = -1
	for i, entries := range layers {
		for _, e := range entries {
			if strings.HasPrefix(pkg+"/", "audit/"+e+"/") && len(e) > len(entry) {
				entry, layer = e, i
			}
		}
	}
	return entry, layer
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.Name}} {{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, families := layerOf("audit/detect/clone")
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := fields[1]
		entry, layer := layerOf(pkg)
		if layer < 0 || fields[0] == "main" && layer > 0 {
			t.Errorf("%s is in no layer, or is a second program", pkg)
		}
		for _, imported := range fields[2:] {
			if other, to := layerOf(imported); to >= 0 && to <= layer && other != entry {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
			if layer == families && slices.Contains([]string{"os", "os/exec", "log", "net/http", "audit/internal/llm"}, imported) {
				t.Errorf("%s imports %s, but a detector reads only the index", pkg, imported)
			}
		}
	}
}
