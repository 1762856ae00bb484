package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/tools/task"
	"audit/agent/internal/tools/web"
)

// margin is what a step may take beyond the wait for the network.
const margin = 30 * time.Second

type query struct {
	Action  string `json:"action" enum:"goto,observe,click,type,fill,select,press,scroll,back,extract,screenshot,evaluate,tabs,close,task"`
	Tab     string `json:"tab,omitempty" description:"A name; goto opens a new one. The last used by default."`
	URL     string `json:"url,omitempty"`
	Element int    `json:"element,omitempty" description:"Its [number] on the page."`
	Text    string `json:"text,omitempty" description:"The text, option, key, direction, CSS selector to extract, JavaScript or whole task."`
	Offset  int    `json:"offset,omitempty"`
	Accept  bool   `json:"accept,omitempty" description:"Say OK to a confirm or prompt that this action opens."`
}

// session is one agent's browser, which starts with the first goto.
type session struct {
	agent *plug.Site
	crew  task.Crew
	*chromium
	current  string
	approved map[string]bool // the hosts whose pages the model may see
}

// Hook adds the tool, and ends the browser when the agent closes.
func Hook(a *plug.Site, crew task.Crew) plug.Hook {
	s := &session{agent: a, crew: crew, current: "main", approved: map[string]bool{}}
	const description = "Use a real browser. Steps return the page with its elements numbered. task gives a whole web task to a subagent."
	browser := tool.New("browser", description, s.prepare)
	return plug.Hook{Tools: func(context.Context) []tool.Tool { return []tool.Tool{browser} }, Close: s.end}
}

func (s *session) end() {
	if s.chromium != nil {
		s.stop()
		s.chromium = nil
	}
}

func (s *session) prepare(_ context.Context, q query) (tool.Action, error) {
	if s.chromium != nil && s.ctx.Err() != nil {
		s.end() // it has crashed
	}
	q.Tab = cmp.Or(q.Tab, s.current)
	q.Accept = q.Accept && q.acts() // a step that only looks passes no gate that could show it
	action := tool.Action{Title: q.title()}
	switch q.Action {
	case "task":
		return delegate(s.agent, s.crew, q)
	case "goto":
		u, err := s.destination(q.URL)
		if err != nil {
			return action, err
		}
		q.URL, action.Hosts = u.String(), []string{web.Host(u)}
		action.Run = func(ctx context.Context) (tool.Result, error) { return s.visit(ctx, q, u) }
		return action, nil
	case "observe", "scroll", "back", "extract", "screenshot", "tabs", "close", "click", "type", "fill", "select", "press", "evaluate":
	default:
		return action, fmt.Errorf("there is no action %q", q.Action)
	}
	if s.chromium == nil || len(s.tabs) == 0 {
		return action, errors.New("no page is open; start with goto")
	}
	return s.inTab(action, q)
}

// destination refuses an internal address before the user is asked about it, or a browser is started.
func (s *session) destination(address string) (*url.URL, error) {
	u, err := web.Parse(address)
	if err != nil {
		return nil, err
	}
	network, err := web.NewNetwork(s.agent.Env)
	if err != nil {
		return nil, err
	}
	return u, network.Check(u)
}

// acts reports whether the step could submit a form.
func (q query) acts() bool {
	return slices.Contains([]string{"click", "type", "fill", "select", "press", "evaluate"}, q.Action)
}

