// Package links proves that a link leads nowhere: to no file, folder, heading or
// definition. It never asks the network.
package links

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/parallel"
)

// Check follows every link of every page.
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	r := newResolver(in)
	faults, err := parallel.Map(ctx, in.Pages, r.check)
	return claim.Result{Faults: slices.Concat(faults...)}, err
}

const maxSuggestions = 100 // on one page

// visit is the checking of one page.
type visit struct {
	*resolver
	page *claim.Page
	site *site
	// hurried is set once so many links are broken that a search for each one's
	// replacement would take quadratic time.
	hurried bool
}

func (r *resolver) check(page *claim.Page) []claim.Fault {
	if isLog(page.Path) || isTemplate(page.Path) {
		return nil
	}
	v := visit{resolver: r, page: page, site: r.siteFor(page.File)}
	var faults []claim.Fault
	for _, link := range page.Document().Links {
		if fault, broken := v.link(link); broken {
			fault.Page, fault.Line, fault.Category, fault.Subject = page, link.Line, claim.BrokenLink, link.Target
			faults = append(faults, fault)
			v.hurried = len(faults) >= maxSuggestions
		}
	}
	return append(faults, v.spelledPaths()...)
}

// isLog reports whether the page lists releases, whose links were right at the time.
func isLog(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool {
		part, _, _ = strings.Cut(part, ".")
		return strings.HasPrefix(part, "changelog") || slices.Contains([]string{"changes", "history", "news", "releases", "release-notes", "release_notes"}, part)
	})
}

// isTemplate reports whether the page is copied elsewhere before anyone reads it.
func isTemplate(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "{{") || strings.Contains(name, "_template") || strings.Contains(name, ".template") || strings.Contains(name, ".tpl") ||
		strings.Contains("/"+name, "/templates/") || strings.Contains("/"+name, "/template/") || strings.Contains("/"+name, "/archetypes/")
}

func (v visit) link(link document.Link) (claim.Fault, bool) {
	if link.Kind == document.Undefined {
		return v.undefined(link)
	}
	to, local := parseTarget(link.Target)
	if !local || link.Unused || v.isRustdoc() && (to.path == "" || path.Ext(to.path) == "" || path.Ext(to.path) == ".html") {
		return claim.Fault{}, false
	}
	if to.path == "" {
		fault, broken := v.anchor(v.page.File, to)
		return fault, broken && !v.isCredit(link)
	}
	file, sound := v.follow(v.page.File, v.site, to.path)
	switch {
	case !sound:
		return v.missingFile(to), !isStandIn(to.path) && !v.isIncluded(v.page.File)
	case file == nil:
		return claim.Fault{}, false
	}
	fault, broken := v.anchor(file, to)
	return fault, broken && !v.anchorIsServed(to)
}

// isCredit reports whether the link is in an All Contributors table, whose icons link to nowhere by design.
func (v visit) isCredit(link document.Link) bool {
	inside := false
	for _, c := range v.page.Document().Comments {
		if c.Line <= link.Line && strings.Contains(c.Text, "ALL-CONTRIBUTORS-LIST:") {
			inside = strings.Contains(c.Text, ":START")
		}
	}
	return inside
}

// anchorIsServed reports whether the fragment exists where the site, unlike GitHub, takes the link.
func (v visit) anchorIsServed(to target) bool {
	if v.site.generator == github {
		return false
	}
	return slices.ContainsFunc(v.readings(v.page.File, v.site, to.path)[1:], func(name string) bool {
		file, _ := v.followRoute([]string{name}, v.site, to.path)
		if file == nil {
			return false
		}
		_, broken := v.anchor(file, to)
		return !broken
	})
}

// target is where a link within the repository points.
type target struct {
	path, fragment       string // decoded
	rawPath, rawFragment string
}

