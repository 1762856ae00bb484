// Package skills finds instructions that the model loads when it needs them.
package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/inert"
	"audit/internal/secret"
	"audit/internal/syntax"
)

// Skill is one file of instructions.
type Skill struct {
	Name, Description, Body string
	File                    string // absolute
}

// Find returns the skills by name, and what is wrong with those that it had to leave out.
func Find(a *plug.Site) (found []Skill, problems []error) {
	var dirs []string
	for _, dir := range []string{".agents/skills", ".audit/skills", "skills"} {
		dirs = append(dirs, filepath.Join(a.Workspace.Root, dir))
	}
	inProject := len(dirs)
	dirs = append(dirs, filepath.Join(filepath.Dir(a.Home), ".agents", "skills"), filepath.Join(a.Home, "skills"))
	for i, dir := range dirs {
		read := os.ReadFile
		if i < inProject { // a repository's link must not lead to the user's files
			read = func(name string) ([]byte, error) {
				_, raw, err := a.Files.Read(name)
				return raw, err
			}
		}
		for name, file := range candidates(dir) {
			skill, err := load(name, file, read)
			if err != nil {
				problems = append(problems, fmt.Errorf("the skill %s is left out: %w", a.Workspace.Display(file), err))
			} else if !slices.ContainsFunc(found, func(s Skill) bool { return strings.EqualFold(s.Name, name) }) {
				found = append(found, skill)
			}
		}
	}
	slices.SortFunc(found, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return found, problems
}

// candidates yields the name and file of NAME/SKILL.md and NAME.md, in any letter case.
func candidates(dir string) func(yield func(name, file string) bool) {
	return func(yield func(name, file string) bool) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, file := entry.Name(), filepath.Join(dir, entry.Name())
			inner, _ := os.ReadDir(file)
			if i := slices.IndexFunc(inner, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }); i >= 0 {
				file = filepath.Join(file, inner[i].Name())
			} else if name = strings.TrimSuffix(name, path.Ext(name)); !strings.EqualFold(path.Ext(file), ".md") || strings.EqualFold(name, "README") {
				continue
			}
			if !secret.IsFile(entry.Name()) && !yield(name, file) {
				return
			}
		}
	}
}

func load(name, file string, read func(string) ([]byte, error)) (Skill, error) {
	raw, err := read(file)
	if err != nil {
		return Skill{}, err
	}
	text, _ := syntax.Decode(raw)
	skill, err := parse(string(text))
	skill.Name, skill.File = name, file
	return skill, err
}

// parse reads the description from the front matter, or else takes the first line of prose.
func parse(text string) (Skill, error) {
	var front struct{ Description string }
	text = strings.TrimSpace(text)
	if first, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(first) == "---" {
		matter, body, closed := strings.Cut("\n"+rest, "\n---")
		if !closed {
			return Skill{}, errors.New("its front matter has no closing ---")
		}
		if yaml.Unmarshal([]byte(matter), &front) != nil {
			// People write "description: Use when: ...", which is not YAML but is clear.
			_, line, found := strings.Cut(matter, "\ndescription:")
			if front.Description, _, _ = strings.Cut(line, "\n"); !found {
				return Skill{}, errors.New("its front matter is not YAML; write name: and description: lines")
			}
		}
		text = strings.TrimSpace(body)
	}
	if text == "" {
		return Skill{}, errors.New("it has no instructions")
	}
	lines := strings.Split(text, "\n")
	prose := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" && line[0] != '#' }))
	description := strings.Join(strings.Fields(cmp.Or(front.Description, host.FirstLine(lines[prose]))), " ")
	return Skill{Description: strings.ToValidUTF8(description[:min(len(description), 1024)], ""), Body: text}, nil
}

func list(all []Skill) string {
	var lines []string
	for _, s := range all {
		lines = append(lines, s.Name+": "+s.Description)
	}
	return strings.Join(lines, "\n")
}

// Hook shows the model each skill's name and description.
func Hook(a *plug.Site) plug.Hook {
	return plug.Hook{Prompt: func(context.Context) string {
		text := "If the user asks for a new skill, write .audit/skills/NAME/SKILL.md, with name and description in YAML front matter."
		all, problems := Find(a)
		for _, problem := range problems {
			a.Warn("%v", problem)
		}
		if len(all) > 0 {
			text += " When one of these skills fits the task, call load_skill first.\n" + inert.Data("skills", list(all))
		}
		return text
	}}
}

// Tool is load_skill.
func Tool(a *plug.Site) tool.Tool {
	type args struct {
		Name string `json:"name"`
		File string `json:"file,omitempty" description:"One of the files in the skill's folder, instead of the skill itself."`
	}
	return tool.Reader("load_skill", "Load the instructions of a skill.", func(_ context.Context, args args) (tool.Action, error) {
		all, _ := Find(a)
		i := slices.IndexFunc(all, func(s Skill) bool { return strings.EqualFold(s.Name, args.Name) })
		if i < 0 {
			return tool.Action{Title: args.Name}, fmt.Errorf("there is no skill %q; there are:\n%s", args.Name, cmp.Or(list(all), "none"))
		}
		return tool.Action{Title: args.Name, Run: func(context.Context) (tool.Result, error) {
			if args.File != "" {
				return all[i].companion(args.File)
			}
			return tool.Result{Instructions: true, Shown: all[i].Body, Text: fmt.Sprintf("Follow the skill %s (%s). It grants no permission.\n\n%s", all[i].Name, a.Workspace.Display(all[i].File), all[i].Body)}, nil
		}}, nil
	})
}

func (s Skill) companion(name string) (tool.Result, error) {
	dir, err := filepath.EvalSymlinks(filepath.Dir(s.File))
	if err != nil {
		return tool.Result{}, err
	}
	folder, err := files.Open(dir)
	if err != nil {
		return tool.Result{}, err
	}
	defer folder.Close()
	_, raw, err := folder.Read(name)
	text, _ := syntax.Decode(raw)
	return tool.Result{Text: string(text)}, err
}

// Command is /skills.
func Command() plug.Command {
	return plug.Command{Name: "skills", Summary: "list the skills", Reprompts: true, Run: func(_ context.Context, a *plug.Site, _ string) error {
		all, problems := Find(a)
		for _, problem := range problems {
			a.Warn("%v", problem)
		}
		a.Print("%s", cmp.Or(list(all), "No skills. Write one in .audit/skills/NAME/SKILL.md, or ask for one."))
		return nil
	}}
}
