package docsync

import (
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

// side is one document of a pair. Its text is read only where the sides differ.
type side struct {
	file         *index.File
	sections     []section
	words        func() vocabulary
	native       func() vocabulary
	examples     func() map[string]bool // by signature
	rows         func() map[string]int  // how many have each key
	exampleWords func() vocabulary
	labels       func() map[term]bool // of its links
}

func openSide(f *index.File) *side {
	return &side{
		file: f, sections: sectionsFact.Of(f),
		words: sync.OnceValue(func() vocabulary { return wordsBetween(f.Document(), 1, math.MaxInt) }),
		rows: sync.OnceValue(func() map[string]int {
			rows := map[string]int{}
			for _, t := range merge(sectionsFact.Of(f)).Tables {
				for _, r := range t.Rows {
					rows[r.Key]++
				}
			}
			return rows
		}),
		exampleWords: sync.OnceValue(func() vocabulary {
			var text strings.Builder
			for _, b := range f.Document().Blocks {
				if b.Kind == document.Code {
					text.WriteString(b.Text + "\n")
				}
			}
			return newVocabulary(text.String())
		}),
		labels: sync.OnceValue(func() map[term]bool {
			labels := map[term]bool{}
			for _, link := range f.Document().Links {
				labels[at(link.Line, link.Text)] = true
			}
			return labels
		}),
		examples: sync.OnceValue(func() map[string]bool {
			signatures := map[string]bool{}
			for _, e := range merge(sectionsFact.Of(f)).Examples {
				signatures[e.signature()] = true
			}
			return signatures
		}),
		native: sync.OnceValue(func() vocabulary { return nativeWords(f.Document()) }),
	}
}

// wordsBetween returns every word that a document has on those lines, seen by its reader or not.
func wordsBetween(doc *document.Document, first, last int) vocabulary {
	var text strings.Builder
	add := func(line int, part string) {
		if first <= line && line <= last {
			text.WriteString(part + "\n")
		}
	}
	for i := max(0, doc.At(first)); i < len(doc.Blocks) && doc.Blocks[i].Line <= last; i++ {
		b := &doc.Blocks[i]
		add(b.Line, b.Text+" "+b.Info+" "+b.Label)
		for _, r := range b.Rows {
			for _, cell := range r.Cells {
				add(r.Line, cell.Text)
			}
		}
	}
	from := sort.Search(len(doc.Links), func(i int) bool { return doc.Links[i].Line >= first })
	for i := from; i < len(doc.Links) && doc.Links[i].Line <= last; i++ {
		add(doc.Links[i].Line, doc.Links[i].Target)
	}
	for _, c := range doc.Comments {
		add(c.Line, c.Text)
	}
	for _, h := range doc.NearHeadings {
		add(h.Line, h.Text)
	}
	for _, value := range doc.Meta {
		add(1, value)
	}
	return newVocabulary(text.String())
}

// nativeWords returns the words of a document's prose if it is in a language
// other than English that shares the alphabet of code, such as Spanish.
func nativeWords(doc *document.Document) vocabulary {
	var text strings.Builder
	for i := range doc.Blocks {
		for in := range doc.Blocks[i].Inlines() {
			text.WriteString(codeSpan().ReplaceAllString(in.Text, " ") + " ")
		}
	}
	prose := strings.ToLower(text.String())
	foreign := 0
	for _, r := range prose {
		if r >= utf8.RuneSelf && unicode.IsLetter(r) && !isAccented(r) {
			foreign++
		}
	}
	if 20*foreign > len(prose) || isEnglish(strings.Fields(prose)) {
		return nil
	}
	return newVocabulary(prose)
}

// isEnglish goes by the commonest words, and takes a text too short to tell for English.
func isEnglish(words []string) bool {
	const enough = 20
	common := 0
	for _, word := range words {
		switch word {
		case "the", "and", "is", "are", "it", "with", "you", "this", "of", "to", "for", "that", "be", "if", "when":
			common++
		}
	}
	return len(words) < enough || enough*common >= len(words)
}

var (
	codeSpan = pattern.Lazy("`[^`]*`")
	wordPart = pattern.Lazy(`[A-Z]?[a-z]{2,}`)
)

// withoutTranslations drops the names of an example that its translator has put
// into the page's language, such as mi-tema, with those that they stand for.
func withoutTranslations(left, right []term, a, b *side) (l, r []term) {
	if len(left) != len(right) {
		return left, right
	}
	translated := func(t term, own, other *side) bool {
		return slices.ContainsFunc(wordPart().FindAllString(t.Text, -1), func(part string) bool {
			return own.native().has(part) && !other.words().has(part)
		})
	}
	for i := range left {
		if !translated(left[i], a, b) && !translated(right[i], b, a) {
			l, r = append(l, left[i]), append(r, right[i])
		}
	}
	return l, r
}

// passage is a section in its document.
type passage struct {
	*section
	doc   *side
	words func() vocabulary
}

func (d *side) passage(s *section) *passage {
	p := &passage{section: s, doc: d}
	p.words = sync.OnceValue(func() vocabulary { return wordsBetween(d.file.Document(), s.Line, s.EndLine) })
	return p
}

func (d *side) whole() *passage {
	all := merge(d.sections)
	all.Title = "(whole document)"
	return &passage{all, d, d.words}
}

func (p *passage) text() string { return p.doc.file.Lines(p.Line, p.EndLine) }
func (p *passage) path() string { return p.doc.file.Path }

func (p *passage) location() detect.Location {
	return detect.Location{Path: p.path(), StartLine: p.Line, EndLine: p.EndLine, Symbol: p.Title}
}
