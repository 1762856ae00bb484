package session

import (
	"fmt"
	"strings"

	"audit/agent/internal/core/host"
	"audit/internal/llm"
)

// Past is what a session has come to so far.
type Past struct {
	Events       []host.Event // those of children too
	Messages     []llm.Message
	Usage        llm.Usage
	Calls, Turns int
}

// Transcript returns a conversation as text of at most about so many bytes.
func Transcript(messages []llm.Message, most int) string {
	var text strings.Builder
	for _, m := range messages {
		if m.Role == llm.ToolResult {
			m.Text = Ends(m.Text, 2000)
		}
		fmt.Fprintf(&text, "%s: %s\n", m.Role, m.Text)
		for _, call := range m.Calls {
			fmt.Fprintf(&text, "  calls %s %s\n", call.Name, Ends(call.Arguments, 1000))
		}
	}
	return Ends(text.String(), most)
}

// Ends cuts the middle out of a text of more than so many bytes.
func Ends(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/3]+"\n[…]\n"+text[len(text)-most*2/3:], "")
}
