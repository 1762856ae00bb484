package ownerless

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/syntax"
)

const (
	// reach is how many uses before and after a word are its neighbours, and entryReach how many entries.
	reach, entryReach = 12, 4
	// besideReach is how many declarations before and after one stand beside it.
	besideReach = 3
	// maxPlaces and maxFiles bound the search for one word.
	maxPlaces, maxFiles = 6, 6
	// several is the number of names that a place shares with a file by more than chance.
	several = 2
)

// bestFit returns the name that was meant by the word, if enough shows that. Any two common
// words are near some name, so the likeness alone shows nothing.
func (e *examiner) bestFit(u *unknown) *candidate {
	// The reader's own files, and notes for agents, coin names freely.
	if !isCodeLike(u.word) || e.view.Local(u.word) || syntax.IsAgentFile(e.page.Path) && e.manual.topics(u.word) == 1 {
		return nil
	}
	var best *candidate
	most := 0
	for _, n := range e.nearNames(u.word) {
		mayBeMistake, mayBeRenamed := e.mayBeMistake(u, n), e.mayBeRenamed(u, n)
		if !mayBeMistake && !mayBeRenamed {
			continue
		}
		for _, f := range e.fitsOf(u, n) {
			var shown signs
			if mayBeMistake {
				shown = e.showMistake(u, n, f)
			}
			if shown == nil && mayBeRenamed {
				shown = e.showRename(u, n, f)
			}
			if shown.weight() > most {
				best, most = f.declared.cite(), shown.weight()
				best.why = shown.String()
			}
		}
	}
	if best == nil || !e.view.Ours(u.word) && e.isCoined(u) {
		return nil
	}
	return best
}

// sign is one piece of evidence that a name was meant. One with a negative weight speaks against that.
type sign struct {
	present bool
	weight  int
	says    string
}

type signs []sign

func (all signs) weight() int {
	sum := 0
	for _, s := range all {
		if s.present {
			sum += s.weight
		}
	}
	return sum
}

// String lists the signs that speak for the name.
func (all signs) String() string {
	var said []string
	for _, s := range all {
		if s.present && s.weight > 0 {
			said = append(said, s.says)
		}
	}
	return strings.Join(said, "; ")
}

// isCoined reports whether the manual shows the word to be of the writer's choosing, or the page to be about other code.
func (e *examiner) isCoined(u *unknown) bool {
	return e.isComposed(u.word) || e.isAboutAnother() || e.isVariable(u)
}

// isComposed reports whether a name in capitals may be put together from a prefix and a name of the source.
func (e *examiner) isComposed(word string) bool {
	_, rest, _ := strings.Cut(word, "_")
	return strings.ToUpper(word) == word && strings.Contains(rest, "_") && len(e.spellings.Under(lettersOf(rest))) > 0
}

// isAboutAnother reports whether the page is named after another package that it imports, as a comparison is.
func (e *examiner) isAboutAnother() bool {
	stem, _, _ := strings.Cut(path.Base(e.page.Path), ".")
	words := claim.Words(stem)
	return slices.ContainsFunc(e.view.Packages(), func(other string) bool { return slices.Contains(words, other) })
}

// isVariable reports whether an example has the word as a variable or parameter, and the page as nothing else.
func (e *examiner) isVariable(u *unknown) bool {
	return !e.anyUse(u, func(at use) bool { return at.called || at.member || at.defines }) && variablesOf(e.page)[u.word]
}

// isGivenAsString reports whether an example passes the word as a string, and so chooses it.
func (e *examiner) isGivenAsString(word string) bool {
	return slices.ContainsFunc(e.page.Document().Blocks, func(b document.Block) bool {
		return b.Kind == document.Code && (strings.Contains(b.Text, "'"+word+"'") || strings.Contains(b.Text, `"`+word+`"`))
	})
}

// placesOf returns where a name is declared, or else where it stands.
func (e *examiner) placesOf(name string) []declared {
	if places := e.declared()[name]; len(places) > 0 {
		return places[:min(len(places), maxFiles)]
	}
	f, line := e.Find(name)
	return []declared{{declaration{Name: name, Line: line}, f}}
}

// fit is one use of a word, seen beside one declaration. Its counts are of distinct names.
type fit struct {
	use
	at       int
	declared declared

	isOurs    bool // the page imports it from the repository, links it to our reference, or puts it after the file's type
	siblings  int  // neighbours that the same file declares
	entries   int  // and entries around it, if it is one
	members   int  // and other members of its receiver
	strangers int  // neighbours that nothing accounts for
}

func (e *examiner) fitsOf(u *unknown, n near) []fit {
	var fits []fit
	for _, d := range e.placesOf(n.name) {
		for _, at := range u.places[:min(len(u.places), maxPlaces)] {
			fits = append(fits, e.fitOf(at, d))
		}
	}
	return fits
}

