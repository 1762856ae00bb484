package script

import (
	"bytes"

	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

var (
	importType  = pattern.Lazy(`\bimport ?\(['"][^'"\n]*['"]\)`)
	newModifier = pattern.Lazy(`\bexport (type) \*|[<,]\s*(in out|in|out|const) [A-Z]\w*(?: extends| =|[,>])`)
)

// Parse is [tree.Parse], except that it gets past some TypeScript that is newer than
// the grammar: import("x").T, export type *, and modifiers on type parameters.
func Parse(lang syntax.Language, text []byte) (tree.Node, error) {
	root, err := tree.Parse(lang, text)
	if !root.Broken() || lang != syntax.TypeScript && lang != syntax.TSX {
		return root, err
	}
	plain := importType().ReplaceAllFunc(text, func(call []byte) []byte { return bytes.Repeat([]byte("x"), len(call)) })
	for _, at := range newModifier().FindAllSubmatchIndex(plain, -1) {
		for i := max(at[2], at[4]); i < max(at[3], at[5]); i++ {
			plain[i] = ' '
		}
	}
	if bytes.Equal(plain, text) {
		return root, nil
	}
	root, err = tree.Parse(lang, plain)
	root.ShowText(text) // no offset has moved, so the nodes can show the real text
	return root, err
}
