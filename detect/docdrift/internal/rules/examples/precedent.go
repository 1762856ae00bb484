package examples

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang/languages"
	"audit/internal/lang/use"
	"audit/internal/modules"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// usage is how an example reaches a name that was not found.
type usage struct {
	owner    string // what it was looked for in
	receiver string // the name before its dot
	root     string // and the one at which its chain starts
	callee   string // the function to which it is a keyword
	from     string // the specifier from which it is imported
}

// usageOf describes a name in the current use, or returns nil if that does not import, select or pass it.
func (j *judge) usageOf(at use.Word) *usage {
	u := &usage{}
	switch j.current.Kind {
	case use.Import:
		u.from = j.current.Text
	case use.Member:
		if of := j.uses[j.current.Of-1]; of.Kind == use.Import {
			u.from = of.Text
		}
	case use.Call:
		return j.keywordUsage()
	default:
		return nil
	}
	for _, a := range j.example.Accesses {
		if a.Name == at.Text && a.Line == at.Line {
			u.receiver, u.root = a.Receiver, a.Root
		}
	}
	u.owner = u.receiver
	if owner := j.values[j.current.Of]; owner.known() && owner.symbols[0].Kind != decl.Module {
		u.owner = cmp.Or(j.typeHeldBy(owner.symbols[0]), owner.symbols[0]).Name
	}
	return u
}

// keywordUsage describes a keyword of the current call, or returns nil.
func (j *judge) keywordUsage() *usage {
	callee := j.values[j.current.Of]
	if j.syntax != syntax.Python || !callee.known() || j.current.Text == "" {
		return nil
	}
	u := &usage{callee: j.current.Text, owner: j.current.Text}
	if s := callee.symbols[0]; s.Kind == decl.Method {
		u.owner = s.Owner.Name
	}
	return u
}

// typeHeldBy returns the type of a variable or field, or nil.
func (j *judge) typeHeldBy(s *symbol) *symbol {
	if isContainer(s) || isCallable(s) || len(s.Members) > 0 {
		return nil
	}
	return j.TypeOf(s)
}

// hasPrecedent reports whether code that is run does what the example does. Were the name
// missing, that code would fail too.
func (j *judge) hasPrecedent(u *usage, name string) bool {
	x := j.page.Index
	inAny := func(has func(*index.File) bool) bool {
		return slices.ContainsFunc(x.Files(), func(f *index.File) bool { return j.reads(f.Language) && has(f) && product.IsRun(x, f) })
	}
	if name == u.from { // a package's subpath
		return inAny(func(f *index.File) bool { return len(f.LinesWith(name)) > 0 && product.Imports(f, u.from, "") })
	}
	if !source.Of(x).InCode(name) || j.changeAltered(name) || u.callee != "" && j.changeAltered(u.callee) {
		return false
	}
	if inAny(func(f *index.File) bool { return f.HasWord(name) && u.isIn(f, name) }) {
		return true
	}
	// Further along a chain the object may be of another type, unless no type at all declares the name.
	isChained := func(f *index.File) bool {
		return f.HasWord(name) && f.HasWord(u.root) && product.Chains(f, u.root, name)
	}
	return u.root == u.owner && u.root != "" && inAny(isChained) && len(j.namesakes(name)) == 0
}

// isIn reports whether a file reaches the name in the same way.
func (u *usage) isIn(f *index.File, name string) bool {
	switch {
	case u.from != "" && product.Imports(f, u.from, name):
		return true
	case u.owner == "" || !f.HasWord(u.owner):
		return false // a variable or function of the same name may be anything
	case u.callee != "":
		return product.Passes(f, u.callee, name)
	}
	return u.receiver != "" && product.Selects(f, u.receiver, name)
}

// isDoctest reports whether cargo test compiles the current example, and so has done what the rules do.
func (j *judge) isDoctest() bool {
	if j.syntax != syntax.Rust || !j.example.inComment {
		return false
	}
	for dir := range modules.Ancestors(j.page.Path) {
		if manifest := j.page.Index.File(path.Join(dir, "Cargo.toml")); manifest != nil {
			return !bytes.Contains(manifest.LinesWith("doctest"), []byte("false"))
		}
	}
	return false
}

// changeAltered reports whether the change under review removes or alters one of the product's declarations of the name.
func (j *judge) changeAltered(name string) bool {
	change := j.page.Change
	return change != nil && slices.ContainsFunc(change.Paths, func(changed string) bool {
		before := change.Before.File(changed)
		if before == nil || !j.reads(before.Language) || !product.Includes(change.Before, before) {
			return false
		}
		was, is := declarationsIn(before, name), declarationsIn(j.page.Index.File(changed), name)
		return len(was) > 0 && !slices.EqualFunc(was, is, func(a, b decl.Decl) bool { return a.Signature == b.Signature })
	})
}

// declarationsIn returns all that a file, which may be nil, declares under a name at any depth.
func declarationsIn(f *index.File, name string) []decl.Decl {
	if f == nil || !f.HasWord(name) {
		return nil
	}
	var found []decl.Decl
	for todo := slices.Clone(languages.Declarations(f)); len(todo) > 0; todo = todo[1:] {
		if todo[0].Name == name {
			found = append(found, todo[0])
		}
		todo = append(todo, todo[0].Members...)
	}
	return found
}

// namesakes returns the product's declarations of a name, in the judge's language.
func (j *judge) namesakes(name string) []*symbol {
	var found []*symbol
	for _, f := range product.Code(j.page.Index, ".") {
		if !j.reads(f.Language) {
			continue
		}
		for _, d := range declarationsIn(f, name) {
			found = append(found, &symbol{Decl: &d, Path: f.Path, Language: f.Language})
		}
	}
	return found
}
