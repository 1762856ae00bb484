package llm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	openai "github.com/sashabaranov/go-openai"
)

// chatMessage is a message of Chat Completions, with the providers' additions.
type chatMessage struct {
	Role             Role              `json:"role"`
	Content          json.RawMessage   `json:"content"`
	Refusal          string            `json:"refusal,omitempty"`
	ToolCalls        []chatCall        `json:"tool_calls,omitempty"`
	ToolCallID       string            `json:"tool_call_id,omitempty"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"` // DeepSeek
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter
}

type chatCall struct {
	Index    *int   `json:"index,omitempty"` // only in streams
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments loose  `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"` // Gemini's thought signature
}

// loose is a string that some servers send as the JSON that it should contain.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		*l = loose(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

// chatFrame is a whole response, or one frame of a stream.
type chatFrame struct {
	Choices []struct {
		Message      *chatMessage `json:"message"`
		Delta        *chatMessage `json:"delta"`
		FinishReason string       `json:"finish_reason"`
		Error        *wireError   `json:"error"`
	} `json:"choices"`
	Usage *struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
	Error *wireError `json:"error"`
}

func (x *exchange) chat(ctx context.Context, req Request) (Reply, error) {
	params := x.chatParams(req)
	answer := chatAnswer{stream: req.Stream}
	var err error
	if req.Stream == nil {
		_, err = x.api.CreateChatCompletion(ctx, params)
	} else if stream, failed := x.api.CreateChatCompletionStream(ctx, params); failed != nil {
		err = failed
	} else {
		defer stream.Close()
		err = frames(stream.RecvRaw, answer.take)
	}
	if err == nil && x.body != nil { // also from a server that does not stream
		var whole chatFrame
		if err = json.Unmarshal(x.body, &whole); err == nil {
			err = answer.take(whole)
			answer.finish = cmp.Or(answer.finish, "stop")
		}
	}
	reply := answer.reply(x.origin("chat"))
	switch {
	case err != nil:
		return reply, err
	case answer.finish == "" || answer.finish == "error":
		return reply, cutStream()
	}
	return reply, unusable(reply, answer.message.Refusal, answer.finish)
}

// chatParams patches in whatever the library would refuse by the model's name
// alone, although the server behind that name may be any.
func (x *exchange) chatParams(req Request) openai.ChatCompletionRequest {
	d, effort := x.dialect, x.client.endpoint.Effort
	params := openai.ChatCompletionRequest{Model: x.client.endpoint.Model}
	x.set("messages", encode(x.chatMessages(req.Messages)))
	if limit := json.RawMessage(strconv.Itoa(x.replyCap)); d.completionTokens {
		x.set("max_completion_tokens", limit)
	} else {
		x.set("max_tokens", limit)
	}
	if len(req.Tools) > 0 {
		var tools []openai.Tool
		for _, t := range req.Tools {
			tools = append(tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(t.definition())})
		}
		if x.set("tools", encode(tools)); d.toolsWithoutEffort {
			effort = "none"
		}
	}
	if effort != "" {
		x.set("reasoning_effort", encode(effort))
	}
	if req.OneOff && d.cacheOptions {
		x.set("prompt_cache_options", encode(openai.ResponsePromptCacheOptions{Mode: "explicit"}))
	}
	if req.Stream != nil && !d.noStreamOptions {
		params.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	switch {
	case req.Schema == nil || len(req.Tools) > 0: // a format would keep some servers from calling tools
	case d.json == jsonObject:
		params.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	case d.json == jsonSchema:
		params.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", Schema: req.Schema, Strict: true},
		}
	}
	return params
}

func (t Tool) definition() openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
}

func (x *exchange) chatMessages(messages []Message) []chatMessage {
	wire := make([]chatMessage, len(messages))
	for i, m := range messages {
		if m.Native == nil || m.Native.Origin != x.origin("chat") || len(m.Native.Items) != 1 || json.Unmarshal(m.Native.Items[0], &wire[i]) != nil {
			wire[i] = m.forChat()
		}
		if m.Role == Assistant && x.dialect.echoReasoning {
			wire[i].ReasoningContent = cmp.Or(wire[i].ReasoningContent, new(""))
		}
	}
	return wire
}

