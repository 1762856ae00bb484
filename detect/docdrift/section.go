package docdrift

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/prose"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang"
)

// Bounds on what a model is shown beside one section.
const (
	maxSymbols       = 16
	maxDocBytes      = 400
	maxBodyLines     = 25
	maxBodies        = 3
	maxMembers       = 30
	maxArtifactBytes = 16 << 10
)

var sectionRule = detect.Rule{
	Name: "model-judged-section", Severity: detect.High,
	Summary: "A model finds that a passage describes other behaviour than the code has.",
	Doc:     "It runs with `--llm`. The model gets a passage and the code that it names, and must quote both.",
}

// section is the case of an H1 or H2 section, against which rules have nothing.
type section struct {
	document.Section
	index *index.Index
	page  *claim.Page
}

func sectionSeeds(x *index.Index, page *claim.Page) []detect.Seed {
	var seeds []detect.Seed
	for _, s := range page.Document().Sections(2) {
		if s.Heading != nil && len(s.Blocks) == 1 {
			continue
		}
		var words []string
		for _, b := range s.Blocks[min(1, len(s.Blocks)-1):] {
			words = append(words, b.Text)
		}
		seeds = append(seeds, detect.Seed{
			Key:       detect.Digest("section", page.Path, s.Title()),
			Marks:     []string{detect.Digest(words...)},
			Locations: []detect.Location{{Path: page.Path, StartLine: s.Line, EndLine: s.EndLine, Symbol: s.Title()}},
			Review:    detect.ModelOnly,
			Case:      section{s, x, page},
		})
	}
	return seeds
}

func (section) Judge() detect.Verdict { return detect.Verdict{Rule: sectionRule.Name} }

// Brief is empty if the section has nothing to be compared with.
func (s section) Brief() detect.Brief {
	named := prose.Named(s.index, s.page, s.Blocks)
	if len(named)+len(s.page.Artifacts) == 0 {
		return detect.Brief{}
	}
	at := detect.Location{Path: s.page.Path, StartLine: s.Line, EndLine: s.EndLine, Symbol: s.Title()}
	text := s.page.File.Lines(s.Line, s.EndLine)
	brief := detect.Brief{Exhibits: []detect.Exhibit{{Label: "section", At: at, Text: text}}}
	for i, symbol := range named[:min(len(named), maxSymbols)] {
		brief.Exhibits = append(brief.Exhibits, s.declaration(symbol, i < maxBodies))
	}
	for _, name := range s.page.Artifacts {
		if f := s.index.File(name); f != nil {
			brief.Exhibits = append(brief.Exhibits, detect.Exhibit{
				Label: "artifact", At: detect.Location{Path: name, StartLine: 1, EndLine: f.LineCount()}, Text: clip(string(f.Text()), maxArtifactBytes),
			})
			brief.Hash += f.ID() // the part that was cut off can be looked up
		}
	}
	if s.page.Note != "" {
		brief.Exhibits = append(brief.Exhibits, detect.Exhibit{Label: "maintainers' note", Text: s.page.Note})
	}
	parts := []string{brief.Hash}
	for _, exhibit := range brief.Exhibits {
		parts = append(parts, strings.Join(strings.Fields(exhibit.Text), " "))
	}
	brief.Hash = detect.Digest(parts...)
	brief.Suspicion = min(90, 20+4*len(named)+10*strings.Count(strings.ToLower(text), "default"))
	return brief
}

// declaration quotes a symbol. Behaviour is in bodies, so a short one is shown whole if asked for.
func (s section) declaration(symbol *lang.Symbol, body bool) detect.Exhibit {
	at := detect.Location{Path: symbol.Path, StartLine: symbol.Line, EndLine: max(symbol.Line, symbol.EndLine), Symbol: symbol.Name}
	lines := []string{clip(symbol.Doc, maxDocBytes), symbol.Signature}
	if f := s.index.File(symbol.Path); body && f != nil && at.EndLine-at.StartLine < maxBodyLines {
		lines[1] = f.Lines(at.StartLine, at.EndLine)
	} else {
		if !strings.Contains(symbol.Signature, symbol.Value) {
			lines[1] += " = " + clip(symbol.Value, maxDocBytes)
		}
		for _, m := range symbol.Members[:min(len(symbol.Members), maxMembers)] {
			if m.Public {
				lines = append(lines, "  "+m.Signature)
			}
		}
	}
	return detect.Exhibit{Label: "declaration", At: at, Text: strings.Join(slices.DeleteFunc(lines, func(l string) bool { return l == "" }), "\n")}
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + " [cut]"
}
