package abstain

import (
	"path"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/passover"
	"audit/internal/document"
	"audit/internal/pattern"
)

// subject is what the page's name and the headings over a line say that it is about.
type subject struct {
	otherTime  bool // what was removed, or is planned
	migration  bool // moving from an older version or another library
	tour       bool // what is new in a release
	olderGuide bool // either of those two, for a release that is itself past
}

var (
	// The word must be what the heading is about: "Future plans" is, and "Returning a Future" is not.
	otherTimeHeading = pattern.Lazy(`(?i)^[\W\d]*(?:deprecat\w+|removed|removals?|legacy|obsolete|roadmap|planned|todos?|proposals?|proposed|change ?log|` +
		`release notes|version history|anti-?patterns?|common mistakes|unsupported|unimplemented|not (?:yet )?(?:implemented|supported)|out of scope|non-goals|` +
		`future (?:work|plans?|directions?|ideas|features|improvements|enhancements|considerations))\b|` +
		`^(?:before|old|previous(?:ly)?|history|changes|future|v?\d+\.\d+\.\d+)\b(?:$|\s*[:(-]| (?:api|way|v?\d|usage|syntax|code|style|versions?))|` +
		`\b(?:deprecated|removed|legacy|obsolete|planned|roadmap)\W*$|[(\[](?:deprecated|removed|legacy)\b|已?废弃|已弃用|更新日志`)
	// A notice, under a heading, that all below it is gone.
	retirementNotice = pattern.Lazy(`(?i)\b(?:this|these) (?:\w+ ){0,2}(?:is|are|was|were|has|have)\b[^\n]{0,100}\b(?:removed (?:in|from|since|as of)|` +
		`no longer (?:available|supported|exists?))|\bfor historical (?:reference|purposes|reasons) only`)
	// A database's migrations are plural, or have another word before them.
	migrationTitle = pattern.Lazy(`(?im)migrat(?:ing|e|ion)s?[-_ ](?:guides?|from|to|notes?|v?\d)|(?:\d|version)[-_ ]migration|api[-_ ]changes|` +
		`updating (?:from|to) [\w ]*\d|upgrad(?:e|ing)(?:$|[-_ ./](?:guides?|from|to|notes?|v?\d))|breaking[-_ ]changes?|(?:^|/)migrat(?:ing|ion)(?:$|[./])|(?:迁移|升级)指南|从.+(?:迁移|升级)`)
	// The notes with which Sphinx records what a release changed.
	versionNote = pattern.Lazy(`(?:^|/ )(?:version-?(?:changed|removed|deprecated)|deprecated)\b`)
	tourTitle   = pattern.Lazy(`(?i)what'?s[-_ ]?new`)
)

func subjectOf(page *claim.Page, line int) subject {
	doc := page.Document()
	var about subject
	titles := []string{doc.Meta["title"]}
	if page.Content == nil { // the name of a source file says nothing of its comments
		titles = append(titles, strings.TrimSuffix(page.Path, path.Ext(page.Path)))
	}
	for _, heading := range doc.Trail(line) {
		title := withoutCode(heading.Text)
		titles = append(titles, title)
		if otherTimeHeading().MatchString(title) || hasNotice(doc, heading) {
			about.otherTime = about.otherTime || !swallowsManual(doc, heading, line)
		}
	}
	all := strings.Join(titles, "\n")
	about.migration, about.tour = migrationTitle().MatchString(all), tourTitle().MatchString(all)
	if about.migration || about.tour {
		about.olderGuide = passover.VersionIn(all).Precedes(claim.Once(page, latestRelease).Version)
	}
	return about
}

// swallowsManual reports whether a chapter only seems to hold the line. If a notice is a page's first chapter
// and has most of its sections, the headings after it are the manual, set one level too deep.
func swallowsManual(doc *document.Document, heading *document.Block, line int) bool {
	const manySections = 10
	if heading.Level == 1 || doc.Trail(line)[0] == heading {
		return false
	}
	below, others := 0, 0
	for _, b := range doc.Blocks {
		switch {
		case b.Kind != document.Heading || b.Level == 1 || b.Line == heading.Line:
		case b.Line > heading.Line && b.Level > heading.Level && others == 0:
			below++
		default:
			others++
		}
	}
	return below >= manySections && below > others
}

type latest struct{ passover.Version }

// latestRelease returns the project's version, or the latest to which the page's chapters lead.
func latestRelease(page *claim.Page) latest {
	const chapter = 2 // the deepest level of heading
	version := passover.Current(page.Index, page.Doc)
	for _, b := range page.Document().Blocks {
		if b.Kind == document.Heading && b.Level <= chapter {
			version = passover.Later(version, passover.VersionIn(b.Plain()))
		}
	}
	return latest{version}
}

func hasNotice(doc *document.Document, heading *document.Block) bool {
	next := doc.At(heading.Line) + 1
	if next == len(doc.Blocks) || doc.Blocks[next].Kind == document.Code {
		return false
	}
	text := doc.Blocks[next].Text
	return retirementNotice().MatchString(text) && !strings.Contains(text, "will be removed")
}

var codeSpan = pattern.Lazy("`[^`]*`")

// withoutCode empties the code spans, whose names say nothing of what the text means.
func withoutCode(text string) string { return codeSpan().ReplaceAllString(text, "``") }
