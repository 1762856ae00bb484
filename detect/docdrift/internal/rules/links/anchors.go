package links

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/site"
)

// dialect returns the sluggers for a link to file, unless the settings impose one.
func (v *visit) dialect(file *index.File) site.Dialect {
	if g := site.Named(v.Slugs); g != site.Unknown {
		return site.Dialect{Sluggers: []site.Generator{g}}
	}
	return v.sites.DialectOf(v.File, file)
}

// anchor rules on the fragment of a link that leads to file.
func (v *visit) anchor(written document.Link, file *index.File, to target) (string, claim.Ruling) {
	if lineNumber().MatchString(to.fragment) {
		return "", claim.NotOne()
	}
	there := v.findAnchor(file, to)
	guess := v.anchorGuess(file, to.fragment)
	if there.Status == site.Found {
		v.countAnchor(file, to.fragment)
	}
	if there.Status == site.Found && guess != "" && v.sites.IsAssembled(file) && v.sites.SiteOf(file).Generator != site.GitHub {
		return siteAnchor.Name, claim.Holds(there.Path, there.Line).Guessing(guess)
	}
	if there.Status == site.Found {
		return anchorLink.Name, claim.Holds(there.Path, there.Line).Guessing(guess)
	}
	fault := claim.Fault{Summary: "This page has no anchor #" + to.fragment, Old: to.mark + to.rawFragment}
	if file != v.File {
		fault.Summary = fmt.Sprintf("%s has no anchor #%s", file.Path, to.fragment)
	}
	if there.Status != site.Generated && v.anchorBrokenByChange(&fault, file, to) {
		return anchorLink.Name, claim.False(fault)
	}
	switch {
	case !file.Readable():
		return anchorLink.Name, claim.Abstain(generated)
	case there.Status == site.Generated, len(v.site.Config) == 0 && embeds(file.Document(), to.fragment):
		return siteAnchor.Name, claim.Abstain(generated)
	case v.isCredit(written), to.path == "" && v.wrapsImage(written), v.isTemplate() && file != v.File, isStandIn(to.fragment) && len(claim.Words(to.fragment)) == 1:
		return anchorLink.Name, claim.Abstain(claim.StandIn)
	case file == v.File && (v.isRustdoc() || len(v.sites.PagesWith(to.fragment)) > 0 && v.sites.IsInput(file)):
		return anchorLink.Name, claim.Abstain(readElsewhere)
	}
	if there.Status == site.Missing && v.misreadsAnchor(file, to.fragment) {
		return anchorLink.Name, claim.Abstain(unproven)
	}
	v.suggestAnchor(&fault, file, to)
	showsRot := fault.New != "" || len(v.sites.PagesWith(to.fragment)) > 0
	if !showsRot && (there.Status == site.Expanded || v.mayBeFilledIn(file)) {
		return siteAnchor.Name, claim.Abstain(generated)
	}
	fault.Doubtful = !showsRot && len(v.sites.SiteOf(file).Config) > 0 && v.sites.IsBuilt(file)
	if there.Status == site.Expanded || v.isDoubtful(file, to) {
		return siteAnchor.Name, v.disprove(fault, guess)
	}
	return anchorLink.Name, v.disprove(fault, guess)
}

// embeds reports whether a block of the page lists a file of this name, which a builder may put in its place.
func embeds(doc *document.Document, name string) bool {
	return path.Ext(name) != "" && slices.ContainsFunc(doc.Blocks, func(b document.Block) bool {
		return b.Kind == document.Code && slices.Contains(strings.Split(b.Text, "\n"), name)
	})
}

// findAnchor also looks in the other pages to which the site may take the link.
func (v *visit) findAnchor(file *index.File, to target) site.Destination {
	there := v.sites.Anchor(file, to.fragment, v.dialect(file))
	if there.Status == site.Found {
		return there
	}
	for _, other := range v.sites.Alternatives(v.File, file, to.path) {
		if elsewhere := v.sites.Anchor(other, to.fragment, v.dialect(other)); elsewhere.Status == site.Found {
			return elsewhere
		}
	}
	return there
}

// anchorGuess names the anchors that stand or fall with this one. It is empty where the
// slugger is known and could have made it, as one dead anchor then says nothing of the others.
func (v *visit) anchorGuess(file *index.File, id string) string {
	s := v.sites.SiteOf(file)
	dir, shape := s.Dir, anchorShape(id)
	switch {
	case len(s.Config) == 0 && file.Document().Meta == nil && (isReadme(file.Path) || !strings.Contains(file.Path, "/")):
		return "links to the headings of " + file.Path // it is read on GitHub, but may be a mere outline
	case s.Generator == site.GitHub:
		dir = path.Dir(file.Path)
	case s.Generator != site.Unknown && shape == slugShape:
		return ""
	}
	return fmt.Sprintf("links to %s on the pages in %s", shape, dir)
}

