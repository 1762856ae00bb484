package index

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// A watched snapshot notes what is read of each of its files, so that [Reads.Drift] can
// tell whether an edit matters to the reader. Every method of [File] makes such a note.
// Reading the text makes any edit matter. A [Tracked] fact, a [Probe] or a [Question] narrows that.

// aspects is a set of the ways in which a file can be read.
type aspects uint64

const (
	readability aspects = 1 << iota // whether it has text at all, which every read shows
	wholeText
	lineCount
	firstQuestion // the bits from here on are given out by [NewQuestion]
)

// Question is a way of reading a file that few edits affect. Code that notes one may
// read [File.Unwatched], as long as the question covers all that it learns.
type Question struct {
	name   string
	bit    aspects
	covers func(*File) bool
	// examine asks again, and adds to the alteration what it can.
	examine func(*Edit, Args, *Alteration) reach
}

// Args are the arguments with which a question was asked, sorted.
type Args []string

// Among returns those of the words with which the question was asked.
func (a Args) Among(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !a.Has(word) })
}

// Has reports whether the question was asked with the argument.
func (a Args) Has(arg string) bool {
	_, found := slices.BinarySearch(a, arg)
	return found
}

// These are written only while packages are initialised. They let a process that has
// run no rule yet check what another process of the same build has read.
var (
	questions []*Question
	outsides  []*Outside
)

// NewQuestion is for a package's variables. Alters reports whether an edit changes the answer for any of
// the arguments. Covers says which files [Question.NoteAll] is about, by path and language; it may be nil.
func NewQuestion(name string, covers func(*File) bool, alters func(*Edit, Args) bool) *Question {
	return register(name, covers, func(e *Edit, args Args, _ *Alteration) reach { return reachIf(alters(e, args), unbounded) })
}

// NewWordQuestion is [NewQuestion] for one that matters only to a page that has a word, or one like it.
// Altered returns the words for which an edit changes the answer.
func NewWordQuestion(name string, covers func(*File) bool, altered func(*Edit, Args) []string) *Question {
	return register(name, covers, func(e *Edit, args Args, a *Alteration) reach {
		words := altered(e, args)
		a.Words = append(a.Words, words...)
		return reachIf(len(words) > 0, bounded)
	})
}

func register(name string, covers func(*File) bool, examine func(*Edit, Args, *Alteration) reach) *Question {
	q := &Question{name: name, bit: firstQuestion << len(questions), covers: covers, examine: examine}
	if q.bit == 0 {
		panic("index: more questions than a set of aspects has bits")
	}
	questions = append(questions, q)
	return q
}

// Note records that the caller rests on one file's answer.
func (q *Question) Note(f *File, arg string) {
	if f.watch != nil {
		f.note(readability)
		f.watch.asked.add(q.bit, arg)
	}
}

// NoteShared is Note for an argument that many files are asked. It is stored once, and counts for each of them.
func (q *Question) NoteShared(f *File, arg string) {
	if f.watch != nil {
		f.note(q.bit)
		f.watch.index.asked.add(q.bit, arg)
	}
}

// NoteAll records that the caller rests on the answer of every file that the question covers.
func (q *Question) NoteAll(x *Index, arg string) {
	if x.watch != nil {
		x.watch.asked.add(q.bit, arg)
	}
}

// Probe is for a package's variables. It returns the function, whose caller is affected only by
// an edit that changes its answer. The answer must follow from the file and the argument alone.
func Probe[T comparable](name string, answer func(f *File, arg string) T) func(*File, string) T {
	q := NewQuestion(name, nil, func(e *Edit, args Args) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return answer(e.Before, arg) != answer(e.After, arg) })
	})
	return func(f *File, arg string) T {
		q.Note(f, arg)
		defer f.noteTrouble("")
		return answer(f.Unwatched(), arg)
	}
}

// Outside is something beyond the snapshot that work may rest on, such as an installed toolchain.
type Outside struct {
	bit   uint64
	stamp func(context.Context, *Index) string
}

// NewOutside is for a package's variables. The stamp changes whenever the thing does.
func NewOutside(stamp func(context.Context, *Index) string) *Outside {
	o := &Outside{bit: 1 << len(outsides), stamp: stamp}
	outsides = append(outsides, o)
	return o
}

// Note records that work on the snapshot rests on the thing.
func (o *Outside) Note(x *Index) {
	if x.watch != nil {
		x.watch.outsides.Or(o.bit)
	}
}

// arguments are those for which each question was asked.
type arguments struct {
	mu  sync.Mutex
	all map[aspects]map[string]struct{}
}

func (a *arguments) add(question aspects, arg string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.all == nil {
		a.all = map[aspects]map[string]struct{}{}
	}
	if a.all[question] == nil {
		a.all[question] = map[string]struct{}{}
	}
	a.all[question][arg] = struct{}{}
}

func (a *arguments) lists() map[aspects]Args {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.all == nil {
		return nil
	}
	lists := make(map[aspects]Args, len(a.all))
	for question, args := range a.all {
		lists[question] = slices.Sorted(maps.Keys(args))
	}
	return lists
}

// indexWatch is what has been read of a watched snapshot as a whole.
type indexWatch struct {
	plain    *Index
	asked    arguments
	outsides atomic.Uint64
}

// fileWatch is what has been read of one of its files.
type fileWatch struct {
	plain *File
	index *indexWatch
	read  atomic.Uint64 // aspects
	asked arguments

	mu               sync.Mutex
	spans            map[span]struct{}
	problem, skipped string
}

// span is the first and the last of some lines.
type span [2]int

func (f *File) note(read aspects) {
	read |= readability
	if f.watch != nil && aspects(f.watch.read.Load())&read != read {
		f.watch.read.Or(uint64(read))
	}
}

func (f *File) noteLines(s span) {
	if f.watch == nil {
		return
	}
	f.note(readability)
	f.watch.mu.Lock()
	defer f.watch.mu.Unlock()
	if f.watch.spans == nil {
		f.watch.spans = map[span]struct{}{}
	}
	f.watch.spans[s] = struct{}{}
}

// noteTrouble records what reading the file has found out, for a report that does not read it again.
func (f *File) noteTrouble(problem string) {
	skipped := f.skipped.Load()
	if f.watch == nil || problem == "" && skipped == nil {
		return
	}
	f.watch.mu.Lock()
	defer f.watch.mu.Unlock()
	if skipped != nil {
		f.watch.skipped = *skipped
	}
	f.watch.problem = firstProblem(f.watch.problem, problem)
}

// Watch returns the same snapshot with files of its own, which note all that is read of
// them, and with [Shared] values of its own, so that no read is hidden behind one.
func (x *Index) Watch() *Index {
	w := &Index{
		root: x.root, opts: x.opts, files: make([]*File, len(x.files)), byPath: make(map[string]*File, len(x.files)),
		excluded: x.excluded, dirs: x.dirs, stored: x.stored, watch: &indexWatch{plain: x},
	}
	files, watches := make([]File, len(x.files)), make([]fileWatch, len(x.files))
	for i, f := range x.files {
		watches[i].plain, watches[i].index = f, w.watch
		files[i] = File{Path: f.Path, Language: f.Language, content: f.content, watch: &watches[i]}
		w.files[i], w.byPath[f.Path] = &files[i], &files[i]
	}
	w.attributes = sync.OnceValue(w.readAttributes)
	return w
}

// Unwatched returns the file as the snapshot has it that is being watched.
func (f *File) Unwatched() *File {
	if f.watch != nil {
		return f.watch.plain
	}
	return f
}
