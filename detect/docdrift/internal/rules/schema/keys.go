package schema

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// Past these limits an example is data rather than configuration, and the parsers recurse.
const (
	maxExampleBytes = 64 << 10
	maxBrackets     = 2000
)

// key is a key in an example, after those that enclose it. Lists leave no trace.
type key struct {
	path []string
	line int // within the example, from 0
}

// keysOf returns the keys of an example, each after its parent.
func keysOf(lang, text string) []key {
	if len(text) > maxExampleBytes || strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return nil
	}
	switch lang {
	case "json", "jsonc", "json5":
		// Examples often leave out the outer braces.
		for _, whole := range []string{text + "\n", "{" + text + "\n}"} {
			if value, err := hujson.Parse([]byte(whole)); err == nil {
				return jsonKeys(whole, value, nil)
			}
		}
	case "yaml", "yml":
		var root yaml.Node
		if yaml.Unmarshal([]byte(text), &root) == nil {
			return yamlKeys(&root, nil)
		}
	case "toml":
		return tomlKeys(text)
	}
	return nil
}

func jsonKeys(text string, value hujson.Value, parent []string) []key {
	var keys []key
	switch value := value.Value.(type) {
	case *hujson.Array:
		for _, element := range value.Elements {
			keys = append(keys, jsonKeys(text, element, parent)...)
		}
	case *hujson.Object:
		for _, member := range value.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			k := key{append(slices.Clip(parent), name.String()), strings.Count(text[:member.Name.StartOffset], "\n")}
			keys = append(append(keys, k), jsonKeys(text, member.Value, k.path)...)
		}
	}
	return keys
}

func yamlKeys(node *yaml.Node, parent []string) []key {
	var keys []key
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			keys = append(keys, yamlKeys(child, parent)...)
		}
		return keys
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[1].Anchor != "" {
			continue // it may be here only to be referred to
		}
		k := key{append(slices.Clip(parent), pair[0].Value), pair[0].Line - 1}
		keys = append(append(keys, k), yamlKeys(pair[1], k.path)...)
	}
	return keys
}

// tomlKeys finds each key's line by its name, since the parser gives only their order.
func tomlKeys(text string) []key {
	meta, err := toml.Decode(text, new(struct{}))
	if err != nil {
		return nil
	}
	var keys []key
	lines, line := strings.Split(text, "\n"), 0
	for _, path := range meta.Keys() {
		line += max(0, slices.IndexFunc(lines[line:], func(text string) bool {
			code, _, _ := strings.Cut(text, "#")
			names := code[:max(strings.LastIndexAny(code, "=]"), 0)]
			return slices.Contains(strings.FieldsFunc(names, func(c rune) bool { return strings.ContainsRune(" \t[].,{=\"'", c) }), path[len(path)-1])
		}))
		for depth := range path { // [a.b] also brings a into being
			keys = append(keys, key{path[:depth+1], line})
		}
	}
	return keys
}
