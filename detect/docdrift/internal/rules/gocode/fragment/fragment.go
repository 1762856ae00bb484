// Package fragment makes a Go file of what documents show: declarations and
// statements in any order, with parts left out and braces left open.
package fragment

import (
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// What stands in a [File] for text that is not Go.
const (
	Elision = "/*…*/"  // for "..." among statements, elements or arguments
	Unknown = "_value" // for "..." in place of a value
	List    = "_list"  // as the type of a list written ["a", "b"]
)

// maxRepairs is how many lines of one declaration or statement may be given up.
const maxRepairs = 4

// maxScopes keeps the cost of looking a name up from growing with the fragment.
const maxScopes = 200

// File is a fragment as a Go file.
type File struct {
	Source    string
	Lines     []int    // for each line of Source, the fragment's line, counted from 0
	Lost      []string // the names on lines that were given up, which may declare them
	Whole     bool     // no line was given up
	LostLines int      // how many were
}

// piece is one top-level declaration or statement.
type piece struct {
	first token.Token
	line  int
	text  string
}

// Complete turns a fragment into a file that parses.
func Complete(text string) File {
	f := File{Whole: true}
	var imports, declarations, values, statements []piece
	for _, p := range split(mend(text)) {
		switch {
		case p.first == token.PACKAGE:
		case p.first == token.IMPORT:
			imports = f.admit(imports, p, "", "")
		case p.first == token.TYPE, p.first == token.FUNC && namesFunction(p.text):
			declarations = f.admit(declarations, p, "", "")
		case p.first == token.VAR, p.first == token.CONST:
			values = f.admit(values, p, "", "")
		default:
			statements = f.admit(statements, p, "func _() {", "\n}")
		}
	}
	if len(statements) == 0 {
		declarations = append(declarations, values...)
	} else {
		statements = append(statements, values...)
		slices.SortStableFunc(statements, func(a, b piece) int { return a.line - b.line })
	}
	f.assemble(append(imports, declarations...), statements)
	return f
}

func (f *File) assemble(declarations, statements []piece) {
	var source strings.Builder
	write := func(p piece) {
		source.WriteString(p.text + "\n")
		for i := range strings.Count(p.text, "\n") + 1 {
			f.Lines = append(f.Lines, p.line+i)
		}
	}
	write(piece{text: "package _example"})
	for _, p := range declarations {
		write(p)
	}
	write(piece{text: "func _() {"})
	// Examples declare a name again to show another way, so each opens a scope.
	scopes := 1
	for _, p := range statements {
		if head, _, _ := strings.Cut(p.text, "\n"); p.first == token.VAR || strings.Contains(head, ":=") {
			if p.text = "{" + p.text; scopes == maxScopes {
				p.text, scopes = strings.Repeat("}", scopes-1)+";"+p.text, 1
			}
			scopes++
		}
		write(p)
	}
	write(piece{text: strings.Repeat("}", scopes)})
	f.Source = source.String()
}

// admit adds p if it parses between before and after, at the cost of a few lines if need be.
func (f *File) admit(pieces []piece, p piece, before, after string) []piece {
	head, lines := "package p;"+before, strings.Split(p.text, "\n")
	for range maxRepairs + 1 {
		text := strings.Join(lines, "\n")
		_, err := parser.ParseFile(token.NewFileSet(), "", head+text+after, parser.SkipObjectResolution)
		if err == nil {
			return append(pieces, piece{p.first, p.line, text})
		}
		list, _ := errors.AsType[scanner.ErrorList](err)
		if len(list) == 0 {
			break
		}
		if at := list[0].Pos.Offset - len(head); list[0].Msg == "missing ',' before newline in composite literal" && at <= len(text) {
			lines = strings.Split(text[:at]+","+text[at:], "\n")
			continue
		}
		bad := list[0].Pos.Line - 1
		if bad < 1 || bad >= len(lines) || lines[bad] == "" {
			break
		}
		f.lose(lines[bad])
		lines[bad] = ""
	}
	f.lose(p.text)
	return pieces
}

func (f *File) lose(text string) {
	f.Whole = false
	f.LostLines += strings.Count(text, "\n") + 1
	tokens := scan(text)
	for i, t := range tokens {
		if t.kind == token.IDENT && tokens[i+1].kind != token.PERIOD && (i == 0 || tokens[i-1].kind != token.PERIOD) {
			f.Lost = append(f.Lost, text[t.start:t.end])
		}
	}
}

// namesFunction tells a declaration from a function literal.
func namesFunction(text string) bool {
	tokens := scan(text)
	if tokens[1].kind == token.IDENT {
		return true
	}
	end := slices.IndexFunc(tokens, func(t lexeme) bool { return t.kind == token.RPAREN })
	return end > 0 && end+2 < len(tokens) && tokens[end+1].kind == token.IDENT &&
		(tokens[end+2].kind == token.LPAREN || tokens[end+2].kind == token.LBRACK)
}