func (m Message) forChat() chatMessage {
	wire := chatMessage{Role: m.Role, Content: encode(m.content()), ToolCallID: m.CallID}
	if len(m.Images) > 0 {
		parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: m.Text}}
		for _, image := range m.Images {
			parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: image}})
		}
		wire.Content = encode(parts)
	}
	for _, call := range m.Calls {
		c := chatCall{ID: call.ID, Type: "function"}
		c.Function.Name, c.Function.Arguments = call.Name, loose(call.replayable())
		wire.ToolCalls = append(wire.ToolCalls, c)
	}
	return wire
}

// content is the text, except that servers refuse an empty tool result.
func (m Message) content() string {
	if m.Role == ToolResult && m.Text == "" {
		return "(no output)"
	}
	return m.Text
}

// replayable returns arguments that a server will take back. Some fail on their own model's broken JSON.
func (c Call) replayable() string {
	if !json.Valid([]byte(c.Arguments)) {
		return "{}"
	}
	return c.Arguments
}

// chatAnswer gathers a reply from its frames.
type chatAnswer struct {
	stream  func(string)
	text    []byte
	message chatMessage
	finish  string
	usage   Usage
}

func (a *chatAnswer) take(frame chatFrame) error {
	if frame.Usage != nil {
		a.usage = Usage{Input: frame.Usage.Input, Output: frame.Usage.Output}
	}
	if frame.Error != nil {
		return frame.Error.classify(http.StatusOK)
	}
	if len(frame.Choices) == 0 {
		return nil
	}
	choice := frame.Choices[0]
	if choice.Error != nil {
		return choice.Error.classify(http.StatusOK)
	}
	a.finish = cmp.Or(choice.FinishReason, a.finish)
	if part := cmp.Or(choice.Delta, choice.Message); part != nil {
		a.add(part)
	}
	return nil
}

func (a *chatAnswer) add(part *chatMessage) {
	if text := textOf(part.Content); text != "" {
		if a.text = append(a.text, text...); a.stream != nil {
			a.stream(text)
		}
	}
	m := &a.message
	m.Refusal += part.Refusal
	m.ReasoningDetails = append(m.ReasoningDetails, part.ReasoningDetails...)
	if part.ReasoningContent != nil {
		m.ReasoningContent = new(*cmp.Or(m.ReasoningContent, new("")) + *part.ReasoningContent)
	}
	for _, piece := range part.ToolCalls {
		call := m.continued(piece)
		if call == nil {
			m.ToolCalls = append(m.ToolCalls, piece)
			continue
		}
		call.Function.Name = cmp.Or(call.Function.Name, piece.Function.Name)
		call.Function.Arguments += piece.Function.Arguments
		if piece.ExtraContent != nil {
			call.ExtraContent = piece.ExtraContent
		}
	}
}

// continued returns the call that a streamed piece belongs to, or nil if it starts
// one. Some servers number no call, or all of them 0, but a new id is always a new call.
func (m *chatMessage) continued(piece chatCall) *chatCall {
	for i := range slices.Backward(m.ToolCalls) {
		call := &m.ToolCalls[i]
		samePlace := piece.Function.Name == ""
		if piece.Index != nil && call.Index != nil {
			samePlace = *piece.Index == *call.Index
		}
		if samePlace && (piece.ID == "" || piece.ID == call.ID) {
			return call
		}
	}
	return nil
}

// textOf reads content that is a string or a list of parts.
func textOf(content json.RawMessage) (text string) {
	var parts []openai.ChatMessagePart
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &parts) == nil {
		for _, part := range parts {
			text += part.Text
		}
	}
	return text
}

func (a *chatAnswer) reply(origin string) Reply {
	reply := Reply{Message: Message{Text: string(a.text)}, Usage: a.usage}
	native := a.message
	native.Role, native.Content, native.Refusal = Assistant, encode(reply.Text), ""
	extras := native.ReasoningContent != nil || native.ReasoningDetails != nil
	for i := range native.ToolCalls {
		wire := &native.ToolCalls[i]
		call := Call{ID: cmp.Or(wire.ID, "call_"+rand.Text()), Name: wire.Function.Name, Arguments: string(wire.Function.Arguments)}
		wire.Index, wire.ID, wire.Type, wire.Function.Arguments = nil, call.ID, "function", loose(call.replayable())
		reply.Calls = append(reply.Calls, call)
		extras = extras || wire.ExtraContent != nil
	}
	if extras {
		reply.Native = &Native{Origin: origin, Items: []json.RawMessage{encode(native)}}
	}
	return reply
}
