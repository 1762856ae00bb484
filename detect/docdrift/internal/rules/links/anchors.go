package links

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/locale"
	"audit/internal/pattern"
)

// anchors are the places in one page that a link can name, under one dialect.
type anchors struct {
	headings  map[string]*document.Block // by slug; nil for an HTML id
	skeletons map[string]bool
	anyCase   bool
}

var (
	htmlHeading = pattern.Lazy(`(?is)<h[1-6]\b[^>]*>(.*?)</h[1-6]>`)
	htmlTag     = pattern.Lazy(`<[^<>]*>`)
	ownID       = pattern.Lazy(`(?:\s:id=|\{#|\[#)([^\s}\]]+)`)
	emojiCode   = pattern.Lazy(`:[a-z0-9_+-]+:`)
	beyondASCII = pattern.Lazy(`[^\x00-\x7f]`)
	lineNumbers = pattern.Lazy(`^L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$`)
)

func listAnchors(f *index.File, g generator) *anchors {
	doc, s := f.Document(), sluggerOf(g)
	a := &anchors{headings: map[string]*document.Block{}, skeletons: map[string]bool{}, anyCase: s.anyCase}
	for _, id := range doc.Anchors {
		a.add(id, nil)
	}
	next := s.numbered()
	var trail [7]string // by level
	for i := range doc.Blocks {
		switch b := &doc.Blocks[i]; b.Kind {
		case document.Heading:
			a.addHeading(b, g, next)
			// Some generators put the headings above into an anchor.
			clear(trail[b.Level:])
			trail[b.Level] = b.Text
			a.skeletons[skeleton(strings.Join(trail[2:], ""))] = true
			// Others drop what is not ASCII, or take a heading's tags for its text.
			a.skeletons[skeleton(beyondASCII().ReplaceAllString(b.Text, ""))] = true
			if len(doc.Anchors) > 0 {
				a.skeletons[skeleton(f.Lines(b.Line, b.Line))] = true
			}
		case document.HTML:
			for _, match := range htmlHeading().FindAllStringSubmatch(b.Text, -1) {
				text := htmlTag().ReplaceAllString(match[1], "")
				a.add(s.slug(text), nil)
				a.add(next(strings.TrimSpace(text)), nil)
			}
		}
	}
	if title := doc.Meta["title"]; title != "" {
		a.add(s.slug(title), nil)
	}
	return a
}

func (a *anchors) addHeading(b *document.Block, g generator, next func(string) string) {
	text, slug := strings.ReplaceAll(strings.ReplaceAll(b.Text, "`", ""), "\n", " "), sluggerOf(g).slug
	if match := ownID().FindStringSubmatch(text); match != nil {
		a.add(match[1], b)
		if g != github {
			return
		}
	}
	if b.ID != "" {
		if a.add(b.ID, b); g != github {
			return
		}
		a.add(slug(text+" "+b.ID), nil) // GitHub shows the braces as text
	}
	a.add(next(strings.TrimSpace(text)), b)
	// Generators disagree on what an icon or badge at either end leaves behind.
	plain := emojiCode().ReplaceAllString(text, "")
	for _, variant := range []string{text, plain, strings.TrimSpace(plain)} {
		a.add(slug(variant), nil)
	}
	a.add(norm.NFC.String(slug(text)), nil) // it looks the same, so a report would only puzzle
	a.skeletons[skeleton(text)] = true
}

func (a *anchors) add(id string, heading *document.Block) {
	if a.anyCase && heading == nil {
		id = strings.ToLower(id)
	}
	if a.headings[id] == nil {
		a.headings[id] = heading
	}
	a.skeletons[skeleton(id)] = true
}

func (a *anchors) has(id string) bool {
	_, exact := a.headings[id]
	_, lower := a.headings[strings.ToLower(strings.TrimPrefix(id, "user-content-"))]
	return exact || a.anyCase && lower
}

