package links

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/document/site"
)

// inBase runs a search on the page as the base of the change had it. A page that is new
// has no place there, and a page's search outside a change finds nothing.
func (v *visit) inBase(search func(*site.Map, *index.File) site.Destination) site.Destination {
	if v.Change == nil {
		return site.Destination{}
	}
	old := movesOf(v.Repository).earlier(v.File)
	if old == nil {
		return site.Destination{}
	}
	return search(site.Of(v.Change.Before), old)
}

// brokenByChange completes the fault of a link that led to a file in the base. That is
// proof enough, unless the change also set up a redirect or had git ignore the file.
func (v *visit) brokenByChange(fault *claim.Fault, there site.Destination, to target) bool {
	was := v.inBase(func(sites *site.Map, page *index.File) site.Destination { return sites.Follow(page, to.path) })
	if !v.explainMove(fault, was, there, to.path) {
		return false
	}
	fault.New = escape(fault.New)
	if was.File == nil || !was.File.Language.IsDocument() || isBuiltIn(to.fragment) {
		return true
	}
	// If the anchor was dead already, the whole target names that older fault, which the change did not bring.
	if site.Of(v.Change.Before).Anchor(was.File, to.fragment, v.dialect(v.File)).Status != site.Found {
		fault.Subject = to.rawPath
		return true
	}
	// The heading may have been renamed along with its file.
	if file := v.Index.File(movesOf(v.Repository).now(was.Path)); file != nil && fault.New != "" {
		if heading, ok := v.renamedHeading(was.File, file, to.fragment); ok {
			fault.Old, fault.New = fault.Old+to.mark+to.rawFragment, fault.New+to.mark+heading.Slug
		}
	}
	return true
}

// explainMove completes the fault of naming, as like, what was found in the base and is not found now.
func (v *visit) explainMove(fault *claim.Fault, was, there site.Destination, like string) bool {
	if was.Status != site.Found {
		return false
	}
	m := movesOf(v.Repository)
	now := m.now(was.Path)
	pageMoved := m.earlier(v.File).Path != v.Path
	switch {
	case now == was.Path && !pageMoved:
		return false // the configuration changed, and we may have misread it
	case there.Status == site.Configured && v.addsRedirect(was.Path), now == "" && v.sites.Hidden(was.Path):
		return false
	case now == "":
		fault.Proof = []claim.Proof{{Says: "the change deleted " + was.Path}}
		fault.Proposal = "Name what replaced it, or remove the link."
		return true
	case now == was.Path:
		fault.Proof = []claim.Proof{{Says: "the change moved this page from " + m.earlier(v.File).Path}}
	default:
		fault.Proof = []claim.Proof{{Path: now, Says: "is where the change moved " + was.Path}}
	}
	fault.New = respell(like, was.Path, now, path.Dir(v.Path))
	fault.Sure = fault.New != ""
	return true
}

// addsRedirect reports whether the change edits a file that speaks of redirects, and names the page.
func (v *visit) addsRedirect(page string) bool {
	return site.IsPage(page) && slices.ContainsFunc(v.Change.Paths, func(name string) bool {
		f := v.Index.File(name)
		if f == nil || f.Language.IsDocument() {
			return false
		}
		text := strings.ToLower(name + string(f.Peek()))
		return strings.Contains(text, "redirect") && strings.Contains(text, site.Stem(page))
	})
}

