package commands

import (
	"bytes"
	"iter"
	"strings"

	"audit/detect/internal/source"
)

// settingNames yields what may be the name of a setting: a field that opens its line, or a key in quotes.
// As a regular expression, this was a fifth of a cold run on a large repository.
func settingNames(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			if field := leadingField(line); len(field) > 0 && !yield(field) {
				return
			}
			for key, rest := nextKey(line); key != nil; key, rest = nextKey(rest) {
				if !yield(key) {
					return
				}
			}
		}
	}
}

func cutRun(text []byte, inRun func(byte) bool) (run, rest []byte) {
	end := 0
	for end < len(text) && inRun(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

// leadingField returns the name in `name: T`, `name?: T`, `name T` or `pub(crate) name: T`.
func leadingField(line []byte) []byte {
	name, rest := cutRun(bytes.TrimLeft(line, " \t"), source.IsWordByte)
	if string(name) == "pub" {
		if bytes.HasPrefix(rest, []byte("(")) {
			_, rest, _ = bytes.Cut(rest, []byte(")"))
		}
		return leadingField(rest)
	}
	next := bytes.TrimLeft(rest, " ")
	hasType := len(next) > 0 && len(next) < len(rest) && (source.IsWordByte(next[0]) || next[0] == '*' || next[0] == '[')
	if hasType || bytes.HasPrefix(bytes.TrimPrefix(rest, []byte("?")), []byte(":")) {
		return name
	}
	return nil
}

// nextKey returns the first dotted or dashed word that follows a quote and ends at another, or at a comma.
func nextKey(line []byte) (key, rest []byte) {
	const (
		quotes            = "\"'`"
		shortest, longest = 2, 60
	)
	for {
		open := bytes.IndexAny(line, quotes)
		if open < 0 {
			return nil, nil
		}
		key, line = cutRun(line[open+1:], func(c byte) bool { return source.IsWordByte(c) || c == '.' || c == '-' })
		if len(key) >= shortest && len(key) <= longest && len(line) > 0 && strings.IndexByte(quotes+",", line[0]) >= 0 {
			return key, line[1:]
		}
	}
}
