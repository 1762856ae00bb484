package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

//go:embed page.js
var pageScript string

// script calls one of the functions in page.js.
func script[T any](ctx context.Context, function string, args ...any) (T, error) {
	encoded, _ := json.Marshal(append([]any{}, args...))
	return evaluate[T](ctx, fmt.Sprintf("%s.%s(...%s)", pageScript, function, encoded))
}

func evaluate[T any](ctx context.Context, expression string) (T, error) {
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise, chromedp.EvalAsValue))
	if thrown, ok := errors.AsType[*chromedp.ExceptionError](err); ok && thrown.Exception != nil {
		text, _, _ := strings.Cut(show(thrown.Exception), "\n")
		err = errors.New(text)
	}
	return value, err
}

func show(o *runtime.RemoteObject) string {
	var text string
	if json.Unmarshal(o.Value, &text) == nil && o.Type == "string" {
		return text
	}
	return cmp.Or(string(o.Value), o.Description, string(o.Type))
}

// act does what changes the page or moves in it.
func act(ctx context.Context, q query) (err error) {
	switch q.Action {
	case "goto":
		var result page.NavigateResult
		if result, err = chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: q.URL}); result.ErrorText != "" && !strings.Contains(result.ErrorText, "RESPONSE_CODE") {
			err = fmt.Errorf("the page did not load: %s", result.ErrorText)
		}
	case "back":
		err = back(ctx)
	case "click":
		var at [2]float64
		if at, err = script[[2]float64](ctx, "point", q.Element); err == nil {
			err = chromedp.Do(ctx, chromedp.MouseClickXY(at[0], at[1]))
		}
	case "type", "fill", "press":
		err = keyboard(ctx, q)
	case "select", "scroll":
		_, err = script[bool](ctx, q.Action, q.Element, q.Text)
	}
	return err
}

// back does not wait for a load, as a page from the cache has none.
func back(ctx context.Context) error {
	history, err := chromedp.Run(ctx, chromedp.NavigationEntries())
	if err != nil {
		return err
	}
	if history.CurrentIndex < 1 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
		return errors.New("there is no page to go back to")
	}
	_, err = chromedp.Call(ctx, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
	return err
}

func keyboard(ctx context.Context, q query) error {
	if q.Element != 0 || q.Action == "fill" {
		if _, err := script[bool](ctx, "focus", q.Element, q.Action); err != nil {
			return err
		}
	}
	switch {
	case q.Action == "type":
		return chromedp.Do(ctx, chromedp.KeyEvent(q.Text))
	case q.Action == "fill" && q.Text == "":
		q.Text = "Backspace"
	case q.Action == "fill":
		_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: q.Text})
		return err
	}
	key, modifiers, err := chord(q.Text)
	if err != nil {
		return err
	}
	return chromedp.Do(ctx, chromedp.KeyEvent(string(key), chromedp.KeyModifiers(modifiers)))
}

// chord reads a key's name, such as Enter or Control+a.
func chord(name string) (key rune, held kb.Modifier, err error) {
	modifiers := map[string]kb.Modifier{"alt": kb.ModifierAlt, "control": kb.ModifierCtrl, "ctrl": kb.ModifierCtrl, "meta": kb.ModifierMeta, "shift": kb.ModifierShift}
	for {
		first, rest, _ := strings.Cut(name, "+")
		modifier, is := modifiers[strings.ToLower(first)]
		if !is || rest == "" {
			break
		}
		held, name = held|modifier, rest
	}
	if runes := []rune(strings.Replace(name, "Space", " ", 1)); len(runes) == 1 {
		return runes[0], held, nil
	}
	for r, known := range kb.Keys {
		if strings.EqualFold(known.Key, name) {
			key = max(key, r) // Enter is both \n and \r
		}
	}
	if key == 0 {
		err = fmt.Errorf("there is no key %q; give as text a name such as Enter, Tab, ArrowDown or Control+a", name)
	}
	return key, held, err
}
