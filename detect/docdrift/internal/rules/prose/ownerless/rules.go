// Package ownerless judges the names on a page for which no owner can be resolved. It
// needs only the lexer, and so serves every language.
//
// A code-like word that stands nowhere in the source is usually the reader's own, or
// another library's. It is taken for a fault only if one of our names is near it, and
// then the more evidence is asked for, the further away that name is.
package ownerless

import (
	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

var (
	otherForm = &detect.Reason{
		Name: "other-form",
		Doc:  "The source has the name in another convention, or as a getter or setter, so it may be derived from that.",
	}
	nothingNear = &detect.Reason{
		Name: "nothing-near",
		Doc:  "The name is nowhere in the source, but too little shows that one of the repository's was meant.",
	}
)

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{
		claim.NewRule(misspeltName, readSuspects, judgeSpelling),
		claim.NewRule(similarName, readSuspects, judgeSimilarity),
	}
}

var misspeltName = detect.Rule{
	Name:     "misspelt-name",
	Severity: detect.Medium,
	Summary:  "A name that is nowhere in the source is a misspelling of one that is.",
	Doc: "The name has several words, and stands in text, a heading, a table, a link label or an example of any language. " +
		"It differs from one in the source only in letter case. Or it is one letter from a name that is declared " +
		"or documented, and that letter leaves a part which is no word. " +
		"Such a broken word also counts in a comment, a string or a command. " +
		"Two swapped letters or a doubled one count even in a name that seems the reader's own. " +
		"In code, so do two swapped letters in one long word, a type's missing inner capital, and a doubled underscore in a call.\n\n" +
		"    Call `makeObsevable` in the constructor.\n\n" +
		"is false if the source has only makeObservable. It needs no owner, and so works where members are added at run time.",
}

var similarName = detect.Rule{
	Name:     "similar-name",
	Severity: detect.Low,
	Summary:  "A name that is nowhere in the source stands where a similar one fits, as after a rename.",
	Doc: "The name must not be another package's, a variable of an example or a placeholder. " +
		"The more the other name differs, the more is asked, and the evidence lists what was found.\n\n" +
		"A letter, a plural, an ending or the order of words: the page has the other name too, " +
		"or the names around are those of its file.\n\n" +
		"A whole word, as a writer's mistake: the text has the name in passing, in a section that otherwise has the other. " +
		"For a word more or less, it also suffices that the page imports the name from the repository, " +
		"or that one file declares the entries around it or its receiver's other members. " +
		"An added first word counts only after the owner, in an import or among such entries. " +
		"An example's call counts if the text of its section names the other method.\n\n" +
		"A whole word, after a rename: the other name is public and on no page, and most of five questions say yes. " +
		"Does the name stand among those of the declaring file? Are few names as like it? Does the manual offer it to the reader? " +
		"Does the source have the passage's other names? Does the file still have the word that was replaced?\n\n" +
		"    - `SetReadTimeout`\n    - `SetWriteTimeout`\n    - `SetIdleTimeout`\n\n" +
		"is false if one file declares the first two and SetIdleDeadline.",
	Abstains: []*detect.Reason{claim.ReadersOwn, claim.OtherPackage, claim.StandIn, otherForm, nothingNear},
}
