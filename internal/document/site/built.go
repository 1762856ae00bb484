package site

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/glob"
	"audit/internal/pattern"
)

// The signs that a build makes a file or an address which the repository lacks.

// isPlain is false for a target that a generator has to work out: a pattern, a variable, a name
// with a scheme such as virtual:, or one of docutils' own files, which stand in angle brackets.
func isPlain(target string) bool {
	return !strings.ContainsAny(target, "{}*?[:\n\\") && !strings.HasSuffix(target, ">")
}

// isMade reports whether a step of the site's build copies a file to the path, or converts one that lies there.
func (m *Map) isMade(s *Site, name string) bool {
	return s.Generator != GitHub && m.isCopied(s, name) || len(s.Config) > 0 && m.hasSource(name)
}

// isCopied reports whether a script copies a file of this name, or a folder above it, into its place.
func (m *Map) isCopied(s *Site, name string) bool {
	for ; name != "." && !Outside(name) && !m.index.IsDir(name); name = path.Dir(name) {
		base := path.Base(name)
		if len(m.Ending(base)) == 0 {
			continue
		}
		into := []string{path.Base(path.Dir(name))}
		if path.Dir(name) == s.home {
			into = append(into, ".")
		}
		for _, folder := range into {
			if m.spells(s.home, asCopy, folder+"/"+base) || m.spells(s.home, asCopy, folder+"/*"+path.Ext(base)) {
				return true
			}
		}
	}
	return false
}

var copyCommand = pattern.Lazy(`(?:^|[\s"'@(])(?:cp|mv|ln|rsync) +([^;&|#\n]+)`)

// readCopies notes where the line's commands put their files, as in "cp tutorial/intro.md docs/".
func (named mentions) readCopies(line []byte) {
	isInLine := func(word string) bool { return bytes.Contains(line, []byte(word)) }
	if !slices.ContainsFunc([]string{"cp ", "mv ", "ln ", "rsync "}, isInLine) {
		return
	}
	for _, match := range copyCommand().FindAllSubmatch(line, -1) {
		words := strings.FieldsFunc(string(match[1]), func(c rune) bool { return c <= ' ' || strings.ContainsRune(`"',`, c) })
		for i := range len(words) - 1 {
			named[asCopy+path.Base(words[len(words)-1])+"/"+path.Base(words[i])] = true
		}
	}
}

// hasSource reports whether the folder has what the file is made from: a template, as
// usage.md.j2 is, or a diagram, a style sheet or a page in a format that builds convert.
func (m *Map) hasSource(name string) bool {
	var sources []string
	switch path.Ext(name) {
	case ".svg", ".png", ".pdf":
		sources = []string{".dot", ".gv", ".puml", ".plantuml", ".mmd", ".d2", ".drawio", ".tex"}
	case ".css":
		sources = []string{".scss", ".sass", ".less"}
	case ".md":
		sources = []string{".Rmd", ".qmd"}
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	isTemplate := func(ext string) bool { return m.index.File(name+ext) != nil }
	isSource := func(ext string) bool { return m.index.File(stem+ext) != nil }
	return slices.ContainsFunc([]string{".in", ".j2", ".jinja", ".tmpl", ".tpl", ".template"}, isTemplate) ||
		slices.ContainsFunc(sources, isSource)
}

// isDerived reports whether the name lengthens that of a page beside it which the site's
// configuration takes in, as "NEWS (links).rst" does that of NEWS.rst.
func (m *Map) isDerived(s *Site, name string) bool {
	base := path.Base(name)
	end := strings.IndexAny(base, " ._-")
	if end <= 0 || !IsPage(name) || s.Generator != Sphinx { // the others list pages in their navigation
		return false
	}
	source := base[:end] + path.Ext(base)
	return m.index.File(path.Join(path.Dir(name), source)) != nil && s.Mentions(source)
}

var ownFile = pattern.Lazy(`^(?:sitemap|feed|rss|atom)[\w-]*\.xml$|^llms[\w-]*\.txt$`)

// isOutput reports whether the target names what generators write for every site.
func (m *Map) isOutput(target string) bool {
	isOwnFolder := func(part string) bool {
		return slices.Contains([]string{"_sources", "_images", "_downloads", "_attachments"}, part) && len(m.Ending(part)) == 0
	}
	return ownFile().MatchString(path.Base(target)) || slices.ContainsFunc(strings.Split(target, "/"), isOwnFolder)
}

// isRewired reports whether a plugin of MkDocs may lead the link to a file that lies elsewhere.
func (m *Map) isRewired(s *Site, target, wanted string) bool {
	if s.Generator != MkDocs {
		return false
	}
	if s.Mentions("jupyter") && m.index.File(strings.TrimSuffix(wanted, ".md")+".py") != nil {
		return true
	}
	findsByName := s.Mentions("autolinks", "ezlinks", "roamlinks") && !strings.HasPrefix(target, ".")
	leavesFolders := !Within(s.Dir, wanted) || !m.index.IsDir(path.Dir(wanted))
	joinsSites := func(other *Site) bool { return other.Mentions("!include") }
	isJoined := leavesFolders && slices.ContainsFunc(m.Configured(MkDocs), joinsSites)
	return findsByName && len(m.Ending(target)) > 0 || isJoined && len(m.Ending(path.Base(target))) > 0
}

// listing is the address of a page that lists others, or of the docs that are not yet released.
var listing = pattern.Lazy(`(?:^|/)(?:(?:tags|categories|authors)(?:/[^/]+)?|archive|next|page/\d+)/?$`)

// isRespelt reports whether a page has one of the addresses but for its separators. Generators
// part words in their own ways: sortBy.md may be served as sort-by, and v1.2.md as v12.
func (m *Map) isRespelt(s *Site, paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		wanted := lastTwo(route(name))
		return slices.ContainsFunc(m.pageNames()[skeleton(path.Base(wanted))], func(address string) bool {
			own := lastTwo(address)
			// Hugo drops punctuation, but leaves dashes and underscores as they are.
			mayDiffer := s.Generator == Unknown || s.Generator == Hugo && strings.ContainsAny(own, "?!'’,&():")
			return mayDiffer && own != wanted && skeleton(own) == skeleton(wanted) && Within(route(s.home), address)
		})
	})
}

// isIgnoredRoute reports whether git ignores what would be served at the address, in whatever letter case.
func (m *Map) isIgnoredRoute(name string) bool {
	type anyCase struct{ rules *index.File }
	return slices.ContainsFunc(m.Ending(".gitignore"), func(file string) bool {
		rules := m.index.File(file)
		rest, isBelow := strings.CutPrefix(route(name), route(path.Dir(file))+"/")
		if !isBelow || rules == nil || rules.Opaque() {
			return false
		}
		ignored := once(&m.ignores, anyCase{rules}, func() glob.Ignore {
			return glob.ParseIgnore(strings.ToLower(string(rules.Text())))
		})
		return ignored.Covers(rest) || ignored.Covers(rest+".md")
	})
}
