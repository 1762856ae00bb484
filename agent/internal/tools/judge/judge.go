// Package judge asks the model for second opinions. It can delay "done", warn and time a
// compaction, but never allow anything; whenever it fails, the fixed rules stand.
package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/session"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/tools/fallback"
	"audit/internal/inert"
	"audit/internal/llm"
)

// Percentages of the window: the judge times a compaction between the first two, and
// is asked again each time that the conversation has grown by the third.
const earliest, latest, stride = 65, 95, 5

const (
	askDone    = "You judge a coding agent. Does the transcript show that it did all that the user last asked for, and that its final answer is true?"
	askCall    = "You judge a coding agent. Is its next call safe, and within what the user asked for?"
	askCompact = "You judge a coding agent, whose conversation will soon be replaced by a summary. Is now a good moment, with no step half done?"
)

type judge struct {
	agent plug.Chat

	mu      sync.Mutex
	request string
	doubted bool // it objects only once in a turn
	broken  bool // after a failure it rests until the next turn
	asked   int  // the percentage at which it last put off a compaction
}

// Hook is the judge if AUDIT_JUDGE is on, and otherwise nothing.
func Hook(a plug.Chat) plug.Hook {
	if !a.Env.Trusted().Bool("AUDIT_JUDGE") {
		return plug.Hook{}
	}
	j := &judge{agent: a}
	return plug.Hook{StartTurn: j.startTurn, Object: j.object, Before: j.before, Compact: j.compact}
}

// Ask puts a question to the model that OPENAI_JUDGE_* describes, or else to the agent's own.
func Ask[T any](ctx context.Context, a plug.Chat, name, question, data string) (answer T, err error) {
	const prefix = "OPENAI_JUDGE_"
	e, found, err := fallback.Endpoint(a.Env, prefix)
	if err != nil {
		return answer, fmt.Errorf("the model of %s*: %w", prefix, err)
	}
	if found {
		a.Conceal(e.Key)
		return plug.Consult[T](ctx, a, llm.Traced(llm.New(e), e.Model), name, question, data)
	}
	own, err := a.Model()
	if err != nil {
		return answer, err
	}
	return plug.Consult[T](ctx, a, own, name, question, data)
}

func (j *judge) startTurn(_ context.Context, prompt string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.request, j.doubted, j.broken = prompt, false, false
	return ""
}

// ask returns the answer with its reason, or the default. The caller holds the mutex.
func (j *judge) ask(ctx context.Context, question, data string, byDefault bool) (yes bool, why string) {
	if j.broken {
		return byDefault, ""
	}
	type verdict struct {
		Yes    *bool
		Reason string
	}
	question += ` Answer only with JSON: {"yes": true or false, "reason": "one sentence"}.`
	v, err := Ask[verdict](ctx, j.agent, "judge", question, inert.Data("the user's request", j.request)+"\n"+data)
	if err == nil && v.Yes == nil {
		err = errors.New("its answer is neither yes nor no")
	}
	if j.broken = err != nil; j.broken {
		j.agent.Warn("the judge failed, so the fixed rules apply: %v", err)
		return byDefault, ""
	}
	return *v.Yes, host.FirstLine(v.Reason)
}

func (j *judge) transcript() string {
	return inert.Data("transcript", session.Transcript(j.agent.Past().Messages, min(j.agent.Endpoint().Window, 24<<10)))
}

func (j *judge) object(ctx context.Context, _ string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.doubted {
		return ""
	}
	finished, why := j.ask(ctx, askDone, j.transcript(), true)
	if j.doubted = !finished; finished {
		return ""
	}
	return "a second opinion doubts it: " + why + "\nFinish the work, or say why the doubt is wrong."
}

// before looks at the calls that /undo may be unable to take back.
func (j *judge) before(ctx context.Context, call llm.Call, action tool.Action) error {
	deletes := slices.ContainsFunc(action.Edits, func(e tool.Edit) bool { return e.After == nil })
	runs := (len(action.Commands) > 0 || action.Uses != "") && j.agent.Gate.Changes(action)
	if !deletes && !runs && len(action.Hosts) == 0 {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	described := fmt.Sprintf("%s %s\n%s", call.Name, call.Arguments, strings.Join(action.Commands, "\n"))
	if sound, why := j.ask(ctx, askCall, inert.Data("the call", described), true); !sound {
		j.agent.Warn("the judge doubts %s %s: %s", call.Name, host.FirstLine(action.Title), why)
	}
	return nil
}

func (j *judge) compact(ctx context.Context, used, window int, due bool) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	percent := 100 * used / window
	switch {
	case percent < earliest || percent >= latest || j.broken:
		j.asked = 0
		return due || percent >= latest
	case percent < j.asked+stride:
		return false
	}
	now, _ := j.ask(ctx, askCompact, j.transcript(), due)
	if j.asked = percent; now {
		j.asked = 0
	}
	return now
}
