package main

import (
	"fmt"
	"net/url"
	"path/filepath"
	"testing"
)

// reader uses the HTML reports of a folder as a person would. Each check waits until it holds.
type reader struct {
	*testing.T
	browser browser
	dir     string
}

// inPage wraps an expression, which may use $, $$ and texts. They see only what is displayed.
const inPage = `(() => {
	const $$ = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
	const $ = (selector) => $$(selector)[0];
	const texts = (selector) => $$(selector).map((node) => node.textContent);
	return String(%s);
})()`

func (r reader) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// opens loads a report afresh, on a screen of that width.
func (r reader) opens(name, fragment string, width int) {
	r.Helper()
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(r.dir, name+".html"))}
	r.check(r.browser.visit("about:blank"))
	r.check(r.browser.resize(width, 800))
	r.check(r.browser.visit(address.String() + "#" + fragment))
	r.holds(`$("main")`)
}

func (r reader) value(expression string) string {
	r.Helper()
	value, err := r.browser.evaluate(fmt.Sprintf(inPage, expression))
	r.check(err)
	return value
}

func (r reader) gives(expression, want string) {
	r.Helper()
	err := eventually(func() error {
		got, err := r.browser.evaluate(fmt.Sprintf(inPage, expression))
		if err == nil && got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return err
	})
	if err != nil {
		r.Fatalf("%s: %v\nat %s:\n%s", expression, err, r.value("location.hash"), r.value("document.body.innerText.slice(0, 5000)"))
	}
}

func (r reader) holds(condition string) {
	r.Helper()
	r.gives("Boolean("+condition+")", "true")
}

func containing(selector, text string) string {
	return fmt.Sprintf(`$$(%s).find((node) => node.textContent.includes(%s))`, literal(selector), literal(text))
}

func (r reader) sees(selector, text string) {
	r.Helper()
	r.holds(containing(selector, text))
}

func (r reader) seesNo(text string) {
	r.Helper()
	r.holds("!document.body.innerText.includes(" + literal(text) + ")")
}

// seesAll checks the texts of all that match, joined by bars.
func (r reader) seesAll(selector, want string) {
	r.Helper()
	r.gives(`texts(`+literal(selector)+`).join("|")`, want)
}

func (r reader) seesOnScreen(selector string) {
	r.Helper()
	r.holds(`((box) => box.top >= 0 && box.bottom <= innerHeight)($(` + literal(selector) + `).getBoundingClientRect())`)
}

func (r reader) clicks(selector, text string) {
	r.Helper()
	r.sees(selector, text)
	r.value(containing(selector, text) + `.scrollIntoView({block: "nearest"})`)
	const middle = `((box) => [box.x + box.width / 2, box.y + box.height / 2].map(Math.round))(%s.getClientRects()[0])`
	var x, y int
	_, err := fmt.Sscanf(r.value(fmt.Sprintf(middle, containing(selector, text))), "%d,%d", &x, &y)
	r.check(err)
	r.check(r.browser.click(x, y))
}

// chooses sets a select, whose menu is no part of the page and so cannot be clicked.
func (r reader) chooses(selector, value string) {
	r.Helper()
	r.value(fmt.Sprintf(`Object.assign($(%s), {value: %s}).dispatchEvent(new Event("change"))`, literal(selector), literal(value)))
}

func (r reader) presses(keys ...key) {
	r.Helper()
	for _, k := range keys {
		r.check(r.browser.press(k))
	}
}

func (r reader) types(text string) {
	r.Helper()
	for _, c := range text {
		r.presses(character(c))
	}
}

func (r reader) reloads() {
	r.Helper()
	r.value(`(window.isOld = true, setTimeout(() => location.reload()))`)
	r.holds(`!window.isOld && $("main")`)
}
