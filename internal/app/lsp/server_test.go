package lsp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const (
	deadLink = "dead-file-link"
	readme   = "# Title\n\nSee [the guide](guide.md).\n"
)

func TestMain(m *testing.M) {
	cache, _ := os.MkdirTemp("", "cache")
	defer os.RemoveAll(cache)
	_ = os.Setenv("AUDIT_CACHE_DIR", cache)
	m.Run()
}

func TestEveryFamilyIsShownAndCanBeIgnored(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("../../../testdata/sample.txtar")
	must(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	dir := folderWith(t, files)
	e := start(t, dir)
	e.actions(filepath.Join(dir, "any"), span(0, 0, 0)) // waits for the first audit

	e.mu.Lock()
	shown := e.shown
	e.shown = map[uri.URI]publication{}
	e.mu.Unlock()
	ignorable := map[string]bool{}
	for file, p := range shown {
		for _, d := range p.Diagnostics {
			if d.Range.Start == d.Range.End {
				t.Errorf("%s: %s marks nothing", file, d.Code)
			}
			if strings.HasPrefix(fmt.Sprint(d.Code), "copied") && len(d.RelatedInformation) == 0 {
				t.Errorf("%s: a clone without its other copy", file)
			}
			for _, action := range e.actions(file.FsPath(), d.Range) {
				if strings.HasPrefix(action.Title, "Ignore") {
					ignorable[strings.Fields(action.Edit.Changes[file][0].NewText)[2]] = true
				}
			}
		}
	}
	for _, family := range []string{clones, complexity, fragmentation, docDrift, docSync} {
		if !ignorable[family] {
			t.Errorf("no finding of %s was shown with a comment to ignore it", family)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, ".audit", "ledger.json")); err == nil {
		t.Error("the server wrote a ledger unasked")
	}
}

func TestBuffersStandInForFiles(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"README.md": readme})
	page, guide := filepath.Join(dir, "README.md"), filepath.Join(dir, "guide.md")
	e := start(t, dir)
	e.shows(page, deadLink)

	e.open(guide, "# Guide\n") // never saved
	e.shows(page)
	closed := protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(guide)}}
	must(t, e.DidClose(t.Context(), &closed))
	e.shows(page, deadLink)

	e.open(page, "# Title\r\n\r\n🙂 é [the guide](README.md).\r\n")
	e.shows(page)
	e.edit(page, span(2, 17, 23), "𝒳yz")
	if got, want := e.shows(page, deadLink)[0].Range, span(2, 17, 24); got != want {
		t.Errorf("marked %v, want %v", got, want)
	}
}

func TestLedgerAndSettingsArePickedUp(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"README.md": readme})
	page, book := filepath.Join(dir, "README.md"), filepath.Join(dir, ".audit", "ledger.json")
	e := start(t, dir)

	accept := e.actions(page, e.shows(page, deadLink)[0].Range)[0].Command
	_, err := e.ExecuteCommand(t.Context(), &protocol.ExecuteCommandParams{Command: accept.Command, Arguments: accept.Arguments})
	must(t, err)
	e.shows(page)
	if text, _ := os.ReadFile(book); !strings.Contains(string(text), "It is intended") {
		t.Errorf("the reason is not in\n%s", text)
	}
	must(t, os.Remove(book))
	e.shows(page, deadLink)

	settings := filepath.Join(dir, ".audit", "settings.jsonc")
	save(t, settings, `{"rules": `)
	e.await("a word on the settings", func() bool { return len(e.messages) == 1 && strings.Contains(e.messages[0], "settings.jsonc") })
	save(t, settings, `{"rules": {"dead-file-link": "off"}}`)
	e.shows(page)
}

func TestFoldersComeAndGo(t *testing.T) {
	t.Parallel()
	first, second := folderWith(t, map[string]string{"README.md": readme}), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(folderWith(t, map[string]string{"README.md": readme}), second))
	e := start(t, first)
	change := func(event protocol.WorkspaceFoldersChangeEvent) {
		must(t, e.DidChangeWorkspaceFolders(t.Context(), &protocol.DidChangeWorkspaceFoldersParams{Event: event}))
	}
	change(protocol.WorkspaceFoldersChangeEvent{Added: foldersAt(second)})
	e.shows(filepath.Join(first, "README.md"), deadLink)
	e.shows(filepath.Join(second, "README.md"), deadLink)

	change(protocol.WorkspaceFoldersChangeEvent{Removed: foldersAt(first)})
	e.shows(filepath.Join(first, "README.md"))
	e.shows(filepath.Join(second, "README.md"), deadLink)
}

