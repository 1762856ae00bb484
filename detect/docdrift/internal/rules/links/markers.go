package links

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
)

// toolAt returns the name of the tool that keeps the line between its markers, as in
// <!-- cargo-rdme start --> and <!-- cargo-rdme end -->. It is in lower case, or empty.
func (v *visit) toolAt(line int) string {
	var open []string
	for _, c := range v.Document().Comments {
		tool, opens := markerOf(c.Text)
		switch {
		case tool == "":
		case c.Line > line && !opens && slices.Contains(open, tool):
			return tool
		case c.Line > line:
		case opens:
			open = append(open, tool)
		default:
			open = slices.DeleteFunc(open, func(other string) bool { return other == tool })
		}
	}
	return ""
}

// markerOf reads a comment that starts or ends a passage.
func markerOf(comment string) (tool string, opens bool) {
	const maxName = 4 // words
	words := claim.Words(comment)
	at := slices.IndexFunc(words, func(word string) bool { return word == "start" || word == "begin" || word == "end" })
	// A formatter's or a linter's markers enclose what people write.
	if at < 0 || at > maxName || slices.Contains(words, "ignore") {
		return "", false
	}
	name := words[:at]
	if at == 0 {
		name = words[1:min(len(words), 1+maxName)]
	}
	return strings.Join(name, " "), words[at] != "end"
}

// namesItem reports whether a tool has copied the link from a doc comment, where a bare name is a declaration's.
func (v *visit) namesItem(line int, name string) bool {
	isBare := !strings.ContainsAny(name, "./") || strings.HasSuffix(name, ".html") && !strings.Contains(name, "/")
	return isBare && v.toolAt(line) != ""
}
