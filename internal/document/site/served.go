package site

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/locale"
)

// supplied asks whether a site could have what target names although no file accounts for it.
func (m *Map) supplied(page *index.File, target string) Status {
	s := m.SiteOf(page)
	paths := m.readings(page, s, target)
	// Where the target's folder is one of the site's own, a mention of that says nothing of the target.
	isInFolder := s.Generator != GitHub && m.namesOwnFolder(s, target, paths)
	isNamed := func(name string) bool { return m.isMentioned(s, name, !isInFolder) }
	switch {
	case s.Generator == GitHub && m.isAddress(page, target):
		return Generated
	case s.Generator == GitHub:
		return Missing
	case slices.ContainsFunc(paths, isNamed):
		return Configured
	case s.Generator == Docsify && hasAlias(s, target, isInFolder):
		return Configured
	case s.Generator != VitePress && m.hasOriginal(paths[0]), m.isMounted(page, s, target), m.isInTheme(s, target):
		return Generated
	}
	if len(s.Config) > 0 && m.isOutput(target) || s.Generator == VitePress && IsPage(target) && m.hasDynamicRoute(paths) {
		return Generated
	}
	if slices.ContainsFunc(paths, func(name string) bool { return m.isRewired(s, target, name) }) {
		return Generated
	}
	if !NamesFile(target) && slices.ContainsFunc(paths, m.isIgnoredRoute) {
		return Unseen
	}
	// A strange target lies in no folder that the site is known to have.
	strange := !slices.ContainsFunc(paths, func(name string) bool { return m.holdsPages(s, path.Dir(name)) })
	hasMoved := IsPage(target) && len(m.Ending(lastTwo(target))) > 0
	if strange && !hasMoved && s.Mentions("gen-files", "autoapi", "apidoc", "api-autonav", "typedoc", "multirepo", "openapi") {
		return Generated
	}
	if NamesFile(target) && m.mayServeFile(s, target, strange) || !NamesFile(target) && m.mayRoute(page, s, target, paths, strange) {
		return Generated
	}
	return Missing
}

// namesOwnFolder reports whether the target spells a folder in which the site has pages.
func (m *Map) namesOwnFolder(s *Site, target string, paths []string) bool {
	folder := route(path.Dir(path.Join("/", target))[1:])
	if folder == "." || locale.Is(folder) {
		return false
	}
	return slices.ContainsFunc(paths, func(name string) bool {
		dir := route(path.Dir(name))
		_, hasPages := m.routes()[dir]
		return hasPages && m.index.IsDir(path.Dir(name)) && Within(s.home, name) && path.Base(dir) == path.Base(folder)
	})
}

// hasAlias reports whether one of docsify's aliases, which are patterns, ends in the target's page or takes in its folder.
func hasAlias(s *Site, target string, isInFolder bool) bool {
	page := "/" + strings.TrimSuffix(path.Base(target), ".md")
	folder, _, _ := strings.Cut(strings.TrimPrefix(target, "/"), "/")
	return s.Mentions("alias") && (s.Mentions(page+"':", page+`":`) || !isInFolder && s.Mentions("/"+folder+"/(.*)"))
}

// isInTheme reports whether the asset is in a folder that the build lays over the site's: a theme's,
// one that a setting adds, or the sources from which a bundler takes it.
func (m *Map) isInTheme(s *Site, target string) bool {
	return len(s.Config) > 0 && IsAsset(target) && slices.ContainsFunc(m.Ending(target), func(name string) bool {
		isAdded := strings.HasPrefix(target, "/") && s.Mentions("staticDirectories", "publicDir")
		isBundled := s.Generator == Unknown && strings.HasPrefix(target, "src/") && name == path.Join(s.home, target)
		return isAdded || isBundled || strings.Contains(name, "theme") || strings.Contains(name, "overrides/")
	})
}

// isAddress reports whether a link on a page of no site reads as an address all the same.
// Some sites gather their pages from beside the code.
func (m *Map) isAddress(page *index.File, target string) bool {
	rest, isRooted := strings.CutPrefix(target, "/")
	if isRooted && IsAsset(target) {
		return len(m.Ending(rest)) > 0 // in some folder of static files
	}
	if ext := path.Ext(target); ext != "" && ext != ".html" {
		return false
	}
	namesPage := m.namesPage(target)
	if isRooted {
		top, _, _ := strings.Cut(rest, "/")
		return namesPage || !m.index.IsDir(top)
	}
	return namesPage && strings.Contains(page.Path, "/") && !strings.HasPrefix(Stem(page.Path), "readme")
}

