package ownerless

import (
	"slices"
	"strings"
	"sync"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/internal/pattern"
)

// suspect is a use of a word that stands nowhere in the source.
type suspect struct {
	use
	*unknown
}

// unknown is what one page shows of such a word.
type unknown struct {
	word    string
	places  []int          // in the page's uses
	excuse  *detect.Reason // why it need not be ours, if anything shows that
	meant   *candidate     // of which it is a misspelling
	similar *candidate     // or else which fits its place
}

// candidate is a name of the source that may have been meant.
type candidate struct {
	name  string
	proof claim.Proof
	why   string // what shows that, unless the spelling does
}

func readSuspects(page *claim.Page) []suspect { return claim.Once(page, findSuspects) }

func findSuspects(page *claim.Page) []suspect {
	// A doc comment is part of the source, which therefore has all its words.
	if page.Content != nil {
		return nil
	}
	isPassing := func(u use) bool { return u.passing }
	everything, n := usesOf(page), namesOf(page.Index)
	all := slices.DeleteFunc(slices.Clone(everything), isPassing)
	var suspects []suspect
	unknowns := map[string]*unknown{}
	for i, u := range all {
		if !u.isDistinctive() || n.Has(u.Text) {
			continue
		}
		if unknowns[u.Text] == nil {
			unknowns[u.Text] = &unknown{word: u.Text}
		}
		s := suspect{u, unknowns[u.Text]}
		s.places = append(s.places, i)
		suspects = append(suspects, s)
	}
	examiner := sync.OnceValue(func() *examiner { return newExaminer(page, all) })
	for _, u := range unknowns {
		examiner().examine(u)
	}
	suspects = append(suspects, plainSuspects(n, all, examiner)...)
	isUnknown := func(word string) bool { return !n.Has(word) }
	for u := range strayWords(page, isUnknown) {
		if !u.isDistinctive() || all.between(u.Line, u.Line).has(u.Text) {
			continue
		}
		if unknowns[u.Text] == nil {
			unknowns[u.Text] = examiner().examinePassing(u.Text)
		}
		// It is a claim only where the word is shown to be false.
		if word := unknowns[u.Text]; word.meant != nil || word.similar != nil && everything.between(u.Line, u.Line).has(u.Text) {
			suspects = append(suspects, suspect{u, word})
		}
	}
	return suspects
}

// examinePassing judges a word that the page never writes as a name of the code's. Only a broken word in one of ours counts.
func (e *examiner) examinePassing(word string) *unknown {
	u := &unknown{word: word}
	meant := e.brokenName(word)
	switch {
	case meant == "", len(word) < longName && !e.isOnPage(meant):
	case len(e.declared()[meant]) == 0 && (isCapitalised(meant) || !e.isOnPage(meant)):
	case e.manual.topics(word) > 1, e.manual.declares(word), e.manual.importsElsewhere(word):
	default:
		u.meant = e.placesOf(meant)[0].cite()
	}
	return u
}

// isDistinctive reports whether the word can be nothing but a name.
func (u use) isDistinctive() bool {
	switch {
	case strings.HasSuffix(u.Text, "_"), strings.Contains(u.Text, "__"): // the start of several names, or two joined
		return false
	case !isWord(u.Text), u.pattern: // a pattern, such as is_«state»
		return false
	case u.defines && u.called:
		return len(u.Text) >= minLength && isLetter(u.Text[0])
	}
	return isCodeLike(u.Text)
}

// examiner searches for what one page meant by its unknown words.
type examiner struct {
	*names
	page      *claim.Page
	view      *examples.View
	manual    manual
	uses      uses
	members   map[string]uses // by receiver
	entries   []int           // the places of the uses that define a name
	strangers map[string]bool
	// mostlyOurs says that the source has nearly all of the names that the page does not declare or import.
	mostlyOurs bool
}

// knownPerStranger is how many names a page about our code has from the source, for each that nothing accounts for.
const knownPerStranger = 7

func newExaminer(page *claim.Page, all uses) *examiner {
	e := &examiner{
		names: namesOf(page.Index), page: page, view: examples.ViewOf(page),
		manual: manual{page.Repository}, uses: all, members: map[string]uses{}, strangers: map[string]bool{},
	}
	seen, known := map[string]bool{}, 0
	for i, u := range e.uses {
		if u.defines {
			e.entries = append(e.entries, i)
		}
		if u.receiver != "" {
			e.members[u.receiver] = append(e.members[u.receiver], u)
		}
		if seen[u.Text] || !isCodeLike(u.Text) {
			continue
		}
		seen[u.Text] = true
		switch {
		case e.Has(u.Text):
			known++
		case !e.manual.declares(u.Text) && !e.manual.importsElsewhere(u.Text) && !e.view.Local(u.Text) && !u.bound:
			e.strangers[u.Text] = true
		}
	}
	// The word that is being judged does not count against itself.
	e.mostlyOurs = known >= knownPerStranger*(len(e.strangers)-1)
	return e
}

// isStranger reports whether neither the source nor the manual accounts for a code-like word of the page.
func (e *examiner) isStranger(word string) bool { return e.strangers[word] }

// anyUse reports whether one of the word's uses on the page passes the test.
func (e *examiner) anyUse(u *unknown, test func(use) bool) bool {
	return slices.ContainsFunc(u.places, func(at int) bool { return test(e.uses[at]) })
}

