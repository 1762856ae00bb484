package docmap

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/syntax"
)

// hasComments reports whether the file is in a language whose doc comments are read.
func hasComments(f *index.File) bool {
	return f != nil && !f.Opaque() && slices.Contains([]syntax.Language{
		syntax.Go, syntax.Python, syntax.JavaScript, syntax.TypeScript, syntax.TSX, syntax.Java, syntax.Rust,
	}, f.Language)
}

// selects reports whether a key of the docs table takes a file that it matches.
func (r *resolver) selects(glob, name string) bool {
	f := r.index.File(name)
	if hasComments(f) {
		return glob == name || asksFor(glob, name) && r.index.AuditsPath(f)
	}
	return isDocument(f) && asksFor(glob, name)
}

// asksFor reports whether a glob that matches a file is meant for its format. Anything but
// Markdown must be asked for by its extension, so that a new format changes no map's meaning.
func asksFor(glob, name string) bool {
	ext := strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")
	spelled := strings.FieldsFunc(strings.ToLower(path.Ext(glob)), func(c rune) bool { return strings.ContainsRune(".{},", c) })
	return ext == "md" || ext == "mdx" || ext == "markdown" || slices.Contains(spelled, ext)
}

// inferComments ties each source file's comments to the package that it is in.
func (r *resolver) inferComments() {
	code := map[string][]string{} // by folder
	manifests := map[string]bool{}
	for _, f := range r.index.Files() {
		if !hasComments(f) || !r.index.AuditsPath(f) {
			continue
		}
		dir := path.Dir(f.Path)
		if code[dir] == nil {
			code[dir] = []string{nearestPackage(r.index, dir, manifests)}
		}
		r.docs[f.Path] = Doc{Path: f.Path, Code: code[dir], Inferred: true}
	}
}

// warnLeftOut says how many of the project's pages the map's table neither lists nor skips.
func (r *resolver) warnLeftOut(file string, own []string) {
	left := slices.DeleteFunc(slices.Clone(own), func(name string) bool {
		_, mentioned := r.skipped[name]
		return mentioned
	})
	const remedy = `add an entry, with "skip" if that is meant`
	switch len(left) {
	case 0:
	case 1:
		r.warn(fmt.Errorf("%s leaves 1 page out of doc-drift, %s; %s", file, left[0], remedy))
	default:
		r.warn(fmt.Errorf("%s leaves %d pages out of doc-drift, such as %s; %s", file, len(left), left[0], remedy))
	}
}

// unread lists the project's documents in formats for which there is no reader.
func unread(x *index.Index) (names []string) {
	for _, f := range x.Files() {
		switch strings.ToLower(path.Ext(f.Path)) {
		case ".org", ".textile", ".rdoc", ".pod", ".tex", ".texi", ".texinfo", ".mediawiki", ".wiki", ".creole", ".qmd", ".rmd",
			".mdoc", ".typ", ".dita", ".docbook", ".dox", ".ronn", ".scd", ".docx", ".odt":
			if x.AuditsPath(f) {
				names = append(names, f.Path)
			}
		}
	}
	return names
}
