// Package session keeps a conversation as an append-only log of events, one JSON
// object on each line. Everything else is replayed from that.
package session

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"audit/agent/internal/core/host"
)

// Version is that of the log's format.
const Version = 1

// Log is the file of one session. It is created with the first turn, so that a
// session in which nothing was said leaves nothing behind.
type Log struct {
	Header host.Header
	Path   string // empty if nothing is kept

	waiting []host.Event
	file    *os.File
	lock    *flock.Flock
}

// Dir returns the folder of logs, within the user's folder of settings.
func Dir(home string) string { return filepath.Join(home, "sessions") }

// New starts a log in dir, or one that keeps nothing if dir is empty.
func New(dir, workspace, parent string) *Log {
	now := time.Now().UTC()
	id := now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
	l := &Log{Header: host.Header{Version: Version, ID: id, Workspace: workspace, Parent: parent}}
	if dir != "" {
		l.Path = filepath.Join(dir, id+".jsonl")
	}
	l.waiting = []host.Event{{Kind: host.Session, Time: now, Header: &l.Header}}
	return l
}

// Continue opens a stored session for more events.
func Continue(s *Stored) (*Log, error) {
	l := &Log{Header: s.Header, Path: s.Path}
	if err := l.open(); err != nil {
		return nil, err
	}
	if s.unfinished { // the next event must not join a torn line
		if _, err := l.file.WriteString("\n"); err != nil {
			l.Close()
			return nil, err
		}
	}
	return l, nil
}

func (l *Log) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o700); err != nil {
		return err
	}
	l.lock = flock.New(l.Path + ".lock")
	if free, err := l.lock.TryLock(); err != nil {
		return err
	} else if !free {
		return fmt.Errorf("session %s is open in another audit chat; close that one, or /fork it there", l.Header.ID)
	}
	l.file, err = os.OpenFile(l.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}

// Append writes an event. After an error, the log keeps nothing more.
func (l *Log) Append(e host.Event) (err error) {
	if l.Path == "" {
		return nil
	}
	if l.waiting = append(l.waiting, e); l.file == nil {
		if e.Message == nil && e.Kind != host.Changed {
			return nil
		}
		err = l.open()
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, e := range l.waiting {
		err = errors.Join(err, encoder.Encode(e))
	}
	if l.waiting = nil; err == nil {
		_, err = l.file.Write(lines.Bytes())
	}
	if err != nil {
		l.Path = ""
		return fmt.Errorf("the session is no longer being saved: %w", err)
	}
	return nil
}

// Close releases the file.
func (l *Log) Close() {
	if l.file != nil {
		_ = l.file.Close()
		_ = l.lock.Close()
		_ = os.Remove(l.lock.Path())
	}
	l.file, l.Path = nil, ""
}
