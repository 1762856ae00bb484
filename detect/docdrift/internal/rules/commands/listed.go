package commands

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang/cli"
)

func listedFlagRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "listed-flag", Severity: detect.Medium,
		Summary: "A table, list or quoted help text of a program's flags has one that the program does not take.",
		Doc: "A list is about the program that declares two thirds of its flags. " +
			"An item such as \"`--region`: where to go\" then claims that the program has `--region` too.",
		Abstains: []*detect.Reason{
			claim.OpenOwner, claim.OtherPackage, claim.ReadersOwn, claim.StandIn, claim.StillSpelled, product.OtherEdition,
		},
	}, mentionsOf, func(page *claim.Page, m mention) claim.Ruling {
		s := subjectOf(page)
		if !s.owns[m.list] {
			return claim.NotOne()
		}
		return s.judge(page, m).Guessing("flags of " + s.name)
	})
}

func proseFlagRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "prose-flag", Severity: detect.Medium,
		Summary: "Running text names a flag that is nearly, but not quite, one of the program's.",
		Doc: "A flag in a sentence may be any program's, so its absence proves nothing. It is reported if it is a " +
			"misspelling, as `--timeouts` is of `--timeout`, if it is paired with a short flag whose long name is " +
			"another, as in \"`-I` (or `--ignore`)\", or if the change removes it. One that only resembles a flag of the program " +
			"is low, and its name must be nowhere in the code, unless it only adds an ending, as `--reloader` does to `--reload`. " +
			"It must share two words or a stem with that flag, in a passage that does not name both, on a page that has a real flag. " +
			"Half of the other flags in the section must be the program's, unless the misspelling leaves a word that is none.",
		Abstains: []*detect.Reason{
			claim.UnknownOwner, claim.OpenOwner, claim.OtherPackage, claim.ReadersOwn, claim.StandIn, claim.StillSpelled,
			product.OtherEdition,
		},
	}, mentionsOf, judgeProseFlag)
}

// judge rules on a mention as if it were meant for the subject.
func (s subject) judge(page *claim.Page, m mention) claim.Ruling {
	ruling := judgeFlag(page, s.program, s.name, m.Claim)
	if ruling.Outcome != detect.False {
		return ruling
	}
	for _, p := range s.rivals {
		if declared := p.declarationsOf(m.Text); len(declared) > 0 {
			return claim.Holds(declared[0].path, declared[0].Line)
		}
	}
	if paired, ok := s.pairedFlag(m); ok {
		ruling.Fault.Sure = ruling.Fault.Sure && ruling.Fault.New == paired.longName()
		ruling.Fault.New, ruling.Fault.Proof, ruling.Fault.Proposal = paired.longName(), []claim.Proof{paired.proof()}, ""
		return ruling
	}
	switch {
	case s.program.mentions(m.Text):
		return claim.Abstain(claim.StillSpelled)
	case s.mayBeAnothers(page, m), s.isAmongStrangers(page, m) && !wasFlag(page, s.program, s.name, m.Text):
		return claim.Abstain(claim.OtherPackage)
	}
	return ruling
}

// pairedFlag returns the flag that the mention's short name stands for, if the long names have something in common.
func (s subject) pairedFlag(m mention) (flag, bool) {
	for _, f := range s.program.flags[m.short] {
		if _, likeness := claim.Nearest(m.Text, f.Names); likeness != claim.Unlike && isLong(f.longName()) {
			return f, true
		}
	}
	return flag{}, false
}

// mayBeAnothers reports whether the docs give the flag to another program, or the passage
// or its heading names a program that they run and that is not the repository's.
func (s subject) mayBeAnothers(page *claim.Page, m mention) bool {
	inOwnList := s.owns[m.list]
	if usageOf(page.Repository).givesToOthers(page, m.Text) && (!inOwnList || usageOn(page).givesToOthers(page, m.Text)) {
		return true
	}
	if isLinkedElsewhere(page, m.Text) {
		return true
	}
	if inOwnList && m.list != inItems || s.isGarbled(page, m) {
		return false
	}
	passage := ""
	if m.list == inProse {
		passage = strings.ReplaceAll(m.sentence(), m.Text, "") // whereas what describes an option may name anything
	}
	if trail := page.Document().Trail(m.Line); len(trail) > 0 {
		passage += " " + trail[0].Text
	}
	run := usageOf(page.Repository).given
	for word := range source.Split(strings.ToLower(passage)) {
		if run[word] != nil && catalogOf(page.Index).named(word) == nil && !s.isBesideKnown(m) {
			return true
		}
	}
	return false
}

// isGarbled reports whether the mention misspells a flag of the program in a way that no other program would spell one.
func (s subject) isGarbled(page *claim.Page, m mention) bool {
	_, garbled := product.Garbled(page, m.Text, s.program.flagsLike(m.Text))
	return garbled
}

// sectionAgrees reports whether the program has half of the other flags in the mention's section, if there are any.
func (s subject) sectionAgrees(page *claim.Page, m mention) bool {
	start, others := sectionStart(page, m.Line), map[string]bool{}
	add := func(other claim.Claim) {
		if other.Text != m.Text && other.Line >= start && sectionStart(page, other.Line) == start {
			others[other.Text] = true
		}
	}
	for _, other := range mentionsOf(page) {
		add(other.Claim)
	}
	for _, other := range givenFlags(page) {
		if len(s.program.parse(other.Text)) > 0 { // any other is judged on its command line
			add(other.Claim)
		}
	}
	return s.program.knowsHalf(others)
}

