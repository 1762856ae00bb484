package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind is what a caller can do about an error.
type Kind uint8

// The kinds of error.
const (
	Transient   Kind = iota + 1 // the same request may succeed later
	RateLimited                 // likewise, or with another model at once
	Exhausted                   // the account has no quota or credit left
	Denied                      // the key, model or address is wrong
	Overflow                    // the prompt does not fit the context
	Rejected                    // the server will not take this request
	Unusable                    // the reply was blank, refused or cut short
)

// Error is a failed call.
type Error struct {
	Kind    Kind
	Message string

	said       string // the server's own words
	retryAfter time.Duration
	cutShort   bool // at the cap on the reply
}

func (e *Error) Error() string { return e.Message }

// KindOf returns the kind of a model's error, and 0 for any other.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return 0
}

// Final reports whether every later call would fail in the same way, until the user steps in.
func (k Kind) Final() bool { return k == Exhausted || k == Denied }

// wireError is the error object of a response. Providers disagree on the types
// of its fields, and some send a bare string.
type wireError struct {
	Message string          `json:"message"`
	Type    string          `json:"type"`
	Code    json.RawMessage `json:"code"`
	Details json.RawMessage `json:"details"`
}

func (w *wireError) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &w.Message)
	}
	type fields wireError
	return json.Unmarshal(data, (*fields)(w))
}

// errorIn returns the error object of a body, if it has one. Gemini wraps it in an array.
func errorIn(body []byte) *wireError {
	var envelope struct{ Error *wireError }
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &envelope)
	return envelope.Error
}

// overMinuteLimit is how OpenAI says that one request exceeds the tokens of a whole minute. No wait would help.
const overMinuteLimit = "Request too large"

// classify reads the error of a response. Inside an HTTP 200, a numeric code stands for the status.
func (w *wireError) classify(status int) *Error {
	code := strings.Trim(string(w.Code), `"`)
	if n, err := strconv.Atoi(code); err == nil && status == http.StatusOK && n >= 400 {
		status = n
	}
	is := func(names ...string) bool { return slices.Contains(names, code) || slices.Contains(names, w.Type) }
	says := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(w.Message), text) })
	}
	kind, remedy := Rejected, ""
	switch {
	case status == http.StatusPaymentRequired, says("credit balance is too low"),
		is("insufficient_quota", "credit_balance_exhausted", "project_spend_limit_exceeded", "billing_hard_limit_reached"):
		kind, remedy = Exhausted, "; add credit or raise the account's limit"
	case is("exceed_context_size_error", "context_length_exceeded"),
		says("maximum context length", "prompt is too long", "longer than the context length", "exceeds the maximum number of tokens"):
		kind, remedy = Overflow, "; set OPENAI_CONTEXT_WINDOW to the server's real context size"
	case strings.Contains(w.Message, overMinuteLimit):
		remedy = "; set OPENAI_CONTEXT_WINDOW below the account's limit of tokens a minute"
	case status == http.StatusForbidden && says("moderation", "flagged"): // of this input alone
	case status == http.StatusUnauthorized, status == http.StatusForbidden, says("valid api key", "api key not valid"):
		kind, remedy = Denied, "; check OPENAI_API_KEY"
	case status == http.StatusNotFound, status/100 == 3, is("model_not_found"):
		kind, remedy = Denied, "; check OPENAI_BASE_URL and OPENAI_MODEL_ID"
	case status == http.StatusTooManyRequests, is("rate_limit_exceeded", "too_many_requests"):
		kind, remedy = RateLimited, "; try later, or with a lower --concurrency"
	case status == http.StatusOK, status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		kind = Transient
	}
	message := strings.TrimRight(cmp.Or(w.Message, w.Type, code, http.StatusText(status)), ".")
	return &Error{
		Kind: kind, Message: fmt.Sprintf("the server said (HTTP %d): %.500s%s", status, message, remedy),
		said: w.Message, retryAfter: cmp.Or(waitIn(w.Message), waitIn(string(w.Details))),
	}
}

// unusable returns the error for a reply that arrived whole but is of no use.
func unusable(reply Reply, refusal, finish string) error {
	var cause string
	switch {
	case refusal != "":
		cause = fmt.Sprintf("the model refused: %.200s", refusal)
	case finish == "length":
		cause = "the reply was cut short at the token limit"
	case finish == "content_filter":
		cause = "the provider's content filter withheld the reply"
	case strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0:
		cause = "the reply was blank"
	default:
		return nil
	}
	return &Error{Kind: Unusable, Message: cause, cutShort: refusal == "" && finish == "length"}
}
