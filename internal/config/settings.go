// Package config reads the settings file and the environment layers.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"audit/internal/glob"
	"audit/internal/syntax"
)

// Dir is the workspace's folder of audit files, and RivalDir the one that stands
// in for it in a workspace set up for Evil Jelly.
const (
	Dir      = ".audit"
	RivalDir = ".evil-jelly"
)

// FailLevels lists the values of failOn and --fail-on.
func FailLevels() []string { return []string{"low", "medium", "high", "never"} }

// Settings is the content of settings.jsonc, with defaults for what it omits.
type Settings struct {
	Concurrency  int
	MaxSeeds     int
	LedgerGCDays int
	FailOn       string
	Exclude      []string

	// Sections holds each family's section and that of the rules, which only the families can validate.
	Sections  map[string]Node
	Overrides []Override
	Warnings  []string
}

// RulesKey names the section that gives rules their levels.
const RulesKey = "rules"

// Override holds the settings that differ for some paths.
type Override struct {
	Paths    []string // globs; never empty
	FailOn   string   // empty if it is not set
	Sections map[string]Node
}

// Defaults returns the settings of a workspace that has no settings file.
func Defaults() Settings {
	return Settings{Concurrency: 12, MaxSeeds: 100, LedgerGCDays: 30, FailOn: "medium", Sections: map[string]Node{}}
}

// Load reads the workspace's settings, which may have a section for each of the families.
func Load(root string, families []string) (Settings, error) {
	s := Defaults()
	name, text, err := Find(root, "settings.jsonc")
	if name == "" || err != nil {
		return s, err
	}
	file, err := ParseJSONC(name, text)
	if err != nil {
		return s, err
	}
	sections, err := file.Members()
	for _, section := range sections {
		switch {
		case section.Key == "audit":
			err = s.readAudit(section)
		case section.Key == "overrides":
			s.Overrides, err = readOverrides(section, families)
		case section.Key == RulesKey || slices.Contains(families, section.Key):
			s.Sections[section.Key] = section
		case section.Key == "mcp" || section.Key == "skills":
			s.Warnings = append(s.Warnings, section.Errorf("%q is a setting of Evil Jelly's and is passed over", section.Key).Error())
		default:
			err = section.Errorf("unknown key %q; use one of audit, %s, rules, overrides", section.Key, strings.Join(families, ", "))
		}
		if err != nil {
			break
		}
	}
	return s, err
}

func (s *Settings) readAudit(section Node) error {
	members, err := section.Members("concurrency", "maxSeeds", "ledgerGcDays", "failOn", "exclude")
	for _, m := range members {
		switch m.Key {
		case "concurrency":
			s.Concurrency, err = m.Int(1)
		case "maxSeeds":
			s.MaxSeeds, err = m.Int(1)
		case "ledgerGcDays":
			s.LedgerGCDays, err = m.Int(0)
		case "failOn":
			s.FailOn, err = m.Text(FailLevels()...)
		case "exclude":
			s.Exclude, err = m.Globs()
		}
		if err != nil {
			break
		}
	}
	return err
}

func readOverrides(list Node, families []string) ([]Override, error) {
	elements, err := list.Elements()
	overrides := make([]Override, len(elements))
	for i, element := range elements {
		if overrides[i], err = readOverride(element, families); err != nil {
			return nil, err
		}
	}
	return overrides, err
}

func readOverride(node Node, families []string) (Override, error) {
	o := Override{Sections: map[string]Node{}}
	members, err := node.Members(slices.Concat([]string{"paths", "audit"}, families, []string{RulesKey})...)
	for _, m := range members {
		switch m.Key {
		case "paths":
			o.Paths, err = m.Globs()
		case "audit":
			o.FailOn, err = readFailOn(m)
		default:
			o.Sections[m.Key] = m
		}
		if err != nil {
			break
		}
	}
	if err == nil && len(o.Paths) == 0 {
		err = node.Errorf(`this override is for no file; give it "paths", such as ["legacy/**"]`)
	}
	return o, err
}

// readFailOn reads an audit section that may hold nothing else.
func readFailOn(section Node) (string, error) {
	members, err := section.Members("failOn")
	if len(members) == 0 {
		return "", err
	}
	return members[0].Text(FailLevels()...)
}

// Globs returns an array of path patterns.
func (n Node) Globs() ([]string, error) {
	globs, err := n.Texts()
	if err != nil {
		return nil, err
	}
	if globs, err = Globs(globs); err != nil {
		return nil, n.Errorf("%v", err)
	}
	return globs, nil
}

// Globs checks path patterns and returns them with forward slashes.
func Globs(patterns []string) ([]string, error) {
	globs := make([]string, len(patterns))
	for i, pattern := range patterns {
		if globs[i] = strings.ReplaceAll(pattern, `\`, "/"); !glob.Valid(globs[i]) {
			return nil, fmt.Errorf("%q is not a valid glob; write one such as gen/** and close its brackets", pattern)
		}
	}
	return globs, nil
}

// Find reads one of the workspace's configuration files. It returns the file's
// workspace-relative name, which is empty if there is no such file.
func Find(root, base string) (name string, text []byte, err error) {
	for _, dir := range []string{Dir, RivalDir} {
		text, err = Read(filepath.Join(root, dir, base))
		if !errors.Is(err, fs.ErrNotExist) {
			return path.Join(dir, base), text, err
		}
	}
	return "", nil, nil
}

// Create writes one of the workspace's configuration files, unless [Find] would find
// one already. It returns the workspace-relative name of the one or the other.
func Create(root, base, text string) (name string, written bool, err error) {
	if name, _, err = Find(root, base); name != "" {
		return name, false, err
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return "", false, err
	}
	defer dir.Close()
	name = path.Join(Dir, base)
	if err = dir.MkdirAll(Dir, 0o755); err == nil {
		err = dir.WriteFile(name, []byte(text), 0o644)
	}
	if err != nil {
		return name, false, fmt.Errorf("%s was not written: %w; make room or allow writing", name, err)
	}
	return name, true, nil
}

// Read returns the text of a configuration file.
func Read(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file", name)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; replace it with one", name)
	case info.Size() > maxConfigBytes:
		return nil, fmt.Errorf("%s:1: larger than %d MiB, the limit for configuration; use globs to shorten it", name, maxConfigBytes>>20)
	}
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%w; make the file readable", err)
	}
	return syntax.Decode(raw)
}
