package debug

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/sourcegraph/jsonrpc2"

	"audit/agent/internal/core/shell"
)

// inspector speaks the protocol of Node.js's inspector.
type inspector struct {
	target  *target
	conn    *jsonrpc2.Conn
	points  map[string][]string // the ids of each file's breakpoints
	objects []string            // a reference is a place in this list, from 1
	started bool

	mu      sync.Mutex
	scripts map[string]string // URLs by id
	frames  []callFrame
	asked   string // "step" or "pause", which some versions of Node.js both call "other"
}

type callFrame struct {
	CallFrameID, FunctionName string
	Location                  struct {
		ScriptID   string
		LineNumber int
	}
	ScopeChain []struct {
		Type   string
		Object object
	}
}

type object struct {
	Type, Description, ObjectID string
	Value                       json.RawMessage
}

// fields are the parameters of a request.
type fields = map[string]any

// socket carries the protocol, which is JSON-RPC but for the field that says so.
type socket struct{ *websocket.Conn }

func (s socket) ReadObject(message any) error {
	return wsjson.Read(context.Background(), s.Conn, message)
}
func (s socket) Close() error { return s.CloseNow() }

func (s socket) WriteObject(message any) error {
	var parts map[string]json.RawMessage
	raw, err := json.Marshal(message)
	if err := cmp.Or(err, json.Unmarshal(raw, &parts)); err != nil {
		return err
	}
	delete(parts, "jsonrpc")
	return wsjson.Write(context.Background(), s.Conn, parts)
}

func launchNode(ctx context.Context, sh *shell.Shell, l launch) (*target, error) {
	command := slices.Concat([]string{"node", "--inspect-brk=127.0.0.1:0", l.program}, l.args)
	t, address, err := listen(ctx, sh, command, `listening on (ws://\S+)\s+For help.*\n`, "from https://nodejs.org")
	if err != nil {
		return nil, err
	}
	ws, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // the library closes it
	if err != nil {
		t.process.Stop()
		return nil, err
	}
	ws.SetReadLimit(256 << 20)
	n := &inspector{target: t, points: map[string][]string{}, scripts: map[string]string{}}
	t.debugger = n
	n.conn = jsonrpc2.NewConn(context.WithoutCancel(ctx), socket{ws}, n, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go func() { t.report(halt{reason: fmt.Sprintf("exit code %d", t.process.ExitCode()), ended: true}) }()
	err = errors.Join(
		n.call(ctx, "Debugger.enable", fields{}, nil),
		n.call(ctx, "Debugger.setPauseOnExceptions", fields{"state": "uncaught"}, nil),
		n.call(ctx, "Debugger.setBlackboxPatterns", fields{"patterns": []string{"^node:"}}, nil),
		n.call(ctx, "NodeRuntime.notifyWhenWaitingForDisconnect", fields{"enabled": true}, nil),
	)
	if err != nil {
		n.close()
		return nil, err
	}
	return t, nil
}

func (n *inspector) call(ctx context.Context, method string, parameters fields, result any) error {
	err := n.conn.Call(ctx, method, parameters, result)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return errors.New(refusal.Message)
	}
	return err
}

// Handle receives the inspector's events.
func (n *inspector) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	var e struct {
		ScriptID, URL, Reason string
		CallFrames            []callFrame
		HitBreakpoints        []string
		Data                  object
	}
	if req.Params != nil {
		_ = json.Unmarshal(*req.Params, &e) // other events have other fields
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch req.Method {
	case "Debugger.scriptParsed":
		n.scripts[e.ScriptID] = e.URL
	case "NodeRuntime.waitingForDisconnect":
		go conn.Close()
	case "Debugger.paused":
		first := n.frames == nil
		n.frames = e.CallFrames
		switch {
		case len(e.HitBreakpoints) > 0:
			n.target.report(halt{reason: "breakpoint"})
		case first && e.Reason == "Break on start":
			go func() { _ = conn.Call(ctx, "Debugger.resume", fields{}, nil) }()
		default:
			thrown, _, _ := strings.Cut(e.Data.Description, "\n")
			n.target.report(halt{reason: strings.TrimSpace(strings.Replace(e.Reason, "other", n.asked, 1) + " " + thrown)})
		}
	}
}

