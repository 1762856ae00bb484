package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. While it is small that makes for many, each of which
// stops all cores twice, and a short run needs none. On a large repository it doubles an index that is
// nearly all still in use.
const (
	firstPercent    = 3200      // of the 4 MB with which Go reckons before it has collected
	mostPercent     = 800       // by which the heap may grow after that
	leastHeadroom   = 32 << 20  // bytes by which a small heap may grow
	doublesUpTo     = 300 << 20 // bytes
	headroomPercent = 15        // how far a large heap may grow
)

// limitHeadroom sets the collector's pace anew after each collection, unless the user has set it.
func limitHeadroom() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	percent := firstPercent
	debug.SetGCPercent(percent)
	var pace func(**byte)
	pace = func(sentinel **byte) {
		metrics.Read(live)
		if wanted := growthPercent(live[0].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		runtime.SetFinalizer(sentinel, pace)
	}
	// Each collection finds this object unreachable. It holds a pointer so that it is not batched with others.
	// A cleanup would come too late: it waits for the end of the sweep, when the heap has grown at the old pace.
	runtime.SetFinalizer(new(*byte), pace)
}

func growthPercent(liveBytes uint64) int {
	live := max(int64(liveBytes), 1)
	headroom := min(max(live, leastHeadroom), doublesUpTo-live)
	return int(min(mostPercent, max(headroomPercent, 100*headroom/live)))
}
