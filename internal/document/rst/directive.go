package rst

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	directiveStart = pattern.Lazy(`^\.\. +(?:\|[^|]+\| +)?([\w][\w:+.-]*?) ?::(?: +|$)`)
	targetStart    = pattern.Lazy("^\\.\\. +_(?:`([^`]+)`|((?:[^:\\\\]|\\\\.|:\\S)+)):(?: +|$)")
	footnoteStart  = pattern.Lazy(`^\.\. +\[[^\]\s]+\](?: +|$)`)
	optionStart    = pattern.Lazy(`^:([\w-]+):(?: +|$)`)
	listedName     = pattern.Lazy(`[\w.]+`)
)

// explicit reads what starts with two dots: a directive, a target, a footnote or a comment.
func (r *Reader) explicit(first document.Line, inner []document.Line, place document.Block) {
	if at := directiveStart().FindStringSubmatchIndex(first.Text); at != nil && first.Text[at[2]] != '_' {
		r.directive(first.Text[at[2]:at[3]], first.From(at[1]), inner, place)
		return
	}
	if match := targetStart().FindStringSubmatch(first.Text); match != nil {
		name := strings.ReplaceAll(match[1]+match[2], `\`, "")
		target := document.Prose(hanging(first.From(len(match[0])), inner[:min(1, len(inner))])).Trim()
		if target.Text == "" {
			r.Doc.AddLabel(name, first.Number())
			r.body(inner, place)
		} else if !strings.HasSuffix(target.Text, "_") && !strings.Contains(target.Text, "\n") {
			r.Doc.AddLink(document.Definition, target, name)
		}
		return
	}
	if marker := footnoteStart().FindString(first.Text); marker != "" {
		r.body(hanging(first.From(len(marker)), inner), place)
		return
	}
	lines := hanging(first.From(len("..")), inner)
	comment := document.Comment{Text: document.Prose(lines).Text, Line: first.Number(), EndLine: lines[len(lines)-1].Number()}
	r.Doc.Comments = append(r.Doc.Comments, comment)
}

// Directive adds a directive that another format spells in its own way, as MyST does.
func (r *Reader) Directive(name string, argument document.Inline, inner []document.Line, place document.Block) error {
	r.directive(name, argument, inner, place)
	return r.err
}

// directive is one, taken apart.
type directive struct {
	name      string
	head      document.Line // the first line's argument, which may be empty
	arguments []document.Line
	options   map[string]document.Inline
	content   []document.Line
	place     document.Block
}

func (d *directive) argument() document.Inline { return document.Prose(d.arguments).Trim() }

func split(name string, argument document.Inline, inner []document.Line) *directive {
	d := &directive{name: name, head: document.Line{Inline: argument}, options: map[string]document.Inline{}}
	continues := func() bool { return len(inner) > 0 && !inner[0].Blank() }
	if argument.Text != "" {
		d.arguments = append(d.arguments, d.head)
	}
	// The content of code and of a toctree may follow at once, as it does in MyST.
	for takesLines := codeLanguage(name) == notCode && name != "toctree" && name != "autosummary"; takesLines && continues(); {
		if optionStart().MatchString(inner[0].Text) || field().MatchString(inner[0].Text) {
			break
		}
		d.arguments, inner = append(d.arguments, inner[0]), inner[1:]
	}
	for continues() {
		match := optionStart().FindStringSubmatch(inner[0].Text)
		if match == nil {
			break
		}
		end := paragraphEnd(inner, func(l document.Line) bool { return l.Indent <= inner[0].Indent })
		d.options[match[1]] = document.Prose(hanging(inner[0].From(len(match[0])), inner[1:end])).Trim()
		inner = inner[end:]
	}
	d.content = inner
	return d
}

const notCode = "?"

// codeLanguage returns the language of a directive that holds code. It is empty if the argument gives it.
func codeLanguage(name string) string {
	switch name {
	case "code", "code-block", "sourcecode", "code-cell", "code-tab", "prompt":
		return ""
	case "testcode", "testsetup", "testcleanup", "jupyter-execute", "plot":
		return "python"
	case "doctest":
		return "pycon"
	case "ipython":
		return "ipython"
	case "parsed-literal", "testoutput":
		return "text"
	}
	return notCode
}

func isAdmonition(name string) bool {
	return slices.Contains([]string{
		"note", "warning", "tip", "hint", "important", "caution", "danger", "attention", "error", "seealso", "todo",
		"versionadded", "versionchanged", "versionremoved", "deprecated",
	}, name)
}

// IsContainer reports whether the directive only wraps ordinary text.
func IsContainer(name string) bool {
	return isAdmonition(name) || slices.Contains([]string{
		"admonition", "topic", "sidebar", "rubric", "container", "only", "ifconfig", "glossary", "table", "hlist", "epigraph",
		"tabs", "tab", "group-tab", "tab-set", "tab-item", "dropdown", "collapse", "card", "grid", "grid-item", "grid-item-card",
	}, name)
}

func (r *Reader) directive(name string, argument document.Inline, inner []document.Line, place document.Block) {
	name = strings.ToLower(name)
	d := split(name, argument, inner)
	d.place = place
	if label := d.options["name"]; label.Text != "" {
		r.Doc.AddLabel(label.Text, d.head.Number())
	}
	switch {
	case codeLanguage(name) != notCode:
		lang, _, _ := strings.Cut(d.head.Text, " ")
		place.Label = document.Within(place.Label, d.options["caption"].Text)
		r.code(d.head, d.content, cmp.Or(codeLanguage(name), lang, r.highlight), place)
	case IsContainer(name):
		r.container(d)
	case !r.setting(d) && !r.resource(d) && !r.object(d):
		// A project's own directive may stand for anything.
		r.generated(d)
		r.body(d.content, place)
	}
}

func (r *Reader) generated(d *directive) {
	part := document.Generated{Kind: document.Directive, Name: d.name, Line: d.head.Number(), Argument: d.head.Text}
	r.Doc.Generated = append(r.Doc.Generated, part)
}

func (r *Reader) container(d *directive) {
	label, text := d.head.Text, d.arguments
	switch {
	case strings.HasPrefix(d.name, "version"), d.name == "deprecated":
		version, _, _ := strings.Cut(d.head.Text, " ")
		label = strings.TrimSpace(d.name + " " + version)
		if version != "" {
			text[0].Inline = text[0].From(len(version)).Trim()
		}
	case isAdmonition(d.name):
		label = d.name
	case d.head.Text != "":
		text = text[1:]
	}
	if len(text) > 0 && text[0].Number() == d.head.Number() {
		text = hanging(text[0].Inline, slices.Concat(text[1:], d.content))
	} else {
		text = slices.Concat(text, d.content)
	}
	d.place.Label = document.Within(d.place.Label, label)
	r.body(text, d.place)
}

// setting applies a directive that shows nothing, and reports whether d is one.
func (r *Reader) setting(d *directive) bool {
	switch strings.TrimPrefix(d.name, "py:") {
	case "currentmodule":
		r.Module = strings.TrimSuffix(d.head.Text, "None")
	case "highlight":
		r.highlight = strings.TrimSuffix(d.head.Text, "default")
	case "default-domain":
		r.domain = strings.TrimSuffix(d.head.Text, "py")
	case "raw", "math", "graphviz", "digraph", "mermaid", "contents", "index", "meta", "role", "default-role", "replace",
		"unicode", "title", "sectionauthor", "moduleauthor", "rst-class", "cssclass", "tabularcolumns", "sectnum":
	default:
		return false
	}
	return true
}

// resource reads a directive that names files or makes a table, and reports whether d is one.
func (r *Reader) resource(d *directive) bool {
	switch d.name {
	case "image", "figure":
		if target := d.argument(); target.Text != "" && !strings.Contains(target.Text, "\n") {
			r.Doc.AddLink(document.Image, target, "")
		}
		r.body(d.content, d.place)
	case "include", "literalinclude", "mdinclude":
		r.include(d)
	case "toctree":
		for _, line := range d.content {
			if !line.Blank() && !strings.HasPrefix(line.Text, ".. ") && line.Text[0] != ':' {
				_, target := titled(line.Inline)
				r.Doc.AddReference(target, document.Reference{Kind: document.ToPage, Role: d.name})
			}
		}
	case "list-table":
		r.listTable(d)
	case "csv-table":
		r.Doc.AddInclude(d.options["file"], document.Include{Syntax: "include", Code: true})
		r.csvTable(d)
	default:
		return false
	}
	return true
}

// include notes an include, and once more if it names where to end, as that text must be in the file too.
func (r *Reader) include(d *directive) {
	_, code := d.options["code"]
	_, literal := d.options["literal"]
	r.Doc.AddInclude(d.argument(), document.Include{
		Syntax: d.name, Code: code || literal || d.name == "literalinclude",
		Region: cmp.Or(d.options["pyobject"].Text, d.options["start-after"].Text, d.options["start-at"].Text),
		Last:   document.HighestNumber(d.options["lines"].Text),
	})
	if end := cmp.Or(d.options["end-before"].Text, d.options["end-at"].Text); end != "" {
		r.Doc.AddInclude(d.argument(), document.Include{Syntax: d.name, Code: true, Region: end})
	}
}

// object reads the description of something in the code, and reports whether d is one.
func (r *Reader) object(d *directive) bool {
	switch name := r.inDomain(d.name); name {
	case "module", "automodule":
		r.Module, r.Class = "", ""
		r.symbol(d, name, d.head.Inline)
		r.Module = d.head.Text
		r.members(d, "")
		r.body(d.content, d.place)
	case "autosummary":
		r.generated(d)
		for _, line := range d.content {
			if !strings.HasPrefix(line.Text, "..") && !strings.HasPrefix(line.Text, ":") {
				r.symbol(d, name, line.From(len(line.Text)-len(strings.TrimLeft(line.Text, "~"))))
			}
		}
	case "autoclass", "autoexception", "autofunction", "automethod", "autoattribute", "autodata", "autodecorator", "autoproperty":
		class := r.nested(r.symbol(d, name, d.head.Inline))
		r.members(d, class)
		r.describe(d, nil, name == "autoclass" || name == "autoexception", class)
	case "class", "exception", "function", "method", "classmethod", "staticmethod", "attribute", "property", "data",
		"decorator", "decoratormethod", "coroutinefunction", "coroutinemethod", "cofunction", "comethod":
		r.signatures(d, name)
	case "option", "cmdoption", "envvar", "confval", "describe", "object":
		d.place.Level, d.place.Item = d.place.Level+1, true
		r.entry(d.head.Inline, document.Span{Role: name}, d.place)
		d.place.Item = false
		r.body(d.content, d.place)
	default:
		return false
	}
	return true
}

// inDomain returns a role's or directive's name without Python's domain, and with any other.
func (r *Reader) inDomain(name string) string {
	if bare, ok := strings.CutPrefix(name, "py:"); ok {
		return bare
	}
	if r.domain != "" && !strings.Contains(name, ":") && !strings.HasPrefix(name, "auto") {
		return r.domain + ":" + name
	}
	return strings.TrimPrefix(name, "std:")
}

// nested returns the name of a class that is described within the one in force.
func (r *Reader) nested(name string) string {
	if r.Class == "" || strings.HasPrefix(name, r.Class+".") {
		return name
	}
	return r.Class + "." + name
}

// symbol notes the name with which the text begins as the target of an autodoc directive.
func (r *Reader) symbol(d *directive, role string, text document.Inline) string {
	at := listedName().FindStringIndex(text.Text)
	if at == nil || at[0] > 0 {
		return ""
	}
	if role != "module" && role != "autosummary" {
		r.generated(d)
	}
	name := text.Slice(0, at[1])
	r.Doc.AddReference(name, document.Reference{Kind: document.ToSymbol, Role: role, Module: r.Module, Class: r.Class})
	r.entry(name, document.Span{Role: role, Referenced: true}, d.place)
	return name.Text
}

// members notes the names that an autodoc directive asks for.
func (r *Reader) members(d *directive, class string) {
	list := d.options["members"]
	for _, at := range listedName().FindAllStringIndex(list.Text, -1) {
		member := document.Reference{Kind: document.ToSymbol, Role: "members", Module: r.Module, Class: class}
		r.Doc.AddReference(list.Slice(at[0], at[1]), member)
	}
}

func (r *Reader) signatures(d *directive, role string) {
	var described []int
	class := ""
	for rest := d.arguments; len(rest) > 0; {
		var text document.Inline
		text, rest = nextSignature(rest)
		s := document.Signature{Role: role, Text: text.Text, Module: cmp.Or(d.options["module"].Text, r.Module), Class: r.Class}
		s.Line, s.Column = text.Place(0)
		described = append(described, len(r.Doc.Signatures))
		r.Doc.Signatures = append(r.Doc.Signatures, s)
		r.entry(text, document.Span{Role: role, Referenced: true}, d.place)
		class = r.nested(listedName().FindString(text.Text))
	}
	r.describe(d, described, role == "class" || role == "exception", class)
}

// nextSignature joins the lines of the first signature, which a backslash or an open bracket continues.
func nextSignature(lines []document.Line) (signature document.Inline, rest []document.Line) {
	var w document.Writer
	for open, continued := 0, true; len(lines) > 0 && (continued || open > 0); lines = lines[1:] {
		var text string
		text, continued = strings.CutSuffix(lines[0].Text, `\`)
		if w.Len() > 0 {
			w.Add(" ")
		}
		w.Copy(lines[0].Slice(0, len(text)).Trim())
		open += strings.Count(text, "(") - strings.Count(text, ")")
	}
	return w.Inline(), lines
}

// describe reads the content of a description, in which a class's members need no prefix.
func (r *Reader) describe(d *directive, signatures []int, isClass bool, class string) {
	outerClass, outer := r.Class, r.described
	if isClass {
		r.Class = class
	}
	r.described = signatures
	r.body(d.content, d.place)
	r.Class, r.described = outerClass, outer
}