func (e *examiner) fitOf(at int, d declared) fit {
	f := fit{use: e.uses[at], at: at, declared: d}
	isSibling := func(name string) bool {
		return name != f.Text && slices.ContainsFunc(e.declared()[name], func(other declared) bool { return other.file == d.file })
	}
	neighbours := e.neighbours(at)
	f.siblings = neighbours.count(func(name string) bool { return isCodeLike(name) && isSibling(name) })
	f.strangers = neighbours.count(func(name string) bool { return name != f.Text && e.isStranger(name) })
	f.members = e.members[f.receiver].count(isSibling)
	if f.defines {
		f.entries = e.entriesAround(at).count(isSibling)
	}
	isOwner := func(other declared) bool { return other.file == d.file && other.Kind == typeName }
	f.isOurs = f.ours || e.isImportedFrom(f.Text, d) || slices.ContainsFunc(e.declared()[f.receiver], isOwner)
	return f
}

// isImportedFrom reports whether the page imports the word from the repository. Other projects' Java
// packages begin as ours do, so there the import must spell the folders of the declaring file.
func (e *examiner) isImportedFrom(word string, d declared) bool {
	if !e.view.Ours(word) || d.file.Language != syntax.Java {
		return e.view.Ours(word)
	}
	folders := strings.Split(path.Dir(d.file.Path), "/")
	isElsewhere := func(part use) bool {
		return part.member && !isCapitalised(part.Text) && !slices.Contains(folders, part.Text)
	}
	first := slices.IndexFunc(e.uses, func(u use) bool { return u.example && u.member && u.Text == word })
	return first >= 0 && !slices.ContainsFunc(e.uses.between(e.uses[first].Line, e.uses[first].Line), isElsewhere)
}

func (e *examiner) neighbours(at int) uses {
	return e.uses[max(0, at-reach):min(len(e.uses), at+reach+1)]
}

func (e *examiner) entriesAround(at int) uses {
	i, _ := slices.BinarySearch(e.entries, at)
	var around uses
	for _, entry := range e.entries[max(0, i-entryReach):min(len(e.entries), i+entryReach+1)] {
		around = append(around, e.uses[entry])
	}
	return around
}

// section returns the uses under the same heading as the one given.
func (e *examiner) section(at int) uses {
	doc := e.page.Document()
	headings := func(b document.Block) bool { return b.Kind == document.Heading }
	here := doc.At(e.uses[at].Line)
	first, last := 0, e.uses[len(e.uses)-1].Line
	if trail := doc.Trail(e.uses[at].Line); len(trail) > 0 {
		first = trail[0].Line
	}
	if next := slices.IndexFunc(doc.Blocks[here+1:], headings); next >= 0 {
		last = doc.Blocks[here+1+next].Line - 1
	}
	return e.uses.between(first, last)
}

// isBeside reports whether the line of a use has the name too, so that the writer means two things.
func (e *examiner) isBeside(u use, name string) bool { return e.uses.between(u.Line, u.Line).has(name) }

// isLoose reports whether nothing shows that the word is meant as it is spelled. Text inflects
// names, and a title may name a whole family of types.
func (f fit) isLoose() bool {
	if !f.unmarked || f.called || f.member || f.key || strings.ToUpper(f.Text) == f.Text {
		return false
	}
	return !f.defines || isCapitalised(f.Text) && f.declared.Kind != function && f.entries < manyMembers
}

// mayBeData reports whether the word is a key in an example, which is as often data as an option.
func (f fit) mayBeData() bool { return f.example && f.key && !isCapitalised(f.Text) }

// isNamedLikeFile reports whether the receiver is called after the declaring file.
func (f fit) isNamedLikeFile() bool {
	stem, _, _ := strings.Cut(path.Base(f.declared.file.Path), ".")
	return len(f.receiver) > minStem && strings.Contains(lettersOf(stem), lettersOf(f.receiver))
}

// hasUnrelatedReceiver reports whether an example has the word after something that nothing ties to the declaring file.
func (f fit) hasUnrelatedReceiver() bool {
	return f.example && f.member && f.members == 0 && !f.isOurs && !f.isNamedLikeFile()
}

// lacksReceiver reports whether an example calls the word by itself, as it could not call the declaration.
func (f fit) lacksReceiver() bool {
	return f.example && f.called && !f.member && !f.isOurs && f.declared.Member
}

// areLong reports whether two near names have more in common than one word.
func areLong(a, b string) bool { return sharedWords(a, b) > 1 }

func sharedWords(a, b string) int {
	own, _ := differingWords(a, b)
	return len(claim.Words(a)) - len(own)
}
