package chains

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/lang/rust"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

type rustSyntax struct{ *rust.Resolver }

func (d rustSyntax) declare(r *reader) {
	for at := range r.list {
		switch name := r.text(at + 1); r.text(at) {
		case "struct", "enum", "trait", "type", "mod", "const", "static":
			r.names[name] = value{}
		case "fn":
			r.names[name], r.names["fn "+name] = value{}, value{}
		case "use":
			d.use(r, at)
		}
	}
}

func (d rustSyntax) use(r *reader, at int) {
	root, err := tree.Parse(syntax.Rust, []byte(r.source[r.list[at].Start:r.list[r.next(at, ";")].End]))
	if err != nil {
		return
	}
	for _, use := range decl.Rust(root).Uses {
		if len(use.Path) == 0 {
			continue
		}
		v := value{symbol: d.Crate(use.Path[0])}
		for _, name := range use.Path[1:] {
			found := r.lookup(v, name, r.line(at)+use.Line-1, "member")
			if v.symbol = nil; len(found) == 1 {
				v.symbol = found[0]
			}
		}
		if r.names[use.Name] = v; use.Name == "*" {
			r.importAll(v.symbol)
		}
	}
}

func (d rustSyntax) bind(r *reader, at int) int {
	switch r.text(at) {
	case "use":
		return r.next(at, ";")
	case "#":
		return max(at, r.partner[at+1]) // an attribute's arguments are not those of its function
	case "let":
		return d.let(r, at)
	case "for":
		r.hide(at, r.next(at, "in", "{"))
	case "|":
		r.hide(at, r.next(at+1, "|", ";", "{", "."))
	case "match":
		open := r.next(at, "{")
		for arm := open; arm < min(r.partner[open], open+500); arm++ {
			if r.text(arm+1) == ")" || r.text(arm+1) == "=>" {
				r.hide(arm, arm+1)
			}
		}
	case ":":
		if r.isName(at - 1) {
			r.hide(at-1, at)
			d.annotate(r, at)
		}
	}
	return at
}

func (d rustSyntax) let(r *reader, at int) int {
	name, equals := at+1, r.next(at, "=", ";")
	if r.text(name) == "mut" {
		name++
	}
	if r.text(equals) != "=" || equals != name+1 && r.text(name+1) != ":" {
		r.hide(at, equals)
		return at
	}
	end := r.assign(r.text(name), equals+1)
	if r.text(name+1) == ":" {
		r.names[r.text(name)] = value{}
		d.annotate(r, name+1)
	}
	return end
}

// annotate gives the name before a colon the type after it, if that is a plain one.
func (rustSyntax) annotate(r *reader, colon int) {
	at := colon + 1
	for r.text(at) == "&" || r.text(at) == "mut" {
		at++
	}
	if !slices.Contains([]string{",", ")", "=", ";"}, r.text(r.pastTypeArguments(at+1))) {
		return
	}
	if v := r.meaning(r.text(at)); v.symbol != nil && v.symbol.Kind == decl.Type && !v.instance && !strings.Contains(v.symbol.Signature, "trait ") {
		r.names[r.text(colon-1)] = value{symbol: v.symbol, instance: true, guess: v.guess}
	}
}

func (d rustSyntax) start(r *reader, at int) (value, int) {
	if _, hidden := r.names[r.text(at)]; !hidden && r.text(at+1) == "::" && d.Crate(r.text(at)) != nil {
		return value{symbol: d.Crate(r.text(at))}, at + 1
	}
	return value{}, at
}

func (d rustSyntax) suffix(r *reader, v value, at int) (value, int) {
	unwrapped := func(end int) (value, int) {
		if v.from == nil {
			return value{}, end
		}
		return value{symbol: d.Unwrapped(v.from), instance: true, guess: v.guess}, end
	}
	switch text, name := r.text(at), r.text(at+1); {
	case text == "?":
		return unwrapped(at + 1)
	case text == "." && name == "await":
		return value{from: v.from, guess: v.guess}, at + 2
	case text == "." && (name == "unwrap" || name == "expect") && r.partner[at+2] > 0:
		return unwrapped(r.partner[at+2] + 1)
	case text == "::" && name == "<":
		return v, max(r.pastTypeArguments(at+1), at+2)
	case text == "." && !v.instance, text == "::" && v.symbol != nil && strings.Contains(v.symbol.Signature, "trait "):
		return value{}, at + 1
	case text == "{" && !v.instance && v.symbol != nil && strings.Contains(v.symbol.Signature, "struct "):
		return d.literal(r, v, at)
	}
	return v, at
}

// literal checks the keys of a struct literal. The same tokens also open an impl block or a body.
func (rustSyntax) literal(r *reader, t value, open int) (value, int) {
	end, closed := r.partner[open]
	if !closed || !r.isName(open+1) || r.text(open+2) != ":" {
		return value{}, open + 1
	}
	starts, _ := r.items(open)
	for i, key := range starts {
		if r.isName(key) && r.text(key+1) == ":" {
			r.field(t, key)
			r.read(key+2, append(starts[i+1:], end)[0])
		}
	}
	return value{symbol: t.symbol, instance: true, guess: t.guess}, end + 1
}

// field checks a key against a struct's own fields, to which no trait or macro can add.
func (r *reader) field(t value, key int) {
	members, _ := r.Members(t.symbol)
	fields := slices.DeleteFunc(slices.Clone(members), func(s *lang.Symbol) bool { return s.Kind != decl.Field })
	switch name := strings.TrimPrefix(r.text(key), "r#"); {
	case slices.ContainsFunc(fields, func(s *lang.Symbol) bool { return s.Name == name }):
		r.confirmed[t.guess] = true
	case len(fields) > 0 && !claim.Placeholder(name):
		r.faults = append(r.faults, suspicion{claim.Missing(r.page, r.line(key), t.symbol, fields, "field", name), t.guess})
	}
}
