package cache

import "sync"

// generationSize is how many values a generation takes. It exceeds the examples of a large manual.
const generationSize = 1 << 13

// recent holds the values that were used lately. When the young generation is
// full the old one is dropped, so memory is bounded with no account of each value's age.
type recent struct {
	mu         sync.Mutex
	young, old map[string][]byte
}

func (r *recent) get(key string) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value, ok := r.young[key]; ok {
		return value, true
	}
	value, ok := r.old[key]
	if ok {
		r.add(key, value)
	}
	return value, ok
}

func (r *recent) put(key string, value []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(key, value)
}

func (r *recent) add(key string, value []byte) {
	if r.young == nil || len(r.young) == generationSize {
		r.young, r.old = map[string][]byte{}, r.young
	}
	r.young[key] = value
}
