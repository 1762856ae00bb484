package gocode

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/modules"
	"audit/internal/pattern"
)

var (
	majorLabel   = pattern.Lazy(`^\s*//\W*(?:\w+ )?[vV](\d+)\b`)
	majorMention = pattern.Lazy(`(?:^|[\s(/_-])[vV](\d+)\b`)
)

// showsOlderMajor reports whether a fault stands under a label such as "// v2" or
// "### v2 router", when go.mod says that the module is past that version.
func (p *page) showsOlderMajor(fault claim.Fault) bool {
	m, _ := modules.Of(p.x).GoModuleOf(path.Dir(p.File.Path))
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
	at := doc.At(fault.Line)
	for line := fault.Line; line > doc.Blocks[at].Line; line-- {
		if match := majorLabel().FindStringSubmatch(p.File.Lines(line, line)); match != nil {
			return older(match)
		}
	}
	var labels []string
	if at > 0 && len(doc.Blocks[at-1].Text) < 40 {
		labels = append(labels, doc.Blocks[at-1].Text)
	}
	for _, heading := range doc.Trail(fault.Line) {
		labels = append(labels, heading.Text)
	}
	for _, label := range append(labels, p.File.Path) {
		if matches := majorMention().FindAllStringSubmatch(label, -1); matches != nil {
			return !slices.ContainsFunc(matches, func(match []string) bool { return !older(match) })
		}
	}
	return false
}
