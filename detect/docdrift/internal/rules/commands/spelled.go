package commands

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/intern"
	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/parallel"
	"audit/internal/pattern"
	"audit/internal/syntax/lex"
)

// spellings are the traces of a command line in a source file of any language, each with its first line.
type spellings struct {
	Dashed map[string]int `index:"lines"` // flags within strings: "--port", "-p, --port N" or a help text
	Whole  map[string]int `index:"lines"` // what a string holds alone: "--port", "port", or each name in "p|port="
	Keys   map[string]int `index:"lines"` // of objects whose value is an object, as in port: {type: "string"}
	Noted  map[string]int `index:"lines"` // flags in comments
	// Defaults are the numbers beside a name, as in define("port", default=80), by its flag. It is 0 if they differ.
	Defaults map[string]float64
}

var (
	dashedFlag = pattern.Lazy(`(?:^|[^\w-])(--(?:\[no-\])?[a-z][\w-]*\w)`)
	taggedFlag = pattern.Lazy(`\b(?:long|flag):"([\w.-]+)`) // in the tag of a Go field
	wholeName  = pattern.Lazy(`^[\w|,:=-]+$`)
)

// maxWhole is the length above which a string is no name, or list of names.
const maxWhole = 60

var spellingsOf = index.Tracked(index.Fact[spellings]{Name: "cli-spellings", Compute: func(f *index.File) (spellings, error) {
	s := spellings{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]float64{}}
	text := f.Text()
	all := lex.BorrowAll(f.Language, text)
	defer all.Release()
	tokens := all.Tokens
	for i, t := range slices.Backward(tokens) {
		line := int(t.Line)
		switch {
		case t.Kind == lex.Comment:
			noteFlags(s.Noted, intern.View(t.Text(text)), line)
		case t.Kind == lex.String || t.Kind == lex.Directive:
			s.noteString(intern.View(t.Text(text)), line)
		case string(t.Text(text)) == "default":
			s.noteDefault(text, tokens, i)
		case t.Kind == lex.Ident && f.Language.IsScript() && i+2 < len(tokens) && tokens[i+1].Code == ':' && tokens[i+2].Code == '{':
			s.Keys[cli.Kebab(string(t.Text(text)))] = line
		}
	}
	return s, nil
}})

func (s spellings) noteString(literal string, line int) {
	noteFlags(s.Dashed, literal, line)
	if strings.HasPrefix(literal, "`") && strings.Contains(literal, `:"`) {
		if match := taggedFlag().FindStringSubmatch(literal); match != nil {
			s.Dashed["--"+match[1]] = line
		}
	}
	if content := strings.Trim(literal, "\"'`"); len(content) <= maxWhole && wholeName().MatchString(content) {
		for name := range strings.FieldsFuncSeq(content, func(c rune) bool { return strings.ContainsRune("|,:=", c) }) {
			s.Whole[strings.Clone(name)] = line
		}
	}
}

// noteDefault reads `default: 3` or `default=3` at a token. It is that of the key before
// the enclosing brace, or else of the first string within the brackets.
func (s spellings) noteDefault(text []byte, tokens []lex.Token, at int) {
	const reach = 80 // tokens in one option's description
	word := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return intern.View(tokens[i].Text(text))
	}
	number, err := strconv.ParseFloat(word(at+2), 64)
	if err != nil || word(at+1) != ":" && word(at+1) != "=" || !slices.Contains([]string{",", ")", "}"}, word(at+3)) {
		return
	}
	name, depth := "", 0
	for i := at - 1; i >= max(0, at-reach) && depth >= 0; i-- {
		switch word(i) {
		case ")", "]", "}":
			depth++
		case "(", "[", "{":
			depth--
		}
		if depth == 0 && tokens[i].Kind == lex.String {
			name = word(i)
		} else if depth < 0 && word(i-1) == ":" {
			name = word(i - 2)
		}
	}
	if depth >= 0 || name == "" || len(name) > maxWhole {
		return
	}
	flag := cli.Dashed(cli.Kebab(strings.Trim(name, "\"'`-")))
	if earlier, twice := s.Defaults[flag]; twice && earlier != number {
		number = 0
	}
	s.Defaults[flag] = number
}

