package links

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
)

// missingFile describes a link to a path that does not exist.
func (v visit) missingFile(to target) claim.Fault {
	wanted := v.readings(v.page.File, v.site, to.path)[0]
	if strings.HasPrefix(to.path, "/") && v.site.generator > unknown {
		wanted = path.Join(v.site.roots[0], to.path)
	}
	fault := claim.Fault{Summary: "The link to " + to.path + " leads to no file", Old: to.rawPath}
	meant, sure := "", false
	if !v.hurried {
		meant, sure = v.successor(wanted)
	}
	if meant == "" {
		fault.Proof = []claim.Proof{{Says: "the repository has no " + wanted}}
		fault.Proposal = "Link to a file that exists, or remove the link."
		return fault
	}
	fault.New, fault.Sure = v.spell(meant, to.path), sure
	fault.Proof = []claim.Proof{{Path: meant, Says: "exists, and " + wanted + " does not"}}
	return fault
}

// spell writes a link to a path in the manner of the one that it replaces.
func (v visit) spell(name, like string) string {
	if isPage(name) && path.Ext(like) != path.Ext(name) && v.site.generator > unknown && !isPage(like) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	link := relative(v.page.Path, name)
	switch {
	case strings.HasPrefix(like, "/") && v.site.generator > unknown && !isPage(like):
		link = "/" + strings.TrimPrefix(name, v.site.roots[0]+"/")
	case strings.HasPrefix(like, "/") && v.site.generator <= unknown:
		link = "/" + name
	case strings.HasPrefix(like, "./") && !outside(link):
		link = "./" + link
	}
	return strings.ReplaceAll(link, " ", "%20")
}

func relative(page, name string) string {
	link, err := filepath.Rel(path.Dir(page), name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(link)
}

// successor returns the path that most likely took the place of a missing one. It is
// sure if only the letter case differs.
func (r *resolver) successor(wanted string) (meant string, sure bool) {
	candidates := slices.Clone(r.byName()[stem(wanted)])
	if i := slices.IndexFunc(candidates, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		return candidates[i], true
	}
	candidates = slices.DeleteFunc(candidates, func(name string) bool {
		return within(name, wanted) || isPage(name) != isPage(wanted) && path.Ext(wanted) != "" && (path.Ext(name) != "" || r.index.File(name) == nil) || isAsset(name) != isAsset(wanted)
	})
	// The nearest wins: that which shares most of the start of the path, and of its end.
	closeness := func(name string) int {
		a, b := strings.Split(name, "/"), strings.Split(wanted, "/")
		start := shared(a, b)
		slices.Reverse(a)
		slices.Reverse(b)
		return start + shared(a, b)
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(closeness(b), closeness(a)) })
	if len(candidates) == 1 || len(candidates) > 1 && closeness(candidates[0]) > closeness(candidates[1]) {
		return candidates[0], false
	}
	return r.namesake(wanted), false
}

func shared(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// namesake returns the file of the same folder and type whose name is most alike.
func (r *resolver) namesake(wanted string) string {
	dir, ext := path.Dir(wanted), path.Ext(wanted)
	var names []string
	for _, f := range r.index.Under(dir) {
		if path.Dir(f.Path) == dir && (path.Ext(f.Path) == ext || ext == "" && isPage(f.Path)) {
			names = append(names, strings.TrimSuffix(path.Base(f.Path), ext))
		}
	}
	if meant, likeness := claim.Nearest(strings.TrimSuffix(path.Base(wanted), ext), names); likeness != claim.Unlike {
		return path.Join(dir, meant+ext)
	}
	return ""
}
