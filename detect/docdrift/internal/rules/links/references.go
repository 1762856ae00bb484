package links

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/site"
	"audit/internal/syntax"
)

// reference is a claim that a page or a label exists.
type reference struct {
	claim.Claim
	kind document.ReferenceKind
	role string
}

func readReferences(page *claim.Page) []reference {
	var references []reference
	for _, r := range page.Document().References {
		// A doc comment lies in no folder of the manual.
		isPlaceless := page.File.Language.IsCode() && r.Kind == document.ToPage
		if r.Kind != document.ToSymbol && !isPlaceless && !strings.Contains(r.Target, "://") {
			references = append(references, reference{claim.Claim{Line: r.Line, Column: r.Column, Text: r.Target}, r.Kind, r.Role})
		}
	}
	return references
}

func judgeReference(page *claim.Page, r reference) claim.Ruling {
	v := visitOf(page)
	var ruling claim.Ruling
	name, fragment, hasFragment := strings.Cut(r.Text, "#")
	namesIDs := page.File.Language == syntax.AsciiDoc // its labels belong to one page
	isFile := site.IsPage(name) || path.Ext(name) == ".html"
	switch {
	case r.kind == document.ToLabel && !namesIDs:
		ruling = v.label(r.Text)
	case namesIDs && !hasFragment && !isFile && (!strings.ContainsAny(name, "$/") || strings.Contains(name, " ")):
		ruling = v.referredAnchor(page.File, target{fragment: name, rawFragment: name})
	default:
		ruling = v.referredPage(r.role, target{name, fragment, name, fragment, "#"})
	}
	if ruling.Fault == nil {
		return ruling
	}
	if v.isTemplate() && page.Content == nil {
		return claim.Abstain(readElsewhere)
	}
	ruling.Fault.Category, ruling.Fault.Subject = claim.BrokenLink, r.Text
	return ruling
}

func (v *visit) referredPage(role string, to target) claim.Ruling {
	if to.path == "" {
		return v.referredAnchor(v.File, to)
	}
	search := func(sites *site.Map, page *index.File) site.Destination { return sites.Page(page, role, to.path) }
	there := search(v.sites, v.File)
	guess := fmt.Sprintf("references to the pages in %s", path.Dir(there.Path))
	k := kind("pages named by " + role)
	if there.Status == site.Found {
		v.count(k, there.Path, true)
		if file := there.File; file != nil && file.Language.IsDocument() && !file.Opaque() && !isBuiltIn(to.fragment) {
			return v.referredAnchor(file, to)
		}
		return claim.Holds(there.Path, 0).Guessing(guess)
	}
	fault := claim.Fault{Summary: "The reference to " + to.path + " leads to no page", Old: to.path}
	if was := v.inBase(search); v.explainMove(&fault, was, there, to.path) {
		v.respellFromBase(&fault, to.path, was.Path, movesOf(v.Repository).now(was.Path))
		return claim.False(fault)
	}
	if there.Status != site.Missing {
		return claim.Abstain(reasonFor(there.Status))
	}
	if v.misreads(k, there.Path) {
		return claim.Abstain(unproven)
	}
	v.suggestFile(&fault, there.Path, to.path)
	if fault.New != "" {
		v.respellFromBase(&fault, to.path, there.Path, fault.Proof[0].Path)
	}
	fault.Doubtful = fault.New == ""
	return v.disprove(fault, guess)
}

// respellFromBase writes the replacement anew if like, which stood for was, did not start
// from the page's folder but from one that the generator chooses.
func (v *visit) respellFromBase(fault *claim.Fault, like, was, name string) {
	dir := path.Dir(v.Path)
	if v.Change != nil {
		if old := movesOf(v.Repository).earlier(v.File); old != nil {
			dir = path.Dir(old.Path)
		}
	}
	fromPage := path.Join(dir, like)
	if name == "" || !strings.HasPrefix(like, "/") && (fromPage == was || fromPage == addressOf(was, like)) {
		return
	}
	if !site.NamesFile(like) && site.IsPage(name) {
		was, name = addressOf(was, like), addressOf(name, like)
	}
	// Antora's module and family stand before the path.
	cut := strings.LastIndexAny(like, ":$") + 1
	fault.New = rebase(like[cut:], was, name)
	if fault.New == "" {
		fault.Sure = false
		return
	}
	fault.New = like[:cut] + fault.New
}

// referredAnchor rules on an id that a reference names in file.
func (v *visit) referredAnchor(file *index.File, to target) claim.Ruling {
	if strings.Contains(to.fragment, "{") {
		return claim.Abstain(generated)
	}
	there := v.sites.Anchor(file, to.fragment, v.dialect(file))
	guess := "references to the sections of " + file.Path
	switch {
	case there.Status == site.Found:
		v.countAnchor(file, to.fragment)
		return claim.Holds(there.Path, there.Line).Guessing(guess)
	case there.Status != site.Missing:
		return claim.Abstain(generated)
	}
	fault := claim.Fault{Summary: fmt.Sprintf("%s has no anchor #%s", file.Path, to.fragment), Old: to.mark + to.fragment}
	if v.anchorBrokenByChange(&fault, file, to) {
		return claim.False(fault)
	}
	if v.misreadsAnchor(file, to.fragment) {
		return claim.Abstain(unproven)
	}
	// A chapter may be put into its book by a build that we do not see.
	if file == v.File && len(v.sites.Hosts(file)) == 0 && len(v.site.Config) == 0 && v.sites.Label(file, to.fragment).Status == site.Found {
		return claim.Abstain(readElsewhere)
	}
	v.suggestAnchor(&fault, file, to)
	fault.Doubtful = fault.New == ""
	return v.disprove(fault, guess)
}

