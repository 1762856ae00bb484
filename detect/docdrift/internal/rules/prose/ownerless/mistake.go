package ownerless

import (
	"slices"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
)

const (
	// maxStrangers is how many neighbours may be unknown too, before the passage is about other code.
	maxStrangers = 2
	// manyMembers is the number of a receiver's members from one file that all but resolves it.
	manyMembers = 4
	// manyWords is the number of words that two names do not share by chance.
	manyWords = 3
	// fewMentions is how often a writer may repeat a mistake before the word is rather a term of the page's.
	fewMentions = 2
)

// mayBeMistake reports whether a writer may have put the word for the name, wherever they stand.
func (e *examiner) mayBeMistake(u *unknown, n near) bool {
	own, other := differingWords(u.word, n.name)
	switch {
	case u.excuse == claim.ReadersOwn:
		return n.difference.isSlight() && len(u.places) == 1 && e.manual.topics(u.word) == 1
	case u.excuse != nil && u.excuse != otherForm:
		return false
	case slices.Contains(own, "not"), slices.Contains(other, "not"):
		return false // it is the opposite
	case n.difference > shortWord:
		// The like of a name that we only use is its owner's too, as is HTMLFormElement.
		return len(e.declared()[n.name]) > 0
	}
	return len(e.declared()[n.name]) > 0 || product.WordsOf(e.index).Has(n.name) || e.misnamesExample(u, n)
}

// misnamesExample reports whether text once has another form of a type that the page's example declares.
func (e *examiner) misnamesExample(u *unknown, n near) bool {
	isOnceInText := len(u.places) == 1 && !e.uses[u.places[0]].example && e.manual.topics(u.word) == 1
	return n.difference == wordForm && isCapitalised(u.word) && isOnceInText && e.view.Declares(n.name)
}

// showMistake returns what shows that the writer meant the name, or nil. The greater the
// difference, the more is asked of the place.
func (e *examiner) showMistake(u *unknown, n near, f fit) signs {
	switch {
	case u.excuse == claim.ReadersOwn && !e.setsField(n, f):
		return nil
	case f.isLoose(), f.lacksReceiver():
		return nil
	case u.excuse == otherForm && !e.isSpelledAsInSource(n, f):
		return nil
	}
	var shown signs
	if n.difference.isSlight() {
		shown = e.showSlightMistake(u, n, f)
	} else {
		shown = e.showWrongWord(u, n, f)
	}
	if shown.weight() == 0 {
		return nil
	}
	// A mistake is preferred to a rename, and a slight one to a whole word.
	closeness := 2*renameThreshold + int(otherWord-n.difference)
	return append(signs{{true, closeness, n.difference.String()}}, shown...)
}

// setsField reports whether an example gives the word a value that it never reads, in a section about a field of ours.
func (e *examiner) setsField(n near, f fit) bool {
	isField := f.declared.Kind == value && f.declared.Member
	return isField && f.key && f.siblings >= several && !variablesOf(e.page)[f.Text] && e.section(f.at).has(n.name)
}

// isSpelledAsInSource reports whether the page writes names as the source does, so that it derives none from another form.
func (e *examiner) isSpelledAsInSource(n near, f fit) bool {
	if e.manual.has(n.name) {
		return n.difference.isSlight() && e.isOnPage(n.name)
	}
	return f.entries >= several
}

// showSlightMistake asks only that the page be about the name, or about its file.
func (e *examiner) showSlightMistake(u *unknown, n near, f fit) signs {
	isOnPage := e.isOnPage(n.name)
	// Nobody names a type of their own with the very words of one that they use.
	isSwappedType := n.difference == wordOrder && isOnPage && f.declared.Kind == typeName
	isData := f.mayBeData() && u.excuse != claim.ReadersOwn // which has been shown to set a field
	switch {
	case f.strangers > maxStrangers && !isSwappedType && !f.isOurs:
		return nil
	case e.manual.topics(u.word) > 1 && (!isOnPage || e.manual.topics(u.word) > fewMentions):
		return nil // a mistake is seldom made on many pages
	case isData && (n.difference == plural || !isOnPage && f.siblings <= several || e.isGivenAsString(u.word)):
		return nil
	case (n.difference == wordForm || n.difference == letter) && f.hasUnrelatedReceiver():
		return nil // any object may have such a member
	case n.difference == wordOrder && !f.called && !isCapitalised(u.word) && len(claim.Words(u.word)) < manyWords:
		return nil // text makes labels of two words in either order
	case n.difference == plural && e.isInflected(u, n, f):
		return nil
	}
	return append(f.ties(), signs{
		{isOnPage, 1, "the page has both"},
		{f.siblings >= several, 1, amongNames},
		{f.called && f.isNamedLikeFile(), 1, receiverOfFile},
	}...)
}

// isInflected reports whether text uses a name as a noun: for several of the thing, or for one item of a field.
func (e *examiner) isInflected(u *unknown, n near, f fit) bool {
	if e.anyUse(u, func(at use) bool { return at.example || at.called || at.member || at.key }) {
		return false
	}
	if len(u.word) > len(n.name) {
		own, _ := differingWords(u.word, n.name)
		return endsWithWord(u.word, own[0]) && !f.defines
	}
	return !isCapitalised(u.word) && len(u.places) > 1 && e.isOnPage(n.name)
}

