package scripttest

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"audit/internal/needs"
)

type testKey struct{}

func needsProgram(ts *testscript.TestScript, _ bool, args []string) {
	tb, _ := ts.Value(testKey{}).(testing.TB)
	needs.Program(tb, args[0], args[1])
	// In the script's own home, Go's tools would compile the standard library anew.
	for _, name := range []string{"GOCACHE", "GOFLAGS"} {
		value, err := exec.Command("go", "env", name).Output()
		ts.Check(err)
		ts.Setenv(name, strings.TrimSpace(string(value)))
	}
	ts.Setenv("GOPROXY", "off")
}

// site also stands in for the web's proxy, so that no request for another host leaves the machine.
func site(ts *testscript.TestScript, _ bool, args []string) {
	files := http.FileServer(http.Dir(ts.MkAbs(args[0])))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			http.Error(w, "no tunnels", http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("SITE_URL", server.URL)
	ts.Setenv("WEB_PROXY_URL", server.URL)
	ts.Setenv("WEB_ALLOW_HOSTS", server.Listener.Addr().String())
}
