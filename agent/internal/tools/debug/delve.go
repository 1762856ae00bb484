package debug

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-dap"

	"audit/agent/internal/core/shell"
)

// adapter speaks the Debug Adapter Protocol, one request at a time.
type adapter struct {
	target    *target
	conn      net.Conn
	responses chan response
	sent      int
	started   bool
	scratch   string // the folder of the compiled program
}

type response struct {
	dap.Response
	Body json.RawMessage `json:"body"`
}

// launchDelve builds a package or its tests, and holds the program before it starts.
func launchDelve(ctx context.Context, sh *shell.Shell, l launch) (*target, error) {
	t, address, err := listen(ctx, sh, []string{"dlv", "dap", "--listen=127.0.0.1:0"}, `listening at: (\S+)\n`,
		"with go install github.com/go-delve/delve/cmd/dlv@latest")
	if err != nil {
		return nil, err
	}
	d := &adapter{target: t, responses: make(chan response, 16)}
	t.debugger = d
	if d.conn, err = new(net.Dialer).DialContext(ctx, "tcp", address); err != nil {
		t.process.Stop()
		return nil, err
	}
	go d.read()
	if err := d.launch(ctx, sh.Dir, l); err != nil {
		d.close()
		return nil, fmt.Errorf("%w\n%s", err, t.process.Output.Take())
	}
	return t, nil
}

func (d *adapter) launch(ctx context.Context, root string, l launch) (err error) {
	if d.scratch, err = os.MkdirTemp("", "audit-debug-"); err != nil {
		return err
	}
	hello := dap.InitializeRequestArguments{AdapterID: "go", LinesStartAt1: true, ColumnsStartAt1: true, PathFormat: "path", SupportsVariableType: true}
	if _, err := request[struct{}](ctx, d, "initialize", hello); err != nil {
		return err
	}
	arguments := struct {
		Mode    string   `json:"mode"`
		Program string   `json:"program"`
		Args    []string `json:"args"`
		Cwd     string   `json:"cwd"`
		BuildIn string   `json:"dlvCwd"` // which may be a module of its own
		Output  string   `json:"output"`
		Hide    bool     `json:"hideSystemGoroutines"`
	}{l.mode(), l.program, l.args, root, l.program, filepath.Join(d.scratch, "program"), true}
	if l.test {
		arguments.Cwd = l.program
	}
	_, err = request[struct{}](ctx, d, "launch", arguments)
	return err
}

func (d *adapter) read() {
	defer close(d.responses)
	defer d.target.report(halt{ended: true})
	in, exit := bufio.NewReader(d.conn), ""
	for {
		raw, err := dap.ReadBaseMessage(in)
		if err != nil {
			return
		}
		var r response
		if json.Unmarshal(raw, &r) == nil && r.Type == "response" {
			d.responses <- r
			continue
		}
		event, _ := dap.DecodeProtocolMessage(raw) // one that is unknown is of no use either
		switch e := event.(type) {
		case *dap.StoppedEvent:
			d.target.report(halt{reason: strings.TrimSpace(e.Body.Reason + " " + e.Body.Text), thread: e.Body.ThreadId})
		case *dap.ExitedEvent:
			exit = fmt.Sprintf("exit code %d", e.Body.ExitCode)
		case *dap.TerminatedEvent:
			d.target.report(halt{reason: exit, ended: true})
		case *dap.OutputEvent:
			if e.Body.Category != "console" && !strings.HasPrefix(e.Body.Output, "Building ") {
				_, _ = io.WriteString(d.target.process.Output, e.Body.Output)
			}
		}
	}
}

func request[B, A any](ctx context.Context, d *adapter, command string, arguments A) (body B, err error) {
	d.sent++
	raw, err := json.Marshal(struct {
		dap.Request
		Arguments A `json:"arguments"`
	}{dap.Request{ProtocolMessage: dap.ProtocolMessage{Seq: d.sent, Type: "request"}, Command: command}, arguments})
	if err == nil {
		err = dap.WriteBaseMessage(d.conn, raw)
	}
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case r, open := <-d.responses:
			if !open {
				err = errors.New("the debugger has ended")
			} else if r.RequestSeq == d.sent { // others answer requests that were given up
				err = r.decode(&body)
				return body, err
			}
		}
	}
	return body, err
}

