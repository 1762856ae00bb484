package site

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/syntax"
)

// Included returns the file that one of the page's includes takes in.
func (m *Map) Included(page *index.File, inc document.Include) Destination {
	to := m.locateIncluded(page, inc)
	if to.Status != Missing {
		return to
	}
	for _, host := range m.Hosts(page) {
		if there := m.locateIncluded(host, inc); there.Status != Missing {
			return there
		}
	}
	if inc.Optional || !isPlain(to.Path) {
		to.Status = Generated
	}
	if inc.Syntax == "include::" && len(m.Hosts(page)) == 0 && m.liesAbove(page, inc.Target) {
		to.Status = Generated // the build chooses the folder from which a main file's includes start
	}
	// A script that names a source file is more likely to test it than to write it.
	s := m.SiteOf(page)
	mayBeWritten := !m.index.IsDir(path.Dir(to.Path)) || IsPage(to.Path) || !NamesFile(to.Path)
	if mayBeWritten && s.Generator != GitHub && m.isMentioned(s, to.Path, true) || m.isMade(s, to.Path) || m.isDerived(s, to.Path) {
		to.Status = Configured
	}
	return to
}

// liesAbove reports whether the target leads to a file from a folder above the page's.
func (m *Map) liesAbove(page *index.File, target string) bool {
	return hasAbove(m.index, path.Dir(page.Path), target)
}

func (m *Map) locateIncluded(page *index.File, inc document.Include) Destination {
	if inc.Syntax == ":include" {
		inc.Target, _, _ = strings.Cut(inc.Target, "#")
	}
	inc.Target = m.withAttribute(page, inc.Target)
	target := inc.Target
	if strings.ContainsAny(target, "{}*") || strings.Contains(target, "://") {
		return Destination{Status: Generated, Path: target}
	}
	if component := m.componentOf(page); component != "" && strings.ContainsAny(target, "$:") {
		return m.locateResource(page, component, "pages", target)
	}
	paths, anywhere := m.SiteOf(page).includeReadings(page, inc)
	if anywhere {
		paths = append(paths, m.Ending(withoutAlias(target))...)
	}
	return m.first(paths)
}

// withAttribute fills in the attribute with which an AsciiDoc path starts, if the page sets it to
// a folder that exists. Any other value is one that the build overrides.
func (m *Map) withAttribute(page *index.File, target string) string {
	reference, rest, ok := strings.Cut(target, "}/")
	name, isReference := strings.CutPrefix(reference, "{")
	if !ok || !isReference || page.Language != syntax.AsciiDoc {
		return target
	}
	folder := page.Document().Meta[name]
	if folder == "" || path.IsAbs(folder) || !m.index.IsDir(path.Join(path.Dir(page.Path), folder)) {
		return target
	}
	return path.Join(folder, rest)
}

// first returns the first of the paths that exists.
func (m *Map) first(paths []string) Destination {
	for _, name := range paths {
		if f := m.index.File(name); f != nil {
			return found(f)
		}
	}
	if i := slices.IndexFunc(paths, m.index.IsDir); i >= 0 {
		return Destination{Status: Found, Path: paths[i]}
	}
	if Outside(paths[0]) || slices.ContainsFunc(paths, m.Hidden) {
		return Destination{Status: Unseen, Path: paths[0]}
	}
	// The likeliest is the first whose folder exists.
	i := slices.IndexFunc(paths, func(name string) bool { return m.index.IsDir(path.Dir(name)) })
	return Destination{Path: paths[max(i, 0)]}
}

// includeReadings lists the paths that an include may mean. Anywhere says that a setting chooses its base.
func (s *Site) includeReadings(page *index.File, inc document.Include) (paths []string, anywhere bool) {
	target := withoutAlias(inc.Target)
	fromPage, fromHome := path.Join(path.Dir(page.Path), target), path.Join(s.home, target)
	if target != inc.Target || strings.HasPrefix(target, "/") {
		return append(below(".", s.rootOf(page.Path)+"/"+target, "./"+target), fromHome), s.Generator <= Unknown || target != inc.Target
	}
	switch inc.Syntax {
	case "#include", "@include", "literalinclude", "mdinclude", "include::", "include_relative":
		return []string{fromPage}, false
	case "include": // Sphinx starts from the page, and a template engine from a folder of its own
		return []string{fromPage}, s.Generator != Sphinx
	case "<<<", "@", "import":
		return []string{fromPage, fromHome, path.Clean(target)}, false
	}
	return []string{fromHome, fromPage, path.Clean(target)}, true
}

// withoutAlias drops what stands for the project's root, as in @/, @site/ and <rootDir>/.
func withoutAlias(target string) string {
	if first, rest, more := strings.Cut(target, "/"); more && first != "" && strings.ContainsAny(first[:1], "@#~<") {
		return rest
	}
	return target
}

