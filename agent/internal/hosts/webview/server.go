package webview

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

//go:embed page
var page embed.FS

// policy lets the page load nothing but its own files, and makes the browser refuse markup from strings.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const (
	protocol     = "audit"
	maxPostBytes = 1 << 20
	framePause   = 40 * time.Millisecond // what changes within it travels together
)

// Run serves the page on a port of loopback, or any free one for 0, for as long as the session lasts.
// The token is the address's fragment, which a browser sends to no server by itself. It is
// no cookie, as those go to every port of a host.
func (v *View) Run(ctx context.Context, port uint16, session func(ctx context.Context, address string) error) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("%w; give another --port, or none for a free one", err)
	}
	token := rand.Text()
	server := &http.Server{Handler: v.handler(token), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		v.update(func() { v.live.Ended, v.live.Busy = true, false })
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(patience)
		_ = server.Close()
		v.awaitPages(patience)
	}()
	return session(ctx, fmt.Sprintf("http://%s/#%s", listener.Addr(), token))
}

func (v *View) handler(token string) http.Handler {
	type post struct {
		Text   string `json:"text"`
		ID     int    `json:"id"`
		Option *int   `json:"option"`
	}
	api := http.NewServeMux()
	api.HandleFunc("GET /api/events", v.stream)
	api.HandleFunc("GET /api/check", func(http.ResponseWriter, *http.Request) {}) // a script cannot see why a socket was refused
	api.Handle("POST /api/input", accept(func(p post) error { return v.enqueue(p.Text) }))
	api.HandleFunc("POST /api/interrupt", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Join(v.stop(), "\n"))
	})
	api.Handle("POST /api/answer", accept(func(p post) error {
		if p.Option == nil { // which must not pass for the first, yes
			return v.answer(p.ID, -1)
		}
		return v.answer(p.ID, *p.Option)
	}))

	files, _ := fs.Sub(page, "page")
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(files))
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(token)) != 1 {
			http.Error(w, "open the whole address that audit chat --web printed", http.StatusUnauthorized)
			return
		}
		api.ServeHTTP(w, r)
	})
	return sameOrigin(mux)
}

// tokenOf also looks among a socket's protocols, the only header that a script can set for one.
func tokenOf(r *http.Request) string {
	if token, found := strings.CutPrefix(r.Header.Get("Sec-WebSocket-Protocol"), protocol+","); found {
		return strings.TrimSpace(token)
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// sameOrigin refuses other sites' pages, and other names that have been made to resolve to loopback.
func sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := net.SplitHostPort(r.Host)
		origin := r.Header.Get("Origin")
		if name != "127.0.0.1" && name != "localhost" || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "only the page itself may ask, at 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

func accept[T any](act func(T) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxPostBytes)).Decode(&body); err != nil {
			http.Error(w, fmt.Sprintf("%v; send JSON of at most 1 MiB, and attach long text as @file", err), http.StatusBadRequest)
		} else if err := act(body); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	}
}

// stream sends the transcript from its start, then whatever changes. Each page reads
// at its own pace, so a slow one neither loses anything nor holds up the agent.
// It is a socket because a browser allows one server six connections, and sockets do not count.
func (v *View) stream(w http.ResponseWriter, r *http.Request) {
	type frame struct {
		Items []item `json:"items"`
		Live  live   `json:"live"`
	}
	v.pages.Add(1)
	defer v.pages.Done()
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{protocol}})
	if err != nil {
		return // Accept has answered
	}
	defer socket.Close(websocket.StatusNormalClosure, "")
	ctx := socket.CloseRead(context.WithoutCancel(r.Context()))
	for sent := 0; ; time.Sleep(framePause) {
		items, now, changed := v.since(sent)
		sent += len(items)
		if wsjson.Write(ctx, socket, frame{items, now}) != nil || now.Ended {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}

// awaitPages lets the pages hear that the session has ended. The server does not wait for sockets.
func (v *View) awaitPages(ctx context.Context) {
	told := make(chan struct{})
	go func() {
		v.pages.Wait()
		close(told)
	}()
	select {
	case <-told:
	case <-ctx.Done():
	}
}
