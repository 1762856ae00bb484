package site

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/glob"
	"audit/internal/locale"
)

// Status is what became of the search for a file or an anchor.
type Status uint8

// The statuses. All but the first two leave the question open.
const (
	Missing    Status = iota
	Found             // it is in the repository
	Unseen            // it may lie outside the repository, behind a link, or among what git ignores
	Configured        // the site's configuration or scripts name it
	Generated         // the site may make it
	Expanded          // a component or macro on the page may make it, though most make none
)

// Destination is where a link, an include or a reference leads.
type Destination struct {
	Status Status
	Path   string      // that was found, or else where it was expected
	File   *index.File // that the reader is shown, if that is known
	Line   int
}

func found(f *index.File) Destination { return Destination{Status: Found, Path: f.Path, File: f} }

// Follow returns where the path of a link leads. It is missing only if it leads nowhere
// on GitHub, on the page's site, and from each page that includes this one.
func (m *Map) Follow(page *index.File, target string) Destination {
	to := m.locate(page, target)
	if to.Status == Found {
		return to
	}
	for _, host := range m.Hosts(page) {
		if there := m.locate(host, target); there.Status != Missing {
			return there
		}
	}
	if to.Status == Missing {
		to.Status = m.supplied(page, target)
	}
	return to
}

// locate looks for the file that target stands for.
func (m *Map) locate(page *index.File, target string) Destination {
	s := m.SiteOf(page)
	paths := m.readings(page, s, target)
	if target == "/" && s.Generator != GitHub {
		return Destination{Status: Found, Path: s.Dir} // a site's first page is seldom all Markdown
	}
	for _, name := range paths {
		if f := m.index.File(name); f != nil {
			return found(f)
		}
	}
	if s.Generator != GitHub && !IsAsset(target) {
		if to := m.locateRoute(page, s, paths, target); to.Status == Found {
			return to
		}
	}
	if i := slices.IndexFunc(paths, m.index.IsDir); i >= 0 {
		if i == 0 && s.Generator != GitHub && strings.HasPrefix(target, "/") {
			return Destination{Status: Found, Path: paths[i]} // the site shows something else there
		}
		return Destination{Status: Found, Path: paths[i], File: m.readme(paths[i])}
	}
	to := Destination{Path: paths[0]}
	if strings.HasPrefix(target, "/") && s.Generator > Unknown {
		to.Path = path.Join(s.Roots[0], target)
	}
	// GitHub reads ../../issues as one of the repository's own pages.
	leaves := Outside(paths[0]) || strings.Contains(target, "../blob/") || strings.Contains(target, "../tree/")
	if leaves && (s.Generator <= Unknown || !NamesFile(target)) || slices.ContainsFunc(paths, m.Hidden) {
		to.Status = Unseen
	}
	return to
}

// readings lists the paths that target may mean, GitHub's reading first.
func (m *Map) readings(page *index.File, s *Site, target string) []string {
	if strings.HasPrefix(target, "/") {
		return rooted(s, target)
	}
	dir := path.Dir(page.Path)
	paths := []string{path.Join(dir, target)}
	servesFolders := s.Generator != GitHub && s.Generator != VitePress && s.Generator != MdBook
	if servesFolders && (!IsPage(target) || s.Generator == Hugo) {
		paths = append(paths, path.Join(strings.TrimSuffix(page.Path, path.Ext(page.Path)), target))
	}
	// A browser starts from the address that the front matter gives the page.
	if address := page.Document().Meta["permalink"]; strings.HasPrefix(address, "/") && s.Generator != GitHub {
		paths = append(paths, path.Join(s.Roots[0], path.Join(path.Dir(address), target)))
	}
	isAddress := !NamesFile(target) || s.Generator == Unknown && strings.HasPrefix(path.Base(page.Path), "index.")
	if (s.Generator == Unknown || s.Generator == Docusaurus) && isIndex(path.Base(page.Path)) && isAddress {
		paths = append(paths, path.Join(dir, "..", target)) // its address may have no slash at the end
	}
	for _, root := range s.Roots {
		if s.Generator > Unknown && !IsPage(target) && Within(root, dir) { // a browser goes no higher than the root
			paths = append(paths, path.Join(root, path.Join("/", strings.TrimPrefix(dir, root), target)))
		}
		switch s.Generator {
		case Docsify:
			paths = append(paths, path.Join(root, path.Join("/", target)))
		case Docusaurus, Hugo:
			paths = append(paths, path.Join(root, target), path.Join(root, strings.TrimPrefix(dir, s.Dir), target))
		}
	}
	if s.Generator == MdBook && path.Base(target) == "index.md" {
		paths = append(paths, path.Join(path.Dir(paths[0]), "README.md"))
	}
	// A README is often shown through a symbolic link at the root.
	if twin := m.index.File(path.Base(page.Path)); twin != nil && twin.Opaque() {
		paths = append(paths, path.Clean(target))
	}
	return paths
}

// rooted reads a path that starts with a slash, which on a site may begin with
// the prefix under which it is served, or with a locale.
func rooted(s *Site, target string) []string {
	const maxPrefix = 2
	paths := []string{path.Join(".", target[1:])}
	for range maxPrefix + 1 {
		for _, root := range s.Roots {
			paths = append(paths, path.Join(root, target))
		}
		prefix, rest, more := strings.Cut(target[1:], "/")
		if !more || rest == "" {
			break // a prefix alone may as well be a generated page
		}
		if s.Generator != Unknown && !s.Mentions("/"+prefix, "'"+prefix+"'", `"`+prefix+`"`) {
			break
		}
		target = "/" + rest
	}
	return paths
}

