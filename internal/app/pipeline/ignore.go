package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/parallel"
	"audit/internal/syntax/ignore"
)

var ignoresFact = index.Fact[[]ignore.Directive]{
	Name:    "ignores",
	Compute: func(f *index.File) ([]ignore.Directive, error) { return ignore.Find(f.Language, f.Text()), nil },
}

// applyIgnores makes the findings that a comment silences not actionable. It
// returns a warning for each of the family's comments that silences none.
func (a *audit) applyIgnores(ctx context.Context, x *index.Index, o *outcome) (warnings []string, err error) {
	names := o.Examined
	if a.req.comparing() { // a family then passes over most findings, so an idle comment means nothing
		names = nil
		for _, f := range o.findings {
			for _, at := range f.Locations {
				names = append(names, at.Path)
			}
		}
	}
	directives, err := directivesIn(ctx, x, names)
	used := map[*ignore.Directive]bool{}
	for i := range o.findings {
		f := &o.findings[i]
		for _, d := range covering(directives, f.Family, f.Locations) {
			used[d] = used[d] || f.JudgedBy != "" || f.Seed.Review == detect.ModelOnly && f.Ruling != nil
			f.Actionable, f.Reason = false, "audit:ignore "+cmp.Or(d.Reason, "with no reason")
			f.Seed.Review = detect.Proved // settled, so that no model is paid to judge it
		}
	}
	for name, all := range directives {
		for i := range all {
			if problem := idle(&all[i], o.family.Name, used); problem != "" && !a.req.comparing() && a.wanted(name) {
				warnings = append(warnings, fmt.Sprintf("%s:%d: audit:ignore %s", name, all[i].Line, problem))
			}
		}
	}
	slices.Sort(warnings)
	return warnings, err
}

func directivesIn(ctx context.Context, x *index.Index, names []string) (map[string][]ignore.Directive, error) {
	found, err := parallel.Map(ctx, names, func(name string) []ignore.Directive {
		if f := x.File(name); f != nil {
			return ignoresFact.Of(f)
		}
		return nil
	})
	directives := map[string][]ignore.Directive{}
	for i, all := range found {
		if len(all) > 0 {
			directives[names[i]] = all
		}
	}
	return directives, err
}

func covering(directives map[string][]ignore.Directive, family string, locations []detect.Location) (found []*ignore.Directive) {
	for _, at := range locations {
		for i, d := range directives[at.Path] {
			if slices.Contains(d.Families, family) && d.From <= at.StartLine && at.StartLine <= d.To {
				found = append(found, &directives[at.Path][i])
			}
		}
	}
	return found
}

func idle(d *ignore.Directive, family string, used map[*ignore.Directive]bool) string {
	if slices.ContainsFunc(d.Families, func(name string) bool { return !slices.Contains(FamilyNames(), name) }) {
		return "must be followed by a family, one of " + strings.Join(FamilyNames(), ", ")
	}
	if slices.Contains(d.Families, family) && !used[d] {
		return family + " silences nothing; remove it, or move it above what it is for"
	}
	return ""
}
