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
	Markdown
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
	Markdown: {"markdown", []string{".md", ".mdx", ".markdown"}},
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
func (l Language) IsCode() bool { return l != Unknown && !l.IsDocument() }

// IsDocument reports whether l is a format of prose. Those come last in the list.
func (l Language) IsDocument() bool { return l >= Markdown }

// IsScript reports whether l is JavaScript, TypeScript or a component format that embeds them.
func (l Language) IsScript() bool {
	return l == JavaScript || l == TypeScript || l == TSX || l == Vue || l == Svelte
}

// LanguageNamed returns the language that a code block's label names.
func LanguageNamed(label string) Language {
	label = strings.ToLower(label)
	extensions := map[string]string{"golang": "go", "python": "py", "javascript": "js", "typescript": "ts", "rust": "rs", "ruby": "rb", "kotlin": "kt", "csharp": "cs", "bash": "sh"}
	if extension, ok := extensions[label]; ok {
		label = extension
	}
	return LanguageOf("fence." + label)
}
