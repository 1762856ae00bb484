package links

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/document/site"
	"audit/internal/locale"
	"audit/internal/modules"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// link is a claim that a target exists. Which rule answers for it depends on where it
// leads, so it is followed as it is read.
type link struct {
	claim.Claim
	rule   string
	ruling claim.Ruling
}

func linkRule(about detect.Rule) *claim.Rule {
	read := func(page *claim.Page) []link {
		return slices.DeleteFunc(slices.Clone(claim.Once(page, followLinks)), func(l link) bool { return l.rule != about.Name })
	}
	return claim.NewRule(about, read, func(_ *claim.Page, l link) claim.Ruling { return l.ruling })
}

// maxSuggestions is how many faults of a page get a search for their replacement,
// which for all of thousands would take quadratic time.
const maxSuggestions = 100

// visit is the following of one page's links.
type visit struct {
	*claim.Page
	sites    *site.Map
	site     *site.Site
	searches int
	survey   survey // set if the links are followed only to be counted
}

func visitOf(page *claim.Page) *visit {
	return claim.Once(page, func(page *claim.Page) *visit {
		sites := site.Of(page.Index)
		return &visit{Page: page, sites: sites, site: sites.SiteOf(page.File)}
	})
}

// maySearch counts a search for a replacement, and reports whether it is within the limit.
func (v *visit) maySearch() bool {
	v.searches++
	return v.searches <= maxSuggestions
}

func followLinks(page *claim.Page) []link {
	if page.Content != nil {
		return nil // a doc comment is shown in no folder
	}
	var links []link
	for _, written := range page.Document().Links {
		to, isLocal := parseTarget(written.Target)
		if !isLocal || written.Unused || written.Kind == document.Undefined || to.path == "" && isBuiltIn(to.fragment) {
			continue
		}
		if isIncluded(page.Document(), written) {
			continue
		}
		rule, ruling := visitOf(page).follow(written, to)
		if ruling.Fault != nil {
			ruling.Fault.Category, ruling.Fault.Subject = claim.BrokenLink, cmp.Or(ruling.Fault.Subject, written.Target)
		}
		links = append(links, link{claim.Claim{Line: written.Line, Column: written.Column, Text: written.Target}, rule, ruling})
	}
	return links
}

// isIncluded reports whether the link is docsify's way to write an include.
func isIncluded(doc *document.Document, link document.Link) bool {
	return slices.ContainsFunc(doc.Includes, func(inc document.Include) bool {
		return inc.Line == link.Line && inc.Target == link.Target
	})
}

// disprove rules a claim false, on a guess. On a page to which nothing leads a reader, it is
// low: such a page is often a sample, a draft or the text of a message.
func (v *visit) disprove(fault claim.Fault, guess string) claim.Ruling {
	isFound := v.site.Generator != site.GitHub || isReadme(v.Path) || guidesContributors(v.Path) || v.Content != nil ||
		v.Named || path.Dir(v.Path) == "." || path.Dir(v.Path) == ".github"
	if !isFound && len(v.sites.Hosts(v.File)) == 0 && !v.sites.IsLinked(v.File) {
		fault.Severity = detect.Low
	}
	return claim.False(fault).Guessing(guess)
}

// follow returns the name of the rule that answers for a link, and its ruling.
func (v *visit) follow(written document.Link, to target) (string, claim.Ruling) {
	if to.path == "" {
		return v.anchor(written, v.File, to)
	}
	there := v.destination(written, to)
	if there.Status != site.Found {
		return v.missing(written, there, to)
	}
	if v.survey != nil {
		v.count(v.pathKind(written, to), there.Path, true)
	}
	file := there.File
	switch {
	case file == nil || file.Opaque() || isBuiltIn(to.fragment):
	case lineNumber().MatchString(to.fragment):
		return lineLink.Name, judgeLine(file, to)
	case file.Language.IsDocument() && namesLocale(to.path):
		return v.anchor(written, file, to)
	case file.Language.IsDocument():
		return v.anchor(written, v.sites.Translated(v.File, file), to)
	}
	return v.ruleFor(to), claim.Holds(there.Path, 0).Guessing(v.guess(to))
}

func (v *visit) destination(written document.Link, to target) site.Destination {
	if written.Kind == document.Image && v.File.Language == syntax.AsciiDoc {
		return v.sites.Image(v.File, to.path)
	}
	there := v.sites.Follow(v.File, to.path)
	// An agent works from the repository's root, wherever its instructions lie.
	if there.Status == site.Missing && syntax.IsAgentFile(v.Path) {
		if fromRoot := v.sites.Follow(v.File, path.Join("/", to.path)); fromRoot.Status == site.Found && !strings.HasPrefix(to.path, "..") {
			return fromRoot
		}
	}
	return there
}

