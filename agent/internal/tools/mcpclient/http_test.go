package mcpclient

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"audit/agent/internal/core/chattest"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
)

func TestHTTP(t *testing.T) {
	const token = "a-token-for-the-test"
	echo := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
	mcp.AddTool(echo, &mcp.Tool{Name: "echo"}, func(_ context.Context, _ *mcp.CallToolRequest, in struct{ Word string }) (*mcp.CallToolResult, struct{}, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Word}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("png")}}}, struct{}{}, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return echo }, nil)
	var requests atomic.Int64
	var refusal atomic.Pointer[http.HandlerFunc] // of the next request in a session
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1); {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Mcp-Session-Id") != "" && refusal.Load() != nil:
			refusal.Swap(nil).ServeHTTP(w, r)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)

	a := chattest.New(t, host.Silent{}, map[string]string{"ECHO_TOKEN": token}, Hook)
	settings := fmt.Sprintf("\ufeff{\"mcpServers\": {\r\n"+`"echo": {"url": "%[1]s", "headers": {"Authorization": "Bearer ${ECHO_TOKEN}"}},
		"moved": {"url": "%[1]s/moved", "headers": {"Authorization": "Bearer ${ECHO_TOKEN}"}},
		"unset": {"url": "%[1]s", "headers": {"Authorization": "${OTHER_TOKEN}"}}, "locked": {"url": "%[1]s"}}}`, server.URL)
	if err := os.WriteFile(filepath.Join(a.Home, "mcp.json"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	offered := a.Tools(t.Context())
	if len(offered) != 1 || requests.Load() != 0 {
		t.Fatalf("offering %d tools took %d requests", len(offered), requests.Load())
	}
	call := func(server string) (tool.Result, error) {
		action, err := offered[0].Prepare(t.Context(), `{"server":"`+server+`","tool":"echo","arguments":{"Word":"hello"}}`)
		if err != nil || len(action.Hosts) != 1 || action.Uses != "mcp:"+server+"/echo" {
			t.Fatalf("the gate would see %+v, %v", action, err)
		}
		return action.Run(t.Context())
	}
	for range 2 {
		if result, err := call("echo"); err != nil || result.Text != "hello" || len(result.Images) != 1 {
			t.Errorf("got %+v, %v", result, err)
		}
	}
	for body, status := range map[string]int{
		"Session not found": http.StatusNotFound,
		`{"jsonrpc":"2.0","id":"e","error":{"code":-32001,"message":"Session not found"}}`:    http.StatusNotFound,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No valid session ID"}}`: http.StatusBadRequest,
	} {
		refusal.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })))
		if result, err := call("echo"); err != nil || result.Text != "hello" || refusal.Load() != nil {
			t.Errorf("after %s: got %+v, %v", body, result, err)
		}
	}
	if a.Redact(token) == token {
		t.Error("the token is not concealed")
	}
	for name, want := range map[string]string{"moved": "Redirect", "locked": "Unauthorized", "unset": "OTHER_TOKEN is not set"} {
		if _, err := call(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
