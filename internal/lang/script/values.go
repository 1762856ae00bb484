package script

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/literal"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

func (r *rules) Constants(from *symbol) literal.Scope {
	return func(name string) literal.Constant {
		found := r.lookup(from, name)
		if len(found) != 1 || found[0].From != "" || found[0].Dynamic || !isValue(found[0]) || mayChange(found[0]) {
			return literal.Constant{}
		}
		return literal.Constant{Expr: found[0].Value, Scope: r.Constants(found[0])}
	}
}

// mayChange reports whether s is a variable that a body which was left unread may assign to.
func mayChange(s *symbol) bool { return s.Kind == decl.Variable && s.Language != syntax.JavaScript }

func isValue(s *symbol) bool {
	return s.Kind == decl.Constant || s.Kind == decl.Variable || s.Kind == decl.Field
}

// home returns the folder of the package that declares s.
func (r *rules) home(s *symbol) string {
	if p := r.paths.PackageOf(s.Path); p != nil {
		return p.Dir
	}
	return "."
}

func isSource(f *index.File) bool {
	return f.Language.IsScript() && !slices.ContainsFunc(strings.Split(f.Path, "/"), func(dir string) bool {
		return slices.Contains([]string{"docs", "documentation", "examples", "example", "benchmark", "benchmarks", "demo"}, dir)
	})
}

// Defaults gives the field's own initialiser or else, from all of its package, the
// values under its name in objects of defaults and in the options that functions read.
func (r *rules) Defaults(field *symbol) []lang.Default {
	holders := []*symbol{field}
	if field.Value == "" && field.Kind == decl.Field {
		for f := range r.Mentioning(r.home(field), field.Name, func(f *index.File) bool { return r.maySupply(f, field) }) {
			module := r.module(f)
			for _, s := range slices.Concat(r.locals(module), r.exports(module)) {
				holders = append(holders, r.suppliers(s, field, false)...)
			}
		}
	}
	var defaults []lang.Default
	for _, s := range holders {
		if constructor := r.constructorOf(s); constructor != nil {
			defaults = append(defaults, r.ParamDefaults(r, constructor, s.Value)...)
			continue
		}
		if value, ok := dynamic.Fold(r, s, cmp.Or(schemaDefault(s.Value), lastResort(s.Value))); ok && isValue(s) && !s.Late && !isWording(value.Text) {
			defaults = append(defaults, lang.Default{Value: value, Path: s.Path, Line: s.Line, Text: s.Signature})
		}
	}
	return defaults
}

// constructorOf returns the constructor whose parameter is the field's whole value, or nil.
func (r *rules) constructorOf(field *symbol) *symbol {
	if field.Kind != decl.Field || field.Late || field.Owner.Kind != decl.Type {
		return nil
	}
	for _, constructor := range r.Named(r.Own(field.Owner), "constructor") {
		if !constructor.Overload && slices.ContainsFunc(constructor.Params, func(p decl.Param) bool { return p.Name == field.Value }) {
			return constructor
		}
	}
	return nil
}

// lastResort returns the c of a ?? b || c, and any other expression as it is.
func lastResort(expr string) string {
	list := tokens.Of(syntax.TypeScript, []byte(expr))
	rest := list.All()
	if list.Find(rest, "?", "=>") < rest.End {
		return expr
	}
	for at := list.Find(rest, "??", "||"); at < rest.End; at = list.Find(rest, "??", "||") {
		rest.Start = at + 1
	}
	return list.Slice(rest)
}

// isWording reports whether text is in a language for which a locale at run time is apt to put another.
func isWording(text string) bool {
	return strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII && unicode.IsLetter(c) })
}

// maySupply reports whether the file can hold defaults for the field: it is near, or it names the field's type.
func (r *rules) maySupply(f *index.File, field *symbol) bool {
	if !f.Language.IsScript() || isAmbient(f.Path) || !isSource(f) {
		return false
	}
	if !isNear(f.Path, field) && !f.HasWord(field.Owner.Name) {
		return false
	}
	return f.HasWord(field.Name) && fileGivesValue(f, field.Name)
}

var fileGivesValue = index.Probe("a default", func(f *index.File, key string) bool { return givesValue(f.Text(), key) })

// givesValue reports whether source may give the key a default, which spares the parsing of most that mention it.
func givesValue(source []byte, key string) bool {
	return givesValueOn(source, key, func() bool {
		return slices.ContainsFunc(signsOfMerging(), func(sign string) bool { return bytes.Contains(source, []byte(sign)) })
	})
}

// signsOfMerging are what code spells when it lays options over their defaults.
func signsOfMerging() []string { return []string{"...", "Object.assign", "efault", "DEFAULT"} }