func noteFlags(into map[string]int, text string, line int) {
	if !strings.Contains(text, "--") {
		return
	}
	for part := range strings.Lines(text) {
		for _, match := range dashedFlag().FindAllStringSubmatch(part, -1) {
			name := strings.Replace(match[1], "[no-]", "", 1) // Ruby's notation for both forms
			into[strings.Clone(name)] = line                  // the text may be long
		}
		line++
	}
}

// quotes reports whether a string holds the word alone, as it does to pass it to
// another program or to pick it from the arguments before they are parsed.
func (p *program) quotes(word string) bool {
	return slices.ContainsFunc(p.files, func(f *index.File) bool { return spellingsOf.Of(f).Whole[word] > 0 })
}

// isQuotedElsewhere reports whether a file that belongs to none of the programs quotes the long flag:
// a plugin that declares it, or a test that passes it.
func isQuotedElsewhere(x *index.Index, flag string) bool {
	if !isLong(flag) || !source.Of(x).InCode(bare(flag)) {
		return false
	}
	return slices.ContainsFunc(x.Files(), func(f *index.File) bool {
		counts := f.Language.IsCode() && !f.Opaque() && (product.Includes(x, f) || x.Traits(f)&index.Test != 0)
		if !counts || !source.CodeContains(f, bare(flag)) || spellingsOf.Of(f).Whole[flag] == 0 {
			return false
		}
		return !slices.ContainsFunc(catalogOf(x).entries, func(e *entry) bool { return slices.Contains(e.declared().files, f) })
	})
}

// mentions reports whether the source has the long flag anywhere, be it in a comment.
func (p *program) mentions(flag string) bool {
	return slices.ContainsFunc(p.files, func(f *index.File) bool {
		s := spellingsOf.Of(f)
		return s.Dashed[flag] > 0 || s.Noted[flag] > 0
	})
}

// usage is what all pages together show of command lines.
type usage struct {
	given  map[string]map[string]bool // by each command that a page runs, the long flags that it is given
	listed map[string]bool            // the long flags that lists and help texts define
	// follows holds each two words that some command line has one after the other.
	follows map[[2]string]bool
	// firstWords holds, by each command, those of its first arguments that could be subcommands.
	firstWords map[string][]string
}

func usageOf(repo *claim.Repository) *usage {
	return claim.Shared(repo, func(repo *claim.Repository) *usage {
		u := newUsage()
		for _, page := range repo.Documents() {
			u.add(page)
		}
		return u
	})
}

func usageOn(page *claim.Page) *usage {
	return claim.Once(page, func(page *claim.Page) *usage {
		u := newUsage()
		u.add(page)
		return u
	})
}

func newUsage() *usage {
	return &usage{
		given: map[string]map[string]bool{}, listed: map[string]bool{},
		follows: map[[2]string]bool{}, firstWords: map[string][]string{},
	}
}

