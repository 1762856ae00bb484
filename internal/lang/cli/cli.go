// Package cli is the contract between the rules that check command lines and the readers
// of command-line libraries, which stand in each language's folder as package flags.
// A reader sees one file; the rules link the files of a program.
package cli

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"audit/internal/lang"
	"audit/internal/pattern"
)

// File is what one file adds to a command line.
type File struct {
	Flags    []Flag
	Commands []Command
	Habits   Habits
	Programs []string // the names that it gives the whole program
	Hidden   []string // flags that it hides or deprecates apart from their declaration
	Shared   []Set    // sets whose flags are taken by more commands than those that name the set
	Trailing []Set    // sets whose command leaves what follows an operand unparsed

	// These are for Go, where a program is a main package and all that it imports.
	Main    bool
	Imports []string
	Mounts  []string // the imports whose commands it adds to its own
	Lends   []string // functions to which the file hands a flag set
	Borrows []string // functions of the file that take one
}

// Set names what flags are declared on: a variable, a function or a type.
type Set struct {
	Name    string
	Private bool // the name means something only in its own file
}

// Flag is one option.
type Flag struct {
	Names   []string   // with their dashes, aliases included
	Default lang.Value // null if there is none to rely on
	// Advertised is the number that its help text, or a parser that no reader knows, seems to give as the default, or null.
	Advertised lang.Value
	Set        Set
	Local      bool // only the command that names its Set, and those below that one, take it
	Hidden     bool // or deprecated: no list of flags owes it an entry
	Line       int
	Text       string // the declaration, shortened to one line
}

// Command is a program or one of its subcommands.
type Command struct {
	Names []string // aliases follow the name
	Set   Set      // of its own flags
	Root  bool
	Group bool // what follows it must be a subcommand
	Line  int
}

// Habits are the ways in which a command line accepts more than it declares.
type Habits uint16

// The habits.
const (
	OpenFlags    Habits = 1 << iota // some flags are named at run time, or come from another project
	OpenCommands                    // likewise for subcommands
	Trailing                        // what follows an operand is not parsed
	Abbreviates                     // the start of a long flag will do
	OneDash                         // -name and --name are the same flag
	Negates                         // --no-name turns --name off
	Lenient                         // the code can read a flag that nothing declares, by any spelling
	CopiesFlags                     // commands take each other's flags
)

var unadvertised = pattern.Lazy(`(?i)deprecat|\bhid(?:e|den|eHelp)\b|\bsuppress\b|\binternal\b|\bexperimental\b`)

var advertisedDefault = pattern.Lazy(`[\[(][dD]efault:? (\d+(?:\.\d+)?)[\])]`)

// NewFlag returns a flag, still without names, that has the given declaration.
func NewFlag(line int, declaration string) Flag {
	flag := Flag{Line: line, Text: oneLine(declaration), Hidden: unadvertised().MatchString(declaration)}
	if match := advertisedDefault().FindStringSubmatch(declaration); match != nil {
		if number, err := strconv.ParseFloat(match[1], 64); err == nil {
			flag.Advertised = lang.Value{Kind: lang.Number, Number: number}
		}
	}
	return flag
}

// Add records the flag, unless it has no name.
func (f *File) Add(flag Flag) {
	if len(flag.Names) > 0 {
		f.Flags = append(f.Flags, flag)
	}
}

// AddBuiltIn records flags that a library gives every program.
func (f *File) AddBuiltIn(line int, library string, names ...string) {
	f.Add(Flag{Names: names, Hidden: true, Line: line, Text: "a program of " + library})
}

// Mentions reports whether the text has any of the words. A reader asks before it parses.
func Mentions(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// Dashed spells a bare name as a flag.
func Dashed(name string) string {
	if name = strings.TrimLeft(name, "-"); len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// FlagsIn returns the flags in a specification such as "-p, --port <number>".
func FlagsIn(spec string) []string {
	words := strings.FieldsFunc(spec, func(c rune) bool { return strings.ContainsRune(" ,|/;=<[", c) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 2 || word[0] != '-' })
}

// FirstWord returns the name in a usage line such as "add [flags] FILE".
func FirstWord(usage string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(usage), " ")
	return word
}

// Kebab spells a field, parameter or type as libraries do to name a flag after it.
func Kebab(name string) string {
	var words strings.Builder
	letters := []rune(strings.Trim(name, "_"))
	for i, c := range letters {
		if i > 0 && unicode.IsUpper(c) && letters[i-1] != '_' {
			endsAcronym := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if !unicode.IsUpper(letters[i-1]) || endsAcronym {
				words.WriteByte('-')
			}
		}
		words.WriteRune(unicode.ToLower(c))
	}
	return strings.ReplaceAll(words.String(), "_", "-")
}

// oneLine shortens a declaration for quoting.
func oneLine(source string) string {
	const limit = 140
	line := strings.Join(strings.Fields(source[:min(len(source), 8*limit)]), " ")
	if len(line) > limit {
		return strings.ToValidUTF8(line[:limit], "") + "…"
	}
	return line
}
