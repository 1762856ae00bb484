package prose

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang"
)

// ballot says which owner a group describes: the one that has most of its names.
type ballot struct {
	owners []owner // none if the vote is unclear; more than one if they tie
	votes  int
	clear  bool // two thirds of the names are the owner's
	named  bool // the page itself names the owner
	exact  bool // the entries are spelled as the code spells them
}

const (
	// quorum is how many names must agree with an owner that the page does not name.
	// Two common ones, such as id and size, agree with many a type by chance.
	quorum = 3
	// fewHolders is how many owners may have a name before it counts as common.
	fewHolders = 3
)

// What speaks for an owner. One vote outweighs all hints.
const (
	voteWeight        = 10
	namedWeight       = 4
	namedModuleWeight = 2
)

// electGroups returns the page's groups, each with its owner.
func (r *reader) electGroups() []*group {
	if r.page.Content != nil {
		return nil // of a doc comment's list, only some entries are kept
	}
	groups := groupsOf(r.doc)
	for _, g := range groups {
		// One bare name says nothing of an owner, and the surface need not be read for it.
		if len(g.entries) > 1 || g.entries[0].isDetailed() {
			g.ballot = r.elect(g)
		}
	}
	return groups
}

func (r *reader) elect(g *group) ballot {
	keys := map[string]bool{}
	for _, e := range g.entries {
		if !e.nested || e.isDetailed() {
			keys[keyOf(e.name)] = true
		}
	}
	votes, candidates := map[*lang.Symbol]int{}, map[*lang.Symbol]owner{}
	for key := range keys {
		for _, o := range r.surface().holders(key) {
			if g.isInside(o) {
				continue
			}
			votes[o.Symbol]++
			candidates[o.Symbol] = o
		}
	}
	if len(candidates) == 0 {
		return ballot{}
	}

	context := r.contextOf(g.at)
	place := claim.Words(r.page.Path)
	winners := leaders(candidates, func(o owner) int { return voteWeight*votes[o.Symbol] + hint(o, context, place) })
	best := winners[0]
	b := ballot{owners: winners, votes: votes[best.Symbol], named: context[best.Name]}
	b.clear = 3*b.votes >= 2*len(keys)
	b.exact = 3*count(g.entries, func(e entry) bool { return best.declares(e.name) }) >= 2*b.votes

	unrivalled := len(winners) == 1 && len(candidates) <= fewHolders
	switch {
	case b.named && 2*b.votes >= len(keys):
		return b
	case !b.clear, r.isAboutAnother(best, context):
		return ballot{}
	case b.votes >= quorum, b.votes == quorum-1 && unrivalled:
		return b
	}
	return ballot{}
}

// landslide is the number of votes from which no other owner need be considered.
const landslide = 5

// isLandslide reports whether the owner has four in five of a long group's names.
func (g *group) isLandslide() bool { return g.votes >= landslide && 5*g.votes >= 4*len(g.entries) }

// isInside reports whether the group is nested under one of the owner's own options. It
// then describes what that option holds, whatever names the owner shares with it.
func (g *group) isInside(o owner) bool {
	parent, ok := o.options[keyOf(g.parent)]
	return ok && parent.isSetting() && !isOptionsName(g.parent)
}

// leaders returns the owners with the highest score, in the order of the source.
func leaders(candidates map[*lang.Symbol]owner, score func(owner) int) []owner {
	var best []owner
	highest := 0
	for o := range maps.Values(candidates) {
		switch s := score(o); {
		case s > highest:
			best, highest = []owner{o}, s
		case s == highest:
			best = append(best, o)
		}
	}
	slices.SortFunc(best, func(a, b owner) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	})
	return best
}

func count[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// isAboutAnother reports whether the page is plainly about something else than the owner
// that its names fit: the code in its own folder, or a component that its title names.
func (r *reader) isAboutAnother(o owner, context map[string]bool) bool {
	dir := path.Dir(r.page.Path)
	if dir != "." && !strings.Contains(dir, "doc") && !strings.HasPrefix(o.Path, dir+"/") {
		isBeside := func(f *index.File) bool { return f.Language == o.Language && path.Dir(f.Path) == dir }
		if slices.ContainsFunc(r.index.Under(dir), isBeside) {
			return true
		}
	}
	subject, _, _ := strings.Cut(path.Base(r.page.Path), ".")
	return context[subject] && isCompound(subject) && !strings.Contains(keyOf(o.Path+o.title()), keyOf(subject))
}

// hint is how much the place of a group speaks for an owner.
func hint(o owner, context map[string]bool, place []string) int {
	score := 0
	if context[o.Name] {
		score += namedWeight
	}
	module := o.Symbol
	for module.Owner != nil {
		module = module.Owner
	}
	if context[module.Name] || slices.Contains(place, strings.ToLower(module.Name)) {
		score += namedModuleWeight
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
	for name := range source.Split(strings.Join(text, " ")) {
		context[name] = true
	}
	return context
}

// optionsOf returns what the entry describes in each of the group's owners that has it.
func (g *group) optionsOf(e entry) []option {
	var options []option
	for _, o := range g.owners {
		if found, ok := o.options[keyOf(e.name)]; ok && (!g.exact || o.declares(e.name)) {
			options = append(options, found)
		}
	}
	return options
}

// unlisted returns the names of the owner's options that no entry has, sorted.
func (g *group) unlisted() []string {
	if g.missing != nil {
		return g.missing
	}
	listed := map[string]bool{}
	for _, e := range g.entries {
		listed[e.name] = true
	}
	g.missing = []string{}
	for _, o := range g.owners[0].options {
		if !listed[o.name] {
			g.missing = append(g.missing, o.name)
		}
	}
	slices.Sort(g.missing)
	return g.missing
}

// guess is the [claim.Ruling.Guess] of the group's entries.
func (g *group) guess() string { return "parts of " + g.owners[0].title() }
