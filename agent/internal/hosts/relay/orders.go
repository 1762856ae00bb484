package relay

import (
	"bytes"
	"cmp"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/natefinch/atomic"

	"audit/agent/internal/hosts/telegram"
)

const help = `/list shows the detached subagents.
/steer NAME TEXT leaves one a message.
/cancel NAME stops one.
Nothing can be approved from here.`

const pairingFile = "chat.json"

// pairing is the one chat that a bot heeds.
type pairing struct {
	Bot  string `json:"bot"`
	Chat int64  `json:"chat"`
	Name string `json:"name"`
}

func (d Dir) pairing(bot telegram.Bot) (p pairing, _ error) {
	raw, err := os.ReadFile(d.file(pairingFile))
	if err == nil {
		err = json.Unmarshal(raw, &p)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return p, fmt.Errorf("%s: %w; `audit notify unpair` removes it", d.file(pairingFile), err)
	case p.Bot != bot.ID():
		return pairing{}, nil
	}
	return p, nil
}

// hear acts on a message. Anyone can write to a bot, and strangers get no answer.
func (d *daemon) hear(m telegram.Message) {
	command, rest := cut(m.Text)
	command, _, _ = strings.Cut(strings.ToLower(command), "@") // as in /list@the_bot
	switch {
	case m.Chat.Type != "private" || m.Forwarded != nil:
	case m.Chat.ID == d.chat():
		d.say(d.obey(command, rest))
	case command == "/start" && d.pair(m.Chat, rest):
		d.say("Paired.\n" + help)
	}
}

// cut takes the first word off some text.
func cut(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (d *daemon) pair(chat telegram.Chat, code string) bool {
	d.mu.Lock()
	if d.paired.Chat != 0 || time.Now().After(d.expires) || subtle.ConstantTimeCompare([]byte(strings.ToUpper(code)), []byte(d.code)) != 1 {
		d.mu.Unlock()
		return false
	}
	d.paired, d.expires = pairing{d.bot.ID(), chat.ID, fmt.Sprintf("%s (chat %d)", cmp.Or(chat.Username, chat.FirstName), chat.ID)}, time.Time{}
	raw, _ := json.Marshal(d.paired)
	err := atomic.WriteFile(d.dir.file(pairingFile), bytes.NewReader(raw))
	d.mu.Unlock()
	d.note("saving the pairing", err)
	return true
}

func (d *daemon) obey(command, arguments string) string {
	d.mu.Lock()
	sessions := d.sessions
	d.mu.Unlock()
	name, text := cut(arguments)
	switch {
	case command == "/list":
		var lists []string
		for _, s := range sessions {
			lists = append(lists, fmt.Sprintf("%s (%s)\n%s", filepath.Base(s.workspace), s.name, s.ask(packet{Op: opList}).Text))
		}
		return cmp.Or(strings.Join(lists, "\n\n"), "No session is attached; start one with audit chat --notify.")
	case command == "/steer" && text != "":
		return route(sessions, packet{Op: opSteer, Name: name, Text: text})
	case command == "/cancel" && name != "" && text == "":
		return route(sessions, packet{Op: opCancel, Name: name})
	}
	return help
}

// route gives an order to the one running subagent that it names, with or without its session.
func route(sessions []*session, order packet) string {
	var owner *session
	var matches []string
	for _, s := range sessions {
		for _, full := range s.ask(packet{Op: opList}).Running {
			if slices.Contains([]string{full, strings.TrimPrefix(full, s.name+".")}, strings.ToLower(order.Name)) {
				owner, matches = s, append(matches, full)
			}
		}
	}
	switch len(matches) {
	case 0:
		return fmt.Sprintf("No running subagent is called %s. /list shows them.", order.Name)
	case 1:
		order.Name = matches[0]
		return owner.ask(order).Text
	}
	return "That could be " + strings.Join(matches, " or ") + ". Say which."
}

// session is an attached audit chat, as the daemon sees it.
type session struct {
	*link
	name, workspace string
	replies         chan packet // closed when it leaves

	asking sync.Mutex
	asked  int
}

func (s *session) ask(p packet) packet {
	s.asking.Lock()
	defer s.asking.Unlock()
	s.asked++
	p.ID = s.asked
	_ = s.send(p) // if that fails, no reply comes
	for late := time.After(patience); ; {
		select {
		case <-late:
			return packet{Text: "Session " + s.name + " does not answer."}
		case reply, open := <-s.replies:
			if !open {
				return packet{Text: "Session " + s.name + " has ended."}
			} else if reply.ID == p.ID {
				return reply
			}
		}
	}
}
