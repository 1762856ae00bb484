// Package waiver finds where a project has told another linter to allow what audit
// would report, as with //nolint:gocognit or #[allow(clippy::too_many_arguments)].
package waiver

import (
	"slices"
	"strings"

	"audit/internal/pattern"
)

// Concern is what a waiver allows.
type Concern uint8

// The concerns.
const (
	Branching Concern = iota
	Length
	Parameters
	Duplication
)

// checks returns the names that linters give to a concern, in lower case.
func (c Concern) checks() []string {
	return strings.Fields([...]string{
		Branching: `gocognit gocyclo cyclop nestif cognitive-complexity cognitive_complexity cyclomatic complexity max-depth
			noexcessivecognitivecomplexity c901 plr0912 too-many-branches too-complex cyclomaticcomplexity perceivedcomplexity
			cognitivecomplexity npathcomplexity s3776 complexmethod cyclomaticcomplexmethod cognitivecomplexmethod ca1502
			readability-function-cognitive-complexity`,
		Length: `funlen function-length too_many_lines max-lines-per-function max-statements plr0915 too-many-statements
			methodlength blocklength longmethod excessivemethodlength s138 readability-function-size`,
		Parameters: `argument-limit too_many_arguments max-params plr0913 plr0917 too-many-arguments parameterlists
			longparameterlist excessiveparameterlist parameternumber s107`,
		Duplication: `dupl duplicate-code r0801 no-identical-functions duplicates duplicatedcode s4144 cpd-start`,
	}[c])
}

// wholeFile matches a directive that covers the rest of its file.
var wholeFile = pattern.Rare(`^(?:/\* *eslint-disable |#!\[|# *(?:ruff|flake8): *noqa|# *pylint: *disable)`)

// Lines returns the lines of a file from first to last, counted from 1, as far as it has them.
type Lines func(first, last int) string

// Find returns the line that waives the concern for the code which opens on the lines
// from first to last, counted from 1, or "" if none does.
func Find(lines Lines, first, last int, c Concern) string {
	const headLines = 30 // room for a licence
	for first > 1 && isAttribute(lines(first-1, first-1)) {
		first--
	}
	for line := range strings.Lines(lines(first, last)) {
		if waives(line, c) {
			return strings.TrimSpace(line[max(0, strings.IndexAny(line, "/#@")):])
		}
	}
	for line := range strings.Lines(lines(1, headLines)) {
		mayCoverFile := line[0] == '#' || strings.HasPrefix(line, "/*")
		if mayCoverFile && wholeFile().MatchString(line) && waives(line, c) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// isAttribute reports whether a line that stands above a declaration belongs to it.
func isAttribute(line string) bool {
	line = strings.TrimLeft(line, " \t\f\r")
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || line != "" && strings.ContainsAny(line[:1], "*#@[")
}

// afterDirective returns what follows the first word with which a linter is told to allow something.
func afterDirective(line string) (rest string, found bool) {
	first := len(line)
	for _, word := range [...]string{
		"nolint", "noqa", "noinspection", "allow(", "expect(", "disable", "biome-ignore", "@suppress", "suppressmessage",
	} {
		if at := strings.Index(line, word); at >= 0 && at < first {
			first, rest, found = at, line[at+len(word):], true
		}
	}
	return rest, found
}

func waives(line string, c Concern) bool {
	rest, found := afterDirective(strings.ToLower(line))
	if !found {
		return false
	}
	words := strings.FieldsFunc(rest, func(r rune) bool {
		return r != '-' && r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	checks := c.checks()
	// Biome files all its rules under groups, and one of those is "complexity".
	grouped := strings.Contains(line, "lint/complexity/")
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(checks, word) && (word != "complexity" || !grouped)
	})
}
