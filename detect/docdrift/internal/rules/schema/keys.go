package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// Past these limits an example is data rather than configuration, and the parsers recurse.
const (
	maxExampleBytes = 64 << 10
	maxBrackets     = 2000
)

// key is a configuration key on a page. Its claim is the last name of its path.
type key struct {
	claim.Claim
	path  []string // the keys that enclose it, and its own; lists leave no trace
	about string   // what a table or list says of it
}

func (k key) dotted() string { return strings.Join(k.path, ".") }

// isStandIn reports whether the key is one for the reader to choose, or a directive such as $schema.
func (k key) isStandIn() bool { return !keyShape().MatchString(k.Text) || claim.Placeholder(k.Text) }

// passage is an example, a list or a span, with its keys.
type passage struct {
	kind passageKind
	keys []key
}

type passageKind int

const (
	example passageKind = iota
	listing
	span
)

var (
	keyShape   = pattern.Lazy(`^[A-Za-z_][\w-]*$`)
	dottedSpan = pattern.Lazy(`^([a-z][\w-]*(?:\.[a-z][\w-]*)+)(?:$| ?[=:] ?\S)`)
)

func passagesOf(page *claim.Page) []passage {
	return claim.Once(page, func(page *claim.Page) []passage {
		var passages []passage
		for _, list := range product.Lists(page) {
			passages = append(passages, passage{listing, listedKeys(list)})
		}
		blocks := page.Document().Blocks
		for i := range blocks {
			if keys := exampleKeys(&blocks[i]); len(keys) > 0 {
				passages = append(passages, passage{example, keys})
			}
			for text := range blocks[i].Inlines() {
				passages = append(passages, spanKeys(text)...)
			}
		}
		return passages
	})
}

func listedKeys(list *product.List) []key {
	var keys []key
	for _, term := range list.Terms {
		keys = append(keys, dottedKey(term.Claim, term.About))
	}
	return keys
}

func spanKeys(text document.Inline) []passage {
	var passages []passage
	for _, s := range text.Spans {
		if match := dottedSpan().FindStringSubmatch(s.Text); match != nil && !s.Linked && !s.Referenced {
			passages = append(passages, passage{span, []key{dottedKey(product.ClaimAt(text, s.Offset+1, match[1]), "")}})
		}
	}
	return passages
}

// dottedKey reads a name such as servers[].host.
func dottedKey(written claim.Claim, about string) key {
	k := key{Claim: written, path: strings.Split(strings.ReplaceAll(written.Text, "[]", ""), "."), about: about}
	k.Text = k.path[len(k.path)-1]
	if k.Column > 0 {
		k.Column += strings.LastIndex(written.Text, k.Text)
	}
	return k
}

// exampleKeys returns the keys of a block of configuration, each after its parent.
func exampleKeys(b *document.Block) []key {
	tooLarge := len(b.Text) > maxExampleBytes || strings.Count(b.Text, "[")+strings.Count(b.Text, "{") > maxBrackets
	if b.Kind != document.Code || tooLarge {
		return nil
	}
	var keys []key
	switch language := syntax.LanguageNamed(b.Lang); {
	case language == syntax.JSON:
		keys = jsonExample(b.Text)
	case language == syntax.YAML:
		keys = yamlExample(b.Text)
	case language == syntax.TOML:
		keys = tomlExample(b.Text)
	case slices.Contains([]string{"ini", "cfg", "conf", "properties", "hcl"}, b.Lang):
		keys = iniExample(b.Text)
	case b.Lang == "" && consistsOf(b.Text, yamlLine()):
		keys = yamlExample(b.Text)
	case b.Lang == "" && consistsOf(b.Text, iniLine()):
		keys = iniExample(b.Text)
	}
	for i := range keys {
		keys[i].Line += b.TextLine(0)
	}
	return keys
}

var yamlLine = pattern.Lazy(`^\s*(?:- |[a-z][\w.-]*:(?:\s|$))`)

// consistsOf reports whether each line has the shape, blank lines and comments aside.
func consistsOf(text string, shape *regexp.Regexp) bool {
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' && !shape.MatchString(line) {
			return false
		}
	}
	return true
}

// keyAt returns a key on a line of its example, counted from 0.
func keyAt(parent []string, name string, line int) key {
	return key{Claim: claim.Claim{Line: line, Text: name}, path: append(slices.Clip(parent), name)}
}

func jsonExample(text string) []key {
	// Examples often leave out the outer braces.
	for _, whole := range []string{text + "\n", "{" + text + "\n}"} {
		if value, err := hujson.Parse([]byte(whole)); err == nil {
			return jsonKeys(whole, value, nil)
		}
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
			k := keyAt(parent, name.String(), strings.Count(text[:member.Name.StartOffset], "\n"))
			keys = append(append(keys, k), jsonKeys(text, member.Value, k.path)...)
		}
	}
	return keys
}

// optionalEntry matches "[ timeout: <duration> ]", as references write a key that may be left out.
var optionalEntry = pattern.Lazy(`(?m)^( *)\[ (?:(\w+:)|[-<]).*$`)

func yamlExample(text string) []key {
	var root yaml.Node
	if yaml.Unmarshal([]byte(optionalEntry().ReplaceAllString(text, "$1$2")), &root) != nil {
		return nil
	}
	return yamlKeys(&root, nil)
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
		k := keyAt(parent, pair[0].Value, pair[0].Line-1)
		keys = append(append(keys, k), yamlKeys(pair[1], k.path)...)
	}
	return keys
}

// tomlExample finds each key's line by its name, since the parser gives only their order.
func tomlExample(text string) []key {
	meta, err := toml.Decode(text, new(struct{}))
	if err != nil {
		return iniExample(text) // a value may be a sketch
	}
	var keys []key
	lines, line := strings.Split(text, "\n"), 0
	for _, path := range meta.Keys() {
		line += max(0, slices.IndexFunc(lines[line:], func(text string) bool { return setsKey(text, path[len(path)-1]) }))
		keys = append(keys, withParents(path, line)...)
	}
	return keys
}

func setsKey(line, name string) bool {
	code, _, _ := strings.Cut(line, "#")
	names := code[:max(strings.LastIndexAny(code, "=]"), 0)]
	return slices.Contains(strings.FieldsFunc(names, func(c rune) bool { return strings.ContainsRune(" \t[].,{=\"'", c) }), name)
}

// withParents returns a key for each name of a path, since [a.b] also brings a into being.
func withParents(path []string, line int) []key {
	var keys []key
	for depth, name := range path {
		keys = append(keys, keyAt(path[:depth], name, line))
	}
	return keys
}

var iniLine = pattern.Lazy(`^(?:\s*\[+([^\]]+)\]+\s*(?:$|[#;])|([\w.-]+)\s*=)`)

func iniExample(text string) []key {
	var keys []key
	var section []string
	for line, text := range strings.Split(text, "\n") {
		switch match := iniLine().FindStringSubmatch(text); {
		case match == nil:
		case match[1] != "":
			section = strings.Split(match[1], ".")
			keys = append(keys, withParents(section, line)...)
		default:
			keys = append(keys, withParents(slices.Concat(section, strings.Split(match[2], ".")), line)[len(section):]...)
		}
	}
	return keys
}
