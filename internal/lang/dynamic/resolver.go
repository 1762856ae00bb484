// Package dynamic is what the resolvers for Python and JavaScript share. In both,
// modules, classes and functions are values, names are linked by evaluating
// imports and assignments, and distant code can add members.
package dynamic

import (
	"slices"
	"sync"

	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/syntax/decl"
)

// Rules are one language's answers. They are never called concurrently.
type Rules interface {
	Modules() []*lang.Symbol
	// Import returns the module that a specifier names in the document at from.
	Import(from, specifier string) *lang.Symbol
	// Entries lists an owner's members, with imports and aliases not yet followed.
	Entries(owner *lang.Symbol) Set
	// Follow returns what an import or alias stands for; for anything else, the symbol itself.
	Follow(s *lang.Symbol) []*lang.Symbol
	// Calls returns the signatures by which s can be called, or none if unsure.
	Calls(s *lang.Symbol) []*lang.Symbol
	// Bodies returns what may implement a signature: the code of a declaration file, or a method's overrides.
	Bodies(signature *lang.Symbol) []*lang.Symbol
	// WithBody returns a function together with what its body says, if that was left unread.
	WithBody(function *lang.Symbol) *lang.Symbol
	// Result returns the type of what a signature gives.
	Result(signature *lang.Symbol) Result
	// MayHave reports whether code outside the owner's declaration may give it the member.
	MayHave(owner *lang.Symbol, name string) bool
	// Shape lists the keys of an object whose type is expr.
	Shape(from *lang.Symbol, expr string) Set
	TypeOf(s *lang.Symbol) *lang.Symbol
	Resolve(from *lang.Symbol, expr string) *lang.Symbol
	// Constants gives the constants that are visible from a declaration.
	Constants(from *lang.Symbol) literal.Scope
	Defaults(field *lang.Symbol) []lang.Default
}

// Result is what a call gives.
type Result struct {
	Type     *lang.Symbol // nil if unknown
	Receiver bool         // it is the object on which the method was called
	Awaited  bool         // only once it is awaited
	Entered  bool         // only as the target of a Python with statement
}

// Resolver is a [lang.Resolver] that can also follow an example step by step.
type Resolver struct {
	mu      sync.Mutex
	table   *Table
	rules   Rules
	modules []*lang.Symbol
	renamed map[[2]*lang.Symbol]*lang.Symbol // by alias and target
	origins map[*lang.Symbol]*lang.Symbol
	members map[*lang.Symbol]Set
	doubts  Memo[bool]
	values  Memo[[]lang.Default]
}

// New returns the resolver that answers by the rules, which use the table.
func New(table *Table, rules Rules) *Resolver {
	return &Resolver{
		table: table, rules: rules, members: map[*lang.Symbol]Set{},
		renamed: map[[2]*lang.Symbol]*lang.Symbol{}, origins: map[*lang.Symbol]*lang.Symbol{},
	}
}

// begin starts a question about s, and returns its declaration if s is another name for one.
func (r *Resolver) begin(s *lang.Symbol) *lang.Symbol {
	r.mu.Lock()
	r.table.steps = 0
	if origin := r.origins[s]; origin != nil {
		return origin
	}
	return s
}

// Modules implements [lang.Resolver].
func (r *Resolver) Modules() []*lang.Symbol {
	r.begin(nil)
	defer r.mu.Unlock()
	if r.modules == nil {
		r.modules = append([]*lang.Symbol{}, r.rules.Modules()...)
	}
	return slices.Clone(r.modules)
}

// Import returns the module that a specifier names in the document at from, or nil.
func (r *Resolver) Import(from, specifier string) *lang.Symbol {
	r.begin(nil)
	defer r.mu.Unlock()
	return r.rules.Import(from, specifier)
}

// Members implements [lang.Resolver]. Each overload is a member of its own,
// and a default export is also listed by the name under which it is declared.
func (r *Resolver) Members(owner *lang.Symbol) ([]*lang.Symbol, bool) {
	owner = r.begin(owner)
	defer r.mu.Unlock()
	set, ok := r.members[owner]
	if !ok {
		set = r.followed(r.rules.Entries(owner))
		r.members[owner] = set
	}
	return set.Symbols, set.Closed
}

// followed puts in place of each import and alias what it stands for.
func (r *Resolver) followed(entries Set) Set {
	var members []*lang.Symbol
	for _, entry := range entries.Symbols {
		r.table.steps = 0
		for _, target := range r.rules.Follow(entry) {
			if entry.Name != decl.WholeExport {
				members = append(members, r.as(entry, target))
			}
			if IsMain(entry) && !IsMain(target) && target.From == "" && !slices.Contains(members, target) {
				members = append(members, target)
			}
		}
	}
	return Set{Symbols: slices.Clip(members), Closed: entries.Closed}
}

// IsMain reports whether s is a JavaScript module's default export or whole value.
func IsMain(s *lang.Symbol) bool {
	return s.Language.IsScript() && s.Owner != nil && s.Owner.Kind == decl.Module && (s.Name == "default" || s.Name == decl.WholeExport)
}

