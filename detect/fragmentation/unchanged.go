package fragmentation

import (
	"reflect"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/lang/languages"
)

// reshaped returns the paths of a change that can alter a cluster. Most edits cannot,
// and so need not have the imports of the whole repository resolved.
func (g *graph) reshaped(change *detect.Change) []string {
	if change.Trees[0] == nil {
		return change.Paths // the caller gave no trees to compare
	}
	return slices.DeleteFunc(slices.Clone(change.Paths), func(name string) bool {
		before, after := change.Trees[0].File(name), change.Trees[1].File(name)
		if before == nil || after == nil || !languages.Summarises(after.Language) {
			return false
		}
		return change.Trees[0].Traits(before) == change.Trees[1].Traits(after) && reflect.DeepEqual(g.shapeOf(before), g.shapeOf(after))
	})
}

// shapeOf is a file's summary without its places. The size of one that is too large to be merged does not matter either.
func (g *graph) shapeOf(f *index.File) imports.Summary {
	shape, limits := summary.Of(f), g.limitsAt(f)
	if min(shape.Lines, shape.Body) > max(limits.merged, limits.satellite, limits.tiny) {
		shape.Lines, shape.Body = -1, -1
	}
	shape.FirstLine, shape.LastLine, shape.Imports = 0, 0, slices.Clone(shape.Imports)
	for i := range shape.Imports {
		shape.Imports[i].Line = 0
	}
	return shape
}