func (q query) title() string {
	parts := []string{q.Action, q.URL, q.Text}
	if q.Element != 0 {
		parts[0] += fmt.Sprintf(" [%d]", q.Element)
	}
	if q.Accept {
		parts[0] = "accept the dialog of " + parts[0]
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func (s *session) inTab(action tool.Action, q query) (tool.Action, error) {
	t := s.tabs[q.Tab]
	action.Run = func(ctx context.Context) (tool.Result, error) { return s.step(ctx, t, q) }
	switch {
	case q.Action == "tabs":
		action.Run = tool.Say("Tabs: " + s.names())
		return action, nil
	case t == nil:
		return action, fmt.Errorf("there is no tab %q; use one of %s", q.Tab, s.names())
	}
	switch {
	case q.Action == "close":
		action.Run = tool.Text(func(context.Context) (string, error) {
			t.close()
			delete(s.tabs, q.Tab)
			return "Closed. Tabs: " + cmp.Or(s.names(), "none"), nil
		})
	case q.acts():
		if t.host == "" {
			return action, errors.New("observe the tab first, or goto a page")
		}
		action.Uses = "browser on " + t.host
	}
	return action, nil
}

func (s *session) visit(ctx context.Context, q query, u *url.URL) (_ tool.Result, err error) {
	if s.chromium == nil {
		if s.chromium, err = start(ctx, s.agent); err != nil {
			return tool.Result{}, err
		}
	}
	s.approved[web.Host(u)] = true
	t := s.tabs[q.Tab]
	if t == nil {
		if t, err = s.open(q.Tab); err != nil {
			return tool.Result{}, err
		}
	}
	return s.step(ctx, t, q)
}

// within runs work in the tab, for a limited time or until the user interrupts.
func (s *session) within(ctx context.Context, t *tab, work func(context.Context) error) error {
	limit := s.network.Timeout + margin
	limited, cancel := context.WithTimeout(t.ctx, limit)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	err := work(limited)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the page did not answer within %s; close the tab", limit)
	}
	return cmp.Or(ctx.Err(), err)
}

type about struct {
	URL    string `json:"url"`
	Title  string `json:"title"`
	Scroll string `json:"scroll"`
}

// step acts in a tab, and shows where that has led.
func (s *session) step(ctx context.Context, t *tab, q query) (result tool.Result, err error) {
	s.current = q.Tab
	t.accepting.Store(q.Accept)
	defer t.accepting.Store(false)
	var at about
	var value *runtime.RemoteObject
	err = s.within(ctx, t, func(ctx context.Context) (err error) {
		_, _ = chromedp.Call(ctx, page.BringToFront, cdp.Empty{}) // what follows fails as well
		if q.Action == "evaluate" {
			value, err = evaluate[*runtime.RemoteObject](ctx, q.Text)
		}
		if err := cmp.Or(err, act(ctx, q)); err != nil {
			return err
		}
		t.settle(ctx, s.network.Timeout)
		if at, err = script[about](ctx, "about"); err == nil {
			at.URL, err = address(ctx)
		}
		return err
	})
	if err == nil {
		err = s.arrive(ctx, t, at.URL)
	}
	if err != nil {
		return tool.Result{Text: s.proxy.refused()}, err
	}
	err = s.within(ctx, t, func(ctx context.Context) (err error) {
		result, err = view(ctx, q, at, value)
		return err
	})
	result.Text = fmt.Sprintf("%sTab %s: %.2000s %.200q, scrolled %.40s\n%s%s%s\n%s", web.Untrusted, q.Tab, at.URL, at.Title, at.Scroll,
		t.takeNotes(), s.proxy.refused(), s.adopt(), web.Excerpt(result.Text, q.Offset))
	return result, err
}

// address asks the browser where the tab is, since a page's scripts could lie.
func address(ctx context.Context) (string, error) {
	history, err := chromedp.Run(ctx, chromedp.NavigationEntries())
	if err != nil || len(history.Entries) == 0 {
		return "", err
	}
	return history.Entries[history.CurrentIndex].URL, nil
}

// arrive asks the gate about a host to which a link or a redirect has led, and leaves if it says no.
func (s *session) arrive(ctx context.Context, t *tab, address string) error {
	u, err := url.Parse(strings.TrimPrefix(address, "blob:"))
	if err != nil {
		return err
	}
	if t.host = web.Host(u); t.host == "" || s.approved[t.host] {
		return nil
	}
	err = s.agent.Gate.Permit(ctx, "browser", tool.Action{Title: "stay on " + u.Redacted(), Hosts: []string{t.host}})
	if s.approved[t.host] = err == nil; err != nil {
		t.host = ""
		_ = s.within(ctx, t, func(ctx context.Context) error { return act(ctx, query{Action: "goto", URL: "about:blank"}) })
		t.takeNotes()
	}
	return err
}

// view returns what the query wants to see of the page.
func view(ctx context.Context, q query, at about, value *runtime.RemoteObject) (result tool.Result, err error) {
	switch q.Action {
	case "evaluate":
		result.Text = show(value)
	case "screenshot":
		png, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		if err != nil {
			return result, err
		}
		result.Images = []string{files.Image(png)}
	case "extract":
		u, _ := url.Parse(at.URL) // arrive has parsed it
		if result.Text, err = script[string](ctx, "html", q.Text); err == nil {
			result.Text, err = web.Markdown(result.Text, u)
		}
	default:
		result.Text, err = script[string](ctx, "observe")
	}
	return result, err
}
