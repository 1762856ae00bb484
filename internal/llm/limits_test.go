package llm

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"audit/internal/config"
	"audit/internal/llm/llmtest"
)

func capsSent(server *llmtest.Server) (caps []string) {
	for _, r := range server.Requests() {
		caps = append(caps, regexp.MustCompile(`"max_\w*tokens":(\d+)`).FindStringSubmatch(r.Body)[1])
	}
	return caps
}

func TestCapIsRaisedAndLearnt(t *testing.T) {
	client, server := serve(t, "openai",
		step{Match: `:25000`, Times: -1, Status: 400, Body: `{"error":{"message":"max_tokens is too large: 25000. It supports at most 16384."}}`},
		step{Match: `:16384`, Times: -1, Text: "whole"},
		step{Times: -1, Text: "half", Finish: "length"})
	reply, err := client.Complete(t.Context(), ask())
	if err != nil || reply.Text != "whole" || reply.Usage.Input != 300 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	_, _ = client.Complete(t.Context(), ask())
	if got, want := capsSent(server), []string{"2048", "8192", "25000", "16384", "16384"}; !slices.Equal(got, want) {
		t.Errorf("sent %v, want %v", got, want)
	}
}

func TestEndlessReplyRaisesNoOtherCap(t *testing.T) {
	client, server := serve(t, "openai", step{Times: 3, Text: "and", Finish: "length"}, step{Text: "ok"})
	_, _ = client.Complete(t.Context(), ask())
	_, _ = client.Complete(t.Context(), ask())
	if got, want := capsSent(server), []string{"2048", "8192", "25000", "2048"}; !slices.Equal(got, want) {
		t.Errorf("sent %v, want %v", got, want)
	}
}

func TestStreamSaysThatItStartsAgain(t *testing.T) {
	client, _ := serve(t, plain, step{Text: "half", Finish: "length"}, step{Text: "whole"})
	req, seen := ask(), ""
	req.Stream = func(text string) { seen += text }
	reply, err := client.Complete(t.Context(), req)
	if err != nil || reply.Text != "whole" || !regexp.MustCompile(`(?s)^half.*cut short.*whole$`).MatchString(seen) {
		t.Errorf("streamed %q, then %+v, %v", seen, reply, err)
	}
}

func TestAllowedCap(t *testing.T) {
	for complaint, want := range map[string]int{
		"Invalid max_tokens value, the valid range of max_tokens is [1, 8192]":                    8192,
		"max_tokens: 25000 > 4096, which is the maximum allowed for model-2024":                   4096,
		"maxOutputTokens is 25000 but the supported range is 1 (inclusive) to 8193 (exclusive)":   8192,
		"Request too large for m on tokens per min (TPM): Limit 30000, Requested 31000":           12500,
		"'max_tokens' is not supported with model-2025-0807. Use 'max_completion_tokens' instead": 0,
		"At most 1000 tools are allowed":                                                          0,
	} {
		if got := allowedCap(complaint, 25000); got != want {
			t.Errorf("%s: got %d, want %d", complaint, got, want)
		}
	}
}

func TestRateLimitSpendsNoAttempt(t *testing.T) {
	const inStream = `data: {"type":"error","code":"rate_limit_exceeded","message":"Please try again in 1ms."}` + "\n\n"
	limited := step{Times: 5, Status: 429, Body: `{"error":{"message":"Please try again in 1ms."}}`}
	client, _ := serve(t, "azure", limited, step{Times: 5, Body: inStream},
		step{Body: `{"status":"completed","output":[{"type":"message","content":[{"text":"ok"}]}]}`})
	req := withTools(ask())
	req.Stream = func(string) {}
	if reply, err := client.Complete(t.Context(), req); err != nil || reply.Text != "ok" {
		t.Errorf("got %+v, %v", reply, err)
	}

	client, server := serve(t, plain, limited)
	req.Impatient = true
	if _, err := client.Complete(t.Context(), req); KindOf(err) != RateLimited || len(server.Requests()) != 3 {
		t.Errorf("an impatient call gave %v after %d requests", err, len(server.Requests()))
	}
}

func TestPauseIsSharedAndEnds(t *testing.T) {
	p := pause{patience: longestWait}
	long := time.Now().Add(-time.Hour)
	if p.extend(time.Second, long) {
		t.Error("it waits on, although nobody has got through")
	}
	p.noteAnswer()
	if !p.extend(time.Minute, long) || !p.extend(time.Second, time.Now()) {
		t.Error("it gives up, although others get through")
	}
	if time.Until(p.until) <= time.Second {
		t.Error("one worker's short wait ended another's pause")
	}
}

func TestWaitInTheBody(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`{"error":{"message":"Please try again in 4.5s. Visit"}}`:            4500 * time.Millisecond,
		`{"error":{"message":"Please try again in 1m30s"}}`:                  90 * time.Second,
		`{"error":{"message":"Please retry after 20 seconds."}}`:             20 * time.Second,
		`[{"error":{"message":"Quota","details":[{"retryDelay": "37s"}]}}]`:  37 * time.Second,
		`{"error":{"message":"Limit of 60s reached. Try again in a while"}}`: 0,
	} {
		if got := errorIn([]byte(body)).classify(http.StatusTooManyRequests).retryAfter; got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestDenialIsNotRemembered(t *testing.T) {
	for _, status := range []int{401, 402, 403, 404} {
		client, _ := serve(t, plain, step{Status: status, Body: "{}"}, step{Text: "ok"})
		if _, err := client.Complete(t.Context(), ask()); !KindOf(err).Final() {
			t.Errorf("%d gave %v", status, err)
		}
		if _, err := client.Complete(t.Context(), ask()); err != nil {
			t.Errorf("after a %d: %v", status, err)
		}
	}
}

func TestRefusedEffortMovesToolsToResponses(t *testing.T) {
	client, server := serve(t, plain,
		step{Status: 400, Body: `{"error":{"message":"Function tools with reasoning_effort are not supported."}}`},
		step{Status: 400, Body: `{"error":{"message":"'reasoning_effort' does not support 'none' with this model."}}`},
		step{Body: `{"status":"completed","output":[{"type":"message","content":[{"text":"ok"}]}]}`})
	if _, err := client.Complete(t.Context(), withTools(ask())); err != nil || server.Requests()[2].Path != "/v1/responses" {
		t.Errorf("%v after %+v", err, server.Requests())
	}
}

func TestDefaultModel(t *testing.T) {
	configure := func(provider string) (Endpoint, error) {
		variables := map[string]string{ProviderVariable: provider, KeyVariable: testKey, URLVariable: "http://127.0.0.1/v1"}
		return Configure(new(config.Env).With(variables))
	}
	for provider, want := range map[string]string{"openai": DefaultModel, plain: DefaultModel, "llama.cpp": "local", "ollama": "", "gemini": ""} {
		e, err := configure(provider)
		if asks := err != nil && strings.Contains(err.Error(), "--model"); e.Model != want || asks != (want == "") {
			t.Errorf("%s: got %q, %v", provider, e.Model, err)
		}
	}
}
