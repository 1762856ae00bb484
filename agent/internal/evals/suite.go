package evals

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/tools/judge"
	"audit/internal/config"
	"audit/internal/inert"
	"audit/internal/phrase"
)

// task is one folder of a suite.
type task struct{ name, dir, prompt, check string }

// Result is how the agent did on one task.
type Result struct {
	Name   string `json:"name"`
	Passed *bool  `json:"passed"` // nil if nothing checked the work
	Effort
	Grade  *Grade `json:"grade"`
	Output string `json:"checkOutput,omitempty"` // of a check that failed
}

// Grade is the judge's opinion of a run.
type Grade struct {
	Quality        *int   `json:"quality"`
	RegressionRisk string `json:"regressionRisk"`
	FailureReason  string `json:"failureReason"`
	FailureClass   Class  `json:"failureClass"`
}

// Results is the outcome of a suite, or of SWE-bench instances.
type Results struct {
	Model       string   `json:"model"`
	Tasks       []Result `json:"tasks"`
	Passed      *int     `json:"passed"` // nil for SWE-bench, whose harness alone can tell
	Predictions string   `json:"predictions,omitempty"`
}

// Suite runs each task in dir. Results that come with an error lack some runs.
func Suite(ctx context.Context, a *chat.Agent, dir string) (*Results, error) {
	tasks, err := readSuite(dir)
	if err != nil {
		return nil, err
	}
	if _, err := a.Model(); err != nil {
		return nil, err
	}
	results := &Results{Model: a.Endpoint().Model, Passed: new(0)}
	for i, t := range tasks {
		a.Notify("[%d/%d] %s", i+1, len(tasks), t.name)
		r, err := t.run(ctx, a)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.name, err)
		}
		if results.Tasks = append(results.Tasks, r); r.Passed != nil && *r.Passed {
			*results.Passed++
		}
	}
	return results, results.unmeasured()
}

