package ownerless

import (
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang/python"
	"audit/internal/modules"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// use is a word that a page writes as code.
type use struct {
	claim.Claim
	receiver string // the name before its dot, if there is one, or [leftOut]
	member   bool   // it follows a dot
	called   bool
	key      bool // a value follows it: it is a keyword, or the key of an object
	bound    bool // the code gives it a meaning, as in "as name" or "self.name ="
	ours     bool // it follows one of our types, or is the text of a link to our reference
	example  bool
	unmarked bool // no markup sets it as code
	// passing says that nothing shows it to be a name of the code's, as in a comment or plain text. It may be any product's.
	passing bool
	pattern bool // it is part of a name, as in *Related, or stands for one, as in <ModelName>
	defines bool // it is in a heading, or opens a row or a list item
}

// uses are those of one page, in order.
type uses []use

// count returns how many distinct names pass the test.
func (all uses) count(test func(name string) bool) int {
	passes := map[string]bool{}
	count := 0
	for _, u := range all {
		if _, seen := passes[u.Text]; seen {
			continue
		}
		passes[u.Text] = test(u.Text)
		if passes[u.Text] {
			count++
		}
	}
	return count
}

func (all uses) has(name string) bool {
	return slices.ContainsFunc(all, func(u use) bool { return u.Text == name })
}

// between returns the uses from one line to another.
func (all uses) between(first, last int) uses {
	start := sort.Search(len(all), func(i int) bool { return all[i].Line >= first })
	end := sort.Search(len(all), func(i int) bool { return all[i].Line > last })
	return all[start:max(start, end)]
}

func usesOf(page *claim.Page) uses {
	return claim.Once(page, func(page *claim.Page) uses {
		var all uses
		doc := page.Document()
		for i := range doc.Blocks {
			b := &doc.Blocks[i]
			if b.Kind == document.Code {
				all.addExample(b, examples.LanguageOf(page, b))
			} else {
				all.addText(b)
			}
		}
		outside := map[int]bool{} // the lines that link to another site, whose names their text may give
		for _, link := range doc.Links {
			all.addLabel(link)
			if linksToOurPackage(page, link) {
				all.addOurs(link)
			}
			outside[link.Line] = outside[link.Line] || strings.Contains(link.Target, "//")
		}
		for i := range all {
			all[i].passing = all[i].passing || all[i].unmarked && outside[all[i].Line]
		}
		for _, ref := range doc.References {
			// One that cannot be resolved, for want of its module, is still a name on the page.
			if ref.Kind == document.ToSymbol && !isOfAnotherModule(page, ref.Target) {
				all.addNames(document.Span{Text: ref.Target, Line: ref.Line, Column: ref.Column}, strings.HasPrefix(ref.Role, "auto"))
			}
		}
		for _, sig := range doc.Signatures {
			all.addNames(document.Span{Text: sig.Text, Line: sig.Line}, true)
		}
		slices.SortStableFunc(all, func(a, b use) int { return a.Line - b.Line })
		return all
	})
}

// strayWords yields the code-like words in any text of the page that pass the test, but for the parts of paths.
func strayWords(page *claim.Page, test func(word string) bool) iter.Seq[use] {
	return func(yield func(use) bool) {
		for text := range product.Texts(page.Document().Blocks) {
			seen := map[string]bool{}
			for word := range source.Split(text.Text) {
				if !isCodeLike(word) || seen[word] || !test(word) {
					continue
				}
				seen[word] = true
				for _, at := range source.Offsets(text.Text, word) {
					isInPath := strings.HasSuffix(text.Text[:at], "/") || strings.HasPrefix(text.Text[at+len(word):], "/")
					if c := product.ClaimAt(text, at, word); !isInPath && c.Line > 0 && !yield(use{Claim: c, passing: true}) {
						return
					}
				}
			}
		}
	}
}

// isOfAnotherModule reports whether a reference starts with the name of a Python module that the repository lacks.
func isOfAnotherModule(page *claim.Page, target string) bool {
	module, _, qualified := strings.Cut(target, ".")
	return qualified && module != "" && isLower(module[0]) && python.PathsOf(page.Index).File("", module) == nil
}

// addText reads the spans, and the names that headings, first cells and the terms of definition lists give without markup.
func (all *uses) addText(b *document.Block) {
	switch b.Kind {
	case document.Heading:
		all.addInline(b.Inline, true, nil)
	case document.Paragraph:
		isBareTerm := isWord(b.Text) && strings.Contains(b.Text, "_")
		all.addInline(b.Inline, isBareTerm, func(span document.Span) bool { return b.Item && span.Offset == 0 || isTerm(b.Inline, span) })
	}
	for _, row := range b.Rows {
		for i, cell := range row.Cells {
			all.addInline(cell, i == 0, nil)
		}
	}
}

// addInline reads some text. All names of a title are entries, and otherwise those in a span that opens one.
func (all *uses) addInline(in document.Inline, title bool, opensEntry func(document.Span) bool) {
	if title && len(in.Spans) == 0 && isNameAlone(in.Text) {
		line, column := in.Place(0)
		all.addBare(document.Span{Text: in.Text, Line: line, Column: column}, true)
	} else {
		all.addUnmarked(in)
	}
	for _, span := range in.Spans {
		// A role is among the references, or else names something that is no symbol.
		if !span.Linked && !span.Referenced && span.Role == "" {
			all.addSpan(span, title || opensEntry != nil && opensEntry(span))
		}
	}
}

// ornament is what may precede a term: signs, and emoji by name.
var ornament = pattern.Lazy(`^(?:\W|:\w+:)*$`)

// isTerm reports whether a span has the first line of its text to itself.
func isTerm(in document.Inline, span document.Span) bool {
	const maxOrnament = 24 // bytes
	if span.Offset > maxOrnament {
		return false
	}
	rest, _, _ := strings.Cut(in.Text[min(len(in.Text), span.Offset+len(span.Text)+len("``")):], "\n")
	return strings.Trim(rest, " :") == "" && ornament().MatchString(in.Text[:span.Offset])
}

// addUnmarked reads the names that running text gives without markup. A capitalised
// word may be a product's name, unless it is called.
func (all *uses) addUnmarked(in document.Inline) {
	at, inSpan := 0, false
	for field := range strings.SplitAfterSeq(in.Text, " ") {
		name, _, key := strings.Cut(strings.TrimRight(field, " .,:;"), "=")
		name, called := strings.CutSuffix(name, "()")
		if !inSpan && isCodeLike(name) && isWord(name) {
			line, column := in.Place(at)
			c := claim.Claim{Line: line, Column: column, Text: name}
			*all = append(*all, use{Claim: c, called: called, key: key, unmarked: true, passing: !called && isCapitalised(name)})
		}
		inSpan = inSpan != (strings.Count(field, "`")%2 == 1)
		at += len(field)
	}
}

func isWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !source.IsWordByte(byte(r)) })
}

