package pipeline

import (
	"cmp"
	"maps"
	"slices"

	"audit/detect"
	"audit/internal/glob"
	"audit/ledger"
	"audit/report"
)

// ruleOff is the level of a rule that yields nothing.
const ruleOff = "off"

// policy is what a team has decided to look for and to block on: the top of the
// settings, and then each override. Of the layers that cover a file, the last wins.
type policy []layer

type layer struct {
	paths    glob.Set // empty for the top, which covers every file
	failOn   string
	families map[string]section
	rules    map[string]string // ruleOff or a severity
}

// section is what a layer says of one family. Zero values leave the matter to other layers.
type section struct {
	enabled *bool
	failOn  string
	exclude glob.Set
	numbers map[string]int
	choices map[string]string
}

// at returns the layers that cover the file.
func (p policy) at(name string) policy {
	if len(p) == 1 {
		return p
	}
	return slices.DeleteFunc(slices.Clone(p), func(l layer) bool { return len(l.paths) > 0 && !l.paths.Covers(name) })
}

// runs reports whether the family is enabled for any file.
func (p policy) runs(family string) bool {
	return p[0].families[family].enabled == nil || slices.ContainsFunc(p, func(l layer) bool {
		enabled := l.families[family].enabled
		return enabled != nil && *enabled
	})
}

// exclusion returns the test of whether a file yields none of the family's
// findings, or nil if all may. A family that is forced counts as enabled at the top.
func (p policy) exclusion(family string, forced bool) func(name string) bool {
	narrows := func(l layer) bool { return l.families[family].enabled != nil || len(l.families[family].exclude) > 0 }
	if !slices.ContainsFunc(p, narrows) {
		return nil
	}
	return func(name string) bool {
		enabled := true
		for i, l := range p.at(name) {
			s := l.families[family]
			if s.exclude.Covers(name) {
				return true
			}
			if s.enabled != nil && (i > 0 || !forced) {
				enabled = *s.enabled
			}
		}
		return !enabled
	}
}

// input returns a family's input with only the options filled in.
func (p policy) input(family string) detect.Input {
	top := p[0].families[family]
	in := detect.Input{Numbers: top.numbers, Choices: top.choices}
	if slices.ContainsFunc(p[1:], func(l layer) bool { return len(l.families[family].numbers) > 0 }) {
		in.Overrides = func(name string) map[string]int {
			numbers := map[string]int{}
			for _, l := range p.at(name)[1:] {
				maps.Copy(numbers, l.families[family].numbers)
			}
			return numbers
		}
	}
	return in
}

// ruleLevel returns what the settings make of a rule in a file, which may be nothing.
func (p policy) ruleLevel(rule, name string) string {
	level := ""
	for _, l := range p.at(name) {
		level = cmp.Or(l.rules[rule], level)
	}
	return level
}

// FailLevel returns the severity from which a family's finding in a file fails a
// run. The flag, if it was given, beats the family's failOn, which beats audit's.
func (w *Workspace) FailLevel(flag, family, name string) string {
	var own, general string
	for _, l := range w.policy.at(name) {
		own, general = cmp.Or(l.families[family].failOn, own), cmp.Or(l.failOn, general)
	}
	return cmp.Or(flag, own, general)
}

// Fails reports whether the finding fails a run with this --fail-on, which may be empty.
func (w *Workspace) Fails(flag string, f *ledger.Finding) bool {
	return f.Pending() && report.Fails(f.Severity, w.FailLevel(flag, f.Family, f.Locations[0].Path))
}

// silence takes out of an outcome what the settings turn off. Such findings are left
// unjudged rather than dropped, so that their ledger entries stay as they are.
func (p policy) silence(o *outcome, excluded func(name string) bool) {
	silent := func(rule, name string) bool {
		return excluded != nil && excluded(name) || p.ruleLevel(rule, name) == ruleOff
	}
	for i := range o.findings {
		if f := &o.findings[i]; silent(f.Rule, f.Locations[0].Path) {
			f.JudgedBy, f.Actionable = "", false
			f.Seed.Review = detect.Proved // so that no model is paid to judge it
		}
	}
	o.Claims = slices.DeleteFunc(slices.Clone(o.Claims), func(c detect.Claim) bool { return silent(c.Rule, c.At.Path) })
	if examined := o.examined; examined != nil {
		o.examined = func(e *ledger.Entry) bool { return !silent(e.Rule, e.Places[0].Path) && examined(e) }
	}
}

// regrade gives findings the severities that the settings give their rules.
func (p policy) regrade(findings []ledger.Finding) {
	for i := range findings {
		f := &findings[i]
		if f.Was != nil && f.Severity == detect.Low {
			continue // growth within the tolerance must not come to block
		}
		if severity := detect.Severity(p.ruleLevel(f.Rule, f.Locations[0].Path)); severity.Rank() > 0 {
			f.Severity = severity
		}
	}
}
