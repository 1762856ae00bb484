package docdrift

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/evidence"
	"audit/internal/document"
)

// Bounds on one request, in bytes.
const (
	maxPassage   = 1400 // beyond which a section is cut between its blocks, or a table between its rows
	maxBlock     = 4000 // beyond which a block is cut between its lines
	baseCode     = 2900 // to which the passage's own length is added, as a longer one claims more
	maxCode      = 4300
	maxDiff      = 3000
	maxArtifact  = 16 << 10
	maxSuspicion = 90
)

var sectionRule = detect.Rule{
	Name: "model-judged-section", Severity: detect.High,
	Summary: "A model finds that a passage describes other behaviour than the code has.",
	Doc:     "It runs with `--llm`. The model gets a passage and the code behind it, and must quote both.",
}

// passage is the case of a section, or of part of a long one. Rules have nothing against it.
type passage struct {
	page   *claim.Page
	claims []detect.Claim // of all pages
	blocks []document.Block
	at     detect.Location
	header int // the line of the table's header, if the passage starts below that
	brief  func() detect.Brief
}

func sectionSeeds(page *claim.Page, claims []detect.Claim) []detect.Seed {
	const deepestHeading = 6
	var seeds []detect.Seed
	for _, s := range page.Document().Sections(deepestHeading) {
		if s.Heading != nil && len(s.Blocks) == 1 {
			continue
		}
		for i, blocks := range divide(s.Blocks) {
			first, last := &blocks[0], &blocks[len(blocks)-1]
			p := &passage{page: page, claims: claims, blocks: blocks}
			p.at = detect.Location{Path: page.Path, StartLine: first.Line, EndLine: last.EndLine, Symbol: s.Title()}
			if len(first.Rows) > 0 && first.Rows[0].Line < first.Line {
				p.header = first.Rows[0].Line
			}
			p.brief = sync.OnceValue(p.gather)
			seeds = append(seeds, detect.Seed{
				Key:       detect.Digest("passage", page.Path, s.Title(), strconv.Itoa(i)),
				Marks:     []string{"passage " + detect.Digest(p.texts()...)},
				Locations: []detect.Location{p.at},
				Review:    detect.ModelOnly,
				Case:      p,
			})
		}
	}
	return seeds
}

// divide cuts a section into passages. A heading, or the sentence that leads up to an example, stays with what follows.
func divide(section []document.Block) [][]document.Block {
	var blocks []document.Block
	for _, b := range section {
		blocks = append(blocks, slice(b)...)
	}
	var passages [][]document.Block
	start, size := 0, 0
	for i := range blocks {
		b := &blocks[i]
		attached := i == start || blocks[i-1].Kind == document.Heading || b.Kind == document.Code && blocks[i-1].Kind == document.Paragraph
		if !attached && size+sizeOf(b) > maxPassage {
			passages, start, size = append(passages, blocks[start:i]), i, 0
		}
		size += sizeOf(b)
	}
	return append(passages, blocks[start:])
}

func sizeOf(b *document.Block) (n int) {
	for _, row := range b.Rows {
		n += rowSize(row)
	}
	return max(n, len(b.Text))
}

func rowSize(row document.Row) (n int) {
	for _, cell := range row.Cells {
		n += len(cell.Text)
	}
	return n
}

// slice cuts a block that is too long. Each part of a table keeps the header.
func slice(b document.Block) []document.Block {
	parts := []document.Block{b}
	cutAt := func(line int) *document.Block {
		parts[len(parts)-1].EndLine = line - 1
		parts = append(parts, document.Block{Kind: b.Kind, Line: line, EndLine: b.EndLine})
		return &parts[len(parts)-1]
	}
	switch part := &parts[0]; {
	case b.Kind == document.Table && sizeOf(&b) > maxPassage:
		part.Rows = slices.Clip(b.Rows[:1])
		for _, row := range b.Rows[1:] {
			if len(part.Rows) > 1 && row.Line > part.Line && sizeOf(part)+rowSize(row) > maxPassage {
				part = cutAt(row.Line)
				part.Rows = slices.Clip(b.Rows[:1])
			}
			part.Rows = append(part.Rows, row)
		}
	case len(b.Text) > maxBlock && b.Kind != document.Table:
		start, offset := 0, 0
		for text := range strings.Lines(b.Text) {
			if offset-start > maxPassage && b.TextLine(offset) > part.Line {
				part.Inline = b.Slice(start, offset)
				part, start = cutAt(b.TextLine(offset)), offset
			}
			offset += len(text)
		}
		part.Inline = b.From(start)
	}
	return parts
}

func (*passage) Judge() detect.Verdict { return detect.Verdict{Rule: sectionRule.Name} }

// Wording implements [detect.Passage]. It leaves out the heading, so that a verdict outlives a new title.
func (p *passage) Wording() string {
	return detect.Digest(strings.Fields(strings.Join(p.texts(), " "))...)
}

