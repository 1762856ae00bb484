package commands

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/pattern"
	"audit/internal/phrase"
	"audit/internal/syntax"
)

var (
	passedOn = &detect.Reason{
		Name: "passed-on",
		Doc:  "The flag follows an operand or a subcommand from which the program seems to hand its arguments to another.",
	}
	mayBeOutput = &detect.Reason{
		Name: "may-be-output",
		Doc:  "The line starts with a program's name, but may be something that it prints, or a sentence.",
	}
)

func commandFlagRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "command-flag", Severity: detect.High,
		Summary: "A command line gives one of the repository's programs a flag that it does not take.",
		Doc: "In `ship deploy --dryrun`, `ship` is a program of the repository, and it declares `--dry-run`.\n\n" +
			"Declarations are read for flag, pflag, cobra, urfave/cli, kingpin and kong; argparse, click, typer and cleo; " +
			"commander and yargs; clap; and picocli. With any other parser, in any language, the flags are those " +
			"spelled out in the files that have most of the documented ones. Where the program may take flags that " +
			"it does not declare, or the code has the flag's words in another convention, a finding is low unless the flag " +
			"is a misspelling of one that it does. `--dry_run` for `--dry-run` is reported only if some page writes the latter.",
		Abstains: []*detect.Reason{
			claim.UnknownOwner, claim.OpenOwner, claim.ReadersOwn, claim.StandIn, claim.StillSpelled,
			passedOn, mayBeOutput, product.OtherEdition,
		},
	}, givenFlags, func(page *claim.Page, f givenFlag) claim.Ruling {
		return judgeGivenFlag(page, f).Guessing("flags of " + f.call.name)
	})
}

func misplacedFlagRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "misplaced-flag", Severity: detect.Low,
		Summary: "A command line gives a subcommand a flag that only another subcommand takes.",
		Doc: "In `ship status --dry-run`, the flag is declared on `ship deploy` alone. A flag that is global, " +
			"inherited or added by a helper function may be given to any subcommand.",
	}, givenFlags, func(page *claim.Page, f givenFlag) claim.Ruling {
		return judgePlacement(page, f).Guessing("flags of the subcommands of " + f.call.name)
	})
}

// call is an invocation of one of the repository's programs.
type call struct {
	invocation
	name    string // as the page runs it
	entry   *entry
	program *program
}

func callsOf(page *claim.Page) []call {
	return claim.Once(page, func(page *claim.Page) []call {
		var calls []call
		for _, run := range invocationsOf(page) {
			if e := catalogOf(page.Index).named(run.arg(0)); e != nil && len(run.words) > 1 {
				calls = append(calls, call{run, strings.TrimPrefix(run.arg(0), "./"), e, programOf(page, e)})
			}
		}
		return calls
	})
}

// givenFlag is a flag on a command line.
type givenFlag struct {
	claim.Claim
	call     call
	passedOn bool
}

func givenFlags(page *claim.Page) []givenFlag {
	return claim.Once(page, func(page *claim.Page) []givenFlag {
		var flags []givenFlag
		for _, c := range callsOf(page) {
			flags = append(flags, c.flags()...)
		}
		return flags
	})
}

func (c call) flags() []givenFlag {
	var flags []givenFlag
	p := c.program
	passes := c.hasUnknownSubcommand()
	trails, isValue := p.has(cli.Trailing) || p.spelled, false
	for _, word := range c.words[1:] {
		if word.Text == "--" {
			break
		}
		flag, isFlag := flagIn(word)
		switch {
		case isFlag:
			flags = append(flags, givenFlag{flag, c, passes})
		case isValue:
		case p.commands[word.Text] != nil:
			trails = trails || p.trails(word.Text)
		case trails:
			passes = true
		}
		isValue = isFlag && flag.Text == word.Text && slices.ContainsFunc(p.declarationsOf(flag.Text), takesValue)
	}
	return flags
}

// valueType finds, in a declaration, the type or the name of the flag's value.
var valueType = pattern.Lazy(`String|Int(?:\d|\b|[A-Z])|Duration|Float|PathBuf| <\w|metavar|type=`)

func takesValue(f flag) bool {
	return f.Default.Kind != lang.Bool && (f.Default.Kind != lang.Null || valueType().MatchString(f.Text))
}

