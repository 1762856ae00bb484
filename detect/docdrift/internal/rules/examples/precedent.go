package examples

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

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
	from     string // the specifier from which it is imported
}

// usageOf describes a name in the current use, or returns nil if that neither imports nor selects it.
func (j *judge) usageOf(at use.Word) *usage {
	u := &usage{}
	switch j.current.Kind {
	case use.Import:
		u.from = j.current.Text
	case use.Member:
		if of := j.uses[j.current.Of-1]; of.Kind == use.Import {
			u.from = of.Text
		}
	default:
		return nil
	}
	for _, a := range j.example.Accesses {
		if a.Name == at.Text && a.Line == at.Line {
			u.receiver = a.Receiver
		}
	}
	u.owner = u.receiver
	if owner := j.values[j.current.Of]; owner.known() && owner.symbols[0].Kind != decl.Module {
		u.owner = cmp.Or(j.typeHeldBy(owner.symbols[0]), owner.symbols[0]).Name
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
	isPath := name == u.from
	if u.receiver == "" && u.from == "" || !isPath && !source.Of(x).InCode(name) {
		return false
	}
	found := slices.ContainsFunc(x.Files(), func(f *index.File) bool {
		switch {
		case !j.reads(f.Language):
			return false
		case isPath:
			return len(f.LinesWith(name)) > 0 && product.IsRun(x, f) && product.Imports(f, u.from, "")
		case !f.HasWord(name) || !product.IsRun(x, f):
			return false
		case u.from != "" && product.Imports(f, u.from, name):
			return true
		}
		// A variable of the same name may hold anything, unless the file has to do with the owner.
		return u.receiver != "" && f.HasWord(u.owner) && product.Selects(f, u.receiver, name)
	})
	return found && !j.changeAltered(name)
}

// isDoctest reports whether cargo test compiles the current example, and so has done what the rules do.
func (j *judge) isDoctest() bool {
	if j.syntax != syntax.Rust || !j.example.inComment || strings.Contains(j.example.Info, "ignore") {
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
