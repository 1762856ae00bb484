package webview

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extra "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// node is an element, or a text node if it has no tag. Tags and classes come
// from this file alone, and the model's words are only ever Text.
type node struct {
	Tag      string `json:"tag,omitempty"`
	Class    string `json:"class,omitempty"`
	Start    int    `json:"start,omitempty"` // of an ordered list
	Text     string `json:"text,omitempty"`
	Children []node `json:"children,omitempty"`
}

// Past these bounds a reply is shown as it was written.
const (
	maxMarkdownBytes = 64 << 10
	maxDepth         = 32
)

func markdown(source string) []node {
	if len(source) <= maxMarkdownBytes {
		r := reply{source: []byte(source)}
		parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
		if nodes := r.children(parser.Parse(text.NewReader(r.source)), 0); !r.tooDeep {
			return nodes
		}
	}
	return []node{{Tag: "pre", Text: source}}
}

type reply struct {
	source  []byte
	tooDeep bool
}

func (r *reply) children(parent ast.Node, depth int) (nodes []node) {
	r.tooDeep = r.tooDeep || depth > maxDepth
	for child := parent.FirstChild(); child != nil && !r.tooDeep; child = child.NextSibling() {
		n := r.node(child)
		n.Children = append(r.children(child, depth+1), n.Children...)
		nodes = append(nodes, n)
	}
	return nodes
}

// node leaves the children of n to its caller. A link shows its address and leads
// nowhere, and an image is not loaded: either could carry text off the machine.
func (r *reply) node(of ast.Node) node {
	address := func(url []byte) node {
		return node{Tag: "span", Children: []node{{Tag: "span", Class: "faint", Text: " (" + string(url) + ")"}}}
	}
	switch n := of.(type) {
	case *ast.Text:
		return node{Text: r.words(n)}
	case *ast.Heading:
		return node{Tag: "h" + strconv.Itoa(min(n.Level+1, 4))}
	case *ast.Emphasis:
		return node{Tag: map[int]string{1: "em", 2: "strong"}[n.Level]}
	case *ast.List:
		return node{Tag: map[bool]string{true: "ol", false: "ul"}[n.IsOrdered()], Start: n.Start}
	case *ast.FencedCodeBlock:
		return node{Tag: "pre", Children: highlighted(syntax.LanguageNamed(string(n.Language(r.source))), n.Lines().Value(r.source))}
	case *ast.CodeBlock:
		return node{Tag: "pre", Text: string(n.Lines().Value(r.source))}
	case *ast.HTMLBlock:
		return node{Tag: "pre", Text: string(n.Lines().Value(r.source)) + r.closure(n)}
	case *ast.RawHTML:
		return node{Text: string(n.Segments.Value(r.source))}
	case *ast.AutoLink:
		return node{Text: string(n.URL(r.source))}
	case *ast.Link:
		return address(n.Destination)
	case *ast.Image:
		return address(n.Destination)
	}
	return node{Tag: plainTag(of.Kind())}
}

func plainTag(kind ast.NodeKind) string {
	tag, known := map[ast.NodeKind]string{
		ast.KindParagraph: "p", ast.KindBlockquote: "blockquote", ast.KindListItem: "li", ast.KindThematicBreak: "hr", ast.KindCodeSpan: "code",
		extra.KindTable: "table", extra.KindTableHeader: "tr", extra.KindTableRow: "tr", extra.KindTableCell: "td", extra.KindStrikethrough: "s",
	}[kind]
	if !known {
		return "span"
	}
	return tag
}

func (r *reply) closure(n *ast.HTMLBlock) string {
	if !n.HasClosure() {
		return ""
	}
	return string(n.ClosureLine.Value(r.source))
}

// words leaves entities as they are, since one could spell a direction character.
func (r *reply) words(n *ast.Text) string {
	words := string(n.Value(r.source))
	if !n.IsRaw() {
		words = string(util.UnescapePunctuations([]byte(words)))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		words += "\n"
	}
	return words
}

func highlighted(language syntax.Language, code []byte) (nodes []node) {
	classes := map[lex.Kind]string{lex.Keyword: "keyword", lex.String: "string", lex.Number: "number", lex.Comment: "faint"}
	shown := 0
	if language.IsCode() {
		for _, token := range lex.AppendAll(nil, language, code) {
			if class := classes[token.Kind]; class != "" && int(token.Start) >= shown {
				nodes = append(nodes, node{Text: string(code[shown:token.Start])}, node{Tag: "span", Class: class, Text: string(code[token.Start:token.End])})
				shown = int(token.End)
			}
		}
	}
	return append(nodes, node{Text: strings.TrimSuffix(string(code[shown:]), "\n")})
}
