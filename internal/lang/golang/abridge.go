package golang

import (
	"bytes"
	"go/token"
	"slices"
	"strings"

	"audit/internal/intern"
	"audit/internal/syntax"
	"audit/internal/syntax/funcs"
	"audit/internal/syntax/lex"
)

// abridgement is a file without the insides of some braces. Bodies and tables are
// most of the text, and go/parser takes several times as long for them as our lexer.
type abridgement struct {
	text []byte
	cuts []cut // in order
}

// cut says how much of the file is missing before an offset in the abridged text.
type cut struct{ offset, bytes, lines int }

// missingBefore returns the last cut at or before an offset in the abridged text.
func (a *abridgement) missingBefore(offset int) cut {
	n, _ := slices.BinarySearchFunc(a.cuts, offset+1, func(c cut, offset int) int { return c.offset - offset })
	if n == 0 {
		return cut{}
	}
	return a.cuts[n-1]
}

// Hollowed returns a file whose declarations have the same types, but no statements and few elements.
// One with a syntax error stays whole.
func Hollowed(src []byte) []byte { return abridge(src, (*declaration).withoutTypes).text }

// abridge leaves out what unread returns for each declaration.
func abridge(src []byte, unread func(*declaration) []braces) abridgement {
	buffer := lex.Borrow(syntax.Go, src)
	defer buffer.Release()
	if !funcs.Follows(syntax.Go, src, buffer.Tokens) {
		return abridgement{text: src} // so that the parser can say what is wrong
	}
	var a abridgement
	var kept [][]byte
	var missing cut
	done := int32(0)
	for rest := buffer.Tokens; len(rest) > 0; {
		d := firstDeclaration(intern.View(src), rest)
		rest = rest[len(d.tokens):]
		for _, b := range unread(d) {
			if b.close+1 < len(d.tokens) && !d.tokens[b.close+1].First {
				continue // what follows on the line would change its column
			}
			opener, closer := d.tokens[b.open], d.tokens[b.close]
			kept, done = append(kept, src[done:opener.End]), closer.Start
			missing.offset = int(opener.End) - missing.bytes
			missing.bytes += int(closer.Start - opener.End)
			missing.lines += bytes.Count(src[opener.End:closer.Start], []byte("\n"))
			a.cuts = append(a.cuts, missing)
		}
	}
	if done == 0 {
		return abridgement{text: src}
	}
	a.text = bytes.Join(append(kept, src[done:]), nil)
	return a
}

// declaration is the tokens of one at the top level of a file without syntax errors.
type declaration struct {
	src       string
	tokens    []lex.Token
	outermost []braces
}

// braces is the positions of a pair, among the tokens of a declaration.
type braces struct{ open, close int }

func firstDeclaration(src string, tokens []lex.Token) *declaration {
	d := &declaration{src: src, tokens: tokens}
	brackets, inBraces, open := 0, 0, 0
	for i := range tokens {
		switch t := &tokens[i]; t.Code {
		case '(', '[':
			brackets++
		case ')', ']':
			brackets--
		case '{':
			if inBraces == 0 {
				open = i
			}
			inBraces++
		case '}':
			inBraces--
			if inBraces == 0 {
				d.outermost = append(d.outermost, braces{open, i})
			}
		}
		if brackets+inBraces == 0 && d.endsAt(i) {
			d.tokens = tokens[:i+1]
			break
		}
	}
	return d
}

// endsAt reports whether a semicolon ends the token, or is implied after it.
func (d *declaration) endsAt(i int) bool {
	t := d.tokens[i]
	mayEnd := t.Code == 0 || t.Code == ')' || t.Code == ']' || t.Code == '}'
	return t.Code == ';' || mayEnd && i+1 < len(d.tokens) && d.tokens[i+1].First
}

func (d *declaration) text(i int) string {
	if i >= len(d.tokens) {
		return ""
	}
	return d.src[d.tokens[i].Start:d.tokens[i].End]
}

