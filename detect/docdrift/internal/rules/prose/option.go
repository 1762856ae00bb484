package prose

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// owner is something whose parts a list or table may describe: a type's members
// and constructor, a function's parameters or a module's contents.
type owner struct {
	symbol
	options map[string]option // by key
	closed  bool
}

// option is one such part.
type option struct {
	name, typ string
	of        symbol      // the member, or the function that takes the parameter
	param     *decl.Param // nil for a member
}

// keyOf is what MaxAge, max_age and max-age have in common.
func keyOf(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func ownerOf(s symbol) owner {
	o := owner{symbol: s, closed: true}
	if !s.holds() && len(s.Params) == 0 {
		return o
	}
	o.options = map[string]option{}
	if s.holds() {
		var members []symbol
		members, o.closed = s.members()
		for _, m := range members {
			if known, ok := o.options[keyOf(m.Name)]; m.Public && (!ok || known.of.callable() || known.of.holds()) {
				o.options[keyOf(m.Name)] = option{name: m.Name, typ: m.Type, of: m}
			}
		}
	}
	if function, ok := signatureOf(s); ok {
		for i, p := range function.Params {
			o.closed = o.closed && !p.Variadic
			if member, ok := o.options[keyOf(p.Name)]; ok && member.typ != "" && member.typ != p.Type {
				p.Type = "" // the page may mean either
			}
			o.options[keyOf(p.Name)] = option{name: p.Name, typ: p.Type, of: function, param: &function.Params[i]}
		}
	}
	delete(o.options, "")
	return o
}

// declares reports whether the owner has exactly this name, though another may share its key.
func (o owner) declares(name string) bool {
	return o.options[keyOf(name)].name == name || o.holds() && len(o.member(name)) > 0
}

func (o option) title() string {
	if o.param != nil {
		return o.name
	}
	return o.of.title()
}

// defaults returns the values that the option may have unless the user sets it.
func (o option) defaults() []lang.Default {
	expression := o.of.Value
	switch {
	case o.param != nil:
		expression = o.param.Default
	case o.of.Kind == decl.Field:
		return o.of.by.Defaults(o.of.Symbol)
	case o.of.Kind != decl.Constant && o.of.Kind != decl.Variable:
		return nil
	}
	if expression == "" {
		return nil
	}
	value, ok := o.of.by.Fold(o.of.Symbol, expression)
	if !ok {
		return nil
	}
	return []lang.Default{{Value: value, Path: o.of.Path, Line: o.of.Line, Text: o.name + " = " + expression}}
}

// checkDefault reports a stated default that none of the options has.
func (r *reader) checkDefault(line int, stated claim.Stated, options []option) {
	r.settled[line] = true
	var actual []lang.Default
	for _, o := range options {
		defaults := o.defaults()
		if len(defaults) == 0 || slices.ContainsFunc(defaults, func(d lang.Default) bool { return !contradicts(stated, o, d.Value) }) {
			return
		}
		actual = append(actual, defaults...)
	}
	if len(actual) == 0 {
		return
	}
	d, title := actual[0], options[0].title()
	r.faults = append(r.faults, claim.Fault{
		Page: r.page, Line: line, Category: claim.DefaultDrift, Subject: title, Old: stated.Text, New: claim.Show(d.Value),
		Summary: title + " defaults to " + claim.Show(d.Value) + ", not " + stated.Text,
		Proof:   []claim.Proof{{Path: d.Path, Line: d.Line, Says: "has " + cmp.Or(d.Text, claim.Show(d.Value))}},
	})
}

func contradicts(stated claim.Stated, o option, actual lang.Value) bool {
	// An expression such as 5 * time.Minute, or the name of a constant.
	if isExpression := strings.ContainsAny(stated.Text, "*<.") || stated.Code && len(claim.Words(stated.Text)) > 1; isExpression {
		if value, ok := o.of.by.Fold(o.of.Symbol, stated.Text); ok {
			return claim.Differs(value, actual)
		}
	}
	return stated.Contradicts(actual)
}
