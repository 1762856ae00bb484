package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. That is cheap while it is small, but on
// a large repository it doubles an index that is nearly all still in use.
const (
	doubling        = 100      // percent
	headroomBytes   = 96 << 20 // how far any heap may grow, if that is no more than to double
	headroomPercent = 25       // how far a large one may
)

// limitHeadroom sets the collector's pace anew after each collection, unless the user has set it.
func limitHeadroom() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	percent := doubling
	var pace func(struct{})
	pace = func(struct{}) {
		metrics.Read(live)
		if wanted := growthPercent(live[0].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		// The next collection finds this object unreachable. It holds a pointer so that it is not batched with others.
		runtime.AddCleanup(new(*byte), pace, struct{}{})
	}
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func growthPercent(liveBytes uint64) int {
	return int(min(doubling, max(headroomPercent, 100*headroomBytes/max(liveBytes, 1))))
}
