package pipeline

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/internal/config"
	"audit/internal/glob"
)

// readPolicy checks all of the settings, so that a typo is an error whichever families run.
func readPolicy(s config.Settings) (policy, error) {
	top, err := readLayer(s.Sections, false)
	if err != nil {
		return nil, err
	}
	top.failOn = s.FailOn
	layers := policy{top}
	for _, o := range s.Overrides {
		override, err := readLayer(o.Sections, true)
		if err != nil {
			return nil, err
		}
		override.paths, override.failOn = glob.NewSet(o.Paths...), o.FailOn
		layers = append(layers, override)
	}
	return layers, nil
}

func readLayer(sections map[string]config.Node, byPath bool) (l layer, err error) {
	l.families = map[string]section{}
	for _, family := range Families() {
		if node, ok := sections[family.Name]; ok {
			if l.families[family.Name], err = readSection(family, node, byPath); err != nil {
				return l, err
			}
		}
	}
	if node, ok := sections[config.RulesKey]; ok {
		l.rules, err = readRules(node)
	}
	return l, err
}

func readSection(family detect.Family, node config.Node, byPath bool) (section, error) {
	s := section{numbers: map[string]int{}, choices: map[string]string{}}
	options, keys := map[string]detect.Option{}, []string{"enabled", "failOn", "exclude"}
	for _, o := range family.Options {
		options[o.Name], keys = o, append(keys, o.Name)
	}
	members, err := node.Members(keys...)
	for _, m := range members {
		switch o := options[m.Key]; {
		case m.Key == "enabled":
			s.enabled = new(bool)
			*s.enabled, err = m.Bool()
		case m.Key == "failOn":
			s.failOn, err = m.Text(config.FailLevels()...)
		case m.Key == "exclude":
			var globs []string
			globs, err = m.Globs()
			s.exclude = glob.NewSet(globs...)
		case o.Choices != nil && byPath:
			err = m.Errorf("%q cannot differ by path; move it to the %q section at the top", m.Key, family.Name)
		case o.Choices != nil:
			s.choices[m.Key], err = m.Text(o.Choices...)
		case o.AllowsZero:
			s.numbers[m.Key], err = m.Int(0)
		default:
			s.numbers[m.Key], err = m.Int(1)
		}
		if err != nil {
			break
		}
	}
	return s, err
}

func readRules(node config.Node) (map[string]string, error) {
	var names []string
	for _, family := range Families() {
		for _, rule := range family.Rules {
			names = append(names, rule.Name)
		}
	}
	members, err := node.Members()
	if err != nil {
		return nil, err
	}
	levels := map[string]string{}
	for _, m := range members {
		if !slices.Contains(names, m.Key) {
			return nil, unknownRule(m, names)
		}
		levels[m.Key], err = m.Text(ruleOff, string(detect.Low), string(detect.Medium), string(detect.High))
		if err != nil {
			return nil, err
		}
	}
	return levels, nil
}

func unknownRule(m config.Node, names []string) error {
	if slices.Contains(FamilyNames(), m.Key) {
		return m.Errorf(`unknown rule %q; that is a family, which %[1]q: { "enabled": false } turns off`, m.Key)
	}
	if meant := closest(m.Key, names); meant != "" {
		return m.Errorf("unknown rule %q; did you mean %q? `audit rules` lists them", m.Key, meant)
	}
	return m.Errorf("unknown rule %q; `audit rules` lists them", m.Key)
}

// closest returns the name that shares the most pairs of letters with what was typed, if any is close.
func closest(typed string, names []string) string {
	const leastShare = 0.5 // unrelated names share up to a third
	typed = strings.ToLower(typed)
	best, bestShare := "", leastShare
	for _, name := range names {
		shared := 0
		for i := range len(name) - 1 {
			if strings.Contains(typed, name[i:i+2]) {
				shared++
			}
		}
		if share := 2 * float64(shared) / float64(len(name)+len(typed)-2); share > bestShare {
			best, bestShare = name, share
		}
	}
	return best
}
