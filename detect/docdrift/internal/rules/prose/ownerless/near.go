package ownerless

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/parallel"
	"audit/internal/pattern"
)

// names finds the names of a snapshot that are near a word. Each search is a few
// look-ups in a table that is built on first use.
type names struct {
	*source.Vocabulary
	index     *index.Index
	spellings func() map[string][]string // of the source's words, by their letters
	declared  func() map[string][]declared
	patterns  func() map[string][]string // the declared names, by each of their patterns
	parts     func() map[string]bool     // the words of which the source's names are made
	traces    sync.Map                   // from a file to its traces
}

// declared is a declaration in its file.
type declared struct {
	declaration
	file *index.File
}

func namesOf(x *index.Index) *names {
	return index.Shared(x, func(x *index.Index) *names {
		n := &names{Vocabulary: source.Of(x), index: x}
		n.spellings = sync.OnceValue(n.readSpellings)
		n.declared = sync.OnceValue(n.readDeclared)
		n.patterns = sync.OnceValue(n.readPatterns)
		n.parts = sync.OnceValue(func() map[string]bool { return partsOf(n.Words()) })
		return n
	})
}

// lettersOf is what MaxAge, max_age and max-age have in common.
func lettersOf(word string) string {
	letters := make([]byte, 0, len(word))
	for i := range len(word) {
		switch c := word[i]; {
		case isUpper(c):
			letters = append(letters, c-'A'+'a')
		case c != '_' && c != '-':
			letters = append(letters, c)
		}
	}
	return string(letters)
}

func partsOf(names iter.Seq[string]) map[string]bool {
	parts := map[string]bool{}
	for name := range names {
		for _, part := range claim.Words(name) {
			parts[part] = true
		}
	}
	return parts
}

// traces is what a file's path, code and comments spell, in any convention.
type traces struct {
	letters string
	parts   map[string]bool
}

func (n *names) tracesIn(f *index.File) traces {
	stored, _ := n.traces.Load(f)
	if t, ok := stored.(traces); ok {
		return t
	}
	words := source.WordsOf(f)
	text := f.Path + " " + words.InCode + words.InComments
	t := traces{lettersOf(text), partsOf(source.Split(text))}
	n.traces.Store(f, t)
	return t
}

func (n *names) readSpellings() map[string][]string {
	spellings := map[string][]string{}
	for word := range n.Words() {
		if len(word) >= minLength-1 {
			letters := lettersOf(word)
			spellings[letters] = append(spellings[letters], word)
		}
	}
	for _, words := range spellings {
		slices.Sort(words)
	}
	return spellings
}

func (n *names) readDeclared() map[string][]declared {
	files := slices.DeleteFunc(slices.Clone(n.index.Files()), func(f *index.File) bool {
		return !f.Language.IsCode() || !n.index.AuditsPath(f) || isSample(f.Path)
	})
	// The work is bounded, and its result is shared by runs with different contexts.
	found, _ := parallel.Map(context.Background(), files, declarationsFact.Of)
	byName := map[string][]declared{}
	for i, declarations := range found {
		for _, d := range declarations {
			byName[d.Name] = append(byName[d.Name], declared{d, files[i]})
		}
	}
	return byName
}

var sampleFolder = pattern.Lazy(`(?i)(?:^|[/_-])(?:examples?|samples?|bench\w*|demos?|snippets|playground|docs?|website)/`)

// isSample reports whether a file shows the library in use, so that what it declares is not on offer.
func isSample(name string) bool { return sampleFolder().MatchString(name) }

func (n *names) readPatterns() map[string][]string {
	patterns := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(n.declared())) {
		if !isCodeLike(name) {
			continue
		}
		words := claim.Words(name)
		for _, p := range append(replacements(words), anyOrder(words)) {
			patterns[p] = append(patterns[p], name)
		}
	}
	return patterns
}

// replacements returns the words with each in turn left open, as in "max * conns".
func replacements(words []string) []string {
	var patterns []string
	for i := range words {
		patterns = append(patterns, strings.Join(slices.Concat(words[:i], []string{"*"}, words[i+1:]), " "))
	}
	return patterns
}

func anyOrder(words []string) string {
	return "~" + strings.Join(slices.Sorted(slices.Values(words)), " ")
}

// near is a name of the source that is like an unknown word.
type near struct {
	name   string
	rivals int // how many other names differ in the same way
	// slight says that no word was replaced by an unrelated one: the name differs by a letter,
	// an ending, the order of its words, or a word between the first and the last.
	slight bool
}

// oneWordAway returns the declared names that are near the word, in a fixed order.
func (n *names) oneWordAway(word string) []near {
	var all []near
	add := func(key string, isSlight func(name string) bool) {
		found := n.patterns()[key]
		for _, name := range found {
			all = append(all, near{name: name, rivals: len(found) - 1, slight: isSlight(name)})
		}
	}
	always := func(string) bool { return true }
	words := claim.Words(word)
	add(anyOrder(words), always)
	for _, key := range replacements(words) {
		add(key, func(name string) bool { return sharesStem(word, name) })
	}
	// A word before or after a name usually makes another thing of it, such as a subclass.
	for i := 1; i < len(words); i++ {
		add(strings.Join(slices.Concat(words[:i], []string{"*"}, words[i:]), " "), always)
	}
	return all
}

// sharesStem reports whether the word in which two names differ begins the other's, as with Lock and Locked.
func sharesStem(a, b string) bool {
	ofA, ofB := differingWords(a, b)
	if len(ofA) != 1 || len(ofB) != 1 {
		return true
	}
	x, y := ofA[0], ofB[0]
	return min(len(x), len(y)) >= minStem && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x))
}

// oneEditAway returns the source's words that differ from this one, letter case and
// separators aside, by a letter that is added, dropped, changed or swapped with the next.
func (n *names) oneEditAway(word string) []string {
	letters, spellings := lettersOf(word), n.spellings()
	var all []string
	edited := make([]byte, 0, len(letters)+1)
	try := func(head string, middle []byte, tail string) {
		edited = append(append(append(edited[:0], head...), middle...), tail...)
		if string(edited) != letters {
			all = append(all, spellings[string(edited)]...)
		}
	}
	for i := range len(letters) + 1 {
		head, tail := letters[:i], letters[i:]
		for c := byte('a'); c <= 'z'; c++ {
			try(head, []byte{c}, tail)
			if tail != "" {
				try(head, []byte{c}, tail[1:])
			}
		}
		if tail != "" {
			try(head, nil, tail[1:])
		}
		if len(tail) > 1 {
			try(head, []byte{tail[1], tail[0]}, tail[2:])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// sameStyle reports whether two names follow one convention. Otherwise one may be
// the other's spelling in a settings file or a template.
func sameStyle(a, b string) bool {
	return isCapitalised(a) == isCapitalised(b) && isLetter(a[0]) == isLetter(b[0]) &&
		strings.Contains(a, "_") == strings.Contains(b, "_") &&
		strings.Contains(a, "-") == strings.Contains(b, "-") &&
		(strings.ToUpper(a) == a) == (strings.ToUpper(b) == b)
}
