package commands

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/modules"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

var readersProject = &detect.Reason{
	Name: "readers-project",
	Doc:  "Nothing shows that the command is to be run in this repository, and not in a project of the reader's.",
}

func taskRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "task", Severity: detect.Medium,
		Summary: "A contributor is told to run a make target, package script, just recipe or Task task that no file declares.",
		Doc: "`make tests` in CONTRIBUTING.md, where the Makefile has `test`. A page is about work on this repository " +
			"if it is a guide for contributors or coding agents, if its section clones the repository, or if it is the " +
			"README beside the task file. There a package script, or a task in running text, must stand beside others of ours. " +
			"If a change renames the task, the new name is the fix.",
		Abstains: []*detect.Reason{readersProject, claim.OpenOwner, claim.ReadersOwn, claim.StandIn},
	}, namedTasks, judgeTask)
}

// namedTask is a task on a command line.
type namedTask struct {
	claim.Claim
	runner runner
	index  int // of its command among the page's
}

var taskShape = pattern.Lazy(`^[a-z][\w:-]*[a-z0-9]$`)

func namedTasks(page *claim.Page) []namedTask {
	return claim.Once(page, func(page *claim.Page) []namedTask {
		var named []namedTask
		for i, run := range invocationsOf(page) {
			words, r := run.tasks()
			isDeclared := func(w claim.Claim) bool { return tasksOf(page.Index, r).has(w.Text) }
			if run.scripted {
				continue
			}
			if len(words) == 0 || r != packageJSON && run.readsAsSentence() && !isDeclared(words[0]) {
				continue // as in "make sure that it runs"
			}
			for _, word := range words {
				if taskShape().MatchString(word.Text) {
					named = append(named, namedTask{word, r, i})
				} else if !strings.Contains(word.Text, "=") && !strings.HasPrefix(word.Text, "-") {
					break // what follows may be its arguments
				}
			}
		}
		return named
	})
}

// tasks returns the words that name tasks, if the command runs any.
func (v invocation) tasks() ([]claim.Claim, runner) {
	operands := v.words[1:]
	// A flag may send the runner to another file. Only make's -j is known not to.
	isFlag := func(w claim.Claim) bool { return strings.HasPrefix(w.Text, "-") && !strings.HasPrefix(w.Text, "-j") }
	if at := slices.IndexFunc(operands, isFlag); at >= 0 {
		operands = operands[:at]
	}
	switch tool := v.arg(0); {
	case len(operands) == 0 || v.has("--if-present"):
	case tool == "make" && v.typed:
		return operands, makefile
	case tool == "just" && v.typed:
		return operands[:1], justfile
	case tool == "task" && v.typed:
		return operands[:1], taskfile
	case !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, tool):
	case len(operands) > 1 && (v.arg(1) == "run" || v.arg(1) == "run-script"):
		return operands[1:2], packageJSON
	case tool != "npm" && strings.Contains(v.arg(1), ":"): // no command of the tool's own has a colon
		return operands[:1], packageJSON
	}
	return nil, 0
}

func judgeTask(page *claim.Page, task namedTask) claim.Ruling {
	t := tasksOf(page.Index, task.runner)
	if at, declared := t.declared[task.Text]; declared {
		return claim.Holds(at.Path, at.Line)
	}
	governed := slices.ContainsFunc(slices.Collect(modules.Ancestors(page.Path)), func(dir string) bool { return t.folders[dir] })
	switch {
	case isStandIn(task.Text):
		return claim.Abstain(claim.StandIn)
	case !governed || len(t.declared) == 0 || leftRepository(page, task):
		return claim.Abstain(readersProject)
	case t.mayWorkOut(task.Text) || task.runner == makefile && mayBeBuilt(page, task.Text):
		return claim.Abstain(claim.OpenOwner)
	case pageDeclares(page, task.Text):
		return claim.Abstain(claim.ReadersOwn)
	}
	cite := func(name string) claim.Proof { return t.declared[name] }
	fault := product.Absence{Owner: t.owner, Noun: t.noun, Name: task.Text, Known: sortedKeys(t.declared), Cite: cite}.Fault()
	removed := page.Change != nil && tasksOf(page.Change.Before, task.runner).has(task.Text)
	if removed {
		if name, ok := successor(task.Text, tasksOf(page.Change.Before, task.runner).declared, t.declared); ok {
			fault.New, fault.Sure, fault.Renamed = name, true, true
			fault.Proof, fault.Proposal = []claim.Proof{cite(name)}, ""
		}
	}
	if !removed && t.isMisread(page, invocationsOf(page)[task.index].arg(0), task) {
		return claim.Abstain(claim.OpenOwner)
	}
	_, misspelt := product.Misspelt(task.Text, sortedKeys(t.declared))
	// Any project may have a "dev" or a "build", but a longer name is this one's.
	distinctive := len(claim.Words(task.Text)) > 1
	switch {
	case addressesContributors(page, task.Line), removed && distinctive:
		return claim.False(fault)
	case !isReadme(page.Path), catalogOf(page.Index).isOurs(invocationsOf(page)[task.index].arg(0)): // a runner's own manual
		return claim.Abstain(readersProject)
	case misspelt:
		return claim.False(fault)
	case !t.folders[path.Dir(page.Path)]:
	case removed, runsOwnTasks(page, task), task.runner != packageJSON && isInExample(page, task.Line):
		return claim.False(fault)
	}
	return claim.Abstain(readersProject)
}

