package pipeline

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/cache"
	"audit/ledger"
	"audit/report"
)

// recentModes is how many kinds of run a workspace remembers.
const recentModes = 4

// mode is the part of a request that decides which findings exist.
type mode struct {
	Staged       bool
	Since, Until string
	Include      index.Traits
	Docs, Code   []string
	DocMap       string
}

func (m mode) request(families []string) Request {
	return Request{
		Families: families, Staged: m.Staged, Since: m.Since, Until: m.Until,
		Include: m.Include, Docs: m.Docs, Code: m.Code, DocMap: m.DocMap,
	}
}

func (m mode) equal(other mode) bool { return reflect.DeepEqual(m, other) }

// Remember notes in the cache how a run was made, so that [Workspace.Find] can find the ids that it showed.
func (w *Workspace) Remember(req Request) {
	if req.NoCache {
		return
	}
	facts := cache.Open(w.Root)
	last := mode{req.Staged, req.Since, req.Until, req.Include, req.Docs, req.Code, req.DocMap}
	modes := recent(facts)
	if len(modes) > 0 && modes[0].equal(last) {
		return
	}
	modes = append([]mode{last}, slices.DeleteFunc(modes, last.equal)...)
	if data, err := json.Marshal(modes[:min(len(modes), recentModes)]); err == nil {
		facts.Put("modes", "recent", data)
		_ = facts.Flush() // the run has warned of a cache that cannot be written
	}
}

func recent(facts *cache.Cache) []mode {
	var modes []mode
	if data, ok := facts.Get("modes", "recent"); !ok || json.Unmarshal(data, &modes) != nil {
		return nil
	}
	return modes
}

// Found is a finding, with the report of the run that had it.
type Found struct {
	Finding *ledger.Finding
	Report  *report.Report
}

// Find audits afresh for the findings whose ids have the prefixes, and leaves out
// those that it cannot find. Some exist only in a change, so it tries each way in
// which an id may have been shown, beginning with the change since a ref if one is given.
func (w *Workspace) Find(ctx context.Context, since string, prefixes ...string) ([]Found, error) {
	prefixes = slices.DeleteFunc(slices.Clone(prefixes), func(prefix string) bool { return !mayBeID(prefix) })
	var found []Found
	for _, m := range w.modes(since) {
		if len(prefixes) == 0 {
			break
		}
		r, err := w.Run(ctx, m.request(familiesOf(prefixes)))
		switch asked := m.equal(mode{}) || m.equal(mode{Since: since}); {
		case r == nil && (asked || ctx.Err() != nil):
			return nil, err
		case r == nil:
			continue // only a guess, such as a branch that this repository lacks
		}
		var missing []string
		for _, prefix := range prefixes {
			switch f, err := findIn(r, prefix); {
			case err != nil:
				return nil, err
			case f == nil:
				missing = append(missing, prefix)
			default:
				found = append(found, Found{f, r})
			}
		}
		prefixes = missing
	}
	return found, nil
}

// mayBeID spares a mistyped rule or family a series of audits.
func mayBeID(prefix string) bool {
	prefix = strings.ToLower(prefix)
	startsFamily := func(name string) bool { return strings.HasPrefix(prefix, name+":") }
	return strings.Trim(prefix, "0123456789abcdef") == "" || slices.ContainsFunc(FamilyNames(), startsFamily)
}

// modes lists the runs that may have shown an id, the likeliest first.
func (w *Workspace) modes(since string) []mode {
	var all []mode
	if since != "" {
		all = append(all, mode{Since: since})
	}
	all = append(all, recent(cache.Open(w.Root))...)
	all = append(all, mode{})
	if w.Repo != nil {
		all = append(all, mode{Staged: true})
		for _, ref := range []string{"HEAD", "origin/HEAD", "main", "master", "HEAD~1"} {
			all = append(all, mode{Since: ref})
		}
	}
	all = append(all, mode{Include: index.Test | index.Generated | index.Vendored})

	var distinct []mode
	for _, m := range all {
		if !slices.ContainsFunc(distinct, m.equal) {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

// findIn returns nil if no id has the prefix, and an error if several do.
func findIn(r *report.Report, prefix string) (*ledger.Finding, error) {
	var ids []string
	var match *ledger.Finding
	for i, f := range r.Findings {
		if ledger.HasPrefix(f.ID, prefix) {
			ids, match = append(ids, f.ID), &r.Findings[i]
		}
	}
	if len(ids) > 1 {
		_, err := ledger.Unique(prefix, ids)
		return nil, err
	}
	return match, nil
}

// familiesOf returns the families that the ids may be of. They are named even if
// that is all of them, so that one which is not enabled runs too.
func familiesOf(prefixes []string) []string {
	var families []string
	for _, prefix := range prefixes {
		family, _, _ := strings.Cut(strings.ToLower(prefix), ":")
		if !slices.Contains(FamilyNames(), family) {
			return FamilyNames()
		}
		families = append(families, family)
	}
	return families
}
