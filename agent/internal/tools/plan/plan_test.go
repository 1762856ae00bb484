package plan

import (
	"encoding/json"
	"os"
	"testing"
)

// A stored approval must still fit its plan, so the hash is part of the format.
func TestVersion1(t *testing.T) {
	var p Plan
	stored, err := os.ReadFile("testdata/v1.json")
	if err != nil || json.Unmarshal(stored, &p) != nil {
		t.Fatal("the fixture cannot be read", err)
	}
	want := "Plan " + p.Approved + ", revision 2, approved: Split the parser\n[x] t1 Move the lexer\n       verify: go test ./...\n[ ] t3 Update the docs\nThe critic says: It is sound."
	if p.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", p, want)
	}

	same, _ := p.revise("", p.Tasks)
	if same.String() != want {
		t.Errorf("setting the same tasks gave:\n%s", same)
	}
	weaker, _ := p.revise("", []Task{{ID: "t1", Title: "Move the lexer", Verify: "true"}, {ID: "t2", Title: "Other"}, {ID: "t1", Title: "Twin"}})
	if got := weaker.pending(); !weaker.outdated() || len(got) != 3 || got[0] != "t1" || got[1] != "t4" || got[2] != "t5" {
		t.Errorf("a revision gave:\n%s", weaker)
	}
}

func TestApprovalNamesThisPlanOrNone(t *testing.T) {
	p := Plan{Goal: "Split", Tasks: []Task{{ID: "t1", Title: "Move"}}}
	hash := p.Hash()
	for note, want := range map[string]string{"": "", hash: "", hash[:7] + ", add tests": "add tests", "add tests": "add tests", "t1 first": "t1 first"} {
		if rest, err := p.Named(note); err != nil || rest != want {
			t.Errorf("%q leaves %q, %v", note, rest, err)
		}
	}
	for _, note := range []string{"deadbeef", "DEADBEEF go on", "abc", "12ab go", hash + "0", hash[:11] + "z", "`deadbeef`"} {
		if _, err := p.Named(note); err == nil {
			t.Errorf("%q approves the plan %s", note, hash)
		}
	}
	if _, err := (Plan{}).Named("deadbeef"); err == nil {
		t.Error("a hash approves a plan that has none")
	}
}
