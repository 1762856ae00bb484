package site

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// Heading is a heading with the anchor that it gets.
type Heading struct {
	*document.Block
	Slug string
}

// anchors are the places in one page that a link can name, under one dialect.
type anchors struct {
	headings  []Heading
	lines     map[string]int // by id; 0 where the place is not known
	skeletons map[string]int
	anyCase   bool
}

var (
	htmlTag   = pattern.Lazy(`<[^<>]*>`)
	emojiCode = pattern.Lazy(`:[a-z0-9_+-]+:`)
)

func (m *Map) anchorsOf(f *index.File, g Generator) *anchors {
	type key struct {
		file    *index.File
		dialect Generator
	}
	return once(&m.anchors, key{f, g}, func() *anchors { return listAnchors(f, g) })
}

func listAnchors(f *index.File, g Generator) *anchors {
	doc, s := f.Document(), sluggerOf(g)
	a := &anchors{lines: map[string]int{}, skeletons: map[string]int{}, anyCase: s.anyCase}
	for _, id := range doc.Anchors {
		a.add(id, 0)
	}
	next := s.numbered()
	var trail []string // by level
	uses := map[string]int{}
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Kind != document.Heading {
			continue
		}
		a.addHeading(b, g, next)
		if f.Language == syntax.AsciiDoc { // it numbers the second of two equal titles 2
			words := skeleton(b.Text)
			if uses[words]++; uses[words] > 1 {
				a.skeletons[words+strconv.Itoa(uses[words])] = b.Line
			}
		}
		// Some generators put the headings above into an anchor.
		trail = slices.Concat(trail, make([]string, b.Level))[:b.Level]
		trail = append(trail, b.Text)
		a.skeletons[skeleton(strings.Join(trail[min(2, b.Level):], ""))] = b.Line
	}
	for _, near := range doc.NearHeadings {
		if getsAnchor(near.Kind, g) {
			a.add(s.slug(near.Text), near.Line)
			a.add(next(strings.TrimSpace(near.Text)), near.Line)
		}
	}
	if title := doc.Meta["title"]; title != "" {
		a.add(s.slug(title), 1)
	}
	return a
}

func getsAnchor(kind document.NearHeadingKind, g Generator) bool {
	return kind == document.HTMLHeading || kind == document.TightHeading && g == MkDocs ||
		kind == document.Term && (g == MdBook || g == Hugo)
}

func (a *anchors) addHeading(b *document.Block, g Generator, next func(string) string) {
	text, slug := strings.NewReplacer("`", "", "\n", " ").Replace(b.Text), sluggerOf(g).slug
	source, own := cmp.Or(b.Source, b.Text), b.ID
	if own != "" {
		a.add(own, b.Line)
	}
	if own != "" && g != GitHub {
		a.headings = append(a.headings, Heading{b, own})
		return
	}
	heading := Heading{b, next(strings.TrimSpace(text))}
	a.headings = append(a.headings, heading)
	a.add(heading.Slug, b.Line)
	if own != "" {
		a.add(slug(text+" "+own), b.Line) // GitHub shows the braces as text
		a.add(slug(source), b.Line)
	}
	for _, variant := range variantsOf(text, source, g) {
		a.add(slug(variant), b.Line)
	}
	a.add(norm.NFC.String(heading.Slug), b.Line) // it looks the same, so a report would only puzzle
	if strings.ContainsAny(source, "<[") {       // a tag or an image leaves a dash behind, where it leaves anything
		for _, dashed := range []string{"-" + heading.Slug, heading.Slug + "-", heading.Slug + "--", "-" + heading.Slug + "-"} {
			a.add(dashed, b.Line)
		}
	}
	// What sluggers that we do not model make of it. GitBook spells the ampersand, and guards a digit.
	ascii := strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c > unicode.MaxASCII }), "")
	spelt := strings.NewReplacer("&", "and", "<", "less than", ">", "greater than", "|", "or", "$", "usd").Replace(text)
	unflagged, _, _ := strings.Cut(text, " [") // as in Fumadocs' [!toc]
	for _, variant := range []string{text, ascii, source, spelt, "id" + spelt, unflagged} {
		a.skeletons[skeleton(variant)] = b.Line
	}
}

