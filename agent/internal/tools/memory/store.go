// Package memory keeps what sessions have learned about a workspace, as linked
// Markdown files in the user's own folder, where no repository can plant one.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/natefinch/atomic"
	"go.yaml.in/yaml/v3"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/detect"
	"audit/internal/config"
	"audit/internal/pattern"
)

const (
	version      = 1
	maxBodyBytes = 4 << 10
)

// The kinds of concept.
const (
	fact    = "fact"
	rule    = "rule"
	failure = "failure"
)

// front is a file's front matter.
type front struct {
	Version int    `yaml:"version"`
	Kind    string `yaml:"kind"`
	Pinned  bool   `yaml:"pinned,omitempty"`
	Source  string `yaml:"source,omitempty"` // the session that it was learned in
}

// concept is one file.
type concept struct {
	front
	name, body string
	file       string // its base name, if it has been stored
}

var link = pattern.Lazy(`\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]|\]\((?:\./)?([^()/:#\n]+)\.(?i:md)(?:#[^()\n]*)?\)`)

// links returns the names that the body refers to, as [[name]] or [text](name.md).
func (c concept) links() (names []string) {
	for _, match := range link().FindAllStringSubmatch(c.body, -1) {
		names = append(names, slug(match[1]+match[2]))
	}
	return names
}

func (c concept) label() string {
	if c.Pinned {
		return c.name + " (pinned " + c.Kind + ")"
	}
	return c.name + " (" + c.Kind + ")"
}

func (c concept) String() string { return "## " + c.label() + "\n" + c.body + "\n" }

func (c concept) line() string { return c.label() + ": " + host.FirstLine(c.body) }

// slug makes a name that is safe as a file's.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	runes := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(runes[:min(len(runes), 60)]), "-")
}

// parse reads a file. One without front matter is a fact.
func parse(text string) (c concept, err error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if first, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(first) == "---" {
		matter, body, closed := strings.Cut("\n"+rest, "\n---")
		if !closed {
			return c, errors.New("its front matter has no closing ---")
		}
		if c.front, err = parseFront(matter); err != nil {
			return c, err
		}
		text = strings.TrimSpace(body)
	}
	c.body, c.Kind = text, cmp.Or(strings.ToLower(c.Kind), fact)
	return c, c.check()
}

// parseFront takes the keys in any letter case.
func parseFront(matter string) (f front, err error) {
	var doc yaml.Node
	if err = yaml.Unmarshal([]byte(matter), &doc); err == nil && len(doc.Content) > 0 {
		for pair := range slices.Chunk(doc.Content[0].Content, 2) {
			pair[0].Value = strings.ToLower(pair[0].Value)
		}
		err = doc.Decode(&f)
	}
	if err != nil {
		err = fmt.Errorf("its front matter cannot be read: %w", err)
	}
	return f, err
}

func (c concept) check() error {
	switch {
	case c.Version > version:
		return fmt.Errorf("it is of version %d; upgrade audit", c.Version)
	case !slices.Contains([]string{fact, rule, failure}, c.Kind):
		return fmt.Errorf("its kind cannot be %q; use fact, rule or failure", c.Kind)
	case c.body == "":
		return errors.New("it has no text")
	}
	return nil
}

func (c concept) encode() string {
	c.Version = version
	matter, _ := yaml.Marshal(c.front)
	return "---\n" + string(matter) + "---\n\n" + c.body + "\n"
}

// store is the folder of one workspace's concepts.
type store string

func storeOf(a plug.Chat) store {
	root := a.Workspace.Root
	return store(filepath.Join(a.Home, "memory", slug(filepath.Base(root))+"-"+detect.Digest(root)[:8]))
}

// load returns the concepts in the order of their files, and what is wrong with those that it leaves out.
func (s store) load() (all []concept, problems []error) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".md") {
			continue
		}
		if c, err := s.read(entry.Name()); err != nil {
			problems = append(problems, fmt.Errorf("%s is left out: %w", filepath.Join(string(s), entry.Name()), err))
		} else {
			all = append(all, c)
		}
	}
	return all, problems
}

func (s store) read(file string) (concept, error) {
	text, err := config.Read(filepath.Join(string(s), file))
	if err != nil {
		return concept{}, err
	}
	c, err := parse(string(text))
	c.name, c.file = slug(strings.TrimSuffix(file, filepath.Ext(file))), file
	return c, err
}

func (s store) find(name string) (concept, error) {
	all, _ := s.load()
	if i := slices.IndexFunc(all, func(c concept) bool { return c.name == slug(name) }); i >= 0 {
		return all[i], nil
	}
	return concept{}, fmt.Errorf("nothing is remembered as %q", name)
}

// save writes a concept. It never writes over a file that it could not read.
func (s store) save(c concept) error {
	c.file = cmp.Or(c.file, c.name+".md")
	if _, err := s.read(c.file); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s is in the way: %w", c.file, err)
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(string(s), c.file), strings.NewReader(c.encode()))
}

func (s store) forget(c concept) error { return os.Remove(filepath.Join(string(s), c.file)) }

// lint returns all that is wrong with the store.
func (s store) lint() (faults []string) {
	all, problems := s.load()
	for _, problem := range problems {
		faults = append(faults, problem.Error())
	}
	for i, c := range all {
		for _, name := range c.links() {
			if !slices.ContainsFunc(all, func(other concept) bool { return other.name == name }) {
				faults = append(faults, fmt.Sprintf("%s links to %s, which does not exist", c.file, name))
			}
		}
		if j := slices.IndexFunc(all[:i], func(other concept) bool { return other.name == c.name || other.body == c.body }); j >= 0 {
			faults = append(faults, fmt.Sprintf("%s has the name or the text of %s", c.file, all[j].file))
		}
		if len(c.body) > maxBodyBytes {
			faults = append(faults, fmt.Sprintf("%s is over %d bytes; split it", c.file, maxBodyBytes))
		}
	}
	return faults
}
