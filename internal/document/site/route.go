package site

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/locale"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// route returns the address at which the more inventive generators serve a path: in lower
// case, with no ordering numbers, route groups, extension, locale or index file.
func route(name string) string {
	if IsPage(name) || strings.HasSuffix(name, ".html") {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	var parts []string
	for part := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(name, " ", "-")), "/") {
		if isGroup := strings.HasPrefix(part, "(") && strings.HasSuffix(part, ")"); !isGroup {
			parts = append(parts, unnumbered(part))
		}
	}
	if len(parts) == 0 {
		return "."
	}
	last := parts[len(parts)-1]
	if ext := path.Ext(last); ext != "" && locale.IsCommon(ext[1:]) {
		last = strings.TrimSuffix(last, ext)
	}
	parts[len(parts)-1] = last
	if isIndex(last) {
		parts = parts[:len(parts)-1]
	}
	return path.Clean(strings.Join(parts, "/"))
}

// isIndex reports whether a page of this name is served at its folder's address.
func isIndex(name string) bool {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	return slices.Contains([]string{"index", "_index", "readme", "page", "+page"}, name)
}

// unnumbered turns 02-setup into setup.
func unnumbered(name string) string {
	rest := strings.TrimLeft(name, "0123456789")
	if rest != name && len(rest) > 1 && strings.ContainsRune("-_.", rune(rest[0])) {
		return rest[1:]
	}
	return name
}

// Stem returns what stays of a file's name when it is renumbered or changes its type or case.
func Stem(name string) string {
	base := path.Base(name)
	if ext := path.Ext(base); ext != base {
		base = strings.TrimSuffix(base, ext)
	}
	return unnumbered(strings.ToLower(base))
}

// IsPage reports whether the name is that of a document.
func IsPage(name string) bool { return syntax.LanguageOf(name).IsDocument() }

func isMDX(name string) bool { return strings.HasSuffix(name, ".mdx") }

// IsAsset reports whether target names a file that is served as it is. A dot may
// also be part of a page's name, as in v1.2 or Client.connect.
func IsAsset(target string) bool {
	assets := []string{
		".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".pdf", ".zip", ".mp4", ".webm",
		".txt", ".json", ".xml", ".yml", ".yaml", ".css",
	}
	return slices.Contains(assets, strings.ToLower(path.Ext(target)))
}

// NamesFile reports whether target is the name of a file, rather than an address on a site.
func NamesFile(target string) bool {
	return IsAsset(target) || syntax.LanguageOf(target) != syntax.Unknown
}

// Outside reports whether a clean path leads out of the repository.
func Outside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

// Within reports whether name is dir or lies below it.
func Within(dir, name string) bool {
	return dir == "." && !Outside(name) || name == dir || strings.HasPrefix(name, dir+"/")
}

// mayBeServed reports whether a site may make a page of the file.
func mayBeServed(f *index.File) bool {
	switch path.Ext(f.Path) {
	case ".html", ".rst", ".adoc", ".ipynb", ".mdoc", ".astro", ".njk", ".liquid", ".svx":
		return true
	}
	isComponent := f.Language.IsScript() && (strings.Contains(f.Path, "pages/") || strings.HasSuffix(Stem(f.Path), "page"))
	return f.Language.IsDocument() || isComponent
}

func (m *Map) listRoutes() map[string]*index.File {
	routes := map[string]*index.File{}
	for _, f := range m.index.Files() {
		if !mayBeServed(f) {
			continue
		}
		name := route(strings.TrimSuffix(f.Path, path.Ext(f.Path)))
		// The original speaks for its translations, whose names are longer.
		if old := routes[name]; old == nil || len(f.Path) < len(old.Path) {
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

// routesEnding returns the routes in dir, of pages and of folders, that end with the tail.
func (m *Map) routesEnding(dir, tail string) []string {
	byLast := once(&m.tails, dir, func() map[string][]string {
		byLast, top := map[string][]string{}, route(dir)
		for name := range m.routes() {
			if Within(top, name) {
				byLast[path.Base(name)] = append(byLast[path.Base(name)], name)
			}
		}
		return byLast
	})
	var found []string
	for _, name := range byLast[path.Base(tail)] {
		if strings.HasSuffix("/"+name, "/"+tail) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return found
}

func (m *Map) listPageNames() map[string][]string {
	names := map[string][]string{}
	for name, f := range m.routes() {
		if f != nil {
			words := skeleton(path.Base(name))
			names[words] = append(names[words], name)
		}
	}
	return names
}

// namesPage reports whether some page could be served under the last part of the address.
func (m *Map) namesPage(address string) bool {
	return len(m.pageNames()[skeleton(path.Base(route(address)))]) > 0
}

var postDate = pattern.Lazy(`^\d{4}-\d\d-\d\d[-_]`)

func (m *Map) listDeclared() map[string]*index.File {
	declared := map[string]*index.File{}
	for _, f := range m.documents() {
		for _, address := range addressesOf(f) {
			declared[Stem(address)] = f
		}
		if date := postDate().FindString(path.Base(f.Path)); date != "" { // a blog moves it out of the name
			declared[Stem(path.Base(f.Path)[len(date):])] = f
		}
	}
	return declared
}

func (m *Map) documents() []*index.File {
	return slices.DeleteFunc(slices.Clone(m.index.Files()), func(f *index.File) bool {
		return !f.Language.IsDocument() || f.Opaque()
	})
}

func (m *Map) listStems() map[string][]string {
	names, seen := map[string][]string{}, map[string]bool{".": true}
	for _, f := range m.index.Files() {
		for name := f.Path; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			names[Stem(name)] = append(names[Stem(name)], name)
		}
	}
	return names
}

// Namesakes returns the files and folders that have the [Stem] of name. The caller must not modify them.
func (m *Map) Namesakes(name string) []string { return m.byStem()[Stem(name)] }

// Ending returns the files and folders whose paths end with tail, less any dots and slashes that lead it.
func (m *Map) Ending(tail string) []string {
	tail = path.Join("/", tail)
	var found []string
	for _, name := range m.Namesakes(tail) {
		if strings.HasSuffix("/"+name, tail) {
			found = append(found, name)
		}
	}
	return found
}
