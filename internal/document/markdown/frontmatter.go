package markdown

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"audit/internal/pattern"
)

var setting = pattern.Lazy(`(?m)^["']?[\w.-]+["']?\s*[:=]`)

// frontMatter reads a leading YAML or TOML block, and empties its lines.
func (r *reader) frontMatter() {
	lines := r.written
	start := slices.IndexFunc(lines, func(line []byte) bool { return len(bytes.TrimSpace(line)) > 0 })
	if start < 0 {
		return
	}
	marker := string(bytes.TrimSpace(lines[start]))
	if marker != "---" && marker != "+++" {
		return
	}
	length := slices.IndexFunc(lines[start+1:], func(line []byte) bool { return string(bytes.TrimRight(line, " \t\n")) == marker })
	if length < 0 {
		return
	}
	matter := bytes.Join(lines[start+1:start+1+length], nil)
	if length > 1 && !setting().Match(matter) {
		return // two rules with text between them
	}
	unmarshal := yaml.Unmarshal
	if marker == "+++" {
		unmarshal = toml.Unmarshal
	}
	// Matter that does not parse, such as Cursor's "globs: *.ts", is still no prose.
	var settings map[string]any
	_ = unmarshal(matter, &settings)
	r.doc.Meta = map[string]string{}
	r.settings("", settings)
	for i := range start + length + 2 {
		lines[i] = []byte("\n")
	}
}

func (r *reader) settings(prefix string, settings map[string]any) {
	for key, value := range settings {
		switch value := value.(type) {
		case nil, map[any]any, []map[string]any:
		case map[string]any:
			r.settings(prefix+key+".", value)
		case []any:
			r.list(prefix+key, value)
		default:
			r.doc.Meta[prefix+key] = fmt.Sprint(value)
		}
	}
}

func (r *reader) list(key string, values []any) {
	if r.doc.MetaLists == nil {
		r.doc.MetaLists = map[string][]string{}
	}
	for _, value := range values {
		switch value.(type) {
		case string, int, int64, float64, bool:
			r.doc.MetaLists[key] = append(r.doc.MetaLists[key], fmt.Sprint(value))
		}
	}
}
