package session

import (
	"testing"

	"audit/agent/internal/core/host"
	"audit/internal/llm"
)

func TestASessionIsOpenInOnePlace(t *testing.T) {
	log := New(t.TempDir(), "workspace", "")
	if err := log.Append(host.Event{Kind: host.Turn, Message: &llm.Message{Role: llm.User, Text: "hello"}}); err != nil {
		t.Fatal(err)
	}
	s, err := Read(log.Path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Continue(s); err == nil {
		t.Error("two chats would write one log")
	}
	log.Close()
	if log, err = Continue(s); err != nil {
		t.Fatal(err)
	}
	log.Close()
}

// However a log is damaged, every call in its replay has exactly one result.
func FuzzReplay(f *testing.F) {
	f.Add(`{"type":"reply","message":{"role":"assistant","calls":[{"id":"1"},{"id":"2"}]}}
{"type":"result","call":{},"message":{"role":"tool","text":"x","callId":"2"}}
{"type":"undone"}
{"type":"result","call":{},"message":{"role":"tool","text":"x","callId":"3"}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		s, err := parse("log", []byte(`{"type":"session","header":{"version":1,"id":"x"}}`+"\n"+lines))
		if err != nil {
			return
		}
		open := 0
		for _, m := range Replay(s.Events).Messages() {
			if m.Role == llm.ToolResult {
				open--
			} else if open += len(m.Calls); open != len(m.Calls) {
				t.Fatal("a call has no result")
			}
		}
		if open != 0 {
			t.Fatalf("%d calls are unanswered", open)
		}
	})
}
