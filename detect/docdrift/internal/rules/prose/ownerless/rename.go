package ownerless

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
)

// No sign of a rename is proof, so they are added up. The weights were fitted on 94 repositories,
// to tell 2,300 planted renames from the other unknown words of their manuals.
const (
	weak, strong    = 1, 2
	renameThreshold = 10
	// maxTraceWeight is the most that [examiner.keepsTrace] and [examiner.isInUse] give.
	maxTraceWeight = 3*strong + weak
)

const (
	// fewRivals is the number of names with one pattern, such as get*, from which it says little.
	fewRivals = 3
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
	shown := slices.Concat(e.standsWithFile(f), e.isOnlyMatch(u, n, f), e.isPresented(u, f), e.isAmongOurs(u, f))
	if shown.weight()+maxTraceWeight < renameThreshold {
		return nil // its file is not worth reading
	}
	shown = append(shown, e.keepsTrace(u.word, f.declared)...)
	if shown.weight()+weak == renameThreshold {
		shown = append(shown, e.isInUse(n.name))
	}
	if shown.weight() < renameThreshold {
		return nil
	}
	return append(signs{{true, weak, "no page has " + n.name}}, shown...)
}

// standsWithFile asks whether the word stands where the names of the declaring file do.
func (e *examiner) standsWithFile(f fit) signs {
	return signs{
		{f.isOurs, strong, takenFromUs},
		{f.members > 0 || f.isNamedLikeFile(), weak, receiverOfFile},
		{f.entries >= several && f.members == 0, weak, amongEntries},
		{f.siblings >= several, weak, "its file declares the names around"},
		{e.isDeclaredBeside(f), weak, "one of its neighbours is declared beside it"},
	}
}

func (e *examiner) isDeclaredBeside(f fit) bool {
	all := declarationsFact.Of(f.declared.file)
	i := slices.IndexFunc(all, func(d declaration) bool { return d.Name == f.declared.Name })
	neighbours := e.neighbours(f.at)
	return slices.ContainsFunc(all[max(0, i-besideReach):min(len(all), i+besideReach+1)], func(d declaration) bool {
		return neighbours.has(d.Name)
	})
}

// isOnlyMatch asks how likely the likeness is to be chance.
func (e *examiner) isOnlyMatch(u *unknown, n near, f fit) signs {
	isLong := areLong(u.word, n.name)
	// Fields and keys are many, and text has labels of its own for values. Capitals may be any program's variable.
	isField := f.declared.Kind == value && (!isCapitalised(u.word) || strings.ToUpper(u.word) == u.word && (!isLong || !f.defines))
	return signs{
		{n.rivals < fewRivals, strong, "few names are as like it"},
		{isLong, weak, "they share several words"},
		{present: isField, weight: -strong},
	}
}

// isPresented asks whether the manual offers the word to the reader, rather than merely using it.
func (e *examiner) isPresented(u *unknown, f fit) signs {
	inText := e.anyUse(u, func(at use) bool { return !at.example })
	hasEntry := e.anyUse(u, func(at use) bool { return at.defines })
	return signs{
		{inText, weak, "the text names it"},
		{hasEntry || e.manual.topics(u.word) > 1, weak, "it has an entry, or stands on other pages"},
		{f.called, weak, "it is called"},
		{present: !inText && !f.isOurs && (!f.member || !f.called), weight: -weak},
		{present: u.excuse == claim.ReadersOwn, weight: -weak},
	}
}

// isAmongOurs asks whether the source has the other names of the passage.
func (e *examiner) isAmongOurs(u *unknown, f fit) signs {
	members := e.members[f.receiver]
	unknown := members.count(func(name string) bool { return name != u.word && !e.Has(name) })
	known := members.count(func(name string) bool { return len(e.declared()[name]) > 0 })
	return signs{
		{f.strangers == 0, weak, "the source has all the names around"},
		{e.mostlyOurs, weak, "the source has nearly all of the page's"},
		{present: unknown > known, weight: -strong},
	}
}

// keepsTrace asks whether the declaring file has what a rename leaves behind.
func (e *examiner) keepsTrace(word string, d declared) signs {
	lost, _ := differingWords(word, d.Name)
	nearby := partsOf(source.Split(d.file.Lines(max(1, d.Line-linesBefore), d.Line+linesAfter)))
	hasOldName := strings.Contains(lettersOf(d.file.Path), lettersOf(word)) ||
		slices.ContainsFunc(e.spellings.Under(lettersOf(word)), d.file.HasWord)
	return signs{
		{hasOldName, strong, "the file has the old name in another form"},
		{hasPart(d.file, lost[0]), strong, "the file has the word " + lost[0]},
		{nearby[lost[0]], strong, "so has the declaration"},
	}
}

// isInUse asks whether the name is on offer, as what tests and examples use is.
func (e *examiner) isInUse(name string) sign {
	return sign{e.inUse.InCode(name), weak, "tests or examples use it"}
}
