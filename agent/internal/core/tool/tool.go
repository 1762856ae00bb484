// Package tool is the contract between a tool and the rest of the agent.
//
// A tool does nothing when it is called. It returns an [Action] that declares what
// it would read, write, run or reach, and the consent gate decides on that alone.
package tool

import (
	"context"
	"fmt"

	"audit/internal/llm"
)

// Tool is a function that the model can call.
type Tool struct {
	llm.Tool
	// Parallel tools change nothing, so neighbouring calls of them run at once.
	Parallel bool
	// Prepare must have no effect. Its errors are for the model to read.
	Prepare func(ctx context.Context, arguments string) (Action, error)
}

// New defines a tool whose arguments are the fields of A, as [llm.NewTool] reads them.
func New[A any](name, description string, prepare func(context.Context, A) (Action, error)) Tool {
	return Tool{Tool: llm.NewTool[A](name, description), Prepare: func(ctx context.Context, arguments string) (Action, error) {
		args, err := llm.Arguments[A](arguments)
		if err != nil {
			return Action{}, err
		}
		return prepare(ctx, args)
	}}
}

// Reader is [New] for a tool that changes nothing.
func Reader[A any](name, description string, prepare func(context.Context, A) (Action, error)) Tool {
	t := New(name, description, prepare)
	t.Parallel = true
	return t
}

// Described returns the tools as a request lists them.
func Described(tools []Tool) (described []llm.Tool) {
	for _, t := range tools {
		described = append(described, t.Tool)
	}
	return described
}

// Action is one call of a tool, ready to run. What it leaves empty, it promises not to do.
type Action struct {
	Title    string   // what the call is about, in a few words: a path, a pattern, a command
	Reads    []string // files and folders
	Edits    []Edit   // shown as one diff, and applied by the agent, all or none, before Run
	Commands []string // shell command lines
	// Screened says that the commands run through Shell.Run, which leaves out the diffs of secrets.
	Screened bool
	Hosts    []string // that it connects to
	// Uses names an effect that the fields above cannot describe, such as that of
	// another program's tool. It counts as a change, and is the scope of a grant.
	Uses string
	// Run does the work. It may be nil if there is nothing but Edits.
	Run func(context.Context) (Result, error)
}

// Result is what the model reads. Text that comes with an error is kept.
type Result struct {
	Text   string
	Images []string // data URLs
	// Instructions are to be followed, as a skill is. All other text is fenced as data.
	Instructions bool
	// Shown, if set, is what the user sees in place of a text that only concerns the model.
	Shown string
	// Unfinished says that the action's commands go on in the background, and so prove nothing.
	Unfinished bool
}

// Text adapts a function that yields only text to [Action.Run].
func Text(run func(context.Context) (string, error)) func(context.Context) (Result, error) {
	return func(ctx context.Context) (Result, error) {
		text, err := run(ctx)
		return Result{Text: text}, err
	}
}

// Say is an [Action.Run] that only yields text.
func Say(text string) func(context.Context) (Result, error) {
	return func(context.Context) (Result, error) { return Result{Text: text}, nil }
}

// Ground is the kind of rule by which a call was refused.
type Ground string

// The grounds.
const (
	Secret     Ground = "secret"     // the file may hold keys
	Protected  Ground = "protected"  // the path is git's or audit's own
	Outside    Ground = "outside"    // the path leaves the workspace
	Denied     Ground = "denied"     // by a deny rule
	ReadOnly   Ground = "read-only"  // by plan mode
	Declined   Ground = "declined"   // by the user
	Unattended Ground = "unattended" // there is nobody to ask
	Vetoed     Ground = "vetoed"     // by a hook
)

// Refusal is the error of a call that was not allowed, as opposed to one that failed.
type Refusal struct {
	Ground Ground
	Why    string
	Advice string // for the model alone
}

func (r *Refusal) Error() string { return "refused: " + r.Why }

// Refuse returns a [*Refusal].
func Refuse(ground Ground, format string, args ...any) error {
	return &Refusal{Ground: ground, Why: fmt.Sprintf(format, args...)}
}
