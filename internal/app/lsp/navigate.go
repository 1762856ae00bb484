package lsp

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lookup"
	"audit/internal/parallel"
)

// definition leads from a name or link in a document to what a rule found it to be about.
// For code in a document that no rule has resolved, it offers every declaration of the name.
func (s *server) definition(ctx context.Context, p *protocol.DefinitionParams) ([]protocol.Location, error) {
	c, err := s.cursorIn(ctx, p.TextDocument.URI)
	if c == nil {
		return nil, err
	}
	line := int(p.Position.Line) + 1
	text := c.line(c.name, line)
	offset := offsetIn(text, p.Position.Character)
	word := wordAt(text, offset)

	var targets []detect.Location
	for _, claim := range c.claims {
		if claim.At.Path != c.name || claim.At.StartLine != line || claim.Declaration == nil {
			continue
		}
		if at := c.placeOf(claim); at.StartColumn-1 <= offset && offset < at.EndColumn {
			targets = append(targets, c.narrowed(*claim.Declaration, lastWord(claim.Text)))
		}
	}
	isWord := func(at detect.Location) bool {
		return at.Path == c.name && at.StartLine == line && at.StartColumn-1 <= offset && offset < at.EndColumn
	}
	if len(targets) == 0 && slices.ContainsFunc(c.spansWith(c.index.File(c.name), word), isWord) {
		targets, err = c.search(ctx, word, c.declarationsOf)
	}
	return c.locations(targets), err
}

// references leads from a declaration to the documents that mention it.
func (s *server) references(ctx context.Context, p *protocol.ReferenceParams) ([]protocol.Location, error) {
	c, err := s.cursorIn(ctx, p.TextDocument.URI)
	if c == nil {
		return nil, err
	}
	line := int(p.Position.Line) + 1
	text := c.line(c.name, line)
	word := wordAt(text, offsetIn(text, p.Position.Character))

	var mentions []detect.Location
	resolved := map[string]bool{} // the lines on which a rule knows what the word is about
	for _, claim := range c.claims {
		if claim.Declaration == nil || indexOfWord(claim.Text, word) < 0 {
			continue
		}
		at := c.placeOf(claim)
		resolved[at.String()] = resolved[at.String()] || lastWord(claim.Text) == word
		if claim.Declaration.Path == c.name && claim.Declaration.StartLine == line {
			mentions, resolved[at.String()] = append(mentions, at), true
		}
	}
	declared := c.declarationsOf(c.index.File(c.name), word)
	if slices.ContainsFunc(declared, func(at detect.Location) bool { return at.StartLine == line }) {
		var spans []detect.Location
		spans, err = c.search(ctx, word, c.spansWith)
		mentions = append(mentions, slices.DeleteFunc(spans, func(at detect.Location) bool { return resolved[at.String()] })...)
	}
	return c.locations(mentions), err
}

// placeOf returns a claim's place, with columns if its text stands on the line.
func (c *cursor) placeOf(claim detect.Claim) detect.Location {
	at := claim.At
	if offset := strings.Index(c.line(at.Path, at.StartLine), claim.Text); at.StartColumn == 0 && offset >= 0 && claim.Text != "" {
		at.StartColumn, at.EndColumn = offset+1, offset+1+len(claim.Text)
	}
	return at
}

// finder returns the places of a word in one file.
type finder func(f *index.File, word string) []detect.Location

func (c *cursor) search(ctx context.Context, word string, find finder) ([]detect.Location, error) {
	found, err := parallel.Map(ctx, c.index.Files(), func(f *index.File) []detect.Location {
		if !c.index.AuditsPath(f) {
			return nil
		}
		return find(f, word)
	})
	return slices.Concat(found...), err
}

func (c *cursor) declarationsOf(f *index.File, word string) []detect.Location {
	if !f.Language.IsCode() || word == "" || !bytes.Contains(f.Peek(), []byte(word)) {
		return nil
	}
	var found []detect.Location
	for _, symbol := range lookup.Outline(f) {
		if lastWord(symbol.Name) == word {
			found = append(found, c.narrowed(detect.Location{Path: f.Path, StartLine: symbol.Line}, word))
		}
	}
	return found
}

// spansWith returns where a document has the word in a span of code.
func (c *cursor) spansWith(f *index.File, word string) []detect.Location {
	if !f.Language.IsDocument() || word == "" || !bytes.Contains(f.Peek(), []byte(word)) {
		return nil
	}
	var found []detect.Location
	blocks := f.Document().Blocks
	for i := range blocks {
		for text := range blocks[i].Inlines() {
			for _, span := range text.Spans {
				if offset := indexOfWord(span.Text, word); offset >= 0 && span.Column > 0 {
					start := span.Column + offset
					found = append(found, detect.Location{
						Path: f.Path, StartLine: span.Line, EndLine: span.Line, StartColumn: start, EndColumn: start + len(word),
					})
				}
			}
		}
	}
	return found
}

// locations returns the distinct places that are in files, in order.
func (c *cursor) locations(places []detect.Location) []protocol.Location {
	slices.SortFunc(places, func(a, b detect.Location) int { return cmp.Or(a.Compare(b), a.StartColumn-b.StartColumn) })
	locations := []protocol.Location{}
	for _, at := range slices.Compact(places) {
		if c.index.File(at.Path) != nil {
			locations = append(locations, c.folder.location(c.view, at))
		}
	}
	return locations
}
