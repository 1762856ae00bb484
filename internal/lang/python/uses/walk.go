package uses

import (
	"cmp"
	"strings"

	"audit/internal/lang/use"
	"audit/internal/pattern"
	"audit/internal/syntax/tree"
)

type walker struct {
	*use.Recorder
	shown   use.Flag  // set if the example only declares
	class   use.Ref   // whose body is being read
	within  use.Ref   // the class whose method is being read
	results []use.Ref // of the function that is being read
}

var expectsFailure = pattern.Lazy(`\b(?:AttributeError|ImportError|ModuleNotFoundError|TypeError|raises|assertRaises)\b`)

// With two parts, it may be an application's label and a model.
var dottedName = pattern.Lazy(`^\w+(?:\.\w+){2,}$`)

// eval records a statement or expression, and returns the value of the latter.
func (w *walker) eval(n tree.Node) use.Ref {
	switch n.Kind() {
	case "identifier":
		return w.Name(n, 0)
	case "attribute":
		return w.Member(w.eval(n.Field("object")), n.Field("attribute"), "attribute")
	case "call":
		return w.call(n)
	case "string":
		if content := n.Child("string_content"); isPlainString(n) && dottedName().MatchString(content.Text()) {
			w.Add(use.Use{Kind: use.Path, Word: w.Word(content)})
		}
		w.block(n)
	case "await":
		return w.Apply(use.Await, w.eval(n.FirstNamed()))
	case "parenthesized_expression":
		return w.eval(n.FirstNamed())
	case "assignment", "named_expression":
		return w.assignment(n)
	case "import_statement", "import_from_statement":
		w.Flagged(use.Importing, func() { w.imports(n) })
	case "as_pattern":
		w.asPattern(n)
	case "for_statement", "for_in_clause":
		w.eval(n.Field("right"))
		w.target(n.Field("left"), use.Unknown)
		w.eval(n.Field("body"))
	case "case_pattern":
		w.captures(n)
	case "return_statement", "yield":
		w.results = append(w.results, w.eval(n.FirstNamed()))
	case "function_definition":
		w.function(n)
	case "lambda":
		w.lambda(n, use.Slot{})
	case "class_definition":
		w.classDefinition(n)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		w.comprehension(n)
	default:
		w.block(n)
	}
	return use.Unknown
}

func (w *walker) block(n tree.Node) {
	var flags use.Flag
	if guard := n.Child("except_clause", "with_clause").FirstNamed(); guard.Exists() && expectsFailure().MatchString(guard.Text()) {
		flags = use.Failing
	}
	w.Flagged(flags, func() {
		for child := range n.NamedChildren() {
			w.eval(child)
		}
	})
}

// comprehension reads the clauses first, as they bind the names of the body.
func (w *walker) comprehension(n tree.Node) {
	w.Scope(func() {
		for clause := range n.NamedChildren() {
			if clause.FieldName() != "body" {
				w.eval(clause)
			}
		}
		w.eval(n.Field("body"))
	})
}

// captures hides the names that a case may bind.
func (w *walker) captures(pattern tree.Node) {
	for n := range pattern.Descendants() {
		if n.Is("identifier") && !use.Capitalised(n.Text()) && !n.Next().Is(".") {
			w.Bind(n.Text(), use.Unknown)
		}
	}
}

func (w *walker) imports(n tree.Node) {
	module := func(name tree.Node) use.Ref { return w.Add(use.Use{Kind: use.Import, Word: w.Word(name)}) }
	var from use.Ref
	if n.Is("import_from_statement") {
		from = module(n.Field("module_name"))
	}
	if n.Child("wildcard_import").Exists() {
		w.Apply(use.ImportAll, from)
	}
	for item := range n.NamedChildren() {
		name, alias := cmp.Or(item.Field("name"), item), item.Field("alias")
		switch {
		case item.FieldName() != "name":
		case from != use.Unknown:
			w.Bind(cmp.Or(alias, name).Text(), w.Member(from, name, "member"))
		case alias.Exists() || name.Text() == name.FirstNamed().Text():
			w.Bind(cmp.Or(alias, name).Text(), module(name))
		default: // import a.b binds a
			module(name)
			w.Bind(name.FirstNamed().Text(), module(name.FirstNamed()))
		}
	}
}

func (w *walker) assignment(n tree.Node) use.Ref {
	right := cmp.Or(n.Field("right"), n.Field("value"))
	value, typ := w.eval(right), w.annotation(n.Field("type"))
	if right.Is("dictionary") {
		w.On(typ, use.Use{Kind: use.Fill, Word: w.Place(right), Noun: "key", Args: w.argument(right).Keys})
	}
	value = w.Either(value, w.Apply(use.Instance, typ))
	w.target(cmp.Or(n.Field("left"), n.Field("name")), value)
	return value
}

