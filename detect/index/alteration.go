package index

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"audit/internal/syntax/decl"
)

// Alteration is how an edit changes the answers that some work has read of one file.
// An altered read concerns all of the work, unless it can say which names it is about.
type Alteration struct {
	What      string // one of the altered reads; empty if there is none
	Unbounded string // one that is not told below

	Words        []string      // that were looked up, with another answer now
	Texts        []string      // that were searched for, and stand on other lines now
	Names        []string      // of the entries that differ in a [TrackedList]
	Declarations []Declaration // the lists that differ in a [Tracked] fact
	Local        bool          // a [Local] fact differs
}

// Declaration is a list of declarations, before and after an edit.
type Declaration struct{ Before, After []decl.Decl }

// reach is how far one altered read goes.
type reach uint8

const (
	unaltered reach = iota
	bounded         // what it has added to the [Alteration] covers it
	unbounded
)

func reachIf(altered bool, r reach) reach {
	if altered {
		return r
	}
	return unaltered
}

// Tracked is for a package's variables. It returns the fact, whose reader is affected only by an edit that
// changes its value by more than moving lines: see [Edit.Keeps]. If only declarations differ, they are named.
func Tracked[T any](k Fact[T]) Fact[T] {
	return trackedBy(k, func(e *Edit, before, after T, a *Alteration) reach {
		known := len(a.Declarations)
		e.lists = &a.Declarations
		defer func() { e.lists = nil }()
		if !e.Keeps(before, after) {
			return unbounded
		}
		return reachIf(len(a.Declarations) > known, bounded)
	})
}

// TrackedList is [Tracked] for entries that matter only to a page that has their name, or one like it.
func TrackedList[E any](k Fact[[]E], nameOf func(E) string) Fact[[]E] {
	return trackedBy(k, func(e *Edit, before, after []E, a *Alteration) reach {
		names := Differing(e, before, after, nameOf)
		a.Names = append(a.Names, names...)
		return reachIf(len(names) > 0, bounded)
	})
}

// Local is [Tracked] for a fact that is read only as the content of the file's own page.
func Local[T any](k Fact[T]) Fact[T] {
	return trackedBy(k, func(e *Edit, before, after T, a *Alteration) reach {
		differs := !e.Keeps(before, after)
		a.Local = a.Local || differs
		return reachIf(differs, bounded)
	})
}

// Derived is [Tracked] for a fact that only restates a tracked one, which says what has changed.
func Derived[T, S any](k Fact[T], source Fact[S]) Fact[T] {
	return trackedBy(k, func(e *Edit, before, after T, a *Alteration) reach {
		if e.Keeps(before, after) {
			return unaltered
		}
		if source.tracked.examine(e, nil, a) == bounded {
			return bounded
		}
		return unbounded
	})
}

func trackedBy[T any](k Fact[T], compare func(e *Edit, before, after T, a *Alteration) reach) Fact[T] {
	plain := k
	k.tracked = register(k.Name, nil, func(e *Edit, _ Args, a *Alteration) reach {
		return compare(e, plain.Of(e.Before), plain.Of(e.After), a)
	})
	return k
}

// Differing returns, sorted, the names under which two lists have entries that the edit does not keep.
func Differing[E any](e *Edit, before, after []E, nameOf func(E) string) []string {
	byName := map[string][2][]E{}
	for side, entries := range [2][]E{before, after} {
		for _, entry := range entries {
			sides := byName[nameOf(entry)]
			sides[side] = append(sides[side], entry)
			byName[nameOf(entry)] = sides
		}
	}
	maps.DeleteFunc(byName, func(_ string, sides [2][]E) bool { return e.Keeps(sides[0], sides[1]) })
	return slices.Sorted(maps.Keys(byName))
}

// setsAside notes two lists that differ, if they hold declarations and those are being collected.
func (e *Edit) setsAside(a, b reflect.Value) bool {
	lists := e.lists
	if lists == nil || a.Type() != reflect.TypeFor[[]decl.Decl]() || !a.CanInterface() {
		return false
	}
	before, _ := reflect.TypeAssert[[]decl.Decl](a)
	after, _ := reflect.TypeAssert[[]decl.Decl](b)
	e.lists = nil // the lists within these are parts of them
	if !e.Keeps(before, after) {
		*lists = append(*lists, Declaration{before, after})
	}
	e.lists = lists
	return true
}

// AsDocument names an altered read that is of neither the file's [File.Document] nor some of its lines, if there is one.
func (e *Edit) AsDocument() string {
	d, _ := e.drift.reads.Details[e.position].Get()
	var a Alteration
	e.askAll(d, &a, func(q *Question) bool { return q != documentFact.tracked })
	return cmp.Or(e.blunt(), a.Unbounded, a.What)
}

// blunt names a read of the file that no edit leaves as it was, if there is one.
func (e *Edit) blunt() string {
	r := e.drift.reads
	switch {
	case r.Aspects[e.position]&wholeText != 0:
		return "the text"
	case r.Troubles[e.position].Skipped != "", e.Before.Peek() == nil, e.After.Peek() == nil, !e.After.Readable():
		return "the readability"
	}
	return ""
}

// Alteration asks again, of both versions, all that was asked of the file.
func (e *Edit) Alteration() Alteration {
	r := e.drift.reads
	read := r.Aspects[e.position]
	d, err := r.Details[e.position].Get()
	var a Alteration
	switch {
	case err != nil:
		a.Unbounded = "the record"
	case e.blunt() != "":
		a.Unbounded = e.blunt()
	case read&lineCount != 0 && e.Before.LineCount() != e.After.LineCount():
		a.Unbounded = "the length"
	case slices.ContainsFunc(d.Spans, e.touches):
		a.Unbounded = "some lines"
	case e.Nearest(1) != 1:
		a.Unbounded = "the first line" // which often stands for the whole file, and then must not move
	}
	e.askAll(d, &a, func(*Question) bool { return true })
	if a.Unbounded == "" {
		a.Unbounded = e.blunt() // a fact may have found the file past a limit
	}
	if a.Unbounded != "" {
		a.What = a.Unbounded
	}
	return a
}

func (e *Edit) askAll(d details, a *Alteration, counts func(*Question) bool) {
	r := e.drift.reads
	for _, q := range questions {
		if counts(q) && r.Aspects[e.position]&q.bit != 0 {
			a.ask(q, e, r.Asked[q.bit])
		}
		if counts(q) && d.Asked[q.bit] != nil {
			a.ask(q, e, d.Asked[q.bit])
		}
	}
}

func (a *Alteration) ask(q *Question, e *Edit, args Args) {
	if a.Unbounded != "" {
		return
	}
	switch q.examine(e, args, a) {
	case unbounded:
		a.Unbounded = q.name
	case bounded:
		a.What = q.name
	case unaltered:
	}
}
