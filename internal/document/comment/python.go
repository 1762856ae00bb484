package comment

import (
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/document/rst"
	"audit/internal/pattern"
	"audit/internal/syntax/lex"
)

// suite is a class or function that encloses the token being read.
type suite struct {
	column  int
	path    []string
	private bool
}

// python reads the docstrings of a module and of its classes and functions.
func (r *reader) python() {
	r.tokens = slices.DeleteFunc(r.tokens, func(t lex.Token) bool { return t.Kind == lex.Comment })
	r.docstring(0, Owner{}, nil)
	suites := []suite{{}}
	for i := range r.tokens {
		keyword := r.at(i)
		if keyword != "def" && keyword != "class" || !r.isName(i+1) {
			continue
		}
		start := i
		if r.at(i-1) == "async" {
			start--
		}
		column := r.column(start)
		for len(suites) > 1 && (suites[len(suites)-1].column >= column || len(suites) > document.MaxDepth) {
			suites = suites[:len(suites)-1]
		}
		outer, name := suites[len(suites)-1], r.at(i+1)
		o := Owner{Path: append(slices.Clip(outer.path), name), Line: int(r.tokens[i].Line), Kind: Type}
		o.Private = outer.private || strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
		suites = append(suites, suite{column, o.Path, o.Private || keyword == "def"})
		r.docstring(r.pythonBody(i), o, func(o *Owner) { r.pythonParams(o, start, i) })
	}
}

// pythonBody returns the position of the first token in the body of the def or class at i.
func (r *reader) pythonBody(i int) int {
	for end := min(len(r.tokens), i+maxHeader); i < end && r.at(i) != ":"; {
		i = r.skip(i)
	}
	return i + 1
}

// pythonParams reads what the def or class at i takes. Its line starts at start.
func (r *reader) pythonParams(o *Owner, start, i int) {
	if r.at(i) == "def" {
		o.Kind = Function
		o.Params, o.Open = r.params(r.pythonList(i))
		o.Open = o.Open || r.isWrapped(start)
		if r.spells("overload") {
			o.Others = r.overloads()[o.Name()]
		}
		return
	}
	// A class's docstring describes its constructor, or at times the method that does its work.
	column := r.column(start)
	inner := 0 // the column of the class within it that is being passed, if any
	for at := r.pythonBody(i); at < len(r.tokens); at = r.skip(at) {
		if r.tokens[at].First && r.column(at) <= column {
			break
		}
		if r.tokens[at].First && r.column(at) <= inner {
			inner = 0
		}
		if r.at(at) == "class" && inner == 0 {
			inner = r.column(at)
		}
		if r.at(at) != "def" {
			continue
		}
		params, variadic := r.params(r.pythonList(at))
		if r.at(at+1) == "__init__" && inner == 0 {
			o.Others = append(o.Others, o.Params...) // of an overload
			o.Kind, o.Params, o.Open = Function, params, variadic || r.isWrapped(at)
		} else {
			o.Others = append(o.Others, params...)
		}
	}
}

// pythonList returns the position of the bracket that opens the parameters of the def at i.
func (r *reader) pythonList(i int) int {
	if i += 2; r.at(i) == "[" {
		return r.skip(i)
	}
	return i
}

// isWrapped reports whether the def at i has a decorator that may change what it takes.
func (r *reader) isWrapped(i int) bool {
	depth := 0
	for at := i - 1; at >= max(0, i-maxHeader); at-- {
		switch r.tokens[at].Code {
		case ')', ']', '}':
			depth++
		case '(', '[', '{':
			depth--
		}
		if depth != 0 || !r.tokens[at].First {
			continue
		}
		if r.at(at) != "@" {
			return false
		}
		name := at + 1
		for r.at(name+1) == "." {
			name += 2
		}
		if !slices.Contains([]string{
			"staticmethod", "classmethod", "abstractmethod", "override", "final", "contextmanager", "asynccontextmanager", "cache", "lru_cache",
		}, r.at(name)) {
			return true
		}
	}
	return false
}

// docstring reads the token at i if it is a string. The owner's parameters are read only when they are described.
func (r *reader) docstring(i int, o Owner, readParams func(*Owner)) {
	if i >= len(r.tokens) || r.tokens[i].Kind != lex.String || !strings.ContainsAny(r.at(i), "`:>-[") {
		return
	}
	text := r.placed(i)
	start := len(text.Text) - len(strings.TrimLeft(strings.TrimLeft(text.Text, "rRuU"), `"'`))
	lines := text.Slice(start, max(start, len(strings.TrimRight(text.Text, `"'`)))).Split()
	if len(lines) > 1 {
		// The first line starts after the quotes, which stand at the margin.
		lines[0].Indent = min(document.Margin(lines[1:]), r.column(i)-1)
	}
	if lines = document.TrimBlank(lines); len(lines) == 0 {
		return
	}
	n := note{reader: r}
	n.Owner = o
	n.sections(lines)
	if len(n.Params) > 0 && readParams != nil {
		readParams(&n.Owner)
	}
	if strings.ContainsAny(text.Text, "`>[") || strings.Contains(text.Text, "::") {
		n.pythonText(lines)
	}
	n.keep(lines)
}

