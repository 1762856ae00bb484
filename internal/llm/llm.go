// Package llm talks to models through OpenAI's two APIs, as the various providers
// really implement them.
//
// go-openai forms the requests and splits the streams. Replies are decoded here,
// because its types drop fields that providers want sent back, and miss errors
// that arrive inside an HTTP 200.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sashabaranov/go-openai/jsonschema"
)

// Model answers requests. Its errors are of type [*Error], or the context's.
type Model interface {
	// Complete returns the usage, and any text that arrived, even with an error.
	Complete(context.Context, Request) (Reply, error)
}

// Role is who wrote a message.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one step of a conversation.
type Message struct {
	Role   Role     `json:"role"`
	Text   string   `json:"text,omitempty"`
	Images []string `json:"images,omitempty"` // data URLs
	Calls  []Call   `json:"calls,omitempty"`
	CallID string   `json:"callId,omitempty"` // of the call that a ToolResult answers
	Native *Native  `json:"native,omitempty"`
}

// Native is an assistant message as the provider sent it, with the reasoning and
// signatures that it wants back. Any other model gets the plain message.
type Native struct {
	Origin string            `json:"origin"`
	Items  []json.RawMessage `json:"items"`
}

// Call is a model's request to run a tool.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // JSON, if the model got it right
}

// Tool describes a function that a model may call.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
}

// Request is one call of a model.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Schema asks for JSON of this shape. Many servers ignore it, so the prompt
	// must describe the shape too, and the caller must check the reply.
	Schema json.RawMessage
	// Stream, if set, receives the reply's text as it arrives.
	Stream func(text string)
	// OneOff says that no later request will start like this one, so a provider
	// that charges for caching prompts should not.
	OneOff bool
	// Impatient says that another model can take over, so a rate limit is not waited out.
	Impatient bool
}

// Reply is a model's answer.
type Reply struct {
	Message
	Usage Usage
}

// Usage counts tokens.
type Usage struct {
	Input     int  `json:"inputTokens"`
	Output    int  `json:"outputTokens"`
	Estimated bool `json:"estimated,omitempty"` // the server gave no count
}

// Total returns the tokens of both directions.
func (u Usage) Total() int { return u.Input + u.Output }

// Add counts other in.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Output += other.Output
	u.Estimated = u.Estimated || other.Estimated
}

// Tokens estimates the size of text: code runs at about 3.5 bytes a token, and
// CJK text at a three-byte character.
func Tokens(text string) int { return (len(text)*2 + 6) / 7 }

// Tokens estimates the size of the prompt.
func (r Request) Tokens() int {
	const perMessage, perImage = 4, 1000
	n := 0
	for _, m := range r.Messages {
		n += perMessage + Tokens(m.Text) + perImage*len(m.Images)
		for _, call := range m.Calls {
			n += Tokens(call.Name + call.Arguments)
		}
	}
	for _, tool := range r.Tools {
		n += Tokens(tool.Name + tool.Description + string(tool.Parameters))
	}
	return n
}

// NewTool describes a tool whose arguments are the fields of A. Their tags give
// the names, `description` and `enum`; a field is optional if it is omitempty.
func NewTool[A any](name, description string) Tool {
	parameters, _ := json.Marshal(schemaOf[A]())
	return Tool{name, description, parameters}
}

func schemaOf[A any]() *jsonschema.Definition {
	schema, err := jsonschema.GenerateSchemaForType(*new(A))
	if err != nil {
		panic(err) // A is a type that JSON cannot hold
	}
	return schema
}

// Arguments decodes a call's arguments. Its errors are for the model to read.
func Arguments[A any](raw string) (args A, err error) {
	if strings.TrimSpace(raw) == "" {
		raw = "{}"
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(raw), &given); err != nil {
		return args, fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	for _, name := range schemaOf[A]().Required {
		if value, ok := given[name]; !ok || string(value) == "null" {
			return args, fmt.Errorf("the argument %q is missing", name)
		}
	}
	err = json.Unmarshal([]byte(raw), &args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("the argument %q must be of type %s, not %s", wrong.Field, wrong.Type, wrong.Value)
	}
	return args, err
}

// Object returns the JSON object in a reply, without any fence or prose around it.
func Object(reply string) string {
	if _, answer, thought := strings.Cut(reply, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		reply = answer
	}
	start, end := strings.IndexByte(reply, '{'), strings.LastIndexByte(reply, '}')
	if start < 0 || end < start {
		return reply
	}
	return reply[start : end+1]
}
