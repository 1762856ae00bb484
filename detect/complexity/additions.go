package complexity

import (
	"slices"

	"audit/internal/rewrite"
	"audit/internal/syntax/funcs"
	"audit/internal/syntax/lex"
)

// additions names the costliest blocks that a change wrote into an older function, since
// its author should not have to rework the rest. It is empty if there are none that can move.
func (fn function) additions() string {
	if fn.before == nil || fn.before.File(fn.file.Path) == nil {
		return ""
	}
	hunks := rewrite.Diff(string(fn.before.File(fn.file.Path).Text()), string(fn.file.Text()))
	isNew := func(first, last int) bool {
		added := 0
		for _, h := range hunks {
			added += max(0, min(last+1, h.Start+h.Added)-max(first, h.Start))
		}
		return 4*added >= 3*(last-first+1) // a diff may match a brace with an older one
	}
	if isNew(fn.Line, fn.EndLine) {
		return ""
	}
	language, source := fn.file.Language, fn.file.Text()
	tokens := lex.Append(nil, language, source)
	functions, _ := funcs.FindIn(language, source, tokens, funcs.Options{}) // the first pass has reported any error
	i := slices.IndexFunc(functions, func(f *funcs.Function) bool { return f.Line == fn.Line && f.Name == fn.Name })
	if i < 0 {
		return ""
	}
	t := trial{Function: functions[i], file: textOf(fn.file, tokens)}
	var added []*funcs.Block
	for b := range all(t.Body) {
		isStatement := b.Kind == funcs.If || b.Kind == funcs.Loop || b.Kind == funcs.Switch
		isWorthMoving := b.Cost >= leastCost && (b.Cost > b.Own || size(b) >= leastLines)
		if isStatement && isWorthMoving && isNew(b.Line, b.EndLine) && !t.isPinned(b) {
			added = append(added, b)
		}
	}
	if len(added) == 0 {
		return ""
	}
	added = costliest(outermost(added), mostNamed)
	slices.SortFunc(added, func(a, b *funcs.Block) int { return a.Line - b.Line })
	return describeAll(added)
}
