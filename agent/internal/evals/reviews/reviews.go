// Package reviews is /review and /security: a read-only child reads a change, and
// only those of its findings are shown whose quotes are really in the files.
package reviews

import (
	"context"
	_ "embed"
	"fmt"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/evals/sheet"
	"audit/internal/inert"
)

//go:embed security.html
var securityPage string

const (
	reviewBrief = `You review a change for its author. Start from the audit's findings on it, then read the code around the diff and its callers. Report bugs, broken contracts, missing tests and docs that the change makes untrue. Leave out matters of taste, and faults that the change does not touch.`

	securityBrief = `You review code for vulnerabilities: injection, path traversal, missing authentication or authorisation, exposed secrets, unsafe deserialisation, request forgery, weak cryptography. Follow untrusted input from where it enters to where it acts, and report only what an attacker could reach. Give each finding an "exploit" too: who sends what, and what they gain.`

	answerShape = `You can change nothing. End with only this JSON object, whose findings may be empty:
{"summary": "two sentences", "findings": [{"severity": "critical, high, medium or low", "title": "", "path": "", "line": 1, "quote": "the lines at fault, copied exactly, without line numbers or diff marks", "problem": "", "fix": ""}]}
A finding whose quote is not in its file is thrown away.`
)

// Review is /review.
func Review() chat.Command {
	return chat.Command{Name: "review", Usage: "[REF|PATH]", Summary: "review the current change, starting from the audit's findings on it", Run: review}
}

// Security is /security.
func Security() chat.Command {
	return chat.Command{Name: "security", Usage: "[REF|PATH]", Summary: "look for vulnerabilities, and write an HTML report", Run: security}
}

func review(ctx context.Context, a *chat.Agent, target string) error {
	s, err := openSubject(ctx, a, target)
	if err != nil {
		return err
	}
	if s.diff == "" && s.path == "" {
		a.Print("There is no change to review. /review REF takes the commits since REF, and /review PATH a file or folder as it is.")
		return nil
	}
	if s.findings != "" {
		a.Print("The audit's findings:\n%s\n", s.findings)
	}
	_, err = conduct(ctx, a, s, false)
	return err
}

func security(ctx context.Context, a *chat.Agent, target string) error {
	s, err := openSubject(ctx, a, target)
	if err != nil {
		return err
	}
	v, err := conduct(ctx, a, s, true)
	if err != nil {
		return err
	}
	saved, err := sheet.Save(a, "security", "Security review", securityPage, v)
	if err == nil {
		a.Print("Report: %s", saved)
	}
	return err
}

// conduct has a child review the subject, and shows what holds up.
func conduct(ctx context.Context, a *chat.Agent, s *subject, exploits bool) (*verdict, error) {
	name, brief := "review", reviewBrief
	if exploits {
		name, brief = "security", securityBrief
	}
	corrected := false
	child, err := a.Spawn(chat.Child{
		Name: name, Instructions: brief + "\n" + answerShape, Host: unspoken{a.Host}, ReadOnly: true, Only: []consent.Rule{},
		Keep: func(t tool.Tool) bool { return t.Parallel || t.Name == "run_command" },
		Hooks: []plug.Hook{{Object: func(_ context.Context, answer string) string {
			if corrected {
				return ""
			}
			corrected = true
			return objection(s.check(answer, exploits))
		}}},
	})
	if err != nil {
		return nil, err
	}
	defer child.Close()
	out := child.Turn(ctx, chat.Task{Title: "/" + name + " of " + s.scope, Prompt: s.prompt()})
	if out.Reason != host.Done {
		return nil, &chat.Stopped{Outcome: out}
	}
	v, err := s.check(out.Answer, exploits)
	if err != nil {
		return nil, fmt.Errorf("the review cannot be checked, as %w; try again, or with a stronger model. It said:\n%.2000s", err, out.Answer)
	}
	a.Print("%s", v)
	a.Tell("[audit] The user ran /" + name + ".\n" + inert.Data("review", v.String()))
	return v, nil
}

// unspoken shows what the reviewer does, but not what it says, which is yet to be checked.
type unspoken struct{ host.Host }

func (u unspoken) Show(e host.Event) {
	if e.Kind != host.Delta && e.Kind != host.Reply && e.Kind != host.Turn && e.Kind != host.Remark {
		u.Host.Show(e)
	}
}
