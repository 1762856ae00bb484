package links

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/pattern"
)

// generator is what turns a document into the page that a reader sees.
type generator uint8

const (
	github  generator = iota // no site: the file is read where it lies
	unknown                  // a site that is built elsewhere, or by a tool that we only recognise
	vitepress
	docusaurus
	mkdocs
	hugo
	docsify
	mdbook
	sphinx
)

func generatorNamed(name string) generator {
	if g, ok := map[string]generator{"github": github, "vitepress": vitepress, "docusaurus": docusaurus, "mkdocs": mkdocs, "hugo": hugo, "docsify": docsify}[name]; ok {
		return g
	}
	return unknown
}

// site is a tree of pages with its own idea of what a link means.
type site struct {
	generator generator
	dir       string   // the pages lie in it or below it
	roots     []string // the folders that "/" may stand for
	config    []*index.File
}

// mentions reports whether the site's configuration holds one of the words.
func (s *site) mentions(words ...string) bool {
	return slices.ContainsFunc(s.config, func(f *index.File) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(f.Text(), []byte(word)) })
	})
}

var folderSetting = pattern.Lazy(`(?m)(?:^|[\s{,])(srcDir|docs_dir|contentDir|src|basePath)\s*[:=]\s*['"]?([\w./-]+)`)

// folder returns the folder that a setting names, relative to dir.
func (s *site) folder(dir, setting, otherwise string) string {
	for _, f := range s.config {
		for _, match := range folderSetting().FindAllSubmatch(f.Text(), -1) {
			if string(match[1]) == setting {
				return path.Join(dir, string(match[2]))
			}
		}
	}
	return path.Join(dir, otherwise)
}

// findSites recognises sites by their configuration files, by the folder of their pages.
func findSites(x *index.Index) map[string]*site {
	sites := map[string]*site{}
	for _, f := range x.Files() {
		s := siteOf(x, f)
		if s == nil {
			continue
		}
		// Of two generators for one folder, one is a leftover, and we cannot tell which.
		if old := sites[s.dir]; old != nil {
			s.roots, s.config = slices.Concat(old.roots, s.roots), slices.Concat(old.config, s.config)
			if old.generator != s.generator {
				s.generator = unknown
			}
		}
		sites[s.dir] = s
	}
	return sites
}

func siteOf(x *index.Index, f *index.File) *site {
	dir, base := path.Split(f.Path)
	stem, ext, _ := strings.Cut(base, ".")
	if !strings.Contains(dir, "press/") && !startsSite(stem) || f.Opaque() {
		return nil
	}
	dir = path.Clean(dir)
	s := &site{dir: dir, config: []*index.File{f}}
	switch {
	case strings.Contains(f.Path, ".vitepress/config"), strings.Contains(f.Path, ".vuepress/config"):
		s.setUpPress(f.Path)
	case stem == "docusaurus" && strings.HasPrefix(ext, "config."):
		s.generator, s.roots = docusaurus, below(dir, "docs", ".", "static", "src/pages")
	case (stem == "mkdocs" || stem == "zensical") && isSettings(ext):
		s.generator, s.dir = mkdocs, s.folder(dir, "docs_dir", "docs")
	case (stem == "hugo" || stem == "config") && isSettings(ext) && x.IsDir(path.Join(dir, "content")):
		s.generator, s.dir, s.roots = hugo, path.Join(dir, "content"), below(dir, "content", "content/en", "static", "assets")
	case base == "index.html" && (x.File(path.Join(dir, "README.md")) != nil || x.File(path.Join(dir, ".nojekyll")) != nil) && s.mentions("$docsify"),
		base == "_sidebar.md" && !hasAbove(x, dir, "_sidebar.md"):
		s.generator = docsify
	case base == "book.toml":
		s.generator, s.dir = mdbook, s.folder(dir, "src", "src")
	case base == "conf.py" && s.mentions("myst", "recommonmark", "m2r"):
		s.generator = sphinx
	case slices.Contains([]string{"_config.yml", "astro.config", "mint.json", "antora.yml", ".gitbook.yaml", "book.json"}, strings.TrimSuffix(strings.TrimSuffix(base, ".mjs"), ".ts")):
		s.generator, s.roots = unknown, below(dir, ".", "public", "src/content/docs", "src/pages")
	default:
		return nil
	}
	if s.roots == nil {
		s.roots = []string{s.dir}
	}
	return s
}

// startsSite is a quick test that spares most files the rest of [siteOf].
func startsSite(stem string) bool {
	switch stem {
	case "", "docusaurus", "mkdocs", "zensical", "hugo", "config", "index", "_sidebar", "book", "conf", "_config", "astro", "mint", "antora":
		return true
	}
	return false
}

