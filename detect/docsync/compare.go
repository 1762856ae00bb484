package docsync

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/internal/pattern"
)

// weight is how much a difference proves.
type weight uint8

const (
	hint  weight = iota // translators do this freely, so it only adds to other evidence
	minor               // out of step, but no reader goes wrong
	major
)

// difference is one line of evidence.
type difference struct {
	weight weight
	kind   kind
	excuse *detect.Reason // why it needs no action, in an inferred pair
	isWeak bool           // it is a fault, but not sure enough to block
	only   *passage       // the side that has it; nil where both say something
	items  []string
	text   string
	values [2]string // what the two sides say, where both do
	terms  []term    // what the one side has, or else the left value and the right
}

// kind is what a difference is in, as its evidence says it.
type kind string

const (
	kindSection  kind = "section"
	kindContent  kind = "section's content"
	kindRow      kind = "table row"
	kindRowCount kind = "number of rows"
	kindCode     kind = "code"
	kindName     kind = "name"
	kindLink     kind = "link"
	kindValue    kind = "value"
)

// counts reports whether the difference is a fault by itself.
func (d difference) counts() bool { return d.weight > hint && d.excuse == nil }

// counterpart returns the difference of the same kind on the other side, if there is one.
func (c *comparison) counterpart(d *difference) *difference {
	i := slices.IndexFunc(c.differences, func(other difference) bool {
		return other.kind == d.kind && other.only != nil && d.only != nil && other.only != d.only
	})
	if i < 0 {
		return nil
	}
	return &c.differences[i]
}

// comparison is a section on both sides, or on the one side that has it.
type comparison struct {
	left, right *passage
	differences []difference
}

func compare(left, right *passage) *comparison {
	c := &comparison{left: left, right: right}
	if left.Digest != right.Digest {
		c.tables()
		c.examples()
		c.numbers()
		c.names()
		c.links()
	}
	return c.settle()
}

// compareWhole compares documents whose sections cannot be aligned. It asks only
// what each has that the other has nowhere.
func compareWhole(left, right *side) *comparison {
	c := &comparison{left: left.whole(), right: right.whole()}
	if max(len(c.left.Tables), len(c.right.Tables)) == 1 {
		c.tables()
	} else {
		c.looseRows()
	}
	c.examples()
	c.names()
	return c.settle()
}

// settle puts the weightiest evidence first, and drops hints that stand alone.
func (c *comparison) settle() *comparison {
	if c.weight() == hint {
		c.differences = nil
	}
	slices.SortStableFunc(c.differences, func(a, b difference) int { return cmp.Compare(b.weight, a.weight) })
	return c
}

func (c *comparison) weight() (most weight) {
	for _, d := range c.differences {
		most = max(most, d.weight)
	}
	return most
}

// only notes terms that just one side has.
func (c *comparison) only(have *passage, w weight, kind kind, terms ...term) {
	if len(terms) == 0 {
		return
	}
	d := difference{weight: w, kind: kind, only: have, terms: terms, items: mapped(terms, func(t term) string { return t.Text })}
	d.text = fmt.Sprintf("%s:%d: %s only on this side: %s", have.path(), terms[0].Line, kind, strings.Join(d.items, ", "))
	c.differences = append(c.differences, d)
}

// differ notes that the sides give different values to one thing.
func (c *comparison) differ(w weight, item string, left, right term, what string) {
	show := func(p *passage, t term) string {
		if isBlank(t.Text) {
			return fmt.Sprintf("none in %s:%d", p.path(), t.Line)
		}
		return fmt.Sprintf("%s in %s:%d", excerpt(t.Text), p.path(), t.Line)
	}
	of := kindValue
	if kind(what) == kindRowCount {
		of = kindRowCount
	}
	c.differences = append(c.differences, difference{
		weight: w, kind: of, items: []string{item}, values: [2]string{left.Text, right.Text}, terms: []term{left, right},
		text: fmt.Sprintf("%s: %s, but %s", what, show(c.left, left), show(c.right, right)),
	})
}

