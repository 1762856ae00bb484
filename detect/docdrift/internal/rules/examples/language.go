package examples

import (
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/java"
	javauses "audit/internal/lang/java/uses"
	"audit/internal/lang/python"
	pythonuses "audit/internal/lang/python/uses"
	"audit/internal/lang/rust"
	rustuses "audit/internal/lang/rust/uses"
	"audit/internal/lang/script"
	scriptuses "audit/internal/lang/script/uses"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

type symbol = lang.Symbol

// surface is what the judge asks of the repository. See [dynamic.Resolver] for each question.
type surface interface {
	lang.Resolver
	Import(from, specifier string) *symbol
	Member(owner *symbol, name string) dynamic.Set
	MayHave(owner *symbol, name string) bool
	Calls(s *symbol) []*symbol
	Bodies(signature *symbol) []*symbol
	Result(signature *symbol) dynamic.Result
	Shape(from *symbol, expr string) dynamic.Set
	Props(component *symbol) dynamic.Set
}

// language is a front end with its resolver.
type language struct {
	surface
	syntax syntax.Language
	read   func(syntax.Language, string) use.Example
	// standard are the names that an example takes from its platform unless it says otherwise.
	standard []string
	// typeNamed returns the one public type of a name. It is set for the compiled
	// languages, where a type is known by its name and a call has all its arguments.
	typeNamed func(name string) *symbol

	exports sync.Map // of export to []*symbol
}

func (l *language) reads(other syntax.Language) bool {
	return other == l.syntax || other.IsScript() && l.syntax.IsScript()
}

func (l *language) isCompiled() bool { return l.typeNamed != nil }

// languagesOf lists the languages in which the repository has code.
func languagesOf(repo *claim.Repository) []*language {
	x := repo.Index
	plain := func(read func(string) use.Example) func(syntax.Language, string) use.Example {
		return func(_ syntax.Language, code string) use.Example { return read(code) }
	}
	javaPackage := func(name string) *symbol {
		p, _ := java.Of(x).Package(name)
		return p
	}
	all := []*language{
		{surface: python.New(x), syntax: syntax.Python, read: plain(pythonuses.Read)},
		{
			surface: script.New(x), syntax: syntax.TypeScript, read: scriptuses.Read,
			standard: strings.Fields(`Request Response Headers URL Event Error File Blob FormData WebSocket Worker Promise
				Map Set fetch console process window document module`),
		},
		{
			surface: &compiled{Resolver: rust.Of(x), module: rust.Of(x).Crate, macroMayAdd: rust.Of(x).MacroMayAdd}, syntax: syntax.Rust,
			read: plain(rustuses.Read), typeNamed: rust.Of(x).Named,
			standard: strings.Fields("String Path File Duration Instant Error Result Option Vec Box Command Default Self"),
		},
		{
			surface: &compiled{Resolver: java.Of(x), module: javaPackage}, syntax: syntax.Java,
			read: plain(javauses.Read), typeNamed: java.Of(x).Named,
			standard: strings.Fields(`String Object Integer System List Map Set Optional Stream Streams File Files Path Paths
				Arrays Collections Objects Thread Duration Instant Date Pattern Logger Type Error`),
		},
	}
	return slices.DeleteFunc(all, func(l *language) bool {
		return !slices.ContainsFunc(x.Files(), func(f *index.File) bool { return l.reads(f.Language) })
	})
}

// export is a name in a module or, with no module, the name of a type.
type export struct {
	module *symbol
	name   string
}

// exported returns the public declarations of a name. Every word of every example asks.
func (l *language) exported(e export) []*symbol {
	if known, ok := l.exports.Load(e); ok {
		found, _ := known.([]*symbol)
		return found
	}
	var found []*symbol
	if e.module == nil {
		found = named(l.typeNamed(e.name)).symbols
	} else {
		found = dynamic.Filter(l.Member(e.module, e.name).Symbols, func(s *symbol) bool {
			return s.Public && s.From == "" && s.Kind != decl.Module
		})
	}
	l.exports.Store(e, found)
	return found
}

// compiled is the surface of Rust or Java, where nothing is added to a type at run time.
type compiled struct {
	lang.Resolver
	module      func(name string) *symbol
	macroMayAdd func(method string) bool // nil in Java
	members     sync.Map                 // of *symbol to memberTable
}

type memberTable struct {
	byName map[string][]*symbol
	closed bool
}

func (c *compiled) Import(_, specifier string) *symbol { return c.module(specifier) }

func (c *compiled) Member(owner *symbol, name string) dynamic.Set {
	// Listing a Java package would read all its files.
	if isJavaPackage(owner) {
		return dynamic.Set{Symbols: named(c.Resolve(owner, name)).symbols}
	}
	stored, ok := c.members.Load(owner)
	if !ok {
		members, closed := c.Members(owner)
		table := memberTable{byName: map[string][]*symbol{}, closed: closed}
		for _, m := range members {
			table.byName[m.Name] = append(table.byName[m.Name], m)
		}
		stored, _ = c.members.LoadOrStore(owner, table)
	}
	table, _ := stored.(memberTable)
	return dynamic.Set{Symbols: slices.Clip(table.byName[name]), Closed: table.closed}
}

func isJavaPackage(s *symbol) bool { return s.Language == syntax.Java && s.Kind == decl.Module }

func isTrait(s *symbol) bool {
	return s.Language == syntax.Rust && s.Kind == decl.Type && strings.Contains(s.Signature, "trait ")
}

func (c *compiled) Calls(s *symbol) []*symbol {
	switch {
	case s.Dynamic:
		return nil
	case s.Kind == decl.Function || s.Kind == decl.Method:
		return []*symbol{s}
	case s.Kind == decl.Type && s.Language == syntax.Java:
		return dynamic.Filter(c.Member(s, s.Name).Symbols, func(m *symbol) bool { return m.Kind == decl.Function && m.Owner == s })
	}
	return nil
}

func (c *compiled) MayHave(owner *symbol, name string) bool {
	return c.macroMayAdd != nil && owner.Kind == decl.Type && c.macroMayAdd(name)
}

// The declared types say all here, and package lang reads those.
func (*compiled) Bodies(*symbol) []*symbol          { return nil }
func (*compiled) Result(*symbol) dynamic.Result     { return dynamic.Result{} }
func (*compiled) Shape(*symbol, string) dynamic.Set { return dynamic.Set{} }
func (*compiled) Props(*symbol) dynamic.Set         { return dynamic.Set{} }
