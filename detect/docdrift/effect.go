package docdrift

import (
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/links"
	"audit/detect/index"
	"audit/detect/internal/passover"
	"audit/internal/document"
	"audit/internal/document/site"
)

// effect is what some edits have altered, in the terms in which a page depends on things.
type effect struct {
	tree  *index.Index
	files map[string]bool // whose own pages are affected
	taken

	documents map[string]bool // that are edited, or read together with one that is
	// outlines says that a link which does not hold may now do so, or get another suggestion, wherever it leads.
	outlines bool
	queries  map[claim.Query]bool

	names    map[string]bool // as [lettersOf] gives them
	near     []string        // names that came or went, and so may be what a page meant
	parts    map[string]bool // of the words that were looked up
	lookedUp []string
	lists    [][]string // the letters of names that a page can list without naming their owner
	places   map[string][]lines
	edits    map[string]*index.Edit // by which a recorded line is followed to one of those
	members  bool                   // a module has gained or lost a public one

	followed map[step]bool
}

// lines are the first and last of a declaration.
type lines struct{ first, last int }

func (l lines) holds(line int) bool { return l.first <= line && line <= l.last }

func newEffect(x *index.Index, t taken) *effect {
	return &effect{
		tree: x, taken: t, files: map[string]bool{}, documents: map[string]bool{}, queries: map[claim.Query]bool{},
		names: map[string]bool{}, parts: map[string]bool{}, places: map[string][]lines{}, followed: map[step]bool{},
	}
}

func (eff *effect) isEmpty() bool { return len(eff.files)+len(eff.lost)+len(eff.fewer) == 0 }

// addDocument adds the edit of a document, or else names what keeps that from being bounded.
func (eff *effect) addDocument(e *index.Edit) (unbounded string) {
	before, after := e.Before.Document(), e.After.Document()
	if !e.Keeps(frameOf(before), frameOf(after)) {
		return "the title, front matter, labels or includes"
	}
	eff.addPart(e.After.Path)
	eff.queries[claim.Query{Of: claim.OfDocumentOf, Word: e.After.Path}] = true
	// Front matter can give a page any address.
	eff.outlines = eff.outlines || after.Meta != nil || !slices.Equal(outlineOf(before), outlineOf(after))

	had, has := setOf(claim.WordsIn(before)), setOf(claim.WordsIn(after))
	for _, words := range []map[string]bool{had, has} {
		for word := range words {
			eff.queries[claim.Query{Of: claim.OfPagesWith, Word: word}] = true
			if had[word] == has[word] {
				continue
			}
			eff.queries[claim.Query{Of: claim.OfPathsWith, Word: word}] = true
			if claim.IsName(word) {
				eff.queries[claim.Query{Of: claim.OfNames}] = true
			}
		}
	}
	return ""
}

// addPart adds a document whose content may differ for its readers.
func (eff *effect) addPart(name string) {
	eff.files[name], eff.documents[name] = true, true
	stem := site.Stem(name)
	eff.outlines = eff.outlines || strings.Contains(stem, "index") || strings.Contains(stem, "readme") // a link need not name those
}

// frame is the part of a document that can change what a link means on any page, or which pages are judged.
type frame struct {
	Title     string
	Meta      map[string]string
	MetaLists map[string][]string
	Labels    []document.Label
	Includes  []document.Include
	Embeds    []string // pages that a tag names, and so may take in
}

func frameOf(doc *document.Document) frame {
	f := frame{Title: passover.Title(doc), Meta: doc.Meta, MetaLists: doc.MetaLists, Labels: doc.Labels, Includes: doc.Includes}
	for _, near := range doc.NearHeadings {
		if near.Kind == document.Attribute && site.IsPage(near.Text) {
			f.Embeds = append(f.Embeds, near.Text)
		}
	}
	for _, link := range doc.Links {
		if link.Kind == document.Tag && site.IsPage(link.Target) {
			f.Embeds = append(f.Embeds, link.Target)
		}
	}
	return f
}

// outlineOf lists where a link can lead in the document, and where its own links lead.
func outlineOf(doc *document.Document) []string {
	outline := slices.Clone(doc.Anchors)
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Kind == document.Heading {
			outline = append(outline, strings.Repeat("#", b.Level), b.Text, b.ID, b.Source)
		}
	}
	for _, near := range doc.NearHeadings {
		outline = append(outline, near.Text)
	}
	for _, g := range doc.Generated {
		outline = append(outline, g.Name, g.Argument)
	}
	for _, link := range doc.Links {
		outline = append(outline, link.Target)
	}
	for _, reference := range doc.References {
		if reference.Kind != document.ToSymbol {
			outline = append(outline, reference.Target)
		}
	}
	return outline
}

