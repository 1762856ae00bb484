package schema

import (
	"path"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/tokens"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Many programs declare no type for their settings, only a table of defaults: a literal such as
// DEFAULTS = {...}, or a module of constants. Such a table is read as a type with a field for each key.

var (
	// A list of default headers or colours is data, so the name must say no more than this.
	tableName = pattern.Lazy(`(?i)^_*(?:defaults|default_?(?:config|configuration|settings|options)|(?:config|settings?)_?defaults)$`)
	tableFile = pattern.Lazy(`^_?(?:defaults|(?:default|global)_settings)\.py$`)
)

// maxTableDepth bounds the recursion, far above the nesting of any settings.
const maxTableDepth = 8

var tablesFact = index.Tracked(index.Fact[[]decl.Decl]{Name: "default-tables", Compute: func(f *index.File) ([]decl.Decl, error) {
	return tablesIn(f), nil
}})

func mayHoldTable(f *index.File, words string) bool {
	if f.Language != syntax.Python && !f.Language.IsScript() {
		return false
	}
	if tableFile().MatchString(path.Base(f.Path)) {
		return true
	}
	for word := range strings.FieldsSeq(words) {
		if (strings.Contains(word, "efault") || strings.Contains(word, "EFAULT")) && tableName().MatchString(word) {
			return true
		}
	}
	return false
}

func tablesIn(f *index.File) []decl.Decl {
	r := tableReader{tokens.Of(f.Language, f.Text())}
	isTableFile := tableFile().MatchString(path.Base(f.Path))
	module := decl.Decl{Kind: decl.Type, Name: strings.TrimSuffix(path.Base(f.Path), ".py"), Line: 1}
	var tables []decl.Decl
	for i := range r.Tokens {
		if !r.IsIdent(i) || !r.Is(i+1, "=") {
			continue
		}
		name := r.Text(i)
		isConstant := isTableFile && r.Column(i) == 1 && name == strings.ToUpper(name)
		if !isConstant && !tableName().MatchString(name) {
			continue
		}
		entry := r.entry(i, r.statement(i+2), 0)
		switch {
		case tableName().MatchString(name) && len(entry.Members) >= minKnown, isConstant && r.isNamespace(i+2):
			entry.Kind = decl.Type
			tables = append(tables, entry)
		case isConstant:
			entry.Members = nil // the keys of a constant's value are data
			module.Members = append(module.Members, entry)
		}
	}
	if len(module.Members) >= minKnown {
		tables = append(tables, module)
	}
	return tables
}

type tableReader struct{ *tokens.List }

// statement spans the tokens up to the next line that no bracket encloses.
func (r tableReader) statement(start int) tokens.Span {
	end := r.Next(start)
	for end < len(r.Tokens) && !r.At(end).First && !r.Is(end, ";") && r.Nesting(end) >= 0 {
		end = r.Next(end)
	}
	return tokens.Span{Start: start, End: min(end, len(r.Tokens))}
}

// isNamespace reports whether a call is given keywords alone, and many of them.
func (r tableReader) isNamespace(start int) bool {
	const minKeywords = 10
	return r.IsIdent(start) && r.Is(start+1, "(") && r.Is(start+3, "=") && len(r.members(start+1, 0)) >= minKeywords
}

// entry reads the key at a token, with its value: a literal, a nested table, or Option(literal, ...).
func (r tableReader) entry(key int, value tokens.Span, depth int) decl.Decl {
	d := decl.Decl{Kind: decl.Field, Name: r.Unquote(key), Line: r.Line(key), Public: true}
	open := value.Start
	for r.IsIdent(open) && r.Is(open+1, ".") {
		open += 2
	}
	isCall := r.IsIdent(open) && r.Is(open+1, "(") && r.Next(open+1) == value.End
	switch {
	case r.Is(value.Start, "{"):
		d.Members = r.members(value.Start, depth)
	case isCall && r.Is(open+2, "{"): // as in Object.freeze({...})
		d.Members = r.members(open+2, depth)
	case isCall && r.Is(open+3, "="):
		d.Members = r.members(open+1, depth)
	case isCall && r.Is(open, "Option", "Setting"):
		arguments := r.Inside(open + 1)
		d.Value = r.OneLine(tokens.Span{Start: arguments.Start, End: r.Find(arguments, ",")})
	default:
		d.Value = r.OneLine(value)
	}
	return d
}

func (r tableReader) members(open, depth int) []decl.Decl {
	if depth >= maxTableDepth {
		return nil
	}
	var members []decl.Decl
	for part := range r.Split(r.Inside(open), ",") {
		key := part.Start
		if (r.IsWord(key) || r.IsString(key)) && r.Is(key+1, ":", "=") && keyShape().MatchString(r.Unquote(key)) {
			members = append(members, r.entry(key, tokens.Span{Start: key + 2, End: part.End}, depth+1))
		}
	}
	return members
}
