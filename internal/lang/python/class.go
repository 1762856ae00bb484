package python

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// attributes returns what a class's methods assign to self, and its slots.
func (r *rules) attributes(class *symbol) []*symbol {
	return r.Make(dynamic.Key{Of: class, Text: "attributes"}, func() []decl.Decl { return class.Locals })
}

func (r *rules) classEntries(class *symbol) dynamic.Set {
	set := dynamic.Set{Symbols: r.Own(class), Closed: !class.Dynamic}
	seen := map[string]bool{}
	first := dynamic.Filter(r.attributes(class), func(s *symbol) bool {
		again := seen[s.Name]
		seen[s.Name] = true
		return !again
	})
	set.Inherit(dynamic.Set{Symbols: first, Closed: true})
	for _, slots := range dynamic.Named(set.Symbols, "__slots__") {
		names, _ := listedNames(slots.Value)
		set.Inherit(dynamic.Set{Symbols: r.Implied(class, strings.Join(names, " ")), Closed: true})
	}
	for _, base := range class.Bases {
		if own := r.base(class, base); own != nil {
			set.Inherit(r.Entries(own))
		} else {
			names, known := standardMembers(decl.CalleeName(base))
			if r.isModelBase(class, base) {
				names, known = modelMembers, true
			} else if !r.isStandard(class, base) {
				known = false
			}
			set.Inherit(dynamic.Set{Symbols: r.Implied(class, names), Closed: known})
		}
	}
	set.Closed = set.Closed && !allowsExtra(class)
	return set
}

// modelMembers is what pydantic's BaseModel hands down, in both of its major versions.
const modelMembers = "model_config model_fields model_computed_fields model_extra model_fields_set model_construct " +
	"model_copy model_dump model_dump_json model_json_schema model_parametrized_name model_post_init model_rebuild " +
	"model_validate model_validate_json model_validate_strings dict json copy construct schema schema_json validate " +
	"parse_obj parse_raw parse_file from_orm update_forward_refs Config"

// isStandard reports whether a base is a built-in or comes from the modules that [standardMembers]
// knows, and is not a namesake such as asyncio's Protocol or a toolkit's Container.
func (r *rules) isStandard(class *symbol, base string) bool {
	name, _, _ := strings.Cut(base, "[")
	first, _, _ := strings.Cut(name, ".")
	return !slices.ContainsFunc(r.visible(class, first), func(s *symbol) bool {
		origin := r.Follow(s)[0]
		top, _, _ := strings.Cut(origin.From, ".")
		return !slices.Contains([]string{"typing", "typing_extensions", "collections", "abc", "enum", "contextlib", "builtins"}, top)
	})
}

// isModelBase reports whether a base is the BaseModel of pydantic.
func (r *rules) isModelBase(class *symbol, base string) bool {
	imported := r.visible(class, base)
	return base == "pydantic.BaseModel" || len(imported) == 1 && imported[0].From == "pydantic" && imported[0].Value == "BaseModel"
}

// allowsExtra reports whether a model may be configured to keep fields that it does not declare.
func allowsExtra(class *symbol) bool {
	return strings.Contains(class.Signature, "allow") || slices.ContainsFunc(class.Members, func(m decl.Decl) bool {
		spelledOut := strings.Contains(m.Value, "(") || strings.HasPrefix(m.Value, "{")
		return m.Name == "model_config" && (!spelledOut || strings.Contains(m.Value, "allow")) ||
			m.Name == "Config" && declares(m.Members, "extra")
	})
}

// typedDictKeys lists the keys of a TypedDict. The set is empty and open for any other class.
func (r *rules) typedDictKeys(class *symbol) dynamic.Set {
	classes, _ := r.lineage(class)
	set, typed := dynamic.Set{Closed: true}, false
	for _, c := range classes {
		fields := dynamic.Filter(r.Own(c), func(s *symbol) bool { return s.Type != "" })
		set.Inherit(dynamic.Set{Symbols: fields, Closed: !c.Dynamic && !strings.Contains(c.Signature, "extra_items")})
		for _, base := range c.Bases {
			name := decl.CalleeName(base)
			typed = typed || name == "TypedDict"
			set.Closed = set.Closed && (name == "TypedDict" || name == "Generic" || r.base(c, base) != nil)
		}
	}
	if !typed {
		return dynamic.Set{}
	}
	return set
}

