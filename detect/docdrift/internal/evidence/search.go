package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"audit/detect"
)

// The terms of a piece's worth.
const (
	// repeated is what is left of a term's weight once a chosen piece has it in the same role.
	repeated = 0.7
	// opened raises the worth of a piece whose first line is shown anyway, above a later one.
	opened = 1.6
	// continued is the same for the further pieces of a declaration, which is best read whole,
	// and for functions of one name, of which the passage may mean any.
	continued = 0.85
	// overhead is added to the size by which a piece's worth is divided, or scraps would always win.
	overhead = 400.0
	// leanedOn is the weight of a helper or constant, as a share of that of the name whose code uses it.
	leanedOn = 0.35
	// companion is the weight of a name that the passage lacks, but that chosen pieces keep using.
	companion    = 1.5
	leastCompany = 3 // pieces
	// settled is the worth of being a declaration that a rule has tied to a claim.
	settled = 10.0
	// secondHand is the share of its worth that a stub, a sample or the opening line of a type has.
	secondHand = 0.3
	// negligible is the share of the best piece's worth at which the search ends.
	negligible = 0.1

	maxCandidates = 300
	maxNamesakes  = 2  // of a helper, for its name to tell which is meant
	exhibitBytes  = 50 // that each further file adds, beside its path
)

func (r role) weight() float64 {
	return [...]float64{
		wordOfName: 0.3, wordOfOwn: 0.7, called: 0.5, used: 1, tested: 1.5, defaulted: 1.6, checked: 1.8,
		continuation: 1.2, keyed: 1.4, field: 1.3, declared: 1.6,
	}[r]
}

// Selection is the code that bears on a passage.
type Selection struct {
	// Named counts the passage's names that the code has.
	Named int

	corpus *Corpus
	query  *Query
	chosen []*piece
	close  []*piece // those of the chosen that the passage names, or that such a one leans on
}

// search is a selection in the making.
type search struct {
	*Selection
	matches map[*piece][]match
	bonus   map[*piece]float64
	fade    map[sense]float64 // 1 minus what is left of each weight
	helpers map[term]bool
	company map[term]int // how many chosen pieces have each name
	lines   map[*source]map[int]bool
}

// sense is a term in one role. Its declaration, its default and a decision on it each tell something new.
type sense struct {
	term term
	role role
}

type match struct {
	sense
	worth float64
}

// Search chooses the pieces that say most about the query within a number of bytes. It chooses
// none if the passage names nothing that the code has.
func (c *Corpus) Search(q *Query, budget int) *Selection {
	s := &search{
		Selection: &Selection{corpus: c, query: q},
		matches:   map[*piece][]match{}, bonus: map[*piece]float64{}, fade: map[sense]float64{},
		helpers: map[term]bool{}, company: map[term]int{}, lines: map[*source]map[int]bool{},
	}
	for _, t := range slices.Sorted(maps.Keys(q.weights)) {
		s.look(t, q.weights[t])
	}
	for _, at := range q.Declarations {
		for _, p := range c.byPath[at.Path] {
			if p.first <= at.StartLine && at.StartLine <= p.last {
				s.bonus[p] = settled
			}
		}
	}
	if s.Named+len(s.bonus) == 0 {
		return s.Selection
	}
	s.narrow()
	for floor := 0.0; ; {
		p, worth := s.best(budget)
		if p == nil || worth < floor {
			return s.Selection
		}
		floor = max(floor, worth*negligible)
		budget -= s.cost(p)
		s.choose(p)
	}
}

// look notes the pieces that have a term of the query.
func (s *search) look(t term, weight float64) {
	postings := s.corpus.postings[t]
	whole := 0
	for _, p := range postings {
		if p.role >= called {
			whole++
		}
	}
	named := false
	for _, p := range postings {
		if !s.query.Describes(p.file.Path) || slices.Contains(s.chosen, p.piece) {
			continue
		}
		holders := len(postings)
		if p.role >= called {
			holders, named = whole, named || s.query.names[t]
		}
		rarity := s.corpus.rarity(holders)
		s.matches[p.piece] = append(s.matches[p.piece], match{sense{t, p.role}, weight * p.role.weight() * rarity})
	}
	if named {
		s.Named++
	}
}

// narrow forgets all but the likeliest pieces, since each choice weighs all that are left.
func (s *search) narrow() {
	worth := map[*piece]float64{}
	for p := range s.bonus {
		s.matches[p] = append(s.matches[p], match{})
	}
	for p := range s.matches {
		worth[p] = s.worth(p)
	}
	ranked := slices.SortedFunc(maps.Keys(worth), func(a, b *piece) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), a.order-b.order) })
	for _, p := range ranked[min(len(ranked), maxCandidates):] {
		delete(s.matches, p)
	}
}

// worth is what the piece would add to those that are chosen, for its size.
func (s *search) worth(p *piece) float64 {
	// Not a plain sum, by which any list of names would win.
	worth := s.bonus[p]
	for _, m := range s.matches[p] {
		worth = math.Hypot(worth, m.worth*(1-s.fade[m.sense]))
	}
	if s.lines[p.source][p.head] {
		worth *= opened
	}
	isBareHeader := p.first == p.last && strings.HasSuffix(p.lines[p.last].text, "{")
	if isBareHeader || isStub(p.file.Path) || isSample(p.file.Path) {
		worth *= secondHand
	}
	return worth / math.Sqrt(overhead+float64(p.size(p.span)))
}

