package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/trust"
)

const connectTimeout = time.Minute

// pool is the connections that an agent shares with its subagents.
type pool struct {
	mu   sync.Mutex
	open map[string]*connection
}

type connection struct {
	*mcp.ClientSession
	digest  string // of the definition that it was made from
	close   func()
	ended   chan struct{}
	expired atomic.Bool // the server has refused a request for its session
}

func poolOf(a *plug.Site) *pool { return plug.Part[pool](a.Top()) }

// live returns the connection if it is up and of the server as it is now defined. The caller holds the mutex.
func (p *pool) live(a *plug.Site, s server) *connection {
	c := p.open[s.name]
	if c == nil || c.expired.Load() || c.digest != s.Digest(a) {
		return nil
	}
	select {
	case <-c.ended:
		return nil
	default:
		return c
	}
}

// use runs work on the server's connection. If the server has forgotten the session, as after a
// restart, it has run nothing, so the work is done once more in a new one.
func use(ctx context.Context, a *plug.Site, s server, work func(*connection) error) error {
	for retried := false; ; retried = true {
		c, err := connect(ctx, a, s)
		if err != nil {
			return err
		}
		err = work(c)
		if err == nil || retried || !c.expired.Load() {
			return err
		}
	}
}

// connect returns the server's connection, which it makes if need be.
func connect(ctx context.Context, a *plug.Site, s server) (*connection, error) {
	if err := trust.Check(ctx, a, s.Subject); err != nil {
		return nil, err
	}
	p := poolOf(a)
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.live(a, s); c != nil {
		return c, nil
	}
	if old := p.open[s.name]; old != nil {
		old.close()
	}
	c, err := dial(ctx, a, s)
	if err != nil {
		err = fmt.Errorf("the MCP server %s is not connected: %w", s.name, err)
		a.Warn("%v", err)
		return nil, err
	}
	if p.open == nil {
		p.open = map[string]*connection{}
	}
	p.open[s.name] = c
	return c, nil
}

func dial(ctx context.Context, a *plug.Site, s server) (*connection, error) {
	var stderr trust.Buffer
	c := &connection{digest: s.Digest(a), ended: make(chan struct{})}
	transport, release, err := s.transport(a, &stderr, &c.expired)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "audit", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		release()
		said := stderr.String()
		return nil, errors.New(strings.TrimSpace(err.Error() + "\n" + strings.ToValidUTF8(said[max(0, len(said)-1000):], "")))
	}
	c.ClientSession = session
	c.close = sync.OnceFunc(func() {
		_ = session.Close()
		release()
	})
	go func() {
		_ = session.Wait()
		close(c.ended)
	}()
	return c, nil
}

// transport reaches the server. Once it is closed, release ends whatever is left.
func (s server) transport(a *plug.Site, stderr *trust.Buffer, expired *atomic.Bool) (_ mcp.Transport, release func(), _ error) {
	if s.url != "" {
		headers, err := s.expand(a, s.headers)
		client := &http.Client{
			Transport: httpTransport{headers, expired},
			// A redirect would take the headers to a host that the user has not agreed to.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		return &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: client, DisableStandaloneSSE: true}, func() {}, err
	}
	env, err := s.expand(a, s.env)
	if err != nil {
		return nil, nil, err
	}
	cmd := a.Shell.Exec(context.Background(), s.command, s.args...)
	if cmd.Err != nil {
		return nil, nil, fmt.Errorf("%w; install it, or give its path in mcp.json", cmd.Err)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stderr = stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, s.Start(a, cmd)); err != nil {
		return nil, nil, err
	}
	return &mcp.IOTransport{Reader: out, Writer: in}, func() { reap(cmd) }, nil
}

// reap gives a server whose input has ended a moment to leave by itself.
func reap(cmd *exec.Cmd) {
	patience := time.AfterFunc(time.Second, func() { _ = shell.KillGroup(cmd.Process) })
	_ = cmd.Wait()
	patience.Stop()
	_ = shell.KillGroup(cmd.Process)
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.open {
		c.close()
	}
}