func judgeGivenFlag(page *claim.Page, f givenFlag) claim.Ruling {
	p := f.call.program
	if p.isEmpty() {
		return claim.Abstain(claim.UnknownOwner)
	}
	ruling := judgeFlag(page, p, f.call.name, f.Claim)
	if ruling.Outcome != detect.False {
		return ruling
	}
	// What is handed on is still taken for the program's own flag if it is a misspelling of one.
	_, misspelt := p.misspelt(page, f.Text)
	removed := wasFlag(page, p, f.call.name, f.Text)
	if !misspelt && !removed && f.call.delegates(page) {
		return claim.Abstain(passedOn)
	}
	isOwn := misspelt || removed || f.call.keeps(page, f.Text)
	if f.passedOn && (!isOwn || usageOf(page.Repository).givesToOthers(page, f.Text)) {
		return claim.Abstain(passedOn)
	}
	if f.passedOn && !removed {
		return claim.False(product.Likely(page, *ruling.Fault))
	}
	if !f.call.typed && len(f.Text) == len("-x") {
		return claim.Abstain(mayBeOutput)
	}
	return ruling
}

// delegates reports whether the subcommand seems to stand for another program:
// the page gives it several flags, and this program takes none of them.
func (c call) delegates(page *claim.Page) bool {
	const several = 2
	p, subcommand := c.program, c.arg(1)
	isFullyRead := p.commands[subcommand] != nil && !p.has(cli.OpenFlags|cli.Lenient)
	if isFullyRead || !commandShape().MatchString(subcommand) {
		return false
	}
	given := map[string]bool{}
	for _, f := range givenFlags(page) {
		if f.call.entry == c.entry && f.call.arg(1) == subcommand && isLong(f.Text) && f.Text != "--help" {
			given[f.Text] = true
		}
	}
	return len(given) >= several && p.countKnown(given) == 0
}

// keeps reports whether a flag after an operand seems to be for the program all the same: most flags there are
// its own, or the operands before it are words that the source quotes, as it does the names of subcommands.
func (c call) keeps(page *claim.Page, name string) bool {
	const minOwn = 2
	if product.WordsOf(page.Index).HasInAnyCase(bare(name)) {
		return false
	}
	own, passed := 0, 0
	for _, f := range c.flags() {
		if !f.passedOn || f.Text == name || !isLong(f.Text) {
			continue
		}
		passed++
		if c.program.declares(f.Text) {
			own++
		}
	}
	return own >= minOwn && most(own, passed) || own == passed && c.program.hasRelative(name) && c.followsSubcommands(name)
}

// followsSubcommands reports whether only words that the source quotes stand before the flag.
func (c call) followsSubcommands(flag string) bool {
	for _, word := range c.words[1:] {
		if !commandShape().MatchString(word.Text) || !c.program.quotes(word.Text) {
			given, _ := flagIn(word)
			return given.Text == flag
		}
	}
	return false
}

// hasRelative reports whether a flag of several words starts as one of the program's does.
func (p *program) hasRelative(name string) bool {
	first, _, isCompound := strings.Cut(bare(name), "-")
	return isCompound && first != "no" && slices.ContainsFunc(sortedKeys(p.flags), func(known string) bool {
		return strings.HasPrefix(known, "--"+first+"-")
	})
}

// judgeFlag rules on a flag that is taken to be meant for the program.
func judgeFlag(page *claim.Page, p *program, name string, flag claim.Claim) claim.Ruling {
	if declared := p.parse(flag.Text); len(declared) > 0 {
		return claim.Holds(declared[0].path, declared[0].Line)
	}
	if slices.Contains([]string{"h", "help", "v", "V", "version"}, bare(flag.Text)) {
		return claim.NotOne() // libraries add these
	}
	fault := p.absence(name, flag.Text).Fault()
	if wasFlag(page, p, name, flag.Text) {
		return claim.False(fault)
	}
	if reason := doubtFlag(page, p, name, flag); reason != nil {
		return claim.Abstain(reason)
	}
	if p.has(cli.OpenFlags | cli.Lenient) {
		return judgeOpenFlag(page, p, name, flag.Text)
	}
	if _, misspelt := p.misspelt(page, flag.Text); !misspelt && p.isUnread(page, flag.Text) {
		return claim.False(product.Likely(page, fault)) // the code has the words from which a flag could be made
	}
	return claim.False(fault)
}

