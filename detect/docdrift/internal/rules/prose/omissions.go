package prose

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/prose/ownerless"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// A listing is meant to be whole if it is long, and lacks little.
const (
	minListed = 4
	// minItems is the length below which a list of items, unlike a table, is a selection.
	minItems = 6
	// listedPerMissing is how many options it must give for each that it lacks.
	listedPerMissing = 4
	// maxMissing is the number beyond which options are left out on purpose.
	maxMissing = 2
)

// listing is a table, list or signature that gives nearly all of an owner's options.
type listing struct {
	claim.Claim
	owner         symbol
	listed, total int
	missing       *option // nil if it lacks none; each that it lacks is a claim of its own
}

func readListings(page *claim.Page) []listing {
	r := readerOf(page)
	var all []listing
	for _, g := range r.groups() {
		// A run of headings is a guide as often as a reference.
		if len(g.owners) != 1 || !g.clear || !g.exact || g.entries[0].heading {
			continue
		}
		var names []string
		for _, e := range g.entries {
			names = append(names, e.name)
		}
		for _, l := range r.listings(r.doc.Blocks[g.at].Line, g.owners[0], names) {
			// A page that does not name the owner may describe only the part of it that users can reach.
			isWhole := g.named && (g.entries[0].row || l.listed >= minItems)
			if isWhole || l.missing == nil || r.isNew(*l.missing) {
				all = append(all, l)
			}
		}
	}
	for _, sig := range readSignatures(page) {
		// In Go, a short signature is false outright.
		if len(sig.functions) == 1 && (sig.defines || sig.quoted) && sig.functions[0].Language != syntax.Go {
			all = append(all, r.listings(sig.Line, ownerOf(sig.functions[0]), sig.names())...)
		}
	}
	return all
}

// listings compares the names at a line with the owner's options.
func (r *reader) listings(line int, o owner, names []string) []listing {
	if len(names) < minListed || o.Kind == decl.Module {
		return nil
	}
	var given, missing []option
	for _, candidate := range o.options {
		if slices.Contains(names, candidate.name) {
			given = append(given, candidate)
		} else {
			missing = append(missing, candidate)
		}
	}
	// Lists of methods choose what to show.
	if len(given) < minListed || slices.ContainsFunc(given, func(o option) bool { return !o.isSetting() }) {
		return nil
	}
	missing = slices.DeleteFunc(missing, func(o option) bool { return !isPeer(o, given) || r.isHidden(o) })
	if len(missing) > maxMissing || len(given) < listedPerMissing*len(missing) {
		return nil
	}
	// An entry that the owner lacks may be the missing option under another name.
	if len(missing) > 0 && len(given) < len(names) {
		return nil
	}

	whole := listing{Claim: claim.Claim{Line: line}, owner: o.symbol, listed: len(given), total: len(given) + len(missing)}
	if len(missing) == 0 {
		return []listing{whole}
	}
	slices.SortFunc(missing, func(a, b option) int { return cmp.Compare(a.name, b.name) })
	var all []listing
	for i := range missing {
		whole.missing = &missing[i]
		all = append(all, whole)
	}
	return all
}

// isPeer reports whether the option is of a sort with those that are listed: a parameter
// among parameters, or a field among fields of the same declaration.
func isPeer(o option, given []option) bool {
	if o.param != nil {
		return !o.param.Variadic && !slices.ContainsFunc(given, func(g option) bool { return g.param == nil })
	}
	isAlike := func(g option) bool {
		return g.param == nil && g.of.Kind == decl.Field && g.of.Owner == o.of.Owner && (g.typ == "") == (o.typ == "")
	}
	return o.of.Kind == decl.Field && !o.of.Late && slices.ContainsFunc(given, isAlike)
}

var hiddenMark = pattern.Lazy(`(?i)deprecat|internal|hidden|private|experimental|obsolete|legacy|undocumented|` +
	`unstable|unused|@ignore|nodoc|do not use|for test|no longer|compatib`)

// hiddenMarks is all that isHidden learns of a body, so that no other edit there affects it.
var hiddenMarks = index.NewQuestion("a mark of what is hidden", nil, func(e *index.Edit, _ index.Args) bool {
	removed, added := e.Lines()
	return hiddenMark().MatchString(removed + added)
})

// isHidden reports whether the code says that the option is not for users.
func (r *reader) isHidden(o option) bool {
	if strings.HasPrefix(o.name, "_") || hiddenMark().MatchString(o.name) || o.typ == "never" {
		return true
	}
	f := r.index.File(o.of.Path)
	if f == nil {
		return true
	}
	hiddenMarks.Note(f, "")
	f = f.Unwatched()
	if o.param == nil {
		isSkipped := slices.ContainsFunc(o.of.Keys, func(k decl.Key) bool { return k.Skipped })
		said := o.of.Doc + f.Lines(o.of.Line, max(o.of.Line, o.of.EndLine))
		return o.of.Deprecated || o.of.Hidden || isSkipped || hiddenMark().MatchString(said)
	}
	// A parameter is spoken of in its function's comment, or in a warning in its body.
	for line := range strings.Lines(o.of.Doc + "\n" + f.Lines(o.of.Line, max(o.of.Line, o.of.EndLine))) {
		if strings.Contains(line, o.name) && hiddenMark().MatchString(line) {
			return true
		}
	}
	return false
}

func judgeListing(page *claim.Page, l listing) claim.Ruling {
	if l.missing == nil {
		return holds(l.owner)
	}
	r, name, title := readerOf(page), l.missing.name, l.owner.title()
	if slices.ContainsFunc(l.missing.spellings(), r.isDescribed) {
		return claim.Abstain(describedElsewhere)
	}
	fault := claim.Fault{
		Category: claim.Undocumented,
		Subject:  title + "." + name,
		Summary:  fmt.Sprintf("The page gives %d of the %d options of %s, but not %s", l.listed, l.total, title, name),
		Proof:    []claim.Proof{claim.Declares(l.missing.of.Symbol)},
		Proposal: "Describe " + name + ", or mark it as internal or deprecated in the code.",
	}
	if r.isNew(*l.missing) {
		fault.Summary = fmt.Sprintf("The change adds %s to %s, but not to the page that lists its options", name, title)
	}
	return claim.False(fault)
}

// spellings returns the option's name, and those that it has in settings files.
func (o option) spellings() []string {
	names := []string{o.name}
	if o.param == nil {
		for _, key := range o.of.Keys {
			names = append(append(names, key.Name), key.Aliases...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// isDescribed reports whether the page has the name in any convention, or another page has a distinctive one.
func (r *reader) isDescribed(name string) bool {
	if ownerless.Documented(r.page.Repository, name) {
		return true
	}
	for i := range r.doc.Blocks {
		for text := range textsOf(&r.doc.Blocks[i]) {
			for word := range source.Split(text) {
				if keyOf(word) == keyOf(name) {
					return true
				}
			}
		}
	}
	return false
}

// textsOf yields all that a block says.
func textsOf(b *document.Block) iter.Seq[string] {
	return func(yield func(string) bool) {
		if b.Kind == document.Code || b.Kind == document.HTML {
			yield(b.Text)
			return
		}
		for inline := range b.Inlines() {
			if !yield(inline.Text) {
				return
			}
		}
	}
}

// isNew reports whether the change under review brought the option's name into its file.
func (r *reader) isNew(o option) bool {
	if r.page.Change == nil {
		return false
	}
	before := r.page.Change.Before.File(o.of.Path)
	return before != nil && len(source.Offsets(string(before.Text()), o.name)) == 0
}
