package ownerless

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
)

// No sign of a rename is proof, so they are added up. The weights were fitted on 130 repositories,
// to tell some 3,000 planted renames from the other unknown words of their manuals.
const (
	weak, strong    = 1, 2
	renameThreshold = 14
	// maxLateWeight is the most that the signs give for which other files must be read.
	maxLateWeight = 5 * strong
)

const (
	// fewRivals is the number of names with one pattern, such as get*, from which it says little.
	fewRivals = 3
	// fewNames is the number of declarations up to which a file seldom has a like name by chance.
	fewNames = 15
	// linesBefore and linesAfter take in a declaration's comment and the start of its body.
	linesBefore, linesAfter = 6, 5
)

// mayBeRenamed reports whether the name may have taken the word's place. One that the manual has is another thing.
func (e *examiner) mayBeRenamed(u *unknown, n near) bool {
	switch {
	case n.difference != otherWord, e.manual.has(n.name), len(e.declared()[n.name]) == 0:
		return false
	case u.excuse != claim.ReadersOwn, e.view.Ours(u.word):
		return true
	case isCapitalised(u.word) && e.declared()[n.name][0].Kind != function:
		return false // manuals have types of their own, to describe a shape
	}
	// What an example declares may quote a function of ours, or override a method.
	return e.anyUse(u, func(at use) bool { return at.defines || at.member && !at.example }) ||
		e.view.Overrides(u.word) && e.anyUse(u, func(at use) bool { return !at.example })
}

// showRename returns what shows that the word is the declaration's former name, or nil.
func (e *examiner) showRename(u *unknown, n near, f fit) signs {
	switch {
	case f.mayBeData(), f.lacksReceiver() && !e.view.Overrides(u.word):
		return nil
	case f.isLoose():
		return nil
	case f.key && !f.defines && !f.example: // a label in a signature
		return nil
	}
	shown := slices.Concat(e.standsWithFile(f), isUnlikelyChance(n, f), e.isOffered(u, f), e.isAmongOurs(u, f))
	if shown.weight()+maxLateWeight < renameThreshold {
		return nil // its file is not worth reading
	}
	shown = append(shown, e.keepsTrace(f)...)
	if shown.weight()+strong < renameThreshold {
		return nil // nor are the tests
	}
	shown = append(shown, sign{e.inUse.InCode(n.name), strong, "tests or examples use it"})
	if shown.weight() < renameThreshold {
		return nil
	}
	return append(signs{{true, weak, "no page has " + n.name}}, shown...)
}

// standsWithFile asks whether the word stands where the names of the declaring file do.
func (e *examiner) standsWithFile(f fit) signs {
	inFile := declarationsFact.Of(f.declared.file)
	i := slices.IndexFunc(inFile, func(d declaration) bool { return d.Name == f.declared.Name })
	beside := inFile[max(0, i-besideReach):min(len(inFile), i+besideReach+1)]
	isBesideNeighbour := slices.ContainsFunc(beside, func(d declaration) bool { return e.neighbours(f.at).has(d.Name) })
	return append(f.ties(), signs{
		{f.ours, strong, "it links to the reference"},
		{f.siblings > 0, min(f.siblings, several) * weak, amongNames},
		{isBesideNeighbour, strong, "one of its neighbours is declared beside it"},
	}...)
}

// isUnlikelyChance asks whether other names are as like the word.
func isUnlikelyChance(n near, f fit) signs {
	isLong := areLong(f.Text, n.name)
	// Fields and keys are many, and text has labels of its own for values. Capitals may be any program's variable.
	isField := f.declared.Kind == value && (!isCapitalised(f.Text) || strings.ToUpper(f.Text) == f.Text && (!isLong || !f.defines))
	inFile := slices.Clone(declarationsFact.Of(f.declared.file))
	inFile = slices.DeleteFunc(inFile, func(d declaration) bool { return !isCodeLike(d.Name) })
	return signs{
		{n.rivals < fewRivals, weak, "few names are as like it"},
		{len(inFile) <= fewNames, weak, "the file declares few"},
		{isLong, strong, "they share several words"},
		{present: isField, weight: -strong},
	}
}

// isOffered asks whether the manual offers the word to the reader, rather than merely using it.
func (e *examiner) isOffered(u *unknown, f fit) signs {
	inText := e.anyUse(u, func(at use) bool { return !at.example })
	// Text capitalises its own terms, such as a DatabaseDriver, and never shows them in use.
	isShown := e.anyUse(u, func(at use) bool { return at.example || at.called || at.member || at.defines || at.ours })
	isConcept := !isShown && isCapitalised(u.word) && len(claim.Words(u.word)) < manyWords && e.manual.topics(u.word) == 1
	return signs{
		{inText, weak, "the text names it"},
		{f.defines && f.called, weak, "an entry gives its call"},
		{f.example && (inText || f.isOurs || f.member && f.called), weak, "an example uses it"},
		{present: u.excuse == claim.ReadersOwn, weight: -weak},
		{present: isConcept, weight: -strong},
	}
}

// isAmongOurs asks whether the source has the other names of the passage.
func (e *examiner) isAmongOurs(u *unknown, f fit) signs {
	members := e.members[f.receiver]
	unknown := members.count(func(name string) bool { return name != u.word && !e.Has(name) })
	known := members.count(func(name string) bool { return len(e.declared()[name]) > 0 })
	return signs{
		{f.strangers == 0, strong, "the source has all the names around"},
		{e.mostlyOurs, strong, "the source has nearly all of the page's"},
		{present: unknown > known, weight: -strong},
	}
}

// keepsTrace asks whether the declaring file has what a rename leaves behind.
func (e *examiner) keepsTrace(f fit) signs {
	d := f.declared
	lost, _ := differingWords(f.Text, d.Name)
	nearby := d.file.Lines(max(1, d.Line-linesBefore), d.Line+linesAfter)
	hasOldName := strings.Contains(lettersOf(d.file.Path), lettersOf(f.Text)) ||
		slices.ContainsFunc(e.spellings.Under(lettersOf(f.Text)), d.file.HasWord)
	// A word such as "at" or "to" is in every file.
	isTelling := len(lost[0]) >= minStem
	return signs{
		{hasOldName, strong, "the file has the old name in another form"},
		{hasPart(d.file, lost[0]), strong, "the file has the word " + lost[0]},
		{isTelling && partsOf(source.Split(nearby))[lost[0]], strong, "so has the declaration"},
		{wordsInCommon(e.passage(f.Line), nearby) >= manyWords, strong, "the passage has the words of the declaration"},
	}
}

// passage returns the text of a line, with that just before and after.
func (e *examiner) passage(line int) string {
	const before, after = 1, 3
	isNear := func(other int) bool { return line-before <= other && other <= line+after }
	doc := e.page.Document()
	var text []string
	for in := range product.Texts(doc.Blocks[max(0, doc.At(line-before)) : doc.At(line+after)+1]) {
		at, _ := in.Place(0)
		for part := range strings.Lines(in.Text) {
			if isNear(at) {
				text = append(text, part)
			}
			at++
		}
	}
	return strings.Join(text, " ")
}

// wordsInCommon counts the distinct words of two texts, but for the short ones that any have.
func wordsInCommon(a, b string) int {
	inA, common := map[string]bool{}, 0
	for word := range source.Split(a) {
		inA[word] = len(word) >= maxShortWord
	}
	for word := range source.Split(b) {
		if inA[word] {
			inA[word] = false
			common++
		}
	}
	return common
}