func (r response) decode(body any) error {
	if !r.Success {
		var failure struct{ Error dap.ErrorMessage }
		_ = json.Unmarshal(r.Body, &failure)
		return errors.New(cmp.Or(failure.Error.Format, r.Message))
	}
	if r.Body == nil {
		return nil
	}
	return json.Unmarshal(r.Body, body)
}

func (d *adapter) setBreakpoints(ctx context.Context, file string, points []breakpoint) (fates []string, err error) {
	arguments := dap.SetBreakpointsArguments{Source: dap.Source{Path: file}}
	for _, p := range points {
		arguments.Breakpoints = append(arguments.Breakpoints, dap.SourceBreakpoint{Line: p.Line, Condition: p.Condition})
	}
	body, err := request[dap.SetBreakpointsResponseBody](ctx, d, "setBreakpoints", arguments)
	for _, b := range body.Breakpoints {
		fate := "set"
		if !b.Verified {
			fate = "not set: " + b.Message
		}
		fates = append(fates, fate)
	}
	return fates, err
}

func (d *adapter) resume(ctx context.Context, how string, thread int) error {
	command := map[string]string{"continue": "continue", "next": "next", "step_in": "stepIn", "step_out": "stepOut", "pause": "pause"}[how]
	if !d.started {
		command, d.started = "configurationDone", true
	}
	_, err := request[struct{}](ctx, d, command, dap.ContinueArguments{ThreadId: thread})
	return err
}

func (d *adapter) stack(ctx context.Context, thread int) (frames []frame, err error) {
	body, err := request[dap.StackTraceResponseBody](ctx, d, "stackTrace", dap.StackTraceArguments{ThreadId: thread, Levels: maxRows})
	for _, f := range body.StackFrames {
		frames = append(frames, frame{f.Id, f.Name, cmp.Or(f.Source, &dap.Source{}).Path, f.Line})
	}
	return frames, err
}

func (d *adapter) scopes(ctx context.Context, f frame) (scopes []variable, err error) {
	body, err := request[dap.ScopesResponseBody](ctx, d, "scopes", dap.ScopesArguments{FrameId: f.id})
	for _, s := range body.Scopes {
		scopes = append(scopes, variable{name: s.Name, reference: s.VariablesReference})
	}
	return scopes, err
}

func (d *adapter) variables(ctx context.Context, reference int) (members []variable, err error) {
	body, err := request[dap.VariablesResponseBody](ctx, d, "variables", dap.VariablesArguments{VariablesReference: reference})
	for _, v := range body.Variables {
		members = append(members, variable{v.Name, v.Value, v.Type, v.VariablesReference})
	}
	return members, err
}

func (d *adapter) evaluate(ctx context.Context, f frame, expression string) (variable, error) {
	body, err := request[dap.EvaluateResponseBody](ctx, d, "evaluate", dap.EvaluateArguments{Expression: expression, FrameId: f.id, Context: "watch"})
	return variable{expression, body.Result, body.Type, body.VariablesReference}, err
}

func (d *adapter) threads(ctx context.Context) (rows []string, err error) {
	body, err := request[dap.ThreadsResponseBody](ctx, d, "threads", struct{}{})
	for _, t := range body.Threads {
		rows = append(rows, fmt.Sprintf("thread %d: %s", t.Id, t.Name))
	}
	return rows, err
}

// close asks first, because Delve puts the program in a process group of its own.
func (d *adapter) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = request[struct{}](ctx, d, "disconnect", dap.DisconnectArguments{TerminateDebuggee: true})
	_ = d.conn.Close()
	select {
	case <-d.target.process.Done:
	case <-ctx.Done():
	}
	d.target.process.Stop()
	_ = os.RemoveAll(d.scratch)
}
