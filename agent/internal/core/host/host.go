// Package host is all that the agent knows of its user: a [Host] to talk to, and
// the events that it shows.
package host

import (
	"context"
	"errors"
)

// Host is a place where a person, or a script, meets the agent. Show is never
// called concurrently by one agent and its children, and neither is Confirm.
type Host interface {
	// Input waits for the user's next line. At the end it returns io.EOF.
	Input(context.Context) (Line, error)
	// Show presents output and status. It must not call back into the agent.
	Show(Event)
	// Confirm asks for consent.
	Confirm(context.Context, Question) (Answer, error)
	// Choose returns the index of an option, or -1 if the user wants none.
	Choose(ctx context.Context, title string, options []string) (int, error)
}

// ErrUnattended is the error of Confirm and Choose when there is nobody to ask.
var ErrUnattended = errors.New("there is no terminal to ask on")

// Line is one input: a prompt, a /command or a !command.
type Line struct {
	Text      string
	Interrupt <-chan struct{} // closed to stop the work on this line; may be nil
}

// Slash describes a slash command, for a menu.
type Slash struct {
	Name    string `json:"name"`
	Usage   string `json:"usage"`
	Summary string `json:"summary"`
}

// Question asks for consent. Its strings hold untrusted text.
type Question struct {
	Title   string   `json:"title"`
	Diff    string   `json:"diff,omitempty"`
	Command string   `json:"command,omitempty"`
	Reasons []string `json:"reasons,omitempty"` // why no grant can cover it
	// Grants are what ThisTurn and Always would allow. With none, offer only Yes and No.
	Grants []string `json:"grants,omitempty"`
}

// Answer is the reply to a [Question].
type Answer string

// The answers.
const (
	No       Answer = "no"
	Yes      Answer = "yes"
	ThisTurn Answer = "turn"
	Always   Answer = "always"
)

// Label words the answer for a person.
func (a Answer) Label() string {
	return map[Answer]string{No: "No", Yes: "Yes", ThisTurn: "This turn", Always: "Always"}[a]
}

// Silent is a Host that shows nothing and has nobody to ask. Other hosts embed it.
type Silent struct{}

// Input implements [Host].
func (Silent) Input(context.Context) (Line, error) { return Line{}, ErrUnattended }

// Show implements [Host].
func (Silent) Show(Event) {}

// Confirm implements [Host].
func (Silent) Confirm(context.Context, Question) (Answer, error) { return No, ErrUnattended }

// Choose implements [Host].
func (Silent) Choose(context.Context, string, []string) (int, error) { return -1, ErrUnattended }
