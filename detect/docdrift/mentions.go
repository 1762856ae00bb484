package docdrift

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
)

// mentions are the words of a page that a rule may take for names, as [lettersOf] gives them, with spaces between.
type mentions struct {
	_ struct{} `cbor:",toarray"`
	// Terms stand by themselves: in a span, reference, heading or first cell, at the start of a line, or as a flag.
	Terms string
	// Words are those, and all others but the plain words of running text.
	Words string
}

var mentionsFact = index.Fact[mentions]{
	Name:    "mentions",
	Compute: func(f *index.File) (mentions, error) { return mentionsIn(f.Document()), nil },
}

func mentionsOf(page *claim.Page) *mentions {
	if page.Content != nil {
		return new(mentionsIn(page.Document()))
	}
	return new(mentionsFact.Of(page.File))
}

func mentionsIn(doc *document.Document) mentions {
	terms, words := map[string]bool{}, map[string]bool{}
	for _, text := range termsIn(doc) {
		for word := range source.Split(text) {
			terms[lettersOf(word)] = true
		}
	}
	for word := range claim.WordsIn(doc) {
		if strings.ContainsFunc(word, func(c rune) bool { return c < 'a' || c > 'z' }) {
			words[lettersOf(word)] = true
		}
	}
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Kind == document.Code || b.Kind == document.HTML {
			for word := range source.Split(b.Text) {
				words[lettersOf(word)] = true
			}
		}
	}
	maps.Copy(words, terms)
	join := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), " ") }
	return mentions{Terms: join(terms), Words: join(words)}
}

func termsIn(doc *document.Document) (texts []string) {
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Kind == document.Heading {
			texts = append(texts, b.Text)
		}
		for _, row := range b.Rows {
			if len(row.Cells) > 0 {
				texts = append(texts, row.Cells[0].Text)
			}
		}
		for in := range b.Inlines() {
			for _, span := range in.Spans {
				texts = append(texts, span.Text)
			}
			texts = append(texts, flagsIn(in.Text)...)
		}
		if b.Kind == document.Code {
			texts = append(texts, flagsIn(b.Text)...)
		}
		if b.Kind == document.Code || b.Item {
			texts = append(texts, keysIn(b.Text, b.Item)...)
		}
	}
	for _, reference := range doc.References {
		texts = append(texts, reference.Target, reference.Class)
	}
	for _, s := range doc.Signatures {
		texts = append(texts, s.Text, s.Class)
		for _, param := range s.Params {
			texts = append(texts, param.Text)
		}
	}
	return texts
}

func flagsIn(text string) (flags []string) {
	for _, rest := range strings.Split(text, "--")[1:] {
		flag, _, _ := strings.Cut(rest, " ")
		flags = append(flags, flag)
	}
	return flags
}

// keysIn returns the first word of each line that a colon or an equals sign follows, or that opens an item.
func keysIn(text string, isItem bool) (keys []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t-\"'")
		end := strings.IndexAny(line, " \t:=\n")
		if end < 0 {
			end = len(line)
		}
		if rest := strings.TrimLeft(line[end:], " \t"); isItem || strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=") {
			keys = append(keys, line[:end])
		}
	}
	return keys
}

// spells reports whether the page has the word where it would be taken for a name. A plain one must stand by itself.
func (m *mentions) spells(word string) bool {
	if len(claim.Words(word)) > 1 {
		return hasField(m.Words, lettersOf(word))
	}
	return hasField(m.Terms, lettersOf(word))
}

// lists reports whether the page has enough of some names' letters to be taken for a list of them.
func (m *mentions) lists(names []string) bool {
	const several = 2
	found := 0
	for _, name := range names {
		if hasField(m.Terms, name) {
			found++
		}
	}
	return found >= several
}

// lettersOf is what MaxAge, max_age and max-age have in common.
func lettersOf(word string) string {
	letters := make([]byte, 0, len(word))
	for _, c := range []byte(strings.ToLower(word)) {
		if c != '_' && source.IsWordByte(c) {
			letters = append(letters, c)
		}
	}
	return string(letters)
}

// hasField reports whether the word is one of those that spaces separate, or a part of one with dashes.
func hasField(fields, word string) bool { return len(source.Offsets(fields, word)) > 0 }

func setOf(words iter.Seq[string]) map[string]bool {
	set := map[string]bool{}
	for word := range words {
		set[word] = true
	}
	return set
}
