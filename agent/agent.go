// Package agent is `audit chat`: a coding agent that starts from the audit's
// findings, and whose work the detectors check. docs/agent-code.md walks through it.
package agent

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/host"
	"audit/agent/internal/hosts/replay"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/llm"
)

// Options are the command line of a chat.
type Options struct {
	Workspace *pipeline.Workspace
	Env       *config.Env

	Prompt string // run this one line, with nobody to ask
	Input  string // the first line of an interactive session
	// Opening is the first line where there is a terminal or a page, and otherwise the Prompt.
	Opening string
	Resume  string // a session's id, or "last"

	Mock     string // a session to replay
	Snapshot string // a session to start a new one from
	Devtool  bool   // offer tools over past sessions

	AutoApprove, Plan bool
	JSON, Trace       bool

	Web    bool   // serve the session as a page on loopback
	Port   uint16 // of that page; 0 for a free one
	Notify bool   // report detached subagents on Telegram

	home  string    // instead of ~/.audit
	model llm.Model // instead of the configured one
}

// ErrUnfinished is the error of a prompt whose turn ended without being done. The user has been told why.
var ErrUnfinished = errors.New("the turn did not finish")

// Chat runs a session on the standard streams.
func Chat(ctx context.Context, o Options) error {
	// Commands have sessions of their own, so a closed terminal does not reach them.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	o = o.opened()
	if o.Web {
		return browse(ctx, o)
	}
	if o.Mock != "" {
		return mock(ctx, o)
	}
	if o.interactive() {
		return converse(ctx, o)
	}
	a, err := open(o, plain(o))
	if err != nil {
		return err
	}
	defer a.Close()
	if err := begin(ctx, a, o); err != nil {
		return err
	}
	if o.Prompt != "" {
		return once(ctx, a, o.Prompt)
	}
	return a.Serve(ctx)
}

func (o Options) opened() Options {
	if o.Web || o.interactive() {
		o.Input = cmp.Or(o.Input, o.Opening)
	} else {
		o.Prompt = cmp.Or(o.Prompt, o.Opening)
	}
	return o
}

func plain(o Options) *host.Plain {
	in := io.MultiReader(strings.NewReader(strings.ReplaceAll(o.Input, "\n", " ")+"\n"), os.Stdin)
	return &host.Plain{In: bufio.NewReader(in), Out: os.Stdout, Err: os.Stderr, JSON: o.JSON}
}

// open makes the main agent, which the caller must close.
func open(o Options, h host.Host) (*chat.Agent, error) {
	home, err := config.HomeDir()
	if err != nil {
		return nil, err
	}
	return chat.New(chat.Config{
		Workspace: o.Workspace, Env: o.Env, Host: h, Home: cmp.Or(o.home, home), Model: o.model, Kit: kit(o),
		Mode: consent.Mode{Auto: o.AutoApprove, Plan: o.Plan},
	})
}

func resume(a *chat.Agent, o Options) error {
	if o.Snapshot != "" {
		return replay.Snapshot(a, o.Snapshot)
	}
	if o.Resume == "" {
		return nil
	}
	return a.Resume(o.Resume)
}

// begin does what the options ask for ahead of the first line, once the agent has its host.
func begin(ctx context.Context, a *chat.Agent, o Options) error {
	if err := resume(a, o); err != nil || !o.Notify {
		return err
	}
	return notify(ctx, a)
}

func once(ctx context.Context, a *chat.Agent, line string) error {
	return ending(ctx, a.Handle(ctx, line))
}

// ending turns the error of a headless run's last line into that of the program.
func ending(ctx context.Context, err error) error {
	switch stopped, ok := errors.AsType[*chat.Stopped](err); {
	case errors.Is(err, chat.ErrExit):
		return nil
	case !ok || ctx.Err() != nil:
		return err
	case stopped.Reason == host.Failure:
		return errors.New("the turn failed")
	}
	return ErrUnfinished
}
