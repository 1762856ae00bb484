package clone

import (
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/detect/index"
)

// pluginFolders is how many folders side by side must hold a file for it to be a part of each plug-in.
const pluginFolders = 4

// areVariants reports whether the copies are the same part of two implementations of
// one thing, as in postgres/store.go and sqlite/store.go.
func (s *survey) areVariants(a, b match.Span, d *match.Diff) bool {
	if knobsOf(d).cost() > 0 && s.areEntryPoints(a, b) {
		return true
	}
	slot, ok := slotOf(s.files[a.Source].Path, s.files[b.Source].Path)
	if !ok {
		return false
	}
	// A free function that is the same to the letter can be shared, whatever stands around it.
	if len(d.Swaps)+len(d.Edits) == 0 && s.isFunction(a) && !s.usesReceiver(a) {
		return false
	}
	return s.shareInterface(a, b) || (knobsOf(d).cost() > 0 || s.usesReceiver(a)) && slot.count(s.index) >= pluginFolders
}

// pluginFiles is how many files in one folder must define a function for each of them to be a plug-in.
const pluginFiles = 8

// areEntryPoints reports whether the copies lie in the function that each of a folder's
// plug-ins defines, as in modules/dart.rs and modules/zig.rs.
func (s *survey) areEntryPoints(a, b match.Span) bool {
	left, _, _ := s.function(a)
	right, _, _ := s.function(b)
	group := groupOf(s.files[a.Source])
	if left == 0 || left.Hash() != right.Hash() || a.Source == b.Source || group != groupOf(s.files[b.Source]) {
		return false
	}
	return s.definers[group]()[left.Hash()] >= pluginFiles
}

// groupOf names the files of f's kind in its folder, as in modules/*.rs.
func groupOf(f *index.File) fileGroup {
	folder, name := path.Split(f.Path)
	return fileGroup{folder, path.Ext(name)}
}

type fileGroup struct{ folder, extension string }

// definers counts, for each group and when first asked, the files that define each function.
type definers map[fileGroup]func() map[uint32]int

func (k facts) definersIn(files []*index.File) definers {
	groups := map[fileGroup][]*index.File{}
	for _, f := range files {
		group := groupOf(f)
		groups[group] = append(groups[group], f)
	}
	all := make(definers, len(groups))
	for group, members := range groups {
		all[group] = sync.OnceValue(func() map[uint32]int {
			counts := map[uint32]int{}
			for _, f := range members {
				for name := range hashSet(k.sourceOf(f).Functions(), stmt.Name.Hash) {
					counts[name]++
				}
			}
			return counts
		})
	}
	return all
}

// slot is a path with one folder left open, as in integrations/*/views.py.
type slot struct{ parent, rest string }

// slotOf returns the slot that both paths fill. A file may be named after its folder,
// as freebsd/FreeBSDMachine.c is.
func slotOf(a, b string) (slot, bool) {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	open := 0
	for open < min(len(left), len(right)) && left[open] == right[open] {
		open++
	}
	if len(left) != len(right) || open >= len(left)-1 {
		return slot{}, false
	}
	rest := restAfter(left[open:])
	return slot{path.Join(left[:open]...), rest}, rest == restAfter(right[open:])
}

// restAfter returns what follows the first folder, without that folder's name.
func restAfter(parts []string) string {
	rest, folder := strings.ToLower(path.Join(parts[1:]...)), strings.ToLower(parts[0])
	return strings.ReplaceAll(rest, folder, "")
}

// count returns how many files fill the slot.
func (s slot) count(x *index.Index) int {
	all := index.Shared(x, func(*index.Index) *slotCounts { return new(slotCounts) })
	stored, _ := all.byParent.LoadOrStore(s.parent, sync.OnceValue(func() map[string]int { return countSlots(x, s.parent) }))
	counts, _ := stored.(func() map[string]int)
	return counts()[s.rest]
}

// slotCounts holds the result of countSlots for each folder that was asked about.
type slotCounts struct{ byParent sync.Map }

// countSlots counts the files below a folder's subfolders by the rest of their paths.
func countSlots(x *index.Index, parent string) map[string]int {
	counts := map[string]int{}
	for _, f := range x.Under(path.Clean(parent)) {
		below := strings.Split(strings.TrimPrefix(f.Path, parent+"/"), "/")
		if f.Language.IsCode() && len(below) > 1 {
			counts[restAfter(below)]++
		}
	}
	return counts
}

// shareInterface reports whether two files define mostly the same functions, and yet
// are not one file copied.
func (s *survey) shareInterface(a, b match.Span) bool {
	const fewestShared, copiedLikeness = 3, 0.9
	left, right := s.Corpus[a.Source], s.Corpus[b.Source]
	shared, smaller := overlap(left.Functions(), right.Functions(), stmt.Name.Hash)
	if shared < fewestShared || 2*shared < smaller {
		return false
	}
	same, all := overlap(left.Stmts, right.Stmts, func(st stmt.Stmt) uint32 { return st.Exact })
	return float64(same) < copiedLikeness*float64(all)
}

// overlap counts the distinct hashes that both lists have, and those of the list with fewer.
func overlap[T any](left, right []T, hash func(T) uint32) (shared, smaller int) {
	a, b := hashSet(left, hash), hashSet(right, hash)
	for h := range a {
		if b[h] {
			shared++
		}
	}
	return shared, min(len(a), len(b))
}

func hashSet[T any](items []T, hash func(T) uint32) map[uint32]bool {
	set := make(map[uint32]bool, len(items))
	for _, item := range items {
		set[hash(item)] = true
	}
	return set
}

// usesReceiver reports whether a copy is, or lies in, a method that uses its object.
func (s *survey) usesReceiver(at match.Span) bool {
	_, start, _ := s.function(at)
	f := s.files[at.Source]
	header := int(s.Corpus[at.Source].Stmts[start].Line)
	if strings.HasPrefix(f.Lines(header, header), "func (") {
		return true
	}
	return slices.ContainsFunc(s.Stmts(at), func(st stmt.Stmt) bool {
		return receiver().MatchString(f.Lines(int(st.Line), int(st.EndLine)))
	})
}
