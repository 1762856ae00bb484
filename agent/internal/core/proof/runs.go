// Package proof holds the done gate's rules: what a turn's tests show, and what became of
// its findings. They are pure functions of what the turn did.
package proof

import (
	"cmp"
	"slices"
	"strings"

	"audit/agent/internal/core/shell"
	"audit/internal/pattern"
)

// Run is one build or run of tests.
type Run struct {
	shell.Check
	Line      string
	Failed    bool
	Failures  []string // the tests that failed; none if the output does not name them all
	Idle      bool     // it picked tests by name, and there were none
	Edits     int      // how many changes of code the turn had made by then
	Untouched bool     // it had changed no file at all
}

// Runs reads what a command line's outcome says of its checks.
func Runs(line string, checks []shell.Check, output string, failed bool) (runs []Run) {
	failures, complete := failuresIn(output)
	hasTests := slices.ContainsFunc(checks, func(c shell.Check) bool { return c.Tests })
	for _, c := range checks {
		r := Run{Check: c, Line: line}
		switch {
		case failed && hasTests && !c.Tests: // the tests answer for the line, and passing them makes up for it
			continue
		case failed && c.Decisive, c.Tests && len(failures) > 0 && !c.Decisive:
			r.Failed = true
		case !c.Decisive:
			continue
		}
		if r.Failed && complete {
			r.Failures = failures
		}
		if c.Tests && ranNothing(output) {
			// With no test to run at all, the code has still been built.
			r.Idle, r.Tests = c.Filtered(), r.Failed
		}
		runs = append(runs, r)
	}
	return runs
}

var (
	// How Go, pytest, unittest, cargo, TAP, node:test, jest and vitest name a failed test.
	failedTest = pattern.Lazy(`^\s*(?:--- FAIL: (\S+)|(?:FAILED|ERROR) (\S+::\S+)|(?:FAIL|ERROR): (\S+ \(\S+\))|test (\S+) \.\.\. FAILED` +
		`|not ok \d+ - ([^#]+)$|✖ (.+) \([\d.]+m?s\)|● (.+ › .+)|FAIL +(\S+ > .+))`)
	failedPackage = pattern.Lazy(`^FAIL\t(\S+)`)
	// After these, some tests have not run.
	brokeOff = pattern.Lazy(`^panic: |\[(?:build|setup) failed\]|errors? during collection|Test suite failed to run|stopping after \d+ failures|could not compile`)
	noTests  = pattern.Lazy(`no tests to run|\[no test files\]|no tests ran|Ran 0 tests|running 0 tests|No tests? (?:files )?found|[#ℹ] (?:tests|pass) 0\b|\b0 passing|Tests: +\d+ skipped, \d+ total`)
	someTest = pattern.Lazy(`(?m)^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage[^\[\n]*)?$|--- (?:PASS|FAIL)|running [1-9]\d* tests?|\b[1-9]\d* (?:passed|passing)`)
)

func ranNothing(output string) bool {
	return noTests().MatchString(output) && !someTest().MatchString(output)
}

// failuresIn returns the tests that the output names as failed, and whether that is all that went wrong.
func failuresIn(output string) (names []string, complete bool) {
	complete = true
	unplaced := 0 // the first of Go's tests whose package is still to be named
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if brokeOff().MatchString(line) {
			complete = false
		}
		if match := failedTest().FindStringSubmatch(line); match != nil {
			names = append(names, strings.TrimSpace(cmp.Or(match[1:]...)))
		} else if match := failedPackage().FindStringSubmatch(line); match != nil {
			complete = complete && unplaced < len(names)
			for ; unplaced < len(names); unplaced++ {
				names[unplaced] += " in " + match[1]
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), complete
}

// Standing returns the failed runs that no later run has made up for or repeated.
// The project's own check makes up for any.
func Standing(runs []Run, project shell.Check) (standing []Run) {
	for i, r := range runs {
		superseded := slices.ContainsFunc(runs[i+1:], func(later Run) bool {
			whole := len(project.Args) > 0 && later.Covers(project) && (project.Tests || !r.Tests)
			return !later.Idle && (later.Covers(r.Check) || whole)
		})
		if r.Failed && !r.Idle && !superseded {
			standing = append(standing, r)
		}
	}
	return standing
}

// NoWorse reports whether each test that fails in the run failed in an earlier one too.
func (r Run) NoWorse(earlier Run) bool {
	isNew := func(name string) bool { return !slices.Contains(earlier.Failures, name) }
	return len(r.Failures) > 0 && !slices.ContainsFunc(r.Failures, isNew)
}
