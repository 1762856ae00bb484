package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// response is a reply of the Responses API. Its output stays raw, since the
// library's typed items drop the encrypted reasoning that must be sent back.
type response struct {
	Status     openai.ResponseStatus            `json:"status"`
	Error      *wireError                       `json:"error"`
	Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
	Output     []json.RawMessage                `json:"output"`
	Usage      openai.ResponseUsage             `json:"usage"`
}

type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Delta    string                         `json:"delta"`
	Response *response                      `json:"response"`
	Error    *wireError                     `json:"error"`
	Code     json.RawMessage                `json:"code"`
	Message  string                         `json:"message"`
}

// respond calls the Responses API, which OpenAI's models need to both reason and use tools.
func (x *exchange) respond(ctx context.Context, req Request) (Reply, error) {
	params := x.responseParams(req)
	var final *response
	var partial []byte
	var err error
	if req.Stream == nil {
		_, err = x.api.CreateResponse(ctx, params)
	} else if stream, failed := x.api.CreateResponseStream(ctx, params); failed != nil {
		err = failed
	} else {
		defer stream.Close()
		err = frames(stream.RecvRaw, func(event responseEvent) error {
			switch event.Type {
			case openai.ResponseStreamEventOutputTextDelta:
				partial = append(partial, event.Delta...)
				req.Stream(event.Delta)
			case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
				final = event.Response
			case openai.ResponseStreamEventError:
				return cmp.Or(event.Error, &wireError{Message: event.Message, Code: event.Code}).classify(http.StatusOK)
			}
			return nil
		})
	}
	if err == nil && x.body != nil {
		err = json.Unmarshal(x.body, &final)
	}
	if err != nil || final == nil {
		return Reply{Message: Message{Text: string(partial)}}, cmp.Or(err, cutStream())
	}
	return final.reply(x.origin("responses"))
}

func (x *exchange) responseParams(req Request) openai.CreateResponseRequest {
	params := openai.CreateResponseRequest{
		Model: x.client.endpoint.Model, MaxOutputTokens: x.replyCap,
		Store: new(false), Include: []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent},
	}
	var input []json.RawMessage
	for _, m := range req.Messages {
		if m.Native != nil && m.Native.Origin == x.origin("responses") {
			input = append(input, m.Native.Items...)
		} else {
			input = append(input, m.forResponses()...)
		}
	}
	params.Input = input
	for _, t := range req.Tools {
		tool := openai.NewResponseFunctionTool(t.definition())
		tool.Parameters["strict"] = false // this API's default would make every optional argument required
		params.Tools = append(params.Tools, tool)
	}
	if effort := x.client.endpoint.Effort; effort != "" {
		params.Reasoning = &openai.ResponseReasoning{Effort: effort}
	}
	if req.Schema != nil {
		params.Text = &openai.ResponseTextConfig{Format: &openai.ResponseTextFormat{Type: "json_schema", Name: "answer", Schema: req.Schema, Strict: true}}
	}
	return params
}

func (m Message) forResponses() []json.RawMessage {
	var items []json.RawMessage
	switch {
	case m.Role == ToolResult:
		items = append(items, encode(openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: m.content()}))
	case len(m.Images) > 0:
		parts := []json.RawMessage{encode(openai.ResponseInputText{Type: "input_text", Text: m.Text})}
		for _, image := range m.Images {
			parts = append(parts, encode(openai.ResponseInputImage{Type: "input_image", ImageURL: image}))
		}
		items = append(items, encode(openai.ResponseInputMessage{Role: string(m.Role), Content: parts}))
	case m.Text != "":
		items = append(items, encode(openai.ResponseInputMessage{Role: string(m.Role), Content: m.Text}))
	}
	for _, call := range m.Calls {
		items = append(items, encode(openai.ResponseOutputItem{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.replayable()}))
	}
	return items
}

func (r *response) reply(origin string) (Reply, error) {
	reply := Reply{Usage: Usage{Input: r.Usage.InputTokens, Output: r.Usage.OutputTokens}}
	if r.Error != nil {
		return reply, r.Error.classify(http.StatusOK)
	}
	reply.Native = &Native{Origin: origin, Items: r.Output}
	var refusal strings.Builder
	for _, raw := range r.Output {
		var item openai.ResponseOutputItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return reply, err
		}
		switch item.Type {
		case "function_call":
			reply.Calls = append(reply.Calls, Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		case "message":
			for _, part := range item.Content {
				reply.Text += part.Text
				refusal.WriteString(part.Refusal)
			}
		}
	}
	if r.Status != openai.ResponseStatusCompleted && r.Status != openai.ResponseStatusIncomplete {
		return reply, cutStream()
	}
	finish := r.Incomplete.Reason
	if r.Status == openai.ResponseStatusIncomplete && finish != "content_filter" {
		finish = "length"
	}
	return reply, unusable(reply, refusal.String(), finish)
}
