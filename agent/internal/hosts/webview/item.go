package webview

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"audit/agent/internal/core/host"
	"audit/internal/inert"
	"audit/internal/phrase"
)

// item is one entry of the transcript. The page gets these and never an event,
// which holds more than a person should be sent, such as old file contents.
type item struct {
	Type     string         `json:"type"` // names a function of page/transcript.js
	ID       int            `json:"id,omitempty"`
	Agent    string         `json:"agent,omitempty"`
	Call     string         `json:"call,omitempty"` // joins a result to its call
	Name     string         `json:"name,omitempty"`
	Text     string         `json:"text,omitempty"`
	Detail   string         `json:"detail,omitempty"`
	Failed   bool           `json:"failed,omitempty"`
	Nodes    []node         `json:"nodes,omitempty"`
	Question *host.Question `json:"question,omitempty"`
	Options  []string       `json:"options,omitempty"`
	Commands []host.Slash   `json:"commands,omitempty"`
}

// clean blanks out keys, and spells out the characters that would reorder or hide text.
func (v *View) clean(text string) string {
	return inert.Text(strings.ReplaceAll(v.options.Redact(text), "\r\n", "\n"))
}

// question is redacted word by word, so that what looks like the start of a
// private key cannot hide the words after it from the user who approves them.
func (v *View) question(q host.Question) *host.Question {
	word := regexp.MustCompile(`\S+`)
	clean := func(text string) string { return inert.Text(word.ReplaceAllStringFunc(text, v.options.Redact)) }
	return &host.Question{Title: clean(q.Title), Diff: clean(q.Diff), Command: clean(q.Command), Reasons: each(q.Reasons, clean), Grants: each(q.Grants, clean)}
}

func each(texts []string, change func(string) string) (changed []string) {
	for _, text := range texts {
		changed = append(changed, change(text))
	}
	return changed
}

// items returns what an event adds to the transcript, which for many is nothing.
func (v *View) items(e host.Event) []item {
	it := item{Type: string(e.Kind), Agent: e.Agent, Text: v.clean(e.Text), Failed: e.Failed}
	if e.Kind != host.Output && e.Kind != host.Changed { // those show text exactly as it is
		it.Text = v.clean(host.Unfenced(e.Text))
	}
	switch e.Kind {
	case host.Turn, host.Undone: // by these, the page knows which diffs an undo takes back
		if e.Agent != "" {
			return nil
		}
		it.Text = ""
	case host.Reply:
		if e.Agent != "" || strings.TrimSpace(e.Message.Text) == "" {
			return nil
		}
		it.Nodes = markdown(v.clean(e.Message.Text))
	case host.Call:
		it.Call, it.Name, it.Detail = v.clean(e.Call.ID), v.clean(e.Call.Name), v.clean(indented(e.Call.Arguments))
	case host.Result:
		it.Call = v.clean(e.Call.ID)
	case host.Stop:
		it.Name, it.Failed = e.Ending(), !e.Succeeded()
		if total := e.Usage.Total(); total > 0 {
			it.Detail = phrase.Count(total, "token")
		}
	case host.Request:
		it.Name, it.Text = v.clean(e.Name), fmt.Sprintf("about %d tokens", e.Usage.Input)
	case host.Changed, host.Output, host.Notice, host.Remark, host.Warning:
		if it.Text == "" {
			return nil
		}
		if e.Kind == host.Output && e.Name == host.DiffOutput {
			it.Type = "diff"
		}
	default:
		return nil
	}
	return []item{it}
}

func indented(arguments string) string {
	var out bytes.Buffer
	if len(arguments) > 16<<10 || json.Indent(&out, []byte(arguments), "", "  ") != nil {
		return arguments
	}
	return out.String()
}