// HasRegion reports whether the file has the part that an include asks for.
func HasRegion(f *index.File, inc document.Include) bool {
	text, name := f.Text(), regexp.QuoteMeta(inc.Region)
	marker := ""
	switch inc.Syntax {
	case "#include":
		marker = `ANCHOR:\s*`
	case "--8<--":
		marker = `\[\s*start\s*:\s*`
	case "include::":
		marker = `tag::`
	case "<<<", "@include":
		marker = `(?i:region)\s+`
	}
	if marker == "" {
		// It is a piece of text, or an object such as Client.close.
		member := strings.TrimPrefix(path.Ext(inc.Region), ".")
		isMember := member != "" && (bytes.Contains(text, []byte(member+"(")) || bytes.Contains(text, []byte("class "+member)))
		return isMember || bytes.Contains(text, []byte(unquoted(inc.Region)))
	}
	if marked, err := regexp.Match(marker+name+`(?:[^\w-]|-->|$)`, text); marked || err != nil {
		return true
	}
	return f.Language.IsDocument() && listAnchors(f, VitePress).has(inc.Region) // VitePress takes in a section by its anchor
}

// unquoted reads an option of MyST, which is a scalar of YAML.
func unquoted(value string) string {
	var text string
	if strings.IndexAny(value, `"'`) == 0 && yaml.Unmarshal([]byte(value), &text) == nil {
		return text
	}
	return strings.Trim(value, `"'`)
}

// inclusions are the pages that take in each page.
type inclusions map[*index.File][]*index.File

// partsOf returns the pages that this one takes in, and whether all were found.
func (m *Map) partsOf(page *index.File) (parts []*index.File, complete bool) {
	complete = true
	includes := slices.Clone(page.Document().Includes)
	for _, link := range page.Document().Links {
		if link.Kind == document.Tag && IsPage(link.Target) && strings.Contains(page.Lines(link.Line, link.Line), "<embed") {
			includes = append(includes, document.Include{Target: link.Target})
		}
	}
	certain := len(includes) // an attribute may name a page for another purpose
	for _, value := range page.Document().NearHeadings {
		if value.Kind == document.Attribute && IsPage(value.Text) { // as in <Snippet file="setup.mdx" />
			includes = append(includes, document.Include{Target: value.Text})
		}
	}
	parts = m.originalsOf(page)
	for i, inc := range includes {
		if inc.Code || inc.Syntax == "@" {
			continue
		}
		if inc.Syntax == "" && m.index.File(path.Join(path.Dir(page.Path), inc.Target)) != nil {
			inc.Syntax = "include"
		}
		switch part := m.locateIncluded(page, inc).File; {
		case part == nil || part.Opaque() || !part.Language.IsDocument():
			complete = complete && (i >= certain || inc.Syntax == "liquid")
		case part != page:
			parts = append(parts, part)
		}
	}
	return parts, complete
}

// originalsOf returns the namesakes that the page's front matter names. The build starts from their text.
func (m *Map) originalsOf(page *index.File) []*index.File {
	var names []string
	for _, value := range page.Document().Meta {
		if strings.HasSuffix(value, "/"+path.Base(page.Path)) {
			names = append(names, value)
		}
	}
	slices.Sort(names)
	var originals []*index.File
	for _, name := range names {
		if f := m.index.File(name); f != nil && f != page && !f.Opaque() {
			originals = append(originals, f)
		}
	}
	return originals
}

func (m *Map) listInclusions() inclusions {
	hosts := inclusions{}
	for _, page := range m.documents() {
		parts, _ := m.partsOf(page)
		for _, part := range parts {
			hosts[part] = append(hosts[part], page)
		}
	}
	return hosts
}

// Hosts returns the pages in which this one is read, directly or through others.
func (m *Map) Hosts(page *index.File) []*index.File {
	return reach([]*index.File{page}, func(f *index.File) []*index.File { return m.parts()[f] })[1:]
}

// Whole returns the page and all that is read together with it: its parts, its hosts, and theirs.
func (m *Map) Whole(page *index.File) []*index.File {
	return reach(append([]*index.File{page}, m.Hosts(page)...), func(f *index.File) []*index.File {
		parts, _ := m.partsOf(f)
		return parts
	})
}

// reach returns the files and all that next leads to from them, each once.
func reach(files []*index.File, next func(*index.File) []*index.File) []*index.File {
	seen := map[*index.File]bool{}
	for _, f := range files {
		seen[f] = true
	}
	for i := 0; i < len(files); i++ {
		for _, f := range next(files[i]) {
			if !seen[f] {
				seen[f], files = true, append(files, f)
			}
		}
	}
	return files
}