var crossReference = pattern.Lazy(`\]\[([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+)\]|\[\x60?([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+)\x60?\]\[\]`)

func (n *note) pythonText(lines []document.Line) {
	text := rst.Reader{Doc: &n.doc}
	_ = text.Read(lines) // what nests too deeply is left out, and the rest of the file still counts
	for _, s := range n.doc.Signatures {
		n.file.Defines = append(n.file.Defines, leadName().FindString(s.Text))
	}
	for _, line := range lines {
		if !strings.Contains(line.Text, "][") || strings.HasPrefix(line.Text, ">>>") {
			continue
		}
		for _, at := range crossReference().FindAllStringSubmatchIndex(line.Text, -1) {
			n.refer("autoref", line.Slice(max(at[2], at[4]), max(at[3], at[5])))
		}
	}
}

var (
	sphinxField = pattern.Lazy(`^[:@](\w+(?: [^:{]*)?):(?:\s|$)`)
	googleParam = pattern.Lazy(`^(\\?\*{0,2}[A-Za-z_]\w*)(?: ?\(.*?\))?:(?:\s|$)`)
	numpyParam  = pattern.Lazy(`^((?:\*{0,2}[A-Za-z_]\w*, )*\*{0,2}[A-Za-z_]\w*)(?: ?:(?: .*)?)?$`)
	word        = pattern.Lazy(`\*{0,2}\w+`)
)

// sections finds the parameters and exceptions that a docstring describes, in any of the three styles.
func (n *note) sections(lines []document.Line) {
	margin := max(lines[0].Indent, document.Margin(lines[1:]))
	for i, line := range lines {
		switch {
		case line.Indent > margin: // it belongs to an entry or an example, which may have docstrings of its own
		case line.Text == "Args:", line.Text == "Arguments:", line.Text == "Parameters:", line.Text == "Params:":
			inner, _ := document.Indented(lines[i+1:], line.Indent)
			n.entries(inner, func(entry document.Line) []int { return googleParam().FindStringSubmatchIndex(entry.Text) })
		case line.Text == "Parameters" && i+1 < len(lines) && isRule(lines[i+1]):
			n.entries(numpySection(lines[i+2:]), func(entry document.Line) []int { return numpyParam().FindStringSubmatchIndex(entry.Text) })
		case line.Indent == lines[0].Indent && (strings.HasPrefix(line.Text, ":") || strings.HasPrefix(line.Text, "@")):
			n.field(lines[i:])
		}
	}
}

func isRule(line document.Line) bool { return strings.HasPrefix(line.Text, "---") }

// numpySection returns the lines up to the next title.
func numpySection(lines []document.Line) []document.Line {
	if end := slices.IndexFunc(lines, isRule); end >= 0 {
		return lines[:max(0, end-1)]
	}
	return lines
}

// entries reads a section's parameters, whose names are in the first group of what match returns.
func (n *note) entries(lines []document.Line, match func(document.Line) []int) {
	margin := document.Margin(lines)
	for lines = document.TrimBlank(lines); len(lines) > 0; lines = document.TrimBlank(lines) {
		inner, rest := document.Indented(lines[1:], margin)
		at := match(lines[0])
		// A word alone, with nothing below it, ends a sentence or is a title.
		if at != nil && lines[0].Indent == margin && (len(inner) > 0 || strings.Contains(lines[0].Text, ": ")) {
			for _, name := range word().FindAllStringIndex(lines[0].Text[:at[3]], -1) {
				n.pythonParam(lines[0].Slice(name[0], name[1]), lines[:1+len(inner)])
			}
		}
		lines = rest
	}
}

func (n *note) pythonParam(name document.Inline, description []document.Line) {
	// Starred names stand for whatever else is passed, and a capitalised word is a title such as "Note".
	if leadName().FindString(name.Text) == name.Text && !n.isCapitalisedWord(name.Text) {
		n.param(name, description)
		if at := numpyDefault().FindStringSubmatchIndex(description[0].Text); at != nil {
			n.Params[len(n.Params)-1].Default = document.SpanOf(description[0].Slice(at[2], at[3]))
		}
	}
}

// numpyDefault is the end of a heading such as "size : int, default 3".
var numpyDefault = pattern.Lazy(`^\w+ : .*, default (-?[\d.]+|True|False|"[^"]*"|'[^']*')$`)

func (n *note) field(lines []document.Line) {
	at := sphinxField().FindStringSubmatchIndex(lines[0].Text)
	if at == nil {
		return
	}
	name := lines[0].Slice(at[2], at[3])
	inner, _ := document.Indented(lines[1:], lines[0].Indent)
	kind, _, _ := strings.Cut(name.Text, " ")
	if param, ok := rst.ParameterField(name); ok {
		n.pythonParam(param, lines[:1+len(inner)])
	}
	switch kind {
	case "raises", "raise":
		n.types(name.From(len(kind)))
	case "rtype", "type":
		if expr := lines[0].From(at[1]); !strings.Contains(expr.Text, "`") {
			n.types(expr)
		}
	}
}
