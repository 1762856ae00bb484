package commands

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/lang/cli"
	"audit/internal/pattern"
)

func subcommandRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "subcommand", Severity: detect.High,
		Summary: "A command line runs a subcommand that the program does not have.",
		Doc: "In `ship deplyo prod`, only a subcommand can follow `ship`, and it has `deploy`.\n\n" +
			"A subcommand that a change removes is also found in a heading, where an operand could stand, and in " +
			"words such as \"the `deploy` command\". If the change declares another in its place, that is the fix.",
		Abstains: []*detect.Reason{claim.OpenOwner, claim.StandIn, claim.StillSpelled, mayBeOutput, product.OtherEdition},
	}, namedSubcommands, func(page *claim.Page, s namedSubcommand) claim.Ruling {
		return judgeSubcommand(page, s).Guessing("subcommands of " + s.call.name)
	})
}

var commandShape = pattern.Lazy(`^[a-z][a-z-]*[a-z]$`)

// subcommands returns how many words after the program's name are subcommands that it has.
func (c call) subcommands() int {
	n := 0
	for c.program.commands[c.arg(n+1)] != nil {
		n++
	}
	return n
}

// path returns the program's name with the first n words after it.
func (c call) path(n int) string {
	path := []string{c.name}
	for _, word := range c.words[1 : n+1] {
		path = append(path, word.Text)
	}
	return strings.Join(path, " ")
}

// hasUnknownSubcommand reports whether some other word stands where a subcommand must.
func (c call) hasUnknownSubcommand() bool {
	last := c.subcommands()
	return commandShape().MatchString(c.arg(last+1)) && c.program.needsSubcommand(c.arg(last), last == 0)
}

// namedSubcommand is a word that is meant as a subcommand.
type namedSubcommand struct {
	claim.Claim
	call call
}

func namedSubcommands(page *claim.Page) []namedSubcommand {
	var named []namedSubcommand
	for _, c := range slices.Concat(callsOf(page), headingCalls(page)) {
		last := c.subcommands()
		if c.hasUnknownSubcommand() || wasSubcommand(page, c, c.arg(last+1)) {
			last++
		}
		for _, word := range c.words[1 : last+1] {
			named = append(named, namedSubcommand{word, c})
		}
	}
	return append(named, removedInProse(page)...)
}

