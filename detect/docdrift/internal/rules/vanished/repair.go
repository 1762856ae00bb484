package vanished

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

// Repair gives each false name the replacement that the change shows, whichever rule found
// it and however unlike the two are. A name that the change deleted gets none: any other
// that a rule proposed was there before, and means something else.
func Repair(repo *claim.Repository, claims []claim.Judged) {
	for i := range claims {
		j := &claims[i]
		if j.Outcome == detect.False && (j.Fault.Category == claim.MissingSymbol || j.Fault.Category == claim.StaleExample || j.Fault.Category == claim.SignatureDrift) {
			changeOf(repo).repair(j.Fault, j.FalseText())
		}
	}
}

func (c *change) repair(fault *claim.Fault, text string) {
	name := strings.TrimLeft(text, "-$")
	old, respell := c.droppedAs(name)
	if old == "" || fault.Renamed {
		return
	}
	fault.New, fault.Sure = "", false
	h, ok := c.heirOf(old, fault.Proof)
	if !ok {
		if fault.Category == claim.MissingSymbol {
			fault.Proposal = ""
			fault.Proof = []claim.Proof{c.dropped[old].removal()}
		}
		return
	}
	fault.New = strings.TrimSuffix(text, name) + respell(h.name)
	fault.Sure, fault.Renamed, fault.Proposal = h.sure, h.sure, ""
	fault.Proof = []claim.Proof{
		{Path: h.file.Path, Line: h.line, Says: "has " + excerpt(h.file.Lines(h.line, h.line))},
		{Says: fmt.Sprintf("the change renamed %s to %s", old, h.name)},
	}
}

func (s site) removal() claim.Proof {
	return claim.Proof{Says: fmt.Sprintf("the change removed from %s: %s", s.file.Path, excerpt(s.file.Lines(s.line, s.line)))}
}

func excerpt(line string) string {
	const longest = 160
	line = strings.Join(strings.Fields(line), " ")
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}

// heirOf returns the one successor of a name. Of namesakes' successors, the one in a file that the proof cites.
func (c *change) heirOf(name string, proof []claim.Proof) (heir, bool) {
	heirs := c.heirs[name]
	disagree := func() bool { return slices.ContainsFunc(heirs, func(h heir) bool { return h.name != heirs[0].name }) }
	if disagree() && slices.ContainsFunc(heirs, func(h heir) bool { return h.sure }) {
		heirs = slices.DeleteFunc(slices.Clone(heirs), func(h heir) bool { return !h.sure })
	}
	if disagree() {
		heirs = slices.DeleteFunc(slices.Clone(heirs), func(h heir) bool {
			return !slices.ContainsFunc(proof, func(p claim.Proof) bool { return p.Path == h.file.Path })
		})
	}
	if len(heirs) == 0 || disagree() {
		return heir{}, false
	}
	return heirs[0], true
}

// droppedAs returns the dropped name that a page's name stands for, and the way to spell another as the page
// does. A parser makes the flag --max-age, and the variable APP_MAX_AGE, from the field MaxAge.
func (c *change) droppedAs(name string) (dropped string, respell func(string) string) {
	if _, ok := c.dropped[name]; ok {
		return name, func(other string) string { return other }
	}
	words := claim.Words(name)
	isVariable := name == strings.ToUpper(name)
	for start := range words {
		if found, ok := c.byWords[strings.Join(words[start:], " ")]; ok {
			return found, func(other string) string { return spellLike(name, slices.Concat(words[:start], claim.Words(other))) }
		}
		if !isVariable {
			break // only variables have a prefix
		}
	}
	return "", nil
}

// spellLike joins words in the convention of the model.
func spellLike(model string, words []string) string {
	switch {
	case model == strings.ToUpper(model):
		return strings.ToUpper(strings.Join(words, "_"))
	case strings.Contains(model, "_"):
		return strings.Join(words, "_")
	case model == strings.ToLower(model):
		return strings.Join(words, "-")
	}
	var joined strings.Builder
	for i, word := range words {
		if i > 0 || isCapitalised(model) {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		joined.WriteString(word)
	}
	return joined.String()
}
