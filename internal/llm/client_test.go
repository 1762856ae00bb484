package llm

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"audit/internal/llm/llmtest"
)

const testKey = "key-that-must-not-leak"

type step = llmtest.Step

func serve(t *testing.T, provider string, steps ...step) (*Client, *llmtest.Server) {
	t.Helper()
	server := llmtest.Start(steps...)
	t.Cleanup(server.Close)
	base, _ := url.Parse(server.URL + "/v1")
	return New(Endpoint{Provider: provider, BaseURL: base, Key: testKey, Model: DefaultModel, Window: 200000, Attempts: 3, Timeout: time.Minute}), server
}

func ask() Request { return Request{Messages: []Message{{Role: User, Text: "hello"}}} }

func withTools(req Request) Request {
	req.Tools = []Tool{NewTool[struct {
		Path string `json:"path"`
	}]("read_file", "Read.")}
	return req
}

func failing(status int, body string) step {
	return step{Status: status, Body: body, Times: -1, Header: map[string]string{"Retry-After-Ms": "1"}}
}

func TestFailures(t *testing.T) {
	tests := map[string]struct {
		step     step
		kind     Kind
		requests int
		says     string
	}{
		"server error":          {failing(503, "<html>down</html>"), Transient, 3, "503): Service Unavailable"},
		"gateway's page":        {failing(502, "<html><title>Down &amp; out</title><h1>"), Transient, 3, "502): Down & out"},
		"request timeout":       {failing(408, "{}"), Transient, 3, "408"},
		"long wait in the body": {step{Status: 429, Body: `{"error":{"message":"Try again in 7m12s.","code":null}}`}, RateLimited, 1, "7m12s"},
		"empty balance":         {failing(400, `{"error":{"message":"Your credit balance is too low to access the API"}}`), Exhausted, 1, "add credit"},
		"moderation":            {failing(403, `{"error":{"message":"Your input was flagged","code":403}}`), Rejected, 1, "flagged"},
		"overflow at Ollama":    {failing(400, `{"error":"the prompt is longer than the context length"}`), Overflow, 1, "WINDOW"},
		"overflow at Gemini":    {failing(400, `[{"error":{"message":"It exceeds the maximum number of tokens allowed"}}]`), Overflow, 1, "WINDOW"},
		"more than a minute's":  {failing(429, `{"error":{"message":"Request too large for m"}}`), Rejected, 1, "tokens a minute"},
		"long wait":             {step{Status: 429, Body: "{}", Header: map[string]string{"Retry-After": "3600"}}, RateLimited, 1, "429"},
		"quota":                 {failing(429, `{"error":{"message":"pay","type":"insufficient_quota"}}`), Exhausted, 1, "add credit"},
		"spend limit":           {failing(429, `{"error":{"code":"project_spend_limit_exceeded"}}`), Exhausted, 1, "add credit"},
		"no credit in a 200":    {failing(200, `{"error":{"message":"pay","code":402}}`), Exhausted, 1, "pay"},
		"error in a 200":        {failing(200, `{"error":{"message":"upstream died"}}`), Transient, 3, "upstream died"},
		"echoed key":            {failing(401, `{"error":{"message":"bad key `+testKey+`"}}`), Denied, 1, "bad key [redacted]"},
		"array-wrapped":         {failing(400, `[{"error":{"message":"no signature","code":400}}]`), Rejected, 1, "no signature"},
		"overflow as a 500":     {failing(500, `{"error":{"type":"exceed_context_size_error"}}`), Overflow, 1, "OPENAI_CONTEXT_WINDOW"},
		"redirect":              {step{Status: 307, Header: map[string]string{"Location": "/elsewhere"}}, Denied, 1, "OPENAI_BASE_URL"},
		"blank":                 {step{Text: "  \n"}, Unusable, 1, "blank"},
		"no choices":            {step{Body: `{"choices":[]}`}, Unusable, 1, "blank"},
		"truncated":             {step{Text: "{", Finish: "length", Times: -1}, Unusable, 3, "cut short"},
		"filtered":              {step{Finish: "content_filter"}, Unusable, 1, "filter"},
		"refused":               {step{Body: `{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`}, Unusable, 1, "refused: No."},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			client, server := serve(t, plain, test.step)
			_, err := client.Complete(t.Context(), ask())
			if KindOf(err) != test.kind || !strings.Contains(err.Error(), test.says) || len(server.Requests()) != test.requests {
				t.Fatalf("kind %d after %d requests: %v", KindOf(err), len(server.Requests()), err)
			}
		})
	}
}

