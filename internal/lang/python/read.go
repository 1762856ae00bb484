package python

import (
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// Read reads a module.
func Read(source []byte) decl.Decl {
	root, err := tree.Parse(syntax.Python, source)
	if err != nil {
		return decl.Decl{}
	}
	return decl.Python(root)
}
