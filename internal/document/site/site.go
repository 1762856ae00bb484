// Package site knows how documents are published: which generator builds a page, what
// its links, includes and references lead to, and which anchors its headings get.
// It reads configuration as text, runs nothing and never asks the network.
package site

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// Generator is what turns a document into the page that a reader sees.
type Generator uint8

// The generators. Those after Unknown are the ones whose conventions are modelled.
const (
	GitHub  Generator = iota // no site: the file is read where it lies
	Unknown                  // a site that is built elsewhere, or by a tool that we only recognise
	VitePress
	Docusaurus
	MkDocs
	Hugo
	Docsify
	MdBook
	Sphinx
)

// Named returns the generator that a setting names, or Unknown.
func Named(name string) Generator {
	known := map[string]Generator{
		"github": GitHub, "vitepress": VitePress, "docusaurus": Docusaurus,
		"mkdocs": MkDocs, "hugo": Hugo, "docsify": Docsify,
	}
	if g, ok := known[name]; ok {
		return g
	}
	return Unknown
}

// Site is a tree of pages with its own idea of what a link means.
type Site struct {
	Generator Generator
	Dir       string        // the pages lie in it or below it
	Roots     []string      // the folders that "/" may stand for, the likeliest first
	Config    []*index.File // empty if the site is only a guess

	home string // the folder from which it is built
}

// Mentions reports whether the site's configuration holds one of the words.
func (s *Site) Mentions(words ...string) bool {
	return slices.ContainsFunc(s.Config, func(f *index.File) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(f.Text(), []byte(word)) })
	})
}

// Map is the sites of one snapshot. Each of its tables is built when it is first needed.
type Map struct {
	index *index.Index
	sites map[string]*Site // by Dir

	guessed, anchors, mentions, scripted, ignores, tails, layouts, added sync.Map // see once

	routes    func() map[string]*index.File // pages, and folders of them, by [route]
	declared  func() map[string]*index.File // by the last part of each address that front matter gives
	pageNames func() map[string][]string    // the pages' routes, by the [skeleton] of their last parts
	byStem    func() map[string][]string    // files and folders by their [Stem]
	parts     func() inclusions
	linked    func() map[*index.File]bool
	labels    func() map[string]Destination
	headings  func() map[string][]*index.File // by [skeleton]
}

// Of returns the snapshot's sites.
func Of(x *index.Index) *Map {
	return index.Shared(x, func(x *index.Index) *Map {
		m := &Map{index: x, sites: findSites(x)}
		m.routes, m.declared = sync.OnceValue(m.listRoutes), sync.OnceValue(m.listDeclared)
		m.byStem, m.parts = sync.OnceValue(m.listStems), sync.OnceValue(m.listInclusions)
		m.linked, m.labels = sync.OnceValue(m.listLinked), sync.OnceValue(m.listLabels)
		m.headings, m.pageNames = sync.OnceValue(m.listHeadings), sync.OnceValue(m.listPageNames)
		return m
	})
}

// once returns the table's value for the key, which only the first caller builds.
func once[K comparable, V any](table *sync.Map, key K, build func() V) V {
	stored, ok := table.Load(key)
	if !ok {
		stored, _ = table.LoadOrStore(key, sync.OnceValue(build))
	}
	get, _ := stored.(func() V)
	return get()
}

// Configured returns the sites that a generator's configuration file declares, by their folders.
func (m *Map) Configured(g Generator) []*Site {
	var sites []*Site
	for _, s := range m.sites {
		if s.Generator == g {
			sites = append(sites, s)
		}
	}
	slices.SortFunc(sites, func(a, b *Site) int { return strings.Compare(a.Dir, b.Dir) })
	return sites
}

// SiteOf returns the site to which a page belongs. Without a configuration, front
// matter or a folder such as docs still suggests that some site publishes it.
func (m *Map) SiteOf(page *index.File) *Site {
	var published []string
	for dir := path.Dir(page.Path); ; dir = path.Dir(dir) {
		if s := m.sites[dir]; s != nil && s.publishes(page) {
			return s
		}
		if isManualFolder(path.Base(dir)) {
			published = append(published, dir)
		}
		if dir == "." {
			break
		}
	}
	if len(published) == 0 && (!hasFrontMatter(page) && !isMDX(page.Path) || syntax.IsAgentFile(page.Path)) {
		return &Site{Generator: GitHub, Dir: ".", home: "."}
	}
	if len(published) == 0 {
		top, _, _ := strings.Cut(path.Dir(page.Path), "/")
		published = []string{top}
	}
	return once(&m.guessed, published[0], func() *Site {
		top := published[len(published)-1]
		return &Site{Generator: Unknown, Dir: top, Roots: published, home: top}
	})
}

// publishes is false for the pages beside a site that are written for those who work on it.
func (s *Site) publishes(page *index.File) bool {
	return !syntax.IsAgentFile(page.Path) && !strings.HasPrefix(page.Path, ".github/") || s.Dir != "."
}

func isManualFolder(name string) bool {
	names := []string{"docs", "doc", "documentation", "content", "site", "website", "wiki", "pages", "www", "book"}
	return slices.Contains(names, strings.Trim(strings.ToLower(name), "_"))
}

// findSites recognises sites by their configuration files.
func findSites(x *index.Index) map[string]*Site {
	sites := map[string]*Site{}
	for _, f := range x.Files() {
		s := configuredBy(x, f)
		if s == nil {
			continue
		}
		if s.Roots == nil {
			s.Roots = []string{s.Dir}
		}
		if old := sites[s.Dir]; old != nil {
			s.Roots, s.Config = slices.Concat(old.Roots, s.Roots), slices.Concat(old.Config, s.Config)
			// Of two generators for one folder, one is a leftover, and we cannot tell which.
			if old.Generator != s.Generator {
				s.Generator = Unknown
			}
		}
		sites[s.Dir] = s
	}
	return sites
}

