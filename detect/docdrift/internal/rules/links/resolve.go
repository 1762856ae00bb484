package links

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/syntax"
)

// resolver follows paths within one snapshot. A link is broken only if it leads
// nowhere both on GitHub and on the site that publishes its page.
type resolver struct {
	index *index.Index
	pages []*claim.Page
	sites map[string]*site
	slugs generator // the dialect that the settings impose, or unknown

	anchors   sync.Map // of anchorKey to func() *anchors
	bySlug    func() map[string][]*index.File
	pageNames func() map[string]bool
	routes    func() map[string]*index.File // pages, and folders of them, by [route]
	declared  func() map[string]bool        // the last part of each address that front matter gives
	byName    func() map[string][]string    // paths by their [stem]
}

func newResolver(in *claim.Input) *resolver {
	r := &resolver{index: in.Index, pages: in.Pages, sites: findSites(in.Index), slugs: generatorNamed(in.Slugs)}
	r.bySlug, r.pageNames = sync.OnceValue(r.listSlugs), sync.OnceValue(r.listPageNames)
	r.routes, r.declared, r.byName = sync.OnceValue(r.listRoutes), sync.OnceValue(r.listDeclared), sync.OnceValue(r.listNames)
	return r
}

// follow returns the file to which target leads from page. It may be nil although
// the link is sound: for a folder, or where nothing can be proved.
func (r *resolver) follow(page *index.File, s *site, target string) (file *index.File, sound bool) {
	paths := r.readings(page, s, target)
	for _, name := range paths {
		if f := r.index.File(name); f != nil {
			return f, true
		}
	}
	if s.generator != github && !isAsset(target) {
		if f, ok := r.followRoute(paths, s, target); ok {
			return unlessHome(f, s, target), true
		}
	}
	if i := slices.IndexFunc(paths, r.index.IsDir); i >= 0 {
		return r.readme(paths[i]), true
	}
	return nil, slices.ContainsFunc(paths, r.hidden) || outside(paths[0]) && s.generator <= unknown || r.mayBeServed(page, s, target, paths)
}

// unlessHome returns nil if the site's first page was reached by taking all of the
// target for a prefix, which may as well be a generated page.
func unlessHome(f *index.File, s *site, target string) *index.File {
	if f != nil && stem(f.Path) == "index" && slices.Contains(s.roots, path.Dir(f.Path)) && strings.HasPrefix(target, "/") && target != "/" && stem(target) != "index" {
		return nil
	}
	return f
}

// readings lists the paths that target may mean, GitHub's reading first.
func (r *resolver) readings(page *index.File, s *site, target string) []string {
	dir := path.Dir(page.Path)
	if strings.HasPrefix(target, "/") {
		return rooted(s, target)
	}
	paths := []string{path.Join(dir, target)}
	if s.generator != github && s.generator != vitepress && s.generator != mdbook && (!isPage(target) || s.generator == hugo) {
		// The page is served as a folder of its own.
		paths = append(paths, path.Join(strings.TrimSuffix(page.Path, path.Ext(page.Path)), target))
	}
	if s.generator == unknown && strings.HasPrefix(path.Base(page.Path), "index.") {
		paths = append(paths, path.Join(dir, "..", target)) // or under its folder's name, with no slash after it
	}
	for _, root := range s.roots {
		if s.generator > unknown && !isPage(target) && within(root, dir) { // a browser goes no higher than the root
			paths = append(paths, path.Join(root, path.Join("/", strings.TrimPrefix(dir, root), target)))
		}
		switch s.generator {
		case docsify:
			paths = append(paths, path.Join(root, path.Join("/", target)))
		case docusaurus, hugo:
			paths = append(paths, path.Join(root, target), path.Join(root, strings.TrimPrefix(dir, s.dir), target))
		}
	}
	// A README is often shown through a symbolic link at the root.
	if twin := r.index.File(path.Base(page.Path)); twin != nil && twin.Opaque() {
		paths = append(paths, path.Clean(target))
	}
	return paths
}

// rooted reads a path that starts with a slash, which on a site may begin with
// the prefix under which it is served, or with a locale.
func rooted(s *site, target string) []string {
	const maxPrefix = 2
	paths := []string{path.Join(".", target[1:])}
	for range maxPrefix + 1 {
		for _, root := range s.roots {
			paths = append(paths, path.Join(root, target))
		}
		prefix, rest, found := strings.Cut(target[1:], "/")
		if !found || s.generator != unknown && !s.mentions("/"+prefix, "'"+prefix+"'", `"`+prefix+`"`) {
			break
		}
		target = "/" + rest
	}
	return paths
}

