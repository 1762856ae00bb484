package fragmentation

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
)

// listed bounds the files that a verdict names or draws one by one.
const listed = 20

// Judge implements [detect.Case].
func (c *cluster) Judge() detect.Verdict {
	host, merging := path.Base(c.host.Path), sortedFiles(c.merging())
	if isIndex(c.host) && dirOf(c.host) != "." {
		host = nameOf(c.host) + "/" + host
	}
	v := detect.Verdict{
		Rule:     satelliteFiles.Name,
		Category: "leave-as-is", Severity: detect.Low, Evidence: c.evidence(), Graph: c.edges[:min(len(c.edges), listed)],
		Summary:   fmt.Sprintf("%s has %d small files that nothing else uses, and the split is reasonable", host, len(c.satellites)),
		Rationale: fmt.Sprintf("It takes %d satellites with no reason to stay apart, or a pass-through chain, to make a merge worthwhile; this host has %d.", c.several, c.fragments()),
		Proposal:  "Leave the files as they are.",
	}
	if !c.actionable() {
		return v
	}
	v.Actionable, v.Category = true, "merge-into-one"
	v.Summary = fmt.Sprintf("%s is spread over %d tiny files that nothing else uses", host, len(merging))
	v.Rationale = "A reader must open every one of these files to follow one piece of logic, and no other code or test gains from the split."
	v.Proposal = fmt.Sprintf("Move %s into %s, which would have about %d lines of code.", c.names(merging, ", "), c.host.Path, c.lines)
	if kept := len(c.satellites) - len(merging); kept > 0 {
		v.Category = "merge-partial"
		v.Proposal += " Leave its other satellites as they are."
	}
	if len(c.chain) > 0 {
		last := len(c.chain) - 1
		v.Rule = passThroughChain.Name
		v.Summary = fmt.Sprintf("%s reaches %s through a chain of files that only pass calls on", host, path.Base(c.chain[last].Path))
		v.Proposal += fmt.Sprintf(" Drop the forwarding in %s.", c.names(c.chain[1:last], ", "))
	}
	return v
}

func (c *cluster) evidence() (evidence []string) {
	if len(c.chain) > 0 {
		evidence = append(evidence, "pass-through chain: "+c.names(c.chain, " -> "))
	}
	satellites := slices.Clone(c.satellites)
	slices.SortStableFunc(satellites, func(a, b satellite) int { return min(len(a.keep), 1) - min(len(b.keep), 1) })
	for _, s := range satellites[:min(len(satellites), listed)] {
		if s.keep != "" {
			evidence = append(evidence, fmt.Sprintf("%s stays: it %s", s.Path, s.keep))
			continue
		}
		lines := "lines"
		if summary.Of(s.File).Lines == 1 {
			lines = "line"
		}
		evidence = append(evidence, fmt.Sprintf("%s has %d %s of code, used only by %s", s.Path, summary.Of(s.File).Lines, lines, c.name(s.consumer)))
	}
	if more := len(satellites) - listed; more > 0 {
		evidence = append(evidence, fmt.Sprintf("and %d more", more))
	}
	return evidence
}

// name returns a file's path from the host's folder, if it lies there or below.
func (c *cluster) name(f *index.File) string { return strings.TrimPrefix(f.Path, dirOf(c.host)+"/") }

func (c *cluster) names(files []*index.File, separator string) string {
	var names []string
	for _, f := range files[:min(len(files), listed)] {
		names = append(names, c.name(f))
	}
	if more := len(files) - listed; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return strings.Join(names, separator)
}

// Brief implements [detect.Case].
func (c *cluster) Brief() detect.Brief {
	var brief detect.Brief
	var basis []string
	show := func(label string, f *index.File) {
		at := locate(f)
		at.EndLine = min(at.EndLine, at.StartLine+c.merged)
		text := f.Lines(at.StartLine, at.EndLine)
		brief.Exhibits = append(brief.Exhibits, detect.Exhibit{Label: label, At: at, Text: text})
		basis = append(basis, detect.Digest(append(strings.Fields(text), label)...))
	}
	show("host", c.host)
	for _, s := range c.satellites[:min(len(c.satellites), listed)] {
		if s.keep == "" {
			show("satellite", s.File)
		} else {
			show("satellite that "+s.keep, s.File)
		}
	}
	slices.Sort(basis)
	brief.Hash = detect.Digest(basis...)
	brief.Suspicion = min(10*c.fragments()+10*c.score(), 100)
	return brief
}
