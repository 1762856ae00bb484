package scripttest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A mark ends the line on which a location of an actionable finding starts:
//
//	client.Dial() @want missing-symbol "DialContext"
//
// It gives the category or the rule. Each quoted text must occur in the summary,
// evidence or proposal. A line on which a rule must abstain gives the reason:
//
//	Call `Client.MyMethod`. @abstains placeholder
//
// Marks are removed before the script runs, so they suit any language.
var (
	markPattern   = regexp.MustCompile(` *@(want|abstains) ([a-z-]+)((?: "(?:[^"\\]|\\.)*")*)`)
	quotedPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

type marksKey struct{}

type mark struct {
	file     string // absolute
	line     int
	abstains bool
	category string // or the rule, or the reason
	texts    []string
}

func takeMarks(dir string) (marks []mark, err error) {
	err = filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		if err != nil || !markPattern.Match(text) {
			return err
		}
		for i, line := range strings.Split(string(text), "\n") {
			marks = append(marks, marksOn(name, i+1, line)...)
		}
		return os.WriteFile(name, markPattern.ReplaceAll(text, nil), 0o644)
	})
	return marks, err
}

func marksOn(file string, number int, line string) []mark {
	var marks []mark
	for _, match := range markPattern.FindAllStringSubmatch(line, -1) {
		m := mark{file: file, line: number, abstains: match[1] == "abstains", category: match[2]}
		for _, quoted := range quotedPattern.FindAllString(match[3], -1) {
			text, _ := strconv.Unquote(quoted)
			m.texts = append(m.texts, text)
		}
		marks = append(marks, m)
	}
	return marks
}

type finding struct {
	Category, Rule, Summary, Proposal string
	Evidence                          []string
	Locations                         []struct {
		Path      string
		StartLine int
	}
}

func (f finding) text() string {
	return strings.Join(append([]string{f.Summary, f.Proposal}, f.Evidence...), " | ")
}

// takes reports whether the mark stands at one of f's locations and describes f.
func (f finding) takes(dir string, m mark) bool {
	placed := false
	for _, at := range f.Locations {
		placed = placed || filepath.Join(dir, at.Path) == m.file && at.StartLine == m.line
	}
	return placed && !m.abstains && (m.category == f.Category || m.category == f.Rule) && !slices.ContainsFunc(m.texts, func(text string) bool { return !strings.Contains(f.text(), text) })
}

// expect fails for each finding that no mark describes, and for each mark below
// the current folder that describes no finding.
func expect(ts *testscript.TestScript, _ bool, args []string) {
	if exitCode(ts, ts.Exec("audit", append(args, "--format", "json", "--no-write", "--only-actionable")...)) > 1 {
		ts.Fatalf("audit failed")
	}
	var report struct{ Findings []finding }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))

	dir := ts.MkAbs(".")
	marks, _ := ts.Value(marksKey{}).([]mark)
	var faults []string
	for _, f := range report.Findings {
		if !slices.ContainsFunc(marks, func(m mark) bool { return f.takes(dir, m) }) {
			faults = append(faults, fmt.Sprintf("surplus: %v %s: %s", f.Locations, f.Category, f.text()))
		}
	}
	for _, m := range marks {
		name, below := strings.CutPrefix(m.file, dir+string(filepath.Separator))
		if below && m.abstains {
			faults = append(faults, unexplained(ts, name, m)...)
		} else if below && !slices.ContainsFunc(report.Findings, func(f finding) bool { return f.takes(dir, m) }) {
			faults = append(faults, fmt.Sprintf("missing: %s:%d %s %q", name, m.line, m.category, m.texts))
		}
	}
	if len(faults) > 0 {
		ts.Fatalf("\n%s", strings.Join(faults, "\n"))
	}
}

// unexplained returns a fault unless a rule abstains on the mark's line for the mark's reason.
func unexplained(ts *testscript.TestScript, name string, m mark) []string {
	ts.Check(ts.Exec("audit", "explain", fmt.Sprintf("%s:%d", name, m.line)))
	if said := ts.ReadFile("stdout"); !strings.Contains(said, "("+m.category+")") {
		return []string{fmt.Sprintf("no abstention: %s:%d %s, but\n%s", name, m.line, m.category, said)}
	}
	return nil
}