// names notes what one side sets as code in its prose, and the other never mentions.
func (c *comparison) names() {
	left, right := withoutTranslations(c.strayNames(c.left, c.right), c.strayNames(c.right, c.left), c.left.doc, c.right.doc)
	replaced := len(left) == 1 && len(right) == 1 && len(c.left.Names) == len(c.right.Names)
	if replaced && left[0].isCoined() != right[0].isCoined() && c.left.doc.native() != nil {
		return // a placeholder, as alguma_coisa is for something
	}
	c.only(c.left, weighNames(left, c.left, c.right, replaced), kindName, left...)
	c.only(c.right, weighNames(right, c.right, c.left, replaced), kindName, right...)
}

// strayNames returns the names that neither the other side nor the evidence so far mentions.
func (c *comparison) strayNames(have, lack *passage) (stray []term) {
	known := map[string]bool{}
	for _, t := range lack.code() {
		known[fold(t.Text)] = true
	}
	for _, d := range c.differences {
		for _, item := range d.items {
			known[fold(item)] = true
		}
	}
	for _, name := range have.Names {
		if !known[fold(name.Text)] && !lack.words().has(name.Text) {
			stray, known[fold(name.Text)] = append(stray, name), true
		}
	}
	return stray
}

// weighNames asks for two pieces of evidence, as a translator may put a name into words.
func weighNames(names []term, have, lack *passage, replaced bool) weight {
	longer := len(have.Shape) > len(lack.Shape)
	// A translation into the Latin alphabet, or one with words in its spans, may have reworded a name.
	reworded := have.doc.native() != nil || lack.Worded
	const brief = 3 // statements, of which a name is the substance
	saysMore := !reworded && (have.Statements > lack.Statements || have.Statements <= brief || len(names) > 2)
	w := hint
	// What the other page has under a neighbouring heading is not missing.
	if longer && len(names) > 2 && slices.ContainsFunc(names, func(name term) bool { return !lack.doc.words().has(name.Text) }) {
		w = minor
	}
	for _, name := range names {
		switch unknown := !lack.doc.words().has(name.Text); {
		case unknown && name.isCoined() && (longer || replaced || saysMore && !isParaphrased(name.Text, lack.words())):
			return major
		case unknown && (replaced || longer && len(name.Text) > 4):
			w = minor
		}
	}
	return w
}

// isParaphrased reports whether the text has a word of the name, as "deep clones" has of safeClone.
func isParaphrased(name string, text vocabulary) bool {
	return slices.ContainsFunc(wordPart().FindAllString(name, -1), func(part string) bool {
		return len(part) > 4 && (text.has(part) || text.has(part+"s"))
	})
}

// numbers notes figures that contradict each other in the same paragraph. One
// that stands on one side alone may be spelt out on the other.
func (c *comparison) numbers() {
	left, right := strayNumbers(c.left, c.right), strayNumbers(c.right, c.left)
	if len(left) != len(right) && c.left.Shape != c.right.Shape {
		return // there is no telling which stands for which
	}
	for i := range min(len(left), len(right)) {
		if l, r := left[i], right[i]; l.Block == r.Block || len(c.left.Shape)-l.Block == len(c.right.Shape)-r.Block {
			c.differ(major, r.Term.Text, l.Term, r.Term, "number")
		}
	}
}

func strayNumbers(have, lack *passage) (stray []figure) {
	known := map[string]bool{}
	for _, n := range lack.Numbers {
		known[amountOf(n.Term.Text)] = true
	}
	for _, n := range have.Numbers {
		if !known[amountOf(n.Term.Text)] && !mentions(lack.words(), n.Term.Text) {
			stray, known[amountOf(n.Term.Text)] = append(stray, n), true
		}
	}
	return stray
}

var thousands = pattern.Lazy(`[,.\x{a0}\x{202f}](\d{3})\b`)

// amountOf spells a number alike in all languages: 10,000 as 10.000, and 2,5 as 2.5 but not as 25.
func amountOf(number string) string {
	number = thousands().ReplaceAllString(fold(number), "$1")
	return strings.TrimSuffix(strings.ReplaceAll(number, ",", "."), ".0")
}
