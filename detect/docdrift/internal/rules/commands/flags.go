package commands

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/pattern"
	"audit/internal/phrase"
)

var (
	passedOn = &detect.Reason{
		Name: "passed-on",
		Doc:  "The flag follows an operand or an unknown subcommand, from which the program hands its arguments to another.",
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
			"it does not declare, a finding is low unless the flag is a misspelling of one that it does.",
		Abstains: []*detect.Reason{
			claim.UnknownOwner, claim.OpenOwner, claim.StandIn, claim.StillSpelled, passedOn, mayBeOutput, product.OtherEdition,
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
	_, misspelt := product.Misspelt(f.Text, p.flagsLike(f.Text))
	removed := wasFlag(page, p, f.call.name, f.Text)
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

// keeps reports whether a flag after an operand seems to be for the program all the same: most flags there are
// its own, or the only operand before it is a word that the source quotes, as it does the name of a subcommand.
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
	follows, _, _ := strings.Cut(c.arg(2), "=")
	followsSubcommand := follows == name && commandShape().MatchString(c.arg(1)) && c.program.quotes(c.arg(1))
	return own >= minOwn && most(own, passed) || followsSubcommand && own == passed && c.program.hasRelative(name)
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
	known := p.flagsLike(flag.Text)
	fault := p.absence(name, flag.Text).Fault()
	_, misspelt := product.Misspelt(flag.Text, known)
	open := p.has(cli.OpenFlags | cli.Lenient)
	switch {
	case slices.Contains([]string{"h", "help", "v", "V", "version"}, bare(flag.Text)):
		return claim.NotOne() // libraries add these
	case wasFlag(page, p, name, flag.Text):
		return claim.False(fault)
	case isStandIn(flag.Text):
		return claim.Abstain(claim.StandIn)
	case p.quotes(flag.Text), open && p.mentions(flag.Text), isPluginFlag(page.Index, flag.Text):
		return claim.Abstain(claim.StillSpelled)
	case product.SpeaksOfEdition(page, flag.Line, catalogOf(page.Index).isOurs):
		return claim.Abstain(product.OtherEdition)
	case p.isUnread(page, flag.Text) && (open && p.declaresRespelt(flag.Text) || p.isMisread(page, name)):
		return claim.Abstain(claim.OpenOwner)
	case !open:
		return claim.False(fault)
	case !isLong(flag.Text) && (!misspelt || !p.has(cli.OneDash)):
		return claim.Abstain(claim.OpenOwner)
	case misspelt && !p.quotes(bare(flag.Text)):
		return claim.False(fault)
	case p.mayBeUndeclared(page, flag.Text, fault.New != "" || p.hasRelative(flag.Text)):
		return claim.Abstain(claim.OpenOwner)
	}
	return claim.False(product.Likely(page, fault))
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
