package proof

import (
	"slices"
	"testing"

	"audit/agent/internal/core/shell"
	"audit/detect"
	"audit/ledger"
)

func TestFailuresAreNamedOnlyIfAllAre(t *testing.T) {
	tests := []shell.Check{{Args: []string{"runner"}, Tests: true, Decisive: true}}
	for output, want := range map[string][]string{
		"--- FAIL: TestA (0.00s)\nFAIL\tm/a\t0.1s\n":                           {"TestA in m/a"},
		"FAILED tests/test_a.py::test_b - assert 1 == 2\r\n":                   {"tests/test_a.py::test_b"},
		"test parse::empty ... FAILED\n":                                       {"parse::empty"},
		"  ● sum › adds\n":                                                     {"sum › adds"},
		" FAIL  src/a.test.ts > sum > adds\n":                                  {"src/a.test.ts > sum > adds"},
		"--- FAIL: TestA (0.00s)\nFAIL\tm/a\t0.1s\nFAIL\tm/b [build failed]\n": nil,
		"--- FAIL: TestA (0.00s)\npanic: boom\n":                               nil,
		"FAILED a.py::test_b\n!!! stopping after 1 failures !!!\n":             nil,
	} {
		if got := Runs("runner", tests, output, true)[0].Failures; !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", output, got, want)
		}
	}
}

func TestErasedTellsADeletionFromACorrection(t *testing.T) {
	const before = "# Title\n\n```go\nclient.Old(ctx)\ndefer client.Close()\n```\n\nThe end.\n"
	target := ledger.Finding{Family: "doc-drift", Locations: []detect.Location{{Path: "a.md", StartLine: 4, EndLine: 4}}}
	for after, want := range map[string]bool{
		"# Title\n\n```go\nclient.New(ctx)\ndefer client.Close()\n```\n\nThe end.\n": false,
		"# Title\n\n```go\nclient.New(ctx)\ndefer client.Close()\n```\n":             false,
		"# Title\n\nThe end.\n": true,
		"# Title\n\n```go\ndefer client.Close()\n```\n\nThe end.\n":                             true,
		"# Title\n\n```text\nclient.Old(ctx)\ndefer client.Close()\n```\n\nThe end.\n":          true,
		"# Title\n\n<!--\n```go\nclient.Old(ctx)\ndefer client.Close()\n```\n-->\n\nThe end.\n": true,
		"": true,
	} {
		if got := Erased(target, "a.md", before, after); got != want {
			t.Errorf("Erased is %t for %q", got, after)
		}
	}
}

func TestDisputeNeedsAReason(t *testing.T) {
	for _, c := range []struct {
		answer        string
		insists, want bool
	}{
		{"The finding is wrong: the site generates that page.", false, true},
		{"These two copies differ on purpose, one for each platform.", false, true},
		{"The site generates that page when it is built.", false, false},
		{"The site generates that page when it is built.", true, true},
		{"I have fixed the link in the README.", true, false},
		{"I could not find where the page went.", true, false},
		{"It is wrong.", true, false},
	} {
		if _, got := Dispute(c.answer, c.insists); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
