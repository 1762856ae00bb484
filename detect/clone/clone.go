package clone

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
)

// clone is one seed: a group of copies, or several groups that stand one after
// the other in every copy, as when a whole class was copied.
type clone struct {
	*survey
	parts     []*part
	copies    []match.Span
	dismissal dismissal // empty if that of any part is
}

// part is a group and what the rules make of it.
type part struct {
	match.Group
	sorted    []match.Span
	best      *match.Diff // of the copy that most deserves to be united with the first
	worthy    []int       // the diffs of the copies that deserve it at all
	function  bool        // the copies are whole functions
	dismissal dismissal
}

// concerns reports whether the change can have made or altered the clone.
func (c *clone) concerns(change *detect.Change) bool {
	return slices.ContainsFunc(c.copies, func(s match.Span) bool { return changes(change, c.files[s.Source].Path) })
}

// function returns the innermost named function that holds the span.
func (s *survey) function(at match.Span) (name stmt.Name, start, end int) {
	return s.Corpus[at.Source].Function(int(at.Start), int(at.End))
}

func (s *survey) locate(at match.Span) detect.Location {
	f, stmts := s.files[at.Source], s.Stmts(at)
	name, _, _ := s.function(at)
	return detect.Location{Path: f.Path, StartLine: int(stmts[0].Line), EndLine: int(stmts[len(stmts)-1].EndLine), Symbol: string(name.Text(f.Text()))}
}

// shape is blind to names, so that renaming leaves a finding its id.
func (s *survey) shape(at match.Span) uint64 {
	var h uint64
	for _, st := range s.Stmts(at) {
		h = (h ^ uint64(st.Shape)) * 0x9E3779B97F4A7C15
		h ^= h >> 32
	}
	return h
}

// identify names a part by what it is and by where its copies are.
func (s *survey) identify(p *part) (shape string, places []string) {
	least := uint64(math.MaxUint64)
	for _, at := range p.sorted {
		l := s.locate(at)
		places = append(places, l.Path+"#"+l.Symbol)
		least = min(least, s.shape(at))
	}
	return strconv.FormatUint(least, 16), places
}

func (c *clone) seed() detect.Seed {
	seed := detect.Seed{Case: c, Locations: make([]detect.Location, len(c.copies)), Score: c.total((*part).score)}
	for i, at := range c.copies {
		seed.Locations[i] = c.locate(at)
	}
	// The largest part speaks for all, as it is the likeliest to outlast an edit.
	shape, places := c.identify(slices.MaxFunc(c.parts, func(a, b *part) int { return a.best.Tokens - b.best.Tokens }))
	// The first mark has the shape too, since the same places may come to share other code.
	seed.Key, seed.Marks, seed.Sketch = shape, []string{shape + strings.Join(places, " "), shape}, c.sketch()
	seed.Tolerance = map[string]int{"copies": 0, "tokens": c.toleratedTokens()}
	seed.Metrics = map[string]int{
		"copies": len(c.copies), "linesSaved": c.total((*part).saved),
		"lines": c.total(func(p *part) int { return p.best.Lines }), "tokens": c.tokens(),
	}
	return seed
}

func (c *clone) tokens() int { return c.total(func(p *part) int { return p.best.Tokens }) }

// toleratedTokens is how far the copies may grow together, so that a fix made in all
// of them does not count against its author. Lines would vary with layout.
func (c *clone) toleratedTokens() int {
	const twentyFiveLines = 200
	if len(c.parts) > 1 {
		// One more piece is a new copy, though it joins the old ones.
		return min(twentyFiveLines, max(c.limits.Tokens, c.tokens()/10))
	}
	return twentyFiveLines
}

// sketch samples what the first copies call, and the order of their statements.
func (c *clone) sketch() detect.Sketch {
	var features []uint32
	for _, at := range c.copies[:2] {
		var previous uint32
		for _, st := range c.Stmts(at) {
			features = append(features, st.Anchor, stmt.Mix(previous, st.Shape))
			previous = stmt.Mix(1, st.Shape)
		}
	}
	return detect.SketchOf(features)
}