// withKeywords returns a signature that takes the keys of a TypedDict by name, after its own parameters.
// Each is optional: whether a key is required is for a type checker to say, and the call works without it.
func (r *rules) withKeywords(of *symbol, signature decl.Decl, keys dynamic.Set) *symbol {
	signature.Params = slices.Clone(signature.Params)
	for _, key := range keys.Symbols {
		signature.Params = append(signature.Params, decl.Param{Name: key.Name, Type: key.Type, Keyword: true, Optional: true})
	}
	return r.Make(dynamic.Key{Of: of, Text: signature.Signature}, func() []decl.Decl { return []decl.Decl{signature} })[0]
}

// unpacked replaces **kwargs: Unpack[Keys] by those keys. It returns nil for any other function.
func (r *rules) unpacked(function *symbol) *symbol {
	last := len(function.Params) - 1
	if last < 0 {
		return nil
	}
	typ := lang.ParseType(syntax.Python, function.Params[last].Type)
	if decl.CalleeName(typ.Name) != "Unpack" || len(typ.Args) != 1 {
		return nil
	}
	keys := r.Shape(function, typ.Args[0])
	if !keys.Closed || len(keys.Symbols) == 0 {
		return nil
	}
	signature := *function.Decl
	signature.Params = signature.Params[:last]
	return r.withKeywords(function.Owner, signature, keys)
}

// base returns the repository's class that a base names, or nil.
func (r *rules) base(class *symbol, expr string) *symbol {
	name, _, _ := strings.Cut(expr, "[")
	if found := r.lookup(class, name); len(found) == 1 && found[0].Kind == decl.Type {
		return found[0]
	}
	return nil
}

// What the built-in types hand down, which enumerations often derive from.
const (
	enumMembers = "name value _name_ _value_ _member_map_ _member_names_ _value2member_map_"
	intMembers  = "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer numerator real to_bytes"
	strMembers  = "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha " +
		"isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower " +
		"lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split " +
		"splitlines startswith strip swapcase title translate upper zfill"
)

// standardMembers knows the standard library's bases that add little or nothing.
func standardMembers(base string) (names string, known bool) {
	switch base {
	case "object", "Generic", "Protocol", "ABC", "Iterable", "Iterator", "AsyncIterable", "AsyncIterator", "Awaitable",
		"Sized", "Hashable", "Container", "Collection", "AbstractContextManager", "AbstractAsyncContextManager":
		return "", true
	case "Enum", "Flag":
		return enumMembers, true
	case "IntEnum", "IntFlag":
		return enumMembers + " " + intMembers, true
	case "StrEnum":
		return enumMembers + " " + strMembers, true
	case "int":
		return intMembers, true
	case "str":
		return strMembers, true
	case "Sequence":
		return "count index", true
	case "TypedDict":
		return "get keys values items pop popitem clear update setdefault copy", true
	case "Mapping":
		return "get keys values items", true
	case "MutableMapping":
		return "get keys values items pop popitem clear update setdefault", true
	case "NamedTuple":
		return "count index _asdict _replace _make _fields _field_defaults", true
	case "Exception", "BaseException", "ValueError", "TypeError", "RuntimeError", "KeyError", "LookupError",
		"NotImplementedError", "Warning", "UserWarning", "DeprecationWarning", "RuntimeWarning":
		return "args with_traceback add_note", true
	}
	return "", false
}

// lineage returns a class and its bases, depth first, and whether those from
// elsewhere are known to take no part in construction.
func (r *rules) lineage(class *symbol) (classes []*symbol, plain bool) {
	const most = 64
	plain = true
	for todo := []*symbol{class}; len(todo) > 0 && len(classes) < most; {
		next := todo[0]
		classes, todo = append(classes, next), todo[1:]
		var bases []*symbol
		for _, expr := range next.Bases {
			if base := r.base(next, expr); base != nil {
				bases = append(bases, base)
			} else if names, known := standardMembers(decl.CalleeName(expr)); !known || names != "" {
				plain = false
			}
		}
		todo = append(bases, todo...)
	}
	return classes, plain && len(classes) < most
}

