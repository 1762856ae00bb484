package browser

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"time"

	"audit/agent/internal/tools/web"
)

// proxy carries all of the browser's traffic, so that a page's scripts, frames and
// redirects follow the same rule on addresses as web_fetch.
type proxy struct {
	network *web.Network
	server  http.Server
	address string

	mu       sync.Mutex
	refusals []string
}

func startProxy(n *web.Network) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{network: n, address: listener.Addr().String()}
	p.server = http.Server{Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		forward := httputil.ReverseProxy{
			Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
			Transport: p.network, ErrorHandler: p.fail, ErrorLog: p.server.ErrorLog,
		}
		forward.ServeHTTP(w, r)
		return
	}
	far, err := p.network.Dial(r.Context(), r.Host)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (p *proxy) fail(w http.ResponseWriter, _ *http.Request, err error) {
	if refusal, ok := errors.AsType[*web.InternalError](err); ok {
		p.mu.Lock()
		if text := refusal.Error(); len(p.refusals) < 5 && !slices.Contains(p.refusals, text) {
			p.refusals = append(p.refusals, text)
		}
		p.mu.Unlock()
	}
	http.Error(w, "audit could not reach this page: "+err.Error(), http.StatusBadGateway)
}

// refused says what has been refused since it was last called.
func (p *proxy) refused() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var out strings.Builder
	for _, text := range p.refusals {
		out.WriteString("Not loaded: " + text + "\n")
	}
	p.refusals = nil
	return out.String()
}
