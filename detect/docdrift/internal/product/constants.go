package product

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/pattern"
)

// assignment matches what follows a constant's name where it is defined: perhaps a type, and its value.
var assignment = pattern.Lazy(`^(?::? +[\w.:<>\[\]]+)? *= *([^;,#]+?)\s*(?:$|[;,#]|//)`)

// NamedDefault returns the number in the constant that is named for a setting, as DEFAULT_MAX_RETRIES is for
// max-retries. A setting of one word has many namesakes, so its constant must lie beside its declaration.
func NamedDefault(x *index.Index, name, declaredIn string) (value lang.Value, at claim.Proof, ok bool) {
	for _, constant := range WordsOf(x).folded.Under("default" + Fold(name)) {
		for _, f := range Code(x, ".") {
			isNear := len(claim.Words(name)) > 1 || path.Dir(f.Path) == path.Dir(declaredIn)
			if !isNear || !source.CodeContains(f, " "+constant+" ") {
				continue
			}
			for _, definition := range definitionsIn(f, constant) {
				if definition.value.Kind == lang.Null || ok && definition.value != value {
					return lang.Value{}, claim.Proof{}, false
				}
				line := f.Search(definition.text, 1, lastLine)
				value, at, ok = definition.value, claim.Proof{Path: f.Path, Line: line, Says: "has " + definition.text}, true
			}
		}
	}
	return value, at, ok
}

// lastLine is past the end of any file.
const lastLine = 1 << 30

// definition is a line that gives a constant its value, which is null unless it is a number or a duration.
type definition struct {
	text  string
	value lang.Value
}

func definitionsIn(f *index.File, constant string) []definition {
	var found []definition
	for line := range strings.Lines(string(f.LinesWith(constant))) {
		for _, start := range source.Offsets(line, constant) {
			match := assignment().FindStringSubmatch(line[start+len(constant):])
			if match == nil || strings.HasPrefix(match[1], "=") {
				continue
			}
			value, _ := literal.Of(f.Language, match[1], nil)
			if value.Kind != lang.Number && value.Kind != lang.Duration {
				value = lang.Value{}
			}
			found = append(found, definition{strings.TrimSpace(line), value})
		}
	}
	return found
}

// GivesValue reports whether some line of the product has the setting, in any case convention, and the stated value.
// A default that was found away from the declaration may then be a namesake's.
func GivesValue(x *index.Index, name, stated string) bool {
	for _, word := range WordsOf(x).folded.Under(Fold(name)) {
		gives := func(f *index.File) bool {
			return source.CodeContains(f, " "+word+" ") && len(source.Offsets(string(f.LinesWith(word)), stated)) > 0
		}
		if slices.ContainsFunc(Code(x, "."), gives) {
			return true
		}
	}
	return false
}
