package lang

import (
	"strings"

	"audit/internal/syntax/decl"
)

// Inherited returns symbols for members that owner has from its language's own library,
// given their names between spaces. Nothing is known of them but that they exist.
func Inherited(owner *Symbol, names string) []*Symbol {
	var members []*Symbol
	for name := range strings.FieldsSeq(names) {
		d := decl.Decl{Name: name, Kind: decl.Method, Line: owner.Line, Params: []decl.Param{{Variadic: true}}, Dynamic: true}
		members = append(members, &Symbol{Decl: d, Path: owner.Path, Language: owner.Language, Owner: owner})
	}
	return members
}
