package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/pattern"
)

// node is the part of a JSON Schema that says which keys there are.
type node struct {
	Ref         string           `json:"$ref"`
	Defs        map[string]*node `json:"$defs"`
	Definitions map[string]*node

	Type                  json.RawMessage
	Default               json.RawMessage
	Enum, Const           json.RawMessage
	Properties            map[string]*node
	PatternProperties     map[string]*node
	AdditionalProperties  *rule
	UnevaluatedProperties *rule
	Items                 *rule
	AllOf, AnyOf, OneOf   []*node
	Then, Else            *node
}

// rule is a place where a schema may also be true, false or a list.
type rule struct {
	forbids bool
	node    *node
}

func (r *rule) UnmarshalJSON(data []byte) error {
	if r.forbids = string(data) == "false"; data[0] != '{' {
		return nil
	}
	r.node = decode(data)
	return nil
}

// decode keeps what it can: a part of an unforeseen type is left empty, and so open.
func decode(data []byte) *node {
	n := new(node)
	_ = json.Unmarshal(data, n)
	return n
}

// schema is one file's schema.
type schema struct {
	file *index.File
	root *node
	// lines has, for each name that the file uses as a key, the lines on which it does.
	lines map[string][]int
}

var jsonKey = pattern.Lazy(`"([^"\\]+)"\s*:`)

var schemaFact = index.Fact[*schema]{Name: "json-schema", Transient: true, Compute: func(f *index.File) (*schema, error) {
	if !bytes.Contains(f.Text(), []byte(`"properties"`)) {
		return nil, nil
	}
	s := &schema{file: f, root: decode(f.Text()), lines: map[string][]int{}}
	for i, line := range strings.Split(string(f.Text()), "\n") {
		for _, match := range jsonKey().FindAllStringSubmatch(line, -1) {
			s.lines[match[1]] = append(s.lines[match[1]], i+1)
		}
	}
	return s, nil
}}

// shape is all the alternatives that a value may follow. A nil one allows anything.
type shape []*node

// expand follows references, combinations and lists to the nodes that describe objects.
func (s *schema) expand(start ...*node) shape {
	var found shape
	seen := map[*node]bool{}
	for queue := start; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] {
			continue
		}
		seen[n], found = true, append(found, n)
		if n != nil {
			queue = append(queue, s.parts(n)...)
		}
	}
	return found
}

func (s *schema) parts(n *node) []*node {
	parts := slices.Concat(n.AllOf, n.AnyOf, n.OneOf, slices.DeleteFunc([]*node{n.Then, n.Else}, func(n *node) bool { return n == nil }))
	if n.Ref != "" {
		parts = append(parts, s.follow(n.Ref))
	}
	if n.Items != nil {
		parts = append(parts, n.Items.node)
	}
	return parts
}

// follow returns what a reference means, or nil if that is in another file.
func (s *schema) follow(ref string) *node {
	pointer, local := strings.CutPrefix(ref, "#")
	if !local {
		return nil
	}
	n := s.root
	for step := range slices.Chunk(strings.Split(pointer, "/")[1:], 2) {
		if n == nil || len(step) < 2 {
			return nil
		}
		n = map[string]map[string]*node{"$defs": n.Defs, "definitions": n.Definitions, "properties": n.Properties}[step[0]][step[1]]
	}
	return n
}

// open reports whether the node lets an object have keys that it does not list.
func (n *node) open() bool {
	switch {
	case n == nil || len(n.PatternProperties) > 0:
		return true
	case n.forbidsOthers():
		return false
	case n.Properties != nil || n.AdditionalProperties != nil:
		return true
	case n.Ref != "" || n.Items != nil || n.Enum != nil || n.Const != nil || len(n.AllOf)+len(n.AnyOf)+len(n.OneOf) > 0:
		return false // its parts decide
	}
	return n.Type == nil || bytes.Contains(n.Type, []byte("object")) || bytes.Contains(n.Type, []byte("array"))
}

func (n *node) forbidsOthers() bool {
	return n != nil && (n.AdditionalProperties != nil && n.AdditionalProperties.forbids || n.UnevaluatedProperties != nil && n.UnevaluatedProperties.forbids)
}

// closed reports whether an object of this shape can have only the keys that it lists.
func (sh shape) closed() bool {
	return slices.ContainsFunc(sh, (*node).forbidsOthers) && !slices.ContainsFunc(sh, (*node).open)
}

func (sh shape) keys() []string {
	var keys []string
	for _, n := range sh {
		if n != nil {
			keys = slices.AppendSeq(keys, maps.Keys(n.Properties))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// child returns the shape of a key's value, and whether the schema names the key.
func (s *schema) child(parent shape, name string) (child shape, listed bool) {
	var next []*node
	for _, n := range parent {
		switch {
		case n != nil && n.Properties[name] != nil:
			next, listed = append(next, n.Properties[name]), true
		case n != nil && len(n.PatternProperties) > 0:
			next = slices.AppendSeq(next, maps.Values(n.PatternProperties))
		case n != nil && n.AdditionalProperties != nil && n.AdditionalProperties.node != nil:
			next = append(next, n.AdditionalProperties.node)
		case n.open():
			next = append(next, nil)
		}
	}
	return s.expand(next...), listed
}

// walk follows all but the last key of a path, and says how the schema takes that one.
func (s *schema) walk(path []string) (parent, child shape, listed bool) {
	child = s.expand(s.root)
	for _, name := range path {
		parent = child
		child, listed = s.child(parent, name)
	}
	return parent, child, listed
}

// line returns the line on which the schema most likely lists the path's last key.
func (s *schema) line(path []string) int {
	line := 1
	for _, name := range path {
		lines := s.lines[name]
		if next, _ := slices.BinarySearch(lines, line); len(lines) > 0 {
			line = lines[next%len(lines)] // a definition may stand above its use
		}
	}
	return line
}
