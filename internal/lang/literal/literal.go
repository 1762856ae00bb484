// Package literal folds the constant expressions that Rust and Java write alike.
package literal

import (
	"strconv"
	"strings"

	"audit/internal/lang"
	"audit/internal/pattern"
)

var (
	number   = pattern.Lazy(`^(-?\d[\d_]*(?:\.\d+)?)_?(?:[iuf](?:\d+|size)|[lLfFdD])?$`)
	duration = pattern.Lazy(`^(?:\w+(?:::|\.))*Duration(?:::from_|\.of)(\w+)\((.*)\)$`)
	wrapped  = pattern.Lazy(`^(?:Some|String::from)\((.*)\)$|^(".*")\.(?:to_string|to_owned|into)\(\)$`)
)

// Fold evaluates literals, durations and products. It asks constant for the expression
// that a name stands for, which is empty if there is none.
func Fold(expr string, constant func(name string) string) (lang.Value, bool) {
	const maxSteps = 32 // constants may refer to each other in a circle
	f := folder{constant, maxSteps}
	return f.fold(expr)
}

type folder struct {
	constant func(name string) string
	steps    int
}

func (f *folder) fold(expr string) (lang.Value, bool) {
	expr = strings.TrimSpace(expr)
	if f.steps--; f.steps < 0 || expr == "" {
		return lang.Value{}, false
	}
	if match := wrapped().FindStringSubmatch(expr); match != nil {
		return f.fold(match[1] + match[2])
	}
	if match := duration().FindStringSubmatch(expr); match != nil {
		unit := map[string]float64{"millis": 1e-3, "secs": 1, "seconds": 1, "mins": 60, "minutes": 60, "hours": 3600, "days": 86400}[strings.ToLower(match[1])]
		count, ok := f.fold(match[2])
		return lang.Value{Kind: lang.Duration, Number: count.Number * unit}, ok && unit > 0
	}
	if match := number().FindStringSubmatch(expr); match != nil && (len(expr) == 1 || expr[0] != '0' || expr[1] == '.') {
		n, err := strconv.ParseFloat(strings.ReplaceAll(match[1], "_", ""), 64)
		return lang.Value{Kind: lang.Number, Number: n}, err == nil
	}
	switch left, right, product := strings.Cut(expr, "*"); {
	case expr == "true" || expr == "false":
		return lang.Value{Kind: lang.Bool, Text: expr}, true
	case expr == "null" || expr == "None":
		return lang.Value{Kind: lang.Null}, true
	case expr[0] == '"':
		text, err := strconv.Unquote(expr)
		return lang.Value{Kind: lang.String, Text: text}, err == nil
	case product:
		x, okX := f.fold(left)
		y, okY := f.fold(right)
		return lang.Value{Kind: lang.Number, Number: x.Number * y.Number}, okX && okY && x.Kind == lang.Number && y.Kind == lang.Number
	}
	return f.fold(f.constant(expr))
}
