package product

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lang/tokens"
	"audit/internal/lang/use"
)

// UsedInCode is why the rules abstain on a name that code which [IsRun] uses as the page does.
var UsedInCode = &detect.Reason{
	Name: "used-in-code",
	Doc:  "The repository's own code or tests use the name in the same way, so it exists by means that audit does not follow.",
}

// IsRun reports whether someone would notice if the file used a name that is gone: it is
// the product's, or a test. Samples go stale with the pages.
func IsRun(x *index.Index, f *index.File) bool { return Includes(x, f) || x.Traits(f) == index.Test }

// Imports reports whether the file binds the name by an import from the specifier. With no name, any will do.
func Imports(f *index.File, specifier, name string) bool { return imports(f, name+" "+specifier) }

var imports = index.Probe("an import", func(f *index.File, pair string) bool {
	name, specifier, _ := strings.Cut(pair, " ")
	return slices.ContainsFunc(use.OutlineOf(f.Language, string(f.Text())).Imports, func(i use.Imported) bool {
		return i.From == specifier && (name == "" || i.Name == name && !i.Renamed)
	})
})

// Selects reports whether the file's code has receiver.name.
func Selects(f *index.File, receiver, name string) bool { return selects(f, receiver+" "+name) }

var selects = index.Probe("a selection", func(f *index.File, pair string) bool {
	receiver, name, _ := strings.Cut(pair, " ")
	return slices.ContainsFunc(use.OutlineOf(f.Language, string(f.Text())).Accesses, func(a use.Access) bool {
		return a.Receiver == receiver && a.Name == name
	})
})

// Chains reports whether the file's code selects the name anywhere in a chain that starts at the root.
func Chains(f *index.File, root, name string) bool { return chains(f, root+" "+name) }

var chains = index.Probe("a chain", func(f *index.File, pair string) bool {
	root, name, _ := strings.Cut(pair, " ")
	return slices.ContainsFunc(use.OutlineOf(f.Language, string(f.Text())).Accesses, func(a use.Access) bool {
		return a.Root == root && a.Name == name
	})
})

// Passes reports whether the file's code calls a function of this name with the keyword.
func Passes(f *index.File, function, keyword string) bool { return passes(f, function+" "+keyword) }

var passes = index.Probe("a keyword", func(f *index.File, pair string) bool {
	function, keyword, _ := strings.Cut(pair, " ")
	list := tokens.Of(f.Language, f.Text())
	for call := range list.Tokens {
		if !list.Reads(call, function, "(") || list.Is(call-1, "def") {
			continue
		}
		for at, end := call+2, list.Next(call+1); at < end; at = list.Next(at) {
			if list.Reads(at, keyword, "=") {
				return true
			}
		}
	}
	return false
})
