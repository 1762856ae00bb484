package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// longCopy returns a function of 150 statements, no two alike. The edited one has a line more near
// its start, and another name near its end.
func longCopy(isEdited bool) string {
	operators := []string{"+", "-", "*", "//", "%", "&", "|", "^"}
	var text strings.Builder
	text.WriteString("def settle(book, rate):\n    total = 0\n")
	for i := range 150 {
		factor := "rate"
		if isEdited && i == 4 {
			text.WriteString("    assert book\n")
		}
		if isEdited && i == 120 {
			factor = "spread"
		}
		fmt.Fprintf(&text, "    total = book.step%d(total %s %s) %s (total %s %d)\n",
			i, operators[i%8], factor, operators[i/8%8], operators[i/64], i)
	}
	return text.String() + "    return total\n"
}

// tangle returns a function whose costly loop starts after so many plain lines.
func tangle(name string, plainLines int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "def %s(rows, out):\n", name)
	for i := range plainLines {
		fmt.Fprintf(&text, "    out.%s%d = %d\n", name, i, i)
	}
	for loop := range 2 {
		indent := "    "
		for depth := range 6 + loop {
			fmt.Fprintf(&text, "%sfor %s%d in rows.%s%d():\n", indent, name, depth, name, loop)
			indent += "    "
		}
		fmt.Fprintf(&text, "%sout.%s(%s5)\n", indent, name, name)
	}
	return text.String()
}

// browsedFiles is the sample, and a case of each kind that the page shows in a way of its own.
func browsedFiles(t *testing.T) map[string]string {
	t.Helper()
	files := sample(t)
	files["README.md"] = strings.Replace(files["README.md"], "Connect with", "<img src=x onerror=alert(1)> 😀 Connect with", 1)
	files["docs/odd\u202e.md"] = "# Odd\n\nA zebra \u009b\u2066 [link](lost\u0085page.md)\n"
	files["long/first.py"], files["long/second.py"] = longCopy(false), longCopy(true)
	for i := 3; i <= 7; i++ {
		files[fmt.Sprintf("billing/z%d.py", i)] = strings.ReplaceAll(files["billing/invoice.py"], "seen", fmt.Sprintf("seen%d", i))
	}
	files["jobs/run.py"], files["old/jobs/run.py"] = tangle("nightly", 120), tangle("weekly", 0)
	for i := range 30 {
		files[fmt.Sprintf("jobs/a_rather_long_name_%d.py", i)] = tangle(fmt.Sprintf("job%d", i), 0)
	}
	const options = "# %s\n\n| %s |\n|---|---|---|\n| `wait` | `number` | `%d` |\n| `tries` | `number` | `30` |\n" +
		"| `size` | _'small' \\| '%s'_ | - |\n"
	files["docs/en/options.md"] = fmt.Sprintf(options, "Options", "Name | Type | Default", 30, "large")
	files["docs/zh/options.md"] = fmt.Sprintf(options, "选项", "参数 | 类型 | 默认值", 45, "huge")
	return files
}

// bulkyFiles has grave findings that fill the page's room for source, and a lesser clone.
func bulkyFiles(t *testing.T) map[string]string {
	t.Helper()
	small := sample(t)
	files := map[string]string{"invoice.py": small["billing/invoice.py"], "quote.py": small["billing/quote.py"]}
	comments := strings.Repeat("    # "+strings.Repeat("word ", 20)+"\n", 9000) // about 1 MB
	for i := range 10 {
		name := fmt.Sprintf("job%d", i)
		_, loops, _ := strings.Cut(tangle(name, 0), "\n")
		files[name+".py"] = tangle(name, 0) + comments + loops
	}
	return files
}

// writeReports returns a folder with a report of each kind of run.
func writeReports(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	report := func(w workspace, name string, args ...string) {
		w.run("audit", append(args, "--no-write", "--format", "html:"+filepath.Join(dir, name+".html"))...)
	}
	commitOn := func(w workspace, date string) {
		w.env = append(slices.Clone(w.env), "GIT_COMMITTER_DATE="+date+"T12:00:00Z")
		w.commit()
	}

	w := newWorkspace(t, browsedFiles(t))
	w.run("audit", "--family", "complexity")
	commitOn(w, "2020-01-01")
	w.write("jobs/run.py", w.read("jobs/run.py")+"\n")
	w.run("audit", "--family", "clone")
	commitOn(w, "2020-01-11")
	w.run("audit")
	commitOn(w, "2020-04-10")
	report(w, "whole")
	report(w, "family", "--family", "doc-drift")
	report(w, "excluded", "--exclude", "**/*.py")
	w.run("audit", "ledger", "accept", "--all", "--reason", "It's <b>old</b>.")
	report(w, "baseline")

	report(newWorkspace(t, map[string]string{"many.md": brokenLinks("gone", 10_000)}), "many")
	report(newWorkspace(t, bulkyFiles(t)), "bulky", "--family", "clone,complexity")
	report(newWorkspace(t, map[string]string{"one.py": "def one():\n    return 1\n"}), "clean")
	report(newWorkspace(t, nil), "empty")
	report(newWorkspace(t, map[string]string{
		"one.py": "def one():\n    return 1\n",
		"two.py": "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n",
	}), "warned")
	return dir
}
