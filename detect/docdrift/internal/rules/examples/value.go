package examples

import (
	"slices"

	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// value is what an expression stands for. The zero value is anything unknown or
// not of this repository, about which nothing is ever said.
type value struct {
	symbols  []*symbol // the declarations that it names: overloads, or a class and its namespace
	typ      lang.Type // with its arguments; it may be another library's that holds one of ours
	instance bool      // it is an object of the type in symbols, not the type itself
	exact    bool      // and was constructed, so that it is of no subclass
	pending  bool      // it must be awaited first
	manager  bool      // it must be entered by a with statement first
	carried  bool      // an earlier example bound it, or none did
	foreign  bool      // it has a name of ours, but comes from another package

	guess    *guess    // on which it rests
	own      *subclass // set if symbols are the bases of a class of the reader's
	returns  *value    // set for a function of the reader's
	receiver *value    // of a method
	site     *site     // of a result: the call that gave it
}

// subclass is a class that the page declares.
type subclass struct {
	members map[string]bool
	open    bool // it has a base from elsewhere too
}

// site is a call, a typed literal or an override: a place that gives parameters their types.
type site struct {
	signatures []*symbol
	keys       dynamic.Set // in place of signatures, for a literal or a component
	overrides  bool
	receiver   lang.Type
	guess      *guess
}

func (v value) known() bool { return len(v.symbols) > 0 && !v.pending && !v.manager }

// matters reports whether anything of the repository's can come of the value.
func (v value) matters() bool { return len(v.symbols) > 0 || len(v.typ.Args) > 0 || v.returns != nil }

func (v value) same(other value) bool {
	return slices.Equal(v.symbols, other.symbols) && v.instance == other.instance
}

func (v value) resting(on *guess) value {
	v.guess = on
	return v
}

// fullType returns the type of an object, with its arguments if those are known.
func (v value) fullType() lang.Type {
	if v.typ.Symbol == nil && len(v.symbols) == 1 && v.symbols[0].Kind == decl.Type {
		return lang.Type{Name: v.symbols[0].Name, Symbol: v.symbols[0]}
	}
	return v.typ
}

// inner returns what a promise, result or option holds.
func (v value) inner() value {
	held, _ := v.typ.Unwrapped()
	return objectOf(held).resting(v.guess)
}

func (v value) awaited() value {
	if !v.pending && (v.typ.Name == "Promise" || v.typ.Name == "Future") {
		inner := v.inner()
		inner.site = v.site
		return inner
	}
	v.pending = false
	return v
}

func named(symbols ...*symbol) value {
	if slices.Contains(symbols, nil) {
		return value{}
	}
	return value{symbols: symbols}
}

// instanceOf returns an object of the type that v names. Any type may implement a trait.
func instanceOf(v value) value {
	if v.instance {
		return value{}
	}
	types := dynamic.Filter(v.symbols, func(s *symbol) bool { return s.Kind == decl.Type && !isTrait(s) })
	return value{symbols: types, instance: true, guess: v.guess, own: v.own, foreign: v.foreign}
}

// objectOf returns an object of a type.
func objectOf(t lang.Type) value {
	// A crate's own Result is an alias of the standard one.
	if t.Symbol == nil || t.Symbol.Language == syntax.Rust && t.Name == "Result" && t.Symbol.Type != "" {
		return value{typ: lang.Type{Name: t.Name, Args: t.Args}}
	}
	v := instanceOf(named(t.Symbol))
	v.typ = t
	return v
}

func isCallable(s *symbol) bool { return s.Kind == decl.Function || s.Kind == decl.Method }

func isContainer(s *symbol) bool { return s.Kind == decl.Type || s.Kind == decl.Module }

// holders drops the type that shares its name with a value.
func holders(v value) []*symbol {
	if values := dynamic.Filter(v.symbols, func(s *symbol) bool { return !isContainer(s) }); len(values) > 0 {
		return values
	}
	return v.symbols
}
