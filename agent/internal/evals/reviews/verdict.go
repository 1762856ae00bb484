package reviews

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/internal/inert"
	"audit/internal/llm"
	"audit/internal/lookup"
	"audit/internal/phrase"
	"audit/internal/syntax"
)

// verdict is a review, once checked.
type verdict struct {
	Scope    string `json:"-"`
	Summary  string
	Findings []finding // worst first
	Dropped  []string  `json:"-"` // why each of the others does not stand
}

type finding struct {
	Severity, Title, Path, Quote string
	Problem, Exploit, Fix        string
	Line                         int
	Removed                      bool `json:"-"` // the quote is of what the change took out
}

func (f finding) rank() int {
	return slices.Index([]string{"critical", "high", "medium", "low"}, f.Severity)
}

// Place says where the quote is.
func (f finding) Place() string {
	if f.Removed {
		return fmt.Sprintf("%s:%d (before the change)", f.Path, f.Line)
	}
	return fmt.Sprintf("%s:%d", f.Path, f.Line)
}

// check reads the model's answer, and keeps the findings that hold up.
func (s *subject) check(answer string, exploits bool) (*verdict, error) {
	v := &verdict{Scope: s.scope}
	if json.Unmarshal([]byte(llm.Object(answer)), v) != nil || v.Findings == nil {
		return nil, errors.New("the answer is not the JSON object that was asked for")
	}
	claimed := v.Findings
	v.Findings = nil
	for _, f := range claimed {
		f.Severity = strings.ToLower(strings.TrimSpace(f.Severity))
		if err := cmp.Or(s.locate(&f), f.complete(exploits)); err != nil {
			v.Dropped = append(v.Dropped, fmt.Sprintf("%.120q: %v", f.Title, err))
		} else {
			v.Findings = append(v.Findings, f)
		}
	}
	slices.SortStableFunc(v.Findings, func(a, b finding) int {
		return cmp.Or(a.rank()-b.rank(), strings.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return v, nil
}

func (f finding) complete(exploits bool) error {
	switch {
	case f.rank() < 0:
		return errors.New("its severity is not critical, high, medium or low")
	case f.Title == "" || f.Fix == "":
		return errors.New("it lacks a title or a fix")
	case exploits && f.Exploit == "":
		return errors.New("it lacks an exploit")
	}
	return nil
}

// locate sets the line from where the quote really is. The model's own number only chooses among repeats.
func (s *subject) locate(f *finding) error {
	rel, raw, _ := s.agent.Files.Read(f.Path)
	f.Path = cmp.Or(rel, f.Path)
	now, _ := syntax.Decode(raw)
	for side, text := range []string{string(now), s.before[f.Path]} {
		lines := strings.SplitAfter(s.agent.Redact(text), "\n") // as the model saw it
		for _, skipped := range []int{min(max(f.Line-1, 0), len(lines)), 0} {
			if line := lookup.Find(strings.Join(lines[skipped:], ""), f.Quote); line > 0 {
				f.Line, f.Removed = skipped+line, side > 0
				return nil
			}
		}
	}
	return fmt.Errorf("its quote is not in %.120s", f.Path)
}

func objection(v *verdict, err error) string {
	switch {
	case err != nil:
		return err.Error() + ". Answer again, with only that object."
	case len(v.Dropped) > 0:
		return "these findings do not hold. Correct or leave out each, and give the whole object again.\n" + inert.Data("findings", strings.Join(v.Dropped, "\n"))
	}
	return ""
}

func (v *verdict) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Review of %s: %s. %s\n", v.Scope, phrase.Count(len(v.Findings), "finding"), v.Summary)
	for _, f := range v.Findings {
		fmt.Fprintf(&out, "\n%s  %s  %s\n", f.Severity, f.Place(), inert.Line(f.Title))
		for _, part := range [][2]string{{"> ", f.Quote}, {"", f.Problem}, {"Exploit: ", f.Exploit}, {"Fix: ", f.Fix}} {
			if part[1] != "" {
				fmt.Fprintf(&out, "  %s%s\n", part[0], strings.ReplaceAll(strings.TrimSpace(part[1]), "\n", "\n    "))
			}
		}
	}
	for _, why := range v.Dropped {
		fmt.Fprintf(&out, "\nLeft out %s", why)
	}
	return out.String()
}
