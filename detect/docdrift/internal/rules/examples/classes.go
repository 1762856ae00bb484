package examples

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/use"
	"audit/internal/syntax/decl"
)

// subclass returns a class of the reader's, as those of its bases that are the repository's.
func (j *judge) subclass(u *use.Use) value {
	class := value{own: &subclass{members: map[string]bool{}}}
	for _, name := range u.Names {
		class.own.members[name] = true
	}
	for _, ref := range u.Others {
		base := j.values[ref]
		types := dynamic.Filter(base.symbols, func(s *symbol) bool { return s.Kind == decl.Type })
		if len(types) == 0 || base.instance || base.foreign {
			class.own.open = true
			continue
		}
		class.symbols = append(class.symbols, types...)
		if base.guess != nil {
			class.guess = base.guess
		}
		if base.own != nil {
			maps.Copy(class.own.members, base.own.members)
			// An override may be of the reader's own method.
			class.own.open = true
		}
	}
	return class
}

// override judges a method of the reader's subclass, and returns the site that types its parameters.
func (j *judge) override(u *use.Use, class value) value {
	if !class.known() {
		return value{}
	}
	inherited, closed := j.find(class, u.Text)
	base := class.symbols[0]
	members := func() []*symbol {
		all, _ := j.Members(base)
		return all
	}
	switch {
	case inherited.known():
		j.holds(checked.Override, u.Word, inherited.symbols[0], class.guess)
		signatures := j.signatures(inherited)
		if j.isCompiled() && u.Is(use.Explicit) && closed && !u.Is(use.Elided) {
			j.checkOverride(u, signatures, class.guess)
		}
		return value{site: &site{signatures: signatures, overrides: true, guess: class.guess}}
	case u.Is(use.Explicit):
		j.rule(checked.Override, u.Word, j.unknownOverride(base, members(), closed, u.Text), class.guess)
	case !j.added[u.Text] && j.isNowhere(u.Text):
		// Any other method may be the reader's own, unless it is all but one of the base's.
		fault := claim.Missing(nil, 0, base, dynamic.Filter(members(), isCallable), "method", u.Text)
		if isPlainMisspelling(fault) && !class.own.members[fault.New] && !j.spells("."+u.Text) && !isPlural(fault) {
			j.rule(checked.Misspelling, u.Word, claim.False(fault), class.guess)
		} else if closed {
			j.renamedHook(u, class, members())
		}
	}
	return value{}
}

// isPlural reports whether one name is the other's plural, which is a method of its own as often as not.
func isPlural(fault claim.Fault) bool {
	isPluralOf := func(plural, singular string) bool { return plural == singular+"s" && !strings.HasSuffix(singular, "s") }
	return isPluralOf(fault.Old, fault.New) || isPluralOf(fault.New, fault.Old)
}

func (j *judge) unknownOverride(base *symbol, members []*symbol, closed bool, name string) claim.Ruling {
	switch {
	case claim.Placeholder(name):
		return claim.Abstain(claim.StandIn)
	case !closed:
		return claim.Abstain(claim.OpenOwner)
	}
	fault := claim.Missing(nil, 0, base, members, "method", name)
	fault.Summary += " to override"
	return claim.False(fault)
}

func (j *judge) checkOverride(u *use.Use, signatures []*symbol, on *guess) {
	if len(signatures) == 0 || slices.ContainsFunc(signatures, func(s *symbol) bool { return len(s.Params) == len(u.Args) }) {
		return
	}
	s := signatures[0]
	j.rule(checked.Override, u.Word, claim.False(claim.Fault{
		Category: claim.SignatureDrift, Subject: titleOf(s) + " override",
		Summary:  fmt.Sprintf("%s takes %s, but the override takes %d", titleOf(s), counts(signatures), len(u.Args)),
		Proof:    []claim.Proof{claim.Declares(s)},
		Proposal: "Declare it as its base does: " + s.Signature,
	}), on)
}
