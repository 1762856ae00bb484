package chains

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/lang/java"
	"audit/internal/syntax/decl"
)

type javaSyntax struct{ *java.Resolver }

func (d javaSyntax) declare(r *reader) {
	for at := range r.list {
		switch r.text(at) {
		case "class", "interface", "enum", "record":
			if r.text(at-1) != "." && r.isName(at+1) {
				r.names[r.text(at+1)] = value{}
			}
		case "import":
			d.imported(r, at+1)
		}
	}
}

func (d javaSyntax) imported(r *reader, at int) {
	if r.text(at) == "static" {
		at++
	}
	v, end := d.qualified(r, at)
	for ; r.text(end) == "." && r.isName(end+1); end += 2 {
		found := r.lookup(v, r.text(end+1), r.line(end), "member")
		if v.symbol = nil; len(found) > 0 && found[0].Kind == decl.Type {
			v.symbol = found[0]
		}
	}
	if r.text(end) != "." {
		r.names[r.text(end-1)] = v
	} else {
		r.importAll(v.symbol)
	}
}

// qualified reads the name of a package, and of a type after it if there is one.
func (d javaSyntax) qualified(r *reader, at int) (value, int) {
	parts, end := []string{r.text(at)}, at+1
	for ; r.text(end) == "." && r.isName(end+1) && !isCapitalised(r.text(end+1)); end += 2 {
		parts = append(parts, r.text(end+1))
	}
	pkg, complete := d.Package(strings.Join(parts, "."))
	if pkg == nil || r.text(end) != "." || !r.isName(end+1) {
		return value{symbol: pkg}, end
	}
	name := r.text(end + 1)
	t := d.Resolve(pkg, name)
	if t == nil && complete && !claim.Placeholder(name) {
		d.missingType(r, pkg, end+1)
	}
	return value{symbol: t}, end + 2
}

// missingType reports a type that a package lacks. Another artifact may share the package,
// so the type must have moved or have a namesake.
func (d javaSyntax) missingType(r *reader, pkg *lang.Symbol, at int) {
	name := r.text(at)
	types, _ := d.Members(pkg)
	fault := claim.Missing(r.page, r.line(at), pkg, types, "type", name)
	if moved := d.Named(name); moved != nil {
		fault.Old, fault.New, fault.Sure = pkg.Name+"."+name, moved.Owner.Name+"."+name, false
		fault.Proof = []claim.Proof{claim.Declares(moved)}
	}
	generated := slices.ContainsFunc([]string{"Immutable", "Dagger", "AutoValue", "BuildConfig"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	if fault.New != "" && !generated && !slices.ContainsFunc(types, func(t *lang.Symbol) bool { return t.Name == name }) {
		r.faults = append(r.faults, suspicion{Fault: fault})
	}
}

func (d javaSyntax) bind(r *reader, at int) int {
	switch text := r.text(at); {
	case text == "import" || text == "package":
		return r.next(at, ";")
	case text == "var" && r.isName(at+1) && r.text(at+2) == "=":
		return r.assign(r.text(at+1), at+3)
	case r.text(at+1) == "->":
		r.hide(at, at+1)
	case text == "(" && r.text(r.partner[at]+1) == "->":
		r.hide(at, r.partner[at])
	case r.isName(at) && (r.isName(at-1) || r.text(at-1) == ">" || r.text(at-1) == "]") && endsDeclarator(r.text(at+1)):
		r.hide(at, at+1) // it is declared with a type that is not the repository's
	}
	return at
}

func endsDeclarator(text string) bool {
	return slices.Contains([]string{"=", ";", ",", ")", ":"}, text)
}

func (d javaSyntax) start(r *reader, at int) (value, int) {
	if r.text(at) == "new" {
		return d.construct(r, at+1)
	}
	if _, variable := r.names[r.text(at)]; !variable && r.isName(at) && !isCapitalised(r.text(at)) && r.text(at+1) == "." {
		if v, end := d.qualified(r, at); v.symbol != nil && v.symbol.Kind == decl.Type {
			return v, end
		}
	}
	return value{}, at
}

func (d javaSyntax) construct(r *reader, at int) (value, int) {
	t := r.meaning(r.text(at))
	for ; r.text(at+1) == "." && r.isName(at+2); at += 2 {
		found := r.lookup(t, r.text(at+2), r.line(at+2), "type")
		if t.symbol = nil; len(found) > 0 {
			t.symbol = found[0]
		}
	}
	open := r.pastTypeArguments(at + 1)
	end, closed := r.partner[open]
	if t.symbol == nil || t.symbol.Kind != decl.Type || r.text(open) != "(" || !closed {
		return value{}, open
	}
	members, _ := d.Members(t.symbol)
	constructors := slices.DeleteFunc(slices.Clone(members), func(s *lang.Symbol) bool { return s.Kind != decl.Function || s.Owner != t.symbol })
	if len(constructors) > 0 && !t.symbol.Dynamic {
		r.call(t, constructors, at, open)
	} else {
		r.read(open+1, end)
	}
	return value{symbol: t.symbol, instance: true, guess: t.guess}, end + 1
}

// suffix reads the variable that a type may go on to declare.
func (javaSyntax) suffix(r *reader, v value, at int) (value, int) {
	name := r.pastTypeArguments(at)
	if v.symbol != nil && !v.instance && r.isName(name) && endsDeclarator(r.text(name+1)) {
		r.names[r.text(name)] = value{symbol: v.symbol, instance: true, guess: v.guess}
		return value{}, name + 1
	}
	return v, at
}
