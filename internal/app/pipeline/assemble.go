package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"audit/detect"
	"audit/detect/docdrift"
	"audit/detect/index"
	"audit/evaluate"
	"audit/internal/config"
	"audit/ledger"
	"audit/report"
)

// keptReports is how many saved reports a workspace keeps.
const keptReports = 20

func (a *audit) begin() {
	a.report = &report.Report{
		Index:    a.trees.after.index,
		Scope:    a.req.scope(),
		Folder:   a.folder(),
		Category: a.req.category(a.folder()),
		FailOn:   cmp.Or(a.req.FailOn, a.Settings.FailOn),
		Blocks:   func(f *ledger.Finding) bool { return a.Fails(a.req.FailOn, f) },
		Warnings: slices.Concat(a.Settings.Warnings, a.trees.after.docs.Warnings),
	}
}

func (r *Request) scope() string {
	var parts []string
	if r.Staged {
		parts = append(parts, "the staged changes")
	}
	if r.Until != "" {
		parts = append(parts, "the changes from "+r.Since+" to "+r.Until)
	} else if r.Since != "" {
		parts = append(parts, "the changes since "+r.Since)
	}
	if r.Shard.Count > 0 {
		parts = append(parts, fmt.Sprintf("shard %d/%d", r.Shard.Index, r.Shard.Count))
	}
	return strings.Join(slices.Concat(parts, r.Docs, r.Paths), ", ")
}

func (r *Request) category(folder string) string {
	parts := slices.Concat([]string{"audit", folder}, slices.Sorted(slices.Values(r.Families)), r.Docs, r.Paths)
	if r.comparing() {
		parts = append(parts, "change")
	}
	if r.Shard.Count > 0 {
		parts = append(parts, fmt.Sprintf("shard-%d", r.Shard.Index))
	}
	return path.Join(parts...)
}

func (a *audit) warn(err error) {
	if err != nil {
		a.report.Warnings = append(a.report.Warnings, err.Error())
	}
}

// assemble narrows the report to what was asked for, and counts it.
func (a *audit) assemble(outcomes []outcome) {
	r := a.report
	r.Findings = slices.DeleteFunc(r.Findings, func(f ledger.Finding) bool { return f.JudgedBy == "" || evaluate.IsSuperseded(&f) || !a.shows(&f) })
	r.Resolved = slices.DeleteFunc(r.Resolved, func(e ledger.Entry) bool {
		return !slices.ContainsFunc(e.Places, func(p ledger.Place) bool { return a.wanted(p.Path) })
	})
	r.Skipped = slices.DeleteFunc(r.Index.Skipped(), func(s index.Skip) bool { return !a.concerns(s.Path) })
	for _, problem := range r.Index.Problems() {
		if a.concerns(problem.Path) {
			r.Warnings = append(r.Warnings, problem.Path+": "+problem.Reason)
		}
	}

	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.family.Name == docdrift.Family.Name }) {
		r.Unread = slices.DeleteFunc(slices.Clone(a.trees.after.docs.Unread), func(name string) bool { return !a.concerns(name) })
	}

	pending := map[string]int{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Pending() {
			pending[f.Family]++
		}
	}
	for _, o := range outcomes {
		// Two families that read one file may have the same to say of it.
		r.Warnings = append(r.Warnings, slices.DeleteFunc(o.Warnings, func(w string) bool { return slices.Contains(r.Warnings, w) })...)
		if len(o.Examined)+len(o.Seeds)+len(o.PassedOver) > 0 {
			r.Families = append(r.Families, report.Family{
				Name: o.family.Name, Summary: o.family.Summary, Tables: o.Tables,
				Claims:     slices.DeleteFunc(o.Claims, func(c detect.Claim) bool { return !a.wanted(c.At.Path) }),
				PassedOver: slices.DeleteFunc(o.PassedOver, func(p detect.PassedOver) bool { return !a.concerns(p.Path) }),
				Files:      len(o.Examined), Seeds: len(o.Seeds), Actionable: pending[o.family.Name],
			})
		}
	}
}

// retain reads what the report will quote, while git's object store is still open.
func (a *audit) retain() {
	for _, f := range a.report.Findings {
		for _, at := range slices.Concat(f.Locations, f.Related) {
			if file := a.report.Index.File(at.Path); file != nil {
				file.Text()
			}
		}
		for _, edit := range f.Fix {
			_, _ = a.report.Index.File(edit.Path).Raw() // the patch says so if this fails
		}
	}
}

// shows reports whether the finding touches the request's paths. A document's
// finding also touches the code that it contradicts.
func (a *audit) shows(f *ledger.Finding) bool {
	wanted := func(at detect.Location) bool { return a.wanted(at.Path) }
	return slices.ContainsFunc(f.Locations, wanted) || slices.ContainsFunc(f.Related, wanted)
}

// wanted reports whether the file is among the request's paths.
func (a *audit) wanted(name string) bool {
	return len(a.req.Paths) == 0 || slices.ContainsFunc(a.req.Paths, func(dir string) bool {
		return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
	})
}

// concerns reports whether trouble with the file is news to the user of this run.
func (a *audit) concerns(name string) bool {
	return a.wanted(name) && (!a.req.comparing() || a.trees.changes(name))
}

func (a *audit) saveReport(now time.Time) error {
	format, err := report.FormatNamed("markdown")
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := format.Write(&content, a.report); err != nil {
		return err
	}
	a.report.Saved, err = a.SaveReport("audit-"+now.UTC().Format("20060102T150405.000Z")+".md", content.Bytes())
	return err
}

// SaveReport writes a file into the workspace's reports folder, which ignores
// itself in git, and returns its workspace-relative path. The name is a kind, a
// dash and a time; of each kind the newest are kept.
func (w *Workspace) SaveReport(name string, content []byte) (string, error) {
	dir := path.Join(config.Dir, "reports")
	// Through a root, a link committed in the folder's place cannot lead elsewhere.
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	err = root.MkdirAll(dir, 0o755)
	if _, missing := root.Lstat(path.Join(dir, ".gitignore")); err == nil && errors.Is(missing, fs.ErrNotExist) {
		err = root.WriteFile(path.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
	}
	if err == nil {
		err = root.WriteFile(path.Join(dir, name), content, 0o644)
	}
	if err != nil {
		_ = root.Remove(path.Join(dir, name))
		return "", fmt.Errorf("the report was not saved: %w; make room or allow writing, or pass --no-write", err)
	}
	kind, _, _ := strings.Cut(name, "-")
	saved, _ := fs.Glob(root.FS(), path.Join(dir, kind+"-[0-9]*"+path.Ext(name)))
	for _, old := range saved[:max(0, len(saved)-keptReports)] {
		_ = root.Remove(old)
	}
	return path.Join(dir, name), nil
}