const slugShape = "headings"

func anchorShape(id string) string {
	if strings.ContainsAny(id, ".:") || id != strings.ToLower(id) {
		return "anchors with dots or capitals" // generators name declarations so
	}
	return slugShape
}

// isDoubtful reports whether the anchor's absence rests on how an unknown site works.
func (v *visit) isDoubtful(file *index.File, to target) bool {
	d := v.dialect(file)
	if v.sites.SiteOf(file).Generator != site.Unknown || site.Named(v.Slugs) != site.Unknown {
		return false
	}
	if strings.HasPrefix(to.path, "/") && !site.IsPage(to.path) && len(v.site.Config) == 0 {
		return true
	}
	// A builder of the project's own may write a section for each name in the source.
	isName := !strings.Contains(to.fragment, "-") && file.Document().Meta != nil && len(v.site.Config) == 0
	if isName && source.Of(v.Index).InCode(to.fragment) {
		return true
	}
	d.Loose = true
	return v.sites.Anchor(file, to.fragment, d).Status != site.Missing
}

// wrapsImage reports whether the link holds nothing but an image. Authors point such a
// link at nothing, as in #badge, to keep GitHub from linking the image to itself.
func (v *visit) wrapsImage(link document.Link) bool {
	links := v.Document().Links
	from, _ := slices.BinarySearchFunc(links, link.Line, func(l document.Link, line int) int { return l.Line - line })
	for _, next := range links[from:] {
		if link.Text != "" || next.Line > link.Line+1 {
			break
		}
		address, _, _ := strings.Cut(next.Target, "?")
		if next.Kind == document.Image || next.Kind == document.Tag && (site.IsAsset(address) || strings.Contains(address, "badge")) {
			return true
		}
	}
	return false
}

// isCredit reports whether the link is in an All Contributors table, whose icons link to nowhere by design.
func (v *visit) isCredit(link document.Link) bool {
	inside := false
	for _, c := range v.Document().Comments {
		if c.Line <= link.Line && strings.Contains(c.Text, "ALL-CONTRIBUTORS-LIST:") {
			inside = strings.Contains(c.Text, ":START")
		}
	}
	return inside
}

func (v *visit) suggestAnchor(fault *claim.Fault, file *index.File, to target) {
	fault.Proof = []claim.Proof{{Path: file.Path, Says: "has no heading or id that gives #" + to.fragment}}
	fault.Proposal = "Link to a heading that exists, or remove the link."
	if !v.maySearch() {
		return
	}
	headings := v.sites.Headings(file, v.dialect(file))
	slugs := make([]string, len(headings))
	for i, h := range headings {
		slugs[i] = h.Slug
	}
	meant, likeness := likely(to.fragment, slugs)
	// A heading that this page has only lengthened has not moved, and any other page may have one of a single word.
	isLengthened := likeness == claim.Related && covers(claim.Words(meant), claim.Words(to.fragment))
	mayBeChance := to.path != "" && len(claim.Words(to.fragment)) < 2
	if likeness != claim.Typo && !isLengthened && !mayBeChance {
		if other, heading := v.pageWith(to.fragment, file); other != nil {
			fault.Old, fault.New = to.rawPath+fault.Old, v.spellPage(to, file, other)+fault.Old
			fault.Proof, fault.Proposal = []claim.Proof{headingProof(other, heading)}, ""
			return
		}
	}
	if likeness != claim.Unlike {
		fault.New, fault.Sure, fault.Proposal = to.mark+meant, likeness == claim.Typo, ""
		fault.Proof = []claim.Proof{headingProof(file, headings[slices.Index(slugs, meant)])}
	}
}

// spellPage writes a link to other in the manner of one that led to file.
func (v *visit) spellPage(to target, file, other *index.File) string {
	dir := path.Dir(v.Path)
	spelt := respell(cmp.Or(to.path, path.Base(file.Path)), file.Path, other.Path, dir)
	return escape(cmp.Or(spelt, relative(dir, other.Path)))
}

func headingProof(file *index.File, h site.Heading) claim.Proof {
	return claim.Proof{Path: file.Path, Line: h.Line, Says: fmt.Sprintf("has the heading %q, whose anchor is #%s", h.Plain(), h.Slug)}
}

// pageWith returns the one page near file to which a section may have moved.
func (v *visit) pageWith(slug string, file *index.File) (*index.File, site.Heading) {
	near := slices.DeleteFunc(slices.Clone(v.sites.PagesWith(slug)), func(f *index.File) bool {
		return f == file || !site.Within(path.Dir(file.Path), f.Path) || isTranslation(f.Path, file.Path)
	})
	if len(near) != 1 {
		return nil, site.Heading{}
	}
	for _, h := range v.sites.Headings(near[0], v.dialect(near[0])) {
		if h.Slug == slug {
			return near[0], h
		}
	}
	return nil, site.Heading{}
}