type anchorKey struct {
	file    *index.File
	dialect generator
}

func (r *resolver) anchorsOf(f *index.File, g generator) *anchors {
	build, _ := r.anchors.LoadOrStore(anchorKey{f, g}, sync.OnceValue(func() *anchors { return listAnchors(f, g) }))
	return build.(func() *anchors)()
}

// dialects returns the sluggers of which one must give the anchor, the likeliest
// first. Loose says that the site may use yet another.
func (v visit) dialects(file *index.File) (dialects []generator, loose bool) {
	s := v.siteFor(file)
	switch {
	case v.slugs != unknown:
		return []generator{v.slugs}, false
	case s.generator == github:
		return []generator{github}, false
	case s.generator == unknown && len(s.config) == 0 && !traitsFact.Of(file).FrontMatter:
		return []generator{github, vitepress, mkdocs, docsify}, false
	case s.generator == unknown, s.generator == sphinx, s.mentions("slugify", "autoHeadingID", "separator:"):
		return []generator{github, vitepress, mkdocs, docsify}, true
	case s != v.site, s.generator == docsify, strings.EqualFold(stem(v.page.Path), "readme"):
		return []generator{s.generator, github}, false // it is read on GitHub too
	}
	return []generator{s.generator}, false
}

// anchor checks the fragment of a link that leads to file.
func (v visit) anchor(file *index.File, to target) (claim.Fault, bool) {
	id := to.fragment
	file = v.translated(file)
	if !file.Language.IsDocument() || file.Opaque() || isBuiltIn(id) || v.isIncluded(file) {
		return claim.Fault{}, false
	}
	dialects, loose := v.dialects(file)
	for _, g := range dialects {
		if a := v.anchorsOf(file, g); a.has(id) || loose && a.skeletons[skeleton(id)] {
			return claim.Fault{}, false
		}
	}
	if !file.Readable() || v.mayGenerate(file, id) {
		return claim.Fault{}, false
	}
	fault := claim.Fault{Summary: "This page has no anchor #" + id, Old: "#" + to.rawFragment}
	if file != v.page.File {
		fault.Summary = fmt.Sprintf("%s has no anchor #%s", file.Path, id)
	}
	v.suggestAnchor(&fault, file, to, dialects[0])
	return fault, true
}

// translated returns the file in the page's own language, to which a site leads the reader
// of guide.zh.md who follows a link to api.md.
func (v visit) translated(file *index.File) *index.File {
	_, suffix := locale.CutSuffix(strings.TrimSuffix(path.Base(v.page.Path), path.Ext(v.page.Path)))
	ext := path.Ext(file.Path)
	if twin := v.index.File(strings.TrimSuffix(file.Path, ext) + suffix + ext); twin != nil && v.site.generator != github {
		return twin
	}
	return file
}

