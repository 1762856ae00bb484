// Package literal folds constant expressions, for every language that has a resolver.
package literal

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Limits on one fold, since constants may refer to each other in a circle, or double at each step.
const (
	maxSteps  = 500
	maxLength = 4 << 10 // of an expression or a string; anything longer is data
)

// Constant is what a name stands for. The zero Constant is unknown.
type Constant struct {
	Expr   string
	Type   string // as declared, if it is
	Scope  Scope  // where Expr is written
	IsType bool   // the name is a type, so that to call it converts a value
}

// Scope says what a name, which may be qualified, stands for.
type Scope func(name string) Constant

// Of evaluates literals, arithmetic, durations, and wrappers such as Some(x). It asks
// constant, which may be nil, for the expression that a name stands for, or "".
func Of(language syntax.Language, expr string, constant func(name string) string) (lang.Value, bool) {
	var scope Scope
	if constant != nil {
		scope = func(name string) Constant { return Constant{Expr: constant(name), Scope: scope} }
	}
	return Constant{Expr: expr, Scope: scope}.Fold(language)
}

// Fold evaluates the constant. It reports false if the value cannot be known.
func (c Constant) Fold(language syntax.Language) (lang.Value, bool) {
	steps := maxSteps
	v := c.fold(language, &steps)
	if !v.known || math.IsNaN(v.Number) || math.IsInf(v.Number, 0) {
		return lang.Value{}, false
	}
	if v.Kind == lang.Duration {
		v.Number /= second
	}
	return v.Value, true
}

// value is a constant on its way. A duration is in nanoseconds, so that arithmetic on it is exact.
type value struct {
	lang.Value
	known    bool
	fraction bool // it has a floating-point type, so division keeps the remainder
}

func number(n float64) value {
	return value{Value: lang.Value{Kind: lang.Number, Number: n}, known: true}
}

func duration(n float64) value {
	return value{Value: lang.Value{Kind: lang.Duration, Number: n}, known: true}
}

func text(s string) value {
	return value{Value: lang.Value{Kind: lang.String, Text: s}, known: len(s) <= maxLength}
}

func (v value) numeric() bool { return v.known && (v.Kind == lang.Number || v.Kind == lang.Duration) }

// as converts v to a type.
func (v value) as(typ string) value {
	switch {
	case !v.numeric():
	case typ == "time.Duration":
		v.Kind = lang.Duration
	case strings.HasPrefix(typ, "float"), typ == "f32", typ == "f64", typ == "double":
		v.Kind, v.fraction = lang.Number, true
	case strings.HasPrefix(typ, "int"), strings.HasPrefix(typ, "uint"):
		v = number(math.Trunc(v.Number))
	}
	return v
}

type folder struct {
	*tokens.List
	language syntax.Language
	scope    Scope
	steps    *int
}

func (c Constant) fold(language syntax.Language, steps *int) value {
	if c.Expr == "" || len(c.Expr) > maxLength {
		return value{}
	}
	if language.IsScript() {
		language = syntax.TypeScript // which has no JSX to mistake a shift for
	}
	f := folder{tokens.Of(language, []byte(c.Expr)), language, c.Scope, steps}
	return f.expression(f.All()).as(c.Type)
}

// precedence lists the binary operators, loosest first. A ">" stands for ">>", which is two tokens.
func (f folder) precedence() [][]string {
	if f.language == syntax.Go {
		return [][]string{{"+", "-", "|"}, {"*", "/", "<<", ">"}}
	}
	return [][]string{{"|"}, {"<<", ">"}, {"+", "-"}, {"*", "/", "//"}}
}

func (f folder) expression(s tokens.Span) value {
	*f.steps--
	if *f.steps < 0 || s.Empty() {
		return value{}
	}
	for _, operators := range f.precedence() {
		at := f.lastOperator(s, operators)
		if at < 0 {
			continue
		}
		operator, right := f.Text(at), at+1
		if f.Reads(at, ">", ">") {
			operator, right = ">>", at+2
		}
		return f.combine(f.between(s.Start, at), operator, f.between(right, s.End))
	}
	if f.Is(s.Start, "-", "+") {
		return f.combine(number(0), f.Text(s.Start), f.between(s.Start+1, s.End))
	}
	if at := f.Find(s, "**"); at < s.End {
		return f.combine(f.between(s.Start, at), "**", f.between(at+1, s.End))
	}
	if at := f.Find(s, "as", "satisfies"); at < s.End {
		return f.between(s.Start, at).as(f.Text(at + 1))
	}
	return f.operand(s)
}