// firstWordsOf returns, each once, the words with which a program's arguments open, by any of its names.
func (u *usage) firstWordsOf(e *entry) []string {
	var words []string
	for _, name := range e.names {
		words = append(words, u.firstWords[name]...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// givenTo returns the long flags that a program is given, by any of its names.
func (u *usage) givenTo(e *entry) map[string]bool {
	given := map[string]bool{}
	for _, name := range e.names {
		maps.Copy(given, u.given[name])
	}
	return given
}

// documents reports whether a page lists the flag, or gives it to the program.
func (u *usage) documents(program, flag string) bool { return u.listed[flag] || u.given[program][flag] }

func (u *usage) add(page *claim.Page) {
	for _, run := range invocationsOf(page) {
		name := strings.TrimPrefix(run.arg(0), "./")
		if run.opensWithWord() && !isStandIn(run.arg(1)) {
			u.firstWords[name] = append(u.firstWords[name], run.arg(1))
		}
		for i, word := range run.words[1:] {
			u.follows[[2]string{run.arg(i), word.Text}] = true
			flag, ok := flagIn(word)
			if !ok {
				continue
			}
			if u.given[name] == nil {
				u.given[name] = map[string]bool{}
			}
			if isLong(flag.Text) {
				u.given[name][flag.Text] = true
			}
		}
	}
	for _, m := range mentionsOf(page) {
		if m.list != inProse && isLong(m.Text) {
			u.listed[m.Text] = true
		}
	}
}

// programs holds each entry's program, completed with what the docs show of it.
type programs map[*entry]func() *program

// programOf returns an entry's command line. It is empty if none could be found.
func programOf(page *claim.Page, e *entry) *program {
	// Where the declarations account for the page, no other page need be read.
	if p := e.declared(); len(p.flags) > 0 && !p.has(cli.OpenFlags) && p.knowsHalf(usageOn(page).givenTo(e)) {
		return p
	}
	all := claim.Shared(page.Repository, func(repo *claim.Repository) programs {
		all := programs{}
		for _, e := range catalogOf(repo.Index).entries {
			all[e] = sync.OnceValue(func() *program { return findParser(e, usageOf(repo)) })
		}
		return all
	})
	return all[e]()
}

// minGiven is how many flags the docs must give a program for their absence to show that we have not found its parser.
const minGiven = 8

// findParser returns the reading of a program that accounts for the flags that the docs give it.
func findParser(e *entry, u *usage) *program {
	given := u.givenTo(e)
	if p := complete(e.declared(), given, u); p != nil {
		return p
	}
	if e.workspace == nil || len(given) < minGiven {
		return e.declared()
	}
	p := complete(e.workspace(), given, u)
	if p == nil {
		return e.declared()
	}
	p.habits |= cli.OpenFlags | cli.OpenCommands // some of what it declares is other programs'
	return p
}

// complete asks of the flags that the docs give a program whether its declarations
// account for them, and failing that whether some files spell them out. If neither, it returns nil.
func complete(declared *program, given map[string]bool, u *usage) *program {
	const (
		minDocumented = 10 // flags, for their share to say something
		knownPerOther = 9
	)
	p := *declared
	documented := maps.Clone(given)
	maps.Copy(documented, u.listed)
	isDeclared := len(p.flags) > 0 && (p.knowsHalf(given) || len(given) < minGiven)
	p.flags = maps.Clone(p.flags)
	if isDeclared {
		if p.has(cli.OpenFlags) { // a loop may declare them from a table
			p.addSpelled(p.undeclared(documented))
		}
		known := p.countKnown(documented)
		p.nearlyClosed = !p.lends && known >= minDocumented && known >= knownPerOther*(len(documented)-known)
		return &p
	}
	p.spelled = true
	p.habits = cli.Lenient | cli.Negates | cli.OpenCommands
	p.addSpelled(documented)
	if len(p.flags) > 0 {
		p.addScattered(given)
	}
	if !p.knowsHalf(given) {
		return nil
	}
	return &p
}

// knowsHalf is the test of whether we have found the parser at all. Its callers ask more of each page.
func (p *program) knowsHalf(flags map[string]bool) bool { return 2*p.countKnown(flags) >= len(flags) }

func (p *program) countKnown(flags map[string]bool) int { return len(flags) - len(p.undeclared(flags)) }

func (p *program) undeclared(flags map[string]bool) map[string]bool {
	flags = maps.Clone(flags)
	maps.DeleteFunc(flags, func(name string, _ bool) bool { return len(p.parse(name)) > 0 })
	return flags
}

// isUnread reports whether an undeclared flag may be declared in a way that we cannot read,
// or be taken for another: the program quotes its name, or the code has its words in some convention.
func (p *program) isUnread(page *claim.Page, flag string) bool {
	if len(p.parse(flag)) > 0 || !product.WordsOf(page.Index).HasInAnyCase(bare(flag)) {
		return false
	}
	return len(claim.Words(flag)) > 1 || len(bare(flag)) > 1 && p.quotes(bare(flag))
}

// isMisread reports whether so many documented flags are unread, in the way that this one is, that it is
// our reading of the parser that fails. A short flag may be the other name of any that the program quotes.
func (p *program) isMisread(page *claim.Page, name, flag string) bool {
	const often = 3
	unread := map[string]bool{}
	maps.Copy(unread, usageOf(page.Repository).given[name])
	for _, m := range mentionsOf(page) {
		if m.list != inProse {
			unread[m.Text] = true
		}
	}
	isQuoted := !isLong(flag) || p.quotes(bare(flag))
	maps.DeleteFunc(unread, func(other string, _ bool) bool { return !p.isUnread(page, other) || p.quotes(bare(other)) != isQuoted })
	return len(unread) >= often && !p.gainedPrefix(flag, unread)
}

// gainedPrefix reports whether the program declares the flag and another of the stale ones behind the same word,
// as `--tls-key` and `--tls-cert` for `--key` and `--cert`. A rename then explains why they fail together.
func (p *program) gainedPrefix(flag string, stale map[string]bool) bool {
	for declared := range p.flags {
		prefix, isLonger := strings.CutSuffix(declared, "-"+bare(flag))
		if !isLonger || bare(prefix) == "" || prefix == "--no" {
			continue
		}
		for other := range stale {
			if other != flag && p.declares(prefix+"-"+bare(other)) {
				return true
			}
		}
	}
	return false
}

// addSpelled takes the flags of each file for the program's, if enough of them are documented.
func (p *program) addSpelled(documented map[string]bool) {
	// A bare word such as "output" is in many files, so it takes more of those, and a share of the file's.
	const (
		minDashed    = 2
		minBare      = 4
		barePerMatch = 6
	)
	if len(documented) == 0 {
		return
	}
	// The work is bounded, and its result is shared by runs with different contexts.
	all, _ := parallel.Map(context.Background(), p.files, spellingsOf.Of)
	for i, s := range all {
		if flags, matches := asFlags(s.Dashed, documented); matches >= minDashed {
			p.addAll(p.files[i], flags)
		}
		for _, names := range []map[string]int{s.Whole, s.Keys} {
			if flags, matches := asFlags(names, documented); matches >= max(minBare, len(flags)/barePerMatch) {
				p.addAll(p.files[i], flags)
			}
		}
	}
}

// addScattered adds the flags that the docs give the program and some other file quotes,
// as that of a subcommand with few flags does.
func (p *program) addScattered(given map[string]bool) {
	for _, f := range p.files {
		quoted := spellingsOf.Of(f).Whole
		for name := range given {
			if line := max(quoted[name], quoted[bare(name)]); line > 0 && !p.declares(name) {
				p.addAll(f, map[string]int{name: line})
			}
		}
	}
}

// asFlags spells names as flags, with their lines, and counts those that are documented.
func asFlags(names map[string]int, documented map[string]bool) (flags map[string]int, matches int) {
	flags = map[string]int{}
	for _, name := range sortedKeys(names) {
		dashed := cli.Dashed(cli.Kebab(bare(name)))
		if !flagShape().MatchString(dashed) || flags[dashed] > 0 {
			continue
		}
		flags[dashed] = names[name]
		if documented[dashed] || documented["--no-"+bare(dashed)] {
			matches++
		}
	}
	return flags, matches
}

func (p *program) addAll(f *index.File, flags map[string]int) {
	defaults := spellingsOf.Of(f).Defaults
	for name, line := range flags {
		spelled := cli.Flag{Names: []string{name}, Hidden: true, Line: line, Text: name}
		if number, ok := defaults[name]; ok {
			spelled.Advertised = lang.Value{Kind: lang.Number, Number: number}
		}
		p.flags[name] = append(slices.Clip(p.flags[name]), flag{spelled, f.Path})
	}
}