// annotation returns the type that an annotation names, looking through "| None" and type arguments.
func (w *walker) annotation(n tree.Node) use.Ref {
	switch n.Kind() {
	case "type":
		return w.annotation(n.FirstNamed())
	case "binary_operator", "union_type":
		if parts := use.Parts(n); len(parts) == 2 && parts[1].Text() == "None" {
			return w.annotation(parts[0])
		}
	case "generic_type", "subscript":
		parts := use.Parts(n)
		if name := parts[0].Text(); len(parts) > 1 && (name == "Optional" || name == "Annotated") {
			if parts[1].Is("type_parameter") {
				return w.annotation(parts[1].FirstNamed())
			}
			return w.annotation(parts[1])
		}
		for _, argument := range parts[1:] {
			w.eval(argument)
		}
		return w.eval(parts[0])
	}
	return w.eval(n)
}

func (w *walker) target(n tree.Node, value use.Ref) {
	switch n.Kind() {
	case "identifier":
		w.Bind(n.Text(), value)
	case "attribute":
		w.eval(n.Field("object"))
		w.Adds(n.Field("attribute").Text())
	case "subscript":
		w.eval(n.FirstNamed())
	case "as_pattern_target":
		w.target(n.FirstNamed(), value)
	default:
		for item := range n.NamedChildren() {
			w.target(item, use.Unknown)
		}
	}
}

// asPattern binds the name in `with x as name` and `except X as name`.
func (w *walker) asPattern(n tree.Node) {
	kind := use.Enter
	if n.Parent().Is("except_clause") {
		kind = use.Instance
	}
	w.target(n.Field("alias"), w.Apply(kind, w.eval(n.FirstNamed())))
}

func (w *walker) call(n tree.Node) use.Ref {
	function, arguments := n.Field("function"), n.Field("arguments")
	var callee use.Ref
	switch function.Kind() {
	case "attribute":
		callee = w.Member(w.receiver(function), function.Field("attribute"), "method")
	default:
		callee = w.eval(function)
	}
	call := use.Use{Kind: use.Call, Word: w.Place(function), Flags: callFlags(n)}
	if name := cmp.Or(function.Field("attribute"), function); name.Is("identifier") {
		call.Word = w.Word(name)
	}
	if !arguments.Is("argument_list") {
		w.eval(arguments)
		call.Args = []use.Argument{{}}
		return w.On(callee, call)
	}
	call.Args = w.arguments(arguments)
	result := w.On(callee, call)
	for i, a := range use.Parts(arguments) {
		switch given := cmp.Or(keywordValue(a), a); given.Kind() {
		case "lambda":
			w.lambda(given, use.Slot{In: result, Position: i, Keyword: a.Field("name").Text()})
		case "string":
			if given == a {
				w.Adds(a.Child("string_content").Text())
			}
			fallthrough
		default:
			w.eval(given)
		}
	}
	return result
}

// receiver returns the object on which a method is called. Python supplies the special methods of a base.
func (w *walker) receiver(method tree.Node) use.Ref {
	object := method.Field("object")
	if object.Field("function").Text() == "super" && !strings.HasPrefix(method.Field("attribute").Text(), "__") {
		return w.Apply(use.Super, w.within)
	}
	return w.eval(object)
}

func keywordValue(a tree.Node) tree.Node {
	if a.Is("keyword_argument") {
		return a.Field("value")
	}
	return tree.Node{}
}

func callFlags(n tree.Node) use.Flag {
	var flags use.Flag
	arguments := n.Field("arguments")
	// More often than not, f(a)(b) is two calls with the comma missing.
	if arguments.Broken() || n.Field("function").Is("call") {
		flags |= use.Sketched
	}
	if arguments.Child("ellipsis", "list_splat", "dictionary_splat").Exists() || use.Elides(arguments) {
		flags |= use.Elided
	}
	if n.Parent().Is("await") {
		n = n.Parent()
	}
	if n.Parent().Is("expression_statement") {
		flags |= use.Alone
	}
	return flags
}

func (w *walker) arguments(list tree.Node) []use.Argument {
	var args []use.Argument
	elided := false
	for _, a := range use.Parts(list) {
		switch {
		case a.Is("ellipsis", "list_splat", "dictionary_splat"):
			elided = true
		case a.Is("keyword_argument"):
			arg := w.argument(a.Field("value"))
			arg.Word = w.Word(a.Field("name"))
			args = append(args, arg)
		case !elided:
			args = append(args, w.argument(a))
		}
	}
	return args
}

// argument keeps only the literals that are strings, as annotations of other types are not enforced.
func (w *walker) argument(n tree.Node) use.Argument {
	a := use.Argument{Word: w.Place(n)}
	if isPlainString(n) {
		a.Literal = n.Text()
	}
	if !n.Is("dictionary") {
		return a
	}
	for pair := range n.NamedChildren() {
		if key := pair.Field("key"); isPlainString(key) {
			inner := w.argument(pair.Field("value"))
			inner.Word = w.Word(key)
			a.Keys = append(a.Keys, inner)
		}
	}
	return a
}

func isPlainString(n tree.Node) bool {
	return n.Is("string") && len(n.Child("string_start").Text()) == 1 && !strings.Contains(n.Text(), "\n")
}