func (f folder) between(start, end int) value {
	return f.expression(tokens.Span{Start: start, End: end})
}

// lastOperator returns the last of the operators that follows an operand, or -1.
func (f folder) lastOperator(s tokens.Span, operators []string) int {
	last := -1
	for i := f.Next(s.Start); i < s.End; i = f.Next(i) {
		if f.Is(i, operators...) && (f.At(i-1).Kind != lex.Punct || f.Nesting(i-1) < 0) {
			last = i
		}
	}
	return last
}

func (f folder) combine(x value, operator string, y value) value {
	if x.known && y.known && x.Kind == lang.String && y.Kind == lang.String && operator == "+" {
		return text(x.Text + y.Text)
	}
	if !x.numeric() || !y.numeric() {
		return value{}
	}
	result := value{Value: lang.Value{Kind: max(x.Kind, y.Kind)}, known: true, fraction: x.fraction || y.fraction}
	switch a, b := x.Number, y.Number; operator {
	case "+":
		result.Number = a + b
	case "-":
		result.Number = a - b
	case "*":
		result.Number = a * b
	case "**":
		result.Number = math.Pow(a, b)
	case "|":
		result.Number = float64(int64(a) | int64(b))
	case "<<":
		result.Number = a * math.Pow(2, b)
	case ">>":
		result.Number = math.Floor(a / math.Pow(2, b))
	case "//":
		result.Number = math.Floor(a / b)
	case "/":
		result.Number = a / b
		if !result.fraction && f.language != syntax.Python && !f.language.IsScript() {
			result.Number = math.Trunc(result.Number)
		}
		if y.Kind == lang.Duration {
			result.Kind = lang.Number
		}
	default:
		return value{}
	}
	return result
}

func (f folder) operand(s tokens.Span) value {
	first := s.Start
	switch {
	case f.Is(first, "(") && f.Next(first) == s.End:
		return f.expression(f.Inside(first))
	case f.At(first).Kind == lex.Number && first+1 == s.End:
		return f.numberIn(f.Text(first))
	case f.IsString(first):
		return f.joinedStrings(s)
	case !f.IsWord(first):
		return value{}
	}
	end := first + 1
	for end+1 < s.End && f.Is(end, ".", "::") && f.IsWord(end+1) {
		end += 2
	}
	name := f.OneLine(tokens.Span{Start: first, End: end})
	if end == s.End {
		return f.named(name)
	}
	if f.Is(end, "(") && f.Next(end) == s.End {
		return f.call(name, end)
	}
	return value{}
}

func (f folder) numberIn(written string) value {
	digits := strings.ToLower(strings.ReplaceAll(written, "_", ""))
	hex := strings.HasPrefix(digits, "0x")
	suffixes := "iulnfd" // u64, 1L, 1n, 1f, 1d
	if hex {
		suffixes = "iuln"
	}
	fraction := !hex && strings.ContainsAny(digits, ".efd")
	if i := strings.IndexAny(digits, suffixes); i >= 0 {
		digits = digits[:i]
	}
	if whole, err := strconv.ParseUint(digits, 0, 64); err == nil && !fraction {
		return number(float64(whole))
	}
	n, err := strconv.ParseFloat(digits, 64)
	return value{Value: lang.Value{Kind: lang.Number, Number: n}, known: err == nil, fraction: fraction}
}

// joinedStrings reads adjacent strings, and Rust's "text".into().
func (f folder) joinedStrings(s tokens.Span) value {
	var joined strings.Builder
	i := s.Start
	for ; i < s.End && f.IsString(i); i++ {
		content, ok := f.content(f.Text(i))
		if !ok {
			return value{}
		}
		joined.WriteString(content)
	}
	if i < s.End && (i+4 != s.End || !f.Is(i+1, conversions()...)) {
		return value{}
	}
	return text(joined.String())
}

func conversions() []string { return []string{"to_string", "to_owned", "into"} }

