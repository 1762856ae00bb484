package docdrift

import (
	"cmp"
	"path"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

// maxSpan is how many lines a finding may cover.
const maxSpan = 5

// proved is the case of a claim that a rule has shown to be false.
type proved struct{ *claim.Judged }

func claimOf(j *claim.Judged) detect.Claim {
	c := detect.Claim{
		At:   detect.Location{Path: j.Page.Path, StartLine: j.Line, EndLine: j.Line},
		Text: j.Text, Rule: j.Rule.Name, Outcome: j.Outcome, Reason: j.Reason,
	}
	if j.Column > 0 {
		c.At.StartColumn, c.At.EndColumn = j.Column, j.Column+len(j.Text)
	}
	if j.Fault != nil {
		c.Key = keyOf(j)
	}
	if j.About.Path != "" {
		line := max(1, j.About.Line)
		c.Declaration = &detect.Location{Path: j.About.Path, StartLine: line, EndLine: line}
	}
	return c
}

// symbolOf returns the heading over the claim, or the owner of its doc comment.
func symbolOf(j *claim.Judged) string {
	doc := j.Page.Document()
	if j.Page.Content != nil {
		return doc.PartAt(j.Line).Name
	}
	if trail := doc.Trail(j.Line); len(trail) > 0 {
		return trail[0].Plain()
	}
	return ""
}

func locate(j *claim.Judged) detect.Location {
	at := detect.Location{Path: j.Page.Path, StartLine: j.Line, EndLine: min(max(j.Line, j.Fault.EndLine), j.Line+maxSpan-1), Symbol: symbolOf(j)}
	if cell := j.Page.Document().PartAt(j.Line).Name; cell != "" && j.Page.Content == nil {
		at.Symbol = strings.TrimSuffix(cell+": "+at.Symbol, ": ")
	}
	if columns := columnsOf(j); len(columns) > 0 && at.EndLine == at.StartLine {
		at.StartColumn, at.EndColumn = columns[0], columns[0]+len(j.FalseText())
	}
	return at
}

// what is the fault in words that survive reformatting.
func what(j *claim.Judged) string { return string(j.Fault.Category) + " " + j.Fault.Subject }

func keyOf(j *claim.Judged) string { return detect.Digest(j.Page.Path, symbolOf(j), what(j)) }

func seedOf(j *claim.Judged) detect.Seed {
	line := strings.Join(strings.Fields(j.Page.File.Lines(j.Line, j.Line)), " ")
	seed := detect.Seed{
		Key:       keyOf(j),
		Marks:     []string{what(j) + line, what(j) + j.Page.Path, what(j) + path.Base(j.Page.Path) + symbolOf(j)},
		Quote:     j.FalseText(),
		Locations: []detect.Location{locate(j)},
		Review:    detect.Proved,
		Case:      proved{j},
	}
	if j.Fault.Category == claim.DefaultDrift {
		// Accepting one wrong value does not accept the next.
		seed.Parts = []string{j.FalseText() + " " + j.Fault.New}
	}
	return seed
}

// nameOf returns the false text without the dashes of a flag, which rules take or leave.
func nameOf(j *claim.Judged) string { return strings.TrimLeft(j.FalseText(), "-") }

func (p proved) Brief() detect.Brief { return detect.Brief{} }

func (p proved) Judge() detect.Verdict {
	f := p.Fault
	v := detect.Verdict{
		Category: string(f.Category), Rule: p.Rule.Name, Actionable: true, Severity: severityOf(p.Judged),
		Summary: f.Summary, Fix: fixOf(p.Judged),
	}
	rationale, remedy := explain(f.Category)
	switch {
	case f.New != "" && (v.Fix != nil || f.Category == claim.DefaultDrift || f.Category == claim.SignatureDrift):
		remedy = "Write " + f.New + "."
	case f.New != "":
		remedy = "Write " + f.New + ", if that is what was meant."
	}
	if f.Doubtful && v.Severity == detect.Low {
		rationale += " The finding is low, as the repository may supply this in a way that audit does not follow."
	}
	v.Rationale, v.Proposal = rationale, cmp.Or(f.Proposal, remedy)
	for _, proof := range f.Proof {
		v.Evidence = append(v.Evidence, proof.String())
		if proof.Line > 0 {
			v.Related = append(v.Related, detect.Location{Path: proof.Path, StartLine: proof.Line, EndLine: proof.Line})
		}
	}
	return v
}

// explain returns why a fault of the category matters, and what to do if no replacement is known.
func explain(category claim.Category) (rationale, remedy string) {
	switch category {
	case claim.MissingSymbol:
		return "A reader who uses this name will find that it does not exist.", "Name what replaced it, or remove the passage."
	case claim.StaleExample:
		return "A reader who copies this example will find that it does not work.", "Rewrite the example against the declaration."
	case claim.SignatureDrift:
		return "Code written from this description does not fit the declaration.", "Make it match the declaration."
	case claim.DefaultDrift:
		return "A reader who relies on this value gets another.", "State the value that the code has."
	case claim.Undocumented:
		return "A reader takes this list for complete, and will not learn of what it lacks.", "Add what is missing."
	}
	return "A reader who follows this link does not reach what it names.", "Point the link at its new target, or remove it."
}