// doubtFlag returns the reason why an undeclared flag may work all the same, or nil.
func doubtFlag(page *claim.Page, p *program, name string, flag claim.Claim) *detect.Reason {
	meant, misspelt := p.misspelt(page, flag.Text)
	open := p.has(cli.OpenFlags | cli.Lenient)
	switch {
	case isStandIn(flag.Text):
		return claim.StandIn
	case p.quotes(flag.Text), open && p.mentions(flag.Text), isQuotedElsewhere(page.Index, flag.Text):
		return claim.StillSpelled
	case examplesDeclare(page, flag.Text):
		return claim.ReadersOwn
	case mayBeOfEdition(page, flag.Line, misspelt):
		return product.OtherEdition
	case misspelt && slices.Equal(claim.Words(meant), claim.Words(flag.Text)) && p.mayNormalise(page, meant):
		return claim.OpenOwner
	case (p.isUnread(page, flag.Text) || !isLong(flag.Text) && !misspelt) && p.isMisread(page, name, flag.Text):
		return claim.OpenOwner
	}
	return nil
}

// mayNormalise reports whether the parser may take a flag in another convention too: it is not strict, no page
// spells the flag as we read it, or the file that declares it has the strings with which to turn one into the other.
func (p *program) mayNormalise(page *claim.Page, declared string) bool {
	if p.has(cli.OpenFlags|cli.Lenient) || !product.ManualOf(page.Repository).Has(declared) {
		return true
	}
	return slices.ContainsFunc(p.declarationsOf(declared), func(f flag) bool {
		quoted := spellingsOf.Of(page.Index.File(f.path)).Whole
		return quoted["_"] > 0 && quoted["-"] > 0
	})
}

// judgeOpenFlag rules on a flag of a program that may take more than it declares.
func judgeOpenFlag(page *claim.Page, p *program, name, flag string) claim.Ruling {
	absence := p.absence(name, flag)
	fault := absence.Fault()
	_, misspelt := p.misspelt(page, flag)
	switch {
	case !isLong(flag) && (!misspelt || !p.has(cli.OneDash)):
		return claim.Abstain(claim.OpenOwner)
	case misspelt && !p.quotes(bare(flag)):
		return claim.False(fault)
	case (p.spelled || p.has(cli.OpenFlags)) && !p.isShownOn(page):
		return claim.Abstain(claim.OpenOwner)
	case !p.mayBeUndeclared(page, flag, fault.New != "" || p.hasRelative(flag)):
		return claim.False(product.Likely(page, fault))
	}
	if meant, ok := p.successorOf(page, flag); ok {
		absence.Known = []string{meant}
		return claim.False(product.Likely(page, absence.Fault()))
	}
	return claim.Abstain(claim.OpenOwner)
}

// isShownOn reports whether the page names any flag that the program takes. One that names
// none may be a proposal or a comparison, so that a mere likeness to a real flag proves nothing there.
func (p *program) isShownOn(page *claim.Page) bool {
	return slices.ContainsFunc(mentionsOf(page), func(m mention) bool { return p.declares(m.Text) }) ||
		slices.ContainsFunc(givenFlags(page), func(f givenFlag) bool { return p.declares(f.Text) })
}

// misspelt returns the program's flag of which this one is a misspelling.
func (p *program) misspelt(page *claim.Page, flag string) (string, bool) {
	known := p.flagsLike(flag)
	if meant, ok := product.Misspelt(flag, known); ok {
		return meant, true
	}
	return product.Garbled(page, flag, known)
}

// successorOf returns the flag that seems to have replaced one of which the code has no trace.
func (p *program) successorOf(page *claim.Page, flag string) (string, bool) {
	if p.lends || !p.isShownOn(page) || product.WordsOf(page.Index).HasInAnyCase(strings.TrimPrefix(bare(flag), "no-")) {
		return "", false
	}
	return product.Successor(page, flag, p.flagsLike(flag))
}

// mayBeOfEdition reports whether a name on the line may be one that only a paid edition has.
func mayBeOfEdition(page *claim.Page, line int, misspelt bool) bool {
	isOurs := catalogOf(page.Index).isOurs
	return product.SpeaksOfEdition(page, line, isOurs) || !misspelt && product.HasPaidEdition(page.Repository, isOurs)
}