// isAmongStrangers reports whether the mention's section lists several flags, and the program has
// none of them. They are then those of a library or a plugin, whatever the rest of the page lists.
func (s subject) isAmongStrangers(page *claim.Page, m mention) bool {
	if m.list == inProse {
		return false
	}
	start, strangers := sectionStart(page, m.Line), 0
	for _, other := range mentionsOf(page) {
		if other.list != m.list || other.Line < start || other.first == m.first {
			continue
		}
		if sectionStart(page, other.Line) != start {
			break
		}
		if len(s.program.parse(other.Text)) > 0 {
			return false
		}
		strangers++
	}
	return strangers > 0
}

// isLinkedElsewhere reports whether the page makes the flag a link to another site.
func isLinkedElsewhere(page *claim.Page, flag string) bool {
	for text := range product.Texts(page.Document().Blocks) {
		if slices.ContainsFunc(text.Spans, func(s document.Span) bool { return s.Linked && s.Text == flag }) {
			return true
		}
	}
	return false
}

func (m mention) sentence() string {
	for sentence := range strings.SplitSeq(strings.ReplaceAll(m.text, "\n", " "), ". ") {
		if strings.Contains(sentence, m.Text) {
			return sentence
		}
	}
	return ""
}

// isBesideKnown reports whether the mention's sentence names a flag that the program has.
func (s subject) isBesideKnown(m mention) bool {
	return slices.ContainsFunc(strings.Split(m.sentence(), "`"), func(part string) bool {
		return strings.HasPrefix(part, "-") && s.program.declares(part)
	})
}

func judgeProseFlag(page *claim.Page, m mention) claim.Ruling {
	s := subjectOf(page)
	if s.owns[m.list] {
		return claim.NotOne()
	}
	if s.program == nil {
		return claim.Abstain(claim.UnknownOwner)
	}
	ruling := s.judge(page, m)
	if ruling.Outcome != detect.False {
		return ruling
	}
	_, paired := s.pairedFlag(m)
	_, misspelt := s.program.misspelt(page, m.Text)
	switch {
	case !isLong(m.Text) && !s.program.has(cli.OneDash):
		return claim.Abstain(claim.UnknownOwner)
	case wasFlag(page, s.program, s.name, m.Text), s.isGarbled(page, m):
		return ruling
	case !s.sectionAgrees(page, m):
		return claim.Abstain(claim.UnknownOwner)
	case paired || misspelt:
		return ruling
	case product.WordsOf(page.Index).HasInAnyCase(bare(m.Text)) && !isInflection(m.Text, ruling.Fault.New):
		return claim.Abstain(claim.StillSpelled)
	}
	meant, ok := s.likelyMeant(page, m, ruling.Fault.New)
	if !ok {
		return claim.Abstain(claim.UnknownOwner)
	}
	absence := s.program.absence(s.name, m.Text)
	absence.Known = []string{meant}
	return claim.False(product.Likely(page, absence.Fault()))
}

// likelyMeant returns the flag that a mention stands for, although it is no misspelling of it.
func (s subject) likelyMeant(page *claim.Page, m mention, nearest string) (string, bool) {
	const minWords = 3 // a name of two that differs by a word shares only one
	isAboutProgram := s.isBesideKnown(m) || product.PageHas(page, s.name)
	if !isAboutProgram || !s.program.isShownOn(page) && !isInflection(m.Text, nearest) {
		return "", false
	}
	meant, found := nearest, resembles(m.Text, nearest)
	if !found && len(claim.Words(m.Text)) >= minWords {
		meant, found = s.program.successorOf(page, m.Text)
	}
	// An author who writes both names in one passage means two things.
	isContrast := func(other mention) bool { return other.first == m.first && other.Text == meant }
	return meant, found && !slices.ContainsFunc(mentionsOf(page), isContrast)
}

// isInflection reports whether a flag of one word is another with an ending. Code that has
// a flag --reload is bound to have a reloader, so the word is no sign of a second flag.
func isInflection(flag, of string) bool {
	return isLong(of) && len(claim.Words(flag)) == 1 && strings.HasPrefix(flag, of)
}

// resembles reports whether a flag is more like the program's nearest than chance would have it.
func resembles(flag, nearest string) bool {
	if nearest == "" {
		return false
	}
	words, nearestWords := claim.Words(flag), claim.Words(nearest)
	if !strings.HasPrefix(bare(flag), nearestWords[0]) && !strings.HasPrefix(bare(nearest), words[0]) {
		return false // a renamed flag mostly keeps its start, whereas another program's shares any words
	}
	// One common word, or a longer name that starts with a whole flag's, is chance.
	common := len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "no" || !slices.Contains(nearestWords, w) }))
	sameStem := len(words) == len(nearestWords) && (strings.HasPrefix(flag, nearest) || strings.HasPrefix(nearest, flag))
	return common >= 2 || sameStem
}
