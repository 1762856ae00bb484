package modules

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"audit/detect/index"
)

// tsconfig is what resolution needs of a tsconfig.json and those that it extends.
// Its folders are workspace-relative, and empty if not set.
type tsconfig struct {
	baseURL, outDir, rootDir string
	paths                    map[string][]string
	pathsDir                 string      // of the file that set paths
	references               []*tsconfig // a solution file leaves the options to these
}

type tsconfigFile struct {
	Extends         targets
	References      []struct{ Path string }
	CompilerOptions struct {
		BaseURL, OutDir, RootDir *string
		Paths                    map[string][]string
	}
}

// configured resolves a specifier through the nearest tsconfig's paths and baseUrl.
func (r *Resolver) configured(from, specifier string) *index.File {
	for dir := range Ancestors(from) {
		nearest := r.configs()[dir]
		if nearest == nil {
			continue
		}
		for _, c := range append([]*tsconfig{nearest}, nearest.references...) {
			names := substitute(c.paths, specifier)
			if c.baseURL != "" {
				names = append(slices.Clip(names), specifier)
			}
			if f := r.firstScript(cmp.Or(c.baseURL, c.pathsDir), names...); f != nil {
				return f
			}
		}
		break
	}
	return nil
}

// readConfigs returns the configuration of each folder that has one.
func (r *Resolver) readConfigs() map[string]*tsconfig {
	configs := map[string]*tsconfig{}
	for _, base := range []string{"jsconfig.json", "tsconfig.json"} {
		for f := range Named(r.x, base) {
			dir := path.Dir(f.Path)
			c := new(tsconfig)
			for _, ref := range r.apply(c, f, map[*index.File]bool{}).References {
				if g := r.configFile(path.Join(dir, ref.Path)); g != nil {
					referenced := new(tsconfig)
					r.apply(referenced, g, map[*index.File]bool{})
					c.references = append(c.references, referenced)
				}
			}
			configs[dir] = c
		}
	}
	return configs
}

// apply lays the options of f's bases over c, and then its own.
func (r *Resolver) apply(c *tsconfig, f *index.File, seen map[*index.File]bool) (file tsconfigFile) {
	if f == nil || seen[f] {
		return file
	}
	seen[f] = true
	readJSON(f, &file)
	dir := path.Dir(f.Path)
	for _, base := range file.Extends {
		name := path.Join(dir, base)
		if p, subpath := r.PackageNamedBy(base); p != nil {
			name = path.Join(p.Dir, cmp.Or(append(slices.Clip(substitute(p.exports, subpath)), subpath)...))
		}
		r.apply(c, r.configFile(name), seen)
	}
	set := func(option, value *string) {
		if value != nil {
			*option = path.Join(dir, *value)
		}
	}
	set(&c.baseURL, file.CompilerOptions.BaseURL)
	set(&c.outDir, file.CompilerOptions.OutDir)
	set(&c.rootDir, file.CompilerOptions.RootDir)
	if file.CompilerOptions.Paths != nil {
		c.paths, c.pathsDir = file.CompilerOptions.Paths, dir
	}
	return file
}

func (r *Resolver) configFile(name string) *index.File {
	return First(r.x, name, name+".json", path.Join(name, "tsconfig.json"))
}

// maxBrackets bounds the depth to which the JSON parser, which recurses, can go.
const maxBrackets = 50_000

// readJSON decodes as much of a file with comments as fits the type.
func readJSON[T any](f *index.File, into *T) {
	text := string(f.Text())
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return
	}
	if standard, err := hujson.Standardize([]byte(text + "\n")); err == nil {
		_ = json.Unmarshal(standard, into) // a field of another type stays empty
	}
}

// targets are all the strings in a JSON value, such as the files behind the
// conditions of an export. Those that lead to source code come first.
type targets []string

func (t *targets) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	t.collect(value)
	return err
}

func (t *targets) collect(value any) {
	switch value := value.(type) {
	case string:
		*t = append(*t, value)
	case []any:
		for _, item := range value {
			t.collect(item)
		}
	case map[string]any:
		preferred := []string{"require", "default", "import", "types", "development", "source"} // the best last
		for _, key := range slices.SortedFunc(maps.Keys(value), func(a, b string) int {
			return cmp.Or(slices.Index(preferred, b)-slices.Index(preferred, a), cmp.Compare(a, b))
		}) {
			t.collect(value[key])
		}
	}
}