func (s *site) setUpPress(config string) {
	home, _, isVitePress := strings.Cut(config, ".vitepress/")
	if s.generator = vitepress; !isVitePress {
		home, _, _ = strings.Cut(config, ".vuepress/")
	}
	s.dir = path.Clean(home)
	s.roots = below(s.folder(s.dir, "srcDir", "."), ".", "public", ".vuepress/public")
}

func isSettings(ext string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".toml"}, path.Ext("."+ext))
}

func below(dir string, names ...string) []string {
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

func hasAbove(x *index.Index, dir, name string) bool {
	for dir != "." {
		if dir = path.Dir(dir); x.File(path.Join(dir, name)) != nil {
			return true
		}
	}
	return false
}

// siteFor returns the site to which a page belongs. Without a configuration, front
// matter or a folder such as docs still suggests that some site publishes it.
func (r *resolver) siteFor(page *index.File) *site {
	var published []string
	for dir := path.Dir(page.Path); ; dir = path.Dir(dir) {
		if s := r.sites[dir]; s != nil {
			return s
		}
		if slices.Contains([]string{"docs", "doc", "documentation", "content", "site", "website", "wiki", "pages", "www", "book"}, strings.ToLower(path.Base(dir))) {
			published = append(published, dir)
		}
		if dir == "." {
			break
		}
	}
	if len(published) > 0 || traitsFact.Of(page).FrontMatter {
		return &site{generator: unknown, dir: path.Join(published[max(0, len(published)-1):]...), roots: published}
	}
	return &site{generator: github, dir: "."}
}

// traits are what a page's text says of the way it is built.
type traits struct {
	FrontMatter bool
	Routes      []string // the addresses that the front matter gives the page
	Assembled   bool     // a generator adds to it, so it may have any heading
	Includes    bool     // it takes in other pages, with their headings
}

var (
	routeSetting = pattern.Lazy(`(?m)^(?:slug|id|url|permalink|aliases|redirect_from)\s*[:=](.*(?:\n\s*- .*)*)`)
	generation   = pattern.Lazy(`(?m)^[ \t>]*(?:<script src=|<meta http-equiv="refresh"|:::+ +[\w-]*[.-][\w.-]+$|::: +\w+\n +\w+:|-+8<-+|\{!|\{%-? *(?:include|for)|` +
		`\{\{[<%] *(?:include|readfile|import|render|embed|insert)|\{\{ *[\w.]+(?:\(.*\))? *\}\}$|[:\x60]{3,}\{(?:include|eval-rst|auto|argparse|click)|` +
		`<\w*(?:Api|API|Props|Options?|Config|Table|Docs?|Content|Changelog|Schema)\w*(?:\s[^<>]*)?/>|#+ [^\x60\n]*\{\{)`)
	inclusion = pattern.Lazy(`<!-- *@include|\{\{ *#include|(?m:^)import .*\.mdx?['"]|\.md ['"]:include`)
)

var traitsFact = index.Fact[traits]{Name: "page-traits", Compute: func(f *index.File) (traits, error) {
	text := f.Text()
	prose := withoutCode(f)
	t := traits{Assembled: generation().Match(prose) || isDirective(prose), Includes: inclusion().Match(prose)}
	for _, fence := range []string{"---\n", "+++\n"} {
		rest, opened := bytes.CutPrefix(text, []byte(fence))
		matter, _, closed := bytes.Cut(rest, []byte("\n"+fence))
		if !opened || !closed {
			continue
		}
		t.FrontMatter = true
		for _, match := range routeSetting().FindAllSubmatch(matter, -1) {
			t.Routes = append(t.Routes, strings.FieldsFunc(string(match[1]), func(c rune) bool { return strings.ContainsRune(" \n\t\"'[],", c) })...)
		}
	}
	return t, nil
}}

// withoutCode returns the page with its fences emptied, since what they show adds no heading.
func withoutCode(f *index.File) []byte {
	lines := bytes.SplitAfter(f.Text(), []byte("\n"))
	for _, b := range f.Document().Blocks {
		if b.Fenced {
			clear(lines[b.Line:min(b.EndLine, len(lines))])
		}
	}
	return bytes.Join(lines, nil)
}

// isDirective finds mkdocstrings' "::: name", which unlike a container is never closed.
func isDirective(text []byte) bool {
	return (bytes.HasPrefix(text, []byte("::: ")) || bytes.Contains(text, []byte("\n::: "))) && !bytes.Contains(append(slices.Clip(text), '\n'), []byte(":::\n"))
}
