package use

import (
	"slices"
	"strings"

	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// Recorder collects the uses that a front end finds in a syntax tree.
type Recorder struct {
	Root tree.Node

	example Example
	flags   Flag  // given to every use
	above   int   // lines that were put before the example's
	origins []int // for each line, the offset in the parsed text at which its first column would stand
}

// Parse reads an example. Mended has its lines, some with their beginnings cut off. It is
// parsed after the lines in before, and with after following it.
func Parse(language syntax.Language, example, before, mended, after string) *Recorder {
	// Past the parser's limits, the root is absent and there are no uses.
	root, _ := tree.Parse(language, []byte(before+mended+"\n"+after))
	r := &Recorder{Root: root, above: strings.Count(before, "\n")}
	written := strings.Split(example, "\n")
	offset := len(before)
	for i, line := range strings.Split(mended, "\n") {
		r.origins = append(r.origins, offset-(len(written[i])-len(line)))
		offset += len(line) + 1
	}
	return r
}

// Word returns a node's text, without quotes, and its place.
func (r *Recorder) Word(n tree.Node) Word {
	w := r.Place(n)
	written := n.Text()
	w.Text = strings.TrimPrefix(decl.Unquote(written), "r#")
	if w.Column > 0 {
		w.Column += strings.Index(written, w.Text)
	}
	return w
}

// Place returns where a node starts.
func (r *Recorder) Place(n tree.Node) Word {
	line := n.Line() - r.above
	if !n.Exists() || line < 1 || line > len(r.origins) {
		return Word{Line: min(max(line, 1), len(r.origins))}
	}
	return Word{Line: line, Column: n.Start() - r.origins[line-1] + 1}
}

// Add records a use.
func (r *Recorder) Add(u Use) Ref {
	u.Flags |= r.flags
	r.example.Uses = append(r.example.Uses, u)
	return Ref(len(r.example.Uses))
}

// On records a use of a value, unless nothing is known of that.
func (r *Recorder) On(of Ref, u Use) Ref {
	if u.Of = of; of == Unknown {
		return Unknown
	}
	return r.Add(u)
}

// Apply records a use that needs nothing but a value.
func (r *Recorder) Apply(kind Kind, of Ref) Ref { return r.On(of, Use{Kind: kind}) }

// Name records that a name is read.
func (r *Recorder) Name(n tree.Node, flags Flag) Ref {
	return r.Add(Use{Kind: Name, Word: r.Word(n), Flags: flags})
}

// Member records that a name is selected from a value.
func (r *Recorder) Member(of Ref, name tree.Node, noun string) Ref {
	if name.Text() == "" || name.Text() == Gap {
		return Unknown
	}
	return r.On(of, Use{Kind: Member, Word: r.Word(name), Noun: noun})
}

// Bind records that a name is declared.
func (r *Recorder) Bind(name string, value Ref) {
	if name != "" {
		r.Add(Use{Kind: Bind, Word: Word{Text: name}, Of: value})
	}
}

// Either returns the first value or, where that is unknown, the second.
func (r *Recorder) Either(first, second Ref) Ref {
	if first == Unknown || second == Unknown {
		return max(first, second)
	}
	return r.Add(Use{Kind: Either, Of: first, Others: []Ref{second}})
}

// Parameter returns the value of an untyped parameter, which is the index-th of a function in the slot.
func (r *Recorder) Parameter(name tree.Node, slot Slot, index int) Ref {
	u := Use{Kind: Parameter}
	if name.Is("identifier") {
		u.Word = r.Word(name)
	}
	if slot.In != Unknown {
		slot.Index = index
		u.Slot = &slot
	}
	return r.Add(u)
}

// Quote records a declaration that may be a copy of one in the repository.
func (r *Recorder) Quote(d decl.Decl, qualifier string) {
	if r.above == 0 {
		r.Add(Use{Kind: Quote, Word: Word{Text: qualifier, Line: d.Line}, Decl: &d})
	}
}

// Adds notes a name that the example may give to any object.
func (r *Recorder) Adds(name string) { r.example.Added = append(r.example.Added, name) }

// Scope runs walk in a scope of its own.
func (r *Recorder) Scope(walk func()) {
	r.Add(Use{Kind: Open})
	walk()
	r.Add(Use{Kind: Close})
}

// Flagged gives the flags to all that walk records.
func (r *Recorder) Flagged(flags Flag, walk func()) {
	before := r.flags
	r.flags |= flags
	walk()
	r.flags = before
}

// Example returns the uses. Those on lines that do not parse are [Sketched], and so are
// all but the imports if that is most lines: such a block is output, not code.
func (r *Recorder) Example() Example {
	broken := r.brokenLines()
	written := 0
	for line := range strings.Lines(r.Root.Text()) {
		if strings.TrimSpace(line) != "" {
			written++
		}
	}
	isOutput := 2*len(broken) >= written
	for i := range r.example.Uses {
		if u := &r.example.Uses[i]; broken[u.Line] || isOutput && !u.Is(Importing) {
			u.Flags |= Sketched
		}
	}
	slices.Sort(r.example.Added)
	r.example.Added = slices.Compact(r.example.Added)
	return r.example
}

func (r *Recorder) brokenLines() map[int]bool {
	broken := map[int]bool{}
	var visit func(n tree.Node)
	visit = func(n tree.Node) {
		switch {
		case !n.Broken():
		case n.Is(";") && n.Parent().Next().Line() != n.Line():
			// Examples often leave out the semicolon at the end of a line.
		case n.Is("ERROR") || n.Start() == n.End():
			for line := n.Line(); line <= n.EndLine(); line++ {
				broken[line-r.above] = true
			}
		default:
			for child := range n.Children() {
				visit(child)
			}
		}
	}
	visit(r.Root)
	return broken
}

// Parts returns the named children of a node, without its comments.
func Parts(n tree.Node) []tree.Node {
	return slices.DeleteFunc(slices.Collect(n.NamedChildren()), tree.Node.IsComment)
}

// Elides reports whether something in a list of arguments stands for more of them: a
// gap, or a comment that is not merely a remark at the end of a line.
func Elides(arguments tree.Node) bool {
	for a := range arguments.NamedChildren() {
		if !a.IsComment() {
			if a.Is("identifier") && strings.HasSuffix(a.Text(), Gap) {
				return true
			}
			continue
		}
		text := a.Text()
		isRemark := a.Prev().EndLine() == a.Line() && !a.Prev().Is("(") && !strings.HasPrefix(text, "/*")
		if !isRemark || strings.Contains(text, "...") {
			return true
		}
	}
	return false
}