// readSuite reads every task before the first is paid for. The folder may be a single task.
func readSuite(dir string) (tasks []task, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; give --suite a folder of tasks", err)
	}
	dirs := []string{dir}
	if named(dir, "check.sh") == "" {
		dirs = nil
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				dirs = append(dirs, filepath.Join(dir, entry.Name()))
			}
		}
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("%s has no tasks; each is a folder with fixture/, prompt.md and check.sh", dir)
	}
	for _, dir := range dirs {
		t, err := readTask(dir)
		if err != nil {
			return nil, fmt.Errorf("the task %s: %w", dir, err)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// named returns the path of the first of the names that dir holds, in any letter case.
func named(dir string, names ...string) string {
	entries, _ := os.ReadDir(dir)
	for _, name := range names {
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
			return filepath.Join(dir, entries[i].Name())
		}
	}
	return ""
}

func readTask(dir string) (task, error) {
	promptFile, checkFile := named(dir, "prompt.md", "prompt.txt", "prompt"), named(dir, "check.sh")
	if promptFile == "" || checkFile == "" || named(dir, "fixture") == "" {
		return task{}, errors.New("it needs fixture/, prompt.md and check.sh; add what is missing")
	}
	prompt, err := config.Read(promptFile)
	if err != nil {
		return task{}, err
	}
	check, err := config.Read(checkFile)
	t := task{filepath.Base(dir), dir, strings.TrimSpace(files.LF(string(prompt))), files.LF(string(check))}
	if t.prompt == "" {
		return t, errors.New("its prompt is empty; say what the agent is to do")
	}
	return t, err
}

func (t task) run(ctx context.Context, a *chat.Agent) (Result, error) {
	r := Result{Name: t.name}
	fixture, err := filepath.EvalSymlinks(named(t.dir, "fixture"))
	if err != nil {
		return r, err
	}
	err = onBench(ctx, a, copyOf(fixture, func(string) fate { return copied }), chat.Child{Name: t.name}, func(b *bench) (err error) {
		if r.Effort, err = b.work(ctx, t.prompt); err != nil || r.Error != "" {
			return err
		}
		output, failure := t.test(ctx, b)
		if r.Passed = new(failure == nil); failure != nil {
			r.Output = a.Redact(strings.TrimSpace(output + "\n" + failure.Error()))
		}
		r.grade(ctx, a, t.prompt)
		return ctx.Err()
	})
	return r, err
}

// test runs check.sh in the agent's workspace, which never held it.
func (t task) test(ctx context.Context, b *bench) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	interpreter := "sh"
	if strings.Contains(host.FirstLine(t.check), "bash") {
		interpreter = "bash"
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var out bytes.Buffer
	cmd := b.agent.Shell.Exec(ctx, interpreter, "-c", t.check, named(t.dir, "check.sh"))
	cmd.Env = append(cmd.Env, "AUDIT="+self, "PATH="+filepath.Dir(self)+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Stdout, cmd.Stderr = &out, &out
	if err = b.agent.Shell.Start(cmd); err == nil {
		err = cmd.Wait()
	}
	const tail = 4 << 10
	return strings.ToValidUTF8(string(out.Bytes()[max(0, out.Len()-tail):]), ""), err
}

const askGrade = `You grade a coding agent's work on a task. Quality is 0 for no useful work, 1 for a wrong approach, 2 for a part of it, 3 for correct, 4 for correct and clean. ` +
	`Answer only with JSON: {"quality": 0, "regressionRisk": "low, medium or high", "failureClass": "...", "failureReason": "one sentence, or empty if the task was done"}. `

func (r *Result) grade(ctx context.Context, a *chat.Agent, prompt string) {
	data := dossier(a, prompt, r.Effort)
	if r.Passed != nil {
		data += "\n" + inert.Data("the task's check", cmp.Or(r.Output, "passed"))
	}
	g, err := judge.Ask[Grade](ctx, a.Chat(), "grade", askGrade+askClass, data)
	g.RegressionRisk = strings.ToLower(g.RegressionRisk)
	if err == nil && (g.Quality == nil || *g.Quality < 0 || *g.Quality > 4 || !slices.Contains([]string{"low", "medium", "high"}, g.RegressionRisk)) {
		err = errors.New("it gave no quality from 0 to 4, or no risk")
	}
	if err != nil {
		a.Warn("the judge failed on %s, so its grade is n/a: %v", r.Name, err)
		return
	}
	g.FailureClass = r.classify(g)
	r.Grade = &g
}

func (r *Results) unmeasured() error {
	var causes []string
	for _, t := range r.Tasks {
		if t.Error != "" {
			causes = append(causes, t.Name+": "+t.Error)
		}
	}
	return unmeasured(causes, len(r.Tasks))
}

func (r *Results) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "task\tcheck\tsteps\ttokens\tstop\tquality\trisk\tfailure")
	steps, tokens := 0, 0
	for _, t := range r.Tasks {
		fmt.Fprintln(table, t.row())
		steps, tokens = steps+t.Steps, tokens+t.Usage.Total()
	}
	_ = table.Flush()
	effort := fmt.Sprintf("with %s, in %s and %d tokens", inert.Line(r.Model), phrase.Count(steps, "step"), tokens)
	if r.Passed != nil {
		return fmt.Sprintf("%s\n%d of %d passed, %s.", &out, *r.Passed, len(r.Tasks), effort)
	}
	return fmt.Sprintf("%s\n%s, %s. Predictions are in %s; only SWE-bench's harness can score them.", &out, phrase.Count(len(r.Tasks), "instance"), effort, r.Predictions)
}

func (r Result) row() string {
	check, grade, failure := "n/a", "n/a\tn/a", cmp.Or(r.Error, r.Output)
	if r.Passed != nil {
		check = map[bool]string{true: "pass", false: "FAIL"}[*r.Passed]
	}
	if g := r.Grade; g != nil {
		grade, failure = fmt.Sprintf("%d/4\t%s", *g.Quality, g.RegressionRisk), cmp.Or(g.FailureReason, failure)
		if g.FailureClass != noFailure {
			failure = strings.TrimSuffix(string(g.FailureClass)+": "+failure, ": ")
		}
	}
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%s\t%s\t%s", inert.Line(r.Name), check, r.Steps, r.Usage.Total(), r.Stop, grade, inert.Line(host.FirstLine(failure)))
}
