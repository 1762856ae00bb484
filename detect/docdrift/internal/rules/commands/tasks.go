package commands

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/modules"
	"audit/internal/pattern"
)

// tasks are the make targets, or the package scripts, of a whole repository. A page
// seldom says in which folder a command is run, so a task is missing only if no file has it.
type tasks struct {
	owner, noun string
	declared    map[string]claim.Proof
	patterns    []string        // globs for names that are worked out
	words       map[string]bool // whatever else could turn out to be one
	folders     map[string]bool
}

func newTasks(owner, noun string) *tasks {
	return &tasks{owner: owner, noun: noun, declared: map[string]claim.Proof{}, words: map[string]bool{}, folders: map[string]bool{}}
}

func (t *tasks) declare(name string, f *index.File, line int) {
	if old, known := t.declared[name]; !known || strings.Count(f.Path, "/") < strings.Count(old.Path, "/") {
		t.declared[name] = claim.Proof{Path: f.Path, Line: line, Says: "declares the " + t.noun + " " + name}
	}
}

func (t *tasks) mayHave(name string) bool {
	_, declared := t.declared[name]
	return declared || t.words[name] || slices.ContainsFunc(t.patterns, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

var (
	makeRule     = pattern.Lazy(`^((?:\$\([^()]*\)|[^\t#:=])+)::?(?:[^=]|$)`)
	makeVariable = pattern.Lazy(`\$+[({][^)}]*[)}]|\$+\w|%`)
	taskShape    = pattern.Lazy(`^[a-z][\w:-]*[a-z0-9]$`)
)

func makeTargets(x *index.Index) *tasks {
	t := newTasks("The Makefile", "target")
	for _, f := range x.Files() {
		switch base := strings.ToLower(path.Base(f.Path)); {
		case f.Opaque():
		case base == "cmakelists.txt" || base == "makefile.am" || base == "makefile.pl":
			t.patterns = append(t.patterns, "*") // the Makefile is generated
		case strings.HasPrefix(base, "makefile") || base == "gnumakefile" || path.Ext(base) == ".mk":
			t.folders[path.Dir(f.Path)] = true
			for i, line := range strings.Split(string(f.Text()), "\n") {
				t.readMakeLine(x, f, i+1, line)
			}
		}
	}
	return t
}

func (t *tasks) readMakeLine(x *index.Index, f *index.File, number int, line string) {
	line, _, _ = strings.Cut(line, "#")
	fields := strings.Fields(line)
	switch match := makeRule().FindStringSubmatch(line); {
	case len(fields) == 0 || line[0] == '\t':
	case fields[0] == "include" || fields[0] == "-include":
		if slices.ContainsFunc(fields[1:], func(name string) bool {
			return !strings.Contains(name, ".env") && x.File(path.Join(path.Dir(f.Path), name)) == nil
		}) {
			t.patterns = append(t.patterns, "*")
		}
	case match == nil:
		for _, w := range plainWords().FindAllString(line, -1) {
			t.words[w] = true // a variable may list targets
		}
	default:
		for name := range strings.FieldsSeq(strings.ReplaceAll(match[1], ".DEFAULT ", "% ")) {
			t.readTarget(name, f, number)
		}
	}
}

func (t *tasks) readTarget(name string, f *index.File, line int) {
	switch glob := makeVariable().ReplaceAllString(name, "*"); {
	case name == "%" || name == ".DEFAULT":
		t.patterns = append(t.patterns, "*")
	case glob != name && glob != "*":
		t.patterns = append(t.patterns, glob)
	case glob == name && name[0] != '.':
		t.declare(name, f, line)
	}
}

func packageScripts(x *index.Index) *tasks {
	t := newTasks("package.json", "script")
	for _, f := range x.Files() {
		var manifest struct {
			Scripts                       map[string]json.RawMessage
			Dependencies, DevDependencies map[string]json.RawMessage
		}
		if path.Base(f.Path) != "package.json" || f.Opaque() || json.Unmarshal(f.Text(), &manifest) != nil {
			continue
		}
		t.folders[path.Dir(f.Path)] = true
		before, after, _ := strings.Cut(string(f.Text()), `"scripts"`)
		for name := range manifest.Scripts {
			lead, _, _ := strings.Cut(after, `"`+name+`"`)
			t.declare(name, f, 1+strings.Count(before, "\n")+strings.Count(lead, "\n"))
		}
		for _, name := range slices.Concat(sortedKeys(manifest.Dependencies), sortedKeys(manifest.DevDependencies)) {
			t.words[path.Base(name)] = true // some package managers run a dependency's program too
		}
	}
	return t
}

// tasksOf returns the tasks that a command names, and where they would be declared.
func (v *visit) tasksOf(run invocation) (named []word, from func() *tasks) {
	switch tool := run.arg(0); {
	case tool == "make" && run.Typed && !isSentence(run):
		for _, w := range run.Words[1:] {
			if strings.HasPrefix(w.Text, "-") && !strings.HasPrefix(w.Text, "-j") {
				break
			}
			named = append(named, w)
		}
		return named, v.targets
	case !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, tool), slices.ContainsFunc(run.Words, func(w word) bool { return w.Text == "--if-present" }):
	case len(run.Words) > 2 && (run.arg(1) == "run" || run.arg(1) == "run-script") && (tool == "npm" || tool == "pnpm" || run.arg(2) != "tsc"):
		return run.Words[2:3], v.scripts
	case tool != "npm" && strings.Contains(run.arg(1), ":"):
		return run.Words[1:2], v.scripts
	}
	return nil, nil
}

// checkTasks checks the make targets and package scripts that the page tells a contributor to run.
func (v *visit) checkTasks() {
	for i, run := range v.runs {
		named, from := v.tasksOf(run)
		for _, w := range named {
			if !taskShape().MatchString(w.Text) || isStandIn(w.Text) || !v.addressesContributors(w.Line) && !v.isOurs(w, run.arg(0), from) {
				continue
			}
			if t := from(); !t.mayHave(w.Text) && v.isGovernedBy(t) && !v.isElsewhere(i) && !v.defines(w.Text) {
				v.missing(w, t.owner, t.noun, sortedKeys(t.declared), func(name string) claim.Proof { return t.declared[name] })
			}
		}
	}
}

// addressesContributors reports whether the line is about work on this repository,
// and not on a project of the reader's.
func (v *visit) addressesContributors(line int) bool {
	name := strings.ToLower(v.page.Path)
	if containsAny(stem(name), "contribut", "agents", "claude", "gemini", "hacking", "maintain", "releasing") || strings.HasPrefix(name, ".github/") {
		return true
	}
	atRoot := !strings.Contains(name, "/")
	if atRoot && containsAny(name, "develop", "build", "install", "testing", "release") {
		return true
	}
	return slices.ContainsFunc(v.doc.Trail(line), func(heading *document.Block) bool {
		title := strings.ToLower(heading.Text)
		return containsAny(title, "contribut", "from source") ||
			stem(name) == "readme" && (heading.Level > 1 && containsAny(title, "develop", "hacking", "building", "running tests", "running the tests") ||
				slices.Contains([]string{"build", "test", "tests", "testing", "scripts"}, title))
	})
}

// isOurs reports whether a task in a README is plainly this repository's: a slip for one
// of its own, or a make target in the README beside its Makefile.
func (v *visit) isOurs(w word, tool string, from func() *tasks) bool {
	if stem(strings.ToLower(v.page.Path)) != "readme" {
		return false
	}
	_, likeness := claim.Nearest(w.Text, sortedKeys(from().declared))
	return likeness == claim.Typo || tool == "make" && from().folders[path.Dir(v.page.Path)] && !containsAny(v.context(w.Line), "your ", "generated", "template")
}

func (v *visit) isGovernedBy(t *tasks) bool {
	return len(t.declared) > 0 && slices.ContainsFunc(slices.Collect(modules.Ancestors(v.page.Path)), func(dir string) bool { return t.folders[dir] })
}

// isElsewhere reports whether the section has led the reader into another project before the i-th command.
func (v *visit) isElsewhere(i int) bool {
	start := 0
	if trail := v.doc.Trail(v.runs[i].Words[0].Line); len(trail) > 0 {
		start = trail[0].Line
	}
	for _, run := range slices.Backward(v.runs[:i]) {
		switch {
		case run.Words[0].Line < start:
			return false
		case run.arg(0) == "cd":
			dir := run.arg(1)
			return !v.index.IsDir(path.Clean(dir)) && !v.index.IsDir(path.Join(path.Dir(v.page.Path), dir)) && !v.catalog().projects[strings.ToLower(path.Base(dir))]
		case run.arg(1) == "create" || run.arg(1) == "init" || run.arg(0) == "./configure":
			return true
		}
	}
	return false
}

// defines reports whether an example on the page declares the task, or make could build a file of that name.
func (v *visit) defines(name string) bool {
	return containsAny(string(v.page.File.Text()), "\n"+name+":", `"`+name+`":`) || v.index.IsDir(name) || v.index.IsDir("cmd/"+name) ||
		v.index.File(name+".c") != nil || v.catalog().projects[name]
}
