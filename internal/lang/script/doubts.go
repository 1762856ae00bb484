package script

import (
	"bytes"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

func (r *rules) MayHave(owner *symbol, name string) bool {
	if slices.Contains(strings.Fields(objectMembers), name) || slices.Contains(strings.Fields(functionMembers), name) && len(dynamic.Named(r.Entries(owner).Symbols, decl.CallSignature)) > 0 {
		return true
	}
	if r.variantHas(owner, name) || r.computed(owner) {
		return true
	}
	byHand := isAmbient(owner.Path) || isTypedef(owner)
	for f := range r.Mentioning(".", name, isSource) {
		if r.augments(f, owner, name) {
			return true
		}
		if r.paths.PackageOf(f.Path) != r.paths.PackageOf(owner.Path) {
			continue
		}
		// Declarations that are written by hand often lag behind the code.
		if f.Language == syntax.JavaScript && byHand && inCode(f, name) || assignsFromOutside(f, name) {
			return true
		}
		if mayDerive(f, owner) && r.subtypeHas(r.module(f), owner, name) {
			return true
		}
	}
	return false
}

// isTypedef reports whether only a JSDoc comment can have declared the type of s.
func isTypedef(s *symbol) bool {
	return s.Language == syntax.JavaScript && (s.Type != "" || strings.HasPrefix(s.Signature, typedefMark) ||
		s.Kind == decl.Type && s.Value == "" && s.Owner != nil && s.Owner.Kind != decl.Module)
}

// mayDerive spares the parsing of a file that declares no subtype of anything.
func mayDerive(f *index.File, owner *symbol) bool {
	return owner.Kind != decl.Module && (f.HasWord("extends") || f.HasWord("implements"))
}

// assignsFromOutside reports whether the file gives a property of this name to something other than this.
func assignsFromOutside(f *index.File, name string) bool {
	for line := range dynamic.LinesWith(f.LinesWith(name), name) {
		list := tokens.Of(syntax.TypeScript, line)
		for i := range list.Tokens {
			isAssigned := list.Reads(i-1, ".", name) && list.Is(i+1, "=", "??=", "||=") && !list.Is(i-2, "this")
			isKey := list.IsString(i) && list.Unquote(i) == name &&
				(list.Reads(i+1, "]", "=") || bytes.Contains(line, []byte("defineProperty")))
			if isAssigned || isKey {
				return true
			}
		}
	}
	return false
}

// inCode reports whether the name occurs on a line that is no comment.
func inCode(f *index.File, name string) bool {
	for line := range dynamic.LinesWith(f.LinesWith(name), name) {
		if first := bytes.TrimSpace(line)[0]; first != '*' && first != '/' {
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
	for line := range dynamic.LinesWith(r.Index.File(owner.Path).LinesWith(owner.Name), owner.Name) {
		list := tokens.Of(syntax.TypeScript, line)
		for i := range list.Tokens {
			if list.Reads(i, ".", owner.Name, "[") && list.Is(list.Next(i+2), "=") {
				return true
			}
		}
	}
	return false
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

// augments reports whether the file adds the name to another module, or to one of its interfaces.
func (r *rules) augments(f *index.File, owner *symbol, name string) bool {
	if f.Path == owner.Path || len(f.LinesWith("declare module")) == 0 {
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
