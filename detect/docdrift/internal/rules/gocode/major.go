package gocode

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"audit/detect"
	"audit/internal/document"
	"audit/internal/modules"
	"audit/internal/pattern"
)

// OlderMajor is the reason for an example that shows how it was done before.
var OlderMajor = &detect.Reason{
	Name: "older-major",
	Doc:  "The Go example is labelled with a major version below that of go.mod.",
}

var (
	majorLabel   = pattern.Lazy(`^\s*//\W*(?:\w+ )?[vV](\d+)\b`)
	majorMention = pattern.Lazy(`(?:^|[\s(/_-])[vV](\d+)\b`)
)

// showsOlderMajor reports whether a line stands under a label such as "// v2" or
// "### v2 router", when go.mod says that the module is past that version.
func (p *page) showsOlderMajor(at int) bool {
	m, _ := modules.Of(p.Index).GoModuleOf(path.Dir(p.File.Path))
	_, suffix, _ := module.SplitPathVersion(m.Path)
	current, err := strconv.Atoi(strings.TrimLeft(suffix, "/.v"))
	if err != nil {
		return false
	}
	older := func(match []string) bool {
		major, _ := strconv.Atoi(match[1])
		return major < current
	}
	doc := p.Document()
	for _, line := range slices.Backward(linesUpTo(doc, at)) {
		if match := majorLabel().FindStringSubmatch(line); match != nil {
			return older(match)
		}
	}
	var labels []string
	const maxLabel = 40 // a longer paragraph only mentions a version
	if before := doc.At(at) - 1; before >= 0 && len(doc.Blocks[before].Text) < maxLabel {
		labels = append(labels, doc.Blocks[before].Text)
	}
	for _, heading := range doc.Trail(at) {
		labels = append(labels, heading.Text)
	}
	for _, label := range append(labels, p.File.Path) {
		if matches := majorMention().FindAllStringSubmatch(label, -1); matches != nil {
			return !slices.ContainsFunc(matches, func(match []string) bool { return !older(match) })
		}
	}
	return false
}

// linesUpTo returns the lines of the example that holds a line of the page, that one last.
func linesUpTo(doc *document.Document, line int) []string {
	b := &doc.Blocks[max(0, doc.At(line))]
	count := max(0, line-b.TextLine(0)+1)
	lines := strings.SplitN(b.Text, "\n", count+1)
	return lines[:min(count, len(lines))]
}
