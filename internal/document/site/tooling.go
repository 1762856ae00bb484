package site

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/config"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// Limits on what counts as the tooling of a site.
const (
	maxToolingDepth = 2       // folders below the site's home, or below the repository's root
	maxToolingBytes = 1 << 19 // a larger file is data or a bundle
)

// mentions are the paths that a site's configuration and scripts spell. Each is a route behind the mark of its form.
type mentions map[string]bool

// The forms in which a path is mentioned.
const (
	asWhole = "w"
	asEnd   = "e" // its last two parts, which survive a change of root
	asPage  = "p" // either of those, spelt as a page's file
	asCopy  = "c" // no route, but the folder into which a command copies, and the name of what it copies
)

// mentioned is affected only by an edit that adds or removes a path that was asked about.
var mentioned = index.NewQuestion("the paths that are spelt", nil, func(e *index.Edit, asked index.Args) bool {
	before, after := mentions{}, mentions{}
	before.read(e.Before)
	after.read(e.After)
	return slices.ContainsFunc(asked, func(key string) bool { return before[key] != after[key] })
})

// spells reports whether the tooling of the site at home has the route in that form.
func (m *Map) spells(home, form, address string) bool {
	mentioned.NoteAll(m.index, form+address)
	return m.mentionsFor(home)[form+address]
}

// isMentioned reports whether the site's tooling names the path, or, with orFolder, the missing
// folder that would hold it. It may then write it, or redirect from it.
func (m *Map) isMentioned(s *Site, name string, orFolder bool) bool {
	if slices.ContainsFunc(m.Namesakes(name), func(other string) bool { return strings.EqualFold(other, name) }) {
		return false // what it names is that file, in its own letter case
	}
	if m.isMade(s, name) {
		return true
	}
	for ; name != "." && !Outside(name) && !m.index.IsDir(name); name = path.Dir(name) {
		address := route(name)
		if m.index.IsDir(address) || m.routes()[address] != nil && !NamesFile(name) {
			break // its address is that of a folder or a page that exists
		}
		// An address that is redirected does nothing for a link to the page's file.
		whole, ends := asWhole, asEnd
		if IsPage(name) {
			whole, ends = asPage, asPage
		}
		fromRoot := strings.TrimPrefix(address, route(s.rootOf(name))+"/")
		if m.spells(s.home, ends, lastTwo(address)) || m.spells(s.home, whole, fromRoot) {
			return true
		}
		if !orFolder {
			break
		}
	}
	return false
}

// IsInput reports whether the page is what a program reads, and not what people do. No
// page links to it, and a site holds it back as a partial, or a script names it or its folder.
func (m *Map) IsInput(page *index.File) bool {
	s := m.SiteOf(page)
	switch {
	case syntax.IsAgentFile(page.Path), strings.HasPrefix(Stem(page.Path), "readme"), !strings.Contains(page.Path, "/"):
		return false
	case s.Generator == Docsify:
		return false
	case len(s.Config) > 0, s.Generator != GitHub && isManualFolder(path.Base(s.Dir)):
		isPartial := strings.Contains(strings.TrimPrefix("/"+page.Path, "/"+s.Dir), "/_") && !hasFrontMatter(page)
		return isPartial && len(m.Hosts(page)) == 0 && !m.IsLinked(page)
	}
	isNamed := m.spells(".", asWhole, route(page.Path)) || m.spells(".", asWhole, route(path.Dir(page.Path)))
	return isNamed && !m.IsLinked(page)
}

func lastTwo(name string) string { return path.Join(path.Base(path.Dir(name)), path.Base(name)) }

func (m *Map) mentionsFor(home string) mentions {
	return once(&m.mentions, home, func() mentions {
		named := mentions{}
		for _, f := range m.index.Files() {
			if !isTooling(f, home) || f.Language.IsCode() && m.index.Traits(f)&index.Test != 0 {
				continue
			}
			mentioned.NoteShared(f, "")
			named.read(f.Unwatched())
		}
		return named
	})
}

// isTooling reports whether the file may take part in building the site whose home is given.
func isTooling(f *index.File, home string) bool {
	base := path.Base(f.Path)
	isScript := f.Language.IsScript() || f.Language == syntax.Python || f.Language == syntax.Ruby
	isData := isSettings(base) || slices.Contains([]string{"", ".json", ".jsonc", ".sh", ".mk", ".ini", ".conf"}, path.Ext(base))
	if f.Opaque() || !isScript && !isData || strings.Contains(base, "lock") || Within(config.Dir, f.Path) {
		return false
	}
	if home != "." && Within(home, f.Path) {
		return strings.Count(f.Path[len(home)+1:], "/") <= maxToolingDepth
	}
	return strings.Count(f.Path, "/") <= maxToolingDepth
}

// read notes the file's words that have a slash or a file's extension.
func (named mentions) read(f *index.File) {
	text := f.Peek()
	if len(text) >= maxToolingBytes {
		return
	}
	hasNav, inNav := strings.HasPrefix(path.Base(f.Path), "mkdocs"), false
	for line := range bytes.Lines(text) {
		// MkDocs' nav asks for pages, and supplies none.
		if hasNav && line[0] >= 'A' {
			inNav = bytes.HasPrefix(line, []byte("nav:"))
		}
		if inNav || bytes.IndexByte(line, '/') < 0 && bytes.IndexByte(line, '.') < 0 {
			continue
		}
		named.readCopies(line)
		for word := range bytes.FieldsFuncSeq(line, endsPath) {
			if bytes.IndexByte(word, '/') < 0 && bytes.IndexByte(word, '.') < 0 {
				continue
			}
			if name := string(word); strings.Contains(name, "/") || name[0] == '.' || IsPage(name) || IsAsset(name) {
				address := route(path.Join("/", name)[1:])
				named[asWhole+address], named[asEnd+lastTwo(address)] = true, true
				// MkDocs redirects files, so an address among its settings is that of a page which a plugin writes.
				if IsPage(name) || hasNav && !NamesFile(name) && !strings.HasPrefix(name, "/") {
					named[asPage+address], named[asPage+lastTwo(address)] = true, true
				}
			}
		}
	}
}

// spelledHeading matches a heading at the start of a line or of a string.
var spelledHeading = pattern.Lazy("(?m)(?:^|[`\"']|\\\\n)#{2,6} ([^\n\\\\`\"'$]+)")

// scriptedHeadings returns the skeletons of the headings that the site's plugins may add to any page.
// Only JavaScript is read: where # opens a comment, there is no telling.
func (m *Map) scriptedHeadings(s *Site) map[string]bool {
	return once(&m.scripted, s.home, func() map[string]bool {
		headings := map[string]bool{}
		for _, f := range m.index.Files() {
			if !f.Language.IsScript() || !isTooling(f, s.home) {
				continue
			}
			for _, match := range spelledHeading().FindAllSubmatch(f.LinesWith("## "), -1) {
				headings[skeleton(string(match[1]))] = true
			}
		}
		return headings
	})
}

func endsPath(c rune) bool {
	switch c {
	case '"', '\'', '`', ',', ';', ':', '=', '(', ')', '[', ']', '{', '}', '<', '>', '*', '$', '#', '?', '|', '\\':
		return true
	}
	return c <= ' '
}
