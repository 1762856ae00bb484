package main

import "testing"

func TestHeapGrowth(t *testing.T) {
	for liveMB, want := range map[uint64]int{0: 800, 2: 800, 16: 200, 100: 100, 200: 50, 300: 15, 4000: 15} {
		if got := growthPercent(liveMB << 20); got != want {
			t.Errorf("a heap of %d MB grows by %d%%, want %d%%", liveMB, got, want)
		}
	}
}
