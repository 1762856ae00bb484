package prose

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/syntax"
)

// affects reports whether a change can make any of the page's claims true or false.
// In a large repository, asking costs far less than reading the page's whole surface.
func affects(changed []string, touched func() map[string]bool, page *claim.Page) bool {
	if slices.Contains(changed, page.Path) {
		return true
	}
	doc := page.Document()
	var names []string
	for _, m := range mentionsIn(doc.Blocks) {
		for _, s := range m.steps {
			names = append(names, s.name)
		}
	}
	statesDefault := slices.ContainsFunc(doc.Blocks, func(b document.Block) bool {
		return b.Kind == document.Paragraph && slices.ContainsFunc(sentencesOf(&b), func(s document.Block) bool {
			_, ok := claim.Default(s.Text)
			return ok
		})
	})
	for _, g := range groupsOf(doc) {
		for _, e := range g.entries {
			names, statesDefault = append(names, e.name), statesDefault || e.value.Text != ""
		}
	}
	// A value can come from a constant of any name.
	return statesDefault && slices.ContainsFunc(changed, func(name string) bool { return syntax.LanguageOf(name).IsCode() && page.Describes(name) }) ||
		slices.ContainsFunc(names, func(name string) bool { return touched()[keyOf(name)] })
}

// touchedNames returns the keys of all that the changed modules declare, before or
// after, and of the words that a changed file gained or lost.
func touchedNames(in *claim.Input) map[string]bool {
	touched := map[string]bool{}
	for _, x := range in.Trees {
		l := libraryOf(x)
		for _, name := range l.catalog(l.holding(in.Changed)).names {
			touched[keyOf(name)] = true
		}
	}
	for _, name := range in.Changed {
		if syntax.LanguageOf(name).IsCode() || isConfiguration(name) {
			before, after := wordsOf(in.Trees[0].File(name)), wordsOf(in.Trees[1].File(name))
			for _, word := range slices.Concat(only(before, after), only(after, before)) {
				touched[keyOf(word)] = true
			}
		}
	}
	return touched
}

// holding returns the modules of which the files may declare a part.
func (l *library) holding(files []string) []symbol {
	return slices.DeleteFunc(slices.Clone(l.modules), func(m symbol) bool {
		return !slices.ContainsFunc(files, func(name string) bool { return mayHold(m, name) })
	})
}

// mayHold reports whether the file may declare part of the module. A Go package is
// one folder, while other modules gather their names from the folders below.
func mayHold(module symbol, file string) bool {
	if module.Language == syntax.Go {
		return path.Dir(file) == module.Path && syntax.LanguageOf(file) == syntax.Go
	}
	root := path.Dir(module.Path)
	return syntax.LanguageOf(file).IsCode() && (root == "." || strings.HasPrefix(file, root+"/"))
}

func wordsOf(f *index.File) map[string]bool {
	words := map[string]bool{}
	if f != nil {
		for word := range strings.FieldsFuncSeq(string(f.Text()), func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) }) {
			words[word] = true
		}
	}
	return words
}

func only(these, others map[string]bool) (words []string) {
	for word := range these {
		if !others[word] {
			words = append(words, word)
		}
	}
	return words
}
