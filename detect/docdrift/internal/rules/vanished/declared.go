package vanished

import (
	"bytes"
	"slices"
	"strings"

	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// declaration is a name that a file introduces, as opposed to one that it only uses.
type declaration struct {
	name string
	line int
	sort sort
}

// sort is how readers meet a name.
type sort uint8

const (
	public    sort = iota
	parameter      // only as a keyword or an option's key
	private        // only if they work on the code
	spelled        // as text that the program reads: a flag, variable, key or task
	quoted         // perhaps as such text; only a rename shows that the name was the project's to choose
)

// scope is an open bracket, or in Python an indented block.
type scope struct {
	declares   bool // its statements declare names, as those of a file or a type do
	parameters bool // it lists a declaration's parameters
	options    bool // it is a literal whose keys are the project's own options
	indent     int

	start   int  // the token with which its current statement begins
	inValue bool // that statement has reached its initialiser
}

// scanner finds declarations by their tokens, in the same way for every language of the lexer.
type scanner struct {
	language syntax.Language
	src      []byte
	tokens   []lex.Token
	scopes   []scope
	found    []declaration
}

func declaredInCode(language syntax.Language, src []byte) []declaration {
	s := &scanner{language: language, src: src, tokens: lex.Append(nil, language, src), scopes: []scope{{declares: true, indent: -1}}}
	for i, t := range s.tokens {
		if t.First {
			s.startLine(i)
		}
		switch t.Kind {
		case lex.Punct:
			s.punctuation(i)
		case lex.Ident:
			if sort, ok := s.declares(i); ok {
				s.found = append(s.found, declaration{strings.TrimLeft(s.text(i), "$@:"), int(t.Line), sort})
			}
		case lex.String:
			s.found = append(s.found, spelledIn(src, t)...)
		case lex.Directive:
			if match := macro().FindSubmatch(t.Text(src)); match != nil {
				s.found = append(s.found, declaration{string(match[1]), int(t.Line), public})
			}
		}
	}
	return s.found
}

var macro = pattern.Lazy(`^#\s*define\s+(\w+)`)

func (s *scanner) top() *scope { return &s.scopes[len(s.scopes)-1] }

func (s *scanner) text(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return string(s.tokens[i].Text(s.src))
}

func (s *scanner) is(i int, texts ...string) bool {
	return i >= 0 && i < len(s.tokens) && slices.ContainsFunc(texts, func(text string) bool { return s.tokens[i].Is(s.src, text) })
}

// headHas reports whether the current statement has one of the words before a token.
func (s *scanner) headHas(before int, words ...string) bool {
	const longestHead = 60 // tokens
	for i := s.top().start; i < min(before, s.top().start+longestHead); i++ {
		if s.is(i, words...) && !s.is(i-1, ".") {
			return true
		}
	}
	return false
}

// startLine ends the statement, unless the line before is plainly unfinished.
func (s *scanner) startLine(i int) {
	if s.language == syntax.Python && s.top().indent != bracket {
		s.indentTo(i)
	}
	if s.is(i-1, "=", "=>", "|", "extends", "implements") || s.is(i, "{", ".", "extends", "implements", "where", ":") {
		return
	}
	s.top().start, s.top().inValue = i, false
}

// bracket is the indent of a scope that a bracket opened.
const bracket = -2

func (s *scanner) indentTo(i int) {
	start := int(s.tokens[i].Start)
	indent := start - bytes.LastIndexByte(s.src[:start], '\n') - 1
	if s.is(i-1, ":") {
		declares := s.top().declares && !s.headHas(i, "def")
		s.scopes = append(s.scopes, scope{declares: declares, indent: indent})
	}
	for len(s.scopes) > 1 && indent < s.top().indent {
		s.scopes = s.scopes[:len(s.scopes)-1]
	}
}

func (s *scanner) punctuation(i int) {
	switch s.tokens[i].Code {
	case '{', '(', '[':
		s.scopes = append(s.scopes, s.opened(i))
	case '}', ')', ']':
		if s.top().indent == bracket {
			s.scopes = s.scopes[:len(s.scopes)-1]
		}
		if s.tokens[i].Code == '}' && !s.top().inValue {
			s.top().start = i + 1
		}
	case ';':
		s.top().start, s.top().inValue = i+1, false
	case ',':
		if s.top().parameters {
			s.top().start, s.top().inValue = i+1, false
		}
	case '=':
		s.top().inValue = true
	}
}

var optionsName = pattern.Lazy(`(?i)default|option|opts|config|setting|schema|props|exports`)

// opened returns the scope that the bracket opens.
func (s *scanner) opened(i int) scope {
	outer := s.top()
	inner := scope{indent: bracket, start: i + 1}
	switch s.tokens[i].Code {
	case '(':
		isGroup := s.language == syntax.Go && s.is(i-1, "const", "var", "type")
		followsName := len(s.found) > 0 && s.found[len(s.found)-1].name == s.text(i-1)
		inner.declares = outer.declares && isGroup
		inner.parameters = followsName && s.language != syntax.Go && !s.headHas(i, "class") || s.is(i-1, "constructor")
		if s.language == syntax.Kotlin || s.headHas(i, "record") {
			inner.parameters = followsName
		}
		inner.options = outer.options || s.namesOptions(i)
	case '{':
		isType := s.headHas(i, "class", "interface", "struct", "enum", "trait", "impl", "object", "module", "mod", "namespace", "record", "type", "extern")
		isFunction := s.headHas(i, "func", "fn", "fun", "function") || s.is(i-1, "=>") || s.is(i-1, ")") && !s.headHas(i, "class", "record")
		isMember := s.language.IsScript() && s.is(i-1, ":", "|", "&") && !outer.inValue && len(s.scopes) > 1
		inner.declares = (outer.declares || s.headHas(i, "class")) && (isType && !isFunction || isMember)
		inner.parameters = outer.parameters && s.language.IsScript() // destructured, or typed in place
		inner.options = !isFunction && (outer.options || s.namesOptions(i))
	}
	return inner
}

// namesOptions reports whether the bracket is in the value of a script's top-level variable such as defaultOptions.
func (s *scanner) namesOptions(i int) bool {
	if !s.language.IsScript() || len(s.scopes) > 1 || !s.top().inValue {
		return false
	}
	for at := s.top().start; at < i && !s.is(at, "="); at++ {
		if s.tokens[at].Kind == lex.Ident && optionsName().MatchString(s.text(at)) {
			return true
		}
	}
	return false
}

// declares reports whether the name is being declared, and as what.
func (s *scanner) declares(i int) (sort, bool) {
	here := s.top()
	switch {
	case s.is(i-1, ".", "->", "?."):
		return s.declaresMember(i)
	case here.parameters:
		isName := !here.inValue && s.is(i+1, ",", ")", "}", ":", "=", "?") && !s.is(i-1, ":", "|", "<", "&", "@")
		return parameter, isName && s.language != syntax.C && s.language != syntax.CPP
	case s.isObjectMethod(i):
		return s.visibility(i), true
	case here.options:
		return parameter, s.is(i+1, ":") && s.is(i-1, "{", ",")
	case !here.declares, s.headHas(i, "import", "use", "using", "package", "from", "require"), s.is(i+2, "require"):
		return 0, false
	case s.followsKeyword(i):
		return s.visibility(i), true
	case here.inValue:
		return 0, false
	}
	return s.visibility(i), s.declaresByPlace(i)
}

func (s *scanner) followsKeyword(i int) bool {
	return s.is(i-1, "func", "def", "fn", "fun", "function", "class", "interface", "struct", "enum", "trait", "type", "typealias", "record",
		"object", "module", "mod", "namespace", "const", "let", "var", "val") || s.is(i-1, "*") && s.is(i-2, "function")
}

// declaresMember is for a name after a dot: a field that is assigned, an export, or an option that is read.
func (s *scanner) declaresMember(i int) (sort, bool) {
	switch {
	case s.is(i-2, "self", "this", "$this", "exports", "prototype") && s.is(i+1, "=", ":"), s.is(i-3, "def") && s.is(i-2, "self"):
		return s.visibility(i), true
	case s.is(i-2, "env"):
		return spelled, true
	case s.language == syntax.Kotlin && s.headHas(i, "fun") && s.is(i+1, "(") && s.top().declares && !s.top().inValue:
		return s.visibility(i), true // an extension
	}
	return parameter, s.language.IsScript() && s.is(i-2, "opts", "options") && !s.is(i+1, "(")
}

// isObjectMethod recognises a script's method wherever its object stands: name(arguments) {.
func (s *scanner) isObjectMethod(i int) bool {
	if !s.language.IsScript() || !s.is(i+1, "(") || !s.tokens[i].First && !s.is(i-1, "async", "get", "set", "static") {
		return false
	}
	const longestParameters = 200 // tokens
	depth := 0
	for at := i + 1; at < min(len(s.tokens), i+longestParameters); at++ {
		switch s.tokens[at].Code {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return s.is(at+1, "{") || s.is(at+1, ":") && !s.is(i-1, "?")
			}
		}
	}
	return false
}