// ruleFor tells a link that GitHub follows to a file from one that only a site can answer.
func (v *visit) ruleFor(to target) string {
	isRooted := strings.HasPrefix(to.path, "/")
	switch {
	case v.site.Generator == site.GitHub && path.Ext(to.path) != ".html":
		return fileLink.Name
	case !site.NamesFile(to.path), isRooted && !site.IsPage(to.path):
		return siteLink.Name
	case v.site.Generator == site.Unknown && v.Document().Meta != nil && !v.Index.IsDir(v.folderOf(to)):
		return siteLink.Name // a site that is put together elsewhere may have the folder
	}
	return fileLink.Name
}

func (v *visit) folderOf(to target) string {
	if strings.HasPrefix(to.path, "/") {
		return path.Dir(path.Clean(to.path[1:]))
	}
	return path.Dir(path.Join(path.Dir(v.Path), to.path))
}

// guess names the links that stand or fall with this one, if the way they are published is misread.
func (v *visit) guess(to target) string {
	switch {
	case v.site.Generator == site.GitHub && (isReadme(v.Path) || !strings.Contains(v.Path, "/")):
		return "" // these are read on GitHub, whatever else is done with them
	case v.site.Generator == site.GitHub:
		return "links that are followed from " + path.Dir(v.Path)
	case strings.HasPrefix(to.path, "/"):
		top, _, _ := strings.Cut(to.path[1:], "/")
		return fmt.Sprintf("addresses under /%s on the site in %s", top, v.site.Dir)
	case !site.NamesFile(to.path):
		return "relative addresses on the site in " + v.site.Dir
	case !v.Index.IsDir(v.folderOf(to)):
		return "links to files in " + v.folderOf(to)
	}
	return fmt.Sprintf("links to %s files on the site in %s", path.Ext(to.path), v.site.Dir)
}

// namesLocale reports whether the link chooses the language of its page, as api.en.md does.
func namesLocale(name string) bool {
	_, suffix := locale.CutSuffix(strings.TrimSuffix(name, path.Ext(name)))
	return suffix != "" && site.IsPage(name)
}

func isReadme(name string) bool { return strings.HasPrefix(site.Stem(name), "readme") }

var host = pattern.Lazy(`^(?:www\.[\w.-]+|[a-z\d][a-z\d.-]*\.(?:com|net|io)|[a-z\d][a-z\d.-]*\.(?:org|dev)/.*)(?:/|$)`)

// missing rules on a link whose path was not found.
func (v *visit) missing(written document.Link, there site.Destination, to target) (string, claim.Ruling) {
	fault := claim.Fault{Summary: "The link to " + to.path + " leads to no file", Old: to.rawPath}
	if v.brokenByChange(&fault, there, to) {
		return fileLink.Name, claim.False(fault)
	}
	if there.Status == site.Missing && host().MatchString(to.path) {
		fault.New, fault.Proof = "https://"+to.rawPath, []claim.Proof{{Says: "an address with no scheme is read as a file's path"}}
		return fileLink.Name, claim.False(fault)
	}
	rule := v.ruleFor(to)
	switch {
	case there.Status != site.Missing:
		return rule, claim.Abstain(reasonFor(there.Status))
	case isStandIn(to.path), v.isNoLink(written, to):
		return rule, claim.Abstain(claim.StandIn)
	case v.isTemplate(), v.isRustdoc() && !site.NamesFile(to.path), len(v.sites.Ending(to.path)) > 0 && v.sites.IsInput(v.File):
		return rule, claim.Abstain(readElsewhere)
	}
	if v.namesItem(written.Line, to.path) {
		return rule, claim.Abstain(readElsewhere)
	}
	if rule == siteLink.Name && v.mayBeRouted(to) || written.Component != "" && v.namesModule(there.Path) {
		return rule, claim.Abstain(generated)
	}
	if rule == siteLink.Name && v.isHeldBack() {
		return rule, claim.Abstain(readElsewhere)
	}
	k := v.pathKind(written, to)
	if v.misreads(k, there.Path) || written.Component != "" && v.isUntried(k) || site.IsPage(to.path) && v.isExcerpt(k) {
		return rule, claim.Abstain(unproven)
	}
	v.suggestFile(&fault, there.Path, to.path)
	if rule == siteLink.Name && v.mayBeBuilt(to, fault.New != "") {
		return rule, claim.Abstain(generated)
	}
	if rule == siteLink.Name && v.site.Generator == site.Unknown && fault.New == "" && v.isUntried(k) {
		return rule, claim.Abstain(unproven)
	}
	// No build supplies source code, and a successor shows rot.
	fault.Doubtful = fault.New == "" && k != "" && len(v.site.Config) > 0 && v.sites.IsBuilt(v.File)
	fault.New = escape(fault.New)
	return rule, v.disprove(fault, v.guess(to))
}

func reasonFor(status site.Status) *detect.Reason {
	switch status {
	case site.Unseen:
		return unseen
	case site.Configured:
		return configured
	}
	return generated
}

