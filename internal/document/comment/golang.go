package comment

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax/lex"
)

// golang reads the comments on a Go file's declarations, fields and interface methods.
func (r *reader) golang() {
	r.imports = map[string]string{}
	for i := range r.tokens {
		if r.at(i) == "package" {
			r.pkg = r.at(i + 1)
			break
		}
	}
	r.goDeclarations(0, len(r.tokens), nil, 0)
}

// goDeclarations reads the tokens of the file, of a group, or of the type with the path.
func (r *reader) goDeclarations(i, end int, enclosing []string, depth int) {
	name := "" // of the declaration that is being passed
	for i < end && depth < document.MaxDepth {
		t, next := r.tokens[i], r.skip(i)
		switch before := r.at(i - 1); {
		case t.Kind == lex.Comment:
			next = r.goComment(i, enclosing)
		case t.First && t.Kind == lex.Ident, before == "type" && t.Kind == lex.Ident:
			name = r.at(i)
		case r.at(i) == "import":
			r.goImports(i + 1)
		case t.Code == '(' && (before == "const" || before == "var" || before == "type"):
			r.goDeclarations(i+1, next, enclosing, depth+1)
		case t.Code == '{' && (before == "struct" || before == "interface"):
			r.goDeclarations(i+1, next, append(slices.Clip(enclosing), name), depth+1)
		}
		i = next
	}
}

func (r *reader) goImports(from int) {
	for i, end := from, max(r.skip(from), from+2); i < min(end, len(r.tokens)); i++ {
		if r.tokens[i].Kind != lex.String {
			continue
		}
		imported := strings.Trim(r.at(i), "\"`")
		if r.tokens[i-1].Kind == lex.Ident {
			r.imports[r.at(i-1)] = imported
			continue
		}
		r.imports[path.Base(imported)] = imported
		// A package in a folder such as json/v2 may go by either name.
		if name := path.Base(path.Dir(imported)); goVersion().MatchString(imported) && r.imports[name] == "" {
			r.imports[name] = imported
		}
	}
}

// goComment reads the group of comments at i, if it stands directly above a declaration,
// and returns the position after it.
func (r *reader) goComment(i int, enclosing []string) int {
	follows := func(at int) bool {
		return at < len(r.tokens) && int(r.tokens[at].Line) == int(r.tokens[at-1].Line)+strings.Count(r.at(at-1), "\n")+1
	}
	if i > 0 && r.tokens[i-1].Line == r.tokens[i].Line {
		return i + 1 // it ends a line of code
	}
	end := i + 1
	for follows(end) && r.tokens[end].Kind == lex.Comment {
		end++
	}
	// Above an import stands C, for cgo.
	if !follows(end) || !r.isName(end) || r.at(end) == "import" || !r.mayClaim(i, end) {
		return end
	}
	lines := slices.DeleteFunc(r.lines(i, end), func(l document.Line) bool { return l.Indent == 0 && goDirective().MatchString(l.Text) })
	if lines = document.TrimBlank(lines); len(lines) == 0 {
		return end
	}
	n := note{reader: r}
	n.Owner = r.goOwner(end, enclosing)
	n.goOpening(lines)
	n.goBody(lines)
	if n.Owner.Kind == Other && len(enclosing) > 0 && mentionsDefault(r.text[r.tokens[i].Start:r.tokens[end].Start]) {
		n.Default = document.Prose(lines)
	}
	n.keep(lines)
	return end
}

// mayClaim spares the reading of most comments, which name only what the code does.
func (r *reader) mayClaim(from, to int) bool {
	text := r.text[r.tokens[from].Start:r.tokens[to].Start]
	if strings.Contains(text, "[") || strings.Contains(text, r.pkg+".") || mentionsDefault(text) {
		return true
	}
	first := true
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		word := text[start:end]
		if isMixedCase(word) && (!r.spells(word) || first && !r.declares(to, word)) {
			return true
		}
		first = false
	}
	return false
}

// declares reports whether the name stands on the line that starts at the token.
func (r *reader) declares(i int, name string) bool {
	line, _, _ := strings.Cut(r.text[r.tokens[i].Start:], "\n")
	return strings.Contains(line, name)
}

func nextWord(text string, from int) (start, end int) {
	for start = from; start < len(text) && !isWordByte(text[start]); {
		start++
	}
	for end = start; end < len(text) && isWordByte(text[end]); {
		end++
	}
	return start, end
}

func (r *reader) goOwner(i int, enclosing []string) Owner {
	o := Owner{Path: slices.Clip(enclosing), Line: int(r.tokens[i].Line), Private: r.pkg == "main"}
	switch r.at(i) {
	case "package":
		return o
	case "func":
		o.Kind = Function
		if i++; r.at(i) == "(" {
			o.Path, i = append(o.Path, r.receiver(i)), r.skip(i)
		}
	case "type":
		o.Kind = Type
		i++
	case "var", "const":
		i++
	default:
		if r.at(i+1) == "(" {
			o.Kind = Function // of an interface
		}
	}
	if r.isName(i) {
		o.Path = append(o.Path, r.at(i))
	} else {
		o.Kind = Other // a group
	}
	o.Private = o.Private || slices.ContainsFunc(o.Path, func(name string) bool { return !token.IsExported(name) })
	return o
}

