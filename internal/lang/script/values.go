package script

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

func (r *rules) Constants(from *symbol) literal.Scope {
	return func(name string) literal.Constant {
		found := r.lookup(from, name)
		if len(found) != 1 || found[0].From != "" || found[0].Dynamic || !isValue(found[0]) {
			return literal.Constant{}
		}
		return literal.Constant{Expr: found[0].Value, Scope: r.Constants(found[0])}
	}
}

func (r *rules) WithBody(function *symbol) *symbol { return function }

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
		if value, ok := dynamic.Fold(r, s, s.Value); ok && isValue(s) && !s.Late && !isWording(value.Text) {
			defaults = append(defaults, lang.Default{Value: value, Path: s.Path, Line: s.Line, Text: s.Signature})
		}
	}
	return defaults
}

// isWording reports whether text is in a language for which a locale at run time is apt to put another.
func isWording(text string) bool {
	return strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII && unicode.IsLetter(c) })
}

// maySupply reports whether the file can hold defaults for the field: it is near, or it names the field's type.
func (r *rules) maySupply(f *index.File, field *symbol) bool {
	return f.Language.IsScript() && !isAmbient(f.Path) && (isNear(f.Path, field) || dynamic.HasWord(f.Text(), field.Owner.Name)) && isSource(f)
}

// isNear reports whether the file lies beside the field's, or is code that a declaration file may describe.
func isNear(name string, field *symbol) bool {
	return path.Dir(name) == path.Dir(field.Path) || isAmbient(field.Path) && syntax.LanguageOf(name) == syntax.JavaScript
}

// suppliers returns the keys in or under s that give the field a default.
func (r *rules) suppliers(s, field *symbol, withinDefaults bool) []*symbol {
	var found []*symbol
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

// supplied returns the field's key in an object, if that stands for the field's
// owner: its declared type has the field or, lacking one, it is near and most of its keys are the owner's.
func (r *rules) supplied(object *symbol, declared dynamic.Set, field *symbol) []*symbol {
	keys := dynamic.Named(r.Own(object), field.Name)
	if len(keys) == 0 || slices.Contains(declared.Symbols, field) {
		return keys
	}
	siblings := r.Entries(field.Owner).Symbols
	shared := dynamic.Filter(r.Own(object), func(key *symbol) bool { return len(dynamic.Named(siblings, key.Name)) > 0 })
	if len(declared.Symbols) > 0 || !isNear(object.Path, field) || len(shared) < min(2, len(siblings)) || 3*len(shared) < 2*len(object.Members) {
		return nil
	}
	return keys
}

func (r *rules) MayHave(owner *symbol, name string) bool {
	if slices.Contains(strings.Fields(objectMembers), name) || slices.Contains(strings.Fields(functionMembers), name) && len(dynamic.Named(r.Entries(owner).Symbols, decl.CallSignature)) > 0 {
		return true
	}
	if r.variantHas(owner, name) || r.computed(owner) {
		return true
	}
	quoted := regexp.QuoteMeta(name)
	assigned := regexp.MustCompile(`([\w)\]]+)\.` + quoted + `\s*=[^=>]|defineProperty\([^,]+,\s*["']` + quoted + `["']`)
	for f := range r.Mentioning(".", name, isSource) {
		if r.augments(f, owner, name) {
			return true
		}
		if r.paths.PackageOf(f.Path) != r.paths.PackageOf(owner.Path) {
			continue
		}
		// Declarations that are written by hand often lag behind the code.
		if f.Language == syntax.JavaScript && isAmbient(owner.Path) && inCode(f, name) || r.subtypeHas(r.module(f), owner, name) ||
			slices.ContainsFunc(assigned.FindAllSubmatch(f.Text(), -1), func(match [][]byte) bool { return string(match[1]) != "this" }) {
			return true
		}
	}
	return false
}

// variantHas reports whether a module has the name under another of its package's conditions.
func (r *rules) variantHas(module *symbol, name string) bool {
	p := r.paths.PackageOf(module.Path)
	return p != nil && slices.ContainsFunc(r.offer(p).files[module.Import], func(f *index.File) bool {
		return len(dynamic.Named(r.Entries(r.module(f)).Symbols, name)) > 0
	})
}

// computed reports whether the file of a nested object assigns to it as in a.b[key] = value.
func (r *rules) computed(owner *symbol) bool {
	return regexp.MustCompile(`\.` + regexp.QuoteMeta(owner.Name) + `\[[^\]\n]+\]\s*=[^=]`).Match(r.Index.File(owner.Path).Text())
}

// Bodies returns the functions of that name in the package's JavaScript.
func (r *rules) Bodies(signature *symbol) []*symbol {
	if !isAmbient(signature.Path) {
		return nil
	}
	var found []*symbol
	name := r.title(signature)
	files := slices.Collect(r.Mentioning(r.home(signature), name, func(f *index.File) bool { return f.Language == syntax.JavaScript && isSource(f) }))
	if beside := r.Index.File(strings.TrimSuffix(signature.Path, ".d.ts") + ".js"); beside != nil {
		files = append(files, beside)
	}
	for _, f := range files {
		for _, s := range slices.Concat(r.locals(r.module(f)), r.exports(r.module(f))) {
			for _, namesake := range dynamic.Filter(append(r.Own(s), s), func(m *symbol) bool { return m.Name == name || m.Name == decl.WholeExport }) {
				found = append(found, r.Calls(namesake)...)
			}
		}
	}
	return found
}

// inCode reports whether the name occurs on a line that is no comment.
func inCode(f *index.File, name string) bool {
	for line := range strings.Lines(string(f.Text())) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "*") && !strings.HasPrefix(line, "/") && dynamic.HasWord([]byte(line), name) {
			return true
		}
	}
	return false
}

// augments reports whether the file adds the name to another module, or to one of its interfaces.
func (r *rules) augments(f *index.File, owner *symbol, name string) bool {
	if f.Path == owner.Path || !strings.Contains(string(f.Text()), "declare module") {
		return false
	}
	has := func(d decl.Decl) bool { return d.Name == name }
	return slices.ContainsFunc(r.content(r.module(f)).Locals, func(block decl.Decl) bool {
		return block.Name != decl.Unquote(block.Name) &&
			slices.ContainsFunc(block.Locals, func(d decl.Decl) bool { return has(d) || slices.ContainsFunc(d.Members, has) })
	})
}

// subtypeHas reports whether the module has a type that derives from base and has the member.
func (r *rules) subtypeHas(module, base *symbol, name string) bool {
	if base.Kind != decl.Type {
		base = r.TypeOf(base)
	}
	return base != nil && slices.ContainsFunc(r.locals(module), func(s *symbol) bool {
		return s.Kind == decl.Type && len(dynamic.Named(r.Own(s), name)) > 0 && r.derives(s, base, 0)
	})
}

func (r *rules) derives(s, base *symbol, depth int) bool {
	const deepest = 6
	_, implemented, _ := strings.Cut(s.Signature, " implements ")
	return s == base || dynamic.HasWord([]byte(implemented), base.Name) || depth < deepest && slices.ContainsFunc(s.Bases, func(expr string) bool {
		parent := r.Resolve(s, expr)
		return parent != nil && r.derives(parent, base, depth+1)
	})
}