// isTemplate reports whether the page is copied elsewhere before anyone reads it: its
// path has a variable, or calls it a template while no reader is led to it.
func (v *visit) isTemplate() bool {
	if strings.Contains(v.Path, "{{") || strings.Contains(v.Path, "{%") {
		return true
	}
	isCalledOne := slices.ContainsFunc(claim.Words(v.Path), func(word string) bool {
		return slices.Contains([]string{"template", "templates", "tpl", "tmpl", "archetypes"}, word)
	})
	if !isCalledOne {
		return false
	}
	isPublished := len(v.site.Config) > 0 && slices.ContainsFunc(v.site.Roots[:1], func(root string) bool {
		return root != "." && site.Within(root, v.Path)
	})
	return !isPublished && (strings.Contains(v.Path, ".github/") || !v.sites.IsLinked(v.File))
}

// release is the address under which a site keeps the pages of another version.
var release = pattern.Lazy(`^(?:\.\.?/)*v?\d+(?:\.(?:\d+|x))*/?$`)

// mayBeBuilt reports whether nothing shows that a relative address was ever that of a file. A build
// puts pages of its own beside ours, and whole folders, such as that of an API reference.
func (v *visit) mayBeBuilt(to target, resemblesOne bool) bool {
	if strings.HasPrefix(to.path, "/") || site.IsPage(to.path) || resemblesOne && site.Stem(to.path) != "index" {
		return false
	}
	if path.Ext(to.path) == ".html" && len(v.site.Config) == 0 {
		return true
	}
	if release().MatchString(to.path) {
		return true
	}
	folder := v.folderOf(to)
	hasTwin := !site.IsAsset(to.path) && slices.ContainsFunc(v.sites.Namesakes(folder), v.Index.IsDir) // as in another locale
	return !v.Index.IsDir(folder) && !hasTwin
}

// mayBeRouted reports whether a site of the project's own making may serve a folder under its bare name.
func (v *visit) mayBeRouted(to target) bool {
	if len(v.site.Config) > 0 || strings.ContainsAny(to.path, "/.") {
		return false
	}
	for dir := range modules.Ancestors(v.Path) {
		if v.Index.IsDir(path.Join(dir, to.path)) {
			return true
		}
	}
	return false
}

// isNoLink reports whether the brackets stand in a formula, or in a comment of MyST.
func (v *visit) isNoLink(written document.Link, to target) bool {
	doc := v.Document()
	at := doc.At(written.Line)
	isFormula := at >= 0 && !strings.ContainsAny(to.path, "./") && strings.Count(doc.Blocks[at].Text, "$") >= 2
	return isFormula || v.site.Generator == site.Sphinx && strings.HasPrefix(v.File.Lines(written.Line, written.Line), "%")
}

// namesModule reports whether a bundler would find a script by adding an extension to the path.
func (v *visit) namesModule(name string) bool {
	return slices.ContainsFunc(v.sites.Namesakes(name), func(file string) bool {
		return file == name+path.Ext(file) && syntax.LanguageOf(file).IsScript()
	})
}

// isHeldBack reports whether the page is a draft: sites leave out a name that starts with an underscore.
func (v *visit) isHeldBack() bool {
	stem := site.Stem(v.Path)
	isSpecial := strings.HasPrefix(stem, "_index") || v.site.Generator == site.Docsify
	return strings.HasPrefix(stem, "_") && !isSpecial && len(v.sites.Hosts(v.File)) == 0 && !v.sites.IsLinked(v.File)
}

// isRustdoc reports whether rustdoc takes the page in, and resolves its links as the names of items:
// it lies in a crate's source, or that includes it. A README is read on GitHub as well.
func (v *visit) isRustdoc() bool {
	if v.site.Generator == site.MdBook {
		return false
	}
	for crate := range modules.Ancestors(v.Path) {
		if v.Index.File(path.Join(crate, "Cargo.toml")) == nil {
			continue
		}
		sources := path.Join(crate, "src")
		return site.Within(sources, v.Path) || !isReadme(v.Path) && bool(claim.Once(v.Page, func(page *claim.Page) inCrate {
			return includedBy(page, sources)
		}))
	}
	return false
}

// inCrate says that a crate's source includes the page.
type inCrate bool

func includedBy(page *claim.Page, sources string) inCrate {
	call := "/" + path.Base(page.Path) + `")`
	return inCrate(slices.ContainsFunc(page.Index.Under(sources), func(f *index.File) bool {
		return f.Language == syntax.Rust && f.HasWord("include_str") && len(f.LinesWith(call)) > 0
	}))
}

var lineNumber = pattern.Lazy(`^L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$`)

func judgeLine(file *index.File, to target) claim.Ruling {
	line, _ := strconv.Atoi(lineNumber().FindStringSubmatch(to.fragment)[1])
	if line <= file.LineCount() || !file.Readable() {
		return claim.Holds(file.Path, line)
	}
	return claim.False(claim.Fault{
		Summary: fmt.Sprintf("%s has no line %d", file.Path, line), Old: "#" + to.rawFragment,
		Proof:    []claim.Proof{{Path: file.Path, Says: fmt.Sprintf("ends at line %d", file.LineCount())}},
		Proposal: "Link to the line where the code now stands, or to the file.",
	})
}
