// Package lsp asks language servers about code: lsp and lsp_rename.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
	"audit/internal/syntax"
)

// server describes a language server.
type server struct {
	command   []string
	install   string
	languages []syntax.Language
	manifests []string // the files beside the code that it must hear of
	options   string   // JSON
	// answersEarly says that it answers from the files that it has read so far.
	answersEarly bool
	// runsProject reports whether it would run code that came with the workspace.
	runsProject func(root string) bool
}

// servers lists those of one language in the order in which they are tried.
func servers() []server {
	never := func(string) bool { return false }
	always := func(string) bool { return true }
	scripts := []syntax.Language{syntax.JavaScript, syntax.TypeScript, syntax.TSX}
	return []server{{
		command: []string{"gopls"}, install: "go install golang.org/x/tools/gopls@latest",
		languages: []syntax.Language{syntax.Go}, manifests: []string{"go.mod", "go.sum", "go.work"},
		options: `{"pullDiagnostics": true, "linksInHover": false, "symbolScope": "workspace"}`, runsProject: never,
	}, {
		// It uses the project's own compiler, but needs one older than TypeScript 7.
		command: []string{"typescript-language-server", "--stdio"}, languages: scripts,
		// The syntax server would answer at once, from a project that is half loaded.
		options:     `{"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}}`,
		runsProject: bringsTypeScript,
	}, {
		command: []string{"tsc", "--lsp", "--stdio"}, install: "npm install --global typescript@7",
		languages: scripts, manifests: []string{"tsconfig.json", "jsconfig.json", "package.json"},
		options: `{"userPreferences": {"disableAutomaticTypeAcquisition": true}}`, runsProject: bringsTypeScript,
	}, {
		command: []string{"pyright-langserver", "--stdio"}, install: "npm install --global pyright",
		languages: []syntax.Language{syntax.Python}, answersEarly: true, runsProject: always,
	}, {
		command: []string{"rust-analyzer"}, install: "rustup component add rust-analyzer",
		languages: []syntax.Language{syntax.Rust}, manifests: []string{"Cargo.toml"}, runsProject: always,
	}, {
		command: []string{"clangd"}, install: "apt install clangd",
		languages: []syntax.Language{syntax.C, syntax.CPP}, runsProject: always,
	}}
}

// bringsTypeScript reports whether the server would find a compiler in or above the workspace.
func bringsTypeScript(dir string) bool {
	for _, name := range []string{"node_modules/typescript", ".yarn/sdks", ".pnpm/sdks", ".vscode/pnpify"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return filepath.Dir(dir) != dir && bringsTypeScript(filepath.Dir(dir))
}

// serversFor lists the servers for a file. AUDIT_LSP_GO and its like replace or add one.
func serversFor(a *plug.Site, name string) ([]server, error) {
	lang := syntax.LanguageOf(name)
	if !lang.IsCode() {
		return nil, fmt.Errorf("%s is not code in a language that audit knows", name)
	}
	known := slices.DeleteFunc(servers(), func(s server) bool { return !slices.Contains(s.languages, lang) })
	variable := "AUDIT_LSP_" + strings.ToUpper(lang.String())
	if command := strings.Fields(a.Env.Trusted().Get(variable)); len(command) > 0 {
		s := server{command: command, languages: []syntax.Language{lang}, runsProject: func(string) bool { return true }}
		s.install = "the instructions for it, or correct " + variable
		if len(known) > 0 {
			s.languages, s.manifests = known[0].languages, known[0].manifests
			s.answersEarly = known[0].answersEarly && strings.Contains(command[0], known[0].command[0])
		}
		return []server{s}, nil
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("no language server is known for %s; the user can set %s to the command of one", lang, variable)
	}
	return known, nil
}

// Pool holds one running server for each language and workspace, which an agent
// shares with its children. Its zero value is ready to use.
type Pool struct {
	mu      sync.Mutex
	clients map[place]*client
}

type place struct{ root, program string }

// Hook stops a workspace's servers when its outermost agent closes.
func (p *Pool) Hook(a *plug.Site) plug.Hook {
	return plug.Hook{Close: func() {
		if a.Parent != nil && a.Parent.Workspace.Root == a.Workspace.Root {
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		maps.DeleteFunc(p.clients, func(at place, c *client) bool {
			if at.root == a.Workspace.Root {
				c.close()
			}
			return at.root == a.Workspace.Root
		})
	}}
}

// client returns the server for a file, which it starts if need be, or if it has died.
func (p *Pool) client(ctx context.Context, a *plug.Site, name string) (*client, error) {
	candidates, err := serversFor(a, name)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	at := place{a.Workspace.Root, candidates[0].command[0]}
	if c := p.clients[at]; c != nil && c.alive() {
		return c, nil
	}
	c, err := startFirst(ctx, a, candidates)
	if err != nil {
		return nil, err
	}
	if p.clients == nil {
		p.clients = map[place]*client{}
	}
	p.clients[at] = c
	return c, nil
}

// startFirst starts the first of the servers that works. The last is the one that we advise.
func startFirst(ctx context.Context, a *plug.Site, candidates []server) (*client, error) {
	var failures []error
	for _, s := range candidates {
		program := s.command[0]
		if _, err := exec.LookPath(program); err != nil {
			failures = append(failures, fmt.Errorf("%s is not on PATH", program))
			continue
		}
		if s.runsProject(a.Workspace.Root) {
			consent := tool.Action{Title: "start " + program + ", which may run the project's code", Uses: filepath.Base(program)}
			if _, err := a.Perform(ctx, llm.Call{Name: "lsp", Arguments: "{}"}, consent); err != nil {
				return nil, err
			}
		}
		c, err := start(ctx, a.Shell, s)
		if err == nil || ctx.Err() != nil {
			return c, err
		}
		failures = append(failures, err)
	}
	advised := candidates[len(candidates)-1]
	return nil, fmt.Errorf("%w; install %s with %s", errors.Join(failures...), advised.command[0], advised.install)
}
