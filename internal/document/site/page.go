package site

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

func hasFrontMatter(page *index.File) bool { return page.Document().Meta != nil }

// IsBuilt reports whether something shows that a generator publishes the page. A folder's name alone does not.
func (m *Map) IsBuilt(page *index.File) bool {
	s := m.SiteOf(page)
	if s.Generator == GitHub || Stem(page.Path) == "readme" && path.Dir(page.Path) == "." {
		return false
	}
	return len(s.Config) > 0 || hasFrontMatter(page) || isMDX(page.Path) || len(m.Whole(page)) > 1
}

// addressesOf returns the addresses that the front matter gives a page.
func addressesOf(page *index.File) []string {
	var addresses []string
	for _, key := range []string{"slug", "id", "url", "permalink", "alias", "aliases", "redirect_from", "redirects"} {
		addresses = append(addresses, page.Document().MetaValues(key)...)
	}
	return addresses
}

// IsAssembled reports whether a generator adds to the page what no file holds.
func (m *Map) IsAssembled(page *index.File) bool { return m.additions(page) != Missing }

// additions returns Generated if a directive writes part of the page, Expanded if a
// component or a macro may, and Missing if its source shows all of it.
func (m *Map) additions(page *index.File) Status {
	return once(&m.added, page, func() Status { return m.findAdditions(page) })
}

func (m *Map) findAdditions(page *index.File) Status {
	doc := page.Document()
	if _, complete := m.partsOf(page); !complete || len(doc.Signatures) > 0 || hasOwnDirective(doc) {
		return Generated
	}
	status := Missing
	for _, g := range doc.Generated {
		switch {
		case g.Kind == document.Script && len(m.anchorsOf(page, GitHub).headings) > 0: // only a stub is redirected
		case g.Kind == document.Component && showsPage(page, g.Name):
		case g.Kind != document.Component && g.Kind != document.Template:
			return Generated
		case m.mayWriteAnchors(doc, g):
			status = Expanded
		}
	}
	return status
}

// showsPage reports whether the component is another page that this one imports.
func showsPage(page *index.File, component string) bool {
	return slices.ContainsFunc(page.Document().Includes, func(inc document.Include) bool {
		return inc.Syntax == "import" && strings.HasPrefix(page.Lines(inc.Line, inc.Line), "import "+component+" ")
	})
}

// inLayout reports whether the front matter or one of the site's templates may give the page the anchor.
func (m *Map) inLayout(page *index.File, id string) bool {
	doc := page.Document()
	for _, key := range slices.Concat(slices.Collect(maps.Keys(doc.Meta)), slices.Collect(maps.Keys(doc.MetaLists))) {
		if top, _, _ := strings.Cut(key, "."); skeleton(top) == skeleton(id) {
			return true
		}
	}
	home := m.SiteOf(page).home
	return once(&m.layouts, home, func() map[string]bool { return m.listLayoutIDs(home) })[id]
}

var attributeValue = pattern.Lazy(`\b(?:title|label|name|heading|header)=["']([^"'\n]+)["']`)

// hasTitle reports whether the words are the title of one of the page's tags, which may show it as a heading.
var hasTitle = index.Probe("the title of a tag", func(page *index.File, words string) bool {
	return slices.ContainsFunc(attributeValue().FindAllSubmatch(page.Text(), -1), func(match [][]byte) bool {
		return skeleton(string(match[1])) == words
	})
})

var idAttribute = pattern.Lazy(`\sid=["']([\w-]+)["']`)

// listLayoutIDs reads the templates that have a place for a page's content.
func (m *Map) listLayoutIDs(home string) map[string]bool {
	ids := map[string]bool{}
	for _, f := range m.index.Under(home) {
		if !slices.Contains([]string{".html", ".njk", ".liquid", ".astro", ".vue", ".hbs", ".ejs"}, path.Ext(f.Path)) {
			continue
		}
		text := f.Peek()
		if slices.ContainsFunc([]string{"{{", "{%", "<%", "<slot"}, func(sign string) bool { return bytes.Contains(text, []byte(sign)) }) {
			for _, match := range idAttribute().FindAllSubmatch(text, -1) {
				ids[string(match[1])] = true
			}
		}
	}
	return ids
}

// ownDirective is how builders that we do not know ask for a part of the API: "[[autodoc]] Client",
// "TYPES_OF: Client" or "@@include Client". No sentence starts so.
var ownDirective = pattern.Lazy(`^(?:\[\[\w+\]\]|[A-Z]+_[A-Z_]+:|[@!%]{2}\w+) +\S+(?:\n|$)`)

func hasOwnDirective(doc *document.Document) bool {
	return slices.ContainsFunc(doc.Blocks, func(b document.Block) bool {
		return b.Kind == document.Paragraph && !b.Item && ownDirective().MatchString(b.Text)
	})
}

// hasWrappedHeading reports whether the words stand as a heading in what was read as code or as
// tags. A site reads Markdown inside components and admonitions, however it is indented.
func hasWrappedHeading(page *index.File, words string) bool {
	for _, b := range page.Document().Blocks {
		if b.Kind == document.Heading || b.Fenced && !isMDX(page.Path) {
			continue
		}
		for line := range strings.Lines(b.Text) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "##") && skeleton(line) == words {
				return true
			}
		}
	}
	return false
}

// mayWriteAnchors is false for a tag that only wraps the page's own text, and for one
// whose source is in the repository and shows neither ids nor headings.
func (m *Map) mayWriteAnchors(doc *document.Document, g document.Generated) bool {
	name := strings.TrimPrefix(g.Name, "end")
	isClosed := slices.ContainsFunc(doc.Generated, func(other document.Generated) bool { return other.Name == "end"+name })
	if g.Kind == document.Template && isClosed && name != "for" {
		return false
	}
	written := false
	for _, source := range m.Namesakes(g.Name) {
		f := m.index.File(source)
		if f == nil || !f.Language.IsScript() && path.Ext(source) != ".html" && path.Ext(source) != ".astro" {
			continue
		}
		text := f.Peek()
		signs := []string{"id=", "<h2", "<h3", "<h4", "Heading", "## ", "markdown", "Markdown", "Content", "import ", "partial"}
		if slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(text, []byte(sign)) }) {
			return true
		}
		written = true
	}
	return !written
}

// IsLinked reports whether another page links to this one.
func (m *Map) IsLinked(page *index.File) bool { return m.linked()[page] }

func (m *Map) listLinked() map[*index.File]bool {
	linked := map[*index.File]bool{}
	for _, page := range m.documents() {
		for _, link := range page.Document().Links {
			target, _, _ := strings.Cut(link.Target, "#")
			if target == "" || strings.Contains(target, ":") || IsAsset(target) {
				continue
			}
			if to := m.locate(page, target); to.File != page {
				linked[to.File] = true
			}
		}
	}
	return linked
}
