package prose

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
)

// inSource reports whether the word occurs in any file but a document. It is the
// last witness to be asked, as it reads them all.
func (l *library) inSource(word string) bool {
	return once(&l.words, word, func() bool {
		return slices.ContainsFunc(l.index.Files(), func(f *index.File) bool {
			return (f.Language.IsCode() || isConfiguration(f.Path)) && hasWord(f.Text(), word)
		})
	})
}

func isConfiguration(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml", ".toml", ".proto", ".graphql", ".sh", ".html", ".sql"}, path.Ext(name)) &&
		!strings.HasPrefix(name, ".audit/") && !strings.Contains(path.Base(name), "lock")
}

func hasWord(text []byte, word string) bool { return findWord(text, word) >= 0 }

func findWord(text []byte, word string) int {
	for from := 0; ; from += len(word) {
		at := bytes.Index(text[from:], []byte(word))
		if at < 0 {
			return -1
		}
		from += at
		if end := from + len(word); (from == 0 || !isWordByte(text[from-1])) && (end == len(text) || !isWordByte(text[end])) {
			return from
		}
	}
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// spelling finds the place where the page's own code has the word in another letter case.
func (r *reader) spelling(word string) (proof claim.Proof, spelled string) {
	for _, dir := range r.page.Code {
		for _, f := range r.index.Under(dir) {
			if !f.Language.IsCode() || !r.index.AuditsPath(f) {
				continue
			}
			if at := findWord(lowerASCII(f.Text()), strings.ToLower(word)); at >= 0 {
				line := 1 + bytes.Count(f.Text()[:at], []byte("\n"))
				return claim.Proof{Path: f.Path, Line: line, Says: "has " + strings.TrimSpace(f.Lines(line, line))}, string(f.Text()[at : at+len(word)])
			}
		}
	}
	return claim.Proof{}, ""
}

// lowerASCII keeps every offset, which [bytes.ToLower] does not.
func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return lower
}
