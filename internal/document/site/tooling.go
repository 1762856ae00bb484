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

// mentions are the paths that a site's configuration and scripts spell, as routes.
type mentions struct {
	whole map[string]bool
	pages map[string]bool // of both the above, those that are spelt as a page's file
	ends  map[string]bool // the last two parts of each, which survive a change of root
}

// isMentioned reports whether the site's tooling names the path, or the missing folder
// that would hold it. It may then write it, or redirect from it.
func (m *Map) isMentioned(s *Site, name string) bool {
	if slices.ContainsFunc(m.Namesakes(name), func(other string) bool { return strings.EqualFold(other, name) }) {
		return false // what it names is that file, in its own letter case
	}
	named := m.mentionsFor(s)
	for ; name != "." && !Outside(name) && !m.index.IsDir(name); name = path.Dir(name) {
		address := route(name)
		if m.index.IsDir(address) || m.routes()[address] != nil && !NamesFile(name) {
			break // its address is that of a folder or a page that exists
		}
		// An address that is redirected does nothing for a link to the page's file.
		whole, ends := named.whole, named.ends
		if IsPage(name) {
			whole, ends = named.pages, named.pages
		}
		if ends[lastTwo(address)] || whole[strings.TrimPrefix(address, route(s.rootOf(name))+"/")] {
			return true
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
	named := m.mentionsFor(&Site{home: "."})
	return (named.whole[route(page.Path)] || named.whole[route(path.Dir(page.Path))]) && !m.IsLinked(page)
}

func lastTwo(name string) string { return path.Join(path.Base(path.Dir(name)), path.Base(name)) }

func (m *Map) mentionsFor(s *Site) mentions {
	return once(&m.mentions, s.home, func() mentions {
		named := mentions{whole: map[string]bool{}, ends: map[string]bool{}, pages: map[string]bool{}}
		for _, f := range m.index.Files() {
			if !isTooling(f, s.home) || f.Language.IsCode() && m.index.Traits(f)&index.Test != 0 {
				continue
			}
			if text := f.Peek(); len(text) < maxToolingBytes {
				named.read(text, strings.HasPrefix(path.Base(f.Path), "mkdocs"))
			}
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

// read notes the words of text that have a slash or a file's extension.
func (named *mentions) read(text []byte, hasNav bool) {
	inNav := false
	for line := range bytes.Lines(text) {
		// MkDocs' nav asks for pages, and supplies none.
		if hasNav && line[0] >= 'A' {
			inNav = bytes.HasPrefix(line, []byte("nav:"))
		}
		if inNav || bytes.IndexByte(line, '/') < 0 && bytes.IndexByte(line, '.') < 0 {
			continue
		}
		for word := range bytes.FieldsFuncSeq(line, endsPath) {
			if bytes.IndexByte(word, '/') < 0 && bytes.IndexByte(word, '.') < 0 {
				continue
			}
			if name := string(word); strings.Contains(name, "/") || name[0] == '.' || IsPage(name) || IsAsset(name) {
				address := route(path.Join("/", name)[1:])
				named.whole[address], named.ends[lastTwo(address)] = true, true
				if IsPage(name) {
					named.pages[address], named.pages[lastTwo(address)] = true, true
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
