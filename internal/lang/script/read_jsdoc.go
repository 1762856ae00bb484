package script

import (
	"slices"
	"strings"

	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// docTag is a JSDoc tag of the form @tag {type} name.
type docTag struct {
	tag, typ, name string
	optional       bool
	line           int // within the comment, from 0
}

func docTags(comment string) []docTag {
	var tags []docTag
	line := 0
	for part := range strings.SplitSeq(comment, "@") {
		tag, rest, _ := strings.Cut(part, " ")
		if typ, after, ok := cutBraces(strings.TrimSpace(rest)); ok {
			name := append(strings.Fields(after), "")[0]
			t := docTag{tag: tag, typ: asTypeScript(typ), line: line}
			t.optional = strings.HasPrefix(name, "[") || strings.HasSuffix(typ, "=")
			t.name, _, _ = strings.Cut(strings.Trim(name, "[]"), "=")
			tags = append(tags, t)
		}
		line += strings.Count(part, "\n")
	}
	return tags
}

// cutBraces returns what the brace at the start of text encloses, and what follows.
func cutBraces(text string) (inside, after string, ok bool) {
	depth := 0
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return text[min(1, i):i], text[i+1:], i > 0
		}
	}
	return "", "", false
}

// asTypeScript rewrites a JSDoc type. It returns "" for one that says nothing of members.
func asTypeScript(typ string) string {
	typ = strings.TrimPrefix(strings.Trim(strings.TrimSpace(typ), "?!="), "...")
	switch typ {
	case "*", "any", "Object", "object", "Function", "function":
		return ""
	case "String", "Number", "Boolean":
		return strings.ToLower(typ)
	}
	return strings.ReplaceAll(typ, ".<", "<")
}

// applyDocTypes gives a declaration the types that only its doc comment states.
func applyDocTypes(d *decl.Decl) {
	if !strings.Contains(d.Doc, "{") {
		return
	}
	callable := d.Kind == decl.Function || d.Kind == decl.Method
	for _, t := range docTags(d.Doc) {
		i := slices.IndexFunc(d.Params, func(p decl.Param) bool { return p.Name == t.name })
		switch {
		case t.typ == "":
		case t.tag == "param" && i >= 0 && d.Params[i].Type == "" && !d.Params[i].Variadic:
			d.Params[i].Type = t.typ
		case (t.tag == "returns" || t.tag == "return") && callable && len(d.Results) == 0:
			d.Results = []string{t.typ}
		case t.tag == "type" && !callable && d.Kind != decl.Type && d.Type == "":
			d.Type = t.typ
		}
	}
}

// typedefMark begins the signature of a type that a comment declares.
const typedefMark = "@typedef "

// readTypedefs adds the types that the comments at the top level of a module declare.
func readTypedefs(module *decl.Decl, root tree.Node) {
	for n := range root.NamedChildren() {
		if !n.IsComment() || !strings.Contains(n.Text(), typedefMark) {
			continue
		}
		for _, d := range typedefsIn(n) {
			// The comment may only repeat what the code declares.
			if slices.ContainsFunc(module.Locals, func(local decl.Decl) bool { return local.Name == d.Name }) {
				continue
			}
			module.Locals = append(module.Locals, d)
			if len(module.Members) > 0 {
				hidden := exportOf(d)
				hidden.Public = false
				module.Members = append(module.Members, hidden)
			}
		}
	}
}

func typedefsIn(comment tree.Node) []decl.Decl {
	var types []decl.Decl
	for _, t := range docTags(withoutMarkers(comment.Text())) {
		line := comment.Line() + t.line
		d := decl.Decl{Name: t.name, Type: t.typ, Line: line, EndLine: line, Public: true, Optional: t.optional}
		switch last := len(types) - 1; {
		case t.name == "" || strings.Contains(t.name, "."):
		case t.tag == "typedef":
			d.Kind, d.Signature, d.Dynamic = decl.Type, typedefMark+t.name, t.typ == ""
			types = append(types, d)
		case (t.tag == "property" || t.tag == "prop") && last >= 0:
			d.Kind, d.Signature = decl.Field, t.name+": "+t.typ
			owner := &types[last]
			if owner.Type != "" {
				owner.Bases, owner.Type = []string{owner.Type}, ""
			}
			owner.Members, owner.EndLine, owner.Dynamic = append(owner.Members, d), line, false
		}
	}
	return types
}

// withoutMarkers returns the text of a /** */ comment, line for line.
func withoutMarkers(comment string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(comment, "/**"), "*/")) {
		text.WriteString(strings.TrimLeft(line, " \t*"))
	}
	return text.String()
}
