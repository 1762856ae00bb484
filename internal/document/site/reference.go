package site

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/document"
)

// Page returns the page that a reference of the markup's own names. The target has no fragment.
func (m *Map) Page(page *index.File, role, target string) Destination {
	if strings.ContainsAny(target, "{}*") || strings.Contains(target, "://") {
		return Destination{Status: Generated, Path: target}
	}
	s := m.SiteOf(page)
	var to Destination
	switch component := m.componentOf(page); {
	case role == "nav" && strings.HasPrefix(target, "/"), (role == "xref" || role == "<<") && path.Ext(target) == ".html":
		return Destination{Status: Unseen, Path: target} // an address, which is passed on as it is
	case role == "nav":
		s = m.configuredWith(page)
		to = m.first([]string{path.Join(s.Dir, target)})
		if to.Status == Missing && (m.isMounted(page, s, target) || s.Mentions("gen-files", "multirepo")) {
			to.Status = Generated
		}
	case component != "":
		to = m.locateResource(page, component, "pages", target)
	case role == "ref" || role == "relref":
		return m.locateContent(page, s, target)
	case role == "xref" || role == "<<":
		to = m.fromHosts(page, target, "", ".adoc")
	default:
		to = m.locateSphinxPage(page, s, target)
		// Intersphinx may supply a page too, and that is likely if the manual has no such folder.
		if to.Status == Missing && role == "doc" && s.Mentions("intersphinx") && !m.index.IsDir(path.Dir(to.Path)) {
			to.Status = Unseen
		}
	}
	if to.Status == Missing && !isPlain(to.Path) {
		to.Status = Generated
	}
	if to.Status == Missing && m.isMentioned(s, to.Path, true) {
		to.Status = Configured
	}
	return to
}

// configuredWith returns the site that the file configures.
func (m *Map) configuredWith(config *index.File) *Site {
	for _, s := range m.sites {
		if slices.Contains(s.Config, config) {
			return s
		}
	}
	return m.SiteOf(config)
}

// fromHosts looks for the target, with each of the extensions, from the page and from those that include it.
func (m *Map) fromHosts(page *index.File, target string, extensions ...string) Destination {
	from := func(host *index.File) Destination {
		dir := path.Dir(host.Path)
		if strings.HasPrefix(target, "/") {
			dir = m.SiteOf(host).Dir
		}
		var paths []string
		for _, ext := range extensions {
			paths = append(paths, path.Join(dir, target)+ext)
		}
		return m.first(paths)
	}
	to := from(page)
	if to.Status != Missing {
		return to
	}
	for _, host := range m.Hosts(page) {
		if there := from(host); there.Status != Missing {
			return there
		}
	}
	return to
}

func (m *Map) locateSphinxPage(page *index.File, s *Site, target string) Destination {
	if target == "self" || isSphinxIndex(target) || strings.Contains(target, ":") { // as in python:tutorial/index
		return Destination{Status: Generated, Path: target}
	}
	to := m.fromHosts(page, target, path.Ext(page.Path), "", ".rst", ".md", ".ipynb", ".txt", ".py")
	if to.Status != Missing {
		return to
	}
	for _, name := range m.Namesakes(to.Path) { // source_suffix may add any type
		ext := path.Ext(name)
		isBeside := name == path.Join(path.Dir(to.Path), path.Base(target)+ext)
		if f := m.index.File(name); f != nil && isBeside && s.Mentions(`"`+ext+`"`, "'"+ext+"'") {
			return found(f)
		}
	}
	writesPages := s.Mentions("autoapi", "apidoc", "autosummary", "gallery", "autodoc2", "exhale", "nbsphinx_link")
	switch {
	case s.Generator != Sphinx:
		to.Status = Unseen // the manual is built somewhere else
	case writesPages && (!m.index.IsDir(path.Dir(to.Path)) || strings.Contains(Stem(to.Path), ".") || Stem(to.Path) == "modules"):
		to.Status = Generated
	}
	return to
}

func isSphinxIndex(name string) bool {
	return slices.Contains([]string{"genindex", "modindex", "py-modindex", "search"}, strings.TrimPrefix(name, "/"))
}

// locateContent follows Hugo's ref, which finds a page by the end of its path.
func (m *Map) locateContent(page *index.File, s *Site, target string) Destination {
	to := m.locate(page, target)
	if to.Status != Missing {
		return to
	}
	switch routes := m.routesEnding(s.home, route(path.Join("/", target)[1:])); {
	case len(routes) > 0:
		return Destination{Status: Found, Path: path.Dir(page.Path)}
	case s.Generator != Hugo:
		to.Status = Unseen
	case s.Mentions("mounts", "imports") && !m.index.IsDir(path.Dir(to.Path)), m.hasDynamicRoute([]string{to.Path}):
		to.Status = Generated
	case listing().MatchString(target):
		to.Status = Generated
	case m.isIgnoredRoute(to.Path):
		to.Status = Unseen
	}
	return to
}

// componentOf returns the folder of the Antora component to which the page belongs, if any.
func (m *Map) componentOf(page *index.File) string {
	dir, _, inModule := strings.Cut("/"+page.Path, "/modules/")
	if dir = path.Join(".", dir); inModule && m.index.File(path.Join(dir, "antora.yml")) != nil {
		return dir
	}
	return ""
}

