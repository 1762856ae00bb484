package gocode

import (
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/internal/source"
	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// checkNamesakes judges reply.X, where the page never declares reply, by the type Reply.
func (p *page) checkNamesakes() {
	type guess struct {
		owner     *lang.Symbol
		confirmed bool // the page uses a member that it has
	}
	guesses := map[string]*guess{}
	for _, f := range p.fences {
		for _, s := range f.Selections {
			if guesses[s.Root] == nil {
				guesses[s.Root] = &guess{owner: p.namesake(s.Root)}
			}
			if g := guesses[s.Root]; g.owner != nil && p.resolver.Member(g.owner, s.Name) != nil {
				g.confirmed = true
			}
		}
	}
	for i := range p.fences {
		for _, s := range p.fences[i].Selections {
			if g := guesses[s.Root]; g.owner != nil {
				ruling := p.guessedMember(g.owner, s.Name, g.confirmed).Guessing("uses of the repository's " + s.Root)
				p.rule(&p.fences[i], checked.Guessed, claim.Claim{Line: s.Line, Text: s.Name}, ruling)
			}
		}
	}
}

// namesake returns the one type whose name is a variable's but for its first letter.
func (p *page) namesake(variable string) *lang.Symbol {
	if q := p.qualifiers[variable]; q.variable || q.own != nil || len(q.paths) > 0 || standard(variable) != "" {
		return nil
	}
	name := strings.ToUpper(variable[:1]) + variable[1:]
	var found *lang.Symbol
	for _, home := range p.homes() {
		if t := p.resolver.Member(home, name); t != nil && t.Kind == decl.Type && name != variable {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

func (p *page) guessedMember(owner *lang.Symbol, name string, confirmed bool) claim.Ruling {
	if _, closed := p.resolver.Members(owner); !closed && p.resolver.Member(owner, name) == nil {
		return claim.Abstain(claim.OpenOwner)
	}
	ruling := p.member(owner, "field or method", name)
	if ruling.Fault != nil && (!confirmed || ruling.Fault.New == "" || source.Of(p.Index).InCode(name)) {
		return claim.Abstain(claim.UnknownOwner)
	}
	return ruling
}