func (e *examiner) examine(u *unknown) {
	isForeign := func(here use) bool {
		isOthersType := here.receiver != "" && isCapitalised(here.receiver) && len(e.declared()[here.receiver]) == 0
		return isOthersType || e.view.ForeignReceiver(here.Line, u.word)
	}
	switch meant := e.mistypedName(u.word); {
	case meant != "":
		u.meant = e.placesOf(meant)[0].cite()
	case claim.Placeholder(u.word), placeholderPart().MatchString(u.word), e.endsSeries(u.word):
		u.excuse = claim.StandIn
	case e.manual.importsElsewhere(u.word), e.anyUse(u, isForeign), e.anyUse(u, e.isCompared):
		u.excuse = claim.OtherPackage
	case e.hasAccessor(u):
		u.excuse = otherForm
	case e.anyUse(u, func(at use) bool { return at.bound }):
		u.excuse = claim.ReadersOwn
	case e.manual.declares(u.word):
		u.excuse = claim.ReadersOwn
		u.similar = e.bestFit(u)
	default:
		if e.hasOtherForm(u.word) {
			u.excuse = otherForm
		}
		u.meant = e.misspelt(u)
		if u.meant == nil {
			u.similar = e.bestFit(u)
		}
	}
	if u.similar != nil && e.installsAnother() {
		u.similar, u.excuse = nil, claim.OtherPackage
	}
}

// placeholderPart matches a name in lower case with one part in capitals for the reader to fill in, as in create_TYPE_field.
var placeholderPart = pattern.Lazy(`^(?:[a-z]+_)+[A-Z]{3,}(?:_[a-z]+)*$`)

// comparison matches a sentence that likens something to a name in another project, and captures that name.
var comparison = pattern.Lazy(`(?:(?:[Ss]imilar|[Aa]nalogous|[Ee]quivalent|[Aa]kin) (?:to|of)|\b(?:[Uu]nl|[Ll])ike)\s+(?:the\s+)?` +
	"`+@?([\\w.]+)(?:\\(\\))?`+" + `\s+(?:\w+\s+)?(?:in|from|of)\s+[A-Z][a-z]`)

// isCompared reports whether the text gives the word as another project's counterpart of something.
func (e *examiner) isCompared(u use) bool {
	doc := e.page.Document()
	at := doc.At(u.Line)
	if u.example || at < 0 {
		return false
	}
	return slices.ContainsFunc(comparison().FindAllStringSubmatch(doc.Blocks[at].Text, -1), func(match []string) bool {
		return strings.HasSuffix(match[1], u.Text)
	})
}

// endsSeries reports whether the word stands for the last of several, as argN does after arg1.
func (e *examiner) endsSeries(word string) bool {
	return e.manual.has(word[:len(word)-1] + "1")
}

// hasAccessor reports whether the word is a property for which the source has a getter or setter.
func (e *examiner) hasAccessor(u *unknown) bool {
	if isCapitalised(u.word) {
		// Text may call a property as its getter does. A type, which getters are named after too, comes up more often.
		return len(u.places) == 1 && !e.uses[u.places[0]].example && e.manual.topics(u.word) == 1 &&
			e.InCode("get"+u.word) && e.InCode("set"+u.word) && len(e.spellings.Under(lettersOf(u.word))) > 0
	}
	title := strings.ToUpper(u.word[:1]) + u.word[1:]
	hasSetter, hasGetter := e.InCode("set"+title), e.InCode("get"+title) || e.InCode("is"+title)
	isProperty := e.anyUse(u, func(at use) bool { return at.example && at.member && !at.called })
	return hasSetter && hasGetter || isProperty && (hasSetter || hasGetter)
}

// hasOtherForm reports whether the source has the word's parts in another convention.
func (e *examiner) hasOtherForm(word string) bool {
	return slices.ContainsFunc(e.spellings.Under(lettersOf(word)), func(other string) bool { return !sameStyle(word, other) })
}

func judgeSpelling(_ *claim.Page, s suspect) claim.Ruling {
	if s.meant == nil {
		return claim.NotOne() // the other rule answers for it
	}
	fault := s.fault(s.meant)
	fault.Sure = true
	return claim.False(fault)
}

func judgeSimilarity(_ *claim.Page, s suspect) claim.Ruling {
	switch {
	case s.meant != nil:
		return claim.NotOne()
	case s.similar != nil:
		return claim.False(s.fault(s.similar))
	case s.excuse != nil:
		return claim.Abstain(s.excuse)
	}
	return claim.Abstain(nothingNear)
}

func (u *unknown) fault(c *candidate) claim.Fault {
	proof := []claim.Proof{c.proof, {Says: u.word + " occurs nowhere in the source"}}
	if c.why != "" {
		proof = append(proof, claim.Proof{Says: c.name + " fits its place: " + c.why})
	}
	return claim.Fault{
		Category: claim.MissingSymbol,
		Subject:  u.word,
		Summary:  "Nothing is named " + u.word,
		Proof:    proof,
		New:      c.name,
	}
}

func (d declared) cite() *candidate {
	says := "declares "
	if d.Kind == 0 {
		says = "has "
	}
	return &candidate{name: d.Name, proof: claim.Proof{Path: d.file.Path, Line: d.Line, Says: says + d.Name}}
}
