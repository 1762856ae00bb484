package examples

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang/java"
	"audit/internal/lang/python"
	"audit/internal/lang/rust"
	"audit/internal/lang/use"
	"audit/internal/modules"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// View is what a page's examples tell of the names on it. It comes from their tokens
// alone, so it costs no parse and covers every language of the lexer.
type View struct {
	examples  []example
	declared  map[string]bool
	overrides map[string]bool
	imports   map[string]string // of other packages: where each name comes from
	ours      map[string]bool   // names imported from the repository
	local     map[string]bool   // and those from a file beside the example
	variables map[string][]use.Variable
	roots     map[place][]string
}

// place is a name on a line of the page.
type place struct {
	line int
	name string
}

// example is a block of code in a known language.
type example struct {
	*document.Block
	use.Outline
	language  syntax.Language
	line      int // the page's line for its first
	inComment bool
}

// ViewOf returns the page's view.
func ViewOf(page *claim.Page) *View { return claim.Once(page, readView) }

func readView(page *claim.Page) *View {
	v := &View{
		declared: map[string]bool{}, overrides: map[string]bool{}, imports: map[string]string{}, ours: map[string]bool{},
		local: map[string]bool{}, variables: map[string][]use.Variable{}, roots: map[place][]string{},
	}
	blocks := page.Document().Blocks
	for i := range blocks {
		b := &blocks[i]
		if language := LanguageOf(page, b); language.IsCode() {
			e := example{Block: b, Outline: use.OutlineOf(language, b.Text), language: language, line: b.TextLine(0)}
			e.inComment = page.File.Language.IsCode()
			v.add(page.Index, e)
		}
	}
	return v
}

func (v *View) add(x *index.Index, e example) {
	v.examples = append(v.examples, e)
	for _, name := range e.Declared {
		v.declared[name] = true
	}
	for _, name := range e.Overrides {
		v.overrides[name] = true
	}
	for _, i := range e.Imports {
		switch {
		case strings.HasPrefix(i.From, "."): // a file of the reader's, or ours in a contributor's guide
			v.local[i.Name] = strings.Trim(i.From, "./") != ""
		case isOurs(x, e.language, i.From):
			v.ours[i.Name] = true
		default:
			v.imports[i.Name] = i.From
		}
	}
	for _, variable := range e.Variables {
		variable.Line += e.line - 1
		v.variables[variable.Name] = append(v.variables[variable.Name], variable)
	}
	for _, a := range e.Accesses {
		at := place{a.Line + e.line - 1, a.Name}
		v.roots[at] = append(v.roots[at], a.Root)
	}
}

// Declares reports whether an example declares the name for itself: as a type, a
// variable, or a function with a body. A bare signature declares nothing.
func (v *View) Declares(name string) bool { return v.declared[name] }

// Overrides reports whether an example declares the name in a class that has a base,
// from which the name may come.
func (v *View) Overrides(name string) bool { return v.overrides[name] }

// Foreign returns the other package from which the page imports a name. It reports
// false if the page imports that name from the repository too.
func (v *View) Foreign(name string) (from string, ok bool) {
	from, ok = v.imports[name]
	return from, ok && !v.ours[name]
}

// Ours reports whether the page imports the name from the repository.
func (v *View) Ours(name string) bool { return v.ours[name] }

// Local reports whether the page imports the name from a file by a relative path.
func (v *View) Local(name string) bool { return v.local[name] }

// Packages returns the other packages from which the page imports, sorted.
func (v *View) Packages() []string { return slices.Compact(slices.Sorted(maps.Values(v.imports))) }

// Origins returns the types and calls from which a variable comes, in the page's order
// and written with dots, as in "Client" or "kit.NewClient".
func (v *View) Origins(variable string) []string {
	var origins []string
	for _, bound := range v.variables[variable] {
		origins = append(origins, bound.Origin)
	}
	return origins
}

// ForeignReceiver reports whether the name, where it follows a dot on a line of an
// example, is a member of something that comes from another package.
func (v *View) ForeignReceiver(line int, name string) bool {
	roots := v.roots[place{line, name}]
	return len(roots) > 0 && !slices.ContainsFunc(roots, func(root string) bool { return !v.comesFromOutside(root, line) })
}

// comesFromOutside follows a variable back to an import.
func (v *View) comesFromOutside(name string, line int) bool {
	const maxHops = 8 // variables may be set from each other in a circle
	for range maxHops {
		if _, foreign := v.Foreign(name); foreign {
			return true
		}
		bound := v.variables[name]
		last := sort.Search(len(bound), func(i int) bool { return bound[i].Line > line }) - 1
		if last < 0 {
			return false
		}
		name, _, _ = strings.Cut(bound[last].Origin, ".")
		line = bound[last].Line
	}
	return false
}

// isOurs reports whether an import names one of the repository's packages, or something in one.
func isOurs(x *index.Index, language syntax.Language, specifier string) bool {
	all := modules.Of(x)
	switch {
	case language == syntax.Python:
		top, _, _ := strings.Cut(specifier, ".")
		return python.PathsOf(x).File("", top) != nil || python.PathsOf(x).File("", specifier) != nil
	case language.IsScript():
		p, _ := all.PackageNamedBy(withoutRegistry(specifier))
		return p != nil
	case language == syntax.Go:
		return slices.ContainsFunc(all.GoModules(), func(m modules.GoModule) bool {
			return strings.HasPrefix(specifier+"/", m.Path+"/")
		})
	case language == syntax.Rust:
		return specifier == "crate" || rust.Of(x).Crate(specifier) != nil
	}
	for end := len(specifier); end > 0; end = strings.LastIndexByte(specifier[:end], '.') {
		if p, _ := java.Of(x).Package(specifier[:end]); p != nil {
			return true
		}
	}
	return false
}

var (
	pythonImport = pattern.Lazy(`(?m)^\s*(?:from [\w.]+ import \w|import [\w.]+(?: as \w+)?$)`)
	pythonHeader = pattern.Lazy(`(?m)^\s*(?:class \w+\(.*\)|def \w+\(.*\)):$`)
	scriptImport = pattern.Lazy(`(?m)^\s*(?:import .* from ['"]|(?:const|let|var) .*= require\(['"])`)
)

// LanguageOf returns the language of a block of code. With no label, it goes by what could be nothing else.
func LanguageOf(page *claim.Page, b *document.Block) syntax.Language {
	if b.Kind != document.Code {
		return syntax.Unknown
	}
	switch labelled := syntax.LanguageNamed(b.Lang); {
	case labelled.IsCode():
		return labelled
	case b.Lang == "html":
		return syntax.Vue // whose script blocks are read alike
	case strings.HasPrefix(strings.TrimSpace(b.Text), ">>> "), strings.Contains(b.Text, "\n>>> "):
		return syntax.Python
	case b.Lang != "":
		return syntax.Unknown
	case page.File.Language == syntax.ReStructuredText:
		return syntax.Python // as Sphinx takes it
	case strings.Contains(b.Text, ":="):
		return syntax.Go
	case pythonHeader().MatchString(b.Text):
		return syntax.Python
	case !strings.Contains(b.Text, "import ") && !strings.Contains(b.Text, "require("):
		return syntax.Unknown
	case scriptImport().MatchString(b.Text):
		return syntax.JavaScript
	case pythonImport().MatchString(b.Text):
		return syntax.Python
	}
	return syntax.Unknown
}