// isMisread reports whether the files lack most of the tasks that the docs give the tool.
// They then come from somewhere that we cannot read, such as a script of the tool's name.
func (t *tasks) isMisread(page *claim.Page, tool string, task namedTask) bool {
	const minAbsent = 4 // fewer may all be stale
	if task.runner == packageJSON {
		return false // it has no other source of scripts
	}
	named := slices.Compact(slices.Sorted(slices.Values(usageOf(page.Repository).firstWords[tool])))
	absent := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return t.has(name) || t.mayWorkOut(name) })
	return len(absent) >= minAbsent && most(len(absent), len(named))
}

func isInExample(page *claim.Page, line int) bool {
	doc := page.Document()
	return doc.Blocks[doc.At(line)].Kind == document.Code
}

func isReadme(name string) bool { return strings.EqualFold(stem(name), "readme") }

var (
	contributorPage    = pattern.Lazy(`(?i)contribut|hacking|maintain|releasing|^(?:develop|build|install|testing|release)[^/]*$`)
	contributorHeading = pattern.Lazy(`(?i)contribut|from source|^(?:local )?develop\w*$|^hacking|^(?:building|(?:running (?:the )?)?test(?:s|ing))$`)
)

// addressesContributors reports whether the line is about work on this repository.
func addressesContributors(page *claim.Page, line int) bool {
	if syntax.IsAgentFile(page.Path) && stem(page.Path) != "SKILL" || contributorPage().MatchString(page.Path) {
		return true
	}
	headings := page.Document().Trail(line)
	saysSo := func(h *document.Block) bool { return contributorHeading().MatchString(h.Text) }
	if isReadme(page.Path) && slices.ContainsFunc(headings, saysSo) {
		return true
	}
	start := sectionStart(page, line)
	return slices.ContainsFunc(invocationsOf(page), func(run invocation) bool {
		at := run.words[0].Line
		cloned := strings.TrimSuffix(path.Base(run.arg(len(run.words)-1)), ".git")
		return start <= at && at <= line && run.arg(1) == "clone" && catalogOf(page.Index).isOurs(strings.ToLower(cloned))
	})
}

func sectionStart(page *claim.Page, line int) int {
	if trail := page.Document().Trail(line); len(trail) > 0 {
		return trail[0].Line
	}
	return 0
}

// runsOwnTasks reports whether the other tasks in the section are mostly the repository's.
func runsOwnTasks(page *claim.Page, task namedTask) bool {
	const minOwn = 2 // any project has a "build"
	own, others := map[string]bool{}, map[string]bool{}
	for _, other := range namedTasks(page) {
		if other.runner != task.runner || other.Text == task.Text || sectionStart(page, other.Line) != sectionStart(page, task.Line) {
			continue
		}
		others[other.Text] = true
		if tasksOf(page.Index, task.runner).has(other.Text) {
			own[other.Text] = true
		}
	}
	return len(own) >= minOwn && most(len(own), len(others))
}

// leftRepository reports whether the section has led the reader into another project before the task.
func leftRepository(page *claim.Page, task namedTask) bool {
	start := sectionStart(page, task.Line)
	for _, run := range slices.Backward(invocationsOf(page)[:task.index]) {
		switch {
		case run.words[0].Line < start:
			return false
		case run.arg(0) == "cd":
			dir := run.arg(1)
			inside := page.Index.IsDir(path.Clean(dir)) || page.Index.IsDir(path.Join(path.Dir(page.Path), dir))
			return !inside && !catalogOf(page.Index).isOurs(strings.ToLower(path.Base(dir)))
		case run.arg(1) == "create" || run.arg(1) == "init" || run.arg(0) == "./configure":
			return true
		}
	}
	return false
}

// mayBeBuilt reports whether make could take the name for a file or folder to build.
func mayBeBuilt(page *claim.Page, name string) bool {
	x := page.Index
	return x.IsDir("cmd/"+name) || x.File(name+".c") != nil || catalogOf(x).isOurs(name)
}

// pageDeclares reports whether an example on the page declares the task.
func pageDeclares(page *claim.Page, name string) bool {
	for _, b := range page.Document().Blocks {
		if b.Kind != document.Code {
			continue
		}
		for line := range strings.Lines(b.Text) {
			recipe := justRecipe().FindStringSubmatch(strings.TrimSpace(line)) // a make rule and a YAML key look the same
			if recipe != nil && recipe[2] == name || strings.HasPrefix(line, name+":") || strings.Contains(line, `"`+name+`":`) {
				return true
			}
		}
	}
	return false
}