// variantsOf returns the texts that a generator may take a heading for.
func variantsOf(text, source string, g Generator) []string {
	plain := emojiCode().ReplaceAllString(text, "") // they disagree on what an icon leaves behind
	variants := []string{text, plain, strings.TrimSpace(plain)}
	if g == GitHub {
		return variants
	}
	if before, _, hasAttributes := strings.Cut(text, " {"); hasAttributes {
		variants = append(variants, before)
	}
	if g == Docsify || g == VitePress { // they read markup and entities as they are written
		variants = append(variants, source, htmlTag().ReplaceAllString(source, ""), strings.ReplaceAll(text, "&", "amp"))
	}
	if g == Docsify { // it escapes the heading first
		variants = append(variants, strings.NewReplacer("&", "amp", "'", "39", `"`, "quot", "<", "lt", ">", "gt").Replace(text))
	}
	if g == VitePress && strings.Contains(source, "&amp;") {
		variants = append(variants, strings.ReplaceAll(text, "&", ""))
	}
	return variants
}

func (a *anchors) add(id string, line int) {
	if a.anyCase {
		id = strings.ToLower(id)
	}
	if a.lines[id] == 0 {
		a.lines[id] = line
	}
	a.skeletons[skeleton(id)] = line
}

func (a *anchors) find(id string) (line int, ok bool) {
	if a.anyCase {
		id = strings.ToLower(strings.TrimPrefix(id, "user-content-"))
	}
	line, ok = a.lines[id]
	return line, ok
}

func (a *anchors) has(id string) bool {
	_, ok := a.find(id)
	return ok
}

// Dialect is how the headings of a page may become anchors.
type Dialect struct {
	Sluggers []Generator // one of them must give the anchor; the likeliest comes first
	Loose    bool        // the site may use yet another, so that only letters and digits count
}

// DialectOf returns the dialect of file for a reader who comes from page.
func (m *Map) DialectOf(page, file *index.File) Dialect {
	s, all := m.SiteOf(file), []Generator{GitHub, VitePress, MkDocs, Docsify}
	switch {
	case file.Language != syntax.Markdown:
		return Dialect{Sluggers: all, Loose: true}
	case s.Generator == GitHub:
		return Dialect{Sluggers: []Generator{GitHub}}
	case s.Generator == Unknown:
		return Dialect{Sluggers: all, Loose: len(s.Config) > 0 || hasFrontMatter(file) || isMDX(file.Path)}
	case s.Generator == Sphinx, s.Mentions("slugify", "autoHeadingID", "separator:"):
		return Dialect{Sluggers: all, Loose: true}
	case s != m.SiteOf(page), s.Generator == Docsify, Stem(page.Path) == "readme":
		return Dialect{Sluggers: []Generator{s.Generator, GitHub}} // it is read on GitHub too
	}
	return Dialect{Sluggers: []Generator{s.Generator}}
}

// Headings returns the page's own headings, in order. The caller must not modify them.
func (m *Map) Headings(f *index.File, d Dialect) []Heading {
	return m.anchorsOf(f, d.Sluggers[0]).headings
}

// Anchor looks for an anchor in the file, and in all that is read together with it.
func (m *Map) Anchor(file *index.File, id string, d Dialect) Destination {
	if line, ok := m.findAnchor(file, id, d); ok {
		return Destination{Status: Found, Path: file.Path, File: file, Line: line}
	}
	whole := m.Whole(file)
	// Among several parts, equal headings are numbered anew, and each host has its own slugger.
	for _, part := range whole[1:] {
		for _, name := range []string{id, withoutNumber(id)} {
			if line, ok := m.findAnchor(part, name, Dialect{Sluggers: d.Sluggers, Loose: true}); ok {
				return Destination{Status: Found, Path: part.Path, File: part, Line: line}
			}
		}
	}
	to := Destination{Path: file.Path, File: file}
	for _, part := range whole {
		if m.mayGenerate(part, id, d) {
			to.Status = Generated
			return to
		}
		if m.additions(part) == Expanded && !m.resemblesHeading(part, id, d) {
			to.Status = Expanded
		}
	}
	return to
}

