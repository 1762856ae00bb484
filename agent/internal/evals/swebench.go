package evals

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/internal/git"
	"audit/internal/inert"
	"audit/internal/syntax"
)

// instance is what the agent may know of a SWE-bench task. The solution and its tests are never read.
type instance struct {
	ID      string `json:"instance_id"`
	Repo    string `json:"repo"`
	Commit  string `json:"base_commit"`
	Problem string `json:"problem_statement"`

	checkout *git.Repo
}

// prediction is one line of the file that the harness takes.
type prediction struct {
	ID    string `json:"instance_id"`
	Model string `json:"model_name_or_path"`
	Patch string `json:"model_patch"`
}

// SWEBench names the files of a SWE-bench run.
type SWEBench struct{ Instances, Checkouts, Predictions string }

// Run adds a prediction for each instance that has none, as soon as it is made.
func (s SWEBench) Run(ctx context.Context, a *chat.Agent) (*Results, error) {
	todo, err := s.pending(ctx, a)
	if err != nil {
		return nil, err
	}
	if _, err := a.Model(); err != nil {
		return nil, err
	}
	out, err := openLines(s.Predictions)
	if err != nil {
		return nil, fmt.Errorf("%w; give --predictions a file that can be written", err)
	}
	defer out.Close()
	results := &Results{Model: a.Endpoint().Model, Tasks: []Result{}, Predictions: s.Predictions}
	for i, in := range todo {
		a.Notify("[%d/%d] %s", i+1, len(todo), in.ID)
		r, err := in.solve(ctx, a)
		if err == nil && r.Error == "" {
			err = json.NewEncoder(out).Encode(prediction{in.ID, results.Model, r.Patch})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.ID, err)
		}
		results.Tasks = append(results.Tasks, r)
	}
	return results, results.unmeasured()
}

// openLines opens a file for more lines, ending its last one if need be.
func openLines(name string) (*os.File, error) {
	old, _ := os.ReadFile(name)
	if bytes.HasPrefix(bytes.TrimSpace(old), []byte("[")) {
		return nil, fmt.Errorf("%s is a JSON list, to which no line can be added", name)
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil && len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		_, err = f.WriteString("\n")
	}
	return f, err
}

// pending checks every instance before the first is paid for.
func (s SWEBench) pending(ctx context.Context, a *chat.Agent) ([]instance, error) {
	all, err := readRecords[instance](s.Instances)
	if err != nil {
		return nil, err
	}
	made, err := readRecords[prediction](s.Predictions)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var todo []instance
	for i, in := range all {
		if in.ID == "" || in.Commit == "" || in.Problem == "" {
			return nil, fmt.Errorf("%s: record %d needs instance_id, base_commit and problem_statement", s.Instances, i+1)
		}
		if slices.ContainsFunc(made, func(p prediction) bool { return p.ID == in.ID }) {
			a.Notify("%s has a prediction already", in.ID)
			continue
		}
		if in.checkout, err = in.locate(ctx, s.Checkouts); err != nil {
			return nil, err
		}
		todo, made = append(todo, in), append(made, prediction{ID: in.ID})
	}
	return todo, nil
}

// readRecords reads a JSON list, or JSON Lines.
func readRecords[T instance | prediction](name string) (all []T, err error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, _ := syntax.Decode(raw)
	decoder := json.NewDecoder(bytes.NewReader(text))
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		_, _ = decoder.Token()
	}
	for decoder.More() {
		line := 1 + bytes.Count(text[:decoder.InputOffset()], []byte("\n"))
		var record T
		if err := decoder.Decode(&record); err != nil {
			return nil, fmt.Errorf("%s:%d: %w; write JSON Lines, or one JSON list", name, line, err)
		}
		all = append(all, record)
	}
	return all, nil
}

func (in instance) locate(ctx context.Context, checkouts string) (*git.Repo, error) {
	joined := strings.ReplaceAll(in.Repo, "/", "__")
	for _, name := range []string{in.ID, joined, in.Repo, path.Base(in.Repo)} {
		dir := filepath.Join(checkouts, name)
		if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil || !filepath.IsLocal(name) {
			continue
		}
		repo, err := git.Open(ctx, dir)
		if err == nil && repo.Commit(ctx, in.Commit) == "" {
			err = fmt.Errorf("%s: %s lacks the commit %s; fetch it there", in.ID, dir, in.Commit)
		}
		return repo, err
	}
	return nil, fmt.Errorf("%s has no checkout; clone %s into %s", in.ID, in.Repo, filepath.Join(checkouts, joined))
}

func (in instance) solve(ctx context.Context, a *chat.Agent) (Result, error) {
	r := Result{Name: in.ID}
	export := func(ctx context.Context, dir string) (*git.Scratch, error) {
		return in.checkout.Export(ctx, in.Commit, dir)
	}
	// The project's dependencies are seldom installed here, and the harness runs its tests.
	err := onBench(ctx, a, export, chat.Child{Name: in.ID, Untested: true}, func(b *bench) (err error) {
		prompt := "Change the code so that this issue is resolved.\n\n" + inert.Data("issue", in.Problem)
		if r.Effort, err = b.work(ctx, prompt); err == nil && r.Error == "" {
			r.grade(ctx, a, prompt)
		}
		return err
	})
	return r, err
}