// Grade implements [detect.Grader]. A change is stopped only for a copy that it wrote.
func (c *clone) Grade(was map[string]int) detect.Severity {
	const convention = 3 // copies, from which one more follows the project's way
	if was != nil && len(c.copies) <= was["copies"] {
		if c.tokens()-was["tokens"] > c.toleratedTokens() {
			return detect.Low
		}
		return ""
	}
	wrote := slices.ContainsFunc(c.copies, func(at match.Span) bool {
		f := c.files[at.Source]
		return (c.change == nil || changes(c.change, f.Path)) && c.written.Most(f, c.locate(at))
	})
	followsConvention := was["copies"] >= convention && c.category() != "exact"
	if !wrote || followsConvention || !slices.ContainsFunc(c.parts, (*part).isPlain) {
		return detect.Low
	}
	return c.severity()
}

// isPlain reports whether some copy differs so little that its author could simply have reused the other.
func (p *part) isPlain() bool {
	const logicPerKnob = 3
	return slices.ContainsFunc(p.worthy, func(i int) bool { return p.Diffs[i].LogicLines >= logicPerKnob*knobsOf(&p.Diffs[i]).cost() })
}

// score grows with each copy, and in steps with their length. Ledgers store it.
func (p *part) score() int {
	const step = 25 // lines
	return len(p.Diffs) * (1 + p.best.Lines/step)
}

// debt is the score of each actionable part before a change, by both its names.
type debt map[string]int

func debtOf(seeds []detect.Seed) debt {
	known := debt{}
	for _, seed := range seeds {
		c, _ := seed.Case.(*clone)
		for _, p := range c.parts {
			if shape, places := c.identify(p); c.dismissal == "" {
				known[shape] = max(known[shape], p.score())
				if len(c.parts) > 1 && p.function {
					known[strings.Join(places, " ")] = p.score()
				}
			}
		}
	}
	return known
}

// holds reports whether the clone is old debt that a change has at most split or joined.
func (known debt) holds(c *clone) bool {
	return len(known) > 0 && !slices.ContainsFunc(c.parts, func(p *part) bool {
		shape, places := c.identify(p)
		return p.score() > max(known[shape], known[strings.Join(places, " ")])
	})
}

func (c *clone) total(of func(*part) int) (sum int) {
	for _, p := range c.parts {
		sum += of(p)
	}
	return sum
}

// saved is the lines that go when each copy becomes a call of one helper.
func (p *part) saved() int {
	const helperFrame = 2 // its signature and its end
	saved := 0
	if !p.function {
		saved -= helperFrame + 1
	}
	for i := range p.Diffs {
		d := &p.Diffs[i]
		if saved += d.Lines; !p.function || len(d.Edits) > 0 || slices.ContainsFunc(d.Swaps, isParameter) {
			saved--
		}
	}
	return max(saved, 0)
}

func isParameter(s match.Swap) bool { return !s.Local }

// Brief shows the model the first few copies.
func (c *clone) Brief() detect.Brief { return quoted(c.index, c.outline()) }

// outline is the brief without the text of its exhibits.
func (c *clone) outline() detect.Brief {
	const shown, maxLines = 4, 150
	brief := detect.Brief{Suspicion: min(c.total(func(p *part) int { return p.best.LogicLines }), 50)}
	if c.dismissal == "" {
		brief.Suspicion += 50
	}
	var hashes []string
	for i, at := range c.copies {
		hashes = append(hashes, c.content(at))
		if l := c.locate(at); i < shown {
			l.EndLine = min(l.EndLine, l.StartLine+maxLines-1)
			label := "copy " + strconv.Itoa(i+1) + " of " + strconv.Itoa(len(c.copies))
			brief.Exhibits = append(brief.Exhibits, detect.Exhibit{Label: label, At: l})
		}
	}
	slices.Sort(hashes)
	brief.Hash = detect.Digest(hashes...)
	return brief
}

// content is a digest of the span's tokens.
func (s *survey) content(at match.Span) string {
	var hashes []byte
	for _, st := range s.Stmts(at) {
		hashes = binary.LittleEndian.AppendUint32(hashes, st.Exact)
	}
	return detect.Digest(string(hashes))
}