func (m *Map) findAnchor(file *index.File, id string, d Dialect) (line int, ok bool) {
	for _, g := range d.Sluggers {
		if line, ok := m.anchorsOf(file, g).find(id); ok {
			return line, true
		}
	}
	if g := d.Sluggers[0]; m.slugsLinks(file, g) {
		if line, ok := m.anchorsOf(file, g).find(sluggerOf(g).slug(id)); ok {
			return line, true
		}
	}
	if !d.Loose && !strings.ContainsFunc(id, isDisputed) && !m.isDisputedHeading(file, id, d) {
		return 0, false
	}
	line, ok = m.anchorsOf(file, d.Sluggers[0]).skeletons[skeleton(id)]
	return line, ok
}

var oldVitePress = pattern.Lazy(`"vitepress": *"[~^]?[01]\.`)

// slugsLinks reports whether the generator makes a slug of a link's fragment too, as
// docsify does, and VitePress from version 2.
func (m *Map) slugsLinks(file *index.File, g Generator) bool {
	if g != VitePress || m.SiteOf(file).Generator != VitePress {
		return g == Docsify
	}
	for dir := m.SiteOf(file).home; ; dir = path.Dir(dir) {
		manifest := m.index.File(path.Join(dir, "package.json"))
		if manifest != nil && bytes.Contains(manifest.Text(), []byte(`"vitepress"`)) {
			return !oldVitePress().Match(manifest.Text())
		}
		if dir == "." {
			return false
		}
	}
}

// isDisputed finds what the versions of one slugger disagree on: joiners, variation
// selectors, superscripts and the vowel signs of many scripts.
func isDisputed(c rune) bool {
	return c > unicode.MaxASCII && unicode.In(c, unicode.M, unicode.Cf, unicode.No)
}

// isDisputedHeading reports whether the heading that id resembles has characters for
// which the slugger is not modelled exactly: those above, emoji, and dashes that become one.
func (m *Map) isDisputedHeading(file *index.File, id string, d Dialect) bool {
	if g := d.Sluggers[0]; g != Hugo && g != MdBook && g != Docsify {
		return false
	}
	line := m.anchorsOf(file, d.Sluggers[0]).skeletons[skeleton(id)]
	source := file.Lines(line, line)
	return strings.Contains(source, "--") || strings.ContainsFunc(source, func(c rune) bool {
		return isDisputed(c) || unicode.Is(unicode.So, c)
	})
}

func withoutNumber(id string) string {
	at := strings.LastIndexAny(id, "-_")
	if _, err := strconv.Atoi(id[at+1:]); at > 0 && err == nil {
		return id[:at]
	}
	return id
}

