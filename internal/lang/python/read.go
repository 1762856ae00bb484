package python

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/lang/nodes"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Read reads a module. A name that is bound twice, as on the two sides of a
// try, is two members. Functions in it that are Dynamic have an unknown decorator,
// and so perhaps another signature than the one written.
func Read(source []byte) decl.Decl {
	r := &reader{List: tokens.Of(syntax.Python, source)}
	block := r.block(0)
	module := decl.Decl{Kind: decl.Module, Line: 1, EndLine: r.EndLine(len(r.Tokens) - 1), Public: true}
	module.Doc = r.docstring(block)
	module.Members = r.declarations(block, false)
	module.Dynamic = r.damaged(block) || r.endsInString() || declares(module.Members, "__getattr__")
	for s := range r.scope(block) {
		module.Dynamic = module.Dynamic || r.writesLocals(s.span)
	}
	for i := range r.Tokens {
		module.Dynamic = module.Dynamic || r.writesGlobals(i)
		for name := i + 1; r.Is(i, "global") && r.Is(name-1, "global", ","); name += 2 {
			module.Members = append(module.Members, r.name(name, decl.Variable))
		}
	}
	applyAll(module.Members)
	return module
}

func declares(decls []decl.Decl, name string) bool {
	return slices.ContainsFunc(decls, func(d decl.Decl) bool { return d.Name == name })
}

// writesGlobals reports whether the code at i has the means to add names to its module.
func (r *reader) writesGlobals(i int) bool {
	if r.Reads(i, "globals", "(", ")") {
		looksUp := r.Is(i-1, "in") || r.Is(i+3, "[") && !r.Is(r.Next(i+3), "=") || r.Reads(i+3, ".", "get")
		return !looksUp
	}
	return r.Reads(i, "modules", "[", "__name__")
}

// writesLocals reports whether a statement at the top level may bind names that it does not spell out.
func (r *reader) writesLocals(s span) bool {
	for i := s.Start; i < s.End; i++ {
		isNamespace := r.Is(i, "locals", "vars") && r.Reads(i+1, "(", ")")
		if !r.Is(i-1, ".") && (isNamespace || r.Reads(i, "exec", "(")) {
			return true
		}
	}
	return false
}

// applyAll makes public what __all__ lists, and nothing else if the list is complete.
func applyAll(members []decl.Decl) {
	listed, complete := map[string]bool{}, declares(members, "__all__")
	for _, m := range members {
		if m.Name == "__all__" {
			names, plain := listedNames(m.Value)
			complete = complete && plain
			for _, name := range names {
				listed[name] = true
			}
		}
	}
	for i, m := range members {
		members[i].Public = listed[m.Name] || m.Public && !complete
	}
}

// listedNames returns the strings in the value of __all__ or __slots__, and whether it holds nothing else.
func listedNames(value string) (names []string, plain bool) {
	list := tokens.Of(syntax.Python, []byte(value))
	plain = value != ""
	for i := range list.Tokens {
		plain = plain && (list.IsString(i) || list.Nesting(i) != 0 || list.Is(i, ","))
	}
	return list.Strings(list.All()), plain
}

// declarations returns what the statements of a module or class body bind.
func (r *reader) declarations(block []statement, inClass bool) []decl.Decl {
	var decls []decl.Decl
	var decorators []string
	assigned := 0 // how many of decls the last statement assigned
	for s := range r.scope(block) {
		known := len(decls)
		switch first := s.Start; {
		case r.Is(first, "@"):
			decorators = append(decorators, r.Slice(span{Start: first + 1, End: s.End}))
		case r.isDefinition(s):
			decls, decorators = append(decls, r.definition(s, decorators, inClass)), nil
		case r.Is(first, "import", "from"):
			decls = append(decls, r.imports(s.span)...)
		case r.Is(first, "type") && r.IsIdent(first+1):
			alias := binding{target: span{Start: first + 1, End: first + 2}, value: span{Start: r.Find(s.span, "=") + 1, End: s.End}}
			decls = append(decls, r.assigned(s, alias, decl.Variable))
		case r.Is(first, "__all__") && r.Is(first+1, "+=", "."):
			added := span{Start: r.Skip(first+2, "extend", "append"), End: s.End}
			decls = append(decls, decl.Decl{Name: "__all__", Kind: decl.Variable, Line: r.Line(first), Value: r.Slice(added)})
		case r.IsString(first) && assigned == 1:
			decls[known-1].Doc = r.docstring([]statement{s})
			decls[known-1].ReadMarks()
		default:
			decls = append(decls, r.variables(s, inClass)...)
			assigned = len(decls) - known
			continue
		}
		assigned = 0
	}
	return decls
}