// addWord adds a word that was looked up.
func (eff *effect) addWord(word string) {
	eff.addNear(word)
	maps.Copy(eff.parts, setOf(slices.Values(claim.Words(word))))
}

// addNear adds a name that came or went.
func (eff *effect) addNear(name string) {
	eff.addName(name)
	if !slices.Contains(eff.near, name) {
		eff.near = append(eff.near, name)
	}
}

func (eff *effect) addName(name string) {
	eff.names[lettersOf(name)] = true
	// An accessor or a functional option stands for its property.
	if words := claim.Words(name); len(words) > 1 && slices.Contains([]string{"get", "set", "is", "with"}, words[0]) {
		eff.names[strings.Join(words[1:], "")] = true
	}
}

// dependencies are what one page's result rests on.
type dependencies struct {
	result
	path     string
	rules    []*claim.Rule
	reasons  []*detect.Reason
	mentions func() *mentions
}

// reaches reports whether the page may now be judged otherwise.
func (eff *effect) reaches(page dependencies) bool {
	return eff.files[page.path] ||
		slices.ContainsFunc(page.Asked, func(q claim.Query) bool { return eff.queries[q] }) ||
		slices.ContainsFunc(page.Claims, func(c ruled) bool { return eff.reachesClaim(&c, page) }) ||
		eff.reachesByName(page) ||
		slices.ContainsFunc(eff.lost, func(word string) bool { return page.mentions().spells(word) || page.doubts(word) })
}

func (page dependencies) doubts(word string) bool { return hasField(page.Doubtful, word) }

func (eff *effect) reachesClaim(c *ruled, page dependencies) bool {
	switch {
	case c.cites(eff.covers):
		return true
	case c.Outcome == detect.Holds:
		return false
	case eff.members && c.Fault != nil && c.Fault.Category == claim.MissingSymbol && c.Fault.New == "":
		return true // its proof may list what the owner does have
	case eff.isThinned(c, page):
		return true
	case len(eff.documents) == 0 || !isAboutLinks(page.rules[c.Rule]):
		return false
	case eff.outlines:
		return true
	}
	target := lettersOf(c.Claim.Text)
	for name := range eff.documents {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		if strings.Contains(target, strings.TrimLeft(lettersOf(stem), "0123456789")) { // an address may drop a chapter's number
			return true
		}
	}
	return false
}

// isThinned reports whether the claim was excused by a spelling in the source, of which a change takes some away.
func (eff *effect) isThinned(c *ruled, page dependencies) bool {
	reason := page.reasons[c.Reason]
	isSpelled := reason != nil && reason.Name == claim.StillSpelled.Name
	return isSpelled && slices.ContainsFunc(eff.fewer, func(word string) bool { return hasField(c.Claim.Text, word) })
}

var linkRules = links.Rules()

func isAboutLinks(rule *claim.Rule) bool {
	return slices.ContainsFunc(linkRules, func(other *claim.Rule) bool { return other.Name == rule.Name })
}

// covers reports whether the place is in an edited document, or in a declaration that is affected.
func (eff *effect) covers(p claim.Proof) bool {
	return eff.documents[p.Path] || slices.ContainsFunc(eff.places[p.Path], func(l lines) bool {
		e := eff.edits[p.Path]
		return l.holds(p.Line) || e != nil && l.holds(e.Nearest(p.Line))
	})
}

// reachesByName reports whether the page has one of the names, or may have meant one.
func (eff *effect) reachesByName(page dependencies) bool {
	if len(eff.names)+len(eff.lists) == 0 {
		return false
	}
	for word := range strings.FieldsSeq(page.Doubtful) {
		if eff.names[lettersOf(word)] || eff.isNear(word) {
			return true
		}
	}
	near := make([]string, len(eff.near))
	for i, name := range eff.near {
		near[i] = lettersOf(name)
	}
	for word := range strings.FieldsSeq(page.mentions().Words) {
		if eff.names[word] || slices.ContainsFunc(near, func(name string) bool { return mayMisspell(word, name) }) {
			return true
		}
	}
	return slices.ContainsFunc(eff.lists, page.mentions().lists)
}

// isNear reports whether a search for what was meant by the word may come upon one of the names.
func (eff *effect) isNear(word string) bool {
	for _, name := range eff.near {
		if _, likeness := claim.Nearest(word, []string{name}); likeness != claim.Unlike {
			return true
		}
	}
	return len(eff.parts) > 0 && slices.ContainsFunc(claim.Words(word), func(part string) bool { return eff.parts[part] })
}

// mayMisspell takes the letters of two names.
func mayMisspell(word, name string) bool {
	const shortest = 4
	return min(len(word), len(name)) >= shortest && claim.OneEdit(word, name)
}
