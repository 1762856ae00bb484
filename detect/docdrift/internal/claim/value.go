package claim

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"audit/internal/lang"
	"audit/internal/pattern"
)

// Stated is a value as a document gives it.
type Stated struct {
	Text     string // without backticks
	Offset   int    // of the statement in the text that was searched
	Code     bool   // it stood in backticks, or alone in a cell
	Labelled bool   // it has a line of its own, as in "Default: 5"
}

const (
	unitWords  = `(?i:[nuµm]?s|(?:milli|micro|nano)?sec(?:ond)?s?|m|min(?:ute)?s?|h|hrs?|hours?|d|days?|weeks?|[kmg]i?b?|(?:kilo|mega|giga)?bytes?)`
	valueWords = "(`[^`]+`" + `|"[^"\n]*"|'[^'\n]*'|(?:\d+[hm])+\d+[ms]\b|-?\d+(?:[,_]\d{3})*(?:\.\d+)*(?:\s{0,2}` + unitWords + `\b|%|\b)|(?i:true|false)\b)`
)

var (
	defaultThenValue = pattern.Lazy(`(?i:\bdefault(?:s|ing|ed)?(?: value)?(?:\s*[:=]|\s+(?:is set to|is|to|of|it is|this is|will be):?)?|\bby default,? (?:it|this|` + "`[^`]+`" + `) is(?: set to)?)\s*` + valueWords)
	namedDefault     = pattern.Lazy("(?i:\\bdefault (?:value (?:of|for) |for )?(?:the )?)(?:`[^`]+`|[a-z]+(?: [a-z]+){0,2}?)(?: option| field| parameter)? is\\s+" + valueWords)
	chineseDefault   = pattern.Lazy(`(?:默认|缺省)值?(?:\s*[:：]|为|是)\s*` + valueWords + `\s*(?:$|[。，；）)])`)
	// A line that gives a default and nothing else but a remark in brackets.
	labelledDefault = pattern.Lazy(`(?m)^[ \t]*(?:(?i:default(?: value)?)[ \t]*[:=]|@default(?:Value)?|默认值?[:：])[ \t]*` +
		`(` + valueWords + `|[a-z][\w-]*)(?: \([^()\n\x60]*\))?[.。]?[ \t\\]*$`)
	valueThenDefault = pattern.Lazy(`(?:\bis(?: set to)? |\()` + valueWords + ` by default\b`)
	// What follows a value and makes it conditional, or only part of the value.
	qualifier = pattern.Lazy(`^\s*(?:[,(]\s*)?(?:(?i:if|when|unless|on|in|for|or|and|but|except|otherwise|with|plus|times|per|since|until|as of)\b|[*×]\s*\w|[*+/×x^-]\s*[\d` + "`" + `])|^[\w:/]|^\.\w`)
	// A second value: more digits, as in "10 000", or one in brackets, as in "`1` (fallback: `8`)".
	otherValue = pattern.Lazy(`^ \d|^\s*\([^()]*\x60(?i:[\d"']|true|false)`)
	// A value that directly follows the word is a statement only if its clause ends there.
	clauseEnd = pattern.Lazy(`^\s*(?:$|[.,;)\]])`)
	quantity  = pattern.Lazy(`^(-?\d[\d,_]*(?:\.\d+)?)\s{0,2}(` + unitWords + `|%)?$`)
)

// Default finds the one default that running text states, as in "defaults to 30s"
// or "(default: `info`)". It reports false if there is none, or more than one,
// or if it holds only under some condition.
func Default(text string) (Stated, bool) {
	if !slices.ContainsFunc([]string{"efault", "EFAULT", "默认", "缺省"}, func(word string) bool { return strings.Contains(text, word) }) {
		return Stated{}, false
	}
	if lines := labelledDefault().FindAllStringSubmatchIndex(text, -1); len(lines) == 1 {
		stated := statedAt(text, lines[0])
		stated.Labelled = true
		return stated, true
	}
	// Each is replaced by as many bytes, so that the offsets hold.
	text = strings.NewReplacer("\n", " ", "\u00a0", "  ").Replace(text)
	if matches := chineseDefault().FindAllStringSubmatchIndex(text, -1); len(matches) == 1 {
		return statedAt(text, matches[0]), true
	}
	matches := namedDefault().FindAllStringSubmatchIndex(text, -1)
	if len(matches) == 0 {
		matches = slices.Concat(defaultThenValue().FindAllStringSubmatchIndex(text, -1), valueThenDefault().FindAllStringSubmatchIndex(text, -1))
	}
	if len(matches) != 1 {
		return Stated{}, false
	}
	at := matches[0]
	lead, rest := strings.ToLower(text[at[0]:at[2]]), text[at[1]:]
	isUnfinished := strings.TrimSpace(lead) == "default" && !clauseEnd().MatchString(rest)
	if isUnfinished || qualifier().MatchString(rest) || otherValue().MatchString(rest) {
		return Stated{}, false
	}
	stated := statedAt(text, at)
	// In "defaults to `30` seconds", the unit stands outside.
	next, _, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	if unit := strings.TrimRight(next, ".,;)"); stated.Code && quantity().MatchString(stated.Text+unit) {
		stated.Text = strings.TrimSpace(stated.Text + " " + unit)
	}
	return stated, true
}

// statedAt returns the value in the first group of a match.
func statedAt(text string, match []int) Stated {
	value := text[match[2]:match[3]]
	return Stated{Text: strings.Trim(value, "`"), Offset: match[2], Code: value[0] == '`'}
}

