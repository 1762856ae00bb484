package loop

import (
	"strings"

	"audit/agent/internal/core/host"
	"audit/internal/inert"
)

// Verdict is the done gate's word on an answer: how the turn ends, or else why it cannot yet.
type Verdict struct {
	Reason     host.Reason
	Detail     string
	Objections []Objection
}

// Objection is one thing that stands in the way of "done".
type Objection struct {
	Fact   string
	Data   string // text from the repository that bears it out
	Advice string // for the model alone
}

// Facts words objections for the user.
func Facts(objections []Objection) string {
	var lines []string
	for _, o := range objections {
		lines = append(lines, strings.TrimSuffix(o.Fact+":\n"+o.Data, ":\n"))
	}
	return strings.Join(lines, "\n")
}

// briefing words them for the model.
func briefing(objections []Objection) string {
	var lines []string
	for _, o := range objections {
		lines = append(lines, strings.TrimSpace(o.Fact+". "+o.Advice))
		if o.Data != "" {
			lines = append(lines, inert.Data("findings", o.Data))
		}
	}
	return strings.Join(lines, "\n")
}
