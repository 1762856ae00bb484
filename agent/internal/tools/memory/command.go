package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/session"
	"audit/internal/inert"
	"audit/internal/llm"
)

const distilling = `From this coding session, write down at most five things that a later session in the same repository should know and could not quickly find in the code: ` +
	`rules that the user stated, facts that took effort to learn, and attempts that failed, with the cause. One concept each, in a few lines; link related ones as [[name]]. ` +
	`Reuse the name of a note to replace it. Answer only with JSON: {"notes": [{"name": "short-name", "kind": "fact, rule or failure", "text": "..."}]}.`

// Usage is the arguments of /memory.
const Usage = "[lint|distil|show|add|pin|unpin|forget ...]"

// Run is /memory.
func Run(ctx context.Context, a plug.Chat, arguments string) error {
	s := storeOf(a)
	verb, rest, _ := strings.Cut(arguments, " ")
	switch verb, rest = strings.ToLower(verb), strings.TrimSpace(rest); verb {
	case "", "list":
		a.Print("Memory in %s:\n%s", s, s.list())
	case "lint":
		if faults := s.lint(); len(faults) > 0 {
			return errors.New(strings.Join(faults, "\n"))
		}
		a.Print("Nothing is wrong with the memory.")
	case "distil", "distill":
		return distil(ctx, a, rest)
	case "add":
		name, text, _ := strings.Cut(rest, " ")
		if _, missing := s.find(name); missing == nil || slug(name) == "" || text == "" {
			return errors.New("write /memory add NAME TEXT, with a name that is not in use")
		}
		return alter(a, concept{front: front{Kind: rule}, name: slug(name), body: a.Redact(strings.TrimSpace(text))}, "pin")
	case "show", "pin", "unpin", "forget":
		c, err := s.find(rest)
		if err != nil {
			return fmt.Errorf("%w; /memory lists what is", err)
		}
		return alter(a, c, verb)
	default:
		return fmt.Errorf("/memory cannot %q; use list, lint, distil, show, add, pin, unpin or forget", verb)
	}
	return nil
}

func (s store) list() string {
	all, problems := s.load()
	var lines []string
	for _, c := range all {
		lines = append(lines, c.line())
	}
	for _, problem := range problems {
		lines = append(lines, problem.Error())
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing yet.")
}

func alter(a plug.Chat, c concept, verb string) (err error) {
	said := c.String()
	switch verb {
	case "forget":
		said, err = "Forgot "+c.name+".", storeOf(a).forget(c)
	case "pin", "unpin":
		c.Pinned = verb == "pin"
		said, err = c.line(), storeOf(a).save(c)
	}
	if err == nil {
		a.Print("%s", said)
	}
	return err
}

// distil has the model draw concepts from a session. They are its words, so each passes the gate.
func distil(ctx context.Context, a plug.Chat, id string) error {
	messages := a.Past().Messages
	if id != "" {
		stored, err := session.Find(session.Dir(a.Home), a.Workspace.Root, id)
		if err != nil {
			return err
		}
		messages = session.Replay(stored.Events).Messages()
	}
	if len(messages) == 0 {
		return errors.New("this session is empty; name another, as in /memory distil last")
	}
	data := inert.Data("notes so far", storeOf(a).list()) + "\n" + inert.Data("transcript", session.Transcript(messages, a.Endpoint().Window*3/2))
	model, err := a.Model()
	if err != nil {
		return err
	}
	answer, err := plug.Consult[struct{ Notes []args }](ctx, a, model, "memory", distilling, data)
	if err == nil && len(answer.Notes) == 0 {
		a.Print("The model found nothing to remember.")
	}
	defer a.Gate.EndTurn()
	for _, note := range answer.Notes[:min(len(answer.Notes), 5)] {
		note.Action = "save"
		action, failed := prepare(a, note)
		if failed == nil {
			_, failed = a.Perform(ctx, llm.Call{Name: "memory", Arguments: "{}"}, action)
		}
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("%s was not saved: %w", note.Name, failed))
		} else {
			a.Print("Saved %s.", slug(note.Name))
		}
	}
	return err
}