func (s *search) best(budget int) (best *piece, most float64) {
	for p := range s.matches {
		worth := s.worth(p)
		if better := best == nil || worth > most || worth == most && p.order < best.order; better && s.cost(p) <= budget {
			best, most = p, worth
		}
	}
	return best, most
}

func (s *search) cost(p *piece) (bytes int) {
	if s.lines[p.source] == nil {
		bytes = exhibitBytes + len(p.file.Path)
	}
	for _, n := range p.shown() {
		if !s.lines[p.source][n] {
			bytes += p.lines[n].size() + 1
		}
	}
	return bytes
}

func (s *search) choose(p *piece) {
	s.chosen = append(s.chosen, p)
	if s.lines[p.source] == nil {
		s.lines[p.source] = map[int]bool{}
	}
	for _, n := range p.shown() {
		s.lines[p.source][n] = true
	}
	for _, m := range s.matches[p] {
		left := repeated
		if m.role == continuation || m.role == declared && p.owner != nil && isFunction(p.owner) {
			left = continued
		}
		s.fade[m.sense] = 1 - (1-s.fade[m.sense])*left
	}
	delete(s.matches, p)
	s.widen(p)
	if p.owner == nil {
		return
	}
	name := termOf(p.owner.Name)
	if built := termOf(p.builds()); s.query.names[built] {
		name = built
	}
	if s.query.names[name] {
		s.follow(p, s.query.weights[name]*leanedOn)
	}
	if s.query.names[name] || s.helpers[name] {
		s.close = append(s.close, p)
	}
}

// widen looks for the rare names that go with the passage's own, such as an option that modifies the one it describes.
func (s *search) widen(from *piece) {
	for _, t := range slices.Sorted(maps.Keys(from.terms)) {
		role := from.terms[t]
		if role < used || role == continuation || s.query.weights[t] >= companion {
			continue
		}
		s.company[t]++
		if s.company[t] == leastCompany && s.corpus.isCompanion(t) {
			s.look(t, companion)
		}
	}
}

// isCompanion reports whether the repository declares the name, and few pieces have it.
func (c *Corpus) isCompanion(t term) bool {
	const leastRarity = 5
	postings := c.postings[t]
	return c.rarity(len(postings)) >= leastRarity && slices.ContainsFunc(postings, func(p posting) bool { return p.role >= keyed })
}

// follow adds the helpers, constants and types that a piece uses.
func (s *search) follow(from *piece, weight float64) {
	for _, t := range slices.Sorted(maps.Keys(from.terms)) {
		if role := from.terms[t]; role < called || role >= continuation || s.helpers[t] {
			continue
		}
		var homes []*piece
		for _, p := range s.corpus.postings[t] {
			if p.role == declared && p.owner != nil && termOf(p.owner.Name) == t {
				homes = append(homes, p.piece)
			}
		}
		if len(homes) == 0 || len(homes) > maxNamesakes {
			continue
		}
		s.helpers[t] = true
		worth := weight * declared.weight() * s.corpus.rarity(len(s.corpus.postings[t]))
		for _, p := range homes {
			if !slices.Contains(s.chosen, p) {
				s.matches[p] = append(s.matches[p], match{sense{t, declared}, worth})
			}
		}
	}
}

// Exhibits returns the chosen code, file by file.
func (s *Selection) Exhibits() []detect.Exhibit {
	var sources []*source
	lines := map[*source][]int{}
	for _, p := range s.chosen {
		if lines[p.source] == nil {
			sources = append(sources, p.source)
		}
		lines[p.source] = append(lines[p.source], p.shown()...)
	}
	slices.SortFunc(sources, func(a, b *source) int { return strings.Compare(a.file.Path, b.file.Path) })
	var exhibits []detect.Exhibit
	for _, src := range slices.Compact(sources) {
		if numbers := slices.Compact(slices.Sorted(slices.Values(lines[src]))); len(numbers) > 0 {
			at := detect.Location{Path: src.file.Path, StartLine: numbers[0], EndLine: numbers[len(numbers)-1]}
			exhibits = append(exhibits, detect.Exhibit{Label: "code", At: at, Text: src.excerpt(numbers)})
		}
	}
	return exhibits
}

// excerpt writes some lines with one space for each level of indentation, and an ellipsis where code is left out.
func (s *source) excerpt(numbers []int) string {
	var levels []int
	for _, n := range numbers {
		levels = append(levels, s.lines[n].indent)
	}
	levels = slices.Compact(slices.Sorted(slices.Values(levels)))
	var text []string
	for i, n := range numbers {
		if i > 0 && slices.ContainsFunc(s.lines[numbers[i-1]+1:n], func(l line) bool { return l.isCode }) {
			text = append(text, "…")
		}
		l := &s.lines[n]
		text = append(text, strings.Repeat(" ", slices.Index(levels, l.indent))+l.text[l.indent:])
	}
	return strings.Join(text, "\n")
}
