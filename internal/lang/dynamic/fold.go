package dynamic

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"audit/internal/lang"
	"audit/internal/syntax/tree"
)

// Fold evaluates a Python or JavaScript constant expression. It asks other for
// the value of all that is neither literal nor arithmetic, and returns nil if unknown.
func Fold(n tree.Node, other func(tree.Node) *lang.Value) *lang.Value {
	switch n.Kind() {
	case "true", "false":
		return &lang.Value{Kind: lang.Bool, Text: n.Kind()}
	case "none", "null", "undefined":
		return &lang.Value{Kind: lang.Null}
	case "integer", "float", "number":
		return number(n.Text())
	case "string", "template_string":
		return text(n)
	case "parenthesized_expression", "as_expression", "satisfies_expression":
		return Fold(n.FirstNamed(), other)
	case "unary_operator", "unary_expression":
		return arithmetic(&lang.Value{Kind: lang.Number}, n.Field("operator").Text(), Fold(n.Field("argument"), other))
	case "binary_operator", "binary_expression":
		return arithmetic(Fold(n.Field("left"), other), n.Field("operator").Text(), Fold(n.Field("right"), other))
	}
	return other(n)
}

// Known turns the result of [Fold] into that of [lang.Resolver.Fold].
func Known(v *lang.Value) (lang.Value, bool) {
	return *cmp.Or(v, &lang.Value{}), v != nil
}

func number(literal string) *lang.Value {
	if whole, err := strconv.ParseInt(literal, 0, 64); err == nil {
		return &lang.Value{Kind: lang.Number, Number: float64(whole)}
	}
	if fraction, err := strconv.ParseFloat(strings.ReplaceAll(literal, "_", ""), 64); err == nil {
		return &lang.Value{Kind: lang.Number, Number: fraction}
	}
	return nil
}

func text(n tree.Node) *lang.Value {
	var content strings.Builder
	for part := range n.NamedChildren() {
		if part.Is("interpolation", "template_substitution") {
			return nil
		}
		if !part.Is("string_start", "string_end") {
			content.WriteString(part.Text())
		}
	}
	value := &lang.Value{Kind: lang.String, Text: content.String()}
	if unescaped, err := strconv.Unquote(`"` + value.Text + `"`); err == nil && !strings.HasPrefix(n.Text(), "r") {
		value.Text = unescaped
	}
	return value
}

func arithmetic(a *lang.Value, operator string, b *lang.Value) *lang.Value {
	switch {
	case a == nil || b == nil || a.Kind != b.Kind:
		return nil
	case a.Kind == lang.String && operator == "+" && len(a.Text) < 1<<12:
		return &lang.Value{Kind: lang.String, Text: a.Text + b.Text}
	case a.Kind != lang.Number:
		return nil
	}
	x, y := a.Number, b.Number
	result, ok := map[string]float64{
		"+": x + y, "-": x - y, "*": x * y, "/": x / y, "//": math.Floor(x / y), "**": math.Pow(x, y), "<<": x * math.Pow(2, y),
	}[operator]
	if !ok || math.IsNaN(result) || math.IsInf(result, 0) {
		return nil
	}
	return &lang.Value{Kind: lang.Number, Number: result}
}
