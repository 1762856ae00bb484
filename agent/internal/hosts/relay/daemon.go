package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"audit/agent/internal/hosts/telegram"
)

const (
	codeLife = 10 * time.Minute
	attempts = 8 // at sending a message, which spans two minutes
)

// daemon holds the bot for all sessions.
type daemon struct {
	dir    Dir
	bot    telegram.Bot
	name   string
	stop   context.CancelFunc
	outbox chan letter

	mu       sync.Mutex
	paired   pairing
	code     string
	expires  time.Time
	sessions []*session
	trouble  map[string]string // by what is going wrong
}

// letter is a message that waits to be sent.
type letter struct {
	chat int64
	text string
}

// Run is the daemon. It returns when the context ends, or it is told to stop.
func (d Dir) Run(ctx context.Context, bot telegram.Bot) error {
	if err := d.make(); err != nil {
		return err
	}
	only := flock.New(d.file("lock"))
	if alone, err := only.TryLock(); err != nil {
		return err
	} else if !alone {
		return errors.New("the daemon is running already; `audit notify stop` ends it")
	}
	defer only.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	dm := &daemon{dir: d, bot: bot, stop: stop, outbox: make(chan letter, 256), trouble: map[string]string{}}
	var err error
	if dm.paired, err = d.pairing(bot); err != nil {
		return err
	}
	if dm.name, err = bot.Name(ctx); err != nil {
		return err
	}
	offset, err := bot.Skip(ctx) // yesterday's /cancel must not reach today's subagent
	if err != nil {
		return err
	}
	_ = os.Remove(d.file("socket")) // of a daemon that was killed
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", d.file("socket"))
	if err != nil {
		return fmt.Errorf("%w; a socket's path must be under about 100 bytes, on a local disk", err)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	var all sync.WaitGroup
	all.Go(func() { dm.listen(ctx, offset) })
	all.Go(func() { dm.deliver(ctx) })
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		all.Go(func() { dm.serve(ctx, newLink(conn)) })
	}
	stop()
	all.Wait()
	return nil
}

func (d *daemon) serve(ctx context.Context, l *link) {
	defer l.Close()
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	first, err := l.receive()
	if err != nil {
		return
	}
	switch first.Op {
	case opAttach:
		d.attend(&session{link: l, name: first.Name, workspace: first.Text, replies: make(chan packet, 16)})
		return
	case opUnpair:
		d.mu.Lock()
		d.paired = pairing{}
		d.mu.Unlock()
	case opStop:
		defer d.stop()
	}
	_ = l.send(packet{Status: d.status()})
}

// attend passes on what a session says, until it leaves.
func (d *daemon) attend(s *session) {
	s.asking.Lock() // the status must be the first packet that it gets
	d.mu.Lock()
	d.sessions = append(d.sessions, s)
	d.mu.Unlock()
	_ = s.send(packet{Status: d.status()})
	s.asking.Unlock()
	for p, err := s.receive(); err == nil; p, err = s.receive() {
		if p.Op == opSay {
			d.say(p.Text)
			continue
		}
		select {
		case s.replies <- p:
		default: // nobody waits for it any more
		}
	}
	close(s.replies)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions = slices.DeleteFunc(slices.Clone(d.sessions), func(other *session) bool { return other == s })
}

// status keeps the pairing code alive for as long as it says, or makes a new one.
func (d *daemon) status() Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := Status{PID: os.Getpid(), Bot: d.name, BotID: d.bot.ID(), Chat: d.paired.Name, Trouble: d.trouble["receiving"]}
	if s.Trouble == "" {
		s.Trouble = d.trouble["sending"]
	}
	if d.paired.Chat == 0 {
		if time.Now().After(d.expires) {
			d.code = rand.Text()
		}
		s.Code, d.expires = d.code, time.Now().Add(codeLife)
	}
	for _, session := range d.sessions {
		s.Sessions = append(s.Sessions, session.name+"  "+session.workspace)
	}
	return s
}

// note keeps the latest outcome of something for the status, and logs each new kind of failure.
func (d *daemon) note(doing string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil || errors.Is(err, context.Canceled) {
		delete(d.trouble, doing)
	} else if text := doing + ": " + err.Error(); d.trouble[doing] != text {
		d.trouble[doing] = text
		log.Print(text)
	}
}

func (d *daemon) listen(ctx context.Context, offset int64) {
	for failures := 0; ctx.Err() == nil; {
		updates, err := d.bot.Updates(ctx, offset)
		if d.note("receiving", err); err != nil {
			failures++
			pause, _ := telegram.Pause(err, failures)
			sleep(ctx, pause)
			continue
		}
		failures = 0
		for _, u := range updates {
			offset = u.ID + 1
			d.hear(u.Message)
		}
	}
}

func (d *daemon) chat() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.paired.Chat
}

// say sends text to the paired chat, if there is one, without waiting.
func (d *daemon) say(text string) {
	select {
	case d.outbox <- letter{d.chat(), text}:
	default:
		d.note("sending", errors.New("too many messages are waiting, so one was dropped"))
	}
}

// deliver sends the letters in order. Those that wait when the daemon stops get a few seconds.
func (d *daemon) deliver(ctx context.Context) {
	grace, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, cancel) })
	for ctx.Err() == nil || len(d.outbox) > 0 {
		select {
		case <-ctx.Done():
		case l := <-d.outbox:
			d.post(grace, l)
		}
	}
}

func (d *daemon) post(ctx context.Context, l letter) {
	for attempt := 1; l.chat != 0 && l.chat == d.chat() && ctx.Err() == nil; attempt++ {
		err := d.bot.Send(ctx, l.chat, l.text)
		d.note("sending", err)
		pause, passing := telegram.Pause(err, attempt)
		if err == nil || !passing || attempt == attempts {
			return
		}
		sleep(ctx, pause)
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}
