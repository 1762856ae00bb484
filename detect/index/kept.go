package index

import (
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Kept returns the value that [Keep] was last given for the key, in this process or in an earlier
// one, or nil. Unlike one that is [Cached] it may be of another snapshot, and so should hold its [Reads].
func Kept[T any](x *Index, name, key string) *T {
	if held, ok := x.opts.Cache.Held(name + "/" + key).(*T); ok {
		return held
	}
	value, _ := recall[*T](x.opts.Cache, name, key)
	return value
}

// Keep stores a value, which must not be modified afterwards. A cache that is only read holds it in memory.
func Keep[T any](x *Index, name, key string, value *T) {
	if x.Caches() {
		remember(x.opts.Cache, name, key, value)
	} else {
		x.opts.Cache.Hold(name+"/"+key, value)
	}
}

// Keeps reports whether [Keep] has any effect.
func (x *Index) Keeps() bool { return x.opts.Cache != nil }

// InSession reports whether the snapshot is a working tree of which the process will
// take more, so that what [Keep] is given stays in memory, with all that it points to.
func (x *Index) InSession() bool { return x.Keeps() && !x.Caches() && !x.stored }

// EditedSince returns those of an earlier snapshot's files whose content this one does not share.
// It reports false if the two do not have the same files.
func (x *Index) EditedSince(earlier []*File) (edited []*File, ok bool) {
	ok = slices.EqualFunc(earlier, x.files, func(before, now *File) bool {
		if before.content != now.content {
			edited = append(edited, before)
		}
		return before.entry == now.entry && before.Language == now.Language
	})
	return edited, ok
}

// IsStored reports whether the snapshot is of git's index or a commit, rather than of the working tree.
func (x *Index) IsStored() bool { return x.stored }

// Lazy is a part of a kept value that is decoded only if it is needed. The zero Lazy holds the zero value.
type Lazy[T any] struct{ state *lazy[T] }

type lazy[T any] struct {
	encoded []byte // nil unless it came from the cache
	decode  sync.Once
	value   T
	err     error
}

// LazyOf wraps a value.
func LazyOf[T any](value T) Lazy[T] { return Lazy[T]{&lazy[T]{value: value}} }

// Get returns the value, which the caller must not modify.
func (l Lazy[T]) Get() (value T, err error) {
	s := l.state
	if s == nil {
		return value, nil
	}
	if s.encoded != nil {
		s.decode.Do(func() { s.err = decoder().Unmarshal(s.encoded, &s.value) })
	}
	return s.value, s.err
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (l Lazy[T]) MarshalBinary() ([]byte, error) {
	if l.state != nil && l.state.encoded != nil {
		return l.state.encoded, nil
	}
	value, _ := l.Get()
	return cbor.Marshal(value)
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It keeps data, which the cache never modifies.
func (l *Lazy[T]) UnmarshalBinary(data []byte) error {
	l.state = &lazy[T]{encoded: data}
	return nil
}