// anchorBrokenByChange completes the fault of a link whose heading the change renamed, moved or removed.
func (v *visit) anchorBrokenByChange(fault *claim.Fault, file *index.File, to target) bool {
	if v.Change == nil {
		return false
	}
	old := movesOf(v.Repository).earlier(file)
	if old == nil || old == file {
		return false
	}
	dialect := v.dialect(file)
	if site.Of(v.Change.Before).Anchor(old, to.fragment, dialect).Status != site.Found {
		return false
	}
	if heading, ok := v.renamedHeading(old, file, to.fragment); ok {
		fault.New, fault.Sure = to.mark+heading.Slug, true
		fault.Proof = []claim.Proof{headingProof(file, heading), {Says: "the change renamed #" + to.fragment + " to that"}}
		return true
	}
	if other, heading := v.movedHeading(old, file, to.fragment); other != nil {
		fault.Old, fault.New = to.rawPath+fault.Old, v.spellPage(to, file, other)+fault.Old
		fault.Sure = true
		fault.Proof = []claim.Proof{headingProof(other, heading), {Says: "the change moved the section there"}}
		return true
	}
	fault.Proof = []claim.Proof{{Path: file.Path, Says: fmt.Sprintf("had #%s before the change", to.fragment)}}
	fault.Proposal = "Link to a heading that exists, or remove the link."
	return true
}

// section is a heading with the words of the text below it.
type section struct {
	site.Heading
	words map[string]bool
}

func sectionsOf(sites *site.Map, f *index.File, d site.Dialect) []section {
	doc := f.Document()
	var sections []section
	for _, h := range sites.Headings(f, d) {
		s := section{h, map[string]bool{}}
		for _, b := range doc.Blocks[doc.At(h.Line)+1:] {
			if b.Kind == document.Heading {
				break
			}
			for _, word := range claim.Words(textOf(&b)) {
				s.words[word] = true
			}
		}
		sections = append(sections, s)
	}
	return sections
}

func textOf(b *document.Block) string {
	texts := []string{b.Text}
	for _, row := range b.Rows {
		for _, cell := range row.Cells {
			texts = append(texts, cell.Text)
		}
	}
	return strings.Join(texts, " ")
}

// renamedHeading returns the new heading of file that stands over the text which id led to in old.
func (v *visit) renamedHeading(old, file *index.File, id string) (site.Heading, bool) {
	d, base := v.dialect(file), site.Of(v.Change.Before)
	if v.sites.Anchor(file, id, d).Status == site.Found {
		return site.Heading{}, false
	}
	before, after := sectionsOf(base, old, d), sectionsOf(v.sites, file, d)
	line := base.Anchor(old, id, d).Line
	at := slices.IndexFunc(before, func(s section) bool { return s.Line == line })
	if at < 0 {
		return site.Heading{}, false
	}
	var heirs []section
	for i, s := range after {
		isOld := slices.ContainsFunc(before, func(other section) bool { return other.Slug == s.Slug })
		// A heading with no text of its own is known by its place.
		isBare := len(s.words) == 0 && len(before[at].words) == 0 && s.Level == before[at].Level
		inPlace := i == at && len(before) == len(after) || slugAt(after, i+1) == slugAt(before, at+1)
		if !isOld && (likeness(s.words, before[at].words) >= minLikeness || isBare && inPlace) {
			heirs = append(heirs, s)
		}
	}
	if len(heirs) > 1 && len(before) == len(after) { // several sections say much the same
		heirs = slices.DeleteFunc(heirs, func(s section) bool { return s.Line != after[at].Line })
	}
	if len(heirs) != 1 {
		return site.Heading{}, false
	}
	return heirs[0].Heading, true
}

func slugAt(sections []section, i int) string {
	if i >= len(sections) {
		return ""
	}
	return sections[i].Slug
}

// movedHeading returns the one other page to which the change moved the section of old that id led to.
func (v *visit) movedHeading(old, file *index.File, id string) (*index.File, site.Heading) {
	before := sectionsOf(site.Of(v.Change.Before), old, v.dialect(file))
	at := slices.IndexFunc(before, func(s section) bool { return s.Slug == id })
	var homes []*index.File
	var heading site.Heading
	for _, name := range v.Change.Paths {
		other := v.Index.File(name)
		if at < 0 || other == nil || other == file || !other.Language.IsDocument() {
			continue
		}
		for _, s := range sectionsOf(v.sites, other, v.dialect(other)) {
			if s.Slug == id && likeness(s.words, before[at].words) >= minLikeness {
				homes, heading = append(homes, other), s.Heading
			}
		}
	}
	if len(homes) != 1 {
		return nil, site.Heading{}
	}
	return homes[0], heading
}
