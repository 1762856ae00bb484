package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"audit/internal/secret"
)

// Client is the [Model] at an endpoint. It is safe for concurrent use.
type Client struct {
	endpoint Endpoint
	http     *http.Client
	pause    pause

	mu      sync.Mutex
	dialect dialect
}

// New returns a client. It makes no request until it is asked to.
func New(e Endpoint) *Client {
	p, _ := profileNamed(e.Provider)
	p.output = min(p.output, e.Window/4)
	return &Client{endpoint: e, dialect: dialect{profile: p}, pause: pause{patience: longestWait}, http: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyURL(e.Proxy), ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute},
		// A redirect would take the prompt somewhere that the user did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Complete implements [Model], retrying what is worth retrying. It remembers no failure:
// a key or a balance may have been put right by the next call.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	r := &call{Client: c, req: req, made: time.Now()}
	if req.Stream != nil {
		r.req.Stream = func(text string) {
			r.streamed = true
			req.Stream(text)
		}
	}
	var spent Usage
	for {
		if err := c.pause.wait(ctx); err != nil {
			return Reply{Usage: spent}, err
		}
		x := r.exchange()
		reply, err := c.attempt(ctx, x, r.req)
		spent.Add(reply.Usage)
		reply.Usage = spent
		switch {
		case ctx.Err() != nil:
			return reply, ctx.Err()
		case err == nil:
			r.succeed()
			return reply, nil
		}
		if failure := c.failure(err); !r.retry(ctx, x, failure) {
			return reply, cmp.Or(ctx.Err(), error(failure))
		}
	}
}

// call is one request on its way through the attempts.
type call struct {
	*Client
	req       Request
	made      time.Time
	streamed  bool
	attempts  int // that have failed
	raisedCap int
}

func (r *call) exchange() *exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	replyCap := min(max(r.dialect.capFor(r.req), r.raisedCap), r.dialect.output)
	return &exchange{client: r.Client, dialect: r.dialect, replyCap: replyCap}
}

// succeed keeps a raised cap only now, or one reply that never ends would raise it for all.
func (r *call) succeed() {
	r.pause.noteAnswer()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dialect.neededCap = max(r.dialect.neededCap, r.raisedCap)
}

// retry prepares the next attempt, and reports whether there is to be one.
func (r *call) retry(ctx context.Context, sent *exchange, failure *Error) bool {
	switch {
	case failure.cutShort && sent.replyCap < sent.dialect.output:
		r.raisedCap = sent.replyCap * capGrowth
		if r.streamed {
			r.req.Stream("\n\n(That reply was cut short at the token limit. Here it is again, with a higher one.)\n\n")
		}
		r.streamed = false
		return true
	case r.streamed: // text that the user has seen cannot be taken back
		return false
	case failure.Kind == Rejected:
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.dialect.amend(sent, r.req, failure.said)
	case failure.Kind == RateLimited && !r.req.Impatient && r.endpoint.Attempts > 1:
		return r.pause.extend(failure.retryAfter, r.made)
	case failure.Kind != Transient && failure.Kind != RateLimited:
		return false
	}
	r.attempts++
	if r.attempts >= r.endpoint.Attempts || failure.retryAfter > longestWait {
		return false
	}
	return sleep(ctx, backoff(r.attempts, failure.retryAfter)) == nil
}

func (c *Client) attempt(ctx context.Context, x *exchange, req Request) (reply Reply, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	d := x.dialect
	x.silence = time.AfterFunc(c.endpoint.Timeout, func() { cancel(errSilence) })
	defer x.silence.Stop()
	settings := openai.DefaultConfig(c.endpoint.Key)
	settings.BaseURL, settings.HTTPClient = c.endpoint.BaseURL.String(), x
	x.api = openai.NewClientWithConfig(settings)

	if d.responses && len(req.Tools) > 0 {
		reply, err = x.respond(ctx, req)
	} else {
		reply, err = x.chat(ctx, req)
	}
	if errors.Is(context.Cause(ctx), errSilence) && err != nil {
		err = &Error{Kind: Transient, Message: fmt.Sprintf("%s sent nothing for %v; raise OPENAI_TIMEOUT_MS if it is only slow", c.endpoint.Address(), c.endpoint.Timeout)}
	}
	if reply.Role = Assistant; reply.Usage.Total() == 0 && (err == nil || reply.Text != "" || KindOf(err) == Unusable) {
		reply.Usage = Usage{Input: req.Tokens(), Output: Request{Messages: []Message{reply.Message}}.Tokens(), Estimated: true}
	}
	if err == nil && d.dropsOverflow && reply.Usage.Input < req.Tokens()/2 && req.Tokens() > 2048 {
		err = &Error{Kind: Overflow, Message: "the server read only part of the prompt; raise its context size, or lower OPENAI_CONTEXT_WINDOW to match"}
	}
	return reply, err
}

var errSilence = errors.New("silence")

// failure gives any error a kind, and a message with no key in it.
func (c *Client) failure(err error) *Error {
	failure, ours := errors.AsType[*Error](err)
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		failure = (&wireError{Message: api.Message, Type: api.Type, Code: fmt.Append(nil, api.Code)}).classify(http.StatusOK)
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		failure = &Error{Kind: Transient, Message: fmt.Sprintf("cannot reach %s: %v; check OPENAI_BASE_URL and that the server is up", c.endpoint.Address(), request.Err)}
	} else if !ours {
		failure = &Error{Kind: Transient, Message: "the reply could not be read: " + err.Error()}
	}
	failure.Message = secret.Redact(failure.Message, c.endpoint.Key)
	return failure
}