// isBuiltIn reports whether the fragment is a route, or means something on every page.
func isBuiltIn(id string) bool {
	return id == "" || strings.ContainsAny(id[:1], "/!:?") || strings.Contains(id, "=") || lineNumbers().MatchString(id) ||
		slices.Contains([]string{"top", "readme", "readme-ov-file", "_top"}, strings.ToLower(id)) ||
		slices.ContainsFunc([]string{"fn:", "fn-", "fnref", "user-content-fn", "__"}, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
}

// mayGenerate reports whether the anchor could come into being when the page is built.
func (v visit) mayGenerate(file *index.File, id string) bool {
	if t := traitsFact.Of(file); t.Assembled || t.Includes && v.isAnchorSomewhere(id) {
		return true
	}
	// An id in a component's attribute, a shortcode or a label.
	if v.siteFor(file).generator != github && slices.ContainsFunc([]string{`"` + id + `"`, "(" + id + ")=", "'" + id + "'"}, func(form string) bool {
		return bytes.Contains(file.Text(), []byte("="+form)) || bytes.Contains(file.Text(), []byte("\n"+form))
	}) {
		return true
	}
	if v.siteFor(file).generator != github && followsTag(file, id) {
		return true
	}
	// A tag or image in a heading leaves a dash behind, where it leaves anything.
	trimmed := strings.Trim(id, "-")
	heading := v.anchorsOf(file, github).headings[trimmed]
	return trimmed != id && heading != nil && strings.ContainsAny(file.Lines(heading.Line, heading.Line), "<[")
}

// followsTag reports whether the anchor's words stand alone below a template's tag, which may make a heading of them.
func followsTag(file *index.File, id string) bool {
	afterTag := false
	for line := range bytes.Lines(file.Text()) {
		if afterTag && skeleton(string(line)) == skeleton(id) {
			return true
		}
		afterTag = bytes.HasPrefix(line, []byte("{%")) || bytes.HasPrefix(line, []byte("{{"))
	}
	return false
}

// isAnchorSomewhere reports whether any document could give the anchor.
func (r *resolver) isAnchorSomewhere(id string) bool {
	wanted := []string{skeleton(id), skeleton(strings.TrimRight(id, "0123456789"))}
	return slices.ContainsFunc(r.index.Files(), func(f *index.File) bool {
		if !f.Language.IsDocument() || f.Opaque() {
			return false
		}
		known := r.anchorsOf(f, github).skeletons
		return known[wanted[0]] || known[wanted[1]]
	})
}

func (v visit) suggestAnchor(fault *claim.Fault, file *index.File, to target, g generator) {
	a := v.anchorsOf(file, g)
	var slugs []string
	if !v.hurried {
		slugs = slices.DeleteFunc(slices.Sorted(maps.Keys(a.headings)), func(slug string) bool { return a.headings[slug] == nil })
	}
	meant, likeness := claim.Nearest(to.fragment, slugs)
	if likeness != claim.Typo {
		if other := v.pageWith(to.fragment, file); other != nil {
			fault.Old, fault.New = to.rawPath+fault.Old, relative(v.page.Path, other.Path)+fault.Old
			fault.Proof = []claim.Proof{headingProof(other, v.anchorsOf(other, github).headings[to.fragment], to.fragment)}
			return
		}
	}
	if likeness == claim.Unlike {
		fault.Proof = []claim.Proof{{Path: file.Path, Says: "has no heading or id that gives #" + to.fragment}}
		fault.Proposal = "Link to a heading that exists, or remove the link."
		return
	}
	// A number that differs names another of several equal headings.
	fault.New, fault.Sure = "#"+meant, likeness == claim.Typo && digits(meant) == digits(to.fragment)
	fault.Proof = []claim.Proof{headingProof(file, a.headings[meant], meant)}
}

func digits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
}

func headingProof(file *index.File, heading *document.Block, slug string) claim.Proof {
	return claim.Proof{Path: file.Path, Line: heading.Line, Says: fmt.Sprintf("has the heading %q, whose anchor is #%s", heading.Plain(), slug)}
}

// pageWith returns the one page near file to which a section may have moved.
func (v visit) pageWith(slug string, file *index.File) *index.File {
	near := slices.DeleteFunc(slices.Clone(v.bySlug()[slug]), func(f *index.File) bool {
		return strings.HasPrefix(stem(f.Path), "readme") && path.Dir(f.Path) == path.Dir(file.Path) && strings.HasPrefix(stem(file.Path), "readme") ||
			f == file || !within(path.Dir(file.Path), f.Path) // one README beside another is its translation
	})
	if len(near) != 1 {
		return nil
	}
	return near[0]
}

func (r *resolver) listSlugs() map[string][]*index.File {
	pages := map[string][]*index.File{}
	for _, page := range r.pages {
		for slug, heading := range r.anchorsOf(page.File, github).headings {
			if heading != nil {
				pages[slug] = append(pages[slug], page.File)
			}
		}
	}
	return pages
}