// addLabel reads the label of a link within the manual, if that is a name with no markup.
func (all *uses) addLabel(link document.Link) {
	if link.Kind != document.Direct || strings.Contains(link.Target, "//") || !isNameAlone(link.Text) {
		return
	}
	all.addBare(document.Span{Text: link.Text, Line: link.Line}, false)
}

// linksToOurPackage reports whether a link leads to the published reference of one of the repository's Go modules.
func linksToOurPackage(page *claim.Page, link document.Link) bool {
	_, target, ok := strings.Cut(link.Target, "//pkg.go.dev/")
	return ok && slices.ContainsFunc(modules.Of(page.Index).GoModules(), func(m modules.GoModule) bool {
		rest, within := strings.CutPrefix(target, m.Path)
		return within && (strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "/"))
	})
}

// addOurs reads the text of such a link, if that is one span.
func (all *uses) addOurs(link document.Link) {
	name := strings.Trim(link.Text, "`")
	if name == link.Text || !isNameAlone(name) {
		return
	}
	start := len(*all)
	all.addNames(document.Span{Text: name, Line: link.Line}, false)
	for i := start; i < len(*all); i++ {
		(*all)[i].ours = true
	}
}

// addBare reads a name that has no markup.
func (all *uses) addBare(span document.Span, defines bool) {
	start := len(*all)
	all.addSpan(span, defines)
	for i := start; i < len(*all); i++ {
		(*all)[i].unmarked = true
	}
}

