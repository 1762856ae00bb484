package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audit/ledger"
)

// restore puts the tree back as it was, as an undo or the end of a merge does.
func (e editor) restore(earlier map[string]string) {
	for name := range e.files {
		if _, kept := earlier[name]; !kept {
			delete(e.files, name)
			e.check(os.Remove(filepath.Join(e.dir, name)))
		}
	}
	for name, text := range earlier {
		e.set(name, text)
	}
}

// disturb leaves one file in a state that will not last.
func (e editor) disturb() {
	name := e.pick(".go", ".py", ".ts", ".md")
	text := e.files[name]
	switch half := text[:len(text)/2]; e.IntN(5) {
	case 0:
		e.set(name, "")
	case 1:
		e.set(name, strings.ToValidUTF8(half, ""))
	case 2:
		e.set(name, "<<<<<<< HEAD\n"+text+"=======\n"+text+">>>>>>> side\n")
	case 3:
		e.set(path.Join(path.Dir(name), "copy_of_"+path.Base(name)), text)
	default:
		source := e.holding("orders++")
		e.set(source, strings.Replace(e.files[source], "orders++", "if floor > 1 {\nif floor > 2 {\norders++\n}\n}", 1))
	}
}

func (e editor) holding(text string) string {
	names := slices.Sorted(maps.Keys(e.files))
	return names[slices.IndexFunc(names, func(name string) bool { return strings.Contains(e.files[name], text) })]
}

// rename gives other names to functions and variables that no document mentions, or wraps arguments.
func (e editor) rename() {
	edits := [][2]string{{"Restock", "RestockAll"}, {"shelf", "shelfOf"}, {"_total", "_total_of"}, {", ", ",\n        "}}
	edit := edits[e.IntN(len(edits))]
	for name, text := range e.files {
		if path.Ext(name) != ".go" && path.Ext(name) != ".py" {
			continue
		}
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if edit[0] != ", " || strings.HasPrefix(line, "func ") || strings.HasPrefix(line, "def ") {
				lines[i] = strings.ReplaceAll(line, edit[0], edit[1])
			}
		}
		e.set(name, strings.Join(lines, "\n"))
	}
}

// supplant removes accepted faults, and adds others under the same names.
func (e editor) supplant() {
	const unlike = `
func Restock(queue chan Job) {
	for job := range queue {
		switch job.Kind {
		case "mail":
			select {
			case reply := <-job.Done:
				for reply.Next() {
					if err := reply.Err(); err != nil {
						panic(err)
					}
				}
			}
		}
	}
}
`
	source := e.holding("orders++")
	head, _, _ := strings.Cut(e.files[source], "func Restock")
	if e.IntN(2) == 0 {
		e.set(source, head+unlike)
	} else {
		e.set(source, head)
		e.set("mail/mail.go", "package mail\n"+unlike)
	}
	e.set("README.md", strings.ReplaceAll(e.files["README.md"], "Retrys", "Retryz"))
}

func TestNoDecisionLostAndNoneInherited(t *testing.T) {
	forSeeds(t, func(e editor) {
		e.run("audit", "ledger", "accept", "--all", "--reason", "Agreed")
		e.commit()
		decision := func(f ledger.Finding) string { return fmt.Sprint(f.ID, " ", f.Status, " ", f.Reason) }
		want := e.audit().describe(decision)
		for step := range 5 {
			settled := maps.Clone(e.files)
			for range 1 + e.IntN(2) {
				e.disturb()
				e.audit()
			}
			e.restore(settled)
			e.rename()
			e.reshape()
			if got := e.audit().describe(decision); got != want {
				e.Fatalf("step %d: got\n%s\nwant\n%s", step, got, want)
			}
		}

		e.supplant()
		added := 0
		for _, f := range e.audit().Findings {
			if !f.Actionable || f.Family != "complexity" && !strings.Contains(f.Summary, "Retryz") {
				continue
			}
			added++
			if f.Status != ledger.Open || f.Reason != "" {
				e.Errorf("a new finding starts out as %s: %s", decision(f), f.Summary)
			}
		}
		if added != 2 {
			e.Errorf("got %d new findings, want 2", added)
		}
	})
}
