package schema

import (
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
)

// Most examples are excerpts, with too few keys to tell their type. What the rest of the docs
// and the code have in common then stands in for it.

// shownKey is how the docs use a key.
type shownKey struct {
	spelling  string
	inExample bool
	isTable   bool            // some example has keys below it
	parents   map[string]bool // "" for the top
}

// shownKeys are the keys of all pages.
type shownKeys struct {
	byName map[string]*shownKey // folded
	below  map[string][]string  // the keys that examples have in each table, by its dotted path
}

func shownKeysOf(repo *claim.Repository) *shownKeys {
	return claim.Shared(repo, func(repo *claim.Repository) *shownKeys {
		all := &shownKeys{byName: map[string]*shownKey{}, below: map[string][]string{}}
		for _, page := range repo.Documents() {
			for _, p := range passagesOf(page) {
				for _, k := range p.keys {
					all.add(k, p.kind)
				}
			}
		}
		for table, names := range all.below {
			slices.Sort(names)
			all.below[table] = slices.Compact(names)
		}
		return all
	})
}

func (all *shownKeys) add(k key, kind passageKind) {
	folded := product.Fold(k.Text)
	if all.byName[folded] == nil {
		all.byName[folded] = &shownKey{spelling: k.Text, parents: map[string]bool{}}
	}
	shown := all.byName[folded]
	shown.parents[k.parent()] = true
	if kind != example {
		return
	}
	if !shown.inExample {
		shown.spelling, shown.inExample = k.Text, true
	}
	if parent := all.byName[product.Fold(k.parent())]; parent != nil {
		parent.isTable = true
	}
	if !k.isStandIn() {
		all.below[k.table()] = append(all.below[k.table()], k.Text)
	}
}

func (k key) table() string { return strings.Join(k.path[:len(k.path)-1], ".") }

func (k key) parent() string {
	if len(k.path) < 2 {
		return ""
	}
	return k.path[len(k.path)-2]
}

// siblings returns the other keys of the key's object.
func (k configKey) siblings() []string {
	return slices.DeleteFunc(k.object.names(), func(name string) bool { return name == k.Text })
}

// isStranger reports whether the source has no trace of the key.
func isStranger(page *claim.Page, name string) bool {
	return !product.WordsOf(page.Index).HasInAnyCase(name) && !source.Of(page.Index).Has(name)
}

// misspeltKey reports a key that is nowhere in the source, and one letter from a name in the code that is a key too.
func misspeltKey(page *claim.Page, k configKey) (claim.Fault, bool) {
	mayBeProse := k.object.kind == listing && (!isCompound(k.Text) || isCapitalised(k.Text))
	if k.isStandIn() || mayBeProse || page.Content != nil || !isStranger(page, k.Text) {
		return claim.Fault{}, false
	}
	inCode := map[string]string{} // by its spelling as a key
	for _, word := range product.WordsOf(page.Index).OneEditFrom(k.Text) {
		if spelling, ok := asKey(page, k, word); ok && len(claim.Words(spelling)) == len(claim.Words(k.Text)) {
			inCode[spelling] = word
		}
	}
	meant, misspelt := product.Misspelt(k.Text, slices.Sorted(maps.Keys(inCode)))
	if !misspelt {
		return claim.Fault{}, false
	}
	// With a letter more or less, min_value is main_value, and no misspelling of it.
	if _, garbled := product.Garbled(page, k.Text, []string{meant}); !garbled && !differsInEnding(k.Text, meant) {
		return claim.Fault{}, false
	}
	if differsInEnding(k.Text, meant) && !isCompound(k.Text) && modelsOf(page.Index).isFreeForm(k.parent()) {
		return claim.Fault{}, false // among the reader's own values, servers is as good a word as server
	}
	siblings := k.siblings()
	ours := slices.DeleteFunc(slices.Clone(siblings), func(name string) bool { return isStranger(page, name) })
	if slices.Contains(siblings, meant) || !most(len(ours), len(siblings)) {
		return claim.Fault{}, false
	}
	return looseFault(page, k, []string{meant}, func(string) claim.Proof { return citeWord(page, inCode[meant]) }), true
}

// differsInEnding reports whether a word of one name only adds an ending to that of the other.
func differsInEnding(a, b string) bool {
	x, y, differ := claim.DifferingWord(claim.Words(a), claim.Words(b))
	return differ && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x))
}

// asKey spells a name of the code as a key that k could be meant for, if anything shows that it is one.
func asKey(page *claim.Page, k configKey, word string) (string, bool) {
	const distinctive = 3 // words, which no other format has by chance
	all := shownKeysOf(page.Repository)
	shown := all.byName[product.Fold(word)]
	own := all.byName[product.Fold(k.Text)]
	if shown != nil && own != nil && own.isTable && !shown.isTable && differsInEnding(k.Text, shown.spelling) {
		return "", false // a table of servers is no misspelling of a server's name
	}
	if shown != nil && shown.suits(page, k) {
		return shown.spelling, true
	}
	if k.object.kind == span || k.object.inMap || !isCompound(k.Text) {
		return "", false
	}
	owners := modelsOf(page.Index).byKey[product.Fold(word)]
	if len(owners) > 0 {
		word = owners[0].byKey[product.Fold(word)].names[0]
	}
	isKey := len(owners) > 0 || k.object.kind == example && len(claim.Words(word)) >= distinctive
	return word, isKey && conventionOf(word) == conventionOf(k.Text)
}

