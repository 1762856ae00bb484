package host

import (
	"encoding/json"
	"io/fs"
	"time"

	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

// Kind says what happened, and so which fields of an [Event] are set.
type Kind string

// The kinds that the session log keeps.
const (
	Session    Kind = "session"    // the log's first line: Header
	Turn       Kind = "turn"       // the user's prompt: Text as typed, Message as sent
	Remark     Kind = "remark"     // more input for the model, such as the done gate's objection: Text, Message
	Request    Kind = "request"    // the model is being called: Name of the model, estimated Usage
	Reply      Kind = "reply"      // Message, Usage; Failed, with the error as Text, if it broke off
	Aside      Kind = "aside"      // the model was asked something outside the conversation: Name, Text, Usage
	Call       Kind = "call"       // a tool was called: Call, its title as Text
	Consent    Kind = "consent"    // the user was asked: Question, the answer as Text
	Result     Kind = "result"     // Call, Text, Message as sent; Failed, Refused
	Changed    Kind = "changed"    // files were changed: Changes, the diff as Text
	Undone     Kind = "undone"     // the changes of the last turn that made any were taken back; Failed if not all
	Checkpoint Kind = "checkpoint" // Messages replace the conversation
	State      Kind = "state"      // Value is now kept under Name
	Stop       Kind = "stop"       // the turn is over: Reason, Text, the turn's Usage; Refused, if it is done without a change that it tried
	Notice     Kind = "notice"     // Text
	Warning    Kind = "warning"    // Text
	Command    Kind = "command"    // Text is a /command or !command as typed
	Output     Kind = "output"     // Text is the answer to one; Name may be [DiffOutput]
)

// The kinds that are only shown.
const (
	Delta    Kind = "delta"    // the next Text of a reply that is being streamed
	Status   Kind = "status"   // Text says what the agent is busy with
	Footer   Kind = "footer"   // Text says what the session is like: model, mode, context
	Draft    Kind = "draft"    // Text starts a line for the user to finish
	Progress Kind = "progress" // Text is the latest output of a running command
	Recap    Kind = "recap"    // a stored session goes on: Past
)

// DiffOutput names an [Output] whose text is a unified diff.
const DiffOutput = "diff"

// Transient reports whether events of this kind stay out of the log.
func (k Kind) Transient() bool {
	return k == Delta || k == Status || k == Footer || k == Progress || k == Draft || k == Recap
}

// Event is one thing that happened. Its strings hold untrusted text.
type Event struct {
	Kind  Kind      `json:"type"`
	Time  time.Time `json:"time"`
	Agent string    `json:"agent,omitempty"` // the child's name; empty for the main agent
	Name  string    `json:"name,omitempty"`
	Text  string    `json:"text,omitempty"`

	Header   *Header         `json:"header,omitempty"`
	Message  *llm.Message    `json:"message,omitempty"`
	Messages []llm.Message   `json:"messages,omitempty"`
	Usage    llm.Usage       `json:"usage,omitzero"`
	Call     *llm.Call       `json:"call,omitempty"`
	Question *Question       `json:"question,omitempty"`
	Changes  []Change        `json:"changes,omitempty"`
	Value    json.RawMessage `json:"value,omitempty"`
	Failed   bool            `json:"failed,omitempty"`
	Refused  tool.Ground     `json:"refused,omitempty"`
	Reason   Reason          `json:"reason,omitempty"`

	Sent *llm.Request `json:"-"` // of a Request, for tracing
	Past []Event      `json:"-"` // of a Recap
}

// Header opens a session log.
type Header struct {
	Version   int    `json:"version"`
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Parent    string `json:"parent,omitempty"` // the session that this one was forked from
}

// Change is what it takes to undo the change of one file.
type Change struct {
	Path    string      `json:"path"`
	Before  []byte      `json:"before,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	Created bool        `json:"created,omitempty"`
	Lost    bool        `json:"lost,omitempty"`  // a command changed it, and Before was too large to keep
	From    string      `json:"from,omitempty"`  // the digest of the old content
	After   string      `json:"after,omitempty"` // the digest of the new content; empty if it was deleted
}

// Reason is why a turn ended.
type Reason string

// The reasons.
const (
	Done        Reason = "done"
	Unverified  Reason = "unverified" // the model says it is done, and the done gate disagrees
	Improved    Reason = "improved"   // the finding is smaller, and still open
	Disputed    Reason = "disputed"   // the model says why the finding is wrong
	Declined    Reason = "declined"   // the edit that would fix it had no consent
	Repeating   Reason = "repeating"
	OutOfSteps  Reason = "step-limit"
	Interrupted Reason = "interrupted"
	Failure     Reason = "error"
)
