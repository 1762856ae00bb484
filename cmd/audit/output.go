package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"audit/internal/app/pipeline"
	"audit/report"
)

// output is one --format flag. With no file it goes to stdout.
type output struct {
	format report.Format
	file   string
}

type outputs []output

// parseOutputs adds text on stdout if nothing else goes there.
func parseOutputs(flags []string) (outputs, error) {
	var all outputs
	for _, flag := range flags {
		name, file, hasFile := strings.Cut(flag, ":")
		format, err := report.FormatNamed(name)
		switch {
		case err != nil:
			return nil, err
		case hasFile && file == "":
			return nil, fmt.Errorf("--format %s names no file; add one, or drop the colon", flag)
		case all.has(file) && file == "":
			return nil, fmt.Errorf("two formats would go to stdout; send one to a file, as in --format %s:FILE", name)
		case all.has(file):
			return nil, fmt.Errorf("two formats would go to %s; give each its own file", file)
		}
		all = append(all, output{format, file})
	}
	if !all.has("") {
		all = append(all, output{format: report.Formats()[0]})
	}
	return all, nil
}

func (all outputs) has(file string) bool {
	return slices.ContainsFunc(all, func(o output) bool { return o.file == file })
}

func (all outputs) write(r *report.Report) error {
	var errs []error
	for _, o := range all {
		if err := o.write(r); err != nil {
			errs = append(errs, fmt.Errorf("cannot write the %s report: %w", o.format.Name, err))
		}
	}
	if file := os.Getenv("GITHUB_STEP_SUMMARY"); file != "" && all.include("github") {
		errs = append(errs, appendSummary(file, r))
	}
	return errors.Join(errs...)
}

func (all outputs) include(format string) bool {
	return slices.ContainsFunc(all, func(o output) bool { return o.format.Name == format })
}

func appendSummary(name string, r *report.Report) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("cannot write the step summary: %w; check GITHUB_STEP_SUMMARY", err)
	}
	return errors.Join(report.Summary(file, r), file.Close())
}

func (o output) write(r *report.Report) error {
	shown := *r
	if o.file == "" {
		shown.Color = decorates(os.Stdout)
		return o.format.Write(os.Stdout, &shown)
	}
	shown.Brief = false
	var content bytes.Buffer
	if err := o.format.Write(&content, &shown); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(o.file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(o.file, content.Bytes(), 0o644)
}

// prepareHTML adds to a report what only the HTML page shows.
func prepareHTML(ctx context.Context, w *pipeline.Workspace, req pipeline.Request, r *report.Report) {
	r.History = w.History(ctx)
	r.History.Today = time.Now().Format(time.DateOnly)
	var flags []string
	if len(req.Families) > 0 {
		flags = append(flags, "--family "+strings.Join(req.Families, ","))
	}
	for _, glob := range req.Exclude {
		flags = append(flags, "--exclude "+pipeline.ShellWord(glob))
	}
	r.Narrowed = strings.Join(flags, " ")
}

// runWithProgress shows on a terminal how far a run that takes a while has come.
func runWithProgress(ctx context.Context, w *pipeline.Workspace, req pipeline.Request) (*report.Report, error) {
	return withProgress(ctx, w.Run, req)
}

type runner func(context.Context, pipeline.Request) (*report.Report, error)

func withProgress(ctx context.Context, run runner, req pipeline.Request) (*report.Report, error) {
	if isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
		req.Progress = new(pipeline.Progress)
		done, cleared := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(cleared)
			showProgress(req.Progress, done)
		}()
		defer func() {
			close(done)
			<-cleared
		}()
	}
	return run(ctx, req)
}

// showProgress redraws with a carriage return alone, so NO_COLOR has nothing to object to.
func showProgress(p *pipeline.Progress, done <-chan struct{}) {
	const quiet, width = 500 * time.Millisecond, 60
	start := time.Now()
	for wait := quiet; ; wait = 100 * time.Millisecond {
		select {
		case <-done:
			if wait != quiet {
				fmt.Fprintf(os.Stderr, "\r%*s\r", width, "")
			}
			return
		case <-time.After(wait):
		}
		if stage := p.Stage.Load(); stage != nil {
			line := fmt.Sprintf("Auditing: %d %s, %.1f s", p.Count.Load(), *stage, time.Since(start).Seconds())
			fmt.Fprintf(os.Stderr, "\r%-*s", width, line)
		}
	}
}