// receiver returns the name of the type in the brackets at open.
func (r *reader) receiver(open int) (name string) {
	for i, end := open+1, r.skip(open); i < end; i = r.skip(i) {
		if r.isName(i) {
			name = r.at(i)
		}
	}
	return name
}

var (
	goVersion   = pattern.Lazy(`/v\d+$`)
	goDirective = pattern.Lazy(`^(?:[a-z0-9]+:[a-z0-9]|export |line |sys|nolint)`)
	// A name and a verb in the third person.
	goOpener = pattern.Lazy(`^(?:An? |The )?(\w+) (?:[a-z]+s|will|can|should|[a-z]+ly)\b`)
	goLink   = pattern.Lazy(`^\[\*?((?:([a-z]\w*)\.)?[A-Z]\w*(?:\.[A-Z]\w*)?)\](?:$|[^\w(\[:])`)
)

// goOpening notes the name with which the comment on a function or type opens, if it never names its owner.
func (n *note) goOpening(lines []document.Line) {
	at := goOpener().FindStringSubmatchIndex(lines[0].Text)
	if at == nil || n.Owner.Kind == Other {
		return
	}
	opening, name := lines[0].Slice(at[2], at[3]), n.Owner.Name()
	// A capital at the start of a sentence is a matter of style.
	if !isMixedCase(opening.Text) || opening.Text[1:] == name[1:] || slices.Contains(n.Owner.Path, opening.Text) {
		return
	}
	text := document.Prose(lines).Text
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		if text[start:end] == name {
			return
		}
	}
	n.Opening = document.SpanOf(opening)
}

func (n *note) goBody(lines []document.Line) {
	margin := document.Margin(lines)
	for ; len(lines) > 0; lines = document.TrimBlank(lines) {
		code, rest := document.Indented(lines, margin)
		if len(code) > 0 && !strings.ContainsAny(code[0].Text[:1], "-*+123456789") {
			// Much that is indented is a table or a formula. An example uses the package by its name.
			if slices.ContainsFunc(code, func(l document.Line) bool { return strings.Contains(l.Text, n.pkg+".") }) {
				n.code(code, "")
			}
			lines = rest
			continue
		}
		end := max(1, len(code))
		for end < len(lines) && !lines[end].Blank() && lines[end].Indent == margin {
			end++
		}
		n.add(lines[:end], n.goInline(document.Prose(lines[:end])))
		lines = lines[end:]
	}
}

// goInline makes a span of each doc link, and of each mixed-case word that the code lacks.
func (n *note) goInline(source document.Inline) document.Inline {
	var w document.Writer
	text, done := source.Text, 0
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		open := strings.TrimSuffix(text[:start], "*")
		if strings.HasSuffix(open, "[") && (len(open) == 1 || !isWordByte(open[len(open)-2])) {
			if link, length := n.goLink(source, len(open)-1); length > 0 {
				w.Copy(source.Slice(done, len(open)-1))
				w.Code(link, document.Span{Role: Link, Referenced: true})
				done, end = len(open)-1+length, len(open)-1+length
				continue
			}
		}
		if word := text[start:end]; isMixedCase(word) && standsAlone(text, start, end) && !n.spells(word) {
			w.Copy(source.Slice(done, start))
			w.Code(source.Slice(start, end), n.refer(Word, source.Slice(start, end)))
			done = end
		}
	}
	if done == 0 {
		return source
	}
	w.Copy(source.From(done))
	return w.Inline()
}

// standsAlone reports whether a word is no part of a path, an address, a quotation or a longer name.
func standsAlone(text string, start, end int) bool {
	before, after := " "+text[max(0, start-1):start], text[end:min(len(text), end+2)]+"  "
	return strings.ContainsAny(before[len(before)-1:], " \n(") &&
		(strings.ContainsAny(after[:1], " \n,);") || after[0] == '.' && !isWordByte(after[1]))
}

// goLink notes the doc link at the offset, and returns its target and its length, or 0.
func (n *note) goLink(source document.Inline, offset int) (document.Inline, int) {
	at := goLink().FindStringSubmatchIndex(source.Text[offset:])
	if at == nil {
		return document.Inline{}, 0
	}
	target := source.Slice(offset+at[2], offset+at[3])
	if n.defined()[strings.ToLower(target.Text)] {
		return document.Inline{}, 0
	}
	ref := document.Reference{Kind: document.ToSymbol, Role: Link}
	if at[4] >= 0 {
		ref.Module = n.imports[source.Text[offset+at[4]:offset+at[5]]]
	}
	n.doc.AddReference(target, ref)
	return target, at[3] + len("]")
}
