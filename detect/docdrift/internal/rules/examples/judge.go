package examples

import (
	"cmp"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/document"
	"audit/internal/lang/use"
	"audit/internal/syntax"
)

// judge checks the uses in one page's examples, in one language, against the declarations.
type judge struct {
	*language
	page    *claim.Page
	modules []*symbol          // see described
	byName  map[string]*symbol // see moduleNames

	scopes  []scope
	starred []value // the modules and types from which the page imports everything
	guesses map[guessKey]*guess
	added   map[string]bool
	unread  map[string][]*example // those that were passed over, by each word in them; see pageAdds
	skipped []*example
	section int // counts the main headings so far
	block   int // the position in the page up to which they are counted
	rulings []pending

	example *example
	starts  []int // of its lines
	uses    []use.Use
	values  []value  // of its uses so far, by [use.Ref]
	current *use.Use // the one that is being judged
}

func newJudge(page *claim.Page, l *language) *judge {
	return &judge{
		language: l, page: page, scopes: []scope{{}}, guesses: map[guessKey]*guess{}, added: map[string]bool{}, block: -1,
	}
}

func (j *judge) begin(e *example) {
	const sectionLevel = 2
	doc := j.page.Document()
	at := doc.At(e.Line)
	if j.block >= 0 && slices.ContainsFunc(doc.Blocks[j.block:max(at, j.block)], func(b document.Block) bool {
		return b.Kind == document.Heading && b.Level <= sectionLevel
	}) {
		j.section++
	}
	j.example, j.block = e, at
}

// follow judges each use of the current example.
func (j *judge) follow(e use.Example) {
	j.noteAdded(e)
	j.uses, j.starts = e.Uses, j.starts[:0]
	offset := 0
	for line := range strings.SplitSeq(j.example.Text, "\n") {
		j.starts = append(j.starts, offset)
		offset += len(line) + 1
	}
	j.values = append(j.values[:0], value{})
	for i := range e.Uses {
		j.current = &e.Uses[i]
		j.values = append(j.values, j.step(j.current, j.values[j.current.Of]))
	}
}

func (j *judge) noteAdded(e use.Example) {
	for _, name := range e.Added {
		j.added[name] = true
	}
}

// step judges one use of a value, and returns its own.
func (j *judge) step(u *use.Use, of value) value {
	switch u.Kind {
	case use.Name:
		return j.name(u)
	case use.Import:
		return j.module(u.Word)
	case use.Path:
		j.dottedPath(u.Word)
		return value{}
	case use.Holder, use.Constant:
		j.expectedType(u, of)
		return value{}
	case use.Default:
		return j.defaultExport(u, of)
	case use.Member:
		return j.selection(u, of)
	case use.Call:
		return j.call(u, of)
	case use.Fill:
		return j.fill(u, of)
	case use.Subclass:
		return j.subclass(u)
	case use.Override:
		return j.override(u, of)
	case use.Parameter:
		return j.parameter(u)
	case use.Enter:
		return j.enter(of)
	case use.Either:
		if of.matters() {
			return of
		}
		return j.values[u.Others[0]]
	case use.ImportAll, use.Bind, use.Assign, use.Open, use.Close, use.Quote:
		j.declare(u, of)
		return value{}
	default:
		return convert(u.Kind, of)
	}
}

// convert returns the value of a use that claims nothing.
func convert(kind use.Kind, of value) value {
	switch {
	case !of.matters():
	case kind == use.Instance:
		return instanceOf(of)
	case kind == use.Super && of.own != nil && !of.own.open:
		return instanceOf(named(of.symbols...)).resting(of.guess)
	case kind == use.Await:
		return of.awaited()
	case kind == use.Unwrap && !of.pending && of.typ.Name != "Promise":
		return of.inner()
	case kind == use.Promise:
		of.pending = true
		return of
	case kind == use.Function:
		return value{returns: &of}
	}
	return value{}
}

func (j *judge) declare(u *use.Use, v value) {
	switch u.Kind {
	case use.ImportAll:
		if v.known() && !slices.ContainsFunc(j.starred, v.same) {
			j.starred = append(j.starred, v)
		}
	case use.Assign:
		j.assign(u.Text, v)
	case use.Open:
		j.scopes = append(j.scopes, scope{})
	case use.Close:
		j.closeScope()
	case use.Quote:
		j.quoted(*u.Decl, u.Text)
	default:
		// A quotation does not hide what it quotes.
		if !u.Is(use.Shown) || len(j.exportsNamed(u.Text)) == 0 {
			j.bind(u.Text, v)
		}
	}
}

func (j *judge) name(u *use.Use) value {
	if j.syntax == syntax.Rust && u.Is(use.Static) {
		// A path starts at a crate, unless a use declaration says otherwise.
		if b, ok := j.bound(u.Text); (!ok || b.instance) && j.Import("", u.Text) != nil {
			return named(j.Import("", u.Text))
		}
	}
	v := j.lookup(u.Text)
	// An example may give one name to an object and to a type of its own.
	if u.Is(use.AsType|use.Static) && v.instance {
		return value{}
	}
	return v
}

// rule records what became of a claim of the current use, which rests on the guess if there is one.
func (j *judge) rule(kind checked.Kind, at use.Word, ruling claim.Ruling, on *guess) {
	switch {
	case j.current.Is(use.Sketched):
		ruling = withdrawn(ruling, claim.NotCode)
	case j.current.Is(use.Failing) && ruling.Outcome == detect.False:
		ruling = withdrawn(ruling, expectedFailure)
	case ruling.Outcome == detect.False && j.isDoctest() && !j.changeAltered(at.Text):
		ruling = withdrawn(ruling, doctest)
	}
	p := pending{Use: checked.Use{Claim: j.claim(at), Kind: kind, Ruling: ruling}, guess: on}
	if ruling.Outcome == detect.False && isAbsence(ruling.Fault) {
		p.usage = j.usageOf(at)
	}
	// That a name in the example stands for this owner is our reading, too.
	if owner := j.values[j.current.Of]; j.current.Kind == use.Member && owner.known() {
		p.owner = owner.symbols[0]
		p.Ruling.Guess = "members of " + cmp.Or(p.owner.Import, p.owner.Name)
	}
	j.rulings = append(j.rulings, p)
}

// holds records that a name stands for a declaration.
func (j *judge) holds(kind checked.Kind, at use.Word, s *symbol, on *guess) {
	if !j.current.Is(use.Sketched) {
		on.confirm(s)
	}
	j.rule(kind, at, claim.Holds(s.Path, s.Line), on)
}

// claim places a word of the current example on the page.
func (j *judge) claim(at use.Word) claim.Claim {
	start := j.starts[min(max(at.Line, 1), len(j.starts))-1]
	offset := min(start+max(at.Column-1, 0), len(j.example.Text))
	c := claim.Claim{Line: j.example.TextLine(offset), Text: at.Text}
	if at.Column > 0 && strings.HasPrefix(j.example.Text[offset:], at.Text) {
		_, c.Column = j.example.Place(offset)
	}
	return c
}