// mayGenerate reports whether the anchor could come into being when the page is built.
func (m *Map) mayGenerate(file *index.File, id string, d Dialect) bool {
	s := m.SiteOf(file)
	if m.additions(file) == Generated && !m.resemblesHeading(file, id, d) {
		return true
	}
	if strings.Contains(id, "demo-") && len(file.LinesWith("<code src=")) > 0 {
		return true // dumi runs the file as a demo, and gives that an anchor
	}
	if s.Generator == GitHub && file.Language == syntax.Markdown {
		return false
	}
	// A component may put a word of its own before the value that it is handed, as in param-timeout.
	_, value, _ := strings.Cut(id, "-")
	wanted := []string{skeleton(id), skeleton(withoutNumber(id)), skeleton(value)}
	if m.inLayout(file, id) || hasTitle(file, skeleton(id)) || hasWrappedHeading(file, skeleton(id)) {
		return true
	}
	if m.spellsID(file, id) {
		return true
	}
	if len(s.Config) > 0 && !m.resemblesHeading(file, id, d) && m.scriptedHeadings(s)[skeleton(id)] {
		return true
	}
	for _, near := range file.Document().NearHeadings {
		if words := skeleton(near.Text); words != "" && slices.Contains(wanted, words) {
			return true
		}
	}
	if s.Generator == Sphinx {
		// MyST looks among all labels and objects, and docutils numbers the ids of its own.
		isObject := strings.ContainsAny(id, "./") && !m.resemblesHeading(file, id, d)
		isOwn := file.Language != syntax.Markdown && strings.ContainsAny(id, "-0123456789")
		return isObject || isOwn || m.labels()[normalLabel(id)].Status == Found
	}
	marksTerms := d.Loose || s.Mentions("anchor") || len(file.LinesWith("Table>")) > 0 // as <APITable> does its rows
	return marksTerms && standsAlone(file.Document(), skeleton(id))
}

// spellsID reports whether the page sets the id in a form that only its generator reads: the
// options of a block in MkDocs, a fence that Docusaurus unwraps, or a block's title or reference text in AsciiDoc.
func (m *Map) spellsID(file *index.File, id string) bool {
	var forms []string
	switch g := m.SiteOf(file).Generator; {
	case file.Language == syntax.AsciiDoc && (strings.Contains(id, " ") || id != strings.ToLower(id)):
		forms = []string{"." + id, "," + id + "]]", ", " + id + "]]", "reftext=" + id, `reftext="` + id}
	case g == MkDocs:
		forms = []string{"{id: " + id, "| #" + id}
	case g == Docusaurus:
		forms = []string{` id="` + id + `"`}
	}
	return slices.ContainsFunc(forms, func(form string) bool { return len(file.LinesWith(form)) > 0 })
}

// resemblesHeading reports whether the id is one of the page's own headings under another slugger.
func (m *Map) resemblesHeading(file *index.File, id string, d Dialect) bool {
	return !strings.Contains(id, ".") && m.anchorsOf(file, d.Sluggers[0]).skeletons[skeleton(id)] > 0
}

// standsAlone reports whether the words are a term of the page: a line of their own, a row's
// first cell, or the code that opens an item. Sites give anchors to such terms.
func standsAlone(doc *document.Document, words string) bool {
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		var terms []string
		if b.Kind == document.Paragraph && !b.Item {
			terms = strings.Split(b.Text, "\n")
		}
		if b.Kind == document.Paragraph && len(b.Spans) > 0 && b.Spans[0].Offset == 0 && !linksFrom(doc, b.Line) {
			terms = append(terms, b.Spans[0].Text)
		}
		for _, row := range b.Rows {
			if len(row.Cells) > 0 && !linksFrom(doc, row.Line) {
				terms = append(terms, row.Cells[0].Text)
			}
		}
		if slices.ContainsFunc(terms, func(term string) bool { return skeleton(term) == words }) {
			return true
		}
	}
	return false
}

// linksFrom reports whether the line links within the page, as an entry in a list of contents does.
func linksFrom(doc *document.Document, line int) bool {
	i, _ := slices.BinarySearchFunc(doc.Links, line, func(l document.Link, line int) int { return l.Line - line })
	return i < len(doc.Links) && doc.Links[i].Line == line && strings.HasPrefix(doc.Links[i].Target, "#")
}

// PagesWith returns the pages that have a heading with the anchor's letters and digits.
func (m *Map) PagesWith(id string) []*index.File { return m.headings()[skeleton(id)] }

func (m *Map) listHeadings() map[string][]*index.File {
	pages := map[string][]*index.File{}
	for _, f := range m.documents() {
		own := map[string]bool{}
		for _, b := range f.Document().Blocks {
			if b.Kind == document.Heading {
				own[skeleton(b.Text)] = true
			}
		}
		for words := range own {
			pages[words] = append(pages[words], f)
		}
	}
	return pages
}
