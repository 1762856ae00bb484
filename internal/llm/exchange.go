package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// maxReplyBytes bounds what a server can make us hold.
const maxReplyBytes = 64 << 20

// exchange is one HTTP request and its response. As the library's HTTP client, it
// adds what the library cannot send and keeps what the library would drop.
type exchange struct {
	client   *Client
	dialect  dialect
	replyCap int
	api      *openai.Client
	silence  *time.Timer

	patch map[string]json.RawMessage // fields to set in the request's body
	body  []byte                     // the response, unless it is a stream
}

func (x *exchange) set(field string, value json.RawMessage) {
	if x.patch == nil {
		x.patch = map[string]json.RawMessage{}
	}
	x.patch[field] = value
}

// encode is for our own wire types, which always encode.
func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// origin names the model and API whose native messages this exchange can replay.
func (x *exchange) origin(api string) string {
	return api + " " + x.dialect.name + " " + x.client.endpoint.Model
}

// Do implements [openai.HTTPDoer].
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(req.Body).Decode(&fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, x.patch)
	patched, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(encode(fields)))
	if err != nil {
		return nil, err
	}
	patched.Header = req.Header
	resp, err := x.client.http.Do(patched)
	if err != nil {
		return nil, err
	}
	body := io.LimitReader(watched{resp.Body, x}, maxReplyBytes)
	if resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		resp.Body = &dataLines{lines: bufio.NewReader(body), Closer: resp.Body}
		return resp, nil
	}
	defer resp.Body.Close()
	if x.body, err = io.ReadAll(body); err != nil {
		return nil, err
	}
	if err := failureOf(resp, x.body); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

func failureOf(resp *http.Response, body []byte) error {
	wire := errorIn(body)
	if wire == nil && resp.StatusCode == http.StatusOK {
		return nil
	} else if wire == nil {
		wire = &wireError{Message: gistOf(string(body))}
	}
	failure := wire.classify(resp.StatusCode)
	failure.retryAfter = cmp.Or(retryAfter(resp.Header, time.Now()), failure.retryAfter)
	return failure
}

var titlePattern = regexp.MustCompile(`(?i)<title[^>]*>([^<]*)`)

// gistOf returns the start of a body that is no error object. Of a gateway's page, it returns the title.
func gistOf(body string) string {
	if title := titlePattern.FindStringSubmatch(body); title != nil {
		body = html.UnescapeString(title[1])
	} else if strings.HasPrefix(strings.TrimSpace(body), "<") {
		return ""
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%.300s", body)), " ")
}

// watched puts off the exchange's timeout whenever bytes arrive.
type watched struct {
	io.Reader
	x *exchange
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.x.silence.Reset(w.x.client.endpoint.Timeout)
	return n, err
}

// dataLines passes on only the data of an event stream. The library gives up after
// a run of keep-alive comments, and mixes them into the next error frame.
type dataLines struct {
	io.Closer
	lines   *bufio.Reader
	pending []byte
}

func (d *dataLines) Read(p []byte) (int, error) {
	for len(d.pending) == 0 {
		line, err := d.lines.ReadBytes('\n')
		if bytes.HasPrefix(line, []byte("data:")) {
			d.pending = append(bytes.TrimSpace(line), "\n\n"...)
		} else if err != nil {
			return 0, err
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

// frames hands each frame of a stream to take. The end of a stream looks the same
// whether or not it was cut, so the caller must check that a last frame came.
func frames[T any](next func() ([]byte, error), take func(T) error) error {
	for {
		raw, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var frame T
		if err == nil {
			err = json.Unmarshal(raw, &frame)
		}
		if err == nil {
			err = take(frame)
		}
		if err != nil {
			return err
		}
	}
}

func cutStream() error {
	return &Error{Kind: Transient, Message: "the connection ended before the reply did"}
}