// Cell reads a table's cell that holds a default and nothing else.
func Cell(text string) (Stated, bool) {
	text = strings.TrimSpace(text)
	value := strings.Trim(text, "`")
	if value == "" || strings.Contains(value, "`") {
		return Stated{}, false
	}
	return Stated{Text: value, Code: value != text}, true
}

// Literal returns a value that source code gives as text, such as a flag's default.
func Literal(text string) lang.Value {
	if flag, err := strconv.ParseBool(text); err == nil && len(text) > 1 {
		return lang.Value{Kind: lang.Bool, Text: strconv.FormatBool(flag)}
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return lang.Value{Kind: lang.Number, Number: number}
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return lang.Value{Kind: lang.Duration, Number: duration.Seconds()}
	}
	return lang.Value{Kind: lang.String, Text: text}
}

// Contradicts reports whether the statement is surely not the actual value, in any
// unit in which either may be meant. Zero, empty and null values contradict
// nothing, as code uses them for "work it out later".
func (s Stated) Contradicts(actual lang.Value) bool {
	if actual.Kind == lang.String {
		actual = Literal(actual.Text)
	}
	text := strings.Trim(s.Text, `"'`)
	switch actual.Kind {
	case lang.Bool:
		return Literal(text).Kind == lang.Bool && !strings.EqualFold(text, actual.Text)
	case lang.Number, lang.Duration:
		readings := readings(text, actual.Kind)
		return actual.Number > 0 && len(readings) > 0 && !slices.ContainsFunc(readings, func(n float64) bool { return near(n, actual.Number) })
	case lang.String:
		return actual.Text != "" && s.isString() && !sameString(text, actual.Text)
	}
	return false
}

// Differs is [Stated.Contradicts] for a statement that was folded as code.
func Differs(stated, actual lang.Value) bool {
	return Stated{Text: Show(stated), Code: true}.Contradicts(actual)
}

// Show writes a value for a reader.
func Show(v lang.Value) string {
	switch v.Kind {
	case lang.Number:
		return strconv.FormatFloat(v.Number, 'f', -1, 64)
	case lang.Duration:
		text := time.Duration(math.Round(v.Number * float64(time.Second))).String()
		return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
	case lang.String:
		return `"` + v.Text + `"`
	case lang.Bool:
		return v.Text
	}
	return "null"
}

var plainWord = pattern.Lazy(`^[a-z/:.][a-z0-9/:_.-]*$`)

// isString tells a string from the name of a constant or from a description.
func (s Stated) isString() bool {
	if len(s.Text) >= 2 && strings.ContainsAny(s.Text[:1], `"'`) {
		inner := s.Text[1 : len(s.Text)-1]
		return inner != "" && s.Text[0] == s.Text[len(s.Text)-1] && !strings.ContainsAny(inner, `"'<{$~\…`)
	}
	return s.Code && plainWord().MatchString(s.Text) && !slices.Contains([]string{"nil", "null", "none", "undefined", "true", "false"}, s.Text)
}

func sameString(a, b string) bool {
	normal := func(s string) string {
		s = strings.ToLower(strings.Join(strings.Fields(s), ""))
		s = strings.ReplaceAll(strings.Trim(s, "`"), "localhost", "127.0.0.1")
		return strings.TrimRight(strings.TrimLeft(strings.TrimPrefix(s, "./"), "/"), "/.:!…")
	}
	words := func(s string) []string { return slices.Sorted(strings.FieldsSeq(s)) }
	return normal(a) == normal(b) || slices.Equal(words(a), words(b))
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

// readings lists the numbers that text may stand for in code that holds a value of the kind.
func readings(text string, kind lang.ValueKind) []float64 {
	timeUnits := []float64{1e-9, 1e-6, 1e-3, 1, 60, 3600, 86400}
	number, unit, ok := splitQuantity(text)
	var all []float64
	switch seconds, size := secondsIn(unit), strings.IndexAny("bkmg", unit[:min(1, len(unit))]); {
	case !ok:
	case unit == "" && kind == lang.Duration:
		for _, scale := range timeUnits {
			all = append(all, number*scale)
		}
	case unit == "" || unit == "%":
		all = []float64{number, number / math.Pow(100, float64(len(unit)))}
	case seconds > 0 && kind == lang.Duration:
		all = []float64{number * seconds}
	case seconds > 0:
		for _, scale := range timeUnits {
			all = append(all, number*seconds/scale)
		}
		if unit == "m" { // or millions
			all = append(all, number*1e6, number*(1<<20))
		}
	case kind == lang.Number:
		for power := range size + 1 {
			all = append(all, number*math.Pow(1000, float64(power)), number*math.Pow(1024, float64(power)))
		}
	}
	return all
}

func splitQuantity(text string) (number float64, unit string, ok bool) {
	if match := quantity().FindStringSubmatch(text); match != nil && (len(text) < 2 || text[0] != '0' || text[1] == '.') {
		number, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(match[1]), 64)
		return number, strings.ToLower(match[2]), err == nil
	}
	duration, err := time.ParseDuration(text)
	return duration.Seconds(), "s", err == nil
}

// secondsIn returns the length of a unit of time, or zero for any other unit.
func secondsIn(unit string) float64 {
	if unit == "m" {
		return 60
	}
	for _, known := range []struct {
		prefix  string
		seconds float64
	}{
		{"n", 1e-9}, {"u", 1e-6}, {"µ", 1e-6}, {"micro", 1e-6}, {"ms", 1e-3}, {"milli", 1e-3},
		{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400},
	} {
		if strings.HasPrefix(unit, known.prefix) {
			return known.seconds
		}
	}
	return 0
}
