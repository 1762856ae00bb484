package main

import (
	"testing"

	"audit/internal/app/pipeline"
)

// The settings and `audit explain` know a rule by its name alone.
func TestRuleNamesAreDistinct(t *testing.T) {
	families := map[string]string{}
	for _, family := range pipeline.Families() {
		for _, rule := range family.Rules {
			if other, taken := families[rule.Name]; taken {
				t.Errorf("%s and %s both have a rule %s", other, family.Name, rule.Name)
			}
			families[rule.Name] = family.Name
		}
	}
}