var (
	nameAlone = pattern.Lazy(`^\.?[A-Za-z_$][\w$.#:]*\??(?:\(.*\).*)?$`)
	// A path, an address, a pattern or a file's name.
	notCode = pattern.Lazy(`\w/|/\w|\\[^A-Z]|\w\*|\*_|^-|^\w+(?:\.\w+)*\.[a-z0-9]{1,4}$`)
)

func isNameAlone(text string) bool { return nameAlone().MatchString(text) }

func (all *uses) addSpan(span document.Span, defines bool) {
	if !strings.ContainsAny(span.Text, `/\*-.`) || !notCode().MatchString(span.Text) {
		all.addNames(span, defines)
	}
}

// leftOut is the receiver of a span such as `.start()`, which the page's other such spans tend to share.
const leftOut = "."

func (all *uses) addNames(span document.Span, defines bool) {
	for u, at := range wordsIn(syntax.JavaScript, strings.ReplaceAll(span.Text, "#", ".")) {
		depth := strings.Count(span.Text[:at], "(") - strings.Count(span.Text[:at], ")")
		// A plain argument is a label of the writer's choosing, also before its type.
		isKey := u.key && (strings.Contains(span.Text[:at], "{") || !strings.HasPrefix(span.Text[at+len(u.Text):], ":"))
		if depth > 0 && !u.called && !isKey && !u.member && !isCapitalised(u.Text) {
			continue
		}
		u.Line, u.defines = span.Line, defines && depth == 0
		before, after := span.Text[:at], span.Text[at+len(u.Text):]
		isInBrackets := strings.HasPrefix(after, ">") && strings.HasSuffix(before, "<") && !endsInType(strings.TrimSuffix(before, "<"))
		u.pattern = strings.HasSuffix(before, ".*") || isInBrackets && (!isCapitalised(u.Text) || len(before)+len(after) > len("<>"))
		if at == len(".") && u.member {
			u.receiver = leftOut
		}
		if span.Column > 0 {
			u.Column = span.Column + at
		}
		*all = append(*all, u)
	}
}

// endsInType reports whether some code ends in a name that can take type arguments.
func endsInType(code string) bool {
	return code != "" && source.IsWordByte(code[len(code)-1]) && !strings.HasSuffix(code, "_")
}

var (
	// dataKey is a key at the start of a line of JSON, YAML or TOML, and quotedKey one in code.
	dataKey   = pattern.Lazy(`(?m)^[ \t-]*"?(\w+)"? *[:=]`)
	quotedKey = pattern.Lazy(`(?m)^[ \t]*["'](\w+)["']:`)
)

// addExample reads all but an example's variables, whose names are the writer's.
func (all *uses) addExample(b *document.Block, evident syntax.Language) {
	language := syntax.LanguageNamed(b.Lang)
	if b.Lang == "" && strings.Contains(b.Text, "(") {
		language = evident
	}
	add := func(u use, at int) {
		u.Line, u.Column = b.Place(at)
		u.example = true
		if u.member && u.receiver == "" {
			u.receiver = leftOut + strconv.Itoa(b.Line) // the calls of one example's chains tend to share theirs
		}
		*all = append(*all, u)
	}
	switch {
	case language.IsData():
		for _, at := range dataKey().FindAllStringSubmatchIndex(b.Text, -1) {
			add(use{Claim: claim.Claim{Text: b.Text[at[2]:at[3]]}, key: true}, at[2])
		}
	case language.IsCode():
		for u, at := range wordsIn(language, b.Text) {
			if u.called || u.member || u.key || isCapitalised(u.Text) || isImport(b.Text, at) {
				add(u, at)
			}
		}
		if strings.Contains(b.Text, `":`) || strings.Contains(b.Text, "':") {
			for _, at := range quotedKey().FindAllStringSubmatchIndex(b.Text, -1) {
				add(use{Claim: claim.Claim{Text: b.Text[at[2]:at[3]]}, key: true}, at[2])
			}
		}
	case b.Lang == "":
		// It may be output, in which only a call is surely code.
		for u, at := range wordsIn(syntax.JavaScript, b.Text) {
			if u.called {
				add(u, at)
			}
		}
	}
}