func TestSilenceTimesOut(t *testing.T) {
	client, _ := serve(t, plain, step{Delay: "1h"})
	client.endpoint.Timeout, client.endpoint.Attempts = time.Millisecond, 1
	if _, err := client.Complete(t.Context(), ask()); KindOf(err) != Transient || !strings.Contains(err.Error(), "OPENAI_TIMEOUT_MS") {
		t.Errorf("got %v", err)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for want, header := range map[time.Duration]http.Header{
		0:                      {},
		250 * time.Millisecond: {"Retry-After-Ms": {"250"}, "Retry-After": {"9"}},
		9 * time.Second:        {"Retry-After": {"9"}},
		time.Minute:            {"Retry-After": {"Tue, 01 Jan 2030 00:01:00 GMT"}},
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%v: got %v, want %v", header, got, want)
		}
	}
}

func TestStreams(t *testing.T) {
	const hi = "data: {\"choices\":[{\"delta\":{\"content\":\"hi\"}}]}\n\n"
	const stop = "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]"
	tests := map[string]struct{ body, failure string }{
		"whole":                 {hi + stop, ""},
		"keep-alives":           {strings.Repeat(": wait\n\n", 1000) + hi + stop, ""},
		"not streamed":          {`{"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}`, ""},
		"cut":                   {hi, "ended before"},
		"cut within a frame":    {hi + `data: {"choi`, "could not be read"},
		"error after a comment": {": wait\n\n" + hi + "data: {\"error\":{\"message\":\"boom\"}}\n\n", "boom"},
		"error beside choices":  {hi + "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"error\"}],\"error\":{\"message\":\"boom\"}}\n\n", "boom"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			client, server := serve(t, plain, step{Body: test.body})
			req, seen := ask(), ""
			req.Stream = func(text string) { seen += text }
			reply, err := client.Complete(t.Context(), req)
			if (err == nil) != (test.failure == "") || err != nil && !strings.Contains(err.Error(), test.failure) {
				t.Errorf("error %v, want %q", err, test.failure)
			}
			if seen != "hi" || reply.Text != "hi" || !reply.Usage.Estimated || len(server.Requests()) != 1 {
				t.Errorf("streamed %q, reply %+v, %d requests", seen, reply, len(server.Requests()))
			}
		})
	}
}

