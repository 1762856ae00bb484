package docdrift

import (
	"cmp"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

// maxSpan is how many lines a finding may cover.
const maxSpan = 5

// proved is the case of a claim that a check has shown to be false.
type proved struct {
	claim.Fault
	rule *claim.Rule
}

func claimOf(j claim.Judged) detect.Claim {
	c := detect.Claim{
		At:   detect.Location{Path: j.Page.Path, StartLine: j.Line, EndLine: j.Line},
		Text: j.Text, Rule: j.Rule.Name, Outcome: j.Outcome, Reason: j.Reason,
	}
	if j.Column > 0 {
		c.At.StartColumn, c.At.EndColumn = j.Column, j.Column+len(j.Text)
	}
	if j.Fault != nil {
		c.Key = seedOf(j).Key
	}
	if j.About.Path != "" {
		c.Declaration = &detect.Location{Path: j.About.Path, StartLine: max(1, j.About.Line), EndLine: max(1, j.About.Line)}
	}
	return c
}

func seedOf(j claim.Judged) detect.Seed {
	f := *j.Fault
	at := detect.Location{Path: f.Page.Path, StartLine: f.Line, EndLine: min(max(f.Line, f.EndLine), f.Line+maxSpan-1)}
	if trail := f.Page.Document().Trail(f.Line); len(trail) > 0 {
		at.Symbol = trail[0].Plain()
	}
	what := string(f.Category) + " " + f.Subject
	line := strings.Join(strings.Fields(f.Page.File.Lines(f.Line, f.Line)), " ")
	return detect.Seed{
		Key:       detect.Digest(at.Path, at.Symbol, what),
		Marks:     []string{what + line, what + at.Path, what + path.Base(at.Path) + at.Symbol},
		Locations: []detect.Location{at},
		Review:    detect.Proved,
		Case:      proved{f, j.Rule},
	}
}

func (p proved) Brief() detect.Brief { return detect.Brief{} }

func (p proved) Judge() detect.Verdict {
	v := detect.Verdict{Category: string(p.Category), Rule: p.rule.Name, Actionable: true, Summary: p.Summary, Proposal: p.Proposal, Fix: p.fix()}
	var otherwise string
	switch v.Severity = detect.Medium; p.Category {
	case claim.MissingSymbol:
		v.Severity, v.Rationale, otherwise = detect.High, "A reader who uses this name will find that it does not exist.", "Name what replaced it, or remove the passage."
	case claim.StaleExample:
		v.Severity, v.Rationale, otherwise = detect.High, "A reader who copies this example will find that it does not work.", "Rewrite the example against the declaration."
	case claim.SignatureDrift:
		v.Rationale, otherwise = "Code written from this description does not fit the declaration.", "Make it match the declaration."
	case claim.DefaultDrift:
		v.Rationale, otherwise = "A reader who relies on this value gets another.", "State the value that the code has."
	case claim.BrokenLink:
		v.Rationale, otherwise = "A reader who follows this link does not reach what it names.", "Point the link at its new target, or remove it."
	}
	if p.rule.Doc != "" {
		v.Severity = cmp.Or(p.Severity, p.rule.Severity)
	}
	if p.New != "" {
		otherwise = "Write " + p.New + "."
	}
	v.Proposal = cmp.Or(v.Proposal, otherwise)
	for _, proof := range p.Proof {
		v.Evidence = append(v.Evidence, proof.String())
		if proof.Line > 0 {
			v.Related = append(v.Related, detect.Location{Path: proof.Path, StartLine: proof.Line, EndLine: proof.Line})
		}
	}
	return v
}

// fix replaces the false text if it is sure what to put, and where.
func (p proved) fix() []detect.Edit {
	if !p.Sure || p.Old == "" || p.New == "" {
		return nil
	}
	line := p.Page.File.Lines(p.Line, p.Line)
	columns := wholeWords(line, p.Old)
	// Of several, those that follow a dot or open a link's target are the claim.
	var marked []int
	for _, column := range columns {
		if before := line[:column]; strings.HasSuffix(before, ".") || strings.HasSuffix(before, "](") {
			marked = append(marked, column)
		}
	}
	if len(columns) > 1 {
		columns = marked
	}
	if len(columns) != 1 {
		return nil
	}
	return []detect.Edit{{Path: p.Page.Path, Line: p.Line, Column: columns[0] + 1, Old: p.Old, New: p.New}}
}

// wholeWords returns the offsets at which word stands in text and is not part of a longer one.
func wholeWords(text, word string) []int {
	inWord := func(r rune, _ int) bool {
		return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	}
	var offsets []int
	for from := 0; word != "" && strings.Contains(text[from:], word); from += len(word) {
		from += strings.Index(text[from:], word)
		joinsLeft := inWord(utf8.DecodeLastRuneInString(text[:from])) && inWord(utf8.DecodeRuneInString(word))
		joinsRight := inWord(utf8.DecodeRuneInString(text[from+len(word):])) && inWord(utf8.DecodeLastRuneInString(word))
		if !joinsLeft && !joinsRight {
			offsets = append(offsets, from)
		}
	}
	return offsets
}
