package fragmentation

import (
	"maps"
	"reflect"
	"slices"

	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/syntax"
)

// linkage is the links of one ecosystem, as a session keeps them. It is immutable.
type linkage struct {
	files []*index.File // of the snapshot
	links map[*index.File]*links
}

const linkageName = "links"

// link links the files of an ecosystem other than Go. A session takes the links of its
// last run instead, unless an edit has changed what a file imports, declares or uses.
func (g *graph) link(lang syntax.Language) {
	if g.x.InSession() && g.adopt(index.Kept[linkage](g.x, linkageName, lang.String()), lang) {
		return
	}
	files := g.summarise(g.filesIn(".", lang))
	if lang == syntax.Rust {
		g.linkRust(files)
	} else {
		g.linkModules(files)
	}
	if g.x.InSession() && g.ctx.Err() == nil {
		kept := &linkage{files: g.x.Files(), links: maps.Clone(g.links)}
		maps.DeleteFunc(kept.links, func(f *index.File, _ *links) bool { return ecosystem(f) != lang })
		index.Keep(g.x, linkageName, lang.String(), kept)
	}
}

// adopt reports false if the links may not be those of the graph's snapshot.
func (g *graph) adopt(kept *linkage, lang syntax.Language) bool {
	if kept == nil {
		return false
	}
	edited, isSameListing := g.x.EditedSince(kept.files)
	if !isSameListing || slices.ContainsFunc(edited, func(before *index.File) bool { return !g.keepsTies(before, lang) }) {
		return false
	}
	now := func(files []*index.File) []*index.File {
		same := make([]*index.File, len(files))
		for i, f := range files {
			same[i] = g.x.File(f.Path)
		}
		return same
	}
	for f, old := range kept.links {
		l := g.node(g.x.File(f.Path))
		l.uses, l.users, l.imported, l.pinned = now(old.uses), now(old.users), now(old.imported), old.pinned
		l.names = make(map[*index.File][]string, len(old.names))
		for user, names := range old.names {
			l.names[g.x.File(user.Path)] = names
		}
	}
	return true
}

// keepsTies reports whether an edit leaves the ecosystem's links as they were. Any file but code or a page may be a manifest.
func (g *graph) keepsTies(before *index.File, lang syntax.Language) bool {
	if ecosystem(before) != lang {
		return before.Language.IsCode() || before.Language.IsDocument()
	}
	return reflect.DeepEqual(tiesOf(before), tiesOf(g.x.File(before.Path)))
}

// tiesOf is the part of a file's summary by which it is linked.
func tiesOf(f *index.File) imports.Summary {
	s := summary.Of(f)
	ties := imports.Summary{Imports: slices.Clone(s.Imports), Declares: s.Declares, Uses: s.Uses}
	for i := range ties.Imports {
		ties.Imports[i].Line = 0
	}
	return ties
}