func (p *passage) texts() (texts []string) {
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.Kind != document.Heading {
			texts = append(texts, b.Text)
		}
		for _, row := range b.Rows {
			for _, cell := range row.Cells {
				texts = append(texts, cell.Text)
			}
		}
	}
	return texts
}

// Brief is empty if the passage has nothing to be compared with.
func (p *passage) Brief() detect.Brief { return p.brief() }

func (p *passage) gather() detect.Brief {
	text := p.text()
	found := p.search(min(baseCode+len(text), maxCode))
	code := slices.Concat(found.Exhibits(), p.artifacts())
	diffs := found.Diffs(claim.Shared(p.page.Repository, editsOf), maxDiff)
	if len(code)+len(diffs) == 0 {
		return detect.Brief{}
	}
	if p.page.Note != "" {
		code = append(code, detect.Exhibit{Label: "maintainers' note", Text: p.page.Note})
	}
	var contents []string
	for _, exhibit := range code {
		contents = append(contents, strings.Join(strings.Fields(strings.ReplaceAll(exhibit.Text, "…", "")), " "))
	}
	for _, name := range p.page.Artifacts {
		if f := p.page.Index.File(name); f != nil {
			contents = append(contents, f.ID()) // the part that was cut off can be looked up
		}
	}
	slices.Sort(contents) // as files may move
	brief := detect.Brief{
		Hash:      detect.Digest(contents...),
		Exhibits:  slices.Concat([]detect.Exhibit{{Label: "passage", At: p.at, Text: text}}, diffs, code),
		Suspicion: min(maxSuspicion, 20+2*found.Named+10*strings.Count(strings.ToLower(text), "default")),
		Changed:   len(diffs) > 0 || p.page.Change != nil && slices.ContainsFunc(p.page.Artifacts, p.changed),
	}
	if brief.Changed {
		brief.Suspicion = 100
	}
	return brief
}

func (p *passage) changed(name string) bool { return slices.Contains(p.page.Change.Paths, name) }

// text returns the passage as it is written, below the heading and the table's header that it continues.
func (p *passage) text() string {
	var lines []string
	if trail := p.page.Document().Trail(p.at.StartLine); len(trail) > 0 && trail[0].Line < p.at.StartLine {
		lines = append(lines, p.page.File.Lines(trail[0].Line, trail[0].EndLine), "…")
	}
	if p.header > 0 {
		lines = append(lines, p.page.File.Lines(p.header, p.header))
	}
	lines = append(lines, strings.Split(p.page.File.Lines(p.at.StartLine, p.at.EndLine), "\n")...)
	for i, line := range lines {
		if strings.HasPrefix(line, "|") { // an aligned table can be mostly padding
			lines[i] = strings.Join(strings.Fields(line), " ")
		}
	}
	return strings.Join(lines, "\n")
}

func (p *passage) search(budget int) *evidence.Selection {
	q := evidence.Ask(p.blocks, p.page.Document().Trail(p.at.StartLine))
	q.Discount(claim.Once(p.page, func(page *claim.Page) evidence.Vocabulary { return evidence.VocabularyOf(page.Document()) }))
	q.Describes = p.page.Describes
	byPage := claim.Shared(p.page.Repository, func(*claim.Repository) map[string][]*detect.Claim {
		byPage := map[string][]*detect.Claim{}
		for i := range p.claims {
			if c := &p.claims[i]; c.Declaration != nil {
				byPage[c.At.Path] = append(byPage[c.At.Path], c)
			}
		}
		return byPage
	})
	for _, c := range byPage[p.page.Path] {
		// A link leads to the top of a file, which declares nothing.
		if p.at.StartLine <= c.At.StartLine && c.At.StartLine <= p.at.EndLine && c.Declaration.StartLine > 1 {
			q.Declarations = append(q.Declarations, *c.Declaration)
		}
	}
	return claim.Shared(p.page.Repository, corpusOf).Search(q, budget)
}

func corpusOf(r *claim.Repository) *evidence.Corpus { return evidence.Read(r.Index) }

func editsOf(r *claim.Repository) []evidence.Edit {
	if r.Change == nil {
		return nil
	}
	return evidence.Edits(r.Change.Before, r.Index, r.Change.Paths)
}

func (p *passage) artifacts() (exhibits []detect.Exhibit) {
	for _, name := range p.page.Artifacts {
		f := p.page.Index.File(name)
		if f == nil {
			continue
		}
		text := string(f.Text())
		if len(text) > maxArtifact {
			text = strings.ToValidUTF8(text[:maxArtifact], "") + " [cut]"
		}
		exhibits = append(exhibits, detect.Exhibit{Label: "artifact", At: detect.Location{Path: name, StartLine: 1, EndLine: f.LineCount()}, Text: text})
	}
	return exhibits
}
