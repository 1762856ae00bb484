package config

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// Node is a value in a JSONC file. Its accessors fail with the file, the line,
// the cause and the remedy, which decoding into structs cannot give.
type Node struct {
	Key string // of a member of an object

	file  string
	text  []byte
	value *hujson.Value
}

const (
	maxConfigBytes = 4 << 20
	maxConfigDepth = 64
)

var hujsonError = regexp.MustCompile(`^hujson: line (\d+), column \d+: (.*)`)

// ParseJSONC parses decoded text as JSON with comments and trailing commas. A
// file with nothing but comments is an empty object.
func ParseJSONC(file string, text []byte) (Node, error) {
	if line := tooDeep(text); line > 0 {
		return Node{}, fmt.Errorf("%s:%d: nested more than %d deep; check the brackets", file, line, maxConfigDepth)
	}
	value, err := hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		// Only blank space and comments can stand before a complete value.
		if empty, emptyErr := hujson.Parse(slices.Concat(text, []byte("\n{}"))); emptyErr == nil {
			return Node{file: file, value: &empty}, nil
		}
		line, cause := "1", err.Error()
		if m := hujsonError.FindStringSubmatch(cause); m != nil {
			line, cause = m[1], m[2]
		}
		return Node{}, fmt.Errorf("%s:%s: %s; fix the JSON here or just above (comments and trailing commas are allowed)", file, line, cause)
	}
	return Node{file: file, text: text, value: &value}, nil
}

// tooDeep returns the line at which brackets nest past the limit, or 0. The parser
// recurses, so this comes first.
func tooDeep(text []byte) int {
	depth := 0
	for i, c := range text {
		switch c {
		case '[', '{':
			if depth++; depth > maxConfigDepth {
				return 1 + bytes.Count(text[:i], []byte("\n"))
			}
		case ']', '}':
			depth--
		}
	}
	return 0
}

// Line returns the line on which the value starts.
func (n Node) Line() int {
	return 1 + bytes.Count(n.text[:min(n.value.StartOffset, len(n.text))], []byte("\n"))
}

// Errorf returns an error that starts with the node's file and line.
func (n Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", n.file, n.Line(), fmt.Sprintf(format, args...))
}

func (n Node) mismatch(want string) error {
	if n.Key == "" {
		return n.Errorf("the file has the wrong shape; write %s", want)
	}
	return n.Errorf("%q has the wrong kind of value; write %s", n.Key, want)
}

func (n Node) child(key string, value *hujson.Value) Node {
	return Node{Key: key, file: n.file, text: n.text, value: value}
}

// Members returns an object's members in order. If keys are given, any other is an error.
func (n Node) Members(keys ...string) ([]Node, error) {
	object, ok := n.value.Value.(*hujson.Object)
	if !ok {
		return nil, n.mismatch("an object in braces")
	}
	members := make([]Node, len(object.Members))
	seen := map[string]bool{}
	for i := range object.Members {
		name, _ := object.Members[i].Name.Value.(hujson.Literal)
		m := n.child(name.String(), &object.Members[i].Value)
		switch {
		case seen[m.Key]:
			return nil, m.Errorf("%q is given twice; keep one", m.Key)
		case len(keys) > 0 && !slices.Contains(keys, m.Key):
			return nil, m.Errorf("unknown key %q; use one of %s", m.Key, strings.Join(keys, ", "))
		}
		members[i], seen[m.Key] = m, true
	}
	return members, nil
}

// Elements returns an array's elements, each under the array's key.
func (n Node) Elements() ([]Node, error) {
	array, ok := n.value.Value.(*hujson.Array)
	if !ok {
		return nil, n.mismatch("a list in square brackets")
	}
	elements := make([]Node, len(array.Elements))
	for i := range array.Elements {
		elements[i] = n.child(n.Key, &array.Elements[i])
	}
	return elements, nil
}

// Text returns a string. If choices are given, any other is an error.
func (n Node) Text(choices ...string) (string, error) {
	literal, ok := n.value.Value.(hujson.Literal)
	if !ok || literal.Kind() != '"' {
		return "", n.mismatch("a string in double quotes")
	}
	text := literal.String()
	if len(choices) > 0 && !slices.Contains(choices, text) {
		return "", n.Errorf("%q cannot be %q; use one of %s", n.Key, text, strings.Join(choices, ", "))
	}
	return text, nil
}

// Texts returns an array of strings.
func (n Node) Texts() ([]string, error) {
	elements, err := n.Elements()
	texts := make([]string, len(elements))
	for i, element := range elements {
		if texts[i], err = element.Text(); err != nil {
			return nil, err
		}
	}
	return texts, err
}

// Bool returns true or false.
func (n Node) Bool() (bool, error) {
	literal, ok := n.value.Value.(hujson.Literal)
	if !ok || literal.Kind() != 't' && literal.Kind() != 'f' {
		return false, n.mismatch("true or false, without quotes")
	}
	return literal.Bool(), nil
}

// Int returns a whole number that is at least least.
func (n Node) Int(least int) (int, error) {
	literal, _ := n.value.Value.(hujson.Literal)
	number, err := strconv.Atoi(string(literal))
	if err != nil || number < least {
		return 0, n.mismatch(fmt.Sprintf("a whole number from %d up", least))
	}
	return number, nil
}
