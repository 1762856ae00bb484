package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// Check is a build or a run of tests.
type Check struct {
	Args     []string // from the program that does the work, without any launcher
	Dir      string
	Tests    bool // and not only a build
	Decisive bool // the whole line fails if it does
}

func (c Check) String() string { return strings.Join(c.Args, " ") }

// Checks returns the line's builds and tests, but none that it follows with an edit.
func (s Script) Checks() (checks []Check) {
	for _, p := range s.Parts {
		if c, ok := p.check(); ok {
			c.Dir, c.Decisive = filepath.Clean(p.Dirs[len(p.Dirs)-1]), p.Decisive
			checks = append(checks, c)
		} else if effect := p.Effect(); effect == Writes || effect == Destructive {
			checks = nil
		}
	}
	return checks
}

// OnlyChecks reports whether the line does nothing but build, test, read and print.
func (s Script) OnlyChecks() bool {
	return len(s.Doubts)+len(s.Writes) == 0 && !slices.ContainsFunc(s.Parts, func(p Part) bool {
		_, checks := p.check()
		return !checks && p.Effect() != Reads && p.Effect() != Prints
	})
}

func (p Part) check() (Check, bool) {
	if p.has("--help --version --dry-run --collect-only") || slices.ContainsFunc(p.Args, func(arg string) bool { return among(arg, "-h -n -list") }) {
		return Check{}, false
	}
	// The first operand is a task, or the program that a launcher starts.
	at := 1 + slices.IndexFunc(p.Args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") && !among(arg, "run exec") })
	task := ""
	if at > 0 {
		task, _, _ = strings.Cut(p.Args[at], ":")
	}
	name := strings.TrimRight(p.Name(), "0123456789.")
	runsTasks := among(name, "go cargo npm pnpm yarn bun deno make just mvn mvnw gradle gradlew dotnet swift mix")
	ownScript := strings.ContainsAny(p.Args[0], "./") && !filepath.IsAbs(p.Args[0]) // such as ./run_tests.sh
	switch {
	case among(name, "pytest unittest tox nox jest vitest mocha ctest rspec phpunit"), name == "node" && p.has("--test"),
		runsTasks && (among(task, "test verify") || task == "check" && name != "cargo"):
		return Check{Args: p.Args, Tests: true}, true
	case among(name, "compileall py_compile tsc"), name == "make" && task == "",
		runsTasks && among(task, "build check vet compile package typecheck all"):
		return Check{Args: p.Args}, true
	case among(name, "python uv poetry npx pnpm yarn bundle sh bash node") && at > 0:
		return Part{Args: p.Args[at:]}.check()
	}
	tests := strings.Contains(name, "test") || strings.Contains(name, "check")
	return Check{Args: p.Args, Tests: tests}, ownScript && (tests || strings.Contains(name, "build"))
}

// scope returns the arguments that decide what is checked, and those that pick tests by name.
func (c Check) scope() (operands []string, filters []string) {
	for i := 1; i < len(c.Args); i++ {
		option, _, joined := strings.Cut(c.Args[i], "=")
		switch {
		case among(option, "-run -skip -k -m -t -g -e --grep --filter --tests --deselect --ignore --testNamePattern --test-name-pattern -Dtest"):
			filters = append(filters, c.Args[i])
			if !joined && i+1 < len(c.Args) {
				i++
				filters = append(filters, c.Args[i])
			}
		case option == "-short":
			filters = append(filters, option)
		case among(option, "-count -timeout -parallel") && !joined:
			i++
		case !strings.HasPrefix(option, "-") && option != "run":
			operands = append(operands, c.Args[i])
		}
	}
	return operands, filters
}

// Filtered reports whether the check picks tests by name.
func (c Check) Filtered() bool {
	operands, filters := c.scope()
	return len(filters) > 0 || c.Args[0] == "cargo" && len(operands) > 1
}

// Covers reports whether the check does all that another does, as far as their text shows.
func (c Check) Covers(other Check) bool {
	if c.Args[0] != other.Args[0] || other.Tests && !c.Tests {
		return false
	}
	operands, filters := c.scope()
	otherOperands, otherFilters := other.scope()
	if len(filters) > 0 && !slices.Equal(filters, otherFilters) {
		return false
	}
	if c.Args[0] == "go" { // the one tool that does less when it is given no operand
		within := strings.HasPrefix(other.Dir+string(filepath.Separator), c.Dir+string(filepath.Separator))
		return within && slices.Contains(operands, "./...") || c.Dir == other.Dir && slices.Equal(packages(operands), packages(otherOperands))
	}
	return c.Dir == other.Dir && len(operands) <= len(otherOperands) && slices.Equal(operands, otherOperands[:len(operands)])
}

// packages drops the subcommand from the operands of go.
func packages(operands []string) []string { return operands[min(1, len(operands)):] }
