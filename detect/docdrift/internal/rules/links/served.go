package links

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
)

// mayBeServed reports whether a site could have a page that no file accounts for.
func (r *resolver) mayBeServed(page *index.File, s *site, target string, paths []string) bool {
	absolute := strings.HasPrefix(target, "/")
	strange := !slices.ContainsFunc(paths, func(name string) bool { return r.holdsFiles(s, path.Dir(name)) })
	switch {
	case s.generator <= unknown && r.isAddress(page, s, target):
		return true
	case s.generator == github:
		return false
	case r.isRedirected(s, target, paths), r.isGenerated(s, target, paths, strange):
		return true
	case isAsset(target):
		return absolute && (s.generator == unknown || strange) || s.generator == hugo && len(r.byName()[stem(target)]) > 0
	case isPage(target):
		// Hugo finds a page by its name alone, and a translation falls back on the original.
		return (s.generator == hugo || absolute && s.generator == unknown || strings.Contains(page.Path, "i18n/")) && r.endsSomePath(s, target)
	}
	return r.mayBeRouted(page, s, target, paths[0], strange)
}

// isRedirected reports whether the site could send the reader on to a page that exists.
func (r *resolver) isRedirected(s *site, target string, paths []string) bool {
	return s.mentions("redirect", "alias") && s.mentions(stem(target)) ||
		s.mentions("rewrites", "i18n", "monorepo", "mounts") && r.endsSomePath(s, target) ||
		s.generator != vitepress && r.hasOriginal(paths[0])
}

// isGenerated reports whether the site could make the page. A strange target lies in no
// folder that the site is known to have.
func (r *resolver) isGenerated(s *site, target string, paths []string, strange bool) bool {
	isFeed := strings.HasPrefix(target, "/") && slices.Contains([]string{".xml", ".json", ".txt"}, path.Ext(target))
	return isFeed || r.hasDynamicRoute(paths) || s.generator == docusaurus && strings.Contains(target, "category/") ||
		strange && s.mentions("gen-files", "autoapi", "api-autonav", "typedoc", "multirepo", "openapi")
}

// mayBeRouted is [resolver.mayBeServed] for a target that is an address, not a file's name.
func (r *resolver) mayBeRouted(page *index.File, s *site, target, plain string, strange bool) bool {
	absolute := strings.HasPrefix(target, "/")
	switch {
	case s.generator == sphinx:
		return true // it may be a label
	case s.generator == vitepress, s.generator == mkdocs, s.generator == docsify:
		return absolute && strange
	case r.declared()[stem(target)]:
		return true
	case absolute:
		return s.generator == unknown || strange || !strings.Contains(strings.Trim(target, "/"), "/")
	}
	return outside(plain) || r.isMoved(page) && len(r.byName()[stem(target)]) > 0
}

// isAddress reports whether a target with no extension, or a rooted one in .html, reads as a page of a site whose
// generator we do not know. Such sites gather their pages from beside the code.
func (r *resolver) isAddress(page *index.File, s *site, target string) bool {
	if ext := path.Ext(target); ext != "" && (ext != ".html" || target[0] != '/') {
		return false
	}
	if rest, absolute := strings.CutPrefix(target, "/"); absolute {
		top, _, _ := strings.Cut(rest, "/")
		return !r.index.IsDir(top) || r.pageNames()[skeleton(stem(target))]
	}
	if s.generator == unknown && strings.HasPrefix(target, "../") {
		return true // it may climb into a neighbouring site
	}
	return (s.generator == unknown || strings.Contains(page.Path, "/") && !strings.HasPrefix(stem(page.Path), "readme")) && r.pageNames()[skeleton(stem(target))]
}

// listPageNames returns the [skeleton] of each name under which a site would serve a page.
func (r *resolver) listPageNames() map[string]bool {
	names := map[string]bool{}
	for _, f := range r.index.Files() {
		if !f.Language.IsDocument() {
			continue
		}
		name, _, _ := strings.Cut(stem(f.Path), ".")
		if name == "index" {
			name = stem(path.Dir(f.Path))
		}
		names[skeleton(name)] = true
	}
	return names
}

// hasOriginal reports whether a page that is not translated exists in English, on which sites fall back.
func (r *resolver) hasOriginal(name string) bool {
	parts := strings.Split(name, "/")
	for i := range len(parts) - 1 {
		if original := path.Join(path.Join(parts[:i]...), "en", path.Join(parts[i+1:]...)); r.index.File(original) != nil {
			return true
		}
	}
	return false
}

// holdsFiles reports whether dir is a folder of the site.
func (r *resolver) holdsFiles(s *site, dir string) bool {
	_, routed := r.routes()[route(dir)]
	return (routed || r.index.IsDir(dir)) && slices.ContainsFunc(s.roots, func(root string) bool { return within(root, dir) })
}

// isMoved reports whether front matter serves the page from another folder.
func (r *resolver) isMoved(page *index.File) bool {
	return slices.ContainsFunc(traitsFact.Of(page).Routes, func(route string) bool { return strings.Contains(route, "/") })
}

// endsSomePath reports whether some file of the site could be served as target
// once folders are mapped onto each other.
func (r *resolver) endsSomePath(s *site, target string) bool {
	tail := route(path.Join("/", target))
	return slices.ContainsFunc(r.byName()[stem(target)], func(name string) bool {
		return (within(s.dir, name) || s.dir == "") && strings.HasSuffix("/"+route(name), tail)
	})
}

// hasDynamicRoute finds a file such as [name].md, which stands for many pages.
func (r *resolver) hasDynamicRoute(paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		dir := path.Dir(name)
		return dir != "." && slices.ContainsFunc(r.index.Under(dir), func(f *index.File) bool { return strings.HasPrefix(f.Path, dir+"/[") })
	})
}