// examplesDeclare reports whether the page has code that adds the flag, as a guide to writing plugins does.
func examplesDeclare(page *claim.Page, flag string) bool {
	return slices.ContainsFunc(page.Document().Blocks, func(b document.Block) bool {
		language := syntax.LanguageNamed(b.Lang)
		if b.Kind != document.Code || !hasReader(language) || !strings.Contains(b.Text, bare(flag)) {
			return false
		}
		declared, _ := readDeclarations(language, []byte(b.Text)) // what does not parse declares nothing
		return slices.ContainsFunc(declared.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names, flag) })
	})
}

// wasFlag reports whether the change takes the flag from the program. If the source
// still has its name, it may have moved to a form of declaration that we cannot read.
func wasFlag(page *claim.Page, p *program, name, flag string) bool {
	before := programBefore(page, name)
	if before == nil || p.quotes(flag) {
		return false
	}
	// With a parser that we cannot read, a flag was the program's if it quoted it and the docs list it or give it to it.
	wasSpelled := p.spelled && isLong(flag) && before.quotes(flag) && usageOf(page.Repository).documents(name, flag)
	if !before.declares(flag) && !wasSpelled {
		return false
	}
	return !p.has(cli.OpenFlags|cli.Lenient) || !p.quotes(bare(flag))
}

// mayBeUndeclared reports whether a program that is open to other flags may well take this one.
func (p *program) mayBeUndeclared(page *claim.Page, flag string, resemblesOne bool) bool {
	name := strings.TrimPrefix(bare(flag), "no-")
	if p.has(cli.OpenFlags) && !p.spelled {
		return !p.nearlyClosed || !resemblesOne || product.WordsOf(page.Index).Has(name)
	}
	// The code must read the flag by its name. A single word is in any large source, though.
	if len(claim.Words(flag)) == 1 && resemblesOne && p.spelled {
		return false
	}
	return p.lends || product.WordsOf(page.Index).HasInAnyCase(name)
}

func (p *program) absence(name, flag string) product.Absence {
	return product.Absence{
		Owner: name, Noun: "flag", Name: flag, Known: p.flagsLike(flag),
		Cite: func(known string) claim.Proof { return p.declarationsOf(known)[0].proof() },
	}
}

// givesToOthers reports whether the flag is given to a program that is not the repository's.
func (u *usage) givesToOthers(page *claim.Page, flag string) bool {
	for name, flags := range u.given {
		if flags[flag] && !strings.HasPrefix(name, "-") && catalogOf(page.Index).named(name) == nil {
			return true
		}
	}
	return false
}

func judgePlacement(page *claim.Page, f givenFlag) claim.Ruling {
	c, p := f.call, f.call.program
	owners := p.owners(f.Text)
	// Unless the line is a whole command, the page may have left out the subcommand that takes the flag.
	last := c.subcommands()
	if len(owners) == 0 || last == 0 || f.passedOn || p.has(cli.OpenFlags|cli.Lenient) || p.needsSubcommand(c.arg(last), false) {
		return claim.NotOne()
	}
	var names []string
	for _, owner := range owners {
		if slices.ContainsFunc(owner.Names, func(name string) bool { return c.has(name) || slices.Contains(c.entry.names, name) }) {
			return claim.Holds(owner.path, owner.Line)
		}
		names = append(names, owner.Names[0])
	}
	subcommand := c.path(last)
	// If the docs also run one of its owners below this subcommand, that may be the default one.
	isBelow := func(name string) bool { return usageOf(page.Repository).follows[[2]string{c.arg(last), name}] }
	if slices.ContainsFunc(names, isBelow) {
		return claim.NotOne()
	}
	return claim.False(claim.Fault{
		Category: claim.MissingSymbol, Subject: subcommand + " " + f.Text,
		Summary:  subcommand + " has no flag " + f.Text,
		Proof:    []claim.Proof{p.declarationsOf(f.Text)[0].proof(), {Says: "it is a flag of " + phrase.List(slices.Compact(names))}},
		Proposal: "Drop the flag, or give it to a subcommand that takes it.",
	})
}
