package web

import (
	"net/url"
	"strings"
	"testing"
)

func TestSearXNGFailures(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{403, "Forbidden", "search.formats"},
		{429, "", "Too Many Requests"},
		{200, "<html>", "did not answer as SearXNG does"},
		{200, "{}", "did not answer as SearXNG does"},
		{200, `{"results": [], "unresponsive_engines": [["brave", "timeout"]]}`, `"brave" "timeout"`},
	} {
		_, err := readSearXNG(page{url: &url.URL{Host: "search.test"}, status: test.status, body: []byte(test.body)})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%d %s: got %v, want %s", test.status, test.body, err, test.want)
		}
	}
}
