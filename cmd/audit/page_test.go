package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"audit/internal/needs"
)

// stepwise is a script that prints a line, and then runs until there is a file called proceed.
const stepwise = "echo compiling the first part\nuntil [ -e proceed ]; do sleep 0.1; done\n"

func (p tab) lacks(text string) {
	p.Helper()
	p.holds(fmt.Sprintf(`!document.querySelector("main").textContent.includes(%q)`, text))
}

func (p tab) hasDraft(text string) {
	p.Helper()
	p.holds(fmt.Sprintf(`document.querySelector("#line").value === %q`, text))
}

// faultyPages returns pages that have a finding each.
func faultyPages(n int) map[string]string {
	pages := map[string]string{}
	for i := range n {
		pages[fmt.Sprintf("page%02d.md", i)] = fmt.Sprintf("# Page\n\nSee [the guide](guides/lost-%d/setup.md).\n", i)
	}
	return pages
}

func TestPageResumesWhatItShowed(t *testing.T) {
	chromium := needs.Program(t, "chromium", "install Debian's chromium")
	long, _ := json.Marshal("first line\n" + strings.Repeat("another line\n", 200))
	d := newDesk(t, `
		{"calls": [{"name": "write_file", "args": {"path": "long.txt", "content": `+string(long)+`}}]}
		{"text": "Written."}
		{"calls": [{"name": "task", "args": {"prompt": "Look"}}]}
		{"text": "Looked."}
		{"calls": [{"name": "write_file", "args": {"path": "other.txt", "content": "other\n"}}]}
		{"text": "I was not allowed to."}`)
	dir := d.workspace(map[string]string{"build.sh": stepwise})
	p := d.webIn(dir).open(chromium)
	p.enters("Write it")
	p.shows(".prompt button:enabled", "Always")
	p.holds(`document.querySelector(".prompt h2").getBoundingClientRect().top > document.querySelector("main").offsetTop`)
	p.photograph("long-diff")
	p.picks(1)
	p.shows(".stop.good", "done")
	p.enters("/diff")
	p.shows("#transcript > div > .diff[open]", "first line")
	p.enters("/undo")
	p.shows(".output", "Removed long.txt")
	p.shows(".diff.undone", "long.txt")

	p.enters("Write another")
	p.picks(2)
	p.shows(".stop.warning", "not all done")
	p.enters("!sh build.sh")
	p.shows("#running", "compiling the first part")
	_ = os.WriteFile(filepath.Join(dir, "proceed"), nil, 0o644)
	p.shows(".output", "compiling the first part")
	p.enters("/exit")
	p.shows("#connection", "The session has ended")
	_ = p.Wait()

	p.site = d.webIn(dir, "--resume")
	p.do(chromedp.Navigate(p.origin + "/#" + p.token))
	p.shows(".diff.undone", "long.txt")
	p.shows(".user", "/undo")
	p.shows(".output", "Removed long.txt")
	p.shows(".settled summary", "YesAllow write_file long.txt?")
	p.shows(".settled summary", "NoAllow write_file other.txt?")
	p.shows(".user", "!sh build.sh")
	p.shows(".output", "compiling the first part")
	p.shows(".stop.warning", "not all done")
	p.lacks("<data")
	p.lacks("Do not try")
	p.photograph("resumed")
}

func TestPageKeepsWhatWasTyped(t *testing.T) {
	chromium := needs.Program(t, "chromium", "install Debian's chromium")
	p := newDesk(t, `{"delay": "10m"}`).web().open(chromium)
	p.shows("#connection", "Ready")
	p.types("Think")
	p.do(chromedp.Reload())
	p.hasDraft("Think")
	p.enters("")
	p.enters("and then this")
	p.shows(".queued", "and then this")

	p.types("/re")
	p.shows("#matches", "/resume")
	p.types("\x1b")
	p.holds(`document.querySelector("#matches").hidden`)
	p.enters("\b\b\band this")
	p.holds(`document.querySelectorAll(".queued").length === 2 && !document.querySelector(".stop")`)

	p.types("\x1b")
	p.shows(".stop", "interrupted")
	p.hasDraft("and then this\nand this")
}

func TestPageWithManyTabsFindingsAndColumns(t *testing.T) {
	chromium := needs.Program(t, "chromium", "install Debian's chromium")
	table, _ := json.Marshal("| File | Complexity | Note |\n|---|---|---|\n| renderer.go | 1234567 | " + strings.Repeat("many words ", 80) + "|")
	d := newDesk(t, `
		{"match": "Compare", "text": `+string(table)+`}
		{"times": -1, "status": 502, "header": {"Content-Type": "text/html"},
		 "body": "<html><head><title>502 Bad Gateway</title></head><body><center><h1>502 Bad Gateway</h1></center></body></html>"}`)
	d.env = append(d.env, "OPENAI_RETRY_MAX_ATTEMPTS=1")
	p := d.webIn(d.workspace(faultyPages(11))).open(chromium)
	for range 6 { // as many connections as a browser allows one server
		ctx, closeTab := chromedp.NewContext(p.ctx)
		t.Cleanup(closeTab)
		p = tab{p.site, ctx}
		p.do(chromedp.Navigate(p.origin + "/#" + p.token))
		p.shows("#connection", "Ready")
	}

	p.enters("Compare them")
	p.shows(".reply td", "1234567")
	p.holds(`[...document.querySelectorAll(".reply td:not(:last-child)")].every((cell) => {
		const range = new Range();
		range.selectNodeContents(cell);
		return new Set([...range.getClientRects()].map((box) => box.top)).size === 1;
	})`)

	p.enters("Once more")
	p.shows(".stop", "502")
	p.lacks("<html")

	p.enters("/findings")
	p.shows(".prompt h2", "11 open findings")
	p.holds(`[...document.querySelectorAll(".prompt button")].filter((b) => b.textContent.startsWith("doc-drift:")).length === 11`)
	p.holds(`[...document.querySelectorAll(".prompt fieldset")].every((list) => list.scrollHeight === list.clientHeight)`)
	p.photograph("findings")
	p.picks(11)
	p.shows(".prompt", "Accept it")
	p.picks(2)
	p.holds(`document.querySelector("#line").value.startsWith("/accept doc-drift:")`)
	p.enters("It is on its way.")
	p.shows(".output", "Accepted doc-drift:")
}
