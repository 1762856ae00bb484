package loop

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

func TestGuards(t *testing.T) {
	distinct := func(worked bool) func(int) step {
		return func(i int) step { return step{strconv.Itoa(i), worked} }
	}
	for name, c := range map[string]struct {
		next   func(i int) step
		steps  int
		reason host.Reason
	}{
		"the same call":  {func(int) step { return step{"a", true} }, maxRepeats, host.Repeating},
		"a cycle of two": {func(i int) step { return step{strconv.Itoa(i % 2), true} }, 2*maxRepeats - 1, host.Repeating},
		"only failures":  {distinct(false), baseSteps, host.OutOfSteps},
		"progress":       {distinct(true), maxSteps, host.OutOfSteps},
		"the same test between new edits": {func(i int) step {
			return step{strconv.Itoa(i * (i % 2)), true}
		}, 2*baseSteps + 1, host.OutOfSteps},
	} {
		var history []step
		var reason host.Reason
		for reason == "" {
			history = append(history, c.next(len(history)))
			reason, _ = guard(history)
		}
		if reason != c.reason || len(history) != c.steps {
			t.Errorf("%s: %s after %d steps, want %s after %d", name, reason, len(history), c.reason, c.steps)
		}
	}
}

// The two reads of each pair wait for each other, so the test ends only if they run at once.
func TestReadsRunTogetherAndNeverPassAWrite(t *testing.T) {
	var value string
	var pairs [2]sync.WaitGroup
	pairs[0].Add(2)
	pairs[1].Add(2)
	read := tool.Reader("read", "", func(_ context.Context, args struct{ Pair int }) (tool.Action, error) {
		return tool.Action{Run: tool.Text(func(context.Context) (string, error) {
			pairs[args.Pair].Done()
			pairs[args.Pair].Wait()
			return "saw " + value, nil
		})}, nil
	})
	write := tool.New("write", "", func(context.Context, struct{}) (tool.Action, error) {
		return tool.Action{Run: tool.Text(func(context.Context) (string, error) { value += "w"; return "wrote", nil })}, nil
	})
	l := Loop{
		Tools: []tool.Tool{read, write}, Emit: func(host.Event) {}, Redact: strings.Clone,
		Perform: func(ctx context.Context, _ llm.Call, a tool.Action) (tool.Result, error) { return a.Run(ctx) },
	}
	first, second := llm.Call{Name: "read", Arguments: `{"Pair": 0}`}, llm.Call{Name: "read", Arguments: `{"Pair": 1}`}
	var got []string
	for _, e := range l.runAll(t.Context(), []llm.Call{first, first, {Name: "write"}, second, second}) {
		got = append(got, e.Text)
	}
	if want := []string{"saw ", "saw ", "wrote", "saw w", "saw w"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
