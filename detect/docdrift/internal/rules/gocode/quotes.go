package gocode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

// difference is a way in which a quotation is not its original.
type difference struct {
	at    claim.Claim
	fault claim.Fault
}

// checkQuotes compares the declarations in fences with those that they copy.
func (p *page) checkQuotes() {
	for i := range p.fences {
		f := &p.fences[i]
		for _, q := range f.Quotes {
			home, differences := p.checkQuote(q, f)
			for _, d := range differences {
				p.rule(f, checked.Quote, d.at, claim.False(d.fault))
			}
			if home != nil && len(differences) == 0 {
				s := p.original(q, home)
				p.rule(f, checked.Quote, claim.Claim{Line: q.Line, Text: q.Name}, claim.Holds(s.Path, s.Line))
			}
		}
	}
}

// original returns the declaration that a quotation copies, or else its package.
func (p *page) original(q quote, home *lang.Symbol) *lang.Symbol {
	owner := home
	if q.Kind == decl.Method {
		owner = cmp.Or(p.resolver.Member(home, q.Receiver[strings.IndexByte(q.Receiver, '.')+1:]), home)
	}
	return cmp.Or(p.resolver.Member(owner, q.Name), owner)
}

// findHomes lists the packages from which the page may quote, the likeliest first.
func (p *page) findHomes() []*lang.Symbol {
	var about, used, roots []*lang.Symbol
	for _, module := range p.resolver.Modules() {
		switch {
		case !p.describes(module):
		case p.isAbout(module):
			about = append(about, module)
		case p.qualifiers[module.Name].own == module:
			used = append(used, module)
		case p.isRoot(module):
			roots = append(roots, module)
		}
	}
	return slices.Concat(about, used, roots)
}

// checkQuote returns the package that is quoted, if any. It finds no difference if any
// declaration that may be meant agrees with the quotation.
func (p *page) checkQuote(q quote, f *fence) (home *lang.Symbol, first []difference) {
	for _, module := range p.homes() {
		differences, meant := p.compare(q, f, module)
		if meant && len(differences) == 0 {
			return module, nil
		}
		if meant && first == nil {
			home, first = module, differences
		}
	}
	if first == nil || q.Kind != decl.Function && q.Kind != decl.Method {
		return home, first
	}
	for _, module := range p.resolver.Modules() {
		if differences, meant := p.compare(q, f, module); meant && len(differences) == 0 {
			return module, nil
		}
	}
	return home, first
}

func (p *page) compare(q quote, f *fence, home *lang.Symbol) (faults []difference, meant bool) {
	if f.Package != "" && f.Package != home.Name {
		return nil, false
	}
	if q.Kind == decl.Method {
		qualifier, name, qualified := strings.Cut(q.Receiver, ".")
		if !qualified {
			name = qualifier
		}
		owner := p.resolver.Member(home, name)
		if owner == nil || owner.Kind != decl.Type || qualified && qualifier != home.Name {
			return nil, false
		}
		return p.compareMember(q.Decl, owner), true
	}
	actual := p.resolver.Member(home, q.Name)
	switch {
	case actual == nil || actual.Kind != q.Kind:
		return nil, false
	case q.Kind == decl.Function:
		return p.compareMember(q.Decl, home), true
	case f.Uses[home.Name] != nil && !p.isAbout(home):
		return nil, false // it stands outside the package, so it is the reader's
	case q.Kind == decl.Type:
		return p.compareType(q.Decl, actual)
	}
	return p.compareLiteral(q.Decl, actual)
}

// compareType takes a struct or interface for a copy if most of its members are there.
func (p *page) compareType(quoted decl.Decl, actual *lang.Symbol) (faults []difference, meant bool) {
	shared := 0
	for _, m := range quoted.Members {
		if found := p.resolver.Member(actual, m.Name); found != nil && found.Kind == m.Kind {
			shared++
		}
	}
	isInterface := strings.HasSuffix(quoted.Signature, "interface")
	if 2*shared <= len(quoted.Members) || shared < 2 && !isInterface {
		return nil, false
	}
	for _, m := range quoted.Members {
		if m.Public {
			faults = append(faults, p.compareMember(m, actual)...)
			faults = append(faults, p.compareDefault(m, p.resolver.Member(actual, m.Name))...)
		}
	}
	return faults, true
}