// label rules on one of Sphinx's labels.
func (v *visit) label(name string) claim.Ruling {
	const guess = "references to the manual's own labels"
	there := v.sites.Label(v.File, name)
	if there.Status == site.Found {
		return claim.Holds(there.Path, there.Line).Guessing(guess)
	}
	fault := claim.Fault{
		Summary: "No page defines the label " + name, Proposal: "Name a label that exists, or define this one.",
		Proof: []claim.Proof{{Says: "no page has a target named " + name}},
	}
	if v.labelBrokenByChange(&fault, name) {
		return claim.False(fault)
	}
	if there.Status != site.Missing {
		return claim.Abstain(reasonFor(there.Status))
	}
	if source.Of(v.Index).Has("_" + strings.FieldsFunc(name+" x", func(c rune) bool { return strings.ContainsRune(" .:/", c) })[0]) {
		return claim.Abstain(generated) // a docstring or a script defines it
	}
	if strings.Contains(name, "_") && v.site.Mentions("def setup(") && source.Of(v.Index).InCode(name) {
		return claim.Abstain(generated) // the manual's own extension may give each setting a label
	}
	meant, likeness := "", claim.Unlike
	if v.maySearch() {
		meant, likeness = likely(strings.ToLower(name), v.sites.Labels())
	}
	if v.sites.BorrowsLabels() {
		if !v.isOwnLabel(name, meant, likeness) {
			return claim.Abstain(unseen)
		}
		fault.Severity = detect.Low
	}
	if v.searches <= maxSuggestions && v.sites.MayDefine(name) {
		return claim.Abstain(generated)
	}
	if likeness != claim.Unlike {
		defined := v.sites.Label(v.File, meant)
		fault.New, fault.Sure, fault.Proposal = meant, likeness == claim.Typo && fault.Severity != detect.Low, ""
		fault.Proof = []claim.Proof{{Path: defined.Path, Line: defined.Line, Says: "defines the label " + meant}}
	}
	fault.Doubtful = fault.New == ""
	return v.disprove(fault, guess)
}

// isOwnLabel reports whether a label that no page defines was meant for this manual
// rather than another: it is much like one of its labels, or is the name of one of its pages.
func (v *visit) isOwnLabel(name, meant string, likeness claim.Likeness) bool {
	// One manual keeps to one way of joining words, so a label that joins them otherwise is only on the same subject.
	isJoinedAlike := strings.Contains(name, "_") == strings.Contains(meant, "_")
	isRelated := likeness == claim.Related && isJoinedAlike && min(len(claim.Words(meant)), len(claim.Words(name))) > 1
	if likeness == claim.Typo || isRelated {
		return true
	}
	isPage := func(other string) bool {
		return site.IsPage(other) && other != v.Path && site.Within(v.site.Dir, other)
	}
	return !strings.Contains(name, ".") && slices.ContainsFunc(v.sites.Namesakes(name), isPage)
}

// labelBrokenByChange completes the fault of naming a label that the base defined. If its
// page has one new label, or one on the same line, that took its place.
func (v *visit) labelBrokenByChange(fault *claim.Fault, name string) bool {
	if v.Change == nil {
		return false
	}
	base := site.Of(v.Change.Before)
	was := base.Label(v.File, name)
	if was.Status != site.Found {
		return false
	}
	fault.Proof = []claim.Proof{{Says: was.Path + " defined it before the change"}}
	file := v.Index.File(movesOf(v.Repository).now(was.Path))
	if file == nil {
		return true
	}
	oldTitle := headingAfter(was.File.Document(), was.Line)
	heirs := slices.DeleteFunc(slices.Clone(file.Document().Labels), func(l document.Label) bool {
		isInPlace := l.Line == was.Line || oldTitle != "" && headingAfter(file.Document(), l.Line) == oldTitle
		return !isInPlace || base.Label(v.File, l.Name).Status == site.Found
	})
	if len(heirs) == 1 {
		fault.New, fault.Sure, fault.Proposal = heirs[0].Name, true, ""
		fault.Proof = []claim.Proof{{Path: file.Path, Line: heirs[0].Line, Says: "is where the change renamed it to " + fault.New}}
	}
	return true
}

// headingAfter returns the heading that a label on the line stands for, if it stands for one.
func headingAfter(doc *document.Document, line int) string {
	if next := doc.At(line) + 1; next < len(doc.Blocks) && doc.Blocks[next].Kind == document.Heading {
		return doc.Blocks[next].Text
	}
	return ""
}
