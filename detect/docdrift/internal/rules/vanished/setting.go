package vanished

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	// A string that is all of a value, as in name = "max_age". One in a list may only export a symbol.
	assignedString = pattern.Lazy(`^\s*\w+ *= *["'][\w.-]+["'][,;]?\s*$`)
	topAssignment  = pattern.Lazy(`(?m)^(\w+) *=[^=]`)
	derivedClass   = pattern.Lazy(`^\s*class \w+\((.+)\):`)
)

// keysAmong returns, by name, the sites at which the program spells out a key.
func keysAmong(sites []site) map[string]site {
	keys := map[string]site{}
	for _, s := range sites {
		isKey := s.sort == spelled || s.sort == quoted && assignedString().MatchString(s.file.Lines(s.line, s.line))
		if known, ok := keys[s.name]; isKey && (!ok || s.sort < known.sort) {
			keys[s.name] = s
		}
	}
	return keys
}

// isSetting reports whether the mention means a key that the program read as text, although an example on the
// page declares the name. That example is then a configuration file written as code, or copies the key's value.
func isSetting(page *claim.Page, m mention) bool {
	c := changeOf(page.Repository)
	key, ok := c.keys[m.Text]
	if !ok {
		key = c.suspects[m.Text]
	}
	if key.sort < spelled {
		return false
	}
	isInSpan := func(other mention) bool { return other.Text == m.Text && other.inCode && !other.inExample }
	return m.inData && m.isKey() || slices.ContainsFunc(claim.Once(page, mentionsOf), isInSpan) ||
		slices.ContainsFunc(page.Document().Blocks, func(b document.Block) bool { return b.Kind == document.Code && configures(b.Text, key) })
}

// configures reports whether an example assigns the key, and is mostly made of others that the same file spells out.
func configures(example string, key site) bool {
	const fewestSiblings = 2
	var names []string
	for _, match := range topAssignment().FindAllStringSubmatch(example, -1) {
		names = append(names, match[1])
	}
	if !slices.Contains(names, key.name) {
		return false
	}
	code := string(key.file.Text())
	others := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == key.name })
	siblings := 0
	for _, name := range others {
		if strings.Contains(code, `"`+name+`"`) || strings.Contains(code, "'"+name+"'") {
			siblings++
		}
	}
	return siblings >= fewestSiblings && 2*siblings > len(others)
}

// isInherited reports whether a member of a class is one that the page sets in its subclass of one of the repository's.
func isInherited(page *claim.Page, was site) bool {
	if was.sort != public || indentOf(was.file.Lines(was.line, was.line)) == 0 {
		return false
	}
	return slices.ContainsFunc(claim.Once(page, mentionsOf), func(m mention) bool {
		return m.Text == was.name && slices.ContainsFunc(m.bases(), examples.ViewOf(page).Ours)
	})
}

// bases returns the names of the bases of the Python class in whose body the mention opens a statement.
func (m mention) bases() []string {
	if !m.inExample || strings.TrimSpace(m.lead) != "" {
		return nil
	}
	for _, line := range slices.Backward(strings.Split(m.above, "\n")) {
		if strings.TrimSpace(line) == "" || indentOf(line) >= len(m.lead) {
			continue
		}
		if match := derivedClass().FindStringSubmatch(line); match != nil {
			return slices.Collect(source.Split(match[1]))
		}
		break
	}
	return nil
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