// as returns the target under the name and visibility that an alias gives it.
func (r *Resolver) as(alias, target *lang.Symbol) *lang.Symbol {
	if alias.Name == target.Name && alias.Public == target.Public {
		return target
	}
	key := [2]*lang.Symbol{alias, target}
	if r.renamed[key] == nil {
		renamed := *target
		renamed.Decl = new(*target.Decl)
		renamed.Name, renamed.Public = alias.Name, alias.Public
		r.renamed[key], r.origins[&renamed] = &renamed, target
	}
	return r.renamed[key]
}

// Member is Members for one name, and reads no file for the sake of the others.
func (r *Resolver) Member(owner *lang.Symbol, name string) Set {
	owner = r.begin(owner)
	defer r.mu.Unlock()
	set := r.rules.Entries(owner)
	set.Symbols = FollowAll(r.rules, r.table.Named(set.Symbols, name))
	return set
}

// FollowAll follows each of the symbols.
func FollowAll(rules Rules, symbols []*lang.Symbol) []*lang.Symbol {
	var targets []*lang.Symbol
	for _, s := range symbols {
		for _, target := range rules.Follow(s) {
			if !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// MayHave reports whether a member that a closed owner lacks may exist all the
// same: a subclass has it, distant code assigns it, or the declarations are
// written by hand beside code that mentions it. It searches the package's source.
func (r *Resolver) MayHave(owner *lang.Symbol, name string) bool {
	owner = r.begin(owner)
	defer r.mu.Unlock()
	return r.doubts.Get(r.table, Key{owner, name}, func() bool { return r.rules.MayHave(owner, name) })
}

// Calls returns the signatures by which s can be called: its overloads or, for a
// class, its constructors. It returns none when unsure.
func (r *Resolver) Calls(s *lang.Symbol) []*lang.Symbol {
	s = r.begin(s)
	defer r.mu.Unlock()
	return r.rules.Calls(s)
}

// Bodies returns the functions that may implement a signature,
// and that may take more than it says. It searches the package's source.
func (r *Resolver) Bodies(signature *lang.Symbol) []*lang.Symbol {
	signature = r.begin(signature)
	defer r.mu.Unlock()
	return r.rules.Bodies(signature)
}

// Result returns what a call of the signature gives.
func (r *Resolver) Result(signature *lang.Symbol) Result {
	signature = r.begin(signature)
	defer r.mu.Unlock()
	return r.rules.Result(signature)
}

// Shape lists the keys of an object literal that is given for the type expr or,
// in JavaScript, for the parameter of that name.
func (r *Resolver) Shape(from *lang.Symbol, expr string) Set {
	from = r.begin(from)
	defer r.mu.Unlock()
	return r.rules.Shape(from, expr)
}

// TypeOf implements [lang.Resolver].
func (r *Resolver) TypeOf(s *lang.Symbol) *lang.Symbol {
	s = r.begin(s)
	defer r.mu.Unlock()
	return r.rules.TypeOf(s)
}

// Resolve implements [lang.Resolver]. In JavaScript, the name of a parameter
// resolves to its type or, if it has none, to the keys that the function reads from it.
func (r *Resolver) Resolve(from *lang.Symbol, expr string) *lang.Symbol {
	from = r.begin(from)
	defer r.mu.Unlock()
	return r.rules.Resolve(from, expr)
}

// Fold implements [lang.Resolver].
func (r *Resolver) Fold(from *lang.Symbol, expr string) (lang.Value, bool) {
	from = r.begin(from)
	defer r.mu.Unlock()
	return Fold(r.rules, from, expr)
}

// Fold evaluates a constant expression as it would be where from is declared.
func Fold(rules Rules, from *lang.Symbol, expr string) (lang.Value, bool) {
	return literal.Constant{Expr: expr, Scope: rules.Constants(from)}.Fold(from.Language)
}

// ParamDefaults implements [lang.Resolver]. It also knows the keys that the function
// takes out of its options object or its **kwargs.
func (r *Resolver) ParamDefaults(function *lang.Symbol, param string) []lang.Default {
	function = r.begin(function)
	defer r.mu.Unlock()
	return r.table.ParamDefaults(r.rules, r.rules.WithBody(function), param)
}

// Props lists the properties that a React component takes. The set is open if s is no component, or when unsure.
func (r *Resolver) Props(s *lang.Symbol) Set {
	signatures := r.Calls(s)
	set := Set{Closed: len(signatures) > 0}
	for _, signature := range signatures {
		if len(signature.Params) == 0 {
			return Set{}
		}
		set.Add(r.Shape(signature, signature.Params[0].Name))
	}
	return set
}

// Defaults implements [lang.Resolver].
func (r *Resolver) Defaults(field *lang.Symbol) []lang.Default {
	field = r.begin(field)
	defer r.mu.Unlock()
	return r.values.Get(r.table, Key{Of: field}, func() []lang.Default { return r.rules.Defaults(field) })
}
