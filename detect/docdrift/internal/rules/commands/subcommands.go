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
		Doc: "In `ship deplyo prod`, only a subcommand can follow `ship`, and it has `deploy`. " +
			"If the program may take other words there, most of those that the docs give it must be its subcommands, " +
			"and the word must misspell one, or resemble one that no page names. The finding is then low.\n\n" +
			"A subcommand that a change removes is also found in a heading, where an operand could stand, and in " +
			"words such as \"the `deploy` command\". If the change declares another in its place, that is the fix.",
		Abstains: []*detect.Reason{claim.OpenOwner, claim.StandIn, claim.StillSpelled, mayBeOutput, product.OtherEdition},
	}, namedSubcommands, func(page *claim.Page, s namedSubcommand) claim.Ruling {
		if s.mayBeOperand {
			return judgeFirstWord(page, s)
		}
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

// opensWithWord reports whether the command's first argument could be a subcommand.
func (v invocation) opensWithWord() bool { return v.typed && commandShape().MatchString(v.arg(1)) }

// namedSubcommand is a word that is meant as a subcommand.
type namedSubcommand struct {
	claim.Claim
	call call
	// mayBeOperand says that the declarations, as far as we read them, allow other words in its place.
	mayBeOperand bool
}

func namedSubcommands(page *claim.Page) []namedSubcommand {
	var named []namedSubcommand
	for _, c := range slices.Concat(callsOf(page), headingCalls(page)) {
		last := c.subcommands()
		if c.hasUnknownSubcommand() || wasSubcommand(page, c, c.arg(last+1)) {
			last++
		}
		for _, word := range c.words[1 : last+1] {
			named = append(named, namedSubcommand{Claim: word, call: c})
		}
		if last == 0 && c.opensWithWord() {
			named = append(named, namedSubcommand{Claim: c.words[1], call: c, mayBeOperand: true})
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
					named = append(named, namedSubcommand{Claim: product.ClaimAt(text, span.Offset+1, span.Text), call: c})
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
	known := slices.DeleteFunc(sortedKeys(p.commands), func(name string) bool { return name == s.call.name })
	fault := s.fault(known)
	if wasSubcommand(page, s.call, s.Text) {
		if name, ok := successor(s.Text, programBefore(page, s.call.entry.names[0]).places(), p.places()); ok {
			fault.New, fault.Sure, fault.Renamed = name, true, true
			fault.Proof, fault.Proposal = []claim.Proof{p.citeCommand(name)}, ""
		}
		return claim.False(fault)
	}
	if last := s.call.subcommands(); last > 0 {
		fault.Summary = s.call.path(last) + " has no subcommand " + s.Text
	}
	_, misspelt := s.misspelt(page, known)
	switch {
	case isBuiltIn(s.Text):
		return claim.NotOne()
	case isStandIn(s.Text):
		return claim.Abstain(claim.StandIn)
	case p.quotes(s.Text):
		return claim.Abstain(claim.StillSpelled)
	case p.has(cli.OpenCommands) && !misspelt && !s.hasSuccessor(page, known), p.has(cli.OpenCommands) && s.abbreviates(known):
		return claim.Abstain(claim.OpenOwner)
	case !misspelt && (!s.call.typed || s.call.readsAsSentence()):
		return claim.Abstain(mayBeOutput)
	case mayBeOfEdition(page, s.Line, misspelt):
		return claim.Abstain(product.OtherEdition)
	case p.has(cli.OpenCommands), p.spellsCommand(s.Text): // a file has its name
		return claim.False(product.Likely(page, fault))
	}
	return claim.False(fault)
}

// judgeFirstWord rules on a word that may be an operand, or a subcommand of a parser that we cannot read.
func judgeFirstWord(page *claim.Page, s namedSubcommand) claim.Ruling {
	const minShown = 3 // subcommands, for the docs to show that the program has any
	p := s.call.program
	if isBuiltIn(s.Text) || isStandIn(s.Text) || p.spellsCommand(s.Text) {
		return claim.NotOne()
	}
	others := slices.DeleteFunc(usageOf(page.Repository).firstWordsOf(s.call.entry), func(word string) bool { return word == s.Text })
	shown := slices.DeleteFunc(slices.Clone(others), func(word string) bool { return !p.spellsCommand(word) })
	if len(shown) < minShown || !most(len(shown), len(others)) {
		return claim.NotOne()
	}
	known := slices.Concat(sortedKeys(p.commands), shown)
	meant, misspelt := s.misspelt(page, known)
	switch {
	case s.abbreviates(known), !misspelt && !s.hasSuccessor(page, known):
		return claim.NotOne()
	case misspelt && p.commands[meant] == nil && product.WordsOf(page.Index).Has(s.Text):
		return claim.Abstain(claim.StillSpelled)
	case mayBeOfEdition(page, s.Line, misspelt):
		return claim.Abstain(product.OtherEdition)
	}
	return claim.False(product.Likely(page, s.fault(known)))
}

// isBuiltIn reports whether libraries add such a subcommand.
func isBuiltIn(name string) bool {
	return slices.Contains([]string{"help", "completion", "version"}, name)
}

func (s namedSubcommand) fault(known []string) claim.Fault {
	return product.Absence{Owner: s.call.name, Noun: "subcommand", Name: s.Text, Known: known, Cite: s.call.program.citeCommand}.Fault()
}

func (s namedSubcommand) misspelt(page *claim.Page, known []string) (string, bool) {
	if meant, ok := product.Misspelt(s.Text, known); ok {
		return meant, true
	}
	return product.Garbled(page, s.Text, known)
}

func (s namedSubcommand) abbreviates(known []string) bool {
	return slices.ContainsFunc(known, func(name string) bool { return strings.HasPrefix(name, s.Text) })
}

// hasSuccessor reports whether the code has no trace of the word, and a subcommand that seems to have replaced it.
func (s namedSubcommand) hasSuccessor(page *claim.Page, known []string) bool {
	if product.WordsOf(page.Index).HasInAnyCase(s.Text) {
		return false
	}
	_, ok := product.Successor(page, s.Text, known)
	return ok
}

// spellsCommand reports whether the word may be a subcommand, whatever the parser.
func (p *program) spellsCommand(word string) bool { return p.citeCommand(word).Path != "" }

// citeCommand returns where the program declares a subcommand, has a file of its name, or quotes it. It may be nowhere.
func (p *program) citeCommand(name string) claim.Proof {
	if declared := p.commands[name]; declared != nil {
		return claim.Proof{Path: declared[0].path, Line: declared[0].Line, Says: "declares the subcommand " + name}
	}
	for _, f := range p.files {
		if cli.Kebab(stem(f.Path)) == name {
			return claim.Proof{Path: f.Path, Says: "is named for " + name}
		}
	}
	for _, f := range p.files {
		if line := spellingsOf.Of(f).Whole[name]; line > 0 {
			return claim.Proof{Path: f.Path, Line: line, Says: "quotes " + name}
		}
	}
	return claim.Proof{}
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
