// Package relay puts detached subagents on Telegram. A bot can have only one reader, so
// a daemon holds it, and sessions reach the daemon through a socket in the user's folder.
// Nothing that crosses the socket can answer a question: the relay is no host.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"path/filepath"
	"time"
)

// op says what a packet is for.
type op string

const (
	// The first packet to the daemon, which it answers with its Status.
	opStatus op = "status"
	opStop   op = "stop"
	opUnpair op = "unpair"
	opAttach op = "attach" // the session of this Name stays; Text is its workspace

	// From a session.
	opSay   op = "say"   // Text is news for the chat
	opReply op = "reply" // Text answers the packet of this ID; for opList, Running too

	// To a session. These are all that the chat can do.
	opList   op = "list"
	opSteer  op = "steer"  // the subagent of this Name is to read Text
	opCancel op = "cancel" // the subagent of this Name is to stop
)

// packet is a line of JSON on the socket.
type packet struct {
	Op      op       `json:"op,omitempty"`
	ID      int      `json:"id,omitempty"`
	Name    string   `json:"name,omitempty"`
	Text    string   `json:"text,omitempty"`
	Running []string `json:"running,omitempty"`
	Status  Status   `json:"status,omitzero"`
}

// patience is how long either end waits for the other.
const patience = 10 * time.Second

// link is one end of a connection. Several goroutines may send, and one may receive.
type link struct {
	net.Conn
	in *json.Decoder
}

func newLink(c net.Conn) *link { return &link{c, json.NewDecoder(c)} }

func (l *link) send(p packet) error {
	_ = l.SetWriteDeadline(time.Now().Add(patience))
	return json.NewEncoder(l.Conn).Encode(p) // in one write
}

func (l *link) receive() (p packet, err error) {
	err = l.in.Decode(&p)
	return p, err
}

// Dir is the daemon's folder, which only the user may enter.
type Dir string

// In returns the daemon's folder within ~/.audit.
func In(home string) Dir { return Dir(filepath.Join(home, "notify")) }

func (d Dir) file(name string) string { return filepath.Join(string(d), name) }

// ErrStopped is the error of asking a daemon that is not there.
var ErrStopped = errors.New("the daemon is not running; `audit notify start` starts it")

func (d Dir) dial(ctx context.Context, first packet) (*link, Status, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", d.file("socket"))
	if err != nil {
		return nil, Status{}, ErrStopped
	}
	l := newLink(conn)
	_ = l.send(first) // if that fails, so does receiving
	_ = l.SetReadDeadline(time.Now().Add(patience))
	reply, err := l.receive()
	if err != nil {
		_ = l.Close()
		return nil, Status{}, errors.New("the daemon does not answer; see " + d.file("log"))
	}
	return l, reply.Status, l.SetReadDeadline(time.Time{})
}