// headingCalls returns the headings that read as a program and its subcommands.
func headingCalls(page *claim.Page) []call {
	if page.Change == nil {
		return nil // "ship configuration" is as likely, so only a change can show that one is stale
	}
	var calls []call
	for _, b := range page.Document().Blocks {
		if b.Kind != document.Heading || len(b.Spans) > 0 {
			continue
		}
		var run invocation
		for word := range strings.FieldsSeq(b.Text) {
			run.words = append(run.words, claim.Claim{Line: b.Line, Text: word})
		}
		if e := catalogOf(page.Index).named(run.arg(0)); e != nil {
			if c := (call{run, run.arg(0), e, e.declared()}); wasSubcommand(page, c, c.arg(c.subcommands()+1)) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

var commandNoun = pattern.Lazy(`^\s+(?:sub-?)?command\b`)

// removedInProse returns the subcommands that the change removes and the page calls by that word.
func removedInProse(page *claim.Page) []namedSubcommand {
	if page.Change == nil {
		return nil
	}
	var named []namedSubcommand
	for text := range product.Texts(page.Document().Blocks) {
		for _, span := range text.Spans {
			if !commandNoun().MatchString(text.Text[min(len(text.Text), span.Offset+len(span.Text)+len("``")):]) {
				continue
			}
			for _, e := range catalogOf(page.Index).entries {
				c := call{name: e.names[0], entry: e, program: e.declared()}
				if product.PageHas(page, c.name) && wasSubcommand(page, c, span.Text) {
					named = append(named, namedSubcommand{product.ClaimAt(text, span.Offset+1, span.Text), c})
				}
			}
		}
	}
	return named
}

// programBefore returns the named program as it was before the change, or nil.
func programBefore(page *claim.Page, name string) *program {
	if page.Change == nil {
		return nil
	}
	if e := catalogOf(page.Change.Before).named(name); e != nil {
		return e.declared()
	}
	return nil
}

// wasSubcommand reports whether the change takes the subcommand from the program. If the
// source still quotes the word, it may have moved to a form of declaration that we cannot read.
func wasSubcommand(page *claim.Page, c call, word string) bool {
	if word == "" || c.program.commands[word] != nil || len(c.program.commands) == 0 {
		return false
	}
	before := programBefore(page, c.entry.names[0])
	if before == nil || before.commands[word] == nil {
		return false
	}
	return !c.program.has(cli.OpenCommands) || !c.program.quotes(word)
}

func judgeSubcommand(page *claim.Page, s namedSubcommand) claim.Ruling {
	p := s.call.program
	if declared := p.commands[s.Text]; declared != nil {
		return claim.Holds(declared[0].path, declared[0].Line)
	}
	cite := func(name string) claim.Proof {
		return claim.Proof{Path: p.commands[name][0].path, Line: p.commands[name][0].Line, Says: "declares the subcommand " + name}
	}
	known := slices.DeleteFunc(sortedKeys(p.commands), func(name string) bool { return name == s.call.name })
	fault := product.Absence{Owner: s.call.name, Noun: "subcommand", Name: s.Text, Known: known, Cite: cite}.Fault()
	if wasSubcommand(page, s.call, s.Text) {
		if name, ok := successor(s.Text, programBefore(page, s.call.entry.names[0]).places(), p.places()); ok {
			fault.New, fault.Sure, fault.Renamed = name, true, true
			fault.Proof, fault.Proposal = []claim.Proof{cite(name)}, ""
		}
		return claim.False(fault)
	}
	if last := s.call.subcommands(); last > 0 {
		fault.Summary = s.call.path(last) + " has no subcommand " + s.Text
	}
	_, misspelt := product.Misspelt(s.Text, known)
	abbreviates := slices.ContainsFunc(known, func(name string) bool { return strings.HasPrefix(name, s.Text) })
	switch {
	case slices.Contains([]string{"help", "completion", "version"}, s.Text):
		return claim.NotOne() // libraries add these
	case isStandIn(s.Text):
		return claim.Abstain(claim.StandIn)
	case p.quotes(s.Text):
		return claim.Abstain(claim.StillSpelled)
	case p.has(cli.OpenCommands) && (!misspelt || abbreviates):
		return claim.Abstain(claim.OpenOwner)
	case !misspelt && (!s.call.typed || s.call.readsAsSentence()):
		return claim.Abstain(mayBeOutput)
	case product.SpeaksOfEdition(page, s.Line, catalogOf(page.Index).isOurs):
		return claim.Abstain(product.OtherEdition)
	case p.has(cli.OpenCommands):
		return claim.False(product.Likely(page, fault))
	}
	return claim.False(fault)
}

// places returns where each subcommand is declared, by its first name.
func (p *program) places() map[string]claim.Proof {
	places := map[string]claim.Proof{}
	for _, commands := range p.commands {
		places[commands[0].Names[0]] = claim.Proof{Path: commands[0].path, Line: commands[0].Line}
	}
	return places
}

// successor returns the name to which a change renames one that it removes: the only
// new name that is declared in the same file, and as many names down in it.
func successor(name string, before, after map[string]claim.Proof) (string, bool) {
	old, known := before[name]
	if !known {
		return "", false
	}
	rank := func(places, others map[string]claim.Proof, line int) int {
		above := 0
		for other, place := range places {
			if _, kept := others[other]; kept && place.Path == old.Path && place.Line < line {
				above++
			}
		}
		return above
	}
	only := func(places, others map[string]claim.Proof, position int) []string {
		return slices.DeleteFunc(sortedKeys(places), func(other string) bool {
			_, kept := others[other]
			return kept || places[other].Path != old.Path || rank(places, others, places[other].Line) != position
		})
	}
	position := rank(before, after, old.Line)
	added, removed := only(after, before, position), only(before, after, position)
	if len(added) != 1 || len(removed) != 1 {
		return "", false
	}
	return added[0], true
}
