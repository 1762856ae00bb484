package commands

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/pattern"
)

// runner is a kind of task file.
type runner int

const (
	makefile runner = iota
	packageJSON
	justfile
	taskfile
)

// tasks are those of one kind in a whole repository. A page seldom says in which
// folder a command is run, so a task is missing only if no file has it.
type tasks struct {
	owner, noun string
	declared    map[string]claim.Proof
	patterns    []string        // globs for names that are worked out
	words       map[string]bool // whatever else could turn out to be one
	folders     map[string]bool // those that hold such a file
}

func tasksOf(x *index.Index, r runner) *tasks {
	return index.Shared(x, readTasks)[r]
}

func readTasks(x *index.Index) map[runner]*tasks {
	empty := func(owner, noun string) *tasks {
		return &tasks{owner: owner, noun: noun, declared: map[string]claim.Proof{}, words: map[string]bool{}, folders: map[string]bool{}}
	}
	all := map[runner]*tasks{
		makefile: empty("The Makefile", "target"), packageJSON: empty("package.json", "script"),
		justfile: empty("The justfile", "recipe"), taskfile: empty("The Taskfile", "task"),
	}
	for _, f := range x.Files() {
		base := strings.ToLower(path.Base(f.Path))
		switch ext := path.Ext(base); {
		case f.Opaque() || f.Language.IsDocument():
		case base == "cmakelists.txt" || base == "makefile.am" || base == "makefile.pl":
			all[makefile].open() // the Makefile is generated
		case strings.HasPrefix(base, "makefile") || base == "gnumakefile" || ext == ".mk":
			all[makefile].readMakefile(x, f)
		case base == "package.json":
			all[packageJSON].readPackage(f)
		case base == "justfile" || ext == ".justfile" || ext == ".just":
			all[justfile].readJustfile(f)
		case strings.HasPrefix(base, "taskfile") && (ext == ".yml" || ext == ".yaml"):
			all[taskfile].readTaskfile(f)
		}
	}
	return all
}

// open records that any name may be a task.
func (t *tasks) open() { t.patterns = append(t.patterns, "*") }

// declare keeps the declaration that is nearest to the root.
func (t *tasks) declare(name string, f *index.File, line int) {
	t.folders[path.Dir(f.Path)] = true
	if old, known := t.declared[name]; !known || strings.Count(f.Path, "/") < strings.Count(old.Path, "/") {
		t.declared[name] = claim.Proof{Path: f.Path, Line: line, Says: "declares the " + t.noun + " " + name}
	}
}

func (t *tasks) has(name string) bool {
	_, declared := t.declared[name]
	return declared
}

// mayWorkOut reports whether the files may make a task of that name without declaring it.
func (t *tasks) mayWorkOut(name string) bool {
	return t.words[name] || slices.ContainsFunc(t.patterns, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

var (
	makeRule     = pattern.Lazy(`^((?:\$\([^()]*\)|[^\t#:=])+)::?(?:[^=]|$)`)
	makeVariable = pattern.Lazy(`\$+[({][^)}]*[)}]|\$+\w|%`)
	justRecipe   = pattern.Lazy(`^(?:(?:alias|mod\??) +([\w-]+)|@?([\w-]+)(?: .*)?:(?:[^=]|$))`)
)

func (t *tasks) readMakefile(x *index.Index, f *index.File) {
	isAbsent := func(name string) bool {
		return !strings.Contains(name, ".env") && x.File(path.Join(path.Dir(f.Path), name)) == nil
	}
	inRecipe, continued := false, false
	for i, line := range strings.Split(string(f.Text()), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if !continued {
			inRecipe = strings.HasPrefix(line, "\t")
		}
		continued = strings.HasSuffix(strings.TrimSpace(line), `\`)
		fields := strings.Fields(line)
		if len(fields) == 0 || inRecipe {
			continue
		}
		switch rule := makeRule().FindStringSubmatch(line); {
		case fields[0] == "include" || fields[0] == "-include":
			if slices.ContainsFunc(fields[1:], isAbsent) {
				t.open()
			}
		case rule == nil:
			for word := range source.Split(line) {
				t.words[word] = true // a variable may list targets
			}
		default:
			for name := range strings.FieldsSeq(rule[1]) {
				t.readTarget(name, f, i+1)
			}
		}
	}
}

func (t *tasks) readTarget(name string, f *index.File, line int) {
	switch glob := makeVariable().ReplaceAllString(name, "*"); {
	case name == "%" || name == ".DEFAULT":
		t.open()
	case glob != name && glob != "*":
		t.patterns = append(t.patterns, glob)
	case glob == name && name[0] != '.':
		t.declare(name, f, line)
	}
}

func (t *tasks) readPackage(f *index.File) {
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]json.RawMessage }
	if json.Unmarshal(f.Text(), &manifest) != nil {
		return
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

func (t *tasks) readJustfile(f *index.File) {
	for i, line := range strings.Split(string(f.Text()), "\n") {
		if match := justRecipe().FindStringSubmatch(line); match != nil {
			t.declare(match[1]+match[2], f, i+1)
		}
	}
}

func (t *tasks) readTaskfile(f *index.File) {
	var file struct{ Tasks, Includes map[string]yaml.Node }
	if yaml.Unmarshal(f.Text(), &file) != nil {
		t.open()
		return
	}
	// Either may also be a plain string, which has no settings.
	type settings struct {
		Aliases []string
		Flatten bool
	}
	for name, node := range file.Tasks {
		var task settings
		_ = node.Decode(&task)
		for _, name := range append(task.Aliases, name) {
			t.declare(name, f, node.Line)
			if strings.Contains(name, "*") {
				t.patterns = append(t.patterns, name)
			}
		}
	}
	for name, node := range file.Includes {
		var include settings
		_ = node.Decode(&include)
		for _, namespace := range append(include.Aliases, name) {
			t.patterns = append(t.patterns, namespace, namespace+":*")
		}
		if include.Flatten {
			t.open()
		}
	}
}
