package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/cache"
	"audit/internal/git"
	"audit/ledger"
	"audit/report"
)

// maxProbes is how many commits are audited in search of those that brought findings.
const maxProbes = 32

// Attribute tells a comparison where its regressions stand, and which commits brought them.
// Each ref is where that ledger was read, or empty for a file. What was found before an error is kept.
//
// It bisects, since blame would name whoever wrote a page, and not the rename that made it false.
func (w *Workspace) Attribute(ctx context.Context, c *report.Comparison, olderRef, newerRef string) error {
	s := &search{Workspace: w, comparison: c, facts: cache.Open(w.Root)}
	defer func() { _ = s.facts.Flush() }() // a cache that is not saved costs only time
	c.Origins, c.Folder = map[string]report.Origin{}, w.folder()
	if w.Repo != nil {
		c.Tip, c.Remote = w.Repo.Commit(ctx, cmp.Or(newerRef, "HEAD")), w.remote(ctx)
	}

	var committed []ledger.Difference
	rest := c.Regressions()
	if c.Tip != "" {
		places, err := s.placesIn(ctx, c.Tip, rest)
		if err != nil {
			return err
		}
		for id, at := range places {
			c.Origins[id] = report.Origin{At: at}
		}
		committed, rest = partition(rest, places)
	}
	if newerRef == "" {
		places, err := s.placesIn(ctx, "", rest)
		if err != nil {
			return err
		}
		for id, at := range places {
			c.Origins[id] = report.Origin{At: at, Uncommitted: w.Repo != nil}
		}
	}
	if len(committed) == 0 {
		return nil
	}
	// A ledger describes the commit that last changed it, which may be well before the ref.
	base := w.Repo.LastChange(ctx, cmp.Or(olderRef, c.Tip), w.Display(w.Ledger))
	if base == "" {
		return nil
	}
	steps, err := w.Repo.Steps(ctx, base, c.Tip)
	if err != nil || len(steps) < 2 {
		return err
	}
	// No commit of these brought what the oldest already has.
	places, err := s.placesIn(ctx, steps[len(steps)-1].Commit, committed)
	if err != nil {
		return err
	}
	_, brought := partition(committed, places)
	return s.bisect(ctx, steps, brought)
}

// remote prefers what a CI service says, as its checkout may be cloned from a mirror.
func (w *Workspace) remote(ctx context.Context) string {
	if server, name := os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_REPOSITORY"); server != "" && name != "" {
		return server + "/" + name
	}
	return cmp.Or(os.Getenv("CI_PROJECT_URL"), w.Repo.Origin(ctx))
}

// Head returns the repository's address and its checked-out commit. Either may be empty.
func (w *Workspace) Head(ctx context.Context) (remote, commit string) {
	if w.Repo == nil {
		return "", ""
	}
	return w.remote(ctx), w.Repo.Commit(ctx, "HEAD")
}

type search struct {
	*Workspace
	comparison *report.Comparison
	facts      *cache.Cache
	probes     int
}

// bisect takes steps, the newest first, of which the first has all the regressions and the last has none.
func (s *search) bisect(ctx context.Context, steps []git.Step, regressions []ledger.Difference) error {
	if len(regressions) == 0 {
		return nil
	}
	if len(steps) == 2 {
		for _, d := range regressions {
			origin := s.comparison.Origins[d.ID]
			origin.Commit, origin.Subject = steps[0].Commit, steps[0].Subject
			s.comparison.Origins[d.ID] = origin
		}
		return nil
	}
	if s.probes == maxProbes {
		return fmt.Errorf("the search ends after %d commits; compare ledgers that are closer in time", maxProbes)
	}
	s.probes++
	middle := len(steps) / 2
	places, err := s.placesIn(ctx, steps[middle].Commit, regressions)
	if err != nil {
		return err
	}
	earlier, later := partition(regressions, places)
	halves := []func() error{
		func() error { return s.bisect(ctx, steps[middle:], earlier) },
		func() error { return s.bisect(ctx, steps[:middle+1], later) },
	}
	// The most severe goes first, in case the probes run out.
	if _, found := places[regressions[0].ID]; !found {
		slices.Reverse(halves)
	}
	return cmp.Or(halves[0](), halves[1]())
}

// placesIn audits a commit, or else the working tree, and returns by id the place of each regression that it has.
func (s *search) placesIn(ctx context.Context, commit string, regressions []ledger.Difference) (map[string]detect.Location, error) {
	wanted := map[string]ledger.Difference{}
	var families []string
	for _, d := range regressions {
		wanted[d.ID] = d
		if slices.Contains(FamilyNames(), d.Family()) && !slices.Contains(families, d.Family()) {
			families = append(families, d.Family())
		}
	}
	places := map[string]detect.Location{}
	if len(families) == 0 {
		return places, nil
	}
	files := index.Working(s.Root, s.Repo)
	if commit != "" {
		blobs := s.Repo.Blobs(ctx)
		defer blobs.Close()
		files = index.Stored(blobs, func(ctx context.Context) ([]git.File, error) { return s.Repo.Committed(ctx, commit) })
	}
	historyless := *s.Workspace
	historyless.Repo = nil
	r, err := historyless.run(ctx, Request{Families: families}, files, s.facts)
	if r == nil { // with a report, the error says only that a family had nothing to examine
		return nil, err
	}

	// The ids must be the newer ledger's, which need not be the workspace's.
	slices.SortStableFunc(r.Findings, func(a, b ledger.Finding) int { return a.Locations[0].Compare(b.Locations[0]) })
	for _, family := range families {
		findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f ledger.Finding) bool { return f.Family != family })
		seeds := make([]detect.Seed, len(findings))
		for i := range findings {
			seeds[i] = *findings[i].Seed
		}
		for i, known := range s.comparison.Newer.Identify(family, seeds, func(*ledger.Entry) bool { return true }) {
			if d, ok := wanted[known.ID]; ok && d.ShownBy(&findings[i]) {
				places[d.ID] = findings[i].Locations[0]
			}
		}
	}
	return places, nil
}

func partition(all []ledger.Difference, places map[string]detect.Location) (placed, others []ledger.Difference) {
	for _, d := range all {
		if _, ok := places[d.ID]; ok {
			placed = append(placed, d)
		} else {
			others = append(others, d)
		}
	}
	return placed, others
}