// declaresByPlace is for the declarations that have no keyword, such as fields and Java's methods.
func (s *scanner) declaresByPlace(i int) bool {
	first := i == s.top().start
	switch {
	case s.language == syntax.Go:
		isMethod := s.is(i-1, ")") && s.is(i+1, "(") && s.is(s.top().start, "func")
		return isMethod || len(s.scopes) > 1 && (first || s.is(i-1, ",")) && !s.is(i+1, ".")
	case s.language == syntax.Python:
		return first && s.is(i+1, "=", ":")
	case s.language == syntax.Ruby:
		return first && s.is(i+1, "=") && isCapitalised(s.text(i)) || strings.HasPrefix(s.text(s.top().start), "attr_") && !first
	case len(s.scopes) == 1 && (s.language.IsScript() || s.language == syntax.PHP):
		return false // the top of a script holds calls
	case s.is(i-1, ":", "<", "|", "&", "@", ")", "=>", "#", "extends", "implements", "new", "throws", "for", "impl", "keyof", "typeof"):
		return false // a type, or an annotation
	case s.is(i+1, "<"):
		return s.language.IsScript()
	}
	return s.is(i+1, "(", "=", ";", ":", "?", ",", "{", "}", "=>") && !s.headHas(i, "extends", "implements", "throws")
}

func (s *scanner) visibility(i int) sort {
	name := s.text(i)
	isHidden := strings.HasPrefix(name, "_") || strings.HasPrefix(name, "#") || s.headHas(i, "private") ||
		s.language == syntax.Go && !isCapitalised(name)
	if isHidden {
		return private
	}
	return public
}

func isCapitalised(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }
