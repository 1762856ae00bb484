package prose

import (
	"strings"
	"unicode"

	"audit/internal/lang"
	"audit/internal/syntax"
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
	property  bool        // it is known only by its setter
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
	if !s.hasMembers() && len(s.Params) == 0 {
		return o
	}
	var members []symbol
	if s.hasMembers() {
		members, o.closed = s.members()
	}
	o.options = make(map[string]option, count(members, func(m symbol) bool { return m.Public })+len(s.Params))
	o.addMembers(members)
	if function, ok := signatureOf(s); ok {
		o.addParameters(function)
	}
	delete(o.options, "")
	return o
}

func (o *owner) addMembers(members []symbol) {
	for _, m := range members {
		if !m.Public {
			continue
		}
		// Of a field and its getter, the field has the type and the default.
		key := keyOf(m.Name)
		if known, taken := o.options[key]; !taken || !known.isSetting() {
			o.options[key] = option{name: m.Name, typ: m.Type, of: m}
		}
	}
	for _, m := range members {
		if property, ok := propertyOf(m); ok && o.options[keyOf(property.name)].name == "" {
			o.options[keyOf(property.name)] = property
		}
	}
}

// propertyOf returns the option that a Java setter stands for, as setPoolName does for poolName.
func propertyOf(m symbol) (option, bool) {
	name, isSetter := strings.CutPrefix(m.Name, "set")
	if m.Language != syntax.Java || !m.Public || !isSetter || name == "" || !isExported(name) || len(m.Params) != 1 {
		return option{}, false
	}
	return option{name: strings.ToLower(name[:1]) + name[1:], typ: m.Params[0].Type, of: m, property: true}, true
}

func (o *owner) addParameters(function symbol) {
	for i, p := range function.Params {
		o.closed = o.closed && !p.Variadic
		key := keyOf(p.Name)
		if member := o.options[key]; member.typ != "" && member.typ != p.Type {
			p.Type = "" // the page may mean either
		}
		o.options[key] = option{name: p.Name, typ: p.Type, of: function, param: &function.Params[i]}
	}
}

// isSetting reports whether the option holds a value, as a method or a nested type does not.
func (o option) isSetting() bool {
	return o.param != nil || o.property || !o.of.callable() && !o.of.hasMembers()
}

// declares reports whether the owner has exactly this name, though another may share its key.
func (o owner) declares(name string) bool {
	return o.options[keyOf(name)].name == name || o.hasMembers() && len(o.member(name)) > 0
}

func (o option) title() string {
	if o.param != nil {
		return o.name
	}
	if o.property {
		return o.of.Owner.Name + "." + o.name
	}
	return o.of.title()
}

// defaults returns the values that the option may have unless the user sets it.
func (o option) defaults() []lang.Default {
	expression := o.of.Value
	switch {
	case o.param != nil:
		return o.of.by.ParamDefaults(o.of.Symbol, o.name)
	case o.of.Kind == decl.Field, o.of.callable(): // a setter has the default of what it sets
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
