package index

import (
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

// IsStored reports whether the snapshot is of git's index or a commit, rather than of the working tree.
func (x *Index) IsStored() bool { return x.stored }

// Lazy is a part of a kept value that is decoded only if it is needed.
type Lazy[T any] struct{ get func() (T, error) }

// LazyOf wraps a value.
func LazyOf[T any](value T) Lazy[T] { return Lazy[T]{func() (T, error) { return value, nil }} }

// Get returns the value, which the caller must not modify.
func (l Lazy[T]) Get() (T, error) { return l.get() }

// MarshalBinary implements [encoding.BinaryMarshaler].
func (l Lazy[T]) MarshalBinary() ([]byte, error) {
	value, err := l.get()
	if err != nil {
		return nil, err
	}
	return cbor.Marshal(value)
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It keeps data, which the cache never modifies.
func (l *Lazy[T]) UnmarshalBinary(data []byte) error {
	l.get = sync.OnceValues(func() (value T, err error) {
		err = decoder().Unmarshal(data, &value)
		return value, err
	})
	return nil
}
