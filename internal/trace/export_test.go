package trace

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"audit/internal/config"
)

func TestBusyCollector(t *testing.T) {
	tests := map[string]struct {
		statuses   []int // and then 200
		last       bool
		kept, lost int
	}{
		"busy for a moment":    {statuses: []int{503, 429}, last: true},
		"busy until later":     {statuses: slices.Repeat([]int{503}, maxTries), kept: 2},
		"busy to the end":      {statuses: slices.Repeat([]int{503}, maxTries), last: true, lost: 2},
		"refusing is not busy": {statuses: []int{400}, lost: 2},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			statuses := make(chan int, maxTries+1)
			for _, status := range append(test.statuses, http.StatusOK) {
				statuses <- status
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(<-statuses)
			}))
			defer server.Close()
			e, err := configure(new(config.Env).With(map[string]string{tracesVariable: server.URL}))
			if err != nil {
				t.Fatal(err)
			}
			e.add(record{Name: "one"})
			e.add(record{Name: "two"})
			e.flush(t.Context(), test.last)
			if len(e.pending) != test.kept || e.lost != test.lost {
				t.Errorf("kept %d and lost %d: %v", len(e.pending), e.lost, e.cause)
			}
			if delivered := len(statuses) == 0; delivered != (test.kept+test.lost == 0) {
				t.Errorf("delivered: %v", delivered)
			}
		})
	}
}