func TestToolLoopsReplayWhatProvidersNeed(t *testing.T) {
	tests := map[string]struct {
		provider, body string
		wants          []string
	}{
		"object arguments and a signature": {"gemini",
			`{"choices":[{"message":{"tool_calls":[{"id":"c","function":{"name":"read_file","arguments":{"path":"a"}},"extra_content":{"google":{"thought_signature":"SIG"}}}]}}]}`,
			[]string{`"thought_signature":"SIG"`, `"arguments":"{\"path\":\"a\"}"`, `"content":""`, "(no output)"}},
		"empty reasoning": {"deepseek",
			`{"choices":[{"message":{"tool_calls":[{"id":"c","function":{"name":"read_file","arguments":"{\"path\":\"a\"}"}}]}}]}`,
			[]string{`"reasoning_content":""`}},
		"streamed pieces": {"openrouter",
			`data: {"choices":[{"delta":{"reasoning_details":[{"data":"R"}],"tool_calls":[{"index":0,"id":"c","function":{"name":"read_file","arguments":"{\"path\""}}]}}]}` + "\n\n" +
				`data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":\"a\"}"}}]},"finish_reason":"tool_calls"}]}`,
			[]string{`"reasoning_details":[{"data":"R"}]`}},
		"responses": {"openai",
			`data: {"type":"response.completed","response":{"status":"completed","output":[{"type":"reasoning","encrypted_content":"ENC"},{"type":"function_call","call_id":"c","name":"read_file","arguments":"{\"path\":\"a\"}"}]}}`,
			[]string{`"store":false`, `"encrypted_content":"ENC"`, `"type":"function_call_output"`}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			client, server := serve(t, test.provider, step{Body: test.body, Times: 2})
			req := withTools(ask())
			req.Stream = func(string) {}
			reply, err := client.Complete(t.Context(), req)
			if err != nil || len(reply.Calls) != 1 || reply.Calls[0] != (Call{"c", "read_file", `{"path":"a"}`}) {
				t.Fatalf("got %+v, %v", reply, err)
			}
			req.Messages = append(req.Messages, reply.Message, Message{Role: ToolResult, CallID: "c"})
			_, _ = client.Complete(t.Context(), req)
			for _, want := range test.wants {
				if body := server.Requests()[1].Body; !strings.Contains(body, want) {
					t.Errorf("%s is not in %s", want, body)
				}
			}
		})
	}
}

func TestProfilesShapeRequests(t *testing.T) {
	tests := map[string]struct{ has, lacks string }{
		"openai":    {`"max_completion_tokens":2048`, "temperature"},
		"azure":     {`"max_completion_tokens"`, "prompt_cache_options"},
		"deepseek":  {`"json_object"`, "json_schema"},
		"anthropic": {`"max_tokens"`, "response_format"},
		"ollama":    {`"max_tokens"`, "max_completion_tokens"},
		plain:       {`"json_schema"`, "prompt_cache_options"},
	}
	for provider, test := range tests {
		client, server := serve(t, provider, step{Text: "{}"})
		req := ask()
		req.Schema, req.OneOff = json.RawMessage(`{"type":"object"}`), true
		_, err := client.Complete(t.Context(), req)
		got := server.Requests()[0]
		if err != nil || got.Path != "/v1/chat/completions" || got.Authorization != "Bearer "+testKey ||
			!strings.Contains(got.Body, test.has) || strings.Contains(got.Body, test.lacks) {
			t.Errorf("%s: %v: %+v", provider, err, got)
		}
	}
}

func TestComplaintsAmendTheDialect(t *testing.T) {
	client, server := serve(t, plain,
		step{Match: `"max_tokens"`, Times: -1, Status: 400, Body: `{"error":{"message":"Use max_completion_tokens instead."}}`},
		step{Match: `"reasoning_effort":"none"`, Times: -1, Text: "ok"},
		failing(400, `{"error":{"message":"Function tools with reasoning_effort are not supported."}}`))
	for _, want := range []int{3, 4} {
		if _, err := client.Complete(t.Context(), withTools(ask())); err != nil || len(server.Requests()) != want {
			t.Fatalf("%v after %d requests, want %d", err, len(server.Requests()), want)
		}
	}
}

func TestSilentlyCutPrompt(t *testing.T) {
	client, _ := serve(t, "ollama", step{Text: "ok"})
	req := Request{Messages: []Message{{Role: User, Text: strings.Repeat("word ", 4000)}}}
	if _, err := client.Complete(t.Context(), req); KindOf(err) != Overflow {
		t.Errorf("got %v", err)
	}
}

func TestProviderAt(t *testing.T) {
	for address, want := range map[string]string{
		"https://api.openai.com/v1": "openai", "https://x.openai.azure.com/openai/v1": "azure", "http://box:11434/v1": "ollama",
		"https://api.openai.com.example.org/v1": plain, "http://127.0.0.1:8080/v1": plain,
	} {
		if base, _ := url.Parse(address); providerAt(base) != want {
			t.Errorf("%s: got %s, want %s", address, providerAt(base), want)
		}
	}
}