// imports returns the names that an import statement binds.
func (r *reader) imports(s span) []decl.Decl {
	keyword := r.Find(s, "import")
	items := span{Start: keyword + 1, End: s.End}
	if r.Is(items.Start, "(") {
		items = r.Inside(items.Start)
	}
	module := r.OneLine(span{Start: s.Start + 1, End: keyword})
	if module == "__future__" {
		return nil
	}
	var decls []decl.Decl
	for item := range r.Split(items, ",") {
		as := r.Find(item, "as")
		name, alias := r.OneLine(span{Start: item.Start, End: as}), r.Slice(span{Start: as + 1, End: item.End})
		top, _, _ := strings.Cut(name, ".")
		d := r.name(item.Start, decl.Variable)
		d.Name, d.From, d.Value = cmp.Or(alias, top), module, name
		d.Signature = "from " + module + " import " + r.Slice(item)
		if module == "" {
			d.From, d.Value, d.Signature = name, "", "import "+r.Slice(item)
			if alias == "" {
				d.From = top
			}
		}
		d.Public = module != "" && !strings.HasPrefix(d.Name, "_")
		decls = append(decls, d)
	}
	return decls
}

func (r *reader) name(i int, kind decl.Kind) decl.Decl {
	name := r.Text(i)
	return decl.Decl{
		Name: name, Kind: kind, Line: r.Line(i), Column: r.Column(i), EndLine: r.Line(i),
		Public: !strings.HasPrefix(name, "_"),
	}
}

func (r *reader) variables(s statement, inClass bool) []decl.Decl {
	var decls []decl.Decl
	for _, b := range r.bindings(s) {
		if b.target.End != b.target.Start+1 || !r.IsIdent(b.target.Start) {
			continue
		}
		d := r.assigned(s, b, decl.Variable)
		switch {
		case inClass:
			d.Kind = decl.Field
			r.fieldSpecifier(&d, b)
		case d.Name == strings.ToUpper(d.Name):
			d.Kind = decl.Constant
		}
		d.Public = d.Public && len(s.body) == 0 // a loop's variable is no part of the API
		decls = append(decls, d)
	}
	return decls
}

// assigned declares the name or attribute that a statement binds.
func (r *reader) assigned(s statement, b binding, kind decl.Kind) decl.Decl {
	d := r.name(b.target.End-1, kind)
	d.EndLine, d.Signature = r.EndLine(s.End-1), nodes.Brief(r.Slice(s.span))
	d.Type, d.Value = r.OneLine(b.typ), nodes.Bounded(r.Slice(b.value))
	return d
}

// fieldSpecifier reads a Field(...) that stands as a field's value or within its Annotated type.
func (r *reader) fieldSpecifier(d *decl.Decl, b binding) {
	d.Optional = d.Value != ""
	for i := b.target.End; i < max(b.typ.End, b.value.End); i++ {
		if !r.Is(i, "Field", "field") || !r.Is(i+1, "(") {
			continue
		}
		argument := func(name string) span { return r.Argument(i+1, name) }
		d.Deprecated = !argument("deprecated").Empty() && !r.Is(argument("deprecated").Start, "False", "None")
		d.Hidden = r.Slice(argument("exclude")) == "True" || r.Slice(argument("init")) == "False"
		if i >= b.value.Start {
			positional := !r.Is(i+2, "...", ")") && !r.Is(i+3, "=")
			d.Optional = positional || !argument("default").Empty() || !argument("default_factory").Empty()
		}
		names := slices.Concat(r.Strings(argument("validation_alias")), r.Strings(argument("alias")))
		if len(names) > 0 {
			d.Keys = []decl.Key{{Format: "pydantic", Name: names[0], Aliases: names[1:], Optional: d.Optional}}
		}
		return
	}
}

func (r *reader) definition(s statement, decorators []string, inClass bool) decl.Decl {
	name := r.keyword(s) + 1
	d := r.name(name, decl.Function)
	d.EndLine, d.Doc, d.Decorators = r.EndLine(s.last), r.docstring(s.body), decorators
	d.Signature = r.OneLine(s.span)
	d.Dynamic = s.broken || slices.ContainsFunc(decorators, func(decorator string) bool { return !isPlainDecorator(decorator) })
	d.ReadMarks()
	open := name + 1
	if r.Is(open, "[") {
		d.TypeParams, open = r.params(open), r.Next(open)
	}
	if r.Is(name-1, "class") {
		r.class(&d, s, open)
	} else {
		r.function(&d, s, open, inClass)
	}
	return d
}

// isPlainDecorator reports whether a decorator is known to leave parameters and members as written.
func isPlainDecorator(decorator string) bool {
	switch decl.CalleeName(decorator) {
	case "staticmethod", "classmethod", "property", "cached_property", "setter", "getter", "deleter",
		"abstractmethod", "overload", "override", "final", "contextmanager", "asynccontextmanager", "lru_cache",
		"cache", "deprecated", "dataclass", "total_ordering", "unique", "runtime_checkable", "no_type_check":
		return true
	}
	return false
}

func (r *reader) docstring(body []statement) string {
	if len(body) == 0 || body[0].End != body[0].Start+1 || !r.IsString(body[0].Start) {
		return ""
	}
	quoted := strings.TrimLeft(r.Text(body[0].Start), "rRuUbBfF")
	return strings.TrimSpace(strings.Trim(quoted, quoted[:min(1, len(quoted))]))
}
