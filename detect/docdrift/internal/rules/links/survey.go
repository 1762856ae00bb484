package links

import (
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/document/site"
	"audit/internal/syntax"
)

// A generator or a plugin that we do not know gives a whole kind of link another meaning, whereas
// rot takes one link here and one there. So a link is dead only if the others of its kind, on the
// same site, show that we read that kind rightly.

// kind names links that a site treats alike. It is empty for those that need no site, as GitHub follows them.
type kind string

// tally is what became of the links of one kind. Each target counts once, and so does a page with its translations.
type tally struct{ held, failed, failingPages map[string]bool }

// What it takes to call failures a convention: fewer are chance, and one page may have been left behind.
const (
	minFailures     = 3
	minFailingPages = 2
)

func (t tally) isMisread() bool {
	return len(t.failed) >= minFailures && len(t.failingPages) >= minFailingPages && len(t.failed) > len(t.held)
}

// survey is the tallies of one site.
type survey map[kind]tally

// count notes a link, if the visit is a survey's.
func (v *visit) count(k kind, target string, holds bool) {
	if v.survey == nil || k == "" {
		return
	}
	t, known := v.survey[k]
	if !known {
		t = tally{map[string]bool{}, map[string]bool{}, map[string]bool{}}
		v.survey[k] = t
	}
	if holds {
		t.held[withoutLocale(target)] = true
		return
	}
	t.failed[withoutLocale(target)], t.failingPages[withoutLocale(v.Path)] = true, true
}

// misreads counts a link that fails, and reports whether most of its kind do.
func (v *visit) misreads(k kind, target string) bool {
	v.count(k, target, false)
	t := v.tallyOf(k, v.Index)
	if t.isMisread() {
		return true
	}
	// A change that mends some of them is not to blame for the rest. The base is worth a survey only in a close case.
	isClose := 2*len(t.failed) > len(t.held)
	return v.Change != nil && isClose && v.tallyOf(k, v.Change.Before).isMisread()
}

// isUntried reports whether no link of the kind leads anywhere, so that nothing shows what such a link means.
func (v *visit) isUntried(k kind) bool {
	return v.survey == nil && k != "" && len(v.tallyOf(k, v.Index).held) == 0
}

// isExcerpt reports whether several links of the kind fail and none holds. Pages that lack all
// their neighbours are published among those of another repository.
func (v *visit) isExcerpt(k kind) bool {
	return v.isUntried(k) && len(v.tallyOf(k, v.Index).failed) >= minFailures
}

// surveys holds a survey for each site in which some link fails.
type surveys struct {
	repo   *claim.Repository
	pages  []*claim.Page
	mu     sync.Mutex
	bySite map[surveyed]func() survey
}

type surveyed struct {
	tree      *index.Index
	dir       string
	generator site.Generator
}

func (v *visit) tallyOf(k kind, tree *index.Index) tally {
	if v.survey != nil || k == "" {
		return tally{}
	}
	all := claim.Shared(v.Repository, func(repo *claim.Repository) *surveys {
		return &surveys{repo: repo, pages: repo.Documents(), bySite: map[surveyed]func() survey{}}
	})
	key := surveyed{tree, v.site.Dir, v.site.Generator}
	all.mu.Lock()
	if all.bySite[key] == nil {
		all.bySite[key] = sync.OnceValue(func() survey { return all.take(key) })
	}
	get := all.bySite[key]
	all.mu.Unlock()
	return get()[k]
}

// take follows the links of a site's pages as the rules do, but looks for no replacements.
func (all *surveys) take(of surveyed) survey {
	tallies, sites := survey{}, site.Of(of.tree)
	alone := &claim.Repository{Context: all.repo.Context, Index: of.tree, Slugs: all.repo.Slugs}
	for _, judged := range all.pages {
		f := of.tree.File(judged.Path)
		if f == nil || !site.Within(of.dir, f.Path) {
			continue
		}
		if s := sites.SiteOf(f); s.Dir != of.dir || s.Generator != of.generator {
			continue
		}
		page := &claim.Page{Doc: judged.Doc, Repository: alone, File: f}
		v := visitOf(page)
		v.survey, v.searches = tallies, maxSuggestions
		followLinks(page)
		for _, r := range readReferences(page) {
			if f.Language == syntax.AsciiDoc || r.kind == document.ToPage { // Sphinx's labels are not tallied
				judgeReference(page, r)
			}
		}
		for _, inc := range readIncludes(page) {
			judgeInclude(page, inc)
		}
	}
	return tallies
}

// pathKind sorts a link by how it is written.
func (v *visit) pathKind(written document.Link, to target) kind {
	start := kind("relative ")
	if strings.HasPrefix(to.path, "/") {
		start = "rooted "
	}
	switch {
	case written.Component != "":
		return start + kind("<"+written.Component+">")
	case v.ruleFor(to) == siteLink.Name && !site.NamesFile(to.path) && !isReadme(v.Path):
		return start + "address"
	case !v.sites.IsBuilt(v.File):
		return ""
	case site.IsPage(to.path):
		return start + "page"
	case site.IsAsset(to.path):
		return start + "asset"
	}
	return "" // no site serves source code
}

// anchorKind sorts the anchors of a built page by its site, and by whether a slugger could have made them.
func (v *visit) anchorKind(file *index.File, id string) kind {
	if !v.sites.IsBuilt(file) {
		return ""
	}
	s, shape := v.sites.SiteOf(file), anchorShape(id)
	if s.Generator > site.Unknown && !strings.ContainsAny(id, ".:") {
		shape = slugShape // where the slugger is known, capitals are a habit of the authors'
	}
	return kind(shape + " in " + s.Dir)
}

// anchorsOn is the kind of all the anchors of one built page.
func (v *visit) anchorsOn(file *index.File) kind {
	if !v.sites.IsBuilt(file) {
		return ""
	}
	return kind("anchors on " + file.Path)
}

// countAnchor notes a link to an anchor that exists.
func (v *visit) countAnchor(file *index.File, id string) {
	if v.survey != nil {
		v.count(v.anchorKind(file, id), anchorKey(file, id), true)
		v.count(v.anchorsOn(file), id, true)
	}
}

func anchorKey(file *index.File, id string) string { return path.Join("#"+id, file.Path) }

// misreadsAnchor counts an anchor that fails, and reports whether most of its kind do.
func (v *visit) misreadsAnchor(file *index.File, id string) bool {
	v.count(v.anchorsOn(file), id, false)
	return v.misreads(v.anchorKind(file, id), anchorKey(file, id))
}

// mayBeFilledIn reports whether the build seems to write the page's sections. No link finds an
// anchor on it, and either several miss one, or it has no section that could have been renamed.
func (v *visit) mayBeFilledIn(file *index.File) bool {
	k := v.anchorsOn(file)
	if !v.isUntried(k) {
		return false
	}
	hasSections := slices.ContainsFunc(v.sites.Headings(file, v.dialect(file)), func(h site.Heading) bool { return h.Level > 1 })
	return !hasSections || len(v.tallyOf(k, v.Index).failed) >= minFailures
}
