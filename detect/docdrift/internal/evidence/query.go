package evidence

import (
	"math/bits"
	"slices"
	"strings"

	"audit/detect"
	"audit/internal/document"
	"audit/internal/pattern"
)

// How much a term says of a passage's subject, by where it stands.
const (
	inHeading = 3.0
	inSpan    = 2.0
	asOption  = 2.0 // a key or a member in an example
	inExample = 0.8
	inPhrase  = 1.0 // two neighbouring words of prose, which may spell a name
	inTrail   = 0.7 // a heading further up
	inProse   = 0.5
	wordShare = 0.3  // of a name's weight, for each of its words
	habit     = 0.25 // how fast the weight falls as the sections that have the term double
)

// Query is what a passage speaks of.
type Query struct {
	// Describes reports whether a file is among the code that the page is about.
	Describes func(path string) bool
	// Declarations are those that rules have tied to the passage's claims.
	Declarations []detect.Location

	weights map[term]float64
	names   map[term]bool // the terms that the passage writes as code
}

// Ask reads the terms of some blocks, which stand under the headings of trail, the nearest first.
func Ask(blocks []document.Block, trail []*document.Block) *Query {
	q := &Query{weights: map[term]float64{}, names: map[term]bool{}}
	for i, heading := range trail {
		if i == 0 {
			q.readHeading(heading)
		} else if heading.Level > 1 {
			q.readProse(heading.Plain(), inTrail)
		}
	}
	for i := range blocks {
		b := &blocks[i]
		if b.Kind == document.Code {
			q.readExample(b.Text)
		}
		for inline := range b.Inlines() {
			q.readProse(inline.Plain(), inProse)
			for _, span := range inline.Spans {
				q.readCode(span.Text, inSpan)
			}
		}
	}
	return q
}

var (
	urlPattern    = pattern.Lazy(`\w+://\S+`)
	optionPattern = pattern.Lazy(`\w+(?:\.\w+)+|\w+['"]?[:=]|['"][\w./-]+['"]`)
)

func (q *Query) readExample(text string) {
	text = urlPattern().ReplaceAllString(text, "")
	q.readCode(text, inExample)
	for _, option := range optionPattern().FindAllString(text, -1) {
		q.readCode(option, asOption)
	}
}

// Vocabulary counts the sections of a page that have each term.
type Vocabulary map[term]int

// VocabularyOf reads a page.
func VocabularyOf(page *document.Document) Vocabulary {
	const deepestHeading = 6
	v := Vocabulary{}
	for _, section := range page.Sections(deepestHeading) {
		for t := range Ask(section.Blocks, nil).weights {
			v[t]++
		}
	}
	return v
}

// Discount lowers the weight of what the page says all the time, such as the product's name and
// the set-up of every example. The passage's own heading keeps its weight.
func (q *Query) Discount(page Vocabulary) {
	for t, weight := range q.weights {
		if weight < inHeading {
			q.weights[t] /= 1 + habit*float64(bits.Len(uint(page[t]/2)))
		}
	}
}

func (q *Query) readHeading(heading *document.Block) {
	title, _, _ := strings.Cut(heading.Plain(), "(")
	if len(heading.Spans) > 0 || len(strings.Fields(title)) == 1 {
		q.readCode(title, inHeading)
	} else {
		q.readProse(title, inPhrase)
	}
}

func (q *Query) readCode(text string, weight float64) {
	for name := range namesIn(text) {
		if slices.Contains([]string{"true", "false", "null", "nil", "none", "undefined"}, strings.ToLower(name)) {
			continue // a value, which is the same everywhere
		}
		q.add(name, weight)
		q.names[termOf(name)] = true
	}
}

func (q *Query) readProse(text string, weight float64) {
	var previous string
	for _, word := range namePattern().FindAllString(text, -1) {
		if isName := len(wordsOf(word)) > 1; isName {
			q.readCode(word, inSpan)
		} else if len(word) > len("the") {
			q.add(word, weight)
		}
		if previous != "" {
			q.raise(termOf(previous+word), max(weight, inPhrase))
		}
		previous = word
	}
}

func (q *Query) add(name string, weight float64) {
	q.raise(termOf(name), weight)
	for _, word := range wordsOf(name) {
		q.raise(word, weight*wordShare)
	}
}

func (q *Query) raise(t term, weight float64) { q.weights[t] = max(q.weights[t], weight) }
