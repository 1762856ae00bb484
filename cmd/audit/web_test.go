package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"

	"audit/internal/needs"
)

// site is a running audit chat --web.
type site struct {
	*desk
	chatting
	origin, token string
}

func (d *desk) web(args ...string) site { return d.webIn(d.TempDir(), args...) }

func (d *desk) webIn(dir string, args ...string) site {
	s := site{desk: d, chatting: d.chatIn(dir, append([]string{"--web"}, args...)...)}
	address, err := s.out.ReadString('\n')
	if err != nil || !strings.HasPrefix(address, "http://127.0.0.1:") {
		d.Fatalf("the address is %q: %v", address, err)
	}
	s.origin, s.token, _ = strings.Cut(strings.TrimSpace(address), "/#")
	return s
}

// request is as the page makes it, but for the headers, which come in pairs.
func (s site) request(path, body string, headers ...string) (int, io.Reader) {
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	s.Cleanup(cancel)
	req, _ := http.NewRequestWithContext(ctx, map[bool]string{true: "GET", false: "POST"}[body == ""], s.origin+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+s.token)
	req.Header.Set("Origin", s.origin)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = res.Body.Close() })
	return res.StatusCode, res.Body
}

func (s site) answers(want int, path, body string, headers ...string) {
	s.Helper()
	if got, _ := s.request(path, body, headers...); got != want {
		s.Errorf("%s %.40s %v: status %d, want %d", path, body, headers, got, want)
	}
}

func TestWebIsForThePageAlone(t *testing.T) {
	s := newDesk(t, `{"text": "Heard."}`).web()
	for path, body := range map[string]string{"/api/events": "", "/api/input": `{"text": "Hi"}`, "/api/answer": `{"id": 1}`, "/api/interrupt": "{}"} {
		s.answers(401, path, body, "Authorization", "")
		s.answers(401, path, body, "Authorization", "Bearer "+s.token[1:])
		s.answers(403, path, body, "Origin", "http://127.0.0.1:1")
		s.answers(401, path, body, "Authorization", "", "Sec-WebSocket-Protocol", "audit, "+s.token[1:])
		s.answers(403, path, body, "Origin", "null")
		s.answers(403, path, body, "Origin", "", "Host", "other.test:80")
	}
	s.answers(400, "/api/input", "{")
	s.answers(409, "/api/input", `{"text": " "}`)
	s.answers(409, "/api/answer", `{"id": 2, "option": 0}`)
	s.run(2, "give another --port", "chat", "--web", "--port", s.origin[strings.LastIndex(s.origin, ":")+1:])
	s.run(2, "leave out -p", "chat", "--web", "-p", "Hi")
	s.run(2, "add --web", "chat", "--port", "1")
	if len(s.model.Requests()) > 0 {
		t.Error("a refused request reached the model")
	}
}

func TestWebSendsNoKeyAndTakesOnlyOfferedAnswers(t *testing.T) {
	s := newDesk(t, `
		{"text": "It is `+modelKey+` I think.", "calls": [{"name": "run_command", "args": {"command": "rm -rf kept `+modelKey+`"}}]}
		{"match": "the user said no", "status": 401, "body": "{\"error\": {\"message\": \"bad key `+modelKey+`\"}}"}`).web("--input", "Use "+modelKey)
	_ = os.Mkdir(filepath.Join(s.Dir, "kept"), 0o755)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, s.origin+"/api/events", &websocket.DialOptions{Subprotocols: []string{"audit", s.token}}) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.CloseNow() }()
	var all string
	for {
		_, message, err := socket.Read(ctx)
		if err != nil {
			break
		}
		all += string(message)
		var frame struct {
			Items []struct {
				Type string
				ID   int
			}
		}
		_ = json.Unmarshal(message, &frame)
		for _, item := range frame.Items {
			switch item.Type {
			case "confirm":
				s.answers(200, "/api/input", `{"text": "/exit"}`) // which waits its turn
				s.answers(409, "/api/answer", fmt.Sprintf(`{"id": %d, "option": 3}`, item.ID))
				s.answers(409, "/api/answer", fmt.Sprintf(`{"id": %d, "option": 0}`, item.ID-1))
				s.answers(200, "/api/answer", fmt.Sprintf(`{"id": %d}`, item.ID))
			case "settled":
				s.await("the refusal", func() bool { return len(s.model.Requests()) == 2 })
			}
		}
	}
	if strings.Contains(all, modelKey) || !strings.Contains(all, "rm -rf kept [redacted]") || !strings.Contains(all, `"ended":true`) {
		t.Errorf("the page was sent %s", all)
	}
	if err := s.Wait(); err != nil || !s.has("kept") {
		t.Errorf("the session ended with %v, or the command ran", err)
	}
}

// tab is the page in Chromium.
type tab struct {
	site
	ctx context.Context
}

