package fragmentation

import (
	"context"
	"slices"

	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/lang/languages"
	"audit/internal/lang/python"
	"audit/internal/lang/rust"
	"audit/internal/modules"
	"audit/internal/parallel"
	"audit/internal/syntax"
)

var summary = index.Fact[imports.Summary]{
	Name:    "imports",
	Compute: func(f *index.File) (imports.Summary, error) { return languages.Summarise(f.Language, f.Text()), nil },
}

// links tie one file to the others.
type links struct {
	uses, users []*index.File // with re-exports seen through; distinct
	imported    []*index.File // as written
	// names holds what a user calls the things that it takes from this file.
	names map[*index.File][]string
	// pinned, if not empty, is why the way in which the file is imported keeps it apart.
	pinned string
}

// graph links the files of a snapshot as they are asked for. It is not safe for concurrent use.
type graph struct {
	limitsAt func(*index.File) limits
	ctx      context.Context
	x        *index.Index
	modules  *modules.Resolver
	python   *python.Paths
	rust     *rust.Paths

	links      map[*index.File]*links
	edges      map[[2]*index.File]bool
	linked     map[syntax.Language]bool
	folders    map[string][]*index.File
	satellites map[*index.File]map[*index.File]string // see satellitesOf
	habits     map[string]bool                        // see keepsOnePerFile
	goLinks
}

func newGraph(ctx context.Context, x *index.Index, limitsAt func(*index.File) limits) *graph {
	return &graph{
		limitsAt: limitsAt, ctx: ctx, x: x, modules: modules.Of(x), python: python.PathsOf(x), rust: rust.PathsOf(x),
		links: map[*index.File]*links{}, edges: map[[2]*index.File]bool{}, linked: map[syntax.Language]bool{},
		folders: map[string][]*index.File{}, satellites: map[*index.File]map[*index.File]string{},
		habits: map[string]bool{},
		goLinks: goLinks{
			linkedDirs: map[string]bool{}, dirs: map[string]string{}, soleFiles: map[string]*index.File{},
			importers: map[string]map[string][]*index.File{},
		},
	}
}

// ecosystem returns one language for all those whose files can import each other.
func ecosystem(f *index.File) syntax.Language {
	if f.Language.IsScript() {
		return syntax.TypeScript
	}
	return f.Language
}

func (g *graph) audits(f *index.File) bool { return languages.Summarises(f.Language) && g.x.Audits(f) }

// isSmall reports whether f is short enough to be a satellite.
func (g *graph) isSmall(f *index.File) bool { return summary.Of(f).Lines <= g.limitsAt(f).satellite }

// isTiny reports whether f is short enough to be worth merging.
func (g *graph) isTiny(f *index.File) bool { return summary.Of(f).Body <= g.limitsAt(f).tiny }

func (g *graph) isTest(f *index.File) bool { return g.x.Traits(f)&index.Test != 0 }

// filesIn returns the files of an ecosystem in dir and below it.
func (g *graph) filesIn(dir string, lang syntax.Language) []*index.File {
	return slices.DeleteFunc(slices.Clone(g.x.Under(dir)), func(f *index.File) bool { return ecosystem(f) != lang || f.Opaque() })
}

// folder returns the source files that lie directly in dir.
func (g *graph) folder(dir string) []*index.File {
	files, ok := g.folders[dir]
	if !ok {
		for _, f := range g.x.Under(dir) {
			if languages.Summarises(f.Language) && !f.Opaque() && dirOf(f) == dir {
				files = append(files, f)
			}
		}
		g.folders[dir] = files
	}
	return files
}

// summarise computes the summaries on all cores. Once the context has ended it
// returns no files, so that linking stops; the run then reports the error.
func (g *graph) summarise(files []*index.File) []*index.File {
	if parallel.Range(g.ctx, len(files), func(i int) { summary.Of(files[i]) }) != nil {
		return nil
	}
	return files
}

// linksOf returns f's links. Those of Go lack the importers of its package; see usersOf.
func (g *graph) linksOf(f *index.File) *links {
	switch lang := ecosystem(f); {
	case lang == syntax.Go:
		g.linkGoPackage(dirOf(f))
	case !g.linked[lang]:
		g.linked[lang] = true
		g.link(lang)
	}
	return g.node(f)
}

func (g *graph) usersOf(f *index.File) []*index.File {
	if f.Language == syntax.Go {
		g.linkGoImporters(f)
	}
	return g.linksOf(f).users
}

func (g *graph) node(f *index.File) *links {
	if g.links[f] == nil {
		g.links[f] = &links{}
	}
	return g.links[f]
}

// use records that user takes something from f and knows it by these names.
func (g *graph) use(user, f *index.File, names ...string) {
	if user == f {
		return
	}
	to := g.node(f)
	if edge := [2]*index.File{user, f}; !g.edges[edge] {
		g.edges[edge] = true
		g.node(user).uses = append(g.node(user).uses, f)
		to.users = append(to.users, user)
	}
	if to.names == nil {
		to.names = map[*index.File][]string{}
	}
	to.names[user] = append(to.names[user], names...)
}

// pin keeps f apart, unless an earlier reason does.
func (g *graph) pin(f *index.File, why string) {
	if n := g.node(f); n.pinned == "" {
		n.pinned = why
	}
}

// imports records an import statement as it is written.
func (g *graph) imports(user, f *index.File, mode imports.Mode) {
	g.node(user).imported = append(g.node(user).imported, f)
	switch {
	case mode&imports.Lazy != 0 && !g.isTest(user):
		g.pin(f, loadedApart)
	case mode&imports.Effect != 0:
		g.pin(f, runForEffect)
	}
}

// consumerOf returns the one file that uses f if f is a satellite, or nil. Tests
// of other code are no consumers; tested tells whether there are any.
func (g *graph) consumerOf(f *index.File) (consumer *index.File, tested bool) {
	if summary.Of(f).Lines == 0 || !g.isSmall(f) || !g.audits(f) {
		return nil, false
	}
	for _, user := range g.usersOf(f) {
		switch {
		case g.isTest(user) && !g.isTest(f):
			tested = true
		case consumer != nil:
			return nil, tested
		default:
			consumer = user
		}
	}
	return consumer, tested
}
