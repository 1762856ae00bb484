package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"audit/detect"
	"audit/internal/phrase"
	"audit/internal/rewrite"
	"audit/ledger"
	"audit/report"
)

// maxFixPasses bounds a chain of fixes, as when a mended heading breaks the links to it.
const maxFixPasses = 4

// Fix audits, applies the sure fixes of the open findings to the working tree, and
// reports what it fixed and what is left. If it cannot save every file, it changes none.
func (w *Workspace) Fix(ctx context.Context, req Request) (*report.Report, error) {
	if req.Staged || req.Until != "" {
		return w.fixStored(ctx, req)
	}
	// Only the last audit is recorded, or put to a model.
	trial := req
	trial.Write, trial.Judge = false, nil
	var fixed []ledger.Finding
	var warnings []string
	for range maxFixPasses {
		r, err := w.Run(ctx, trial)
		if r == nil {
			return nil, afterFixes(fixed, err)
		}
		var more []ledger.Finding
		if more, warnings, err = w.applyFixes(r, false); err != nil {
			return nil, afterFixes(fixed, err)
		}
		if len(more) == 0 {
			break
		}
		fixed = append(fixed, more...)
	}
	r, err := w.Run(ctx, req)
	if r == nil {
		return nil, afterFixes(fixed, err)
	}
	r.Fixing, r.Fixed, r.Warnings = true, fixed, append(r.Warnings, warnings...)
	return r, err
}

// afterFixes keeps an error from hiding that an earlier pass has edited files.
func afterFixes(fixed []ledger.Finding, err error) error {
	if len(fixed) == 0 {
		return err
	}
	return fmt.Errorf("fixed %s, but in the pass after that: %w", phrase.Count(len(fixed), "finding"), err)
}

// fixStored audits what git holds. Fixes do not change that, so a second pass would find nothing new.
func (w *Workspace) fixStored(ctx context.Context, req Request) (*report.Report, error) {
	r, incomplete := w.Run(ctx, req)
	if r == nil {
		return nil, incomplete
	}
	fixed, warnings, err := w.applyFixes(r, true)
	if err != nil {
		return nil, err
	}
	r.Withdraw(fixed)
	r.Fixing, r.Fixed, r.Unstaged, r.Warnings = true, fixed, true, append(r.Warnings, warnings...)
	return r, incomplete
}

// applyFixes returns the findings that it fixed, with their edits where they were
// made. If the report is of another tree than the working one, lines may have shifted.
func (w *Workspace) applyFixes(r *report.Report, shifted bool) (fixed []ledger.Finding, warnings []string, err error) {
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	fixer := fixer{
		report: r, shifted: shifted, hunks: map[string][]rewrite.Hunk{},
		batch: rewrite.NewBatch(func(name string) ([]byte, error) { return rewrite.Read(root, name) }),
	}
	for _, f := range r.Findings {
		if !f.Pending() || len(f.Fix) == 0 {
			continue
		}
		switch f.Fix, err = fixer.add(f.Fix); {
		case errors.Is(err, rewrite.ErrChanged):
			return nil, nil, fmt.Errorf("no file was changed, because of %s: %w; run the command again", f.Locations[0].Path, err)
		case err != nil:
			warnings = append(warnings, fmt.Sprintf("%s: not fixed: %v", f.Locations[0], err))
		default:
			fixed = append(fixed, f)
		}
	}
	changes, err := fixer.batch.Changes()
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(fixed, func(f, g ledger.Finding) int { return f.Locations[0].Compare(g.Locations[0]) })
	return fixed, warnings, rewrite.Save(root, changes)
}

// fixer carries edits over from the audited tree to the working one.
type fixer struct {
	report  *report.Report
	shifted bool
	batch   *rewrite.Batch
	hunks   map[string][]rewrite.Hunk // by file, from its audited text to that on disk
}

func (x fixer) add(fix []detect.Edit) ([]detect.Edit, error) {
	fix = slices.Clone(fix)
	edits := make([]rewrite.Edit, len(fix))
	for i := range fix {
		hunks, err := x.differences(fix[i].Path)
		if err != nil {
			return nil, err
		}
		line, same := rewrite.Moved(hunks, fix[i].Line)
		if !same {
			return nil, errors.New("the working tree has another version of this line; stage it, and run again")
		}
		fix[i].Line = line
		edits[i] = rewrite.Edit(fix[i])
	}
	return fix, x.batch.Add(edits...)
}

func (x fixer) differences(name string) ([]rewrite.Hunk, error) {
	if hunks, known := x.hunks[name]; known {
		return hunks, nil
	}
	onDisk, err := x.batch.Text(name)
	if err != nil {
		return nil, err
	}
	hunks := rewrite.Diff(string(x.report.Index.File(name).Text()), onDisk)
	if len(hunks) > 0 && !x.shifted {
		return nil, rewrite.ErrChanged
	}
	x.hunks[name] = hunks
	return hunks, nil
}
