package ownerless

import (
	"slices"
	"strings"
	"sync"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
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
	for _, u := range everything {
		if !u.passing || !u.isDistinctive() || n.Has(u.Text) {
			continue
		}
		if unknowns[u.Text] == nil {
			unknowns[u.Text] = examiner().examinePassing(u.Text)
		}
		// It is a claim only where the word is shown to be false.
		if word := unknowns[u.Text]; word.meant != nil || word.similar != nil {
			suspects = append(suspects, suspect{u, word})
		}
	}
	return suspects
}

// examinePassing judges a word that the page never writes as code. Only a broken word in a declared name counts.
func (e *examiner) examinePassing(word string) *unknown {
	u := &unknown{word: word}
	if len(word) < longName || e.hasOtherForm(word) || e.manual.topics(word) > 1 || e.manual.declares(word) {
		return u
	}
	if meant := e.misspelt(u); meant != nil && lettersOf(meant.name) != lettersOf(word) && len(e.declared()[meant.name]) > 0 {
		u.meant = meant
	}
	return u
}

// isDistinctive reports whether the word can be nothing but a name.
func (u use) isDistinctive() bool {
	switch {
	case strings.HasSuffix(u.Text, "_"), strings.Contains(u.Text, "__"): // the start of several names, or two joined
		return false
	case !isWord(u.Text): // a pattern, such as is_«state»
		return false
	case u.defines && u.called:
		return len(u.Text) >= minLength && isLetter(u.Text[0])
	}
	return isCodeLike(u.Text)
}

// examiner searches for what one page meant by its unknown words.
type examiner struct {
	*names
	page    *claim.Page
	view    *examples.View
	manual  *manual
	uses    uses
	members map[string]uses // by receiver
	// mostlyOurs says that the source has most of the names that the page does not declare or import.
	mostlyOurs bool
}

func newExaminer(page *claim.Page, all uses) *examiner {
	e := &examiner{
		names: namesOf(page.Index), page: page, view: examples.ViewOf(page),
		manual: manualOf(page.Repository), uses: all, members: map[string]uses{},
	}
	known, strange := map[string]bool{}, map[string]bool{}
	for _, u := range e.uses {
		if u.receiver != "" {
			e.members[u.receiver] = append(e.members[u.receiver], u)
		}
		if e.isStranger(u.Text) {
			strange[u.Text] = true
		} else if isCodeLike(u.Text) && e.Has(u.Text) {
			known[u.Text] = true
		}
	}
	// The word that is being judged does not count against itself.
	e.mostlyOurs = 3*len(known) > 7*max(len(strange)-1, 0)
	return e
}

// isStranger reports whether neither the source nor the page accounts for a code-like word.
func (e *examiner) isStranger(word string) bool {
	if !isCodeLike(word) || e.Has(word) || e.view.Declares(word) {
		return false
	}
	_, foreign := e.view.Foreign(word)
	return !foreign
}

func (e *examiner) examine(u *unknown) {
	isForeign := func(i int) bool {
		here := e.uses[i]
		isOthersType := here.receiver != "" && isCapitalised(here.receiver) && len(e.declared()[here.receiver]) == 0
		return isOthersType || e.view.ForeignReceiver(here.Line, u.word)
	}
	switch {
	case claim.Placeholder(u.word), e.endsSeries(u.word):
		u.excuse = claim.StandIn
	case e.manual.importsElsewhere(u.word), slices.ContainsFunc(u.places, isForeign):
		u.excuse = claim.OtherPackage
	case e.hasAccessor(u.word):
		u.excuse = otherForm
	case slices.ContainsFunc(u.places, func(i int) bool { return e.uses[i].bound }):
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
}

// endsSeries reports whether the word stands for the last of several, as argN does after arg1.
func (e *examiner) endsSeries(word string) bool {
	return len(e.manual.pages[word[:len(word)-1]+"1"]) > 0
}

// hasAccessor reports whether the word is a property for which the source has a getter or setter.
func (e *examiner) hasAccessor(word string) bool {
	if isCapitalised(word) {
		return false
	}
	title := strings.ToUpper(word[:1]) + word[1:]
	return e.InCode("set"+title) && (e.InCode("get"+title) || e.InCode("is"+title))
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
	return claim.Fault{
		Category: claim.MissingSymbol,
		Subject:  u.word,
		Summary:  "Nothing is named " + u.word,
		Proof:    []claim.Proof{c.proof, {Says: u.word + " occurs nowhere in the source"}},
		New:      c.name,
	}
}

func (d declared) cite() *candidate {
	says := "declares "
	if d.Kind == 0 {
		says = "has "
	}
	return &candidate{d.Name, claim.Proof{Path: d.file.Path, Line: d.Line, Says: says + d.Name}}
}
