package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

const valueBytes = spillBytes / 3

func valueOf(i int) []byte { return bytes.Repeat([]byte{byte(i)}, valueBytes+i) }

func putRange(c *Cache, from, to int) {
	for i := from; i < to; i++ {
		c.Put("kind", strconv.Itoa(i), valueOf(i))
	}
}

func checkFirst(t *testing.T, c *Cache, count int) {
	t.Helper()
	for i := range count {
		if got, ok := c.Get("kind", strconv.Itoa(i)); !ok || !bytes.Equal(got, valueOf(i)) {
			t.Fatalf("value %d: found=%v, with %d bytes", i, ok, len(got))
		}
	}
}

func TestSpilledRecordsAreKept(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("AUDIT_CACHE_DIR", dir)
	// The first run makes the pack, the second appends to it, and the third outgrows it.
	stored := 0
	for _, total := range []int{10, 20, 100} {
		c := Open("workspace")
		checkFirst(t, c, stored)
		c.Put("kind", strconv.Itoa(stored), []byte("to be replaced"))
		putRange(c, stored, total)
		checkFirst(t, c, total)
		if err := c.Flush(); err != nil {
			t.Fatal(err)
		}
		stored = total
	}
	checkFirst(t, Open("workspace"), stored)
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Errorf("the cache holds %v (%v), want only its pack", files, err)
	}
}

func TestRecordsStayInMemoryIfTheDiskRefuses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AUDIT_CACHE_DIR", filepath.Join(file, "cache"))
	c := Open("workspace")
	putRange(c, 0, 10)
	checkFirst(t, c, 10)
	if c.Flush() == nil {
		t.Error("a cache that cannot be written gave no error")
	}
}