func (n *inspector) setBreakpoints(ctx context.Context, file string, points []breakpoint) (fates []string, err error) {
	for _, id := range n.points[file] {
		err = errors.Join(err, n.call(ctx, "Debugger.removeBreakpoint", fields{"breakpointId": id}, nil))
	}
	n.points[file] = nil
	for _, p := range points {
		var set struct{ BreakpointID string }
		where := fields{"urlRegex": urlPattern(file), "lineNumber": p.Line - 1, "condition": p.Condition}
		if err := n.call(ctx, "Debugger.setBreakpointByUrl", where, &set); err != nil {
			fates = append(fates, "not set: "+err.Error())
			continue
		}
		n.points[file] = append(n.points[file], set.BreakpointID)
		fates = append(fates, "set")
	}
	return fates, err
}

// urlPattern matches a file's URL, whichever of its characters this version of Node.js escapes.
func urlPattern(file string) string {
	var out strings.Builder
	for _, r := range strings.TrimPrefix(filepath.ToSlash(file), "/") {
		fmt.Fprintf(&out, "(?:%s|%%%s)", regexp.QuoteMeta(string(r)), strings.ReplaceAll(fmt.Sprintf("% X", string(r)), " ", "%"))
	}
	return "^file:///" + out.String() + "$"
}

func (n *inspector) resume(ctx context.Context, how string, _ int) error {
	method := "Debugger." + map[string]string{"continue": "resume", "next": "stepOver", "step_in": "stepInto", "step_out": "stepOut", "pause": "pause"}[how]
	if !n.started {
		method, n.started = "Runtime.runIfWaitingForDebugger", true
	}
	n.mu.Lock()
	if n.objects, n.asked = nil, "pause"; strings.HasPrefix(method, "Debugger.step") {
		n.asked = "step"
	}
	n.mu.Unlock()
	if err := n.call(ctx, method, fields{}, nil); !errors.Is(err, jsonrpc2.ErrClosed) {
		return err
	}
	return nil // it has run to its end, which a halt will say
}

func (n *inspector) stack(context.Context, int) (frames []frame, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, f := range n.frames {
		file := n.scripts[f.Location.ScriptID]
		if u, err := url.Parse(file); err == nil && u.Scheme == "file" {
			file = u.Path
		}
		frames = append(frames, frame{i, cmp.Or(f.FunctionName, "(anonymous)"), file, f.Location.LineNumber + 1})
	}
	return frames, nil
}

func (n *inspector) frame(f frame) callFrame {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.frames[f.id]
}

func (n *inspector) describe(name string, o object) variable {
	v := variable{name: name, kind: o.Type, value: cmp.Or(o.Description, string(o.Value))}
	if o.Type == "function" {
		v.value, _, _ = strings.Cut(v.value, "\n")
	} else if o.ObjectID != "" {
		n.objects = append(n.objects, o.ObjectID)
		v.reference = len(n.objects)
	}
	return v
}

func (n *inspector) scopes(_ context.Context, f frame) (scopes []variable, err error) {
	for _, s := range n.frame(f).ScopeChain {
		if s.Type != "global" {
			scopes = append(scopes, n.describe(s.Type, object{ObjectID: s.Object.ObjectID}))
		}
	}
	return scopes, nil
}

func (n *inspector) variables(ctx context.Context, reference int) (members []variable, err error) {
	if reference < 1 || reference > len(n.objects) {
		return nil, fmt.Errorf("there is no reference %d; they last until the program moves", reference)
	}
	var reply struct {
		Result, PrivateProperties, InternalProperties []struct {
			Name  string
			Value object
		}
	}
	err = n.call(ctx, "Runtime.getProperties", fields{"objectId": n.objects[reference-1], "ownProperties": true}, &reply)
	for _, p := range slices.Concat(reply.Result, reply.PrivateProperties, reply.InternalProperties) {
		if p.Name != "[[Prototype]]" {
			members = append(members, n.describe(p.Name, p.Value))
		}
	}
	return members, err
}

func (n *inspector) evaluate(ctx context.Context, f frame, expression string) (variable, error) {
	var reply struct {
		Result           object
		ExceptionDetails *struct{}
	}
	request := fields{"callFrameId": n.frame(f).CallFrameID, "expression": expression, "silent": true, "timeout": 10000}
	err := n.call(ctx, "Debugger.evaluateOnCallFrame", request, &reply)
	if reply.ExceptionDetails != nil {
		thrown, _, _ := strings.Cut(cmp.Or(reply.Result.Description, string(reply.Result.Value)), "\n")
		err = errors.New(thrown)
	}
	return n.describe(expression, reply.Result), err
}

func (n *inspector) threads(context.Context) ([]string, error) {
	return []string{"thread 1: main"}, nil
}

func (n *inspector) close() {
	n.target.process.Stop()
	_ = n.conn.Close()
}
