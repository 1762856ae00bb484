package prose

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/phrase"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// signature is a function with the parameters or arguments that a page gives it.
type signature struct {
	claim.Claim
	args      []argument
	defines   bool
	quoted    bool
	heading   bool
	functions []symbol // each declaration that it may mean; none if that is unknown
}

// argument is a parameter as a page quotes it, or an argument in a call.
type argument struct {
	name  string // empty for a literal or an expression
	value string // what follows an equals sign
}

func (a argument) isKeyword() bool { return a.value != "" }

func (a argument) isTypeName() bool { return a.name != "" && isExported(a.name) && !a.isKeyword() }

var (
	argumentForm = pattern.Lazy(`^([A-Za-z_]\w*)\??(?:\s*:[^=]+|\s+[^=]+)?(?:\s*=\s*(.+))?$`)
	optionalMark = pattern.Lazy(`\[\s*,|(?:^|, ?)\[\w+[\],]`) // but not a type such as Union[a, b]
)

// parseArguments returns nothing for a list that leaves something out.
func parseArguments(list string, defines bool) []argument {
	if strings.Contains(list, "...") || strings.ContainsAny(list, "…*/<'\"`") && !strings.Contains(list, "=") {
		return nil
	}
	if defines && optionalMark().MatchString(list) {
		list = strings.NewReplacer("[", "", "]", "").Replace(list)
	}
	var args []argument
	for list = strings.TrimSpace(list); list != ""; list = strings.TrimLeft(list, ", ") {
		end := argumentEnd(list)
		text := strings.TrimSpace(list[:end])
		list = list[end:]
		var arg argument
		if match := argumentForm().FindStringSubmatch(text); match != nil {
			arg = argument{name: match[1], value: match[2]}
		}
		// Python's * and / only mark where keywords begin.
		if arg.name != "self" && arg.name != "cls" && text != "*" && text != "/" {
			args = append(args, arg)
		}
	}
	return args
}

// argumentEnd returns the offset of the first comma outside brackets and quotes, or the list's length.
func argumentEnd(list string) int {
	for at := 0; at < len(list); at++ {
		switch c := list[at]; c {
		case ',':
			return at
		case '(', '[', '{':
			at += max(closer(list[at:]), 0)
		case '"', '\'':
			at += 1 + strings.IndexByte(list[at+1:], c)
		case '<':
			at += max(strings.IndexByte(list[at:], '>'), 0)
		}
	}
	return len(list)
}

func readSignatures(page *claim.Page) []signature {
	return claim.Once(page, func(page *claim.Page) []signature {
		r := readerOf(page)
		var all []signature
		for _, m := range r.mentions() {
			args := parseArguments(m.last().args, m.defines)
			if len(args) == 0 {
				continue
			}
			// An item of a guide shows a call. One of a reference, among its owner's other members, is a signature.
			m.defines = m.defines && (r.isHeading(m.Line) || len(r.membersListedAt(m)) > 0)
			switch {
			case !m.qualified() && !m.defines && !m.quoted: // a call with no owner may be anyone's
			case isExported(m.last().name) && len(args) == 1 && args[0].isTypeName(): // a class with its base
			default:
				all = append(all, signature{m.Claim, args, m.defines, m.quoted, r.isHeading(m.Line), r.functionsOf(m)})
			}
		}
		return all
	})
}

func (r *reader) isHeading(line int) bool {
	at := r.doc.At(line)
	return at >= 0 && r.doc.Blocks[at].Kind == document.Heading
}

// functionsOf returns the declarations that a mention may quote.
func (r *reader) functionsOf(m mention) []symbol {
	found := m.trail.found
	switch {
	case m.trail.doubt == foreign:
		return nil
	case len(found) == 0, m.trail.doubt == guessed, m.trail.doubt == confirmed && !m.defines:
		found = r.membersListedAt(m)
	case !m.qualified(): // it may as well be a method
		methods := r.surface().named(m.last().name, func(s symbol) bool { return s.Kind == decl.Method })
		found = slices.Concat(methods, found)
	}
	var functions []symbol
	for _, s := range found {
		function, ok := signatureOf(s)
		if !ok {
			return nil
		}
		functions = append(functions, function)
	}
	return functions
}