func (s site) open(chromium string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.StartTimeout(2*time.Minute))
	ctx, expire := context.WithTimeout(context.Background(), 4*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	s.Cleanup(func() { closeTab(); quit(); expire() })
	page := tab{s, ctx}
	page.do(chromedp.Navigate(s.origin + "/#" + s.token))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) holds(script string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if held, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); held {
			return
		} else if time.Now().After(deadline) {
			text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			p.Fatalf("%s does not hold in:\n%s\n%v", script, text, err)
		}
	}
}

func (p tab) shows(selector, text string) {
	p.Helper()
	p.holds(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))`, selector, text))
}

func (p tab) types(keys string) { p.do(chromedp.SendKeys(chromedp.CSS("#line"), keys)) }

// enters presses Enter in one event, as a keyboard does. SendKeys types the line break even if the page prevents it.
func (p tab) enters(line string) {
	p.Helper()
	p.types(line)
	if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r"}); err != nil {
		p.Fatal(err)
	}
	p.holds(`document.querySelector("#line").value === ""`)
}

func (p tab) picks(nth int) {
	p.Helper()
	p.holds(`window.asked = document.querySelector(".prompt fieldset:enabled")`)
	p.do(chromedp.Click(chromedp.CSS(fmt.Sprintf(".prompt button:enabled:nth-child(%d)", nth))))
	p.holds(`!window.asked.isConnected`)
}

// photograph saves the page, light and dark, where `go test -artifacts` keeps it.
func (p tab) photograph(name string) {
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media); err != nil {
			p.Fatal(err)
		}
		png, _ := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		_ = os.WriteFile(filepath.Join(p.ArtifactDir(), name+"-"+scheme+".png"), png, 0o644)
	}
}

func TestWebInChromium(t *testing.T) {
	chromium := needs.Program(t, "chromium", "install Debian's chromium")
	const markup = `<img src=/x onerror=alert(1)>`
	reply, _ := json.Marshal("## Result\n\nIt is **done**, see [this](javascript:alert(1)) ![and](/y) " + markup +
		"\n\n3. `greet.sql`\n4. ~~no more~~\n\n```go\nfunc main() { say(\"hi\", 2) } // \u202e\n```\n\n| File | Lines |\n|---|---|\n| greet.sql | 3 |\n\n<script>\nalert(1)\n</script>")
	p := newDesk(t, `
		{"text": "I will read it first.", "calls": [{"name": "read_file", "args": {"path": "greet.sql"}}, {"name": "read_file", "args": {"path": "gone.sql"}}]}
		{"calls": [{"name": "edit_file", "args": {"path": "greet.sql", "old": "-- says hello", "new": "-- says `+markup+`"}}]}
		{"calls": [{"name": "run_command", "args": {"command": "touch refused"}}]}
		{"match": "the user said no", "text": `+string(reply)+`}
		{"match": "yes", "delay": "10m"}`).web().open(chromium)
	_ = os.WriteFile(filepath.Join(p.Dir, "greet.sql"), []byte("SELECT 1;\n-- says hello\nSELECT 2;\n"), 0o644)
	p.shows("#connection", "Ready")
	p.holds(`location.hash === ""`)
	p.types("/re")
	p.shows("#matches", "/resume")
	p.photograph("welcome")

	p.enters("\b\b\bChange the greeting")
	p.shows(".call.failed summary", "gone.sql")
	p.shows(".prompt .removed", "-- says hello")
	p.do(chromedp.Reload()) // the question is still open
	p.shows(".prompt .added mark", markup)
	p.enters("yes")
	p.shows(".queued", "yes")
	p.shows(".prompt button:enabled", "Always")
	p.photograph("approval")
	p.picks(1)
	p.shows(".prompt .command", "touch refused")
	p.picks(2)

	p.shows(".reply strong", "done")
	p.shows(".reply", markup)
	p.shows(".reply pre", `\u202e`)
	p.shows(".reply .keyword", "func")
	p.holds(`!document.querySelector("main :is(a, img, script)")`)
	p.await("the queued line", func() bool { return len(p.model.Requests()) == 5 })
	p.photograph("reply")
	p.types("\x1b")
	p.shows(".stop", "interrupted")
	if text, _ := os.ReadFile(filepath.Join(p.Dir, "greet.sql")); !strings.Contains(string(text), markup) || p.has("refused") {
		t.Error("the files do not match the answers")
	}

	p.enters("/new")
	p.holds(`!document.querySelector(".reply")`)
	p.enters("/resume")
	p.shows(".prompt", "Which session?")
	p.picks(1)
	p.shows(".user", "Change the greeting")
	p.shows(".reply strong", "done")
	p.enters("/exit")
	p.shows("#connection", "The session has ended")
}

func TestWebDemo(t *testing.T) {
	chromium := needs.Program(t, "chromium", "install Debian's chromium")
	p := newDesk(t, "").web("--demo").open(chromium)
	p.shows(".prompt .added mark", "Welcome")
	p.photograph("demo")
	p.picks(2)
	p.shows(".reply", "refused or failed")

	p.do(chromedp.Navigate(p.origin + "/#wrong"))
	p.shows("#problem", "open the whole address")
	p.holds(`!document.querySelector(".reply")`)
}