// parseTarget reports false for another site's address, and for one that a template fills in.
func parseTarget(raw string) (target, bool) {
	raw = strings.TrimSpace(raw)
	address, fragment, _ := strings.Cut(raw, "#")
	address, query, _ := strings.Cut(address, "?")
	if id, docsifys := strings.CutPrefix(query, "id="); docsifys && fragment == "" {
		fragment = id
	}
	first, _, _ := strings.Cut(address, "/")
	if raw == "" || strings.ContainsAny(first, ":@~") || strings.HasPrefix(raw, "//") || strings.ContainsAny(address, "{}<>$*|\"") || strings.ContainsAny(fragment, "{}<>") {
		return target{}, false
	}
	return target{decode(address), decode(fragment), address, fragment}, true
}

func decode(s string) string {
	s = strings.NewReplacer(`\_`, "_", `\(`, "(", `\)`, ")", `\-`, "-", "&amp;", "&").Replace(s)
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}

// isStandIn reports whether the target only shows where one would go.
func isStandIn(name string) bool {
	bare := !strings.ContainsAny(name, "./")
	return strings.Contains(name, "...") || strings.Contains(name, "…") || strings.Contains(name, "path/to") || claim.Placeholder(stem(name)) && stem(name) != "." ||
		bare && slices.ContainsFunc(claim.Words(name), func(word string) bool {
			return slices.Contains([]string{"url", "link", "href", "todo", "tbd", "path"}, word)
		})
}

// undefined reports [text][label] with no definition. Brackets also index arrays and
// fill regular expressions, so the label must read as a name.
func (v visit) undefined(link document.Link) (claim.Fault, bool) {
	label := link.Target
	labels := definedLabels(v.page.File)
	switch {
	case v.isRustdoc(), strings.ContainsAny(label, "^*+\\'\"=:`,$") || strings.Contains(label, "a-z") || strings.Contains(label, "0-9") || strings.Contains(label, "A-Z"),
		len(labels) == 0 && (len(label) < 3 || v.site.generator != github),
		strings.Contains(v.page.File.Lines(link.Line, link.Line), `\]`), strings.Contains(v.page.File.Lines(link.Line, link.Line), `\[`),
		traitsFact.Of(v.page.File).Assembled, traitsFact.Of(v.page.File).Includes, v.site.mentions("autorefs", "mkdocstrings", "auto_append"), v.isIncluded(v.page.File),
		slices.ContainsFunc(labels, func(defined string) bool { return strings.EqualFold(defined, label) }):
		return claim.Fault{}, false
	}
	fault := claim.Fault{
		Summary: fmt.Sprintf("The reference [%s] is not defined", label), Old: label,
		Proof: []claim.Proof{{Path: v.page.Path, Says: fmt.Sprintf("has no line that starts with [%s]:", label)}},
	}
	if meant, likeness := claim.Nearest(label, labels); likeness == claim.Typo {
		fault.New = meant
	} else {
		fault.Proposal = fmt.Sprintf("Define [%s], or link to the address itself.", label)
	}
	return fault, true
}

func definedLabels(f *index.File) []string {
	var labels []string
	for line := range strings.Lines(string(f.Text())) {
		rest, opened := strings.CutPrefix(strings.TrimSpace(line), "[")
		if label, _, closed := strings.Cut(rest, "]:"); opened && closed {
			labels = append(labels, label)
		}
	}
	return labels
}

// isRustdoc reports whether the page lies in a crate's source, from where rustdoc takes it in
// and resolves its links as the names of items.
func (v visit) isRustdoc() bool {
	crate, _, found := strings.Cut("/"+v.page.Path, "/src/")
	return found && v.site.generator != mdbook && v.index.File(path.Join(".", crate, "Cargo.toml")) != nil
}

// isIncluded reports whether the page is a part of others, from whose folder its links start.
func (r *resolver) isIncluded(page *index.File) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(page.Path), "/"), func(dir string) bool {
		return slices.Contains([]string{"includes", "include", "partials", "snippets", "parts", "fragments"}, strings.Trim(dir, "_"))
	})
}
