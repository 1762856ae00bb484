package trace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"audit/internal/config"
)

const (
	endpointVariable = "OTEL_EXPORTER_OTLP_ENDPOINT"
	tracesVariable   = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
	headersVariable  = "OTEL_EXPORTER_OTLP_HEADERS"

	interval  = 2 * time.Second // between exports, so that a session can be watched as it goes
	patience  = 3 * time.Second // with one request
	batchSize = 1000

	maxTries   = 4                      // of one batch at a time, while the collector is busy
	firstWait  = 250 * time.Millisecond // between them, if it names none
	maxPending = 20 * batchSize         // spans that are kept for it meanwhile
)

// exporter sends finished spans over OTLP/HTTP, off the path of the work.
type exporter struct {
	url      *url.URL
	header   http.Header
	resource []Attr
	keys     []string // to blank out

	mu      sync.Mutex
	pending []record

	lost  int   // these two belong to whoever flushes
	cause error // of the first loss
}

// Open begins a trace with its root span. The function that it returns ends that span,
// sends what is left and says what could not be sent. Keys are blanked out of every span.
func Open(ctx context.Context, env *config.Env, name, version string, keys ...string) (context.Context, func(error) error, error) {
	e, err := configure(env)
	if err != nil {
		return ctx, nil, err
	}
	e.keys = keys
	e.resource = []Attr{String("service.name", cmp.Or(env.Get("OTEL_SERVICE_NAME"), "audit")), String("service.version", version)}
	ctx, root := begin(ctx, e, record{Trace: randomID(16), Name: name})
	closing := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() { e.run(context.WithoutCancel(ctx), closing) })
	return ctx, func(outcome error) error {
		root.End(outcome)
		close(closing)
		sending.Wait()
		if e.lost == 0 {
			return nil
		}
		return fmt.Errorf("%d spans did not reach the collector at %s://%s%s: %w; start one, or set %s",
			e.lost, e.url.Scheme, e.url.Host, e.url.Path, e.cause, endpointVariable)
	}, nil
}

func configure(env *config.Env) (*exporter, error) {
	variable, address := tracesVariable, env.Get(tracesVariable)
	if address == "" {
		variable = endpointVariable
		address = strings.TrimSuffix(strings.TrimRight(cmp.Or(env.Get(variable), "http://localhost:4318"), "/"), "/v1/traces") + "/v1/traces"
	}
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fmt.Errorf("%s in %s is not an HTTP address; write one such as http://localhost:4318", variable, env.Source(variable))
	}
	e := &exporter{url: target, header: http.Header{"Content-Type": {"application/json"}}}
	for _, pair := range strings.FieldsFunc(env.Get(headersVariable), func(r rune) bool { return r == ',' }) {
		name, escaped, found := strings.Cut(pair, "=")
		text, err := url.PathUnescape(strings.TrimSpace(escaped))
		if !found || err != nil {
			return nil, fmt.Errorf("%s in %s is malformed; write name=value pairs, separated by commas", headersVariable, env.Source(headersVariable))
		}
		e.header.Set(strings.TrimSpace(name), text)
	}
	return e, nil
}

func (e *exporter) add(r record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pending = append(e.pending, r)
}

func (e *exporter) run(ctx context.Context, closing <-chan struct{}) {
	for open := true; open; {
		select {
		case <-time.After(interval):
		case <-closing:
			open = false
		}
		e.flush(ctx, !open)
	}
}

// flush gives up at the first failure, so that a dead collector costs one wait and no memory.
// What a busy one has not taken is kept for the next flush, unless this is the last.
func (e *exporter) flush(ctx context.Context, last bool) {
	e.mu.Lock()
	spans := e.pending
	e.pending = nil
	e.mu.Unlock()
	var err error
	for len(spans) > 0 && err == nil {
		n := min(len(spans), batchSize)
		if err = e.deliver(ctx, spans[:n]); err == nil {
			spans = spans[n:]
		}
	}
	if _, busy := errors.AsType[*busyError](err); busy && !last {
		kept := min(len(spans), maxPending)
		e.mu.Lock()
		e.pending = slices.Concat(spans[:kept], e.pending)
		e.mu.Unlock()
		spans = spans[kept:]
	}
	if len(spans) > 0 {
		e.lost, e.cause = e.lost+len(spans), cmp.Or(e.cause, err)
	}
}

// busyError is an answer that OTLP says to try again after.
type busyError struct{ status, retryAfter string }

func (b *busyError) Error() string { return "it answered " + b.status }

func (e *exporter) deliver(ctx context.Context, batch []record) error {
	for try := 1; ; try++ {
		err := e.post(ctx, batch)
		busy, ok := errors.AsType[*busyError](err)
		if !ok || try == maxTries {
			return err
		}
		wait := firstWait << (try - 1)
		if seconds, err := strconv.Atoi(busy.retryAfter); err == nil {
			wait = time.Duration(seconds) * time.Second
		}
		time.Sleep(min(wait, patience)) // the program's exit may be waiting on this
	}
}

func (e *exporter) post(ctx context.Context, batch []record) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	resource, _ := json.Marshal(e.resource)
	spans, _ := json.Marshal(batch)
	body := fmt.Appendf(nil, `{"resourceSpans":[{"resource":{"attributes":%s},"scopeSpans":[{"scope":{"name":"audit"},"spans":%s}]}]}`, resource, spans)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = e.header
	// A redirect would take the headers, which may hold a key, somewhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return errors.Unwrap(err) // without the address, which may hold a key too
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return &busyError{resp.Status, resp.Header.Get("Retry-After")}
	}
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", resp.Status)
	}
	return nil
}