// conventionOf returns the first separator between a name's words, or "" if it goes by letter case.
func conventionOf(name string) string {
	if at := strings.IndexAny(name, "-_"); at >= 0 {
		return name[at : at+1]
	}
	return ""
}

// suits reports whether the docs use this key as they would if k were meant for it.
func (s *shownKey) suits(page *claim.Page, k configKey) bool {
	if k.object.kind != example && !s.inExample {
		return false // neither need be a key at all
	}
	if k.parent() != "" && s.parents[k.parent()] {
		return true
	}
	if k.object.kind == span || k.object.inMap {
		return false
	}
	// Any format may have the plural of a common word.
	_, garbled := product.Garbled(page, k.Text, []string{s.spelling})
	return garbled || isCompound(k.Text) && conventionOf(s.spelling) == conventionOf(k.Text)
}

// judgeLooseKey rules on a key of an example that no type fits. The code may read such
// keys one by one: it does if it spells out all the others.
func judgeLooseKey(page *claim.Page, k configKey) claim.Ruling {
	isChord := len(firstWord(k.Text)) == 1 // as C-x and x-token are, which the reader makes up
	if k.isStandIn() || isChord || !isCompound(k.Text) || !isStranger(page, k.Text) {
		return claim.Abstain(claim.UnknownOwner)
	}
	if s := successorOf(page, k); s != nil {
		return claim.False(looseFault(page, k, s.names[:1], func(string) claim.Proof { return s.proof() }))
	}
	words, others := product.WordsOf(page.Index), k.siblings()
	compounds := 0
	for _, name := range others {
		if !words.Has(name) {
			return claim.Abstain(claim.UnknownOwner)
		}
		if isCompound(name) {
			compounds++
		}
	}
	similar := slices.DeleteFunc(words.StartingLike(k.Text), func(word string) bool { return slices.Contains(others, word) })
	_, misspelt := product.Misspelt(k.Text, similar)
	if misspelt && len(others) >= minKnown-1 || len(similar) > 0 && compounds >= minKnown {
		return claim.False(looseFault(page, k, similar, func(name string) claim.Proof { return citeWord(page, name) }))
	}
	return claim.Abstain(claim.UnknownOwner)
}

// successorOf returns the setting that seems to have replaced the key, or nil.
func successorOf(page *claim.Page, k configKey) *setting {
	if strings.ContainsAny(k.Text, "0123456789") {
		return nil // the reader numbers them
	}
	for _, m := range modelsOf(page.Index).byFirstWord[firstWord(k.Text)] {
		meant, ok := product.Successor(page, k.Text, m.keys())
		if ok && m.couldHave(page, k, meant) {
			return m.lookup(meant)
		}
	}
	return nil
}

// couldHave reports whether the key's table is of this type, which has the key meant.
func (m *model) couldHave(page *claim.Page, k configKey, meant string) bool {
	siblings := k.siblings()
	if k.parent() == "" {
		// Any file has a top. The docs must describe the type, so that they would not have left the setting out.
		return m.countKnown(siblings) == len(siblings) && conventionOf(meant) == conventionOf(k.Text) && m.isDescribed(page)
	}
	// All examples together show more of a table than this one does.
	siblings = slices.DeleteFunc(slices.Clone(shownKeysOf(page.Repository).below[k.table()]), func(name string) bool { return name == k.Text })
	known := m.countKnown(siblings)
	isAlike := func(name string) bool {
		return m.lookup(name) != nil && isCompound(name) && conventionOf(name) == conventionOf(k.Text)
	}
	return known >= minKnown && most(known, len(siblings)) && slices.ContainsFunc(siblings, isAlike)
}

func firstWord(name string) string {
	words := claim.Words(name)
	return strings.Join(words[:min(1, len(words))], "")
}

// isDescribed reports whether the docs' examples show most of the model's keys.
func (m *model) isDescribed(page *claim.Page) bool {
	shown := shownKeysOf(page.Repository).byName
	described := slices.DeleteFunc(m.keys(), func(name string) bool {
		use := shown[product.Fold(name)]
		return use == nil || !use.inExample
	})
	return len(described) >= minKnown && most(len(described), len(m.settings))
}

func looseFault(page *claim.Page, k configKey, known []string, cite func(string) claim.Proof) claim.Fault {
	fault := product.Absence{Owner: "The code", Noun: "key", Name: k.Text, Known: known, Cite: cite}.Fault()
	fault.Subject = k.dotted()
	return product.Likely(page, fault)
}

func citeWord(page *claim.Page, word string) claim.Proof {
	f, line := source.Of(page.Index).Find(word)
	return claim.Proof{Path: f.Path, Line: line, Says: "has " + word}
}
