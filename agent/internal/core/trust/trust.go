// Package trust decides whether the programs that a repository brings along may run.
// The user trusts a content, not a name: after any change the question is asked again.
package trust

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/detect"
	"audit/internal/config"
)

// Subject is one extension: a file of hooks, a drop-in tool or an MCP server.
type Subject struct {
	Name  string   // such as "hooks" or "mcp:docs"
	Own   bool     // it is in the user's folder, and so needs no trust
	Shown string   // what it would do, for the question
	Text  string   // its definition
	Words []string // of its commands; the workspace's files among them are part of its content
}

// Folder is a place for extensions.
type Folder struct {
	Dir string
	Own bool
}

// Folders returns the user's folder and then the workspace's.
func Folders(a *plug.Site) []Folder {
	folders := []Folder{{a.Home, true}, {filepath.Join(a.Workspace.Root, config.Dir), false}}
	if home, _ := filepath.EvalSymlinks(a.Home); home == folders[1].Dir {
		return folders[:1]
	}
	return folders
}

// Settings parses one of the folder's JSONC files, and returns the members of the object under its one key.
func (f Folder) Settings(a *plug.Site, base, key string) (members []config.Node, text string, _ error) {
	file := filepath.Join(f.Dir, base)
	raw, err := config.Read(file)
	if errors.Is(err, os.ErrNotExist) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", err
	}
	root, err := config.ParseJSONC(a.Workspace.Display(file), raw)
	if err != nil {
		return nil, "", err
	}
	members, err = root.Members(key)
	if err == nil && len(members) > 0 {
		members, err = members[0].Members()
	}
	return members, string(raw), err
}

// Start starts an extension's program. A repository's runs in the sandbox; the user's own
// does not, since the sandbox hides the folder that it lives in.
func (s Subject) Start(a *plug.Site, cmd *exec.Cmd) error {
	if s.Own {
		return cmd.Start()
	}
	return a.Shell.Start(cmd)
}

// Digest stands for the subject's content, as it is now.
func (s Subject) Digest(a *plug.Site) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", s.Text)
	for _, word := range s.Words {
		if !filepath.IsAbs(word) {
			word = filepath.Join(a.Workspace.Root, word)
		}
		if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() || !strings.HasPrefix(word, a.Workspace.Root+string(filepath.Separator)) {
			continue
		} else if file, err := os.Open(word); err == nil {
			fmt.Fprintf(sum, "%q %d", a.Workspace.Display(word), info.Size())
			_, _ = io.Copy(sum, file)
			_ = file.Close()
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// memo is what has been said in this process, so that it is said once.
type memo struct {
	asking   sync.Mutex
	declined []string // digests
	warned   sync.Map
}

// Warn warns of a problem with an extension, unless it has done so already.
func Warn(a *plug.Site, problem error) {
	if problem == nil {
		return
	}
	if _, told := plug.Part[memo](a.Top()).warned.LoadOrStore(detect.Digest(problem.Error()), true); !told {
		a.Warn("%v", problem)
	}
}

// Holds reports whether the user trusts the subject as it is now.
func Holds(a *plug.Site, s Subject) bool {
	state, err := standing(a, s.Name, s.Digest(a))
	return err == nil && state == trusted
}

// Lapsed reports whether the user has trusted the subject, but not as it is now. In doubt it has.
func Lapsed(a *plug.Site, s Subject) bool {
	state, err := standing(a, s.Name, s.Digest(a))
	return err != nil || state == changed
}

// Check returns nil if the subject may run, and asks the user if need be. No mode or grant answers for the user.
func Check(ctx context.Context, a *plug.Site, s Subject) error {
	if s.Own {
		return nil
	}
	m := plug.Part[memo](a.Top())
	m.asking.Lock()
	defer m.asking.Unlock()
	digest := s.Digest(a)
	state, err := standing(a, s.Name, digest)
	if err != nil || state == trusted {
		return err
	}
	refusal := fmt.Errorf("the repository's %s: %s, so not run; /trust shows what it does, and /trust %s allows it", s.Name, state, s.Name)
	if slices.Contains(m.declined, digest) {
		return refusal
	}
	answer, err := a.Confirm(ctx, host.Question{
		Title: "the repository's " + s.Name + " to run", Command: s.Shown,
		Reasons: []string{"it is " + state + "; a yes holds until its content changes"},
	})
	if err == nil && answer != host.No {
		return update(ctx, a, func(digests map[string]string) { digests[s.Name] = digest })
	}
	if err == nil || a.Parent == nil && ctx.Err() == nil { // a subagent that cannot ask does not speak for the user
		m.declined = append(m.declined, digest)
	}
	return refusal
}

// Command is /trust, for the subjects that the finders find.
func Command(finders ...func(*plug.Site) []Subject) plug.Command {
	run := func(ctx context.Context, a *plug.Site, name string) error {
		var all []Subject
		for _, find := range finders {
			all = append(all, slices.DeleteFunc(find(a), func(s Subject) bool { return s.Own })...)
		}
		if err := decide(ctx, a, all, name); err != nil {
			return err
		}
		if len(all) == 0 {
			a.Print("This repository brings no hooks, tools or MCP servers.")
		}
		for _, s := range all {
			state, err := standing(a, s.Name, s.Digest(a))
			if err != nil {
				return err
			}
			a.Print("%s: %s\n  %s", s.Name, state, strings.ReplaceAll(s.Shown, "\n", "\n  "))
		}
		return nil
	}
	return plug.Command{Name: "trust", Usage: "[NAME|all|none]", Summary: "list or trust the repository's hooks, tools and MCP servers", Run: run}
}

func decide(ctx context.Context, a *plug.Site, all []Subject, name string) error {
	named := slices.DeleteFunc(slices.Clone(all), func(s Subject) bool { return name != "all" && !strings.EqualFold(s.Name, name) })
	switch {
	case name == "":
		return nil
	case name == "none":
		return update(ctx, a, func(digests map[string]string) { clear(digests) })
	case len(named) == 0 && name != "all":
		return fmt.Errorf("this repository brings no %q; /trust lists what it does", name)
	}
	return update(ctx, a, func(digests map[string]string) {
		for _, s := range named {
			digests[s.Name] = s.Digest(a)
		}
	})
}
