// Package glob matches paths against patterns in the style of .gitignore, which
// .gitattributes and the settings share. Paths are relative, with forward slashes.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is one glob. With no slash, or only a final one, it matches at any
// depth; otherwise it matches from the top. An invalid one matches nothing.
type Pattern string

// New returns the pattern that text spells.
func New(text string) Pattern {
	text = strings.TrimSuffix(text, "/")
	if !strings.Contains(text, "/") {
		return Pattern("**/" + text)
	}
	return Pattern(strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/"))
}

// Valid reports whether text is a well-formed pattern.
func Valid(text string) bool { return text != "" && doublestar.ValidatePattern(text) }

// Matches reports whether p matches the path itself, as in .gitattributes.
func (p Pattern) Matches(name string) bool { return doublestar.MatchUnvalidated(string(p), name) }

// Covers reports whether p matches the path or a folder above it.
func (p Pattern) Covers(name string) bool { return p.Matches(name) || (p + "/**").Matches(name) }

// Set is any number of patterns, such as those of an exclude setting.
type Set []Pattern

// NewSet returns the patterns that the texts spell.
func NewSet(texts ...string) Set {
	set := make(Set, len(texts))
	for i, text := range texts {
		set[i] = New(text)
	}
	return set
}

// Covers reports whether any pattern matches the path or a folder above it.
func (s Set) Covers(name string) bool {
	return slices.ContainsFunc(s, func(p Pattern) bool { return p.Covers(name) })
}

// Ignore is the content of a .gitignore file.
type Ignore []ignoreLine

type ignoreLine struct {
	pattern          Pattern
	negated, folders bool
}

// ParseIgnore reads the text of a .gitignore file.
func ParseIgnore(text string) Ignore {
	literalBraces := strings.NewReplacer("{", `\{`, "}", `\}`) // git has no alternatives
	var lines Ignore
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		line, negated := strings.CutPrefix(line, "!")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // to git this is what a folder holds, and not the folder
		}
		lines = append(lines, ignoreLine{New(literalBraces.Replace(line)), negated, strings.HasSuffix(line, "/")})
	}
	return lines
}

// Covers reports whether git would ignore the path, which starts at the file's
// folder. The path need not exist, so it is ignored if it would be as a file or as a folder.
func (ig Ignore) Covers(name string) bool {
	for i := range len(name) {
		// Nothing below an ignored folder can be brought back.
		if name[i] == '/' && ig.ignores(name[:i], true) {
			return true
		}
	}
	return ig.ignores(name, false) || ig.ignores(name, true)
}

// ignores gives the word of the last line that matches.
func (ig Ignore) ignores(name string, isFolder bool) bool {
	for _, line := range slices.Backward(ig) {
		if (isFolder || !line.folders) && line.pattern.Matches(name) {
			return !line.negated
		}
	}
	return false
}
