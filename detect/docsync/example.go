package docsync

import (
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/locale"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// example is a block of code without what a translator may change in it:
// comments, strings, text between tags, and the names of its own variables.
type example struct {
	Words    []term   // each one once
	Quoted   []term   // the coined words in its strings and comments
	Declared []string // its own functions and classes
	Foreign  bool     // the code itself is partly translated, as pseudo-code is
}

func (e example) signature() string {
	return strings.Join(mapped(slices.Concat(e.Words, e.Quoted), func(t term) string { return t.Text }), " ")
}

func readExample(b *document.Block) example {
	var e example
	code, prose := bareCode(b.Lang, b.Text)
	e.Foreign = isForeign(code)
	seen := map[string]bool{"const": true, "let": true, "var": true, "val": true, "from": true, "type": true, "as": true}
	for _, match := range variable().FindAllStringSubmatch(code, -1) {
		seen[match[1]+match[2]] = true
	}
	for _, match := range declaration().FindAllStringSubmatch(b.Text, -1) {
		e.Declared = append(e.Declared, match[1])
	}
	take := func(text string, coinedOnly bool) (terms []term) {
		line := b.TextLine(0)
		for text := range strings.Lines(text) {
			if choosesLocale().MatchString(text) {
				text = ""
			}
			for _, word := range words(text) {
				if !seen[word] && (isCoined(word) || !coinedOnly) && (len(word) > 1 || isNumber(word)) && !isStandIn(word) {
					terms, seen[word] = append(terms, at(line, word)), true
				}
			}
			line++
		}
		return terms
	}
	escapes := strings.NewReplacer(`\n`, " ", `\t`, " ")
	e.Words = take(code, prose)
	e.Quoted = take(escapes.Replace(b.Text), true)
	return e
}

// isStandIn accepts the words that each reader replaces with their own.
func isStandIn(word string) bool {
	return locale.IsCommon(word) || strings.HasPrefix(strings.ToLower(word), "your")
}

// A line such as "--lang zh" or "data-en" is meant to differ.
var choosesLocale = pattern.Lazy(`[ =_-](?:en|zh|ja|ko|cn|ru)(?:$|[\s#-]|_[A-Z])`)

var (
	declaration = pattern.Lazy(`\b(?:class |function\*? |def |func |fn |exports\.)(\w+)`)
	variable    = pattern.Lazy(`\b(?:const|let|var|val)\s+(?:mut\s+)?(\w+)|(\w+)\s*:=`)

	// What to set aside where the lexer does not know the language. A group is kept.
	inMarkup = pattern.Lazy(`(?s)<!--.*?(?:-->|\z)|"[^"]*"|'[^'\n]*'|>[^<]*`)
	inScript = pattern.Lazy(`(?s)<(script|style)\b[^>]*>(.*?)</(?:script|style)>`)
	inConfig = pattern.Lazy(`(?m)"([\w$@./:-]+)"\s*:|"(?:[^"\\\n]|\\.)*"|\B'[^'\n]*'|(?s:(?:^|\s)/\*.*?(?:\*/|\z)|<!--.*?(?:-->|\z))|(?:^|\s)(?:#|//|-- |;).*|\w+://\S+`)
	inYAML   = pattern.Lazy(`(?m)[:-] +(?:[^\n:]*[^\x00-\x7f].*|[A-Z][^\n:]*$|[^\s:]+ +[a-zA-Z][^\n:]*$)`)
	inShell  = pattern.Lazy(`<[^<>\n]+>|\[[^\[\]\n]+\]`)
)

// bareCode blanks all that may be translated. Of prose, such as a program's
// output or a diagram, only coined words can be trusted.
func bareCode(label, text string) (code string, prose bool) {
	switch lang := syntax.LanguageNamed(label); {
	case lang == syntax.HTML, lang == syntax.Vue, lang == syntax.Svelte:
		return bareMarkup(text), false
	case lang == syntax.YAML:
		return blank(blank(text, inConfig().FindAllStringSubmatchIndex), inYAML().FindAllStringSubmatchIndex), false
	case lang == syntax.SQL:
		return strings.ToLower(blank(text, inConfig().FindAllStringSubmatchIndex)), false // its keywords have no case
	case lang.IsData(), lang == syntax.Dotenv, lang == syntax.Config:
		return blank(text, inConfig().FindAllStringSubmatchIndex), false
	case lang.IsShell():
		return bareShell(text), false
	case lang.IsCode():
		return bareProgram(lang, text), false
	}
	return blank(text, inConfig().FindAllStringSubmatchIndex), true
}

func bareProgram(lang syntax.Language, text string) string {
	code := []byte(text)
	for _, t := range lex.AppendAll(nil, lang, code) {
		switch t.Kind {
		case lex.Ident, lex.Number, lex.Punct:
		case lex.Keyword:
			// Which keywords an example uses is style, but these are values or declare variables.
			if !slices.Contains([]string{"true", "false", "True", "False", "const", "let", "var", "val"}, text[t.Start:t.End]) {
				erase(code[t.Start:t.End])
			}
		default:
			erase(code[t.Start:t.End])
		}
	}
	return strings.ReplaceAll(string(code), "-", " ")
}

func bareMarkup(text string) string {
	code := []byte(blank(">"+text, inMarkup().FindAllStringSubmatchIndex)[1:])
	for _, m := range inScript().FindAllStringSubmatchIndex(text, -1) {
		label := map[string]string{"script": "ts", "style": "css"}[text[m[2]:m[3]]]
		inner, _ := bareCode(label, text[m[4]:m[5]])
		copy(code[m[4]:m[5]], inner)
	}
	return string(code)
}

// bareShell keeps the commands of a session, and not what they print.
func bareShell(text string) string {
	code := blank(blank(text, inConfig().FindAllStringSubmatchIndex), inShell().FindAllStringSubmatchIndex)
	if !strings.HasPrefix(code, "$ ") && !strings.Contains(code, "\n$ ") {
		return code
	}
	var commands strings.Builder
	continued := false
	for line := range strings.Lines(code) {
		if !continued && !strings.HasPrefix(line, "$ ") {
			line = "\n"
		}
		commands.WriteString(line)
		continued = strings.HasSuffix(line, "\\\n")
	}
	return commands.String()
}

// blank erases what a pattern finds, apart from its first group.
func blank(text string, find func(string, int) [][]int) string {
	code := []byte(text)
	for _, m := range find(text, -1) {
		if erase(code[m[0]:m[1]]); len(m) > 2 && m[2] >= 0 {
			copy(code[m[2]:], text[m[2]:m[3]])
		}
	}
	return string(code)
}

func erase(code []byte) {
	for i, c := range code {
		if c != '\n' {
			code[i] = ' '
		}
	}
}

// examples notes the words in one side's code that the other has nowhere in the section.
func (c *comparison) examples() {
	left, right := withoutTranslations(strayWords(c.left, c.right), strayWords(c.right, c.left), c.left.doc, c.right.doc)
	c.only(c.left, weighCode(left, c.left, c.right, len(right) > 0), kindCode, left...)
	c.only(c.right, weighCode(right, c.right, c.left, len(left) > 0), kindCode, right...)
}

// strayWords returns the words of one side's examples that the other side lacks.
// Strings count only in an example that has no counterpart to translate them.
func strayWords(have, lack *passage) (stray []term) {
	foreign := slices.ContainsFunc(slices.Concat(lack.Examples, have.Examples), func(e example) bool { return e.Foreign })
	known := map[string]bool{}
	for _, t := range lack.code() {
		known[t.Text] = true
	}
	take := func(terms []term) {
		for _, t := range terms {
			// Where a translator has written in the example, names that could be words are not to be trusted.
			if foreign && (!t.isCoined() || isNumber(t.Text) || lack.words().has(t.Text)) {
				continue
			}
			if !known[t.Text] && !lack.words()[t.Text] {
				stray, known[t.Text] = append(stray, t), true
			}
		}
	}
	for _, e := range have.Examples {
		surplus := len(have.Examples) > len(lack.Examples)
		if surplus && lack.doc.examples()[e.signature()] {
			continue // under another heading
		}
		before := len(stray)
		if take(e.Words); surplus && 2*(len(stray)-before) >= len(e.Words) {
			take(e.Quoted)
		}
	}
	return stray
}

func weighCode(stray []term, have, lack *passage, replaced bool) weight {
	// One side may name a function that the other leaves anonymous.
	declared := map[string]bool{}
	for _, e := range have.Examples {
		for _, name := range e.Declared {
			declared[name] = true
		}
	}
	if len(stray) == 1 && declared[stray[0].Text] && !replaced && len(have.Examples) <= len(lack.Examples) {
		return hint
	}
	novel := func(t term) bool { return !isNumber(t.Text) && !lack.doc.words().has(t.Text) }
	if replaced || len(stray) > 2 || len(have.Examples) > len(lack.Examples) ||
		slices.ContainsFunc(stray, term.isCoined) || slices.ContainsFunc(stray, novel) {
		return major
	}
	return hint // a word or two that the other page uses elsewhere: another way to show the same thing
}