// compareMember compares a quote with each platform's declaration of the owner's member.
func (p *page) compareMember(quoted decl.Decl, owner *lang.Symbol) []difference {
	members, closed := p.resolver.Members(owner)
	at := claim.Claim{Line: quoted.Line, Text: quoted.Name}
	var faults []difference
	for _, actual := range members {
		if actual.Name != quoted.Name {
			continue
		}
		how := p.difference(quoted, actual)
		if how == "" {
			return nil
		}
		label := owner.Name + "." + actual.Name
		fault := claim.Fault{
			Category: claim.SignatureDrift, Subject: label, Summary: label + " " + how,
			Proof: []claim.Proof{claim.Declares(actual)}, Proposal: "Write " + actual.Signature + ".",
		}
		if p.onlyNarrows(quoted, actual) {
			fault.Severity = detect.Low
		}
		faults = append(faults, difference{at, fault})
	}
	if faults != nil {
		return faults[:1]
	}
	if fault := p.member(owner, string(quoted.Kind), quoted.Name).Fault; fault != nil && closed {
		return []difference{{at, *fault}}
	}
	return nil
}

// compareLiteral compares a quoted variable such as a default configuration with the code's.
func (p *page) compareLiteral(quoted decl.Decl, actual *lang.Symbol) (faults []difference, meant bool) {
	said, set := golang.LiteralFields(quoted.Value), golang.LiteralFields(actual.Value)
	owner := p.resolver.TypeOf(actual)
	typ, _, _ := strings.Cut(strings.TrimPrefix(quoted.Value, "&"), "{")
	if said == nil || set == nil || owner == nil || owner.Type != "" || p.resolver.Resolve(actual, typ) != owner {
		return nil, false
	}
	for _, key := range slices.Sorted(maps.Keys(said)) {
		at := claim.Claim{Line: quoted.Line + said[key].Lines, Text: key}
		field := p.resolver.Member(owner, key)
		if field == nil {
			if fault := p.member(owner, "field", key).Fault; fault != nil {
				faults = append(faults, difference{at, *fault})
			}
		} else if element, ok := set[key]; ok && p.contradicts(said[key].Value, element.Value, actual, field) {
			faults = append(faults, difference{at, claim.Fault{
				Category: claim.DefaultDrift, Subject: actual.Name + "." + key,
				Summary: fmt.Sprintf("%s.%s is %s, not %s", actual.Name, key, element.Value, said[key].Value),
				Proof:   []claim.Proof{{Path: actual.Path, Line: actual.Line + element.Lines, Says: "sets " + key + ": " + element.Value}},
				Old:     said[key].Value, New: element.Value,
			}})
		}
	}
	return faults, true
}

// contradicts lets a quote show what a field ends up as, in place of what the literal says.
func (p *page) contradicts(said, set string, variable, field *lang.Symbol) bool {
	quoted, known := p.resolver.FoldAs(variable, said, field.Type)
	actual, alsoKnown := p.resolver.FoldAs(variable, set, field.Type)
	return known && alsoKnown && quoted != actual &&
		!slices.ContainsFunc(p.resolver.Defaults(field), func(d lang.Default) bool { return d.Value == quoted })
}

var statedDefault = pattern.Lazy(`(?m)\b(?:Default(?: value)?:|[Dd]efault(?: value)? is|[Dd]efaults to) +(\S.*?)\.?$`)

// compareDefault checks the "Default: x" in the comment of a quoted field, if x is a Go constant.
func (p *page) compareDefault(quoted decl.Decl, field *lang.Symbol) []difference {
	match := statedDefault().FindStringSubmatch(quoted.Doc)
	if match == nil || field == nil {
		return nil
	}
	said, known := p.resolver.FoldAs(field, match[1], field.Type)
	defaults := p.resolver.Defaults(field)
	// A zero may be what the user leaves, and a bare number may be in any unit.
	zero := said.Number == 0 && said.Text == ""
	bare, _ := p.resolver.Fold(field, match[1])
	if !known || len(defaults) == 0 || bare != said || zero ||
		slices.ContainsFunc(defaults, func(d lang.Default) bool {
			return d.Value.Kind != said.Kind || d.Value.Number == said.Number && strings.EqualFold(d.Value.Text, said.Text)
		}) {
		return nil
	}
	at := claim.Claim{Line: quoted.Line, Text: match[1]}
	lines := linesUpTo(p.Document(), quoted.Line)
	for i, line := range slices.Backward(lines) {
		if strings.Contains(line, match[0]) {
			at.Line -= len(lines) - 1 - i
			break
		}
	}
	label, set := field.Owner.Name+"."+field.Name, defaults[0]
	return []difference{{at, claim.Fault{
		Category: claim.DefaultDrift, Subject: label + " default",
		Summary:  fmt.Sprintf("%s does not default to %s", label, match[1]),
		Proof:    []claim.Proof{{Path: set.Path, Line: set.Line, Says: "sets " + set.Text}},
		Proposal: "Give the default that the code sets: " + set.Text + ".",
	}}}
}
