package links

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document/site"
	"audit/internal/locale"
)

// likely is [claim.Nearest] for anchors and file names. These share words by chance far
// more often than identifiers do, so all the words of one must stand in the other.
func likely(name string, candidates []string) (string, claim.Likeness) {
	meant, likeness := claim.Nearest(name, candidates)
	switch {
	case likeness == claim.Unlike:
		return "", claim.Unlike
	case likeness == claim.Typo && digits(meant) == digits(name):
		return meant, claim.Typo
	case likeness == claim.Typo:
		return meant, claim.Related // another number names another of several equal things
	}
	a, b := claim.Words(name), claim.Words(meant)
	if !covers(a, b) && !covers(b, a) {
		return "", claim.Unlike
	}
	return meant, claim.Related
}

// covers reports whether each of the words stands among all, give or take its ending.
func covers(all, words []string) bool {
	const minRoot, maxEnding = 4, 4 // letters that two forms of one word share, and differ by
	return !slices.ContainsFunc(words, func(word string) bool {
		return !slices.ContainsFunc(all, func(other string) bool {
			root := min(len(word), len(other)) - 1
			return word == other || root >= minRoot && max(len(word), len(other))-root <= maxEnding && word[:root] == other[:root]
		})
	})
}

func digits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

// isTranslation reports whether two paths differ only by a locale.
func isTranslation(a, b string) bool { return withoutLocale(a) == withoutLocale(b) }

// withoutLocale returns what a path shares with those of its translations.
func withoutLocale(name string) string {
	stem, _ := locale.CutSuffix(strings.TrimSuffix(name, path.Ext(name)))
	return path.Join(slices.DeleteFunc(strings.Split(stem, "/"), locale.Is)...)
}

// suggestFile completes the fault of naming wanted, which the page spells as like.
func (v *visit) suggestFile(fault *claim.Fault, wanted, like string) {
	meant, sure := v.successor(wanted)
	if meant != "" {
		fault.New = respell(like, wanted, meant, path.Dir(v.Path))
	}
	if fault.New == "" || fault.New == like {
		fault.New, fault.Proof = "", []claim.Proof{{Says: "the repository has no " + wanted}}
		fault.Proposal = "Name a file that exists, or remove the link."
		return
	}
	fault.Sure, fault.Proof = sure, []claim.Proof{{Path: meant, Says: "exists, and " + wanted + " does not"}}
}

// successor returns the path that likely took the place of a missing one. It is
// sure for a difference of letter case, or a misspelling within the folder.
func (v *visit) successor(wanted string) (meant string, sure bool) {
	if !v.maySearch() {
		return "", false
	}
	candidates := slices.Clone(v.sites.Namesakes(wanted))
	if i := slices.IndexFunc(candidates, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		return candidates[i], true
	}
	candidates = slices.DeleteFunc(candidates, func(name string) bool { return !v.maySucceed(name, wanted) })
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(closeness(b, wanted), closeness(a, wanted)) })
	switch {
	case len(candidates) == 1:
		return candidates[0], false
	case len(candidates) > 1 && closeness(candidates[0], wanted) > closeness(candidates[1], wanted):
		// Where many files bear the name, as with index.md, that alone shows nothing.
		isKin := path.Base(path.Dir(candidates[0])) == path.Base(path.Dir(wanted))
		if isKin || len(candidates) <= maxNamesakes {
			return candidates[0], false
		}
	}
	return v.sibling(wanted)
}

const maxNamesakes = 3

// maySucceed reports whether a namesake is the same sort of thing as what is wanted.
func (v *visit) maySucceed(name, wanted string) bool {
	isFolder := v.Index.File(name) == nil
	switch {
	case site.Within(name, wanted), name == v.Path:
		return false
	case path.Ext(wanted) == "" || path.Ext(wanted) == ".html":
		return isFolder || site.IsPage(name) || path.Ext(name) == path.Ext(wanted)
	case isFolder:
		return path.Dir(name) == path.Dir(wanted) || site.IsPage(wanted) && path.Dir(path.Dir(name)) == path.Dir(wanted)
	case path.Ext(name) == path.Ext(wanted):
		return true
	}
	return path.Dir(name) == path.Dir(wanted) && site.IsPage(name) == site.IsPage(wanted) || site.IsPage(name) && site.IsPage(wanted)
}

// closeness counts the parts that two paths share at their starts and at their ends.
func closeness(x, y string) int {
	a, b := strings.Split(x, "/"), strings.Split(y, "/")
	start := shared(a, b)
	slices.Reverse(a)
	slices.Reverse(b)
	return start + shared(a, b)
}

func shared(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// sibling returns the file of the same folder and type whose name is most alike.
func (v *visit) sibling(wanted string) (meant string, sure bool) {
	folder := siblingsOf(v.Repository, path.Dir(wanted), path.Ext(wanted))
	stem := strings.TrimSuffix(path.Base(wanted), path.Ext(wanted))
	files := map[string]string{}
	for _, name := range folder.names.Around(stem) {
		for _, file := range folder.paths[name] {
			if file != v.Path {
				files[name] = file
			}
		}
	}
	name, likeness := likely(stem, slices.Sorted(maps.Keys(files)))
	return files[name], likeness == claim.Typo && !isTranslation(files[name], wanted)
}

// siblings are the files of one folder and type.
type siblings struct {
	paths map[string][]string // by name, without the extension
	names *claim.Names
}

// folders holds the siblings that were asked for, since many dead links may lead into one large folder.
type folders struct {
	mu     sync.Mutex
	byType map[[2]string]siblings
}

func siblingsOf(repo *claim.Repository, dir, ext string) siblings {
	all := claim.Shared(repo, func(*claim.Repository) *folders { return &folders{byType: map[[2]string]siblings{}} })
	all.mu.Lock()
	defer all.mu.Unlock()
	s, known := all.byType[[2]string{dir, ext}]
	if known {
		return s
	}
	s.paths = map[string][]string{}
	for _, f := range repo.Index.Under(dir) {
		if path.Dir(f.Path) == dir && (path.Ext(f.Path) == ext || ext == "" && site.IsPage(f.Path)) {
			name := strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
			s.paths[name] = append(s.paths[name], f.Path)
		}
	}
	s.names = claim.NewNames(slices.Collect(maps.Keys(s.paths)))
	all.byType[[2]string{dir, ext}] = s
	return s
}
