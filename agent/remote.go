package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/hosts/relay"
	"audit/agent/internal/hosts/telegram"
	"audit/agent/internal/hosts/webview"
	"audit/internal/config"
)

// browse runs a session in a web page.
func browse(ctx context.Context, o Options) error {
	a, err := open(o, nil)
	if err != nil {
		return err
	}
	defer a.Close()
	view := webview.New(webview.Options{
		Workspace: a.Workspace.Root, Commands: slashes(a), First: o.Input, Redact: a.Redact,
		Session: func() string { id, _ := a.Session(); return id },
		Past:    func() []host.Event { return a.Past().Events },
	})
	a.Host = view
	return view.Run(ctx, o.Port, func(ctx context.Context, address string) error {
		if err := a.Ready(); err != nil {
			a.Warn("%v", err)
		}
		if err := begin(ctx, a, o); err != nil {
			return err
		}
		fmt.Println(address)
		fmt.Fprintln(os.Stderr, "Open that address, and keep it to yourself: it lets a browser act as you. Ctrl-C or /exit ends the session.")
		return a.Serve(ctx)
	})
}

// notify attaches the agent to the Telegram daemon, which it starts if need be.
func notify(ctx context.Context, a *chat.Agent) error {
	bot, err := telegram.Configure(a.Env)
	if err != nil {
		return err
	}
	a.Conceal(bot.Token())
	if _, err := startDaemon(ctx, relay.In(a.Home), bot); err != nil {
		return err
	}
	return relay.In(a.Home).Attach(ctx, a)
}

func startDaemon(ctx context.Context, dir relay.Dir, bot telegram.Bot) (relay.Status, error) {
	status, err := dir.Start(ctx, "notify", "run")
	if err == nil && status.BotID != bot.ID() {
		err = fmt.Errorf("the daemon serves @%s, and %s is another bot's; `audit notify stop` ends it", status.Bot, telegram.TokenVariable)
	}
	return status, err
}

// ErrNoDaemon is the error of asking for the status of a daemon that is not running.
var ErrNoDaemon = relay.ErrStopped

// Notify carries out `audit notify VERB`, where the verb is start, status, stop,
// unpair or run, and returns what to tell the user. The daemon is this same
// program, started as `notify run`.
func Notify(ctx context.Context, verb string) (string, error) {
	home, err := config.HomeDir()
	if err != nil {
		return "", err
	}
	dir := relay.In(home)
	switch verb {
	case "status":
		status, err := dir.Status(ctx)
		return status.String(), err
	case "unpair":
		return "No chat is paired now.", dir.Unpair(ctx)
	case "stop":
		if err = dir.Stop(ctx); errors.Is(err, relay.ErrStopped) {
			return "The daemon was not running.", nil
		}
		return "Stopped.", err
	}
	bot, err := homeBot(filepath.Dir(home))
	switch {
	case err != nil:
		return "", err
	case verb == "run":
		return "Stopped.", dir.Run(ctx, bot)
	}
	status, err := startDaemon(ctx, dir, bot)
	return status.String(), err
}

func homeBot(home string) (telegram.Bot, error) {
	env, err := config.LoadEnv(home)
	if err != nil {
		return telegram.Bot{}, err
	}
	return telegram.Configure(env)
}
