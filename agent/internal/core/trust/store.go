package trust

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"audit/agent/internal/core/plug"
	"audit/internal/config"
)

const (
	version = 1
	trusted = "trusted"
	changed = "changed since it was trusted"
)

// record is trust.json: for each workspace, the digest of each subject that the user trusts.
type record struct {
	Version    int                          `json:"version"`
	Workspaces map[string]map[string]string `json:"workspaces"`
}

func file(a *plug.Site) string { return filepath.Join(a.Home, "trust.json") }

func load(name string) (r record, _ error) {
	text, err := config.Read(name)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	switch {
	case r.Version > version:
		return r, fmt.Errorf("%s is of version %d; upgrade audit", name, r.Version)
	case err != nil && !errors.Is(err, os.ErrNotExist):
		return r, fmt.Errorf("%s cannot be read: %w; mend it, or delete it to be asked again", name, err)
	}
	return r, nil
}

// standing says in words whether the user trusts this content.
func standing(a *plug.Site, name, digest string) (string, error) {
	r, err := load(file(a))
	switch r.Workspaces[a.Workspace.Root][name] {
	case "":
		return "not trusted", err
	case digest:
		return trusted, err
	}
	return changed, err
}

func update(ctx context.Context, a *plug.Site, change func(digests map[string]string)) error {
	lock := flock.New(file(a) + ".lock")
	defer lock.Close()
	err := os.MkdirAll(a.Home, 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	r, unread := load(file(a))
	if err := errors.Join(err, unread); err != nil {
		return err
	}
	if r.Version = version; r.Workspaces == nil {
		r.Workspaces = map[string]map[string]string{}
	}
	if r.Workspaces[a.Workspace.Root] == nil {
		r.Workspaces[a.Workspace.Root] = map[string]string{}
	}
	change(r.Workspaces[a.Workspace.Root])
	text, _ := json.MarshalIndent(r, "", "  ")
	return atomic.WriteFile(file(a), bytes.NewReader(append(text, '\n')))
}
