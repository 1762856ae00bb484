package index

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"audit/internal/cache"
)

// Fact is something that follows from one file's language and text alone. It is
// computed at most once per snapshot and stored in the cache by content, as CBOR:
// only exported fields survive, and a BinaryMarshaler is the fast way for bulk.
type Fact[T any] struct {
	// Name is unique, fit for a file name, and includes any setting that Compute uses.
	Name string
	// Compute returns what can be had. Its error becomes a warning about the file.
	Compute func(*File) (T, error)
	// Transient facts stay out of the cache, being cheaper to compute than to load.
	Transient bool
	// Peeks says that Compute uses [File.Peek], so that a file without text is not named as skipped.
	Peeks bool
	// OwnLimit says that an [ErrSkip] concerns this fact alone: the file is named as skipped, but stays readable.
	OwnLimit bool

	tracked *Question // see [Tracked]
}

// ErrSkip is wrapped in the error of a [Fact] to say that the file is past a limit.
// It is then skipped by name, and its ledger entries are kept.
var ErrSkip = errors.New("file skipped")

// slot holds a value of whichever type its key implies.
type slot struct {
	once    sync.Once
	value   any
	problem string
	missing bool // the file has no text, or is past the fact's limit
}

type stored[T any] struct {
	_       struct{} `cbor:",toarray"`
	Value   T
	Problem string
	missing bool
}

// Of returns the fact for f, which the caller must not modify. It is the zero
// value if f cannot be read.
func (k Fact[T]) Of(f *File) T {
	value, _ := k.Find(f)
	return value
}

// Find is [Fact.Of], and also reports whether the fact could be had.
func (k Fact[T]) Find(f *File) (value T, ok bool) {
	f.mu.Lock()
	s := f.facts[k.Name]
	if s == nil {
		if f.facts == nil {
			f.facts = map[string]*slot{}
		}
		s = new(slot)
		f.facts[k.Name] = s
	}
	f.mu.Unlock()

	s.once.Do(func() {
		result := k.load(f.Unwatched())
		s.value, s.problem, s.missing = result.Value, result.Problem, result.missing
		f.warn(result.Problem)
	})
	if k.tracked != nil {
		f.note(k.tracked.bit)
	} else {
		f.note(wholeText)
	}
	f.noteTrouble(s.problem)
	value, _ = s.value.(T)
	return value, !s.missing
}

// Release lets a frugal snapshot forget the fact for all its files. Whoever asks again pays again.
func (k Fact[T]) Release(x *Index) {
	if x.opts.shelf == nil {
		return
	}
	for _, f := range x.files {
		f.mu.Lock()
		delete(f.facts, k.Name)
		f.mu.Unlock()
	}
}

func (k Fact[T]) load(f *File) stored[T] {
	if k.Transient || f.alone || f.opts.Cache == nil {
		return k.compute(f)
	}
	id := f.ID
	if k.Peeks {
		id = f.version
	}
	key := id() + f.Language.String()
	if result, ok := recall[stored[T]](f.opts.Cache, k.Name, key); ok {
		return result
	}
	result := k.compute(f)
	if !result.missing && (k.Peeks || f.Readable()) && f.opts.Cache.Saves() {
		remember(f.opts.Cache, k.Name, key, result)
	}
	return result
}

func (k Fact[T]) compute(f *File) (result stored[T]) {
	// What another fact has skipped is no reason to stop: which came first is a matter of chance.
	result.missing = true
	if !k.Peeks && f.Text() == nil {
		return result
	}
	// One strange file must not cost the user the whole audit.
	defer func() {
		if cause := recover(); cause != nil {
			k.skip(f, fmt.Sprintf("a bug in audit, reading its %s: %v", k.Name, cause))
		}
	}()
	value, err := k.Compute(f)
	result.Value, result.missing = value, errors.Is(err, ErrSkip)
	switch {
	case result.missing:
		k.skip(f, strings.Trim(strings.Replace(err.Error(), ErrSkip.Error(), "", 1), ": "))
	case err != nil:
		result.Problem = err.Error()
	}
	return result
}

func (k Fact[T]) skip(f *File, reason string) {
	if k.OwnLimit {
		f.passedOver.CompareAndSwap(nil, &reason)
	} else {
		f.skip(reason)
	}
}

func (f *File) warn(problem string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.problem = firstProblem(f.problem, problem)
}

// firstProblem picks the same one, in whichever order they come.
func firstProblem(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return min(a, b)
}

// Cached returns a result that rests on several files, from the cache if it can.
// The key must cover all its inputs, usually by their [File.ID]. A result that
// comes with an error is not stored.
func Cached[T any](x *Index, name, key string, compute func() (T, error)) (T, error) {
	if value, ok := recall[T](x.opts.Cache, name, key); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil && x.opts.Cache != nil {
		remember(x.opts.Cache, name, key, value)
	}
	return value, err
}

// Shared builds the snapshot's one value of type T, such as a linked view of its
// files, and hands the same value to every later caller.
func Shared[T any](x *Index, build func(*Index) T) T {
	entry, _ := x.shared.LoadOrStore((*T)(nil), new(slot))
	s, _ := entry.(*slot)
	s.once.Do(func() { s.value = build(x) })
	value, _ := s.value.(T)
	return value
}

// decoder lifts the limits that guard against hostile input: we wrote this data.
var decoder = sync.OnceValue(func() cbor.DecMode {
	mode, _ := cbor.DecOptions{
		MaxNestedLevels: math.MaxUint16, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		UTF8: cbor.UTF8DecodeInvalid,
	}.DecMode()
	return mode
})

func recall[T any](c *cache.Cache, name, key string) (value T, ok bool) {
	data, ok := c.Get(name, key)
	ok = ok && decoder().Unmarshal(data, &value) == nil
	return value, ok
}

func remember[T any](c *cache.Cache, name, key string, value T) {
	if data, err := cbor.Marshal(value); err == nil {
		c.Put(name, key, data)
	}
}
