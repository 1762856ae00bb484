package commands

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
)

// checkDefault compares the default that a passage states with that of the one flag it is about.
func (v *visit) checkDefault(p *program, m mention, all []mention) {
	stated, ok := claim.Default(m.text)
	declared := p.declarations(m.Text)
	if !ok || !isAbout(p, m, all, stated) || slices.ContainsFunc(declared, func(f flag) bool { return f.Default != declared[0].Default }) {
		return
	}
	actual := claim.Literal(declared[0].Default)
	if !stated.Contradicts(actual) {
		return
	}
	v.faults = append(v.faults, claim.Fault{
		Page: v.page, Line: m.first + strings.Count(m.text[:stated.Offset], "\n"), Category: claim.DefaultDrift, Subject: m.Text + " default",
		Summary: fmt.Sprintf("%s defaults to %s, not %s", m.Text, claim.Show(actual), stated.Text),
		Proof:   []claim.Proof{declared[0].proof()},
		Old:     strings.Trim(stated.Text, `"'`), New: strings.Trim(claim.Show(actual), `"`),
	})
}

// isAbout reports whether the statement can only be of this flag: the entry defines it,
// or the sentence names nothing else.
func isAbout(p *program, m mention, all []mention, stated claim.Stated) bool {
	rival := slices.ContainsFunc(all, func(other mention) bool {
		same := slices.ContainsFunc(p.declarations(m.Text), func(f flag) bool { return slices.Contains(f.Names, other.Text) })
		return other.first == m.first && !same && other.Text != m.Text && (m.list == 0 || other.list != 0)
	})
	sentence := m.text[:stated.Offset]
	sentence = sentence[strings.LastIndex(sentence, ". ")+1:]
	spans := strings.Count(sentence, "`") / 2
	if strings.Contains(sentence, m.Text) {
		return !rival && (m.list != 0 || spans == 1)
	}
	return !rival && m.list != 0 && spans == 0
}