// showWrongWord asks that the place be the name's, or that the section use the name and err once.
func (e *examiner) showWrongWord(u *unknown, n near, f fit) signs {
	if f.strangers > maxStrangers && !f.isOurs || f.mayBeData() || e.isBeside(f.use, n.name) {
		return nil
	}
	if n.difference == firstWord {
		// A word before a name makes another thing of it, such as a subclass, so only its owner can show a mistake.
		return signs{{e.isOwnersName(u, n, f), 1, takenFromUs}, {e.isOnlyEntry(u, n, f), 1, amongEntries}}
	}
	shown := signs{
		{e.isLoneMention(u, n, f), 1, "the page has the one, and the other stands nowhere else"},
		{e.isLoneCall(u, n, f), 1, "the text names the one, and its example calls the other"},
	}
	switch n.difference {
	case innerWord:
		isNear := f.siblings >= several || e.isOnPage(n.name)
		isLong := sharedWords(u.word, n.name) >= manyWords
		return slices.Concat(shown, f.ties(), signs{{isNear && isLong && !f.isSketch(), 1, "the page is about its file"}})
	case lastWord: // which may make another thing of a name, such as its options
		isLonger := len(u.word) > len(n.name)
		isEntry := isLonger && f.entries >= several && !e.manual.has(n.name)
		return append(shown, sign{isEntry, 1, amongEntries}, sign{e.isOwnersName(u, n, f), 1, takenFromUs})
	}
	return append(shown, sign{f.members >= manyMembers && sharedWords(u.word, n.name) >= manyWords, 1, amongMembers})
}

// isOwnersName reports whether the word is taken from the very owner of the name, which has no other like it.
func (e *examiner) isOwnersName(u *unknown, n near, f fit) bool {
	if !f.isOurs || n.rivals > 0 || e.isOnPage(n.name) && e.view.Ours(n.name) {
		return false
	}
	if e.view.Ours(u.word) {
		return !f.declared.Member && f.declared.Kind != value
	}
	return f.member && areLong(u.word, n.name) && (!f.called || f.declared.Kind == function)
}

// isOnlyEntry reports whether the word is the entry of a function among those of its file, and the name has none.
func (e *examiner) isOnlyEntry(u *unknown, n near, f fit) bool {
	hasEntry := slices.ContainsFunc(e.entries, func(at int) bool { return e.uses[at].Text == n.name })
	isFunction := f.called && f.declared.Kind == function
	return isFunction && f.entries >= several && f.strangers == 0 && n.rivals == 0 && !hasEntry && e.manual.topics(u.word) == 1
}

// isLoneCall reports whether the text of a section names a method, and its example calls the word instead.
func (e *examiner) isLoneCall(u *unknown, n near, f fit) bool {
	switch {
	case !f.example, !f.member, !f.called, f.declared.Kind != function, !areLong(u.word, n.name):
		return false
	case len(u.places) > 1, e.manual.topics(u.word) > 1, f.strangers > 0:
		return false
	}
	section := e.section(f.at)
	isCalled := slices.ContainsFunc(section, func(other use) bool { return other.example && other.Text == n.name })
	return section.has(n.name) && !isCalled
}

const (
	takenFromUs    = "the page takes it from the repository"
	amongEntries   = "its file declares the entries around"
	receiverOfFile = "its receiver goes with the file"
	amongNames     = "its file declares the names around"
	amongMembers   = "its file declares the receiver's other members"
)

// ties are the signs that the place is one for the file's names, and no others.
func (f fit) ties() signs {
	return signs{
		{f.isOurs, 1, takenFromUs},
		{f.entries >= several, 1, amongEntries},
		// The fields that an example reads are often those of the reader's model, and any builder has a host and a port.
		{f.members >= several && (!f.example || f.called && f.siblings > 0), 1, amongMembers},
	}
}

// isSketch reports whether the word stands bare in an example, whose writer may have made it up.
func (f fit) isSketch() bool { return f.example && !f.member && !f.isOurs }

// isLoneMention reports whether text has the word in passing, in a section that otherwise has the name.
func (e *examiner) isLoneMention(u *unknown, n near, f fit) bool {
	allowed := fewMentions
	if n.difference == otherWord || n.difference == shortWord {
		allowed = 1
	}
	switch {
	case len(u.places) > allowed, e.manual.topics(u.word) > 1, f.strangers > 1, n.rivals > 0:
		return false
	case e.anyUse(u, func(at use) bool { return at.example || at.unmarked && !at.defines }):
		return false
	case n.difference == lastWord && len(u.word) > len(n.name):
		return false
	}
	// The rest of the page will do for a long name among its file's others.
	isDistinct := len(u.places) == 1 && f.siblings >= several && areLong(u.word, n.name) && e.isOnPage(n.name)
	return (isDistinct || e.section(f.at).has(n.name)) && !e.isGivenAsString(u.word)
}