// body returns the braces of a function's body, if the declaration has one.
func (d *declaration) body() []braces {
	if d.text(0) != "func" || len(d.outermost) == 0 {
		return nil
	}
	last := d.outermost[len(d.outermost)-1:]
	if d.isType(last[0]) || last[0].close != len(d.tokens)-1 {
		return nil
	}
	return last
}

// withoutTypes returns the braces that bear on no type.
func (d *declaration) withoutTypes() []braces {
	if d.text(0) != "var" {
		return d.body()
	}
	// The elements give [...]T its length.
	if d.hasOutsideBraces(func(word string) bool { return word == "..." }) {
		return nil
	}
	return slices.DeleteFunc(d.outermost, d.isType)
}

func (d *declaration) isType(b braces) bool {
	return d.text(b.open-1) == "struct" || d.text(b.open-1) == "interface"
}

// withoutDefaults returns the braces in which [Read] can find nothing. It errs on the side of reading.
func (d *declaration) withoutDefaults() []braces {
	if d.text(0) == "var" {
		if d.hasOutsideBraces(namesDefault) {
			return nil
		}
		return d.outermost
	}
	body := d.body()
	if body == nil || d.mayConstruct() || d.maySet(body[0]) {
		return nil
	}
	return body
}

// hasOutsideBraces reports whether a token passes the test that stands before the last braces, and in none.
func (d *declaration) hasOutsideBraces(test func(string) bool) bool {
	from := 0
	for _, b := range d.outermost {
		for i := from; i < b.open; i++ {
			if test(d.text(i)) {
				return true
			}
		}
		from = b.close
	}
	return false
}

func (d *declaration) mayConstruct() bool {
	return d.tokens[1].Kind == lex.Ident && isConstructor(d.text(1))
}

// maySet reports whether a body may hold a fallback, or be that of a setter.
func (d *declaration) maySet(body braces) bool {
	for i := body.open + 1; i < body.close; i++ {
		switch t := &d.tokens[i]; {
		case t.Code == '=' && d.tokens[i-2].Code == '.':
			if d.text(i+1) == "cmp" || d.maySetFrom(d.text(i+1), body) {
				return true
			}
		case d.isIf(i) && d.mayFallBack(i):
			return true
		}
	}
	return false
}

// maySetFrom reports whether the function may be exported, and have a parameter of this name.
func (d *declaration) maySetFrom(name string, body braces) bool {
	exported := false
	for i := 1; i < body.open; i++ {
		if d.tokens[i].Kind != lex.Ident {
			continue
		}
		if exported && d.text(i) == name {
			return true
		}
		exported = exported || token.IsExported(d.text(i))
	}
	return false
}

// mayFallBack reports whether the if at a position may test that something is unset, and then assign to it.
func (d *declaration) mayFallBack(at int) bool {
	tested := "" // the statement up to its last such test
	depth, open := 0, 0
	for i := at + 1; i+1 < len(d.tokens) && depth >= 0; i++ {
		switch t := &d.tokens[i]; {
		case t.Code == '{':
			depth, open = depth+1, i
		case t.Code == '}':
			depth--
			if depth == 0 && d.tokens[i+1].First {
				return false
			}
		case depth == 0 && d.isIf(i):
			return false
		case depth == 0 && d.comparesToZero(i):
			tested = d.src[d.tokens[at].End:t.Start]
		case depth == 1 && t.Code == '=' && tested != "":
			hasSeveralTargets := d.tokens[open+2].Code == ','
			if hasSeveralTargets || strings.Contains(tested, d.text(i-1)) {
				return true
			}
		}
	}
	return false
}

var ifCode = lex.CodeOf("if")

func (d *declaration) isIf(i int) bool { return d.tokens[i].Code == ifCode }

func (d *declaration) comparesToZero(i int) bool {
	operator := d.text(i)
	return (operator == "==" || operator == "<=" || operator == "<") && slices.Contains([]string{"0", `""`, "nil", "1"}, d.text(i+1))
}