// configuredBy returns the site of which f is the configuration, or nil.
func configuredBy(x *index.Index, f *index.File) *Site {
	if f.Opaque() || f.Language.IsDocument() && !strings.HasSuffix(f.Path, "_sidebar.md") {
		return nil
	}
	if strings.Contains(f.Path, ".vitepress/config") || strings.Contains(f.Path, ".vuepress/config") {
		return pressSite(f)
	}
	dir, base := path.Dir(f.Path), path.Base(f.Path)
	name := strings.TrimSuffix(base, path.Ext(base))
	site := func(g Generator) *Site { return &Site{Generator: g, Dir: dir, home: dir, Config: []*index.File{f}} }
	var s *Site
	switch {
	case name == "docusaurus.config":
		s = site(Docusaurus)
		s.Roots = below(dir, "docs", ".", "static", "src/pages")
	case (strings.HasPrefix(base, "mkdocs") || name == "zensical") && isSettings(base):
		s = site(MkDocs)
		s.inherit(x)
		s.Dir = s.folder("docs_dir", "docs")
	case (name == "hugo" || name == "config") && isSettings(base):
		s = site(Hugo)
		s.home = strings.TrimSuffix(path.Clean(strings.TrimSuffix(dir, "config/_default")), "/")
		s.Dir, s.Roots = path.Join(s.home, "content"), below(s.home, "content", "content/en", "static", "assets")
		if !x.IsDir(s.Dir) {
			return nil
		}
		if name == "config" && s.Mentions("base_url =") { // Zola has Hugo's folders, but slugs of its own
			s.Generator = Unknown
		}
	case base == "index.html" && startsDocsify(x, f), base == "_sidebar.md" && !hasDocsifyAbove(x, dir):
		s = site(Docsify)
	case base == "book.toml":
		s = site(MdBook)
		s.Dir = s.folder("src", "src")
	case base == "conf.py" && site(Sphinx).Mentions("sphinx", "Sphinx", "extensions", "master_doc", "html_theme", "project"):
		s = site(Sphinx)
	case isOtherConfig(base, name), base == "docs.json" && site(Unknown).Mentions(`"navigation"`):
		s = site(Unknown)
		s.Roots = below(dir, ".", "public", "static", "src/content/docs", "src/pages")
	}
	return s
}

var parentConfig = pattern.Lazy(`(?m)^INHERIT: *['"]?([\w./-]+)`)

// inherit adds the configuration on which that of MkDocs builds.
func (s *Site) inherit(x *index.Index) {
	match := parentConfig().FindSubmatch(s.Config[0].LinesWith("INHERIT"))
	if match == nil {
		return
	}
	// One that is named mkdocs is a site by itself.
	if parent := x.File(path.Join(s.home, string(match[1]))); parent != nil && !strings.HasPrefix(path.Base(parent.Path), "mkdocs") {
		s.Config = append(s.Config, parent)
	}
}

// isOtherConfig recognises Jekyll, Hexo, Mintlify, Antora, GitBook, Astro and Eleventy.
func isOtherConfig(base, name string) bool {
	switch base {
	case "_config.yml", "mint.json", "antora.yml", ".gitbook.yaml", ".gitbook.yml", "book.json":
		return true
	}
	return name == "astro.config" || name == ".eleventy" || name == "eleventy.config"
}

func startsDocsify(x *index.Index, page *index.File) bool {
	dir := path.Dir(page.Path)
	hasPages := slices.ContainsFunc(x.Under(dir), func(f *index.File) bool { return f.Language.IsDocument() })
	return hasPages && len(page.LinesWith("$docsify")) > 0
}

// hasDocsifyAbove reports whether a sidebar in dir is only that of a part of a site, such as a locale.
func hasDocsifyAbove(x *index.Index, dir string) bool {
	for dir != "." {
		dir = path.Dir(dir)
		start := x.File(path.Join(dir, "index.html"))
		if x.File(path.Join(dir, "_sidebar.md")) != nil || start != nil && startsDocsify(x, start) {
			return true
		}
	}
	return false
}

func pressSite(config *index.File) *Site {
	s := &Site{Generator: VitePress, Config: []*index.File{config}}
	home, _, isVitePress := strings.Cut(config.Path, ".vitepress/")
	if !isVitePress {
		home, _, _ = strings.Cut(config.Path, ".vuepress/")
	}
	s.home = path.Clean(home)
	s.Dir, s.Roots = s.home, below(s.folder("srcDir", "."), ".", "public", ".vuepress/public")
	return s
}

var folderSetting = pattern.Lazy(`(?m)(?:^|[\s{,])(srcDir|docs_dir|src)\s*[:=]\s*['"]?([\w./-]+)`)

// folder returns the folder that a setting names.
func (s *Site) folder(setting, otherwise string) string {
	for _, f := range s.Config {
		if !bytes.Contains(f.Text(), []byte(setting)) {
			continue // the search is slow, and an editor waits for it after each edit
		}
		for _, match := range folderSetting().FindAllSubmatch(f.Text(), -1) {
			if string(match[1]) == setting {
				return path.Join(s.home, string(match[2]))
			}
		}
	}
	return path.Join(s.home, otherwise)
}

func isSettings(name string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".toml"}, path.Ext(name))
}

func below(dir string, names ...string) []string {
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

func hasAbove(x *index.Index, dir, name string) bool {
	for dir != "." {
		dir = path.Dir(dir)
		if x.File(path.Join(dir, name)) != nil {
			return true
		}
	}
	return false
}