// content returns what a string literal says, unless that depends on an interpolation.
func (f folder) content(written string) (string, bool) {
	open := strings.IndexAny(written, "\"'`")
	if open < 0 || written[0] == '/' {
		return "", false // a regular expression
	}
	prefix, quoted := strings.ToLower(written[:open]), strings.TrimRight(written[open:], "#")
	quote := quoted[:1]
	if triple := strings.Repeat(quote, 3); len(quoted) >= 6 && strings.HasPrefix(quoted, triple) {
		quote = triple
	}
	inner, closed := strings.CutSuffix(quoted[len(quote):], quote)
	switch {
	case !closed, strings.Contains(prefix, "f") && strings.Contains(inner, "{"):
		return "", false
	case quote == "'" && f.language == syntax.Go:
		return "", false // a rune is a number to the code and a letter to a document
	case strings.Contains(prefix, "r"), quote == "`" && f.language == syntax.Go:
		return inner, true
	}
	if unescaped, err := strconv.Unquote(`"` + strings.ReplaceAll(inner, `\'`, "'") + `"`); err == nil {
		return unescaped, true
	}
	return inner, true
}

func (f folder) named(name string) value {
	switch name {
	case "true", "false", "True", "False", "Boolean.TRUE", "Boolean.FALSE":
		truth := strings.ToLower(strings.TrimPrefix(name, "Boolean."))
		return value{Value: lang.Value{Kind: lang.Bool, Text: truth}, known: true}
	case "nil", "null", "None", "undefined":
		return value{Value: lang.Value{Kind: lang.Null}, known: true}
	}
	if unit, ok := strings.CutPrefix(name, "time."); ok && f.language == syntax.Go && nanosecondsIn(unit) > 0 {
		return duration(nanosecondsIn(unit))
	}
	if f.scope == nil {
		return value{}
	}
	return f.scope(name).fold(f.language, f.steps)
}

// call folds a call of name, whose arguments are in the bracket at open.
func (f folder) call(name string, open int) value {
	arguments := slices.Collect(f.Split(f.Inside(open), ","))
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '.' || c == ':' })
	last := parts[len(parts)-1]
	switch {
	case f.language == syntax.Python && last == "timedelta":
		return f.timedelta(arguments)
	case f.language == syntax.Python && isFieldSpecifier(last):
		return f.fieldDefault(open, arguments)
	case len(arguments) == 0 && len(parts) > 1 && slices.Contains(conversions(), last):
		return f.named(strings.TrimSuffix(name, "."+last))
	case len(arguments) == 0 && f.scope != nil:
		return f.scope(name+"()").fold(f.language, f.steps)
	case len(arguments) != 1:
		return value{}
	}
	argument := f.expression(arguments[0])
	switch {
	case len(parts) > 1 && parts[len(parts)-2] == "Duration":
		unit := nanosecondsIn(strings.TrimPrefix(strings.TrimPrefix(last, "from_"), "of"))
		if unit == 0 {
			return value{}
		}
		return f.combine(argument, "*", duration(unit))
	case f.keepsValue(name):
		return argument.as(name)
	}
	return value{}
}

// keepsValue reports whether a call of name only converts or wraps its argument.
func (f folder) keepsValue(name string) bool {
	switch strings.TrimRight(name, "0123456789") {
	case "Some", "String::from", "PathBuf::from", "Optional.of", "time.Duration", "int", "uint", "float", "byte":
		return true
	}
	return f.scope != nil && f.scope(name).IsType
}

// isFieldSpecifier knows the calls by which dataclasses, attrs, pydantic and their like describe a field.
func isFieldSpecifier(callee string) bool {
	return strings.EqualFold(callee, "field") || callee == "ib" || callee == "attrib"
}

func (f folder) fieldDefault(open int, arguments []tokens.Span) value {
	if given := f.Argument(open, "default"); !given.Empty() || len(arguments) == 0 {
		return f.expression(given)
	}
	return f.expression(arguments[0])
}

func (f folder) timedelta(arguments []tokens.Span) value {
	sum := duration(0)
	for _, argument := range arguments {
		unit := nanosecondsIn(f.Text(argument.Start))
		if unit == 0 || !f.Is(argument.Start+1, "=") {
			return value{}
		}
		sum = f.combine(sum, "+", f.combine(f.between(argument.Start+2, argument.End), "*", duration(unit)))
	}
	return sum
}

const second = 1e9

// nanosecondsIn returns the length of a unit of time, as any of the standard libraries spells it, or 0.
func nanosecondsIn(unit string) float64 {
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "nanosecond", "nano":
		return 1
	case "microsecond", "micro":
		return 1e3
	case "millisecond", "milli":
		return 1e6
	case "second", "sec":
		return second
	case "minute", "min":
		return 60 * second
	case "hour":
		return 3600 * second
	case "day":
		return 86400 * second
	case "week":
		return 7 * 86400 * second
	}
	return 0
}
