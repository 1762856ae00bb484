package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"audit/detect"
	"audit/internal/syntax"
)

// version is the newest format that this release reads and writes.
const version = 2

const restore = "restore it with `git checkout`, or delete it to start afresh and lose its decisions"

// ErrWrite marks the errors of [Update] that leave a sound ledger unsaved.
var ErrWrite = errors.New("the ledger was not saved")

// Load reads a ledger file. One that does not exist is empty.
func Load(name string) (*Ledger, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &Ledger{}, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; name another with --ledger", name)
	}
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%w; make the ledger readable", err)
	}
	return Parse(name, raw)
}

// Parse reads a ledger from its bytes. Its errors start with the name and a line.
func Parse(name string, raw []byte) (*Ledger, error) {
	text, err := syntax.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w; %s", name, err, restore)
	}
	l := &Ledger{}
	if offset, err := l.decode(text); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, 1+bytes.Count(text[:max(0, min(offset, len(text)-1))], []byte("\n")), err)
	}
	return l, nil
}

// decode returns, with an error, the offset of its cause.
func (l *Ledger) decode(text []byte) (int, error) {
	if at := bytes.Index(slices.Concat([]byte("\n"), text), []byte("\n<<<<<<<")); at >= 0 {
		return at, errors.New("the ledger has merge conflict markers; join both sides with `audit ledger merge`, whose --help shows how")
	}
	var head struct{ Version int }
	if err := json.Unmarshal(text, &head); err != nil {
		return damaged(0, err)
	}
	if head.Version > version {
		return bytes.Index(text, []byte(`"version"`)), fmt.Errorf("the ledger is of version %d, newer than this release reads; upgrade audit", head.Version)
	}
	var file struct {
		Version int               `json:"version"`
		Shard   Shard             `json:"shard"`
		Entries []json.RawMessage `json:"entries"`
	}
	if err := unmarshalStrictly(text, &file); err != nil {
		return damaged(0, err)
	}
	if file.Version < 1 || file.Entries == nil {
		return damaged(0, errors.New(`it lacks "version" or "entries"`))
	}
	l.shard = file.Shard
	offset := 0
	for _, raw := range file.Entries {
		offset += bytes.Index(text[offset:], raw)
		if err := l.decodeEntry(raw); err != nil {
			return damaged(offset, err)
		}
		offset += len(raw)
	}
	return 0, nil
}

func (l *Ledger) decodeEntry(raw []byte) error {
	var e Entry
	if err := unmarshalStrictly(raw, &e); err != nil {
		return err
	}
	switch _, twice := l.entries[e.ID]; {
	case !strings.Contains(e.ID, ":") || len(e.Places) == 0:
		return errors.New("an entry lacks its id or places")
	case twice:
		return fmt.Errorf("%s is listed twice", e.ID)
	case !slices.Contains([]Status{Open, Accepted, Suppressed, Resolved}, e.Status):
		return fmt.Errorf("%q is not a status", e.Status)
	}
	l.put(e)
	return nil
}

// unmarshalStrictly refuses unknown fields, which the next write would lose.
func unmarshalStrictly[T any](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func damaged(offset int, err error) (int, error) {
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += int(bad.Offset) - 1
	} else if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset += int(bad.Offset) - 1
		err = fmt.Errorf("%q cannot be a %s", bad.Field, bad.Value)
	}
	return offset, fmt.Errorf("the ledger is damaged (%s); %s", strings.TrimPrefix(err.Error(), "json: "), restore)
}

// Bytes returns the file's content: sorted, with one entry on each line, so that
// diffs are small and merges seldom conflict.
func (l *Ledger) Bytes() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  \"version\": %d,\n", l.version())
	if l.shard != (Shard{}) {
		fmt.Fprintf(&out, "  \"shard\": \"%d/%d\",\n", l.shard.Index, l.shard.Count)
	}
	out.WriteString(`  "entries": [`)
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	separator := "\n    "
	for _, e := range l.Entries() {
		out.WriteString(separator)
		_ = encoder.Encode(e)       // strings and numbers always encode
		out.Truncate(out.Len() - 1) // the comma goes before the encoder's newline
		separator = ",\n    "
	}
	out.WriteString("\n  ]\n}\n")
	return out.Bytes()
}

// version returns the oldest format that holds the ledger whole.
func (l *Ledger) version() int {
	for _, e := range l.entries {
		if !e.fitsVersion1() {
			return version
		}
	}
	return 1
}

// Update applies change to the ledger file as it is now, holding a lock from the
// read to the atomic write. A file whose content would not change is not touched.
func Update(ctx context.Context, name string, change func(*Ledger) error) error {
	unlock, err := lock(ctx, name)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrWrite, err)
	}
	defer unlock()
	l, err := Load(name)
	if err != nil {
		return err
	}
	_, missing := os.Stat(name)
	before := l.Bytes()
	if err := change(l); err != nil {
		return err
	}
	after := l.Bytes()
	if missing == nil && bytes.Equal(before, after) {
		return nil
	}
	if err := replace(name, after); err != nil {
		return fmt.Errorf("%w: %w", ErrWrite, err)
	}
	return nil
}

// replace writes the file atomically. Under the lock the temporary file can have a
// fixed name, so the next write clears away that of a writer that was killed.
func replace(name string, content []byte) error {
	temporary := name + ".tmp"
	_ = os.Remove(temporary)
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	_, err = f.Write(content)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}

// lock locks the ledger's folder, since the file itself is replaced and a lock
// file would litter the repository. Windows can lock only files.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		absolute, _ := filepath.Abs(name)
		held = flock.New(filepath.Join(os.TempDir(), "audit-"+detect.Digest(strings.ToLower(absolute))+".lock"))
	}
	if _, err := held.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = held.Unlock() }, nil
}
