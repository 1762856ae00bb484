// Package browser is the browser tool: a headless Chromium with a profile of its own.
package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/tools/web"
)

const maxTabs = 12

// chromium is a running browser.
type chromium struct {
	ctx     context.Context
	stop    func()
	network *web.Network
	proxy   *proxy
	tabs    map[string]*tab
	known   map[target.ID]bool
}

// tab is a page that the model knows by name.
type tab struct {
	ctx   context.Context
	close context.CancelFunc
	host  string // of the page that was last shown

	accepting atomic.Bool // the present step may say OK to one dialog

	mu      sync.Mutex
	loading bool
	notes   []string // dialogs and errors that the model has not seen
}

func program(a *plug.Site) (string, error) {
	names := []string{
		"chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", `C:\Program Files\Google\Chrome\Application\chrome.exe`,
	}
	if chosen := a.Env.Trusted().Get("AUDIT_BROWSER"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if file, err := exec.LookPath(name); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("%s was not found; install Chromium (apt install chromium) or Chrome, or set AUDIT_BROWSER to its path", names[0])
}

func start(ctx context.Context, a *plug.Site) (*chromium, error) {
	file, missing := program(a)
	network, err := web.NewNetwork(a.Env)
	if err := errors.Join(missing, err); err != nil {
		return nil, err
	}
	p, err := startProxy(network)
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(file), chromedp.NoInheritEnv, chromedp.Env(a.Shell.Environ()...),
		chromedp.WindowSize(1280, 900), chromedp.StartTimeout(2*time.Minute), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
		chromedp.ProxyServer(p.address), chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
	)
	if network.UserAgent != "" {
		options = append(options, chromedp.UserAgent(network.UserAgent))
	}
	allocator, end := chromedp.NewExecAllocator(context.WithoutCancel(ctx), options...)
	browser, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	c := &chromium{ctx: browser, network: network, proxy: p, tabs: map[string]*tab{}, known: map[target.ID]bool{}}
	c.stop = func() {
		end()
		_ = p.server.Close()
	}
	defer context.AfterFunc(ctx, c.stop)()
	if err = chromedp.Do(browser); err == nil {
		_, err = chromedp.CallBrowser(browser, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny"})
	}
	if err != nil {
		c.stop()
		return nil, fmt.Errorf("%s did not start: %w", file, err)
	}
	return c, nil
}

func (c *chromium) names() string { return strings.Join(slices.Sorted(maps.Keys(c.tabs)), ", ") }

// open makes a tab, or with [chromedp.WithTargetID] takes one over.
func (c *chromium) open(name string, options ...chromedp.ContextOption) (*tab, error) {
	if len(c.tabs) >= maxTabs {
		return nil, fmt.Errorf("%d tabs are open; close one of %s", maxTabs, c.names())
	}
	t := &tab{}
	t.ctx, t.close = chromedp.NewContext(c.ctx, options...)
	if err := chromedp.Do(t.ctx); err != nil {
		t.close()
		return nil, err
	}
	id := chromedp.FromContext(t.ctx).Target.TargetID
	c.tabs[name], c.known[id] = t, true
	return t, t.watch(id)
}

// adopt names the tabs that pages have opened.
func (c *chromium) adopt() (text string) {
	infos, _ := chromedp.Targets(c.ctx) // a dead browser fails the next step too
	for _, info := range infos {
		if info.Type != "page" || info.OpenerID == "" || c.known[info.TargetID] {
			continue
		}
		name := fmt.Sprintf("popup-%d", len(c.known))
		if _, err := c.open(name, chromedp.WithTargetID(info.TargetID)); err == nil {
			text += "The page opened the tab " + name + ".\n"
		}
	}
	return text
}

// watch follows the loading of the tab's page, and answers its dialogs, which would block it.
func (t *tab) watch(id target.ID) error {
	messages := chromedp.Console(t.ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Type == "error") && !strings.Contains(m.URL, "/favicon.ico") {
				t.note("Console: %.300s", m.Text)
			}
		}
	}()
	load := func(frame string, loading bool) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if frame == string(id) {
			t.loading = loading
		}
	}
	return chromedp.Listen(t.ctx, func(event any) {
		switch e := event.(type) {
		case *page.EventFrameStartedLoading:
			load(string(e.FrameID), true)
		case *page.EventFrameStoppedLoading:
			load(string(e.FrameID), false)
		case *page.EventJavascriptDialogOpening:
			answer := page.HandleJavaScriptDialogParams{Accept: t.accepts(e), PromptText: e.DefaultPrompt}
			go func() { _, _ = chromedp.Call(t.ctx, page.HandleJavaScriptDialog, answer) }()
		}
	})
}

// accepts decides on a dialog, and notes it. A page asks before what is hard to undo, so the default is no.
func (t *tab) accepts(e *page.EventJavascriptDialogOpening) bool {
	isQuestion := e.Type == "confirm" || e.Type == "prompt"
	if isQuestion && !t.accepting.Swap(false) {
		t.note("Dismissed a dialog (%s): %.300s\nTo say OK, repeat the action with accept.", e.Type, e.Message)
		return false
	}
	t.note("Accepted a dialog (%s): %.300s", e.Type, e.Message)
	return true
}

func (t *tab) note(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.notes) < 10 {
		t.notes = append(t.notes, fmt.Sprintf(format+"\n", args...))
	}
}

func (t *tab) takeNotes() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.Join(t.notes, "")
	t.notes = nil
	return text
}

// settle waits until the page has loaded and stopped changing, or for the timeout.
func (t *tab) settle(ctx context.Context, timeout time.Duration) {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		_, err := script[bool](ctx, "quiet") // it fails if the page is replaced meanwhile
		t.mu.Lock()
		loading := t.loading
		t.mu.Unlock()
		if err == nil && !loading {
			return
		}
	}
	t.note("The page is still loading.")
}
