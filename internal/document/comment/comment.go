// Package comment reads the doc comments of a source file as one document, each comment
// a part with its owner. It goes by the lexer alone, and keeps only what makes a claim:
// a name that the file's own code spells is taken to be right, unless it is linked.
package comment

import (
	"bytes"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/intern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// File is what the doc comments of one file say.
type File struct {
	Document document.Document
	Entries  []Entry  `cbor:",omitempty"`
	Defines  []string `cbor:",omitempty"` // names that exist only in comments, as by @typedef
}

// Entry is what one comment says of the declaration that it belongs to.
type Entry struct {
	Owner Owner
	// Opening is the name with which a Go comment opens, if that is not its owner's.
	Opening document.Span
	Params  []Param `cbor:",omitempty"`
	// Default is the comment's text, if it speaks of a default and its owner is a field or a setter.
	Default document.Inline
}

// Param is a parameter that a comment describes.
type Param struct {
	Name document.Span
	// Text is the description, if it speaks of a default.
	Text document.Inline
	// Default is the value that the tag itself gives, as in JSDoc's [size=5].
	Default document.Span
	// Phrase says that the name may rather open the description, as in "{String} encoded payload".
	Phrase bool `cbor:",omitempty"`
}

// Owner is a declaration, as far as its tokens show it.
type Owner struct {
	Path    []string // its name, after those of the types that enclose it; empty for a module
	Line    int
	Kind    Kind
	Private bool
	// Params are those of a function, or of a class's own constructor. One that is destructured has no name.
	Params []string `cbor:",omitempty"`
	// Others are further names that its comment may describe: type parameters, or those of overloads.
	Others []string `cbor:",omitempty"`
	// Open says that it may take more than Params.
	Open bool
	// Gathers says that the last of Params takes any number of arguments.
	Gathers bool `cbor:",omitempty"`
}

// Kind is the sort of an [Owner].
type Kind uint8

// The kinds of owner.
const (
	Other    Kind = iota // a module, field or constant, or what could not be told
	Function             // its parameters are known
	Type
)

// Name returns the owner's own name.
func (o Owner) Name() string {
	if len(o.Path) == 0 {
		return ""
	}
	return o.Path[len(o.Path)-1]
}

// The roles of references in comments, beside Sphinx's.
const (
	Link      = "link" // [Name], {@link Name} or @see Name
	NamedType = "type" // in a tag, as in @returns {Name} or :raises Name:
	Word      = "word" // written like a name, but not as a link: mixed-case in Go, or a type's name as code
)

// Read returns what the file's doc comments say. That may share memory with source, which must not change.
func Read(lang syntax.Language, source []byte) File {
	if lang != syntax.Python && lang != syntax.Go && lang != syntax.Rust && !bytes.Contains(source, []byte("/**")) {
		return File{}
	}
	buffer := lex.BorrowAll(lang, source)
	defer buffer.Release()
	r := &reader{lang: lang, text: intern.View(source), tokens: buffer.Tokens}
	switch lang {
	case syntax.Python:
		r.python()
	case syntax.Go:
		r.golang()
	default:
		r.braces()
	}
	r.file.Document.Sort()
	return r.file
}

type reader struct {
	lang   syntax.Language
	text   string
	tokens []lex.Token
	words  *intern.Table   // the names in the code; see spells
	labels map[string]bool // see defined
	file   File

	exported  *string             // see exports
	namesakes map[string][]string // see overloads

	pkg     string            // a Go file's package
	imports map[string]string // and its import paths, by qualifier
}

// at returns the text of a token, or "" past either end.
func (r *reader) at(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return r.text[r.tokens[i].Start:r.tokens[i].End]
}

func (r *reader) isName(i int) bool {
	return i >= 0 && i < len(r.tokens) && (r.tokens[i].Kind == lex.Ident || r.tokens[i].Kind == lex.Keyword)
}

// spells reports whether the name stands in the file's code.
func (r *reader) spells(name string) bool {
	if r.words == nil {
		r.words = new(intern.Table)
		for i := range r.tokens {
			if r.isName(i) {
				r.words.Add(r.at(i))
			}
		}
	}
	_, found := r.words.Find(name)
	return found
}

// column returns that of a token, counted from 1.
func (r *reader) column(i int) int {
	start := int(r.tokens[i].Start)
	return start - strings.LastIndexByte(r.text[:start], '\n')
}

// placed returns a token's text with its place.
func (r *reader) placed(i int) document.Inline {
	return document.At(r.at(i), int(r.tokens[i].Line), r.column(i))
}

// skip returns the position after the token at i or, if that opens a bracket, after its partner.
func (r *reader) skip(i int) int {
	for depth := 0; i < len(r.tokens); {
		switch r.tokens[i].Code {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// lines returns the text of the comments from one token up to another, without their markers.
func (r *reader) lines(from, to int) []document.Line {
	var w document.Writer
	for i := from; i < to; i++ {
		text := r.placed(i)
		if strings.HasPrefix(text.Text, "//") {
			w.Copy(text.From(len(text.Text) - len(strings.TrimLeft(text.Text, "/!"))))
			w.Add("\n")
			continue
		}
		end := len(strings.TrimSuffix(text.Text, "*/"))
		for line := range text.Slice(min(len("/*"), end), end).Lines() {
			if rest := strings.TrimLeft(line.Text, " \t"); strings.HasPrefix(rest, "*") || strings.HasPrefix(line.Text, "!") {
				line = line.From(len(line.Text) - len(rest) + 1)
			}
			w.Copy(line)
			w.Add("\n")
		}
	}
	return document.TrimBlank(w.Inline().Split())
}

// note is one comment while it is being read.
type note struct {
	*reader
	Entry
	doc document.Document
}

// refer notes a reference, and returns the span that stands for it.
func (n *note) refer(role string, target document.Inline) document.Span {
	n.doc.AddReference(target, document.Reference{Kind: document.ToSymbol, Role: role})
	return document.Span{Role: role, Referenced: true}
}

// noteCode notes code in a comment if it is a type's name that the file lacks.
func (n *note) noteCode(code document.Inline) {
	name := strings.TrimPrefix(code.Text, "@")
	if start, end := nextWord(name, 0); start == 0 && end == len(name) && end > 0 && isUpper(name[0]) && !n.spells(name) {
		n.refer(Word, code.From(len(code.Text)-len(name)))
	}
}

func mentionsDefault(text string) bool { return strings.Contains(text, "efault") }

// param notes a parameter and the lines that describe it.
func (n *note) param(name document.Inline, description []document.Line) {
	p := Param{Name: document.SpanOf(name)}
	if slices.ContainsFunc(description, func(l document.Line) bool { return mentionsDefault(l.Text) }) {
		p.Text = n.shown(description)
	}
	n.Params = append(n.Params, p)
}

// isDoubtful reports whether the span is referenced, or has a name that the file's code lacks.
func (r *reader) isDoubtful(s document.Span) bool {
	for word := range strings.FieldsFuncSeq(s.Text, func(c rune) bool { return c >= 0x80 || !isWordByte(byte(c)) }) {
		if !r.spells(word) && (word[0] < '0' || word[0] > '9') {
			return true
		}
	}
	return s.Referenced
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// keep adds to the file what the comment on these lines claims.
func (n *note) keep(lines []document.Line) {
	file := &n.file.Document
	size := len(file.Blocks) + len(file.References) + len(n.file.Entries)
	for _, b := range n.doc.Blocks {
		claims := b.Kind == document.Code
		for text := range b.Inlines() {
			claims = claims || slices.ContainsFunc(text.Spans, n.isDoubtful)
		}
		// A heading would seem to stand over the comments that follow.
		if claims && b.Kind != document.Heading {
			file.Blocks = append(file.Blocks, b)
		}
	}
	// A name that is a part of the source would keep all of that in memory.
	n.Owner.Path = slices.Clone(n.Owner.Path)
	for i, name := range n.Owner.Path {
		n.Owner.Path[i] = strings.Clone(name)
	}
	for _, ref := range n.doc.References {
		if ref.Kind == document.ToSymbol {
			ref.Module = strings.Clone(ref.Module)
			file.References = append(file.References, ref)
		}
	}
	if len(n.Params) > 0 || n.Opening.Text != "" || n.Default.Text != "" {
		n.file.Entries = append(n.file.Entries, n.Entry)
	}
	if len(file.Blocks)+len(file.References)+len(n.file.Entries) > size {
		file.Parts = append(file.Parts, document.Part{
			Line: lines[0].Number(), EndLine: lines[len(lines)-1].Number(),
			Name: strings.Join(n.Owner.Path, "."), Private: n.Owner.Private,
		})
	}
}