func (r *rules) Calls(s *symbol) []*symbol {
	return r.calls.Get(&r.Table, dynamic.Key{Of: s}, func() []*symbol {
		switch {
		case s.Kind == decl.Type:
			return r.constructors(s)
		case s.Dynamic || s.Kind != decl.Function && s.Kind != decl.Method:
			return nil
		}
		if unpacked := r.unpacked(s); unpacked != nil {
			return []*symbol{unpacked}
		}
		return []*symbol{r.forwarded(s)}
	})
}

// Bodies returns what subclasses put in the place of a method.
func (r *rules) Bodies(method *symbol) []*symbol {
	if method.Kind != decl.Method || method.Name == "__init__" {
		return nil
	}
	var found []*symbol
	for f := range r.Mentioning(r.topFolder(method), method.Name, isPython) {
		for _, class := range r.globals(r.module(f.Path)).Symbols {
			own := r.Named(r.Own(class), method.Name)
			if class == method.Owner || class.Kind != decl.Type || len(own) == 0 {
				continue
			}
			if classes, _ := r.lineage(class); slices.Contains(classes, method.Owner) {
				found = append(found, r.Calls(own[0])...)
			}
		}
	}
	return found
}

func isPython(f *index.File) bool { return f.Language == syntax.Python }

// topFolder returns the folder of the outermost package that holds a declaration.
func (r *rules) topFolder(s *symbol) string {
	dir := path.Dir(s.Path)
	for dir != "." && r.Index.File(path.Dir(dir)+"/__init__.py") != nil {
		dir = path.Dir(dir)
	}
	return dir
}

// forwarded replaces **kwargs by the parameters of the one function that receives them.
func (r *rules) forwarded(function *symbol) *symbol {
	last := len(function.Params) - 1
	if last < 0 || function.Params[last].PassedTo == "" {
		return function
	}
	callee := function.Params[last].PassedTo
	targets := r.lookup(function, callee)
	if len(targets) != 1 || len(r.Calls(targets[0])) != 1 {
		return function
	}
	merged := *function.Decl
	merged.Params = slices.Clone(function.Params[:last])
	for _, p := range r.Calls(targets[0])[0].Params {
		own := slices.ContainsFunc(merged.Params, func(q decl.Param) bool { return q.Name == p.Name && !q.Variadic })
		if !own && (p.Keyword || !p.Variadic) {
			p.Keyword, p.Optional = true, true
			merged.Params = append(merged.Params, p)
		}
	}
	return r.Make(dynamic.Key{Of: function.Owner, Text: function.Signature}, func() []decl.Decl { return []decl.Decl{merged} })[0]
}

func (r *rules) constructors(class *symbol) []*symbol {
	if keys := r.typedDictKeys(class); keys.Closed {
		init := decl.Decl{Name: "__init__", Kind: decl.Method, Line: class.Line, Signature: class.Signature}
		init.Params = []decl.Param{{Name: "mapping", Optional: true}}
		return []*symbol{r.withKeywords(class, init, keys)}
	}
	classes, plain := r.lineage(class)
	if slices.ContainsFunc(classes, r.intercepts) {
		return nil
	}
	for _, c := range classes {
		if written := dynamic.Named(r.Own(c), "__init__"); len(written) > 0 {
			var signatures []*symbol
			for _, method := range written {
				signatures = append(signatures, r.Calls(method)...)
			}
			return signatures
		}
		record := len(c.Bases) == 1 && decl.CalleeName(c.Bases[0]) == "NamedTuple"
		switch {
		case record || plain && c.Decorated("dataclass"):
			return r.Make(dynamic.Key{Of: c, Text: "init"}, func() []decl.Decl { return []decl.Decl{r.generatedInit(c)} })
		case !plain && (len(c.Bases) != 1 || c.Decorated("dataclass")), len(c.Bases) > 1 && len(classes) > len(c.Bases)+1:
			return nil // a base from elsewhere, or the order of a diamond, may decide
		}
	}
	return nil
}

// intercepts reports whether something other than __init__ may take a class's arguments.
func (r *rules) intercepts(class *symbol) bool {
	return len(dynamic.Named(r.Own(class), "__new__")) > 0 || class.Dynamic && (len(class.Decorators) > 0 || strings.Contains(class.Signature, "metaclass"))
}