func givesValueOn(source []byte, key string, mergesOptions func() bool) bool {
	merges := sync.OnceValue(mergesOptions)
	for line := range dynamic.LinesWith(source, key) {
		list := tokens.Of(syntax.TypeScript, line)
		for i := range list.Tokens {
			if list.Unquote(i) != key {
				continue
			}
			endsLine := i+1 == len(list.Tokens)
			if endsLine || list.Is(i+1, "??", "||", "??=", "||=", "=") || list.Is(i+1, ":", ",", "}") && merges() ||
				list.Is(i-1, ".") && list.Find(list.All(), "?", ":") < len(list.Tokens) || list.Reads(i+1, ":") && list.Is(i+3, "=") {
				return true
			}
		}
	}
	return false
}

// isNear reports whether the file lies beside the field's, or is code that a declaration file may describe.
func isNear(name string, field *symbol) bool {
	return path.Dir(name) == path.Dir(field.Path) || isAmbient(field.Path) && syntax.LanguageOf(name) == syntax.JavaScript
}

// suppliers returns the keys in or under s that give the field a default.
func (r *rules) suppliers(s, field *symbol, withinDefaults bool) []*symbol {
	found := r.schemaSuppliers(s, field)
	if r.readsInBody(s, field.Name) {
		s = r.WithBody(s)
	}
	for i, keys := range r.options(s) {
		if len(dynamic.Named(r.Own(keys), field.Name)) > 0 {
			found = append(found, r.supplied(keys, r.Shape(s, s.Options[i].Type), field)...)
		}
	}
	inner := r.Own(s)
	withinDefaults = withinDefaults || s.Name != "default" && strings.Contains(strings.ToLower(s.Name), "default")
	if isValue(s) && withinDefaults && dynamic.HasWord([]byte(s.Value), field.Name) {
		if object := r.valueType(place{s, s.Value}, parseValue(s.Value)); object != nil && object.Owner == s {
			found, inner = append(found, r.supplied(object, r.Shape(s, s.Type), field)...), r.Own(object)
		}
	}
	for _, m := range inner {
		found = append(found, r.suppliers(m, field, withinDefaults && isValue(s))...)
	}
	return found
}

// readsInBody reports whether a function whose options are not all known yet may give the key a fallback.
func (r *rules) readsInBody(s *symbol, key string) bool {
	if !s.Unread && s.Name != "constructor" || len(s.Params) == 0 {
		return false
	}
	last := s.EndLine
	if s.Name == "constructor" {
		last = s.Owner.EndLine // it may keep the options for the methods
	}
	f := r.Index.File(s.Path)
	// The search notes every edit of a line that has the key, and no other edit alters the answer.
	var relevant []byte
	for line := f.Search(key, s.Line, last); line > 0; line = f.Search(key, line+1, last) {
		relevant = append(relevant, f.Unwatched().Lines(line, line)+"\n"...)
	}
	return givesValueOn(relevant, key, func() bool {
		return slices.ContainsFunc(signsOfMerging(), func(sign string) bool { return f.Search(sign, s.Line, last) > 0 })
	})
}

// schemaSuppliers returns the field's key in a schema that s holds, if that gives it a default.
func (r *rules) schemaSuppliers(s, field *symbol) []*symbol {
	if !isValue(s) || !strings.Contains(s.Value, "default") || !dynamic.HasWord([]byte(s.Value), field.Name) {
		return nil
	}
	var found []*symbol
	for n := range parseValue(s.Value).Parent().Descendants() {
		if !n.Is("pair") || decl.Unquote(n.Field("key").Text()) != field.Name || schemaDefault(n.Field("value").Text()) == "" {
			continue
		}
		found = append(found, r.supplied(r.literal(place{s, s.Value}, n.Parent()), dynamic.Set{}, field)...)
	}
	return found
}

// supplied returns the field's key in an object, if that stands for the field's
// owner: its declared type has the field or, lacking one, it is near and most of its keys are the owner's.
func (r *rules) supplied(object *symbol, declared dynamic.Set, field *symbol) []*symbol {
	keys := dynamic.Named(r.Own(object), field.Name)
	if len(keys) == 0 || slices.Contains(declared.Symbols, field) {
		return keys
	}
	siblings := r.Entries(field.Owner).Symbols
	shared := dynamic.Filter(r.Own(object), func(key *symbol) bool { return len(dynamic.Named(siblings, key.Name)) > 0 })
	if len(declared.Symbols) > 0 || !isNear(object.Path, field) || isAnothersPart(object, field) || len(shared) < min(2, len(siblings)) || 3*len(shared) < 2*len(object.Members) {
		return nil
	}
	return keys
}

// isAnothersPart reports whether an object stands under a key that the field's type is not named
// after. It then has the defaults of some other part, whatever keys the two share.
func isAnothersPart(object, field *symbol) bool {
	key := object.Owner
	if key == nil || key.Kind != decl.Field || field.Owner.Kind != decl.Type {
		return false
	}
	name := strings.TrimSuffix(strings.ToLower(key.Name), "s")
	return !strings.Contains(name, "default") && !strings.Contains(strings.ToLower(field.Owner.Name), name)
}
