// Package rust resolves names against the library crates of a snapshot. Every item
// counts, whatever its cfg, so that a name is missing only if it is so under all features.
package rust

import (
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Resolver is the [lang.Resolver] for Rust.
type Resolver struct {
	index     *index.Index
	crates    func() []*lang.Symbol
	workspace func() *workspace
	members   lang.MemberCache
}

// Of returns the snapshot's resolver.
func Of(x *index.Index) *Resolver {
	return index.Shared(x, func(x *index.Index) *Resolver {
		r := &Resolver{index: x, crates: sync.OnceValue(func() []*lang.Symbol { return libraries(x) })}
		r.workspace = sync.OnceValue(func() *workspace { return link(x, r.crates()) })
		return r
	})
}

func libraries(x *index.Index) []*lang.Symbol {
	var crates []*lang.Symbol
	for _, c := range PathsOf(x).Crates() {
		if c.Lib != nil && x.AuditsPath(c.Lib) {
			d := decl.Decl{Name: c.Name, Kind: decl.Module, Public: true}
			crates = append(crates, &lang.Symbol{Decl: &d, Path: c.Lib.Path, Language: syntax.Rust, Import: c.Name})
		}
	}
	return crates
}

// Modules lists the library crates.
func (r *Resolver) Modules() []*lang.Symbol { return r.crates() }

// Crate returns the library of this name, or nil.
func (r *Resolver) Crate(name string) *lang.Symbol { return find(r.crates(), name) }

// Named returns the one public type of this name, or nil.
func (r *Resolver) Named(name string) *lang.Symbol {
	if types := r.workspace().types[name]; len(types) == 1 && types[0].Public {
		return types[0]
	}
	return nil
}

// Members implements [lang.Resolver].
func (r *Resolver) Members(owner *lang.Symbol) (members []*lang.Symbol, closed bool) {
	return r.members.Get(owner, func(owner *lang.Symbol) ([]*lang.Symbol, bool) {
		w := r.workspace()
		if m := w.modules[owner]; m != nil {
			return w.exports(m, map[*module]bool{})
		}
		if owner.Kind == decl.Type {
			return w.typeMembers(owner)
		}
		return w.declared[owner], false
	})
}

func (w *workspace) exports(m *module, seen map[*module]bool) (members []*lang.Symbol, closed bool) {
	if seen[m] {
		return nil, true
	}
	seen[m] = true
	members, closed = slices.Clone(m.items), !m.open
	for _, use := range m.uses {
		if !use.Public {
			continue
		}
		switch target := w.follow(m, use.Path, trail{}); {
		case use.Name == "*" && w.modules[target] != nil:
			more, all := w.exports(w.modules[target], seen)
			members, closed = append(members, more...), closed && all
		case use.Name == "*":
			members, closed = append(members, w.declared[target]...), closed && target != nil
		case target != nil && target.Name == use.Name:
			members = append(members, target)
		default: // another crate's, or renamed
			d := decl.Decl{Name: use.Name, Kind: decl.Type, Line: use.Line, Public: true, Dynamic: true, Signature: "pub use " + strings.Join(use.Path, "::")}
			members = append(members, &lang.Symbol{Decl: &d, Path: m.path, Language: syntax.Rust, Owner: m.symbol})
		}
	}
	return members, closed
}

// everywhere is what the standard library gives all types, or those with its small traits.
const everywhere = "into try_into from try_from borrow borrow_mut type_id to_owned clone_into to_string clone clone_from default " +
	"eq ne cmp partial_cmp lt le gt ge min max clamp hash fmt serialize deserialize source description cause"

func (w *workspace) typeMembers(t *lang.Symbol) (members []*lang.Symbol, closed bool) {
	members, closed = slices.Clone(w.declared[t]), !t.Dynamic && !w.inMacros[t.Name]
	traits := slices.Clone(t.Bases)
	for _, twin := range w.types[t.Name] {
		if twin != t && twin.Owner == t.Owner { // under another cfg
			members, traits, closed = append(members, w.declared[twin]...), append(traits, twin.Bases...), closed && !twin.Dynamic
		}
	}
	for _, block := range w.impls[t.Name] {
		members, traits, closed = append(members, block.members...), append(traits, block.Trait), closed && !block.Open
	}
	var possible []*lang.Symbol
	for _, block := range w.impls[""] { // a blanket implementation may cover the type
		possible = append(possible, block.members...)
		for _, trait := range w.types[block.Trait] {
			possible = append(possible, w.declared[trait]...)
		}
	}
	for i := 0; i < len(traits); i++ {
		closed = closed && (len(w.types[traits[i]]) > 0 || isSmallTrait(traits[i]))
		for _, trait := range w.types[traits[i]] {
			members, closed = append(members, w.declared[trait]...), closed && !trait.Dynamic
			traits = append(traits, slices.DeleteFunc(slices.Clone(trait.Bases), func(base string) bool { return slices.Contains(traits, base) })...)
		}
	}
	// Whether its bounds cover the type is unknown, so a call may as well mean another trait's method.
	for _, m := range possible {
		members = append(members, lang.Inherited(t, m.Name)...)
	}
	return append(members, lang.Inherited(t, everywhere)...), closed
}

// MacroMayAdd reports whether a macro may declare the method in a trait that has a blanket implementation.
func (r *Resolver) MacroMayAdd(method string) bool {
	w := r.workspace()
	return slices.ContainsFunc(w.impls[""], func(block impl) bool {
		return slices.ContainsFunc(w.types[block.Trait], func(trait *lang.Symbol) bool {
			return trait.Dynamic && r.index.File(trait.Path).HasWord(method)
		})
	})
}

// isSmallTrait reports whether the trait has no methods beyond those that an impl block
// spells out and those in [everywhere]. Iterator and Deref, for two, bring many more.
func isSmallTrait(name string) bool {
	return slices.Contains(strings.Fields(`Debug Display Clone Copy Default PartialEq Eq PartialOrd Ord Hash From Into TryFrom TryInto AsRef AsMut
		Borrow BorrowMut FromStr Drop Send Sync Sized Unpin UnwindSafe RefUnwindSafe Error Serialize Deserialize IntoIterator FromIterator Extend Index IndexMut
		Add Sub Mul Div Rem Neg Not BitOr BitAnd BitXor AddAssign SubAssign MulAssign DivAssign BitOrAssign BitAndAssign`), name) || name == ""
}

// TypeOf implements [lang.Resolver].
func (r *Resolver) TypeOf(s *lang.Symbol) *lang.Symbol {
	if len(s.Results) == 0 {
		return r.Resolve(s, s.Type)
	}
	if strings.Contains(s.Signature, "async fn") {
		return nil
	}
	return r.Resolve(s, s.Results[0])
}

// Unwrapped returns the type of a function's result once it is awaited and taken out
// of its Result or Option.
func (r *Resolver) Unwrapped(s *lang.Symbol) *lang.Symbol {
	if len(s.Results) == 0 || !slices.Contains([]string{"Result", "Option"}, Name(s.Results[0])) {
		return nil
	}
	_, inner, _ := strings.Cut(s.Results[0], "<")
	return r.Resolve(s, inner[:max(0, strings.IndexAny(inner, ",<>"))])
}

// Resolve implements [lang.Resolver].
func (r *Resolver) Resolve(from *lang.Symbol, expr string) *lang.Symbol {
	if expr == "" || strings.ContainsAny(expr, "([+*") || strings.Contains(expr, "impl ") || strings.Contains(expr, "dyn ") {
		return nil
	}
	w, path := r.workspace(), Path(expr)
	t := from.Owner
	if !slices.Equal(path, []string{"Self"}) {
		t = w.follow(w.scopeOf(from), path, trail{})
	} else if t != nil && strings.Contains(t.Signature, "trait ") {
		return nil // it is whichever type implements the trait
	}
	if t == nil || t.Kind != decl.Type {
		return nil
	}
	return t
}

func (w *workspace) scopeOf(s *lang.Symbol) *module {
	for w.scopes[s] == nil && w.modules[s] == nil {
		s = s.Owner
	}
	if m := w.scopes[s]; m != nil {
		return m
	}
	return w.modules[s]
}

// Fold implements [lang.Resolver].
func (r *Resolver) Fold(from *lang.Symbol, expr string) (lang.Value, bool) {
	return literal.Constant{Expr: expr, Scope: r.workspace().constants(from)}.Fold(syntax.Rust)
}

// constants gives the constants, and the functions that only return one, that are visible from a declaration.
func (w *workspace) constants(from *lang.Symbol) literal.Scope {
	return func(name string) literal.Constant {
		path := strings.Split(strings.TrimSuffix(name, "()"), "::")
		s := w.follow(w.scopeOf(from), path, trail{})
		if s == nil && len(path) == 2 {
			s = w.associated(from, path[0], path[1])
		}
		if s == nil {
			return literal.Constant{}
		}
		return literal.Constant{Expr: s.Value, Type: s.Type, Scope: w.constants(s)}
	}
}

// associated returns the item typ::name of an impl block, or nil.
func (w *workspace) associated(from *lang.Symbol, typ, name string) *lang.Symbol {
	if typ == "Self" && from.Owner != nil {
		typ = from.Owner.Name
	}
	for _, block := range w.impls[typ] {
		if s := find(block.members, name); s != nil && len(w.types[typ]) == 1 {
			return s
		}
	}
	return nil
}

// ParamDefaults implements [lang.Resolver], by the function's "x.unwrap_or(5)".
func (r *Resolver) ParamDefaults(function *lang.Symbol, param string) []lang.Default {
	return lang.ParamDefaults(function, param, func(_ decl.Param, expr string) (lang.Value, bool) {
		return r.Fold(function, expr)
	})
}

// Defaults implements [lang.Resolver], by the function that serde calls for a missing
// key, or else by the type's implementation of Default, or else by its function new.
func (r *Resolver) Defaults(field *lang.Symbol) []lang.Default {
	if field.Kind == decl.Method {
		field = r.setBy(field)
	}
	if field == nil || field.Owner == nil {
		return nil
	}
	if supplier := serdeOptions(*field.Decl)["default"]; len(supplier) == 1 {
		return r.folded(field, decl.Decl{Line: field.Line, Value: supplier[0] + "()", Signature: `default = "` + supplier[0] + `"`})
	}
	for _, name := range [...]string{"default", "new"} {
		for _, block := range r.workspace().impls[field.Owner.Name] {
			constructor := find(block.members, name)
			if constructor == nil || constructor.Owner != field.Owner {
				continue
			}
			if i := slices.IndexFunc(constructor.Locals, func(d decl.Decl) bool { return d.Name == field.Name }); i >= 0 {
				return r.folded(constructor, constructor.Locals[i])
			}
		}
	}
	return nil
}

func (r *Resolver) folded(from *lang.Symbol, given decl.Decl) []lang.Default {
	if value, ok := r.Fold(from, given.Value); ok {
		return []lang.Default{{Value: value, Path: from.Path, Line: given.Line, Text: given.Signature}}
	}
	return nil
}

// setBy returns the field in which a builder's method puts its argument, or nil.
func (r *Resolver) setBy(method *lang.Symbol) *lang.Symbol {
	for _, assigned := range method.Locals {
		value := strings.TrimSuffix(strings.TrimPrefix(assigned.Value, "Some("), ")")
		if given, _, _ := strings.Cut(value, ".into("); given == method.Params[0].Name {
			return find(r.workspace().declared[method.Owner], assigned.Name)
		}
	}
	return nil
}
