package gocode

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

// checkQuotes compares the declarations in fences with those that they copy.
func (p *page) checkQuotes() []claim.Fault {
	var faults []claim.Fault
	var homes []*lang.Symbol
	for _, f := range p.fences {
		for _, q := range f.Quotes {
			if homes == nil {
				homes = p.homes()
			}
			faults = append(faults, p.checkQuote(q, &f, homes)...)
		}
	}
	return faults
}

// homes lists the packages from which the page may quote, the likeliest first.
func (p *page) homes() []*lang.Symbol {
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

// checkQuote is silent if any declaration that may be meant agrees with the quote.
func (p *page) checkQuote(q quote, f *fence, homes []*lang.Symbol) []claim.Fault {
	var first []claim.Fault
	for _, home := range homes {
		faults, meant := p.compare(q, f, home)
		if meant && len(faults) == 0 {
			return nil
		}
		if first == nil {
			first = faults
		}
	}
	if first != nil && (q.Kind == decl.Function || q.Kind == decl.Method) && p.agreesElsewhere(q, f) {
		return nil
	}
	return first
}

func (p *page) agreesElsewhere(q quote, f *fence) bool {
	return slices.ContainsFunc(p.resolver.Modules(), func(module *lang.Symbol) bool {
		faults, meant := p.compare(q, f, module)
		return meant && len(faults) == 0
	})
}

func (p *page) compare(q quote, f *fence, home *lang.Symbol) (faults []claim.Fault, meant bool) {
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
func (p *page) compareType(quoted decl.Decl, actual *lang.Symbol) (faults []claim.Fault, meant bool) {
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
func (p *page) compareMember(quoted decl.Decl, owner *lang.Symbol) []claim.Fault {
	members, closed := p.resolver.Members(owner)
	var faults []claim.Fault
	for _, actual := range members {
		if actual.Name != quoted.Name {
			continue
		}
		difference := p.difference(quoted, actual)
		if difference == "" {
			return nil
		}
		label := owner.Name + "." + actual.Name
		faults = append(faults, claim.Fault{
			Page: p.Page, Line: quoted.Line, Category: claim.SignatureDrift, Subject: label, Summary: label + " " + difference,
			Proof: []claim.Proof{claim.Declares(actual)}, Proposal: "Write " + actual.Signature + ".",
		})
	}
	if faults != nil {
		return faults[:1]
	}
	if fault, ok := p.missing(quoted.Line, owner, string(quoted.Kind), quoted.Name); ok && closed {
		return []claim.Fault{fault}
	}
	return nil
}

// compareLiteral compares a quoted variable such as a default configuration with the code's.
func (p *page) compareLiteral(quoted decl.Decl, actual *lang.Symbol) (faults []claim.Fault, meant bool) {
	said, set := golang.LiteralFields(quoted.Value), golang.LiteralFields(actual.Value)
	owner := p.resolver.TypeOf(actual)
	typ, _, _ := strings.Cut(strings.TrimPrefix(quoted.Value, "&"), "{")
	if said == nil || set == nil || owner == nil || owner.Type != "" || p.resolver.Resolve(actual, typ) != owner {
		return nil, false
	}
	for _, key := range slices.Sorted(maps.Keys(said)) {
		line := quoted.Line + said[key].Lines
		field := p.resolver.Member(owner, key)
		if field == nil {
			if fault, ok := p.missing(line, owner, "field", key); ok {
				faults = append(faults, fault)
			}
		} else if element, ok := set[key]; ok && p.contradicts(said[key].Value, element.Value, actual, field) {
			faults = append(faults, claim.Fault{
				Page: p.Page, Line: line, Category: claim.DefaultDrift, Subject: actual.Name + "." + key,
				Summary: fmt.Sprintf("%s.%s is %s, not %s", actual.Name, key, element.Value, said[key].Value),
				Proof:   []claim.Proof{{Path: actual.Path, Line: actual.Line + element.Lines, Says: "sets " + key + ": " + element.Value}},
				Old:     said[key].Value, New: element.Value,
			})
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
func (p *page) compareDefault(quoted decl.Decl, field *lang.Symbol) []claim.Fault {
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
	line := quoted.Line
	for line > max(1, quoted.Line-strings.Count(quoted.Doc, "\n")-2) && !strings.Contains(p.File.Lines(line, line), match[0]) {
		line--
	}
	label, set := field.Owner.Name+"."+field.Name, defaults[0]
	return []claim.Fault{{
		Page: p.Page, Line: line, Category: claim.DefaultDrift, Subject: label + " default",
		Summary:  fmt.Sprintf("%s does not default to %s", label, match[1]),
		Proof:    []claim.Proof{{Path: set.Path, Line: set.Line, Says: "sets " + set.Text}},
		Proposal: "Give the default that the code sets: " + set.Text + ".",
	}}
}
