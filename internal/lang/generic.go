package lang

import (
	"slices"
	"strings"

	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// maxNesting ends the pursuit of type arguments, aliases and bases, which may go in a circle.
const maxNesting = 8

// Type is a type with its arguments, by which a chain of calls is followed through generics.
// The zero Type is unknown.
type Type struct {
	Name   string  // without its qualifier, such as Promise; List for an array or slice
	Symbol *Symbol // nil unless the repository declares it
	Args   []Type
}

// Unwrapped returns what a promise, result or option holds.
func (t Type) Unwrapped() (Type, bool) {
	switch t.Name {
	case "Coroutine":
		return t.argument(2)
	case "Promise", "PromiseLike", "Awaitable", "Future", "CompletableFuture", "CompletionStage",
		"Result", "Option", "Optional":
		return t.argument(0)
	}
	return Type{}, false
}

// Element returns what a list or other sequence of the standard library holds.
func (t Type) Element() (Type, bool) {
	switch t.Name {
	case listName, "list", "Array", "ReadonlyArray", "Vec", "Set", "set", "Sequence", "Collection", "Stream",
		"Iterable", "Iterator", "AsyncIterable", "AsyncIterator", "Generator", "AsyncGenerator":
		if t.Symbol == nil {
			return t.argument(0)
		}
	}
	return Type{}, false
}

func (t Type) argument(i int) (Type, bool) {
	if i >= len(t.Args) {
		return Type{}, false
	}
	return t.Args[i], true
}

// TypeAt returns the type that expr names where from is declared.
func TypeAt(r Resolver, from *Symbol, expr string) Type {
	return typeScope{r, from, Type{}}.typeOf(expr, 0)
}

// TypeOfMember returns the type of a field, or the result of a call, on a receiver, which is
// the zero Type for a plain function. An async function gives a Promise in any language.
func TypeOfMember(r Resolver, receiver Type, member *Symbol) Type {
	written := member.Type
	if len(member.Results) > 0 {
		written = member.Results[0]
	}
	t := typeScope{r, member, receiver}.typeOf(written, 0)
	if written == "" {
		t = inferred(r, receiver, member)
	}
	if member.Async && t.Name != "Promise" && !strings.HasPrefix(t.Name, "Async") {
		return Type{Name: "Promise", Args: []Type{t}}
	}
	return t
}

// inferred is the type of a member that declares none.
func inferred(r Resolver, receiver Type, member *Symbol) Type {
	if member.Kind == decl.Method && (member.Value == "self" || member.Value == "this") && receiver.Symbol != nil {
		return receiver
	}
	if s := r.TypeOf(member); s != nil {
		return Type{Name: s.Name, Symbol: s}
	}
	return Type{}
}

// typeScope is a declaration in which types are written, as it is reached through a receiver.
type typeScope struct {
	resolver Resolver
	from     *Symbol
	receiver Type
}

func (s typeScope) typeOf(expr string, depth int) Type {
	w := ParseType(s.from.Language, expr)
	if w.Name == "" || depth > maxNesting {
		return Type{}
	}
	if (w.Name == "this" || decl.CalleeName(w.Name) == "Self") && s.receiver.Symbol != nil {
		return s.receiver
	}
	if bound, ok := s.parameter(w.Name, depth); ok {
		return bound
	}
	t := Type{Name: w.Name[strings.LastIndexAny(w.Name, ".:")+1:], Symbol: s.resolver.Resolve(s.from, expr)}
	if t.Symbol == nil && w.Name == "Self" && s.from.Language == syntax.Python {
		t.Symbol = s.from.Owner
	}
	for _, argument := range w.Args {
		t.Args = append(t.Args, s.typeOf(argument, depth+1))
	}
	return t
}

// parameter returns what the receiver puts for a type parameter, if name is one.
func (s typeScope) parameter(name string, depth int) (Type, bool) {
	for owner := s.from; owner != nil; owner = owner.Owner {
		i := slices.IndexFunc(owner.TypeParams, func(p decl.Param) bool { return p.Name == name })
		if i >= 0 {
			bound, _ := s.seenAs(s.receiver, owner, depth).argument(i)
			return bound, true
		}
	}
	return Type{}, false
}

// seenAs returns t as an instance of base, which it is or derives from.
func (s typeScope) seenAs(t Type, base *Symbol, depth int) Type {
	if t.Symbol == nil || depth > maxNesting {
		return Type{}
	}
	// A re-exported symbol is a copy of the one that owns the members.
	if t.Symbol.Path == base.Path && t.Symbol.Line == base.Line && t.Symbol.Kind == base.Kind {
		return t
	}
	for _, expr := range t.Symbol.Bases {
		// The base of an inner class may take a parameter of the outer one, which leads back here.
		parent := typeScope{s.resolver, t.Symbol, t}.typeOf(expr, depth+1)
		if found := s.seenAs(parent, base, depth+1); found.Symbol != nil {
			return found
		}
	}
	return Type{}
}

// CallbackParams returns the types of the arguments with which a function calls
// the callback that it takes as param. It returns none when unsure.
func CallbackParams(r Resolver, receiver Type, function *Symbol, param decl.Param) []Type {
	scope, expr := typeScope{r, function, receiver}, param.Type
	for range maxNesting {
		if written, ok := functionParams(function, expr); ok {
			return scope.typesOf(written)
		}
		named := scope.typeOf(expr, 0)
		if named.Symbol == nil {
			return nil
		}
		if method := soleMethod(r, named.Symbol); method != nil {
			var written []string
			for _, p := range method.Params {
				written = append(written, p.Type)
			}
			return typeScope{r, method, named}.typesOf(written)
		}
		scope, expr = typeScope{r, named.Symbol, named}, named.Symbol.Type
	}
	return nil
}

func (s typeScope) typesOf(exprs []string) []Type {
	var types []Type
	for _, expr := range exprs {
		types = append(types, s.typeOf(expr, 0))
	}
	return types
}

// soleMethod returns the method that a lambda implements: a type's only call signature, or an interface's only method.
func soleMethod(r Resolver, t *Symbol) *Symbol {
	if t.Type != "" {
		return nil
	}
	members, _ := r.Members(t)
	var found []*Symbol
	for _, m := range members {
		isAbstract := t.Language == syntax.Java && m.Overload
		if isAbstract || m.Name == decl.CallSignature || m.Name == "__call__" {
			found = append(found, m)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// functionParams returns the types of the parameters of a function type, if expr is one.
func functionParams(function *Symbol, expr string) ([]string, bool) {
	for _, p := range function.TypeParams {
		if p.Name == expr {
			expr = p.Type // F: Fn(T)
		}
	}
	w := ParseType(function.Language, expr)
	switch name := decl.CalleeName(w.Name); {
	case len(w.Args) == 0:
	case name == "Callable" && strings.HasPrefix(w.Args[0], "["):
		return SplitOutside(strings.TrimSuffix(w.Args[0][1:], "]"), ','), true
	case function.Language != syntax.Java:
	case name == "Consumer", name == "Function", name == "Predicate", name == "UnaryOperator":
		return w.Args[:1], true
	case name == "BiConsumer", name == "BiFunction", name == "BiPredicate":
		return w.Args[:min(2, len(w.Args))], true
	}
	if w.Name == UnionName && strings.Contains(expr, "=>") || len(w.Args) > 0 && strings.Contains(w.Name, "(") {
		w.Name = bare(function.Language, expr) // it was the function's result that was taken apart
	}
	open := strings.IndexByte(w.Name, '(')
	if open < 0 || closer(w.Name, open) < 0 {
		return nil, false
	}
	switch strings.TrimPrefix(strings.TrimPrefix(w.Name[:open], "impl "), "dyn ") {
	case "", "func", "fn", "Fn", "FnMut", "FnOnce":
		return paramTypes(function.Language, w.Name[open+1:closer(w.Name, open)]), true
	}
	return nil, false
}

// paramTypes drops the names from a list of parameters.
func paramTypes(language syntax.Language, list string) []string {
	var types []string
	for _, param := range SplitOutside(list, ',') {
		switch parts := SplitOutside(param, ':'); {
		case language == syntax.Go:
			types = append(types, param[strings.LastIndexByte(param, ' ')+1:])
		case !language.IsScript():
			types = append(types, param)
		case len(parts) != 2:
			types = append(types, "")
		case parts[0] != "this":
			types = append(types, parts[1])
		}
	}
	return types
}
