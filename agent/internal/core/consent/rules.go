package consent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"audit/internal/config"
)

// Verb is a kind of thing that needs consent.
type Verb string

// The verbs, and what the scope of each is.
const (
	Read  Verb = "read"  // a path or glob; only ever denied
	Write Verb = "write" // a path or glob, with all that is below it
	Run   Verb = "run"   // the first words of a command
	Reach Verb = "reach" // a host
	Use   Verb = "use"   // the name of another program's tool
)

// Rule is a verb and a scope, such as "run go test" or "write docs/**".
type Rule string

// For returns the rule for a verb in a scope.
func For(verb Verb, scope string) Rule { return Rule(string(verb) + " " + scope) }

func (r Rule) split() (Verb, string) {
	verb, scope, _ := strings.Cut(strings.TrimSpace(string(r)), " ")
	return Verb(verb), strings.TrimSpace(scope)
}

// covers reports whether the rule speaks of the need.
func (r Rule) covers(n need) bool {
	switch verb, scope := r.split(); {
	case verb != n.verb:
		return false
	case verb == Run:
		words := strings.Fields(scope)
		return len(words) <= len(n.args) && slices.Equal(words, n.args[:len(words)])
	case verb == Read, verb == Write:
		scope = strings.TrimSuffix(strings.TrimPrefix(scope, "./"), "/")
		return doublestar.MatchUnvalidated(scope, n.scope) || doublestar.MatchUnvalidated(scope+"/**", n.scope)
	default:
		return strings.EqualFold(scope, n.scope)
	}
}

// forbids is covers for a deny rule. Its words need only occur in order, so that
// neither a wrapper, a folder nor an option in between gets round it.
func (r Rule) forbids(n need) bool {
	verb, scope := r.split()
	if verb != Run || n.verb != Run {
		return r.covers(n)
	}
	words := strings.Fields(scope)
	for i, arg := range strings.FieldsFunc(strings.Join(n.args, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) }) {
		if len(words) > 0 && (arg == words[0] || filepath.Base(arg) == words[0]) {
			words = words[1:]
		} else if i == 0 && n.level != eachTime {
			return false // only a wrapper's arguments can be a command
		}
	}
	return len(words) == 0
}

// Rules are what a user has allowed and denied. Deny wins.
type Rules struct {
	Allow []Rule `json:"allow,omitempty"`
	Deny  []Rule `json:"deny,omitempty"`
}

// everywhere is the key of the rules that hold in every workspace.
const everywhere = "*"

// Store is the file of saved rules, by workspace. It lies outside every
// repository, so that none can grant itself anything.
type Store struct{ File, Workspace string }

// Load returns the rules that hold in the workspace.
func (s Store) Load() (Rules, error) {
	all, err := s.read()
	return Rules{
		Allow: slices.Concat(all[everywhere].Allow, all[s.Workspace].Allow),
		Deny:  slices.Concat(all[everywhere].Deny, all[s.Workspace].Deny),
	}, err
}

func (s Store) read() (map[string]Rules, error) {
	all := map[string]Rules{}
	text, err := config.Read(s.File)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	} else if err != nil {
		return nil, err
	}
	root, err := config.ParseJSONC(s.File, text)
	if err != nil {
		return nil, err
	}
	workspaces, err := root.Members()
	for _, w := range workspaces {
		if all[w.Key], err = readRules(w); err != nil {
			break
		}
	}
	return all, err
}

func readRules(workspace config.Node) (rules Rules, err error) {
	lists, err := workspace.Members("allow", "deny")
	for _, list := range lists {
		texts, err := list.Texts()
		if err != nil {
			return rules, err
		}
		into := map[string]*[]Rule{"allow": &rules.Allow, "deny": &rules.Deny}[list.Key]
		for _, text := range texts {
			if err := Rule(text).Check(); err != nil {
				return rules, list.Errorf("%v", err)
			}
			*into = append(*into, Rule(text))
		}
	}
	return rules, err
}

// Check fails if the rule is malformed.
func (r Rule) Check() error {
	verb, scope := r.split()
	if scope == "" || !slices.Contains([]Verb{Read, Write, Run, Reach, Use}, verb) || (verb == Read || verb == Write) && !doublestar.ValidatePattern(scope) {
		return fmt.Errorf("%q is not a rule; write read PATH, write PATH, run COMMAND, reach HOST or use TOOL", r)
	}
	return nil
}

// Update changes the workspace's own rules.
func (s Store) Update(ctx context.Context, change func(*Rules)) error {
	if err := os.MkdirAll(filepath.Dir(s.File), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.File + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	all, err := s.read()
	if err != nil {
		return err
	}
	rules := all[s.Workspace]
	change(&rules)
	all[s.Workspace] = rules
	text, _ := json.MarshalIndent(all, "", "  ")
	return atomic.WriteFile(s.File, strings.NewReader(string(text)+"\n"))
}