func (r *resolver) followRoute(paths []string, s *site, target string) (*index.File, bool) {
	if isPage(target) && s.generator != hugo && s.generator != docsify {
		return nil, false // it names a file, not an address
	}
	for _, name := range paths {
		name = strings.TrimSuffix(name, ".html")
		for _, suffix := range []string{".md", ".mdx", "/index.md", "/README.md"} {
			if f := r.index.File(name + suffix); f != nil {
				return f, true
			}
		}
		if s.generator == vitepress || s.generator == mkdocs || s.generator == docsify && isPage(target) {
			continue // their addresses are their file names
		}
		if f, ok := r.routes()[route(name)]; ok {
			return f, true
		}
	}
	return nil, false
}

func (r *resolver) readme(dir string) *index.File {
	for _, name := range []string{"README.md", "readme.md", "Readme.md"} {
		if f := r.index.File(path.Join(dir, name)); f != nil {
			return f
		}
	}
	return nil
}

// hidden reports whether the path may exist out of the snapshot's sight: behind a
// symbolic link, in a submodule, or as build output that git ignores.
func (r *resolver) hidden(name string) bool {
	if outside(name) {
		return false
	}
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		if f := r.index.File(dir); f != nil && f.Opaque() {
			return true
		}
		rules := r.index.File(path.Join(dir, ".gitignore"))
		if rules != nil && !rules.Opaque() && ignores(string(rules.Text()), strings.TrimPrefix(name, dir+"/")) {
			return true
		}
	}
	return false
}

// ignores reports whether a .gitignore covers the path, or the page that it stands for.
func ignores(rules, name string) (ignored bool) {
	for line := range strings.Lines(rules) {
		glob, negated := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(line), "/"), "!")
		if glob == "" || glob[0] == '#' {
			continue
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(glob, "/")
		if doublestar.MatchUnvalidated(glob+"/**", name) || doublestar.MatchUnvalidated(glob, name) ||
			doublestar.MatchUnvalidated(glob, strings.TrimSuffix(name, ".html")+".md") {
			ignored = !negated
		}
	}
	return ignored
}

func (r *resolver) listRoutes() map[string]*index.File {
	routes := map[string]*index.File{}
	for _, f := range r.index.Files() {
		if !f.Language.IsDocument() && !strings.Contains(f.Path, "pages/") && !strings.HasSuffix(f.Path, ".html") && !strings.HasSuffix(f.Path, ".rst") {
			continue
		}
		name := route(strings.TrimSuffix(f.Path, path.Ext(f.Path)))
		if routes[name] == nil {
			routes[name] = f
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, known := routes[dir]; !known {
				routes[dir] = nil
			}
		}
	}
	return routes
}

func (r *resolver) listDeclared() map[string]bool {
	declared := map[string]bool{}
	for _, f := range r.index.Files() {
		if f.Language.IsDocument() && !f.Opaque() {
			for _, address := range traitsFact.Of(f).Routes {
				declared[stem(address)] = true
			}
		}
	}
	return declared
}

func (r *resolver) listNames() map[string][]string {
	names, seen := map[string][]string{}, map[string]bool{".": true}
	for _, f := range r.index.Files() {
		for name := f.Path; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			names[stem(name)] = append(names[stem(name)], name)
		}
	}
	return names
}

// route returns the address at which the more inventive generators serve a path:
// in lower case, with no ordering numbers, extension or index file.
func route(name string) string {
	if isPage(name) || strings.HasSuffix(name, ".html") {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(name, " ", "-")), "/")
	for i, part := range parts {
		parts[i] = unnumbered(part)
	}
	if last, _, _ := strings.Cut(parts[len(parts)-1], "."); len(parts) > 1 && (last == "index" || last == "_index" || last == "readme") {
		parts = parts[:len(parts)-1]
	}
	return strings.Join(parts, "/")
}

// unnumbered turns 02-setup into setup.
func unnumbered(name string) string {
	if rest := strings.TrimLeft(name, "0123456789"); rest != name && len(rest) > 1 && strings.ContainsRune("-_.", rune(rest[0])) {
		return rest[1:]
	}
	return name
}

// stem returns what stays of a file's name when it is renumbered or changes its type or case.
func stem(name string) string {
	base := path.Base(name)
	if ext := path.Ext(base); ext != base {
		base = strings.TrimSuffix(base, ext)
	}
	return unnumbered(strings.ToLower(base))
}

func isPage(name string) bool { return syntax.LanguageOf(name) == syntax.Markdown }

// isAsset reports whether target names a file that is served as it is. A dot may
// also be part of a page's name, as in v1.2 or Client.connect.
func isAsset(target string) bool {
	ext := strings.ToLower(path.Ext(target))
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".pdf", ".zip", ".mp4", ".webm", ".txt", ".json", ".xml", ".yml", ".yaml"}, ext)
}

func outside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

func within(dir, name string) bool {
	return dir == "." && !outside(name) || name == dir || strings.HasPrefix(name, dir+"/")
}
