package dynamic

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// Limits on one question, which hostile or generated code could make endless.
const (
	maxDepth = 100
	maxSteps = 200_000
)

// Set is what may follow an owner and a dot. A name can occur more than once, as
// overloads do. The zero Set knows nothing.
type Set struct {
	Symbols []*lang.Symbol
	Closed  bool
	// Others lists what the owner may be instead of an object with those members:
	// literals as they are written, and types such as string, number, boolean and array.
	Others []string
}

// Add takes in another set's symbols and doubts.
func (s *Set) Add(other Set) {
	known := make(map[*lang.Symbol]bool, len(s.Symbols))
	for _, symbol := range s.Symbols {
		known[symbol] = true
	}
	s.merge(other, func(symbol *lang.Symbol) bool { return !known[symbol] })
}

// Inherit is Add, except that the names which s already has prevail.
func (s *Set) Inherit(base Set) {
	own := make(map[string]bool, len(s.Symbols))
	for _, symbol := range s.Symbols {
		own[symbol.Name] = true
	}
	s.merge(base, func(symbol *lang.Symbol) bool { return !own[symbol.Name] })
}

func (s *Set) merge(other Set, keep func(*lang.Symbol) bool) {
	s.Symbols = append(slices.Clip(s.Symbols), Filter(other.Symbols, keep)...)
	s.Closed = s.Closed && other.Closed
	for _, alternative := range other.Others {
		if !slices.Contains(s.Others, alternative) {
			s.Others = append(slices.Clip(s.Others), alternative)
		}
	}
	// No one reads so long a list of choices, and joining them would take quadratic time.
	if len(s.Others) > 256 {
		s.Others, s.Closed = nil, false
	}
}