// variables are the names that a page's examples have for their own values.
type variables map[string]bool

func variablesOf(page *claim.Page) variables {
	return claim.Once(page, func(page *claim.Page) variables {
		found := variables{}
		blocks := page.Document().Blocks
		for i := range blocks {
			if language := examples.LanguageOf(page, &blocks[i]); language.IsCode() {
				found.add(tokensOf(language, []byte(blocks[i].Text)))
			}
		}
		return found
	})
}

func (v variables) add(t tokens) {
	for i := range t.list {
		if !t.isName(i) || isCapitalised(t.text(i)) || t.text(i-1) == "." {
			continue
		}
		isOperand := slices.Contains([]string{",", ")", ";", ".", "["}, t.text(i+1))
		followsType := t.text(i+1) == "=" && !t.list[i].First && (t.isName(i-1) && isCapitalised(t.text(i-1)) || t.text(i-1) == ">")
		if isOperand || followsType {
			v[t.text(i)] = true
		}
	}
}

func isImport(code string, at int) bool {
	line := code[strings.LastIndexByte(code[:at], '\n')+1 : at]
	return strings.Contains(line, "import ") || strings.HasPrefix(line, "use ")
}

// wordsIn yields each name in some code, with its offset.
func wordsIn(language syntax.Language, code string) iter.Seq2[use, int] {
	return func(yield func(use, int) bool) {
		tokens := tokensOf(language, []byte(code))
		for i, t := range tokens.list {
			if t.Kind != lex.Ident || !source.IsWordByte(code[t.Start]) {
				continue
			}
			u := use{Claim: claim.Claim{Text: code[t.Start:t.End]}}
			switch tokens.text(i - 1) {
			case ".", "?.", "::", "->", "#":
				u.member = true
				if tokens.isName(i - 2) {
					u.receiver = tokens.text(i - 2)
				}
			}
			switch tokens.text(i + 1) {
			case "(":
				u.called = true
			case "=":
				u.key = !u.member
			case ":":
				u.key = !u.member && language != syntax.Python // where it opens a block or a type
			}
			isOwnField := slices.Contains([]string{"self", "this", "prototype"}, u.receiver) && tokens.text(i+1) == "="
			isJavaMethod := language == syntax.Java && u.called && (tokens.isName(i-1) || tokens.text(i-1) == "void")
			u.bound = isOwnField || isJavaMethod || tokens.namesImport(language, i)
			if !yield(u, int(t.Start)) {
				return
			}
		}
	}
}

// namesImport reports whether the word at i is the writer's own name for what is imported or caught.
func (t tokens) namesImport(language syntax.Language, i int) bool {
	before, after := t.text(i-1), t.text(i+1)
	switch before {
	case "import":
		return language.IsScript() && (after == "from" || after == ",")
	case "as": // which may be a cast
		return !isCapitalised(t.text(i)) || after == "," || after == "}" || isImport(t.code, int(t.list[i].Start))
	}
	return false
}

// tokens is some code without its comments.
type tokens struct {
	code string
	list []lex.Token
}

func tokensOf(language syntax.Language, code []byte) tokens {
	return tokens{string(code), lex.Append(nil, language, code)}
}

// text returns the token at a position, and nothing outside the code.
func (t tokens) text(i int) string {
	if i < 0 || i >= len(t.list) {
		return ""
	}
	return t.code[t.list[i].Start:t.list[i].End]
}

func (t tokens) isName(i int) bool { return i >= 0 && i < len(t.list) && t.list[i].Kind == lex.Ident }

// minLength leaves out names so short that many others are one edit away.
const minLength = 6

// isCodeLike reports whether the word has several parts, as no word of plain text has.
func isCodeLike(word string) bool {
	if len(word) < minLength || !isLetter(word[0]) {
		return false
	}
	for i := 1; i < len(word)-1; i++ {
		switch c := word[i]; {
		case c == '_', isUpper(c) && (!isUpper(word[i-1]) || isLower(word[i+1])):
			return true
		}
	}
	return false
}

func isUpper(c byte) bool            { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool            { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool           { return isUpper(c) || isLower(c) }
func isCapitalised(word string) bool { return isUpper(word[0]) }
