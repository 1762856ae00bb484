// Package syntax names the languages that audit reads and turns their bytes
// into text. Its subpackages turn that text into facts. None of them knows of
// files, settings or findings.
package syntax

import (
	"path"
	"slices"
	"strings"
)

// Language is the grammar that a file is read with.
type Language uint8

// The languages. JavaScript includes JSX.
const (
	Unknown Language = iota
	Go
	JavaScript
	TypeScript
	TSX
	Python
	Rust
	Java
	C
	CPP
	CSharp
	Ruby
	PHP
	Kotlin
	Vue
	Svelte

	// The formats of prose.
	Markdown
	ReStructuredText
	AsciiDoc //nolint:revive // the format spells its name so
	Notebook

	// These are only ever the label of a code block: no file is read with them.
	Shell   // commands
	Console // commands after prompts, with their output
	PlainText
	JSON
	YAML
	TOML
	Dotenv
	Diff
	HTML   // and other markup with tags
	Config // any other language of settings, styles or schemas
	SQL
)

var languages = [...]struct {
	name       string
	extensions []string
}{
	Unknown:    {"unknown", nil},
	Go:         {"go", []string{".go"}},
	JavaScript: {"javascript", []string{".js", ".jsx", ".mjs", ".cjs"}},
	TypeScript: {"typescript", []string{".ts", ".mts", ".cts"}},
	TSX:        {"tsx", []string{".tsx"}},
	Python:     {"python", []string{".py", ".pyi"}},
	Rust:       {"rust", []string{".rs"}},
	Java:       {"java", []string{".java"}},
	C:          {"c", []string{".c"}},
	// A .h file may be either C or C++, and the C++ grammar reads both.
	CPP:      {"cpp", []string{".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"}},
	CSharp:   {"csharp", []string{".cs"}},
	Ruby:     {"ruby", []string{".rb", ".rake"}},
	PHP:      {"php", []string{".php"}},
	Kotlin:   {"kotlin", []string{".kt", ".kts"}},
	Vue:      {"vue", []string{".vue"}},
	Svelte:   {"svelte", []string{".svelte"}},
	Markdown: {"markdown", []string{".md", ".mdx", ".markdown", ".mdc", ".cursorrules", ".windsurfrules", ".clinerules"}},

	ReStructuredText: {"rst", []string{".rst"}},
	AsciiDoc:         {"asciidoc", []string{".adoc", ".asciidoc"}},
	Notebook:         {"notebook", []string{".ipynb"}},

	Shell: {name: "shell"}, Console: {name: "console"}, PlainText: {name: "text"},
	JSON: {name: "json"}, YAML: {name: "yaml"}, TOML: {name: "toml"}, Dotenv: {name: "dotenv"},
	Diff: {name: "diff"}, HTML: {name: "html"}, Config: {name: "ini"}, SQL: {name: "sql"},
}

// LanguageOf picks the language by the file's extension, in any letter case.
func LanguageOf(name string) Language {
	ext := strings.ToLower(path.Ext(name))
	for lang := range languages {
		if slices.Contains(languages[lang].extensions, ext) {
			return Language(lang)
		}
	}
	return Unknown
}

// String returns the language's name, as a Markdown fence would be labelled.
func (l Language) String() string { return languages[l].name }

// IsCode reports whether l is a programming language.
func (l Language) IsCode() bool { return l != Unknown && l < Markdown }

// IsDocument reports whether l is a format of prose.
func (l Language) IsDocument() bool { return l >= Markdown && l <= Notebook }

// IsScript reports whether l is JavaScript, TypeScript or a component format that embeds them.
func (l Language) IsScript() bool {
	return l == JavaScript || l == TypeScript || l == TSX || l == Vue || l == Svelte
}

// aliases are the labels of code blocks that are neither a language's name nor one of its extensions.
var aliases = [...][]string{
	Go:         {"golang"},
	JavaScript: {"node", "nodejs", "es6"},
	Python:     {"python3", "py3", "python2", "pycon", "pycon3", "python-repl", "python-console", "ipython", "ipython3", "doctest"},
	CPP:        {"c++"},
	CSharp:     {"c#"},
	Shell:      {"sh", "bash", "zsh", "fish", "ksh", "shellscript"},
	Console:    {"shell-session", "shellsession", "sh-session", "bash-session", "terminal"},
	PlainText:  {"txt", "plain", "plaintext", "none"},
	JSON:       {"jsonc", "json5"},
	YAML:       {"yml"},
	Dotenv:     {"env"},
	Diff:       {"patch", "udiff"},
	HTML:       {"vue-html", "xml", "svg", "astro", "wxml"},
	Config:     {"cfg", "properties", "css", "scss", "less", "dockerfile", "nginx", "graphql", "proto", "protobuf"},
}

// LanguageNamed returns the language that a code block's label names. A block
// with no label is of an Unknown language.
func LanguageNamed(label string) Language {
	label = strings.ToLower(label)
	for lang := range languages {
		if languages[lang].name == label || lang < len(aliases) && slices.Contains(aliases[lang], label) {
			return Language(lang)
		}
	}
	return LanguageOf("fence." + label)
}

// IsShell reports whether l is a shell's script or session.
func (l Language) IsShell() bool { return l == Shell || l == Console }

// IsData reports whether l is JSON, YAML or TOML.
func (l Language) IsData() bool { return l == JSON || l == YAML || l == TOML }

// IsAgentFile reports whether the path is that of instructions for a coding agent.
func IsAgentFile(name string) bool {
	name = "/" + strings.ToLower(name)
	switch path.Base(name) {
	case "agents.md", "agent.md", "claude.md", "claude.local.md", "gemini.md", "skill.md", "copilot-instructions.md",
		".cursorrules", ".windsurfrules", ".clinerules":
		return true
	}
	folders := []string{"/.cursor/rules/", "/.claude/", "/.github/instructions/", "/.windsurf/rules/", "/.clinerules/"}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(name, folder) })
}
