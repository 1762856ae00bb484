package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"audit/internal/app/pipeline"
)

func connect(t *testing.T, dir string) *mcp.ClientSession {
	t.Helper()
	t.Setenv("AUDIT_CACHE_DIR", t.TempDir())
	near, far := mcp.NewInMemoryTransports()
	server := newServer("test", func(ctx context.Context) (*pipeline.Workspace, error) { return pipeline.OpenWorkspace(ctx, dir) })
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestTools(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	readme := "# Lib\n\nCall `Dial`.\n"
	for i := range pageSize + 2 {
		readme += fmt.Sprintf("\nSee [part %d](part%d.md).\n", i, i)
	}
	write("README.md", readme)
	write("lib.go", "package lib\n\nfunc Dial(address string) {}\n")
	session := connect(t, dir)
	call := func(name, arguments string, fails bool, want string) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != fails || !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("%s %s: failed=%v, %s\nwant failed=%v, %s", name, arguments, result.IsError, text, fails, want)
		}
		return text
	}

	call("symbols", `{"name":"dial"}`, false, `lib.go:3: Dial`)
	call("docs_mentioning", `{"symbol":"lib.Dial"}`, false, `README.md:3`)
	call("run_audit", `{}`, false, `^\{"version":1,.*broken-link.*27 findings in all; go on with offset=25`)
	rest := call("findings", `{"offset":25}`, false, `\Adoc-drift:.*\ndoc-drift:.*\z`)
	call("findings", `{"id":"`+strings.Fields(rest)[0]+`"}`, false, `See \[part`)
	call("findings", `{"status":"accepted"}`, false, `No accepted finding`)

	call("findings", `{"id":"clone:00"}`, true, `fits the ids of 0`)
	call("run_audit", `{"family":"typos"}`, true, `typos`)
	call("run_audit", `{"path":"../elsewhere"}`, true, `elsewhere`)
	call("run_audit", `{"staged":true,"since":"HEAD"}`, true, `not both`)
	call("docs_mentioning", `{}`, true, `missing`)

	write("README.md", "# Lib\n")
	call("run_audit", `{}`, false, `"findings":\[\]`)
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("the workspace now holds %v", entries)
	}
}
