package links

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document/site"
	"audit/internal/pattern"
)

// target is where a link within the repository points.
type target struct {
	path, fragment       string // decoded
	rawPath, rawFragment string
	mark                 string // what leads the fragment
}

// parseTarget reports false for another site's address, and for one that a template fills in.
func parseTarget(raw string) (target, bool) {
	raw = strings.TrimSpace(raw)
	address, fragment, _ := strings.Cut(raw, "#")
	address, query, _ := strings.Cut(address, "?")
	mark := "#"
	if id, isDocsify := strings.CutPrefix(query, "id="); isDocsify && fragment == "" {
		fragment, mark = id, "?id="
	}
	first, _, _ := strings.Cut(address, "/")
	isRemote := strings.ContainsAny(first, ":@~") || strings.HasPrefix(raw, "//")
	isFilledIn := strings.ContainsAny(address, "{}<>$*|\"`^") || strings.ContainsAny(fragment, "{}<>") ||
		strings.HasPrefix(first, "%7B%7B") ||
		strings.HasPrefix(first, "%") && strings.HasSuffix(first, "%")
	if raw == "" || isRemote || isFilledIn {
		return target{}, false
	}
	return target{decode(address), decode(fragment), address, fragment, mark}, true
}

func decode(s string) string {
	if strings.ContainsAny(s, `\&`) {
		s = strings.NewReplacer(`\_`, "_", `\(`, "(", `\)`, ")", `\-`, "-", `\.`, ".", "&amp;", "&").Replace(s)
	}
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}

// isBuiltIn reports whether the fragment is a route, or means something on every page.
func isBuiltIn(id string) bool {
	if id == "" || strings.ContainsAny(id[:1], "/!:?") || strings.Contains(id, "=") {
		return true
	}
	id = strings.ToLower(id)
	prefixes := []string{"fn:", "fn-", "fnref", "user-content-fn", "footnote", "__", "markdown-toc", "re-/"}
	tops := []string{"top", "_top", "readme", "start-of-content", "repo-content-pjax-container", "repository-container-header"}
	return slices.Contains(tops, id) || strings.HasSuffix(id, "-ov-file") ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
}

// variable is a folder or a file that is named like one, as in IMG_URL/a.png or PLUGIN_NAME.js.
var variable = pattern.Lazy(`(?:^|/)[A-Z]+_[A-Z_]+(?:/|\.\w+$)|YYYY|NNN`)

// isStandIn reports whether the target only shows where one would go.
func isStandIn(name string) bool {
	if strings.Contains(name, "...") && !strings.Contains(name, "[...") || strings.Contains(name, "…") || strings.Contains(name, "path/to") {
		return true
	}
	if stem := strings.TrimSuffix(path.Base(name), path.Ext(name)); len(claim.Words(stem)) > 0 && claim.Placeholder(stem) {
		return true
	}
	if variable().MatchString(name) && !site.IsPage(variable().FindString(name)) {
		return true
	}
	return !strings.ContainsAny(name, "./") && slices.ContainsFunc(claim.Words(name), func(word string) bool {
		return slices.Contains([]string{"url", "link", "href", "todo", "tbd", "path"}, word)
	})
}

// respell writes a path to name in the manner of like, which stood for was on a page in dir.
func respell(like, was, name, dir string) string {
	isAddress := site.IsPage(name) && !site.IsPage(like) && (path.Ext(like) == ".html" || !site.NamesFile(like))
	if isAddress {
		was, name = addressOf(was, like), addressOf(name, like)
	}
	spelt := relative(dir, name)
	switch {
	case strings.HasPrefix(like, "/") || strings.HasPrefix(like, "@"):
		spelt = rebase(like, was, name)
	case strings.HasPrefix(like, "./") && !site.Outside(spelt):
		spelt = "./" + spelt
	}
	if strings.HasSuffix(like, "/") && spelt != "" && !strings.HasSuffix(spelt, "/") {
		spelt += "/"
	}
	return spelt
}

// addressOf drops from a page's path what the link that is like it leaves out.
func addressOf(name, like string) string {
	if site.IsPage(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if path.Ext(like) == ".html" {
		return strings.TrimSuffix(name, ".html") + ".html"
	}
	if stem := site.Stem(name); stem != site.Stem(like) && slices.Contains([]string{"index", "_index", "readme", "page"}, stem) {
		return path.Dir(name)
	}
	return name
}

// rebase rewrites like, whose end is that of was, to end as name does. It returns
// "" if name lies outside the folder from which like starts.
func rebase(like, was, name string) string {
	written, full := strings.Split(strings.TrimSuffix(like, "/"), "/"), strings.Split(was, "/")
	for len(written) > 0 && len(full) > 0 && written[len(written)-1] == full[len(full)-1] {
		written, full = written[:len(written)-1], full[:len(full)-1]
	}
	rest, inside := strings.CutPrefix(name, path.Join(full...)+"/")
	if !inside && len(full) > 0 {
		return ""
	}
	return strings.Join(append(written, rest), "/")
}

func relative(dir, name string) string {
	link, err := filepath.Rel(dir, name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(link)
}

// escape makes a path fit to stand as a link's target.
func escape(name string) string {
	return strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "#", "%23").Replace(name)
}