// locateRoute looks for the page that a site serves at one of the paths.
func (m *Map) locateRoute(page *index.File, s *Site, paths []string, target string) Destination {
	if IsPage(target) && s.Generator != Hugo && s.Generator != Docsify {
		return Destination{} // it names a file, not an address
	}
	servesFileNames := s.Generator == VitePress || s.Generator == MkDocs || s.Generator == Docsify && IsPage(target)
	for _, name := range paths {
		name = strings.TrimSuffix(name, ".html")
		for _, suffix := range []string{".md", ".mdx", "/index.md", "/README.md"} {
			if f := m.index.File(name + suffix); f != nil {
				return found(f)
			}
		}
		if f, ok := m.routes()[route(name)]; f != nil && !servesFileNames {
			return found(f)
		} else if ok && !servesFileNames {
			return Destination{Status: Found, Path: name}
		}
	}
	if servesFileNames || !strings.HasPrefix(target, "/") {
		return Destination{}
	}
	return m.locateByTail(page, s, route(target[1:]))
}

// locateByTail finds a rooted address wherever the site mounts its folders. Of several
// pages that could be served there, it names none as the one that is shown.
func (m *Map) locateByTail(page *index.File, s *Site, address string) Destination {
	routes := m.routesEnding(s.home, address)
	if _, rest, _ := strings.Cut(address, "/"); len(routes) == 0 && strings.Contains(rest, "/") {
		routes = m.routesEnding(s.home, rest)
	}
	if len(routes) == 0 {
		return Destination{}
	}
	f := m.routes()[routes[0]]
	if f == nil {
		return Destination{Status: Found, Path: path.Dir(page.Path)}
	}
	if len(routes) > 1 || !strings.Contains(address, "/") {
		return Destination{Status: Found, Path: f.Path}
	}
	return found(f)
}

// Translated returns the file in the page's own language, to which a site leads the
// reader of guide.zh.md who follows a link to api.md.
func (m *Map) Translated(page, file *index.File) *index.File {
	_, suffix := locale.CutSuffix(strings.TrimSuffix(path.Base(page.Path), path.Ext(page.Path)))
	ext := path.Ext(file.Path)
	stem := strings.TrimSuffix(file.Path, ext)
	twin := m.index.File(stem + suffix + ext)
	// Where every page has a locale, an address without one was taken for any of them.
	if neutral, own := locale.CutSuffix(stem); twin == nil && own != "" && suffix != "" {
		twin = m.index.File(neutral + suffix + ext)
	}
	if twin == nil || twin.Opaque() || m.SiteOf(page).Generator == GitHub {
		return file
	}
	return twin
}

// Alternatives returns the other pages to which the site, unlike GitHub, may take a link that leads to file.
func (m *Map) Alternatives(page, file *index.File, target string) []*index.File {
	s := m.SiteOf(page)
	if s.Generator == GitHub || target == "" {
		return nil
	}
	var others []*index.File
	for _, name := range m.readings(page, s, target) {
		others = append(others, m.index.File(name), m.locateRoute(page, s, []string{name}, target).File)
	}
	if strings.HasPrefix(target, "/") { // it may stay within the reader's language or version
		for _, name := range m.routesEnding(s.home, route(strings.TrimPrefix(file.Path, s.rootOf(file.Path)+"/"))) {
			if f := m.routes()[name]; f != nil && Within(topOf(f.Path, file.Path), page.Path) {
				others = append(others, f)
			}
		}
	}
	return slices.DeleteFunc(others, func(f *index.File) bool {
		// Only Hugo never shows the original to the reader of a translation.
		return f == nil || f == file || !f.Language.IsDocument() || s.Generator == Hugo && m.Translated(page, f) == file
	})
}

// rootOf returns the deepest of the site's roots that holds the path.
func (s *Site) rootOf(name string) string {
	deepest := "."
	for _, root := range s.Roots {
		if Within(root, name) && len(root) > len(deepest) {
			deepest = root
		}
	}
	return deepest
}

// topOf returns what is left of name without the end that it shares with other.
func topOf(name, other string) string {
	for name != "." && path.Base(name) == path.Base(other) {
		name, other = path.Dir(name), path.Dir(other)
	}
	return name
}

func (m *Map) readme(dir string) *index.File {
	for _, name := range []string{"README.md", "readme.md", "Readme.md"} {
		if f := m.index.File(path.Join(dir, name)); f != nil {
			return f
		}
	}
	return nil
}

// Hidden reports whether the path may exist out of the snapshot's sight: behind a
// symbolic link, in a submodule, or as build output that git ignores.
func (m *Map) Hidden(name string) bool {
	if Outside(name) || path.IsAbs(name) {
		return false
	}
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		if f := m.index.File(dir); f != nil && f.Opaque() {
			return true
		}
		rules := m.index.File(path.Join(dir, ".gitignore"))
		if rules == nil || rules.Opaque() {
			continue
		}
		ignored := once(&m.ignores, dir, func() glob.Ignore { return glob.ParseIgnore(string(rules.Text())) })
		rest := strings.TrimPrefix(name, dir+"/")
		page := strings.TrimSuffix(rest, ".html")
		if ignored.Covers(rest) || !NamesFile(rest) && slices.ContainsFunc([]string{page + ".md", page + ".mdx", page + ".rst"}, ignored.Covers) {
			return true
		}
	}
	return false
}