// locateResource follows one of Antora's ids, version@component:module:family$path.
func (m *Map) locateResource(page *index.File, component, family, id string) Destination {
	coordinates := strings.Split(id, ":")
	if len(coordinates) > 2 || strings.Contains(id, "@") {
		return Destination{Status: Unseen, Path: id}
	}
	modules := path.Join(component, "modules")
	module, _, _ := strings.Cut(strings.TrimPrefix(page.Path, modules+"/"), "/")
	if len(coordinates) == 2 {
		module = coordinates[0]
	}
	name := coordinates[len(coordinates)-1]
	if named, rest, ok := strings.Cut(name, "$"); ok {
		family, name = named+"s", rest
	}
	home := path.Join(modules, module)
	wanted := path.Join(home, family, name)
	to := m.first([]string{wanted, wanted + ".adoc", path.Join(home, "assets", family, name), path.Join(path.Dir(page.Path), name)})
	// A component may be spread over repositories, and its build may add files.
	if to.Status == Missing && (!m.index.IsDir(path.Join(home, family)) || family != "pages" && !m.index.IsDir(path.Dir(wanted))) {
		to.Status = Unseen
	}
	if to.Status == Missing && (family != "pages" && m.SiteOf(page).Mentions("collector") || m.hasPageAlias(modules, name)) {
		to.Status = Configured
	}
	return to
}

// hasPageAlias reports whether one of a component's pages also answers to the name.
func (m *Map) hasPageAlias(modules, name string) bool {
	return slices.ContainsFunc(m.index.Under(modules), func(f *index.File) bool {
		if !f.Language.IsDocument() || f.Opaque() {
			return false
		}
		aliases := strings.FieldsFunc(f.Document().Meta["page-aliases"], func(c rune) bool { return strings.ContainsRune(", :", c) })
		return slices.Contains(aliases, name)
	})
}

// Image returns the file that an image in AsciiDoc shows. An attribute, which the build
// may set, chooses its folder.
func (m *Map) Image(page *index.File, target string) Destination {
	if component := m.componentOf(page); component != "" {
		return m.locateResource(page, component, "images", target)
	}
	wanted := path.Join(path.Dir(page.Path), page.Document().Meta["imagesdir"], target)
	if strings.ContainsAny(wanted, "{:") {
		return Destination{Status: Unseen, Path: target}
	}
	return m.first(append([]string{wanted}, m.Ending(target)...))
}

// Label returns the page that defines one of Sphinx's labels, which all pages share.
func (m *Map) Label(page *index.File, label string) Destination {
	label = normalLabel(label)
	if to, ok := m.labels()[label]; ok {
		return to
	}
	manuals := m.Configured(Sphinx)
	if len(manuals) == 0 || isSphinxIndex(label) {
		return Destination{Status: Unseen}
	}
	if s := m.SiteOf(page); s.Generator == Sphinx {
		manuals = []*Site{s}
	}
	_, title, prefixed := strings.Cut(label, ":")
	if !prefixed {
		title = label
	}
	for _, s := range manuals {
		if pages := m.headings()[skeleton(title)]; len(pages) > 0 && s.Mentions("autosectionlabel", "heading_anchors") {
			return found(pages[0])
		}
		if prefixed && s.Mentions("intersphinx") || strings.HasPrefix(label, "sphx_glr_") {
			return Destination{Status: Unseen}
		}
	}
	return Destination{}
}

// MayDefine reports whether a page spells the label as a definition does, in a place where none is
// read: a table's cell, running text, or the attributes and options of MyST.
func (m *Map) MayDefine(label string) bool {
	name := regexp.QuoteMeta(label)
	forms := []string{
		`\.\. _` + name + ":",
		"_`" + name + "`",
		`\b(?:name|label): +["']?` + name + `["']?$`,
		`\{[^{}\n]*#` + name + `[ }]`,
	}
	definition, err := regexp.Compile("(?m)" + strings.Join(forms, "|"))
	return err == nil && slices.ContainsFunc(m.documents(), func(f *index.File) bool { return definition.Match(f.LinesWith(label)) })
}

// BorrowsLabels reports whether intersphinx may supply labels that no page defines.
func (m *Map) BorrowsLabels() bool {
	return slices.ContainsFunc(m.Configured(Sphinx), func(s *Site) bool { return s.Mentions("intersphinx") })
}

// Labels returns the labels that the repository's pages define, in order.
func (m *Map) Labels() []string { return slices.Sorted(maps.Keys(m.labels())) }

func normalLabel(label string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(label, `\`, "")), " "))
}

func (m *Map) listLabels() map[string]Destination {
	labels := map[string]Destination{}
	for _, f := range m.documents() {
		for _, label := range f.Document().Labels {
			labels[normalLabel(label.Name)] = Destination{Found, f.Path, f, label.Line}
		}
		for _, b := range f.Document().Blocks {
			if b.Kind == document.Heading && b.ID != "" {
				labels[normalLabel(b.ID)] = Destination{Found, f.Path, f, b.Line}
			}
		}
	}
	return labels
}
