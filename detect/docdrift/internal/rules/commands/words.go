package commands

import (
	"slices"
	"strings"

	"audit/detect/index"
)

// words are the traces of flags in a source file. They are the
// second witness: what occurs here is not reported as missing. Each list is sorted.
type words struct {
	Quoted []string // short strings that could be a flag or a subcommand
	Flags  []string // long flags anywhere
}

var wordsFact = index.Fact[words]{Name: "cli-words", Compute: func(f *index.File) (words, error) {
	var w words
	text := string(f.Text())
	for end := 0; end < len(text); end++ {
		start := end
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		if end > start {
			w.note(text[start:end], start > 0 && end < len(text) && isQuote(text[start-1]) && (isQuote(text[end]) || text[end] == '='))
		}
	}
	for _, list := range []*[]string{&w.Quoted, &w.Flags} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return w, nil
}}

func (w *words) note(token string, quoted bool) {
	if quoted {
		w.Quoted = append(w.Quoted, token)
	}
	if len(token) > 2 && strings.HasPrefix(token, "--") {
		w.Flags = append(w.Flags, token)
	}
}

func isWordByte(c byte) bool {
	return c == '-' || c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }
