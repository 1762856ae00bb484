package ignore

import (
	"strings"
	"testing"
)

func TestMarkerAtEachOffset(t *testing.T) {
	for before := range 20 {
		for after := range 20 {
			for middle, want := range map[string]bool{marker: true, "audit:ignor": false, "udit:ignore": false} {
				text := strings.Repeat(":i", 10)[:before] + middle + strings.Repeat(" ", after)
				if hasMarker([]byte(text)) != want {
					t.Errorf("%q: want %t", text, want)
				}
			}
		}
	}
}
