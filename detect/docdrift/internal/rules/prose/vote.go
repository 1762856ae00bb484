package prose

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// checkEntries holds each table, list and run of headings to the owner that most of its names belong to.
func (r *reader) checkEntries() {
	for _, g := range r.groups() {
		if len(g.entries) < 2 && g.entries[0].value.Text == "" && g.entries[0].typ == "" {
			continue
		}
		b := r.elect(g)
		if len(b.owners) == 0 {
			continue
		}
		for _, e := range g.entries {
			r.checkEntry(e, g, b)
		}
	}
}

// ballot is the result of a group's vote.
type ballot struct {
	owners []owner // more than one if they tie
	votes  int
	clear  bool // two thirds of the names are the owner's
	named  bool // the page itself names the owner
	exact  bool // the entries are spelled as the code spells them
}

func (r *reader) elect(g group) ballot {
	votes, owners := map[*lang.Symbol]int{}, map[*lang.Symbol]owner{}
	keys := map[string]bool{}
	for _, e := range g.entries {
		keys[keyOf(e.name)] = true
	}
	for key := range keys {
		for _, o := range r.surface().holders()[key] {
			votes[o.Symbol]++
			owners[o.Symbol] = o
		}
	}
	context := r.contextOf(g.at)
	// A vote outweighs any hint; among equals, the better hint wins.
	place := claim.Words(r.page.Path)
	ranks := make(map[*lang.Symbol]int, len(owners))
	for s, o := range owners {
		ranks[s] = 10*votes[s] + hint(o, context, place)
	}
	rank := func(o owner) int { return ranks[o.Symbol] }
	ranked := slices.SortedFunc(maps.Values(owners), func(a, b owner) int {
		return cmp.Or(rank(b)-rank(a), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	})
	if len(ranked) == 0 {
		return ballot{}
	}
	best := ranked[0]
	b := ballot{votes: votes[best.Symbol], named: context[best.Name]}
	b.owners = slices.DeleteFunc(ranked, func(o owner) bool { return rank(o) < rank(best) })
	b.exact = 3*len(slices.DeleteFunc(slices.Clone(g.entries), func(e entry) bool { return !best.declares(e.name) })) >= 2*b.votes
	// Two common names, such as id and size, agree with many a type by chance.
	alone := len(b.owners) == 1 && len(owners) <= 3
	b.clear = 3*b.votes >= 2*len(keys)
	if b.named && 2*b.votes >= len(keys) || (b.votes >= 3 || b.votes == 2 && alone) && b.clear && !r.isStray(best, context) {
		return b
	}
	return ballot{}
}

// isStray reports whether the page is plainly about something else than the owner that
// its names fit: the code in its own folder, or a component that its title names.
func (r *reader) isStray(o owner, context map[string]bool) bool {
	dir := path.Dir(r.page.Path)
	if dir != "." && !strings.HasPrefix(o.Path, dir+"/") && slices.ContainsFunc(r.index.Under(dir), func(f *index.File) bool {
		return f.Language == o.Language && path.Dir(f.Path) == dir && !strings.Contains(dir, "doc")
	}) {
		return true
	}
	subject := strings.TrimSuffix(path.Base(r.page.Path), path.Ext(r.page.Path))
	subject, _, _ = strings.Cut(subject, ".")
	return context[subject] && len(claim.Words(subject)) > 1 && !strings.Contains(keyOf(o.Path+o.title()), keyOf(subject))
}

// hint is how much the place of a group speaks for an owner.
func hint(o owner, context map[string]bool, place []string) int {
	score, module := 0, o.Symbol
	if context[o.Name] {
		score += 4
	}
	for module.Owner != nil {
		module = module.Owner
	}
	if context[module.Name] || slices.Contains(place, strings.ToLower(module.Name)) {
		score += 2
	}
	return score
}

// contextOf returns the names in the headings over a block, and in the code of the text that leads into it.
func (r *reader) contextOf(at int) map[string]bool {
	var text []string
	for _, heading := range r.doc.Trail(r.doc.Blocks[at].Line - 1) {
		text = append(text, heading.Text)
	}
	if at > 0 && r.doc.Blocks[at-1].Kind == document.Paragraph {
		for _, span := range r.doc.Blocks[at-1].Spans {
			text = append(text, span.Text)
		}
	}
	context := map[string]bool{}
	for _, name := range word().FindAllString(strings.Join(text, " "), -1) {
		context[name] = true
	}
	return context
}

func (r *reader) checkEntry(e entry, g group, b ballot) {
	var options []option
	for _, o := range b.owners {
		if found, ok := o.options[keyOf(e.name)]; ok && (!b.exact || o.declares(e.name)) {
			options = append(options, found)
		}
	}
	if len(options) == 0 {
		if options = r.checkStranger(e, g, b); len(options) == 0 {
			return
		}
	} else if e.typ != "" && b.exact && b.clear {
		r.checkType(e, options)
	}
	if r.settled[e.lineOf] = true; e.value.Text != "" && (b.named || b.votes >= 5 || !r.fitsAnother(e)) {
		r.checkDefault(e.lineOf, e.value, options)
	}
}

// fitsAnother reports whether some other owner has an option of the entry's name and default.
func (r *reader) fitsAnother(e entry) bool {
	return slices.ContainsFunc(r.surface().holders()[keyOf(e.name)], func(o owner) bool {
		other := o.options[keyOf(e.name)]
		return slices.ContainsFunc(other.defaults(), func(d lang.Default) bool { return !contradicts(e.value, other, d.Value) })
	})
}

// checkStranger reports an entry that the group's owner lacks. It returns the
// option that was meant, if that is plain, as the rest of the entry describes it.
func (r *reader) checkStranger(e entry, g group, b ballot) []option {
	o := b.owners[0]
	meant, likeness := claim.Nearest(e.name, undocumented(o, g))
	if !b.exact || !r.meansMember(e, o) || likeness != claim.Typo && standsOut(e, g, o) || !r.witnessed(e, g, b, meant, likeness) ||
		slices.ContainsFunc(b.owners, func(o owner) bool { return !o.closed || o.holds() && !o.lacks(e.name) }) {
		return nil
	}
	fault := claim.Fault{
		Page: r.page, Line: e.line, Category: claim.MissingSymbol, Subject: o.title() + "." + e.name, Old: e.name,
		Summary: o.title() + " has no " + nounFor(e, o) + " " + e.name, Proof: []claim.Proof{claim.Declares(o.Symbol)},
	}
	replacement, known := o.options[keyOf(meant)]
	if known {
		fault.New, fault.Sure, fault.Proof = meant, likeness == claim.Typo, []claim.Proof{claim.Declares(replacement.of.Symbol)}
	}
	r.faults = append(r.faults, fault)
	if !known || likeness != claim.Typo && !strings.HasPrefix(meant, e.name) {
		return nil
	}
	return []option{replacement}
}

// meansMember reports whether the entry is meant to be a name in the owner's code.
func (r *reader) meansMember(e entry, o owner) bool {
	switch heading := &r.doc.Blocks[r.doc.At(e.line)]; {
	case claim.Placeholder(e.name), len(e.name) < 3, strings.HasPrefix(e.name, "_"), strings.Contains(e.name, "-"), e.name == "constructor":
		return false
	// A heading that is one plain word, such as Examples, may stand among any others.
	case heading.Kind == document.Heading && len(heading.Spans) == 0 && !e.called && len(claim.Words(e.name)) == 1 && e.typ == "" && e.value.Text == "":
		return false
	}
	return !o.callable() || o.Language == syntax.Python // only there is a parameter's name more than a label
}

// witnessed reports whether more than the vote speaks against the entry.
func (r *reader) witnessed(e entry, g group, b ballot, meant string, likeness claim.Likeness) bool {
	o, isHeading := b.owners[0], r.doc.Blocks[r.doc.At(e.line)].Kind == document.Heading
	switch {
	case likeness == claim.Typo && sameStyle(e.name, meant) && r.surface().byName[e.name] == nil:
		return true
	case o.Kind == decl.Module:
		return false
	case b.named && b.votes >= 2 && !r.belongsElsewhere(e, o) &&
		(strings.Contains(meant, e.name) || !isHeading && 4*b.votes >= 3*len(g.entries) || !r.inSource(e.name)):
		return true
	}
	return b.votes >= 3 && 10*b.votes >= 7*len(g.entries) && !isPlatform(e.name) && !r.inSource(e.name)
}

// standsOut reports whether the entry's letter case is unlike that of all its neighbours that the owner has.
func standsOut(e entry, g group, o owner) bool {
	capitals := func(name string) bool { return strings.ToUpper(name) == name }
	return !slices.ContainsFunc(g.entries, func(other entry) bool {
		return o.declares(other.name) && isExported(other.name) == isExported(e.name) && (capitals(other.name) || !capitals(e.name) || len(e.name) < 6)
	})
}

// belongsElsewhere reports whether the entry may describe something other than the
// owner's part: another type's member, or an option that the code reads by its name.
func (r *reader) belongsElsewhere(e entry, o owner) bool {
	if isPlatform(e.name) || r.surface().byName[e.name] != nil && e.typ == "" && e.value.Text == "" {
		return true
	}
	file := r.index.File(o.Path)
	return file == nil || o.callable() && hasWord(file.Text(), e.name) || r.inSource(`"`+e.name+`"`) && !isExported(e.name)
}

func undocumented(o owner, g group) []string {
	var names []string
	for _, option := range o.options {
		if !slices.ContainsFunc(g.entries, func(e entry) bool { return e.name == option.name }) {
			names = append(names, option.name)
		}
	}
	slices.Sort(names)
	return names
}

func nounFor(e entry, o owner) string {
	switch {
	case o.callable():
		return "parameter"
	case e.called:
		return "method"
	}
	return "member"
}
