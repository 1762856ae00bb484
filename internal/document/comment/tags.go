package comment

import (
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

var (
	blockTag  = pattern.Lazy(`^@([a-zA-Z]+)(?:\s+|$)`)
	paramName = pattern.Lazy(`^(?:\[\s*)?(?:\.\.\.)?(<\w+>|[A-Za-z_$][\w$]*)(\S?)`)
	optional  = pattern.Lazy(`^\[[\w$]+\s*=\s*([^\[\]]+?)\s*\]`)
	seeTarget = pattern.Lazy(`^[\w.$]*(?:#[\w$]+(?:\([^()]*\))?)?`)
	typeName  = pattern.Lazy(`(?:^|[^\w.'"/:~#-])([A-Z]\w*[a-z]\w*)`)
	twoWords  = pattern.Lazy(`^[a-z]+ [a-z]+$`)
	leadName  = pattern.Lazy(`^[\w$]+`)
)

// tagged reads a comment of Javadoc or JSDoc: a description, and then block tags.
func (n *note) tagged(lines []document.Line) {
	start, closer := 0, ""
	for i, line := range lines {
		switch {
		case closer != "":
			if strings.Contains(line.Text, closer) {
				closer = ""
			}
			continue
		case i > start && strings.HasPrefix(line.Text, "@") && blockTag().MatchString(line.Text):
			n.section(lines[start:i])
			start = i
		}
		closer = exampleCloser(line.Text)
	}
	n.section(lines[start:])
}

func (n *note) section(lines []document.Line) {
	match := blockTag().FindStringSubmatch(lines[0].Text)
	if match == nil {
		n.body(lines)
		return
	}
	tag, lines := match[1], slices.Clone(lines)
	lines[0].Inline = lines[0].From(len(match[0]))
	hasType := strings.HasPrefix(lines[0].Text, "{")
	if n.lang != syntax.Java && tag != "example" && tag != "default" {
		lines = n.typed(lines)
	}
	first := lines[0].Inline
	switch tag {
	case "param", "arg", "argument":
		n.paramTag(lines, hasType)
	case "example":
		if !slices.ContainsFunc(lines, func(l document.Line) bool { return exampleCloser(l.Text) != "" }) {
			n.code(lines[1:], "")
			return
		}
	case "see":
		if target := seeTarget().FindString(first.Text); n.lang == syntax.Java && isJavaTarget(target, first.Text) {
			n.named(Link, first.Slice(0, len(target)))
		}
	case "throws", "exception":
		if target := seeTarget().FindString(first.Text); n.lang == syntax.Java && target != "" {
			n.named(NamedType, first.Slice(0, len(target)))
		}
	case "typedef", "callback", "template", "class", "interface", "namespace", "name", "alias", "external", "event", "function", "method":
		n.define(tag, first.Text)
	case "private", "internal", "ignore", "hidden":
		n.Owner.Private = true
	case "todo":
		return // it speaks of what is yet to come
	case "overload", "signature", "fires", "emits":
		n.Owner.Open = true
	}
	n.body(lines)
}

// isJavaTarget tells the name after @see from an address or a sentence.
func isJavaTarget(target, line string) bool {
	return strings.Contains(target, "#") || target != "" && target == line && !strings.HasSuffix(target, ".")
}

// define notes a name that the comment introduces. Its tags then describe that, and not the code below.
func (n *note) define(tag, text string) {
	name := leadName().FindString(text)
	if name != "" {
		n.file.Defines = append(n.file.Defines, name)
	}
	if tag != "template" && name != "" && name != n.Owner.Name() {
		n.Owner.Kind = Other
	}
}

// named adds a paragraph that is all one reference. A type that the code spells needs no check.
func (n *note) named(role string, target document.Inline) {
	if role == NamedType && n.spells(target.Text) {
		return
	}
	var w document.Writer
	w.Code(target, n.refer(role, target))
	n.add([]document.Line{{Inline: target}}, w.Inline())
}

// typed notes the names in a leading {type}, and returns the lines from after it.
func (n *note) typed(lines []document.Line) []document.Line {
	if !strings.HasPrefix(lines[0].Text, "{") || strings.HasPrefix(lines[0].Text, "{@") {
		return lines
	}
	depth := 0
	for i, line := range lines {
		for at, c := range []byte(line.Text) {
			switch c {
			case '{':
				depth++
			case '}':
				depth--
			}
			if depth == 0 {
				n.types(document.Prose(append(slices.Clip(lines[:i]), document.Line{Inline: line.Slice(0, at)})))
				lines[i].Inline = line.From(at + 1).Trim()
				return lines[i:]
			}
		}
	}
	return lines
}

func (n *note) types(expr document.Inline) {
	for _, at := range typeName().FindAllStringSubmatchIndex(expr.Text, -1) {
		n.named(NamedType, expr.Slice(at[2], at[3]))
	}
}

// isCapitalisedWord reports whether the text starts a sentence or is a title, rather than a name in the code.
func (n *note) isCapitalisedWord(text string) bool {
	return isUpper(text[0]) && strings.ToLower(text[1:]) == text[1:] && !n.spells(text)
}

func (n *note) paramTag(lines []document.Line, hasType bool) {
	first := lines[0].Inline
	// Some write the type first, with no braces: "@param String name".
	if words := strings.Fields(first.Text); len(words) > 1 && n.lang != syntax.Java && isUpper(words[0][0]) && slices.Contains(n.Owner.Params, words[1]) {
		first = first.From(len(words[0])).Trim()
	}
	at := paramName().FindStringSubmatchIndex(first.Text)
	// "options.size" and "items[].id" describe a key, and not a parameter.
	if at == nil || strings.Trim(first.Text[at[4]:at[5]], ":]=,?") != "" {
		return
	}
	// In "@param {Error} The error" the name is left out, which misleads nobody.
	name := first.Slice(at[2], at[3])
	if n.isCapitalisedWord(name.Text) {
		return
	}
	n.param(name, lines)
	n.Params[len(n.Params)-1].Phrase = hasType && len(document.TrimBlank(lines)) == 1 && twoWords().MatchString(first.Trim().Text)
	if at := optional().FindStringSubmatchIndex(first.Text); at != nil {
		n.Params[len(n.Params)-1].Default = document.SpanOf(first.Slice(at[2], at[3]))
	}
}
