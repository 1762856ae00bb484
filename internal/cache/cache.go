// Package cache keeps computed facts between runs. It is disposable: a pack that
// is missing, damaged, stale or unwritable only costs time.
//
// Each workspace has one pack file per kind of fact, because a warm run asks for
// thousands of small facts and opening a file for each would dominate it.
package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

// maxBytes bounds the packs of all workspaces together.
const maxBytes = 1 << 30

// Cache is one workspace's cache. A nil *Cache stores nothing.
type Cache struct {
	dir, prefix, build string

	mu    sync.Mutex
	packs map[string]*pack

	recent *recent  // if set, it takes what is put, and the disk is only read
	held   sync.Map // see Hold
}

// Open returns the cache of a workspace, under AUDIT_CACHE_DIR or the user's
// cache directory. It returns nil if there is neither.
func Open(workspace string) *Cache {
	dir := os.Getenv("AUDIT_CACHE_DIR")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(base, "audit")
	}
	sum := sha256.Sum256([]byte(workspace))
	return &Cache{dir: dir, prefix: hex.EncodeToString(sum[:8]), build: buildStamp(), packs: map[string]*pack{}}
}

// OpenReadOnly returns a cache for a process that lives long. It reads what runs
// have saved, and keeps the latest of what it is given in memory.
func OpenReadOnly(workspace string) *Cache {
	c := cmp.Or(Open(workspace), new(Cache))
	c.recent = new(recent)
	return c
}

// Saves reports whether what is put outlives the process.
func (c *Cache) Saves() bool { return c != nil && c.recent == nil }

// buildStamp changes whenever the code that computes facts may have.
func buildStamp() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		clean := slices.Contains(info.Settings, debug.BuildSetting{Key: "vcs.modified", Value: "false"})
		if clean {
			return info.GoVersion + " " + info.Main.Version // survives a rebuild, as in CI
		}
	}
	exe, _ := os.Executable()
	stat, err := os.Stat(exe)
	if err != nil {
		return time.Now().String()
	}
	return fmt.Sprint(stat.Size(), stat.ModTime().UnixNano())
}

// Get returns the value stored under key. The caller must not modify it.
func (c *Cache) Get(kind, key string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	if c.recent != nil {
		if value, ok := c.recent.get(kind + "/" + key); ok || c.dir == "" {
			return value, ok
		}
	}
	return c.pack(kind).get(key)
}

// Put stores a value, which reaches the disk on [Cache.Flush].
func (c *Cache) Put(kind, key string, value []byte) {
	switch {
	case c.Saves():
		c.pack(kind).put(key, value)
	case c != nil:
		c.recent.put(kind+"/"+key, value)
	}
}

// Hold keeps a value in memory, in place of the last under its key. Keys must be few.
func (c *Cache) Hold(key string, value any) {
	if c != nil {
		c.held.Store(key, value)
	}
}

// Held returns what [Cache.Hold] was last given for the key, or nil.
func (c *Cache) Held(key string) any {
	if c == nil {
		return nil
	}
	value, _ := c.held.Load(key)
	return value
}

func (c *Cache) pack(kind string) *pack {
	c.mu.Lock()
	p := c.packs[kind]
	if p == nil {
		p = &pack{path: filepath.Join(c.dir, c.prefix+"-"+kind+packSuffix), build: c.build}
		c.packs[kind] = p
	}
	c.mu.Unlock()
	p.loaded.Do(p.load)
	return p
}

// Flush writes what was added, and then evicts the packs written longest ago
// until the cache is within its bound.
func (c *Cache) Flush() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	grown := false
	for _, p := range c.packs {
		wrote, err := p.flush()
		if err != nil {
			return fmt.Errorf("cannot write the cache in %s; set AUDIT_CACHE_DIR to a writable folder or pass --no-cache", c.dir)
		}
		grown = grown || wrote
	}
	if grown {
		evict(c.dir, maxBytes)
	}
	return nil
}

func evict(dir string, limit int64) {
	entries, _ := os.ReadDir(dir)
	var packs []os.FileInfo
	for _, entry := range entries {
		// The pattern also takes in the temporary files of runs that were killed.
		if ours, _ := filepath.Match("*"+packSuffix+"*", entry.Name()); ours {
			if info, err := entry.Info(); err == nil {
				packs = append(packs, info)
			}
		}
	}
	slices.SortFunc(packs, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range packs {
		if limit -= info.Size(); limit < 0 {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
