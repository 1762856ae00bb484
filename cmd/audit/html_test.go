package main

import "testing"

// Widths of the screen.
const (
	desktopWidth = 1280
	phoneWidth   = 390
)

// TestHTMLInABrowser takes one browser at a time through every use of the page, as starting one is costly.
func TestHTMLInABrowser(t *testing.T) {
	t.Parallel()
	dir := writeReports(t)
	uses := []struct {
		name string
		use  func(reader)
	}{
		{"text", readsText}, {"address", sharesAView}, {"list", searchesAndSorts}, {"accept", accepts},
		{"long clone", comparesLongCopies}, {"seven copies", comparesAnyCopy}, {"diff", checksTheDiff},
		{"long function", findsNamedBlocks}, {"translation", readsTranslations},
		{"treemap", readsTheTreemap}, {"trend", readsTheTrend}, {"narrowed", readsNarrowedRuns}, {"nothing", readsQuietRuns},
		{"keyboard", usesTheKeyboard}, {"phone", usesAPhone},
	}
	for name, start := range map[string]func(*testing.T) browser{"chromium": startChromium, "firefox": startFirefox} {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			for _, u := range uses {
				t.Run(u.name, func(t *testing.T) { u.use(reader{t, b, dir}) })
			}
		})
	}
}

func readsText(r reader) {
	r.opens("whole", "search=member+dial", desktopWidth)
	r.sees("#detail h2", "Client has no member Dial")
	r.sees(".claim", "<img src=x onerror=alert(1)> 😀 Connect")
	r.holds(`/^(Client\.)?Dial$/.test(texts(".claim mark"))`)
	r.sees(".proof", "DialContext")
	r.holds(`document.images.length === 0`)

	r.opens("whole", "search=zebra", desktopWidth)
	r.sees(".claim", `A zebra \u009b\u2066`)
	r.sees(".row", `odd\u202e.md`)
	r.holds(`!/[\x80-\x9f\p{Bidi_Control}]/u.test(document.body.innerText)`)
}

func sharesAView(r reader) {
	r.opens("whole", "", desktopWidth)
	all := r.value(`texts("#count")`)
	r.clicks("#families button", "doc-drift")
	r.chooses("#sort", "file")
	r.clicks("#search", "")
	r.types("readme")
	r.clicks(".row", "Retrys")
	r.holds(`location.hash.includes("id=doc-drift:")`)
	const view = `[texts("#count, #detail h2, [aria-pressed=true], [aria-selected=true]"),
		$$("#filters *").map((node) => node.value)]`
	shared := r.value(view)
	r.reloads()
	r.gives(view, shared)

	// Back undoes the selection, and then the search in one step.
	r.value("history.back()")
	r.gives("location.hash", "#sort=file&family=doc-drift&search=readme")
	r.value("history.back()")
	r.gives(`$("#search").value`, "")
	r.value("history.go(-2)")
	r.gives(`texts("#count")`, all)

	r.opens("whole", "view=constructor&sort=__proto__&family=none&base=-1&%zz", desktopWidth)
	r.gives(`texts("#count")`, all)
	r.opens("whole", "id=clone:<i>gone", desktopWidth)
	r.sees("#detail", "That finding is not in this reportclone:<i>gone may have been fixed")
}

func searchesAndSorts(r reader) {
	r.opens("many", "", desktopWidth)
	r.sees("#count", "10,000 of 10,000 findings")
	r.holds(`$$(".row").length < 100`)
	r.clicks(".row", "")
	r.presses(endKey)
	r.sees("#detail h2", "gone9999.md")
	r.seesOnScreen("[aria-selected=true]")

	r.opens("whole", "search=zebra", desktopWidth) // a word that only the flagged line has
	r.sees("#count", "1 of ")
	r.holds(`/^(high|medium|low)$/.test(texts(".row b"))`)
	r.holds(`/\d+ high/.test(texts("#families"))`)

	r.opens("whole", "", desktopWidth)
	r.chooses("#sort", "file")
	r.sees("#row-0", "billing/invoice.py")
	r.chooses("#sort", "length")
	r.sees("#row-0", "long/first.py")
	r.chooses("#severity", "high")
	r.holds(`texts(".row b").every((word) => word === "high")`)
}

