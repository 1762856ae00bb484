package product

import (
	"strings"

	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
)

// MayBeAnothers reports whether a default that was found away from an option's declaration
// may be that of a namesake: its value is the name itself, or some line of the product's code
// gives the name the stated value.
func MayBeAnothers(x *index.Index, option *lang.Symbol, found lang.Default, stated string) bool {
	// A script may fall back to one value or another, as its other options are set.
	isFallback := option.Language.IsScript() && found.Line != option.Line && found.Value.Kind == lang.String
	if found.Path == option.Path && !isFallback {
		return false
	}
	if found.Value.Text == option.Name {
		return true
	}
	value := strings.Trim(withoutSpaces(stated), `"'`)
	for _, f := range Code(x, ".") {
		if !source.CodeContains(f, " "+option.Name+" ") {
			continue
		}
		for line := range dynamic.LinesWith(f.LinesWith(option.Name), option.Name) {
			_, after, _ := strings.Cut(withoutSpaces(string(line)), option.Name)
			isType := strings.HasPrefix(after, "?:")
			if !isType && len(source.Offsets(after, value)) > 0 {
				return true
			}
		}
	}
	return false
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
