package prose

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/pattern"
	"audit/internal/phrase"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// argument is a parameter as a page quotes it, or an argument in a call.
type argument struct {
	name    string // empty for a literal or an expression
	keyword bool   // it has a value after an equals sign
	value   string
}

var (
	argumentForm = pattern.Lazy(`^([A-Za-z_]\w*)\??(?:\s*:[^=]+|\s+[^=]+)?(?:\s*=\s*(.+))?$`)
	optionalMark = pattern.Lazy(`\[\s*,|\B\[\w+[\],]`) // but not a type such as Union[a, b]
)

// parseArguments reports false for a list that leaves something out.
func parseArguments(list string, defines bool) (args []argument, ok bool) {
	if strings.ContainsAny(list, "…*/<'\"`") && !strings.Contains(list, "=") || strings.Contains(list, "...") {
		return nil, false
	}
	if defines && optionalMark().MatchString(list) {
		list = strings.NewReplacer("[", "", "]", "").Replace(list)
	}
	for list = strings.TrimSpace(list); list != ""; list = strings.TrimLeft(list, ", ") {
		end := 0
		for ; end < len(list) && list[end] != ','; end++ {
			if strings.IndexByte("([{", list[end]) >= 0 {
				end += max(closer(list[end:]), 0)
			}
		}
		var arg argument
		if match := argumentForm().FindStringSubmatch(strings.TrimSpace(list[:end])); match != nil {
			arg = argument{match[1], match[2] != "", match[2]}
		}
		if list = list[end:]; arg.name != "self" && arg.name != "cls" {
			args = append(args, arg)
		}
	}
	return args, true
}

// checkSignature compares the parameters that a page gives a function with each of its declarations.
func (r *reader) checkSignature(m mention, found []symbol) {
	args, ok := parseArguments(m.last().args, m.defines)
	if !ok || len(args) == 0 || len(m.steps) == 1 && !m.defines && !m.quoted {
		return
	}
	if len(m.steps) == 1 { // a name with no owner may as well be a method's
		found = slices.Concat(r.surface().named(m.last().name, func(s symbol) bool { return s.Kind == decl.Method }), found)
	}
	var fault claim.Fault
	for _, s := range found {
		if s, ok = signatureOf(s); !ok {
			return
		}
		if fault = misfit(s, args, m); fault.Summary == "" {
			r.checkParameterDefaults(m, s, args, len(found) == 1)
			return
		}
		fault.Proof = []claim.Proof{claim.Declares(s.Symbol)}
	}
	fault.Page, fault.Line, fault.Category = r.page, m.line, claim.SignatureDrift
	r.faults = append(r.faults, fault)
}

// signatureOf returns what is run when s is called: itself, or a class's constructor.
func signatureOf(s symbol) (symbol, bool) {
	if s.Kind == decl.Type {
		if constructors := slices.Concat(s.member("__init__"), s.member("constructor")); len(constructors) == 1 {
			return constructors[0], true
		}
	}
	return s, s.callable() || s.Kind == decl.Module && len(s.Params) > 0
}

// misfit returns a fault with no summary if the arguments fit.
func misfit(s symbol, args []argument, m mention) claim.Fault {
	if s.Dynamic || slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Variadic }) {
		return claim.Fault{}
	}
	var declared, quoted []string
	for _, p := range s.Params {
		declared = append(declared, p.Name)
	}
	// A signature that spells one name as the code does is meant to spell them all so.
	exact := m.defines && slices.ContainsFunc(args, func(a argument) bool { return slices.Contains(declared, a.name) })
	for _, arg := range args {
		if quoted = append(quoted, arg.name); (arg.keyword || exact && arg.name != "") && s.Language == syntax.Python && !slices.Contains(declared, arg.name) {
			meant, likeness := claim.Nearest(arg.name, declared)
			return claim.Fault{
				Subject: s.title() + "(" + arg.name + ")", Summary: s.title() + " has no parameter " + arg.name,
				Old: arg.name, New: meant, Sure: likeness == claim.Typo,
			}
		}
	}
	fault := claim.Fault{Subject: s.title() + "()", Old: s.Name, Proposal: "Write " + s.Name + "(" + strings.Join(declared, ", ") + ")."}
	switch {
	// Plain JavaScript may take more through `arguments`, and a method of Rust its receiver.
	case len(args) > len(declared) && s.Language != syntax.JavaScript && s.Language != syntax.Rust,
		len(args) < len(declared) && s.Language == syntax.Go && (m.quoted || exact):
		fault.Summary = fmt.Sprintf("%s takes %s, not %d", s.title(), phrase.Count(len(declared), "parameter"), len(args))
	case m.defines && !slices.Equal(quoted, declared) && !slices.ContainsFunc(args, func(a argument) bool { return a.keyword }) &&
		slices.Equal(slices.Sorted(slices.Values(quoted)), slices.Sorted(slices.Values(declared))):
		fault.Summary = s.title() + " takes its parameters in another order"
	}
	return fault
}

// checkParameterDefaults compares the values in a quoted signature. In a call, they would be arguments.
func (r *reader) checkParameterDefaults(m mention, s symbol, args []argument, unique bool) {
	if trail := r.doc.Trail(m.line); !unique || len(trail) == 0 || trail[0].Line != m.line {
		return
	}
	options := ownerOf(s).options
	for _, arg := range args {
		if o, ok := options[keyOf(arg.name)]; ok && arg.keyword {
			r.checkDefault(m.line, claim.Stated{Text: arg.value, Code: true}, []option{o})
		}
	}
}