// membersListedAt resolves a heading or list item through the owner of its neighbours.
func (r *reader) membersListedAt(m mention) []symbol {
	if !m.defines {
		return nil
	}
	var found []symbol
	isMention := func(e entry) bool { return e.line == m.Line && e.name == m.last().name }
	for _, g := range r.groups() {
		if !g.clear || !slices.ContainsFunc(g.entries, isMention) {
			continue
		}
		for _, o := range g.owners {
			found = append(found, o.member(m.last().name)...)
		}
	}
	return found
}

// signatureOf returns what is run when s is called: itself, or a class's constructor.
func signatureOf(s symbol) (symbol, bool) {
	if isType(s) {
		if constructors := slices.Concat(s.member("__init__"), s.member("constructor")); len(constructors) == 1 {
			return constructors[0], true
		}
	}
	return s, s.callable()
}

// judgeSignature rules that a signature is false if it fits none of its declarations.
func judgeSignature(_ *claim.Page, sig signature) claim.Ruling {
	if len(sig.functions) == 0 {
		return claim.Abstain(claim.UnknownOwner)
	}
	var fault claim.Fault
	for _, function := range sig.functions {
		if function.takesAnything() {
			return claim.Abstain(claim.OpenOwner)
		}
		var differs bool
		fault, differs = sig.compare(function)
		if !differs {
			return holds(function)
		}
		fault.Category, fault.Proof = claim.SignatureDrift, []claim.Proof{claim.Declares(function.Symbol)}
	}
	return claim.False(fault)
}

func (s symbol) takesAnything() bool {
	return s.Dynamic || slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Variadic })
}

func (s symbol) parameterNames() []string {
	var names []string
	for _, p := range s.Params {
		names = append(names, p.Name)
	}
	return names
}

func (sig signature) names() []string {
	var names []string
	for _, arg := range sig.args {
		names = append(names, arg.name)
	}
	return names
}

func (sig signature) compare(function symbol) (fault claim.Fault, differs bool) {
	declared, written, title := function.parameterNames(), sig.names(), function.title()
	// A signature that spells some names as the code does is meant to spell them all so.
	// An item of a list is written more loosely than a heading, and takes two.
	agreeing := count(written, func(name string) bool { return slices.Contains(declared, name) })
	exact := sig.defines && (agreeing > 1 || agreeing == 1 && (sig.heading || sig.quoted))
	for _, arg := range sig.args {
		byName := function.Language == syntax.Python && (arg.isKeyword() || exact && arg.name != "")
		if byName && !slices.Contains(declared, arg.name) {
			meant, likeness := claim.Nearest(arg.name, declared)
			return claim.Fault{
				Subject: title + "(" + arg.name + ")", Summary: title + " has no parameter " + arg.name,
				Old: arg.name, New: meant, Sure: likeness == claim.Typo,
			}, true
		}
	}

	// Plain JavaScript may take more through `arguments`, and a method of Rust its receiver.
	tooMany := len(written) > len(declared) && function.Language != syntax.JavaScript && function.Language != syntax.Rust
	// Only Go has no optional parameters and no overloads.
	tooFew := len(written) < len(declared) && function.Language == syntax.Go && (sig.quoted || exact)
	sameNames := slices.Equal(slices.Sorted(slices.Values(written)), slices.Sorted(slices.Values(declared)))
	positional := sig.defines && !slices.ContainsFunc(sig.args, argument.isKeyword)
	switch {
	case tooMany, tooFew:
		fault.Summary = fmt.Sprintf("%s takes %s, not %d", title, phrase.Count(len(declared), "parameter"), len(written))
	case positional && sameNames && !slices.Equal(written, declared):
		fault.Summary = title + " takes its parameters in another order"
	default:
		return fault, false
	}
	fault.Subject, fault.Old = title+"()", function.Name
	fault.Proposal = "Write " + function.Name + "(" + strings.Join(declared, ", ") + ")."
	return fault, true
}