func accepts(r reader) {
	r.opens("whole", "search=member+dial", desktopWidth)
	r.clicks(".row", "")
	id := r.value(`new URLSearchParams(location.hash.slice(1)).get("id")`)
	r.clicks("summary", "Accept it")
	r.clicks("[name=reason]", "")
	r.types("it's ok/j")
	command := "audit ledger accept " + id + ` --reason 'it'\''s ok/j'`
	r.clicks(".command button", "Copy")
	r.sees(".command button", "Copied")
	r.gives("getSelection()", command)

	r.opens("baseline", "id="+id, desktopWidth)
	r.seesAll(".decision", "Accepted because: It's <b>old</b>.")
	r.clicks("summary", "Take the acceptance back")
	r.sees(".command", "audit ledger reopen "+id)
}

func comparesLongCopies(r reader) {
	r.opens("whole", "family=clone&file=long/first.py", desktopWidth)
	r.seesAll("figure:first-child mark", "rate")
	r.seesAll("figure:last-child mark", "assert book|spread")
	r.holds(`$$(".code").length < 80`)
	r.clicks("figure:first-child .unfold", "Show all")
	r.gives(`$$("figure:first-child .code").length`, "153")
	r.clicks("figure:last-child .fold:last-child", "Show lines")
	r.sees("figure:last-child .code", "return total")

	r.opens("bulky", "family=clone&file=quote.py", desktopWidth)
	r.sees("figure", "The report has no room for the other 10 lines.")
	r.holds(`!$("mark")`)
	r.seesNo("white space")
}

func comparesAnyCopy(r reader) {
	r.opens("whole", "family=clone&file=billing/z7.py", desktopWidth)
	r.seesAll("figcaption b", "Base: copy 1 of 7|Copy 2 of 7")
	r.chooses("#copy", "7")
	r.chooses("#base", "3")
	r.reloads()
	r.sees("figure:first-child figcaption", "Base: copy 3 of 7billing/z3.py")
	r.seesAll("mark", "seen3|seen3|seen3|seen7|seen7|seen7")
	r.chooses("#base", "7")
	r.seesAll("figcaption b", "Base: copy 7 of 7|Copy 3 of 7")
}

// checksTheDiff compares the page's subsequences with the length that the textbook's table gives, on seeded lists.
func checksTheDiff(r reader) {
	r.opens("clean", "", desktopWidth)
	r.gives(`(() => {
		let seed = 1;
		const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
		const list = () => Array.from({ length: random(25) }, () => "abcd"[random(4)]);
		const longest = (a, b) => a.reduce(
			(above, item) => b.reduce((row, other, j) => [...row, item === other ? above[j] + 1 : Math.max(row[j], above[j + 1])], [0]),
			Array(b.length + 1).fill(0)).at(-1);
		return Array.from({ length: 500 }, () => [list(), list()]).filter(([a, b]) => {
			const pairs = commonSubsequence(a, b);
			const isCommon = pairs.every(([i, j], k) => a[i] === b[j] && (k === 0 || (i > pairs[k - 1][0] && j > pairs[k - 1][1])));
			return !isCommon || pairs.length !== longest(a, b);
		}).join(" ");
	})()`, "")
	r.gives(`differences(["f(a, b)"], ["f(", "  a,", "  b", ")"]).map((found) => found.size)`, "0,0")
}

func findsNamedBlocks(r reader) {
	r.opens("whole", "family=complexity&search=nightly", desktopWidth)
	r.sees(".named", "out.nightly(nightly5)")
	r.sees(".fold", "Show lines 7-")
	first := r.value(`parseInt(texts(".proposal button").at(-1))`)
	r.clicks(".proposal button", first)
	r.seesOnScreen(`.named[data-line="` + first + `"]`)
}

func readsTranslations(r reader) {
	r.opens("whole", "", desktopWidth)
	r.clicks("#tabs button", "Translations")
	r.sees("th", "Chinese (zh)0 of 3 pages in step")
	r.clicks("tr:has(a[href*='options']) a", "1 open finding")
	r.seesAll("figcaption b", "Chinese (zh)|English (en)")
	r.seesAll("mark", `45|'small' \| 'huge'|30|'small' \| 'large'`) // and not the 30 of the next row
	r.sees(".tags", "Chinese (zh) and English (en) differ")

	r.opens("whole", "family=doc-sync&file=docs/zh/faq.md", desktopWidth)
	r.sees("figure", "Chinese (zh)docs/zh/faq.mdThis page does not exist.")
}

