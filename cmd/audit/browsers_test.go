package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"audit/internal/needs"
)

// browserLife bounds a whole test in one browser, on a machine that is busy with other tests.
const browserLife = 8 * time.Minute

// browser is one tab, with a real pointer and keyboard.
type browser interface {
	visit(address string) error
	evaluate(expression string) (string, error) // the expression gives a string
	resize(width, height int) error
	click(x, y int) error
	press(key) error
}

// key has a code for each protocol.
type key struct{ chromium, firefox string }

func character(r rune) key { return key{string(r), string(r)} }

var (
	downKey   = key{kb.ArrowDown, "\ue015"}
	endKey    = key{kb.End, "\ue010"}
	enterKey  = key{kb.Enter, "\ue006"}
	escapeKey = key{kb.Escape, "\ue00c"}
	tabKey    = key{kb.Tab, "\ue004"}
)

// deadEnd is a proxy that refuses everything, which keeps a browser's own requests off the network.
func deadEnd(t *testing.T) *url.URL {
	t.Helper()
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
}

// chromiumTab is driven by the DevTools protocol.
type chromiumTab struct{ ctx context.Context }

func startChromium(t *testing.T) browser {
	t.Helper()
	program := needs.Program(t, "chromium", "install Debian's chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.ProxyServer(deadEnd(t).String()), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(browserLife))
	ctx, expire := context.WithTimeout(context.Background(), browserLife)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); expire() })
	return chromiumTab{ctx}
}

func (c chromiumTab) visit(address string) error {
	return chromedp.Do(c.ctx, chromedp.Navigate(address))
}

func (c chromiumTab) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression))
}

func (c chromiumTab) resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromiumTab) click(x, y int) error {
	return chromedp.Do(c.ctx, chromedp.MouseClickXY(float64(x), float64(y)))
}

func (c chromiumTab) press(k key) error { return chromedp.Do(c.ctx, chromedp.KeyEvent(k.chromium)) }

// firefoxTab is driven by WebDriver BiDi, which Firefox speaks without a driver program.
type firefoxTab struct {
	ctx    context.Context
	socket *websocket.Conn
	id     string
	calls  int
}

const firefoxSettings = `
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", %[1]q);
user_pref("network.proxy.http_port", %[2]s);
user_pref("network.proxy.ssl", %[1]q);
user_pref("network.proxy.ssl_port", %[2]s);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

func startFirefox(t *testing.T) browser {
	t.Helper()
	program := needs.Program(t, "firefox-esr", "install Debian's firefox-esr")
	proxy := deadEnd(t)
	profile := newWorkspace(t, map[string]string{"user.js": fmt.Sprintf(firefoxSettings, proxy.Hostname(), proxy.Port())})
	ctx, stop := context.WithTimeout(context.Background(), browserLife)
	cmd := exec.CommandContext(ctx, program, "--headless", "--no-remote", "--profile", profile.dir, "--remote-debugging-port=0")
	cmd.Env = profile.env
	// Its helper processes inherit this pipe, so Wait returns once none can write to the profile.
	cmd.Stderr = io.Discard
	profile.check(cmd.Start())
	t.Cleanup(func() { stop(); _ = cmd.Wait() })

	var server struct {
		Host string `json:"ws_host"`
		Port int    `json:"ws_port"`
	}
	profile.check(eventually(func() error {
		text, err := os.ReadFile(filepath.Join(profile.dir, "WebDriverBiDiServer.json"))
		if err != nil {
			return err
		}
		return json.Unmarshal(text, &server)
	}))
	address := fmt.Sprintf("ws://%s:%d/session", server.Host, server.Port)
	socket, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // Dial closes the response's body
	profile.check(err)
	socket.SetReadLimit(-1)
	t.Cleanup(func() { _ = socket.CloseNow() })

	f := &firefoxTab{ctx: ctx, socket: socket}
	_, err = f.call("session.new", `{"capabilities": {}}`)
	profile.check(err)
	created, err := f.call("browsingContext.create", `{"type": "tab"}`)
	profile.check(err)
	f.id = created.Context
	return f
}

// bidiResult has the fields of every result that these tests read.
type bidiResult struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails struct{ Text string }
}

// call subscribes to no event, so the next message is its answer.
func (f *firefoxTab) call(method, params string) (bidiResult, error) {
	f.calls++
	request := fmt.Sprintf(`{"id": %d, "method": %q, "params": %s}`, f.calls, method, params)
	if err := f.socket.Write(f.ctx, websocket.MessageText, []byte(request)); err != nil {
		return bidiResult{}, err
	}
	var answer struct {
		Error, Message string
		Result         bidiResult
	}
	if err := wsjson.Read(f.ctx, f.socket, &answer); err != nil {
		return bidiResult{}, err
	}
	if problem := answer.Error + answer.Result.ExceptionDetails.Text; problem != "" {
		return bidiResult{}, fmt.Errorf("%s: %s %s", method, problem, answer.Message)
	}
	return answer.Result, nil
}

// inTab calls a method of the tab with further members of its parameters.
func (f *firefoxTab) inTab(method, members string) error {
	_, err := f.call(method, fmt.Sprintf(`{"context": %q, %s}`, f.id, members))
	return err
}

func (f *firefoxTab) visit(address string) error {
	return f.inTab("browsingContext.navigate", `"wait": "complete", "url": `+literal(address))
}

func (f *firefoxTab) evaluate(expression string) (string, error) {
	const params = `{"target": {"context": %q}, "awaitPromise": false, "expression": %s}`
	evaluated, err := f.call("script.evaluate", fmt.Sprintf(params, f.id, literal(expression)))
	return evaluated.Result.Value, err
}

func (f *firefoxTab) resize(width, height int) error {
	return f.inTab("browsingContext.setViewport", fmt.Sprintf(`"viewport": {"width": %d, "height": %d}`, width, height))
}

func (f *firefoxTab) click(x, y int) error {
	return f.inTab("input.performActions", fmt.Sprintf(`"actions": [{"type": "pointer", "id": "mouse", "actions": [
		{"type": "pointerMove", "x": %d, "y": %d}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]}]`, x, y))
}

func (f *firefoxTab) press(k key) error {
	return f.inTab("input.performActions", fmt.Sprintf(`"actions": [{"type": "key", "id": "keyboard", "actions": [
		{"type": "keyDown", "value": %[1]s}, {"type": "keyUp", "value": %[1]s}]}]`, literal(k.firefox)))
}

// literal quotes text for JSON and JavaScript.
func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}

// eventually tries until it succeeds, and returns the last error if that takes too long.
func eventually(try func() error) error {
	deadline := time.Now().Add(90 * time.Second)
	for {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