// Filter returns the symbols to keep, in a new slice.
func Filter(symbols []*lang.Symbol, keep func(*lang.Symbol) bool) []*lang.Symbol {
	var kept []*lang.Symbol
	for _, s := range symbols {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Named returns the symbols that have the name.
func Named(symbols []*lang.Symbol, name string) []*lang.Symbol {
	return Filter(symbols, func(s *lang.Symbol) bool { return s.Name == name })
}

// Agreed returns the one thing to which all the symbols lead, or nil.
func Agreed(symbols []*lang.Symbol, lead func(*lang.Symbol) *lang.Symbol) *lang.Symbol {
	var agreed *lang.Symbol
	for i, s := range symbols {
		next := lead(s)
		if i > 0 && next != agreed {
			return nil
		}
		agreed = next
	}
	return agreed
}

// Key names a symbol, or something about it.
type Key struct {
	Of   *lang.Symbol
	Text string
}

// Table gives each declaration its one symbol, and bounds the work of a question.
type Table struct {
	Index *index.Index

	made               map[Key][]*lang.Symbol
	indexes            map[list]map[string][]*lang.Symbol
	products           map[*index.File]bool // not tests or vendored code
	depth, steps, cuts int
}

// Make returns the symbols, owned by key.Of, for the declarations that read gives the first time.
func (t *Table) Make(key Key, read func() []decl.Decl) []*lang.Symbol {
	symbols, ok := t.made[key]
	if !ok {
		for _, d := range read() {
			symbols = append(symbols, &lang.Symbol{Decl: &d, Path: key.Of.Path, Language: key.Of.Language, Owner: key.Of})
		}
		if t.made == nil {
			t.made = map[Key][]*lang.Symbol{}
		}
		symbols = slices.Clip(symbols)
		t.made[key] = symbols
	}
	return symbols
}

// Own returns the symbols for an owner's own members.
func (t *Table) Own(owner *lang.Symbol) []*lang.Symbol {
	return t.Make(Key{owner, "members"}, func() []decl.Decl { return owner.Members })
}

// Implied returns symbols for members that the language supplies, whose names are separated by spaces.
func (t *Table) Implied(owner *lang.Symbol, names string) []*lang.Symbol {
	return t.Make(Key{owner, names}, func() (decls []decl.Decl) {
		for name := range strings.FieldsSeq(names) {
			decls = append(decls, decl.Decl{Name: name, Kind: decl.Field, Line: owner.Line, Dynamic: true})
		}
		return decls
	})
}

// LineOf returns the line at which text stands within a declaration.
func (t *Table) LineOf(s *lang.Symbol, text string) int {
	if f := t.Index.File(s.Path); f != nil && s.EndLine > s.Line {
		return max(s.Line, f.Search(text, s.Line, s.EndLine))
	}
	return s.Line
}

// ParamDefaults returns the defaults of a function's parameter, or else of a key that it reads from one.
func (t *Table) ParamDefaults(rules Rules, function *lang.Symbol, name string) []lang.Default {
	fold := func(_ decl.Param, expr string) (lang.Value, bool) { return Fold(rules, function, expr) }
	defaults := lang.ParamDefaults(function, name, fold)
	for i, d := range defaults {
		if d.Line == function.Line {
			defaults[i].Line = t.LineOf(function, " "+name)
		}
	}
	for _, options := range function.Options {
		for _, key := range options.Members {
			if key.Name != name {
				continue
			}
			if value, ok := Fold(rules, function, key.Value); ok {
				defaults = append(defaults, lang.Default{Value: value, Path: function.Path, Line: key.Line, Text: key.Signature})
			}
		}
	}
	return defaults
}

// list identifies a slice of symbols, which never changes once it is made.
type list struct {
	first  **lang.Symbol
	length int
}

// Named is the function [Named] for a list that is remembered, and so worth indexing if it is long.
func (t *Table) Named(symbols []*lang.Symbol, name string) []*lang.Symbol {
	const short = 32
	if len(symbols) <= short {
		return Named(symbols, name)
	}
	key := list{&symbols[0], len(symbols)}
	if t.indexes[key] == nil {
		byName := make(map[string][]*lang.Symbol, len(symbols))
		for _, s := range symbols {
			byName[s.Name] = append(byName[s.Name], s)
		}
		if t.indexes == nil {
			t.indexes = map[list]map[string][]*lang.Symbol{}
		}
		t.indexes[key] = byName
	}
	return slices.Clip(t.indexes[key][name])
}

// Mentioning yields the source files under dir that are wanted and hold the name, tests aside.
func (t *Table) Mentioning(dir, name string, wanted func(*index.File) bool) iter.Seq[*index.File] {
	return func(yield func(*index.File) bool) {
		for _, f := range t.Index.Under(dir) {
			if wanted(f) && t.isProduct(f) && f.HasWord(name) && !yield(f) {
				return
			}
		}
	}
}

func (t *Table) isProduct(f *index.File) bool {
	product, ok := t.products[f]
	if !ok {
		if t.products == nil {
			t.products = map[*index.File]bool{}
		}
		product = t.Index.Traits(f)&(index.Test|index.Vendored) == 0
		t.products[f] = product
	}
	return product
}

// HasWord reports whether the name stands in text as a whole identifier.
func HasWord(text []byte, name string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' || '0' <= text[i] && text[i] <= '9')
	}
	for from := 0; name != ""; from++ {
		i := bytes.Index(text[from:], []byte(name))
		if i < 0 {
			break
		}
		if from += i; !inWord(from-1) && !inWord(from+len(name)) {
			return true
		}
	}
	return false
}

// LinesWith yields the lines of text that hold the name as a whole identifier.
func LinesWith(text []byte, name string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; name != ""; {
			at := bytes.Index(rest, []byte(name))
			if at < 0 {
				return
			}
			start := bytes.LastIndexByte(rest[:at], '\n') + 1
			line, after, _ := bytes.Cut(rest[start:], []byte("\n"))
			if HasWord(line, name) && !yield(line) {
				return
			}
			rest = after
		}
	}
}

// Memo remembers the answers to one kind of question.
type Memo[V any] struct {
	answers map[Key]V
	asking  map[Key]bool
}

// Get returns the answer, or the zero value if the question depends on itself or
// is past the limits. An answer that rests on such a cut is not remembered, so the
// order of questions cannot matter.
func (m *Memo[V]) Get(t *Table, key Key, compute func() V) V {
	answer, ok := m.answers[key]
	if ok {
		return answer
	}
	if t.steps++; m.asking[key] || t.depth > maxDepth || t.steps > maxSteps {
		t.cuts++
		return answer
	}
	if m.answers == nil {
		m.answers, m.asking = map[Key]V{}, map[Key]bool{}
	}
	cuts := t.cuts
	m.asking[key] = true
	t.depth++
	answer = compute()
	t.depth--
	delete(m.asking, key)
	if t.cuts == cuts {
		m.answers[key] = answer
	}
	return answer
}