func readsTheTreemap(r reader) {
	for _, width := range []int{desktopWidth, phoneWidth} {
		r.opens("baseline", "view=charts&severity=low&search=nothing&family=clone", width)
		r.seesAll("#hotspots .key span", "1|2")
		r.holds(`$$(".tile").length > 5`)
		r.holds(`texts(".tile").every((label) => /\.(py|go)\d+ · \d commit/.test(label))`)
		r.holds(`$$(".tile").every((t) => t.scrollWidth <= t.clientWidth && t.scrollHeight <= t.clientHeight)`)
		r.holds(`$$("#hotspots tbody tr").length >= 32`)
		r.clicks("#hotspots a[href*='file=jobs/run.py']", "")
		r.sees("#count", "1 of ") // old/jobs/run.py is a namesake
		r.sees("#detail h2", "nightly")
		r.seesOnScreen("#row-0")
	}
}

func readsTheTrend(r reader) {
	r.opens("whole", "view=charts", desktopWidth)
	r.sees("#trend td", "(this run)")
	r.opens("excluded", "view=charts", desktopWidth)
	r.sees("#trend .key", "accepted")
	// The commits are 10 and 100 days after the first.
	r.gives(`(([a, b, c]) => Math.round((c - a) / (b - a)))($$(".open circle").map((dot) => dot.cx.baseVal.value))`, "10")
	r.sees("#trend svg", "2020-04-10")
}

func readsNarrowedRuns(r reader) {
	r.opens("family", "view=charts", desktopWidth)
	r.sees(".notice", "Narrowed run: --family doc-drift")
	r.sees("#hotspots", "This run did not examine complexity.")
	r.seesNo("(this run)")
	r.opens("excluded", "view=charts", desktopWidth)
	r.sees(".notice", "Narrowed run: --exclude '**/*.py'")
	r.seesNo("(this run)")
}

func readsQuietRuns(r reader) {
	r.opens("clean", "", desktopWidth)
	r.sees("#detail h2", "All clear")
	r.sees("#detail tr", "complexity1 file")
	r.seesNo("1 files")
	r.seesNo("No finding matches")

	r.opens("baseline", "", desktopWidth)
	r.sees("#detail h2", "All clear")
	r.clicks("#detail a", "of any status")
	r.sees(".row", "accepted")

	r.opens("empty", "", desktopWidth)
	r.sees("#detail h2", "Nothing to examine")
	r.seesNo("No actionable findings")

	r.opens("warned", "", phoneWidth)
	r.sees(".warning", "two.py")
	r.seesOnScreen(".warning")
	r.seesNo("All clear")
}

func usesTheKeyboard(r reader) {
	const focusShows = `getComputedStyle(document.activeElement).outlineStyle !== "none"`
	r.opens("whole", "family=complexity&sort=length", desktopWidth)
	r.types("/")
	r.gives("document.activeElement.id", "search")
	r.presses(tabKey, tabKey, tabKey, tabKey)
	r.gives("document.activeElement.id", "list")
	r.holds(focusShows)
	r.presses(downKey)
	r.gives(`$("#list").getAttribute("aria-activedescendant")`, "row-1")
	r.types("k")
	r.presses(enterKey)
	r.gives("document.activeElement.id", "detail")
	r.holds(focusShows)

	r.value(`$(".unfold").focus()`)
	r.presses(enterKey)
	r.holds(`!$(".fold")`)
	scrolled := r.value(`$("#detail").scrollTop`)
	r.presses(downKey)
	r.holds(`$("#detail").scrollTop > ` + scrolled)
	r.sees("#detail h2", "nightly")
	r.presses(escapeKey)
	r.gives("document.activeElement.id", "list")
}

func usesAPhone(r reader) {
	const fitsTheScreen = "document.documentElement.scrollWidth <= innerWidth"
	r.opens("whole", "", phoneWidth)
	r.clicks("#row-1", "")
	r.seesOnScreen("#detail h2")
	r.reloads()
	r.seesOnScreen("#detail h2")
	r.clicks(".to-list", "Back to the list")
	r.seesOnScreen("#row-1")
	for _, view := range []string{"family=clone", "family=fragmentation", "view=charts", "view=translations", "view=checked"} {
		r.opens("whole", view, phoneWidth)
		r.holds(fitsTheScreen)
	}
}
