package markdown

import (
	"regexp"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

// includeSyntax is one generator's way to take in a file. Its pattern has a group for the
// path, and one for the region or lines.
type includeSyntax struct {
	name     string
	sign     string // every use holds this, which is cheaper to look for than the pattern
	pattern  func() *regexp.Regexp
	inFences bool // it is applied inside fences too
	code     bool // it always shows the file as code
}

var snippetPath = pattern.Lazy(`^([^;:\s][^:]*)(?::([^/].*)?)?$`)

var includeSyntaxes = []includeSyntax{
	// pymdownx.snippets
	{name: "--8<--", sign: "8<", inFences: true, pattern: pattern.Lazy(`^-+8<-+ +["']([^;:"'][^:"']*)(?::([^/"'][^"']*))?["']$`)},
	// mdx_include and markdown-include
	{name: "{!", sign: "{!", inFences: true, pattern: pattern.Lazy(`(?:^|[^\\])\{![>+-]? *([\pL\d_./@~-]+) *(?:\[ln:([^\]]*)\])? *!`)},
	{name: "{*", sign: "{* ", code: true, pattern: pattern.Lazy(`^\{\* +(\S+\.\w+)(?: +ln\[([^\]]*)\])?.*\*\}$`)},
	{name: "include-markdown", sign: "include-markdown", pattern: pattern.Lazy(`(?:^|\{%-? *)include-markdown +["']([^"']+)["']()`)},
	{name: "include", sign: "{%", inFences: true, pattern: pattern.Lazy(`\{%-? *include +["']([^"']+)["']() *(?:[^ ~+|]|$)`)},
	// Jekyll
	{name: "include_relative", sign: "include_relative", inFences: true, pattern: pattern.Lazy(`\{%-? *include_relative +([^\s{%]+)()`)},
	// remark-code-import, on a fence's first line
	{name: "file=", sign: " file=", inFences: true, pattern: pattern.Lazy(`^[\x60~]{3,}.* file=["']?((?:\.{1,2}|<rootDir>)/[^\s"'#]+)(?:#L(?:\d+-L)?(\d+))?`)},
	// VitePress
	{name: "<<<", sign: "<<<", code: true, pattern: pattern.Lazy(`^<<< *([^\s<#{\[]+(?: [\w/ -]+\.\w+)?)(?:#([\w.-]+))?`)},
	{name: "@include", sign: "@include", pattern: pattern.Lazy(`<!-- *@include: *([^\s#{]+?)(?:#([^\s{]+?)|\{([\d,]*)\})?(?:\{[\d,]*\})? *-->`)},
	// mdBook
	{name: "#include", sign: "{{", inFences: true, pattern: pattern.Lazy(`(?:^|[^\\])\{\{ *#(?:include|rustdoc_include|playground) +([^\s:}]+)(?::([^\s}]*))?`)},
	// MDX and Docusaurus
	{name: "import", sign: "import ", pattern: pattern.Lazy(`^import .*["']((?:\.{1,2}|@site)/[^"']+\.mdx?)["']()`)},
	{name: "import", sign: "raw-loader!", code: true,
		pattern: pattern.Lazy(`^import .*["']!*raw-loader!(?:[\w-]+!)*((?:\.{0,2}|@site)/[^"'?]+)["'?]()`)},
	// docsify
	{name: ":include", sign: ":include", pattern: pattern.Lazy(`\]\(([^\s()]+) +["']:include(?:.*:fragment=([\w-]+))?`)},
}

func (s *scanner) includes(line document.Inline, inCode bool) {
	if strings.Contains(line.Text, "-8<-") && strings.Trim(line.Text, "-") == "8<" {
		s.snippets = !s.snippets && s.hasSnippetBlock()
		return
	}
	if s.snippets {
		if at := snippetPath().FindStringSubmatchIndex(line.Text); at != nil {
			s.include(includeSyntax{name: "--8<--"}, line, at, inCode)
		}
		return
	}
	known := len(s.doc.Includes)
	for _, syntax := range includeSyntaxes {
		if inCode && !syntax.inFences || !strings.Contains(line.Text, syntax.sign) {
			continue
		}
		for _, at := range syntax.pattern().FindAllStringSubmatchIndex(line.Text, -1) {
			if inCode || !isQuoted(line.Text, at[2]) {
				s.include(syntax, line, at, inCode)
			}
		}
	}
	if len(s.doc.Includes) == known && !inCode && strings.Contains(line.Text, ".md") {
		if at := anyInclude().FindStringSubmatchIndex(line.Text); at != nil {
			s.include(includeSyntax{}, line, at, false)
		}
	}
}

// anyInclude is a plugin's own way to take in a page, as in !!!include(a.md)!!! or @import "a.md".
// It has no name, since we do not know where its path starts.
var anyInclude = pattern.Lazy(`^[!@{<%:$][^\w\x60]{0,5}(?i:include|import|embed|insert|partial|snippet)[\w-]*\W[^\x60]*?([\w./-]+\.mdx?)\b`)

// hasSnippetBlock reports whether bare scissors come in pairs. One alone is a line to cut along.
func (s *scanner) hasSnippetBlock() bool {
	if s.scissors == 0 {
		for _, line := range s.written {
			if strings.Trim(string(line), "-> \t\n") == "8<" {
				s.scissors++
			}
		}
	}
	return s.scissors%2 == 0
}

var (
	fromTop = pattern.Lazy(`^1?[-:,]\d+$`)
	column  = pattern.Lazy(`\.\d+`) // mdx_include writes line 10, column 25 as 10.25
)

func (s *scanner) include(syntax includeSyntax, line document.Inline, at []int, inCode bool) {
	include := document.Include{Syntax: syntax.name, Target: line.Text[at[2]:at[3]], Code: inCode || syntax.code}
	include.Line, include.Column = line.Place(at[2])
	include.Optional = strings.Contains(line.Text[at[3]:], "ignore missing")
	for group := 4; group < len(at); group += 2 {
		if at[group] < 0 {
			continue
		}
		switch part := line.Text[at[group]:at[group+1]]; {
		case strings.Trim(part, "0123456789:,-. ") != "":
			include.Region = part
		case strings.Contains(":"+part, ":-"): // a negative number counts from the end
		case fromTop().MatchString(part): // past the end, it still shows all that it did
		default:
			include.Last = document.HighestNumber(column().ReplaceAllString(part, ""))
		}
	}
	s.doc.Includes = append(s.doc.Includes, include)
}
