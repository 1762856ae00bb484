package mcpclient

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
)

// httpTransport adds a server's headers, and notices when it has forgotten our session.
// The library notices that only if the refusal has no JSON-RPC error in its body.
type httpTransport struct {
	headers map[string]string
	expired *atomic.Bool
}

func (t httpTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, value := range t.headers {
		req.Header.Set(name, value)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	// A GET resumes the stream of a call that may have run, so its failure must not have the call repeated.
	if err == nil && req.Method == http.MethodPost && req.Header.Get("Mcp-Session-Id") != "" && refusesSession(resp) {
		t.expired.Store(true)
	}
	return resp, err
}

// refusesSession reports the specification's 404, or the 400 that many servers send in its place.
func refusesSession(resp *http.Response) bool {
	if resp.StatusCode != http.StatusBadRequest {
		return resp.StatusCode == http.StatusNotFound
	}
	const maxRefusal = 64 << 10
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxRefusal))
	_ = resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(bytes.ToLower(body), []byte("session"))
}
