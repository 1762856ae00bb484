// Package languages lists the languages whose declarations audit reads.
package languages

import (
	"sync"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/lang/imports"
	"audit/internal/lang/java"
	"audit/internal/lang/python"
	"audit/internal/lang/rust"
	"audit/internal/lang/script"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// language is what one folder under internal/lang provides.
type language struct {
	reads     func(syntax.Language) bool
	resolver  func(*index.Index) lang.Resolver
	topLevel  func(*index.File) []decl.Decl
	summarise func(syntax.Language, []byte) imports.Summary // nil if its imports are not read
}

func all() []language {
	return []language{
		{only(syntax.Python), resolver(python.New), python.TopLevel, python.Summarise},
		{syntax.Language.IsScript, resolver(script.New), script.TopLevel, script.Summarise},
		{only(syntax.Go), resolver(golang.Of), golang.TopLevel, golang.Summarise},
		{only(syntax.Java), resolver(java.Of), java.TopLevel, nil},
		{only(syntax.Rust), resolver(rust.Of), rust.TopLevel, rust.Summarise},
	}
}

func only(one syntax.Language) func(syntax.Language) bool {
	return func(l syntax.Language) bool { return l == one }
}

func resolver[R lang.Resolver](of func(*index.Index) R) func(*index.Index) lang.Resolver {
	return func(x *index.Index) lang.Resolver { return of(x) }
}

var list = sync.OnceValue(all)

// find returns the entry for a language, or the zero one.
func find(l syntax.Language) language {
	for _, entry := range list() {
		if entry.reads(l) {
			return entry
		}
	}
	return language{}
}

// Resolvers returns the snapshot's resolver for each language that has one.
func Resolvers(x *index.Index) []lang.Resolver {
	var resolvers []lang.Resolver
	for _, entry := range list() {
		resolvers = append(resolvers, entry.resolver(x))
	}
	return resolvers
}

// Resolver returns the snapshot's resolver for a language, or nil.
func Resolver(x *index.Index, l syntax.Language) lang.Resolver {
	if entry := find(l); entry.resolver != nil {
		return entry.resolver(x)
	}
	return nil
}

// Declarations returns what a file declares at its top level, which the caller must not modify.
// A method that stands outside its type is among them, with its Receiver.
func Declarations(f *index.File) []decl.Decl {
	if entry := find(f.Language); entry.topLevel != nil {
		return entry.topLevel(f)
	}
	return nil
}

// Summarises reports whether [Summarise] knows the language.
func Summarises(l syntax.Language) bool { return find(l).summarise != nil }

// Summarise says how a file is tied to others: what it imports, declares and uses.
func Summarise(l syntax.Language, source []byte) imports.Summary {
	if entry := find(l); entry.summarise != nil {
		return entry.summarise(l, source)
	}
	return imports.Summary{}
}