// isMounted reports whether the site maps folders onto each other, and some file could then be served as target.
func (m *Map) isMounted(page *index.File, s *Site, target string) bool {
	isRooted := strings.HasPrefix(target, "/")
	maps := s.Generator == Hugo || s.Generator == Unknown && isRooted || strings.Contains(page.Path, "i18n/") ||
		s.Mentions("rewrites", "i18n", "monorepo", "mounts")
	if !maps || s.Generator == Docusaurus && !isRooted && !strings.Contains(page.Path, "i18n/") {
		return false
	}
	tail := route(path.Join("/", target)[1:])
	if IsAsset(target) {
		return s.Generator == Hugo && len(m.Namesakes(target)) > 0 || len(m.Ending(target)) > 0
	}
	return len(m.routesEnding(s.home, tail)) > 0
}

// mayServeFile reports whether the site may publish a file under this name from somewhere else.
func (m *Map) mayServeFile(s *Site, target string, strange bool) bool {
	if !strings.HasPrefix(target, "/") {
		return false
	}
	if IsPage(target) {
		return s.Generator == Unknown && len(s.Config) > 0 && strange
	}
	isFeed := slices.Contains([]string{".xml", ".json", ".txt"}, path.Ext(target))
	return isFeed || strange || s.Generator == Unknown
}

// mayRoute reports whether the site may answer at an address that is no page's.
func (m *Map) mayRoute(page *index.File, s *Site, target string, paths []string, strange bool) bool {
	isRooted := strings.HasPrefix(target, "/")
	switch {
	case m.hasDynamicRoute(paths):
		return true
	case s.Generator == Sphinx:
		return true // MyST takes it for a label, and Sphinx adds pages of its own
	case s.Generator == MdBook && path.Base(target) == "print.html":
		return true
	case s.Generator == VitePress, s.Generator == MkDocs, s.Generator == Docsify:
		return isRooted && strange
	case s.Generator == Docusaurus && strings.Contains(target, "category/"):
		return true
	case m.declared()[Stem(target)] != nil, m.isBuiltFromSource(s, target), m.isRespelt(s, paths), listing().MatchString(target):
		return true
	case isRooted:
		return !m.isSection(s, path.Dir(route(target[1:])))
	case !Within(s.Dir, paths[0]), strings.HasPrefix(target, "../") && (strange || !m.isBuiltHere(s)):
		return true // it climbs into a neighbouring site
	}
	// The page itself is served from another folder, or so may be the target.
	isMoved := slices.ContainsFunc(addressesOf(page), func(r string) bool { return strings.Contains(r, "/") })
	return (isMoved || s.Generator == Unknown) && m.namesPage(target)
}

// isSection reports whether a rooted address is that of a folder of the site's own pages.
// Any other part of the domain may be served by something else.
func (m *Map) isSection(s *Site, address string) bool {
	if address == "." || locale.Is(address) {
		return false
	}
	if s.Generator != Unknown {
		return slices.ContainsFunc(rooted(s, "/"+address+"/x"), func(name string) bool { return m.holdsPages(s, path.Dir(name)) })
	}
	return m.isBuiltHere(s) && len(m.routesEnding(s.home, address)) > 0
}

// isBuiltHere is false for pages that may be only a part of a site that is built elsewhere.
func (m *Map) isBuiltHere(s *Site) bool {
	return len(s.Config) > 0 || m.index.File(path.Join(s.home, "package.json")) != nil
}

// isBuiltFromSource reports whether the target's last part names something other than a
// page, such as an example or a data file, of which the site may make one.
func (m *Map) isBuiltFromSource(s *Site, target string) bool {
	return s.Generator == Unknown && slices.ContainsFunc(m.Namesakes(target), func(name string) bool {
		isSection := Within(s.Dir, name) && m.holdsPages(s, name)
		return !IsPage(name) && !IsAsset(name) && !isSection
	})
}

// hasOriginal reports whether a page that is not translated exists in English, on which sites fall back.
func (m *Map) hasOriginal(name string) bool {
	parts := strings.Split(name, "/")
	for i := range len(parts) - 1 {
		above, rest := path.Join(parts[:i]...), path.Join(parts[i+1:]...)
		if locale.Is(parts[i]) && m.index.File(path.Join(above, "en", rest)) != nil {
			return true
		}
	}
	return false
}

// holdsPages reports whether dir is a folder of the site.
func (m *Map) holdsPages(s *Site, dir string) bool {
	_, routed := m.routes()[route(dir)]
	isInside := slices.ContainsFunc(s.Roots, func(root string) bool { return Within(root, dir) })
	return isInside && (routed || m.index.IsDir(dir))
}

// hasDynamicRoute finds a file such as [name].md, which stands for many pages.
func (m *Map) hasDynamicRoute(paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		dir := path.Dir(name)
		return dir != "." && slices.ContainsFunc(m.index.Under(dir), func(f *index.File) bool {
			return strings.HasPrefix(f.Path, dir+"/[") || strings.HasPrefix(f.Path, dir+"/_content.")
		})
	})
}
