package chat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/session"
	"audit/internal/inert"
	"audit/internal/syntax"
)

// ErrExit is the error by which a command ends the session.
var ErrExit = errors.New("exit")

// Serve handles the host's lines until there are no more.
func (a *Agent) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		a.footer(ctx)
		line, err := a.Host.Input(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err = a.handleLine(ctx, line)
		if _, told := errors.AsType[*Stopped](err); errors.Is(err, ErrExit) {
			return nil
		} else if err != nil && !told {
			a.Warn("%v", err)
		}
	}
	return ctx.Err()
}

func (a *Agent) handleLine(ctx context.Context, line host.Line) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-line.Interrupt:
			cancel()
		case <-ctx.Done():
		}
	}()
	return a.Handle(ctx, line.Text)
}

func (a *Agent) footer(ctx context.Context) {
	text := fmt.Sprintf("%s · %s · sandbox: %s", a.Endpoint().Model, a.Gate.Mode(), a.Shell.Sandbox())
	if a.Past().Turns > 0 {
		used, window := a.Context(ctx)
		text += fmt.Sprintf(" · context %d%%", 100*used/window)
	}
	a.Emit(host.Event{Kind: host.Footer, Text: text})
}

// Handle carries out one line: a /command, a !command or a prompt.
func (a *Agent) Handle(ctx context.Context, line string) error {
	line = strings.TrimSpace(files.LF(line))
	word := append(strings.Fields(line), "")[0]
	switch {
	case line == "":
		return nil
	case line[0] == '!':
		a.Emit(host.Event{Kind: host.Command, Text: line})
		return a.runForUser(ctx, strings.TrimSpace(line[1:]))
	case host.IsCommand(line):
		a.Emit(host.Event{Kind: host.Command, Text: line})
		a.reconnect()
		i := slices.IndexFunc(a.kit.Commands, func(c Command) bool { return strings.EqualFold(c.Name, word[1:]) })
		if i < 0 {
			return fmt.Errorf("there is no command %s; /help lists them", word)
		}
		a.Refresh()
		return a.kit.Commands[i].Run(ctx, a, strings.TrimSpace(line[len(word):]))
	}
	return a.Do(ctx, a.attach(line))
}

// runForUser needs no consent, since the user typed the command. The model sees its output.
func (a *Agent) runForUser(ctx context.Context, line string) error {
	if line == "" {
		return errors.New("write a command after the !, such as !git status")
	}
	a.Conceal(a.Files.SecretValues()...)
	output, err := a.Shell.Stream(ctx, line, 10*time.Minute, a.Progress())
	a.Print("%s", output)
	if err != nil {
		output += "\n" + err.Error()
		err = fmt.Errorf("%s: %w", host.FirstLine(line), err)
	}
	a.Tell("[audit] The user ran a command.\n" + inert.Data(line, output))
	return err
}

// attach makes a task of a prompt and the files that it names as @path or @"a path".
func (a *Agent) attach(prompt string) Task {
	const most = 64 << 10
	task := Task{Title: prompt, Prompt: prompt}
	for _, match := range regexp.MustCompile(`(?:^|\s)@(?:"([^"]+)"|(\S*[^\s.,;:!?)]))`).FindAllStringSubmatch(prompt, -1) {
		name := match[1] + match[2]
		rel, raw, err := a.Files.Read(name)
		if err != nil {
			if strings.ContainsAny(name, "./") { // else it is a person or a decorator
				a.Warn("@%s was not attached: %v", name, err)
			}
			continue
		}
		if url := files.Image(raw); url != "" {
			task.Images = append(task.Images, url)
			continue
		}
		if text, _ := syntax.Decode(raw); slices.Contains(text, 0) {
			a.Warn("@%s was not attached: it is neither text nor an image", name)
		} else {
			a.Files.Saw(rel, raw)
			task.Prompt = join(task.Prompt, inert.Data(rel, session.Ends(string(text), most)))
		}
	}
	return task
}