// generatedInit is the constructor that a dataclass or named tuple gets from its fields.
func (r *rules) generatedInit(class *symbol) decl.Decl {
	init := decl.Decl{Name: "__init__", Kind: decl.Method, Line: class.Line, EndLine: class.EndLine}
	classes, _ := r.lineage(class)
	var names []string
	for _, c := range slices.Backward(classes) {
		for _, field := range c.Members {
			if field.Kind != decl.Field || field.Type == "" || len(field.Decorators) > 0 || field.Name == "_" || strings.Contains(field.Type, "ClassVar") {
				continue
			}
			p := decl.Param{Name: field.Name, Type: field.Type, Default: field.Value, Optional: field.Value != "" || c != class && !c.Decorated("dataclass")}
			if i := slices.Index(names, p.Name); i >= 0 {
				p.Optional = p.Optional || init.Params[i].Optional
				init.Params[i] = p
			} else {
				names, init.Params = append(names, p.Name), append(init.Params, p)
			}
		}
	}
	init.Signature = class.Name + "(" + strings.Join(names, ", ") + ")"
	return init
}

func (r *rules) MayHave(owner *symbol, name string) bool {
	// Python supplies the special names, and a build often writes the version's module.
	if strings.HasPrefix(name, "__") || owner.Kind == decl.Module && strings.HasSuffix(name, "version") {
		return true
	}
	if owner.Kind != decl.Module && owner.Kind != decl.Type {
		if owner = r.TypeOf(owner); owner == nil {
			return true
		}
	}
	if owner.Kind == decl.Type && r.readsByName(owner, name) || r.isStubOfNative(owner, name) {
		return true
	}
	for f := range r.Mentioning(r.topFolder(owner), name, isPython) {
		if assignsFromOutside(f.LinesWith(name), name) {
			return true
		}
		if owner.Kind == decl.Type && r.subclassHas(r.module(f.Path), owner, name) {
			return true
		}
	}
	return false
}

// readsByName reports whether the class's file has the name as a string, as it does to
// look up an option or a hook that the reader's subclass supplies.
func (r *rules) readsByName(class *symbol, name string) bool {
	f := r.Index.File(class.Path)
	if f == nil {
		return false
	}
	for line := range dynamic.LinesWith(f.LinesWith(name), name) {
		list := tokens.Of(syntax.Python, line)
		if slices.Contains(list.Strings(list.All()), name) {
			return true
		}
	}
	return false
}

// isStubOfNative reports whether the owner is known only from a stub, and code in another language has the name.
func (r *rules) isStubOfNative(owner *symbol, name string) bool {
	if path.Ext(owner.Path) != ".pyi" {
		return false
	}
	isNative := func(f *index.File) bool {
		return f.Language.IsCode() && f.Language != syntax.Python || path.Ext(f.Path) == ".pyx"
	}
	for range r.Mentioning(".", name, isNative) {
		return true
	}
	return false
}

// assignsFromOutside reports whether the source gives an attribute of this name to something other than self.
func assignsFromOutside(source []byte, name string) bool {
	for line := range dynamic.LinesWith(source, name) {
		list := tokens.Of(syntax.Python, line)
		for i := range list.Tokens {
			isAssigned := list.Reads(i-1, ".", name) && !list.Is(i-2, "self") && (list.Is(i+1, "=") ||
				list.Is(i+1, ":", ",") && list.Find(span{Start: i, End: len(list.Tokens)}, "=") < len(list.Tokens))
			// A helper that is handed a class and the name, as in defproperty(Node, "name"), is apt to add it.
			isHandedOver := list.Is(i+1, "(") && list.Is(i+3, ",") && list.Unquote(i+4) == name && list.IsString(i+4) &&
				list.Text(i+2) != strings.ToLower(list.Text(i+2)) && !list.Is(i, "getattr", "hasattr")
			if isAssigned || isHandedOver || list.Is(i, "setattr", "__setattr__") && slices.Contains(list.Strings(list.All()), name) {
				return true
			}
		}
		if bytes.Contains(line, []byte("sys.modules[")) {
			return true
		}
	}
	return false
}

// subclassHas reports whether the module has a class that derives from base and has the member.
func (r *rules) subclassHas(module, base *symbol, name string) bool {
	return slices.ContainsFunc(r.globals(module).Symbols, func(class *symbol) bool {
		if class.Kind != decl.Type || len(class.Bases) == 0 || len(r.Named(r.Entries(class).Symbols, name)) == 0 {
			return false
		}
		classes, _ := r.lineage(class)
		return slices.Contains(classes, base)
	})
}