func TestRequestIsCancelled(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"README.md": readme})
	e := connect(t, dir) // so the request waits for an audit that does not start
	var p protocol.DefinitionParams
	p.TextDocument.URI = uri.File(filepath.Join(dir, "README.md"))

	ctx, answered := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil { // the request may not have been sent yet
			_ = e.conn.Notify(t.Context(), protocol.MethodCancelRequest, &protocol.CancelParams{ID: protocol.Integer(2)})
			runtime.Gosched()
		}
	}()
	_, err := e.conn.Call(t.Context(), protocol.MethodTextDocumentDefinition, &p, nil)
	answered()
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != protocol.CodeRequestCancelled {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestBadMessagesLeaveTheServerRunning(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"README.md": readme})
	page := filepath.Join(dir, "README.md")
	e := start(t, dir)
	must(t, e.conn.Notify(t.Context(), protocol.MethodTextDocumentDidOpen, []int{1}))
	must(t, e.conn.Notify(t.Context(), "unheard/of", nil))
	e.edit(page, span(0, 0, 0), "not open")
	for _, method := range []string{"unheard/of", protocol.MethodInitialize, protocol.MethodWorkspaceExecuteCommand} {
		if _, err := e.conn.Call(t.Context(), method, struct{}{}, nil); err == nil {
			t.Errorf("%s was answered", method)
		}
	}
	e.open(page, readme)
	e.edit(page, span(99, 99, 0), "\nAnd [more](more.md).\n")
	e.shows(page, deadLink, deadLink)
}

func TestChangesCountUTF16(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "日", "🙂", "\n", "\r\n"}
	var model []string
	var text []byte
	positionAfter := func(pieces []string) (at protocol.Position) {
		for _, piece := range pieces {
			at.Character += uint32(len(utf16.Encode([]rune(piece))))
			if strings.HasSuffix(piece, "\n") {
				at = protocol.Position{Line: at.Line + 1}
			}
		}
		return at
	}
	for range 2000 {
		start := random.IntN(len(model) + 1)
		end, piece := min(len(model), start+random.IntN(3)), pieces[random.IntN(len(pieces))]
		replaced := protocol.Range{Start: positionAfter(model[:start]), End: positionAfter(model[:end])}
		text = apply(text, &protocol.TextDocumentContentChangePartial{Range: replaced, Text: piece})
		model = slices.Replace(model, start, end, piece)
		if want := strings.Join(model, ""); string(text) != want {
			t.Fatalf("got %q, want %q", text, want)
		}
	}
}

// It is not parallel, as the heap is the whole process's.
func TestMemoryStaysLevel(t *testing.T) {
	const (
		edits     = 10_000
		perAudit  = 5
		tolerance = 256 << 10 // bytes; keeping one text of each audit would take 4 MB
	)
	text := "00000\n\n" + readme + strings.Repeat("Some words. ", 200)
	dir := folderWith(t, map[string]string{"README.md": text, "main.py": "def run():\n    pass\n"})
	page := filepath.Join(dir, "README.md")
	e := start(t, dir)
	e.open(page, text)
	heapAfter := func(edits int) int {
		for i := 1; i <= edits; i++ {
			e.edit(page, span(0, 0, 5), fmt.Sprintf("%05d", e.version))
			if i%perAudit == 0 {
				e.await("the last edit", func() bool { return e.shown[uri.File(page)].Version == protocol.NewOptional(e.version) })
			}
		}
		runtime.GC()
		runtime.GC() // pools keep their items through one collection
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	warm := heapAfter(100)
	grown := heapAfter(edits) - warm
	t.Logf("the heap grew by %d bytes", grown)
	if grown > tolerance {
		t.Fail()
	}
}
