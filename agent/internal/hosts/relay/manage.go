package relay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"audit/agent/internal/core/shell"
	"audit/agent/internal/hosts/telegram"
	"audit/internal/phrase"
	"audit/internal/secret"
)

// Status is where a running daemon stands.
type Status struct {
	PID      int      `json:"pid"`
	Bot      string   `json:"bot"`
	BotID    string   `json:"botId"`
	Chat     string   `json:"chat,omitempty"` // who is paired
	Code     string   `json:"code,omitempty"` // or else what pairs a chat
	Sessions []string `json:"sessions,omitempty"`
	Trouble  string   `json:"trouble,omitempty"`
}

func (s Status) String() string {
	lines := []string{fmt.Sprintf("Running as process %d for @%s, with %s.", s.PID, s.Bot, phrase.Count(len(s.Sessions), "session"))}
	for _, session := range s.Sessions {
		lines = append(lines, "  "+session)
	}
	if s.Chat != "" {
		lines = append(lines, "Paired with "+s.Chat+".")
	} else {
		lines = append(lines, fmt.Sprintf("No chat is paired. Within %.0f minutes, open https://t.me/%s?start=%s\nor send the bot: /start %[3]s", codeLife.Minutes(), s.Bot, s.Code))
	}
	if s.Trouble != "" {
		lines = append(lines, "Trouble: "+s.Trouble)
	}
	return strings.Join(lines, "\n")
}

func (d Dir) ask(ctx context.Context, what op) (Status, error) {
	l, status, err := d.dial(ctx, packet{Op: what})
	if err == nil {
		_ = l.Close()
	}
	return status, err
}

// Status asks the daemon where it stands.
func (d Dir) Status(ctx context.Context) (Status, error) { return d.ask(ctx, opStatus) }

// Start starts the daemon unless it runs, and returns once it answers. The
// arguments are those with which this program calls [Dir.Run].
func (d Dir) Start(ctx context.Context, arguments ...string) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if err := d.make(); err != nil {
		return Status{}, err
	}
	turn := flock.New(d.file("start.lock")) // sessions that start together get one daemon
	if _, err := turn.TryLockContext(ctx, glance); err != nil {
		return Status{}, err
	}
	defer turn.Close()
	if status, err := d.Status(ctx); !errors.Is(err, ErrStopped) {
		return status, err
	}
	daemon, err := d.spawn(arguments)
	if err != nil {
		return Status{}, err
	}
	ended := make(chan struct{})
	go func() {
		_ = daemon.Wait() // its log says more
		close(ended)
	}()
	for {
		select {
		case <-ctx.Done():
			_ = daemon.Process.Kill()
			return Status{}, fmt.Errorf("the daemon did not start: %w", ctx.Err())
		case <-ended:
			said, _ := os.ReadFile(d.file("log"))
			return Status{}, fmt.Errorf("the daemon did not start: %s", strings.TrimPrefix(strings.TrimSpace(string(said)), "audit: "))
		case <-time.After(glance):
			if status, err := d.Status(ctx); err == nil {
				return status, nil
			}
		}
	}
}

// glance is the pause between looks at something that is about to happen.
const glance = 25 * time.Millisecond

func (d Dir) make() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return os.Chmod(string(d), 0o700) // the folder's mode is all that guards the socket
}

func (d Dir) spawn(arguments []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(d.file("log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(self, arguments...)
	cmd.Dir, cmd.Stderr = string(d), log
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { // it needs no key but the bot's
		name, _, _ := strings.Cut(pair, "=")
		return secret.IsVariable(name) && name != telegram.TokenVariable
	})
	shell.OwnGroup(cmd)
	return cmd, cmd.Start()
}

// Stop ends the daemon, and returns once it has gone. It signals no process, so a reused id is no danger.
func (d Dir) Stop(ctx context.Context) error {
	if _, err := d.ask(ctx, opStop); err != nil {
		return err
	}
	held := flock.New(d.file("lock"))
	defer held.Close()
	_, err := held.TryLockContext(ctx, glance)
	return err
}

// Unpair forgets the paired chat, whether or not the daemon runs.
func (d Dir) Unpair(ctx context.Context) error {
	if err := os.Remove(d.file(pairingFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := d.ask(ctx, opUnpair); !errors.Is(err, ErrStopped) {
		return err
	}
	return nil
}
