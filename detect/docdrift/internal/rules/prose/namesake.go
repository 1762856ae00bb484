package prose

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
)

// How many other names must fail to show a namesake: a few if none holds, and else many.
const (
	minFailedAlone = 3
	minFailedAmong = 20
)

// meansNamesake reports whether most other names that the documents write after the qualifier, in text
// and examples, are missing too. They then mean another library's type, or a package that a tool generates.
func (r *reader) meansNamesake(qualifier string, owners []symbol, name string) bool {
	others := map[string]bool{}
	for _, page := range r.page.PagesWith(qualifier) {
		for text := range product.Texts(page.Document().Blocks) {
			for _, at := range source.Offsets(text.Text, qualifier) {
				others[nameAfter(text.Text[at+len(qualifier):])] = true
			}
		}
	}
	held, failed := 0, 0
	for other := range others {
		switch {
		case other == "", other == name:
		case slices.ContainsFunc(owners, func(o symbol) bool { return len(o.member(other)) > 0 }):
			held++
		case isExported(other) == isExported(name) && (isCompound(other) || len(other) > maxEnding):
			failed++ // a name of another style ends that of a file or a host
		}
	}
	return held == 0 && failed >= minFailedAlone || failed > held && failed >= minFailedAmong
}

// nameAfter returns the name after the separator with which the text begins, or "".
func nameAfter(text string) string {
	rest, ok := strings.CutPrefix(text, ".")
	if !ok {
		rest, ok = strings.CutPrefix(text, "::")
	}
	end := 0
	for ok && end < len(rest) && source.IsWordByte(rest[end]) {
		end++
	}
	return rest[:end]
}
