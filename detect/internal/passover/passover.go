// Package passover tells the pages that do not describe today's product from those that
// do. Both document families pass over such a page whole, and say why.
package passover

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document"
	"audit/internal/pattern"
)

// The reasons for which a page is passed over.
var (
	ReleaseLog   = &detect.Reason{Name: "release-log", Doc: "The page lists releases, and each entry was true of its own."}
	DatedRecord  = &detect.Reason{Name: "dated-record", Doc: "The page is a post, plan, proposal or decision: a record of its day, which nobody updates."}
	OlderVersion = &detect.Reason{Name: "older-version", Doc: "The page's path or title names a version below the project's."}
	DemoContent  = &detect.Reason{Name: "demo-content", Doc: "The page is content for a demonstration site."}
	ThirdParty   = &detect.Reason{Name: "third-party", Doc: "The page came from another project: it has its own licence, or is a skill that was installed."}
	Form         = &detect.Reason{Name: "form", Doc: "The page is a form that a code host fills in."}
)

// Reasons lists the reasons that [Why] can give.
func Reasons() []*detect.Reason {
	return []*detect.Reason{ReleaseLog, DatedRecord, OlderVersion, DemoContent, ThirdParty, Form}
}

// Why returns the reason to pass over the page, or nil. One that the user names is
// meant to be checked, unless it is a log of releases.
func Why(x *index.Index, doc docmap.Doc) *detect.Reason {
	content := x.File(doc.Path).Document()
	switch {
	case isReleaseLog(doc.Path, content):
		return ReleaseLog
	case doc.Named:
		return nil
	case isForm(doc.Path):
		return Form
	case isDatedRecord(doc.Path, content), continuesRecords(x, doc.Path):
		return DatedRecord
	case isOfOlderVersion(x, doc, content):
		return OlderVersion
	case isDemoContent(x, doc.Path):
		return DemoContent
	case x.IsForeign(doc.Path), isImported(content), isInstalledSkill(x, doc.Path):
		return ThirdParty
	}
	return nil
}

var (
	// These names mean a log wherever they stand.
	logName = pattern.Lazy(`(?i)(?:^|[/_. -])(?:change[-_ ]?(?:log|set)s?|release[-_ ]?notes?|(?:version|revision|release) history|newsfragments|更新日志)(?:$|[/_. -])`)
	// These may as well be a manual's chapter, so the page must also name releases.
	mayBeLogName = pattern.Lazy(`(?i)(?:^|/)(?:changes|history|news|releases?|updates|whats-?new)(?:$|[/_.-])`)
	// A heading such as "1.2.0", "1.3b1", "[v2.1] - 2024-05-01" or "Kettle 3.0.1".
	releaseHeading = pattern.Lazy(`(?i)^\W*(?:[\w@/-]+[ @])?(?:v\d+\.\d+|\d+\.\d+\.\d+|\d+\.\d+(?:(?:a|b|rc)\d+)?(?:$| *[(\]-])|\d{4}-\d\d-\d\d)`)
	// A release or a date in text, or a page that is named for a release.
	releaseNumber = pattern.Lazy(`\bv?\d+\.\d+\.\d+|/v?\d+\.\d+ |\b\d{4}-\d\d-\d\d`)
)

// severalReleases is how many make a log, where one or two may be examples.
const severalReleases = 3

func isReleaseLog(name string, doc *document.Document) bool {
	const shortTitle = 3 // words; a longer one is about logs, as in "Generating a change log"
	stem := strings.TrimSuffix(name, path.Ext(name))
	title := Title(doc)
	if logName().MatchString(stem) || len(strings.Fields(title)) <= shortTitle && logName().MatchString(title) {
		return true
	}
	if mayBeLogName().MatchString(stem) {
		isNamedSo := mayBeLogName().MatchString(path.Base(stem)) // and not only its folder
		return isNamedSo && isConventional(stem) || releaseNumber().MatchString(stem+" "+title) || releasesNamed(doc) >= severalReleases
	}
	return listsReleases(doc, 1) || listsReleases(doc, 2)
}

// listsReleases reports whether most headings of a level name releases, the newest first. Chapters are numbered alike, but upwards.
func listsReleases(doc *document.Document, level int) bool {
	var releases []Version
	chapters := 0
	for _, b := range doc.Blocks {
		if b.Kind != document.Heading {
			continue
		}
		if chapters > 0 && len(releases) == 0 && b.Level < level && logName().MatchString(b.Plain()) {
			return false // a manual that ends with its log
		}
		if b.Level != level {
			continue
		}
		chapters++
		if releaseHeading().MatchString(b.Plain()) {
			releases = append(releases, VersionIn(b.Plain()))
		}
	}
	return len(releases) >= severalReleases && 2*len(releases) > chapters && releases[0].Compare(releases[len(releases)-1]) > 0
}

// isConventional reports whether a file is named in capitals, as HISTORY and TODO are beside README.
func isConventional(stem string) bool {
	base := path.Base(stem)
	return base == strings.ToUpper(base) || path.Dir(stem) == "."
}

// releasesNamed counts the blocks, other than examples, that name a release or a date.
func releasesNamed(doc *document.Document) int {
	n := 0
	for _, b := range doc.Blocks {
		if b.Kind != document.Code && (releaseNumber().MatchString(b.Text) || b.Kind == document.Heading && releaseHeading().MatchString(b.Text)) {
			n++
		}
	}
	return n
}

// isImported reports whether the front matter credits another repository and its licence, as a gallery's pages do.
func isImported(doc *document.Document) bool {
	hasField := func(names ...string) bool {
		for key := range doc.Meta {
			if slices.Contains(names, key[strings.LastIndexByte(key, '.')+1:]) {
				return true
			}
		}
		return false
	}
	return hasField("license", "licence") && hasField("repository", "repo")
}

// isInstalledSkill reports whether the page belongs to an agent's skill that a lock file
// lists, or that is named after a dependency and so came with it.
func isInstalledSkill(x *index.Index, name string) bool {
	if !strings.Contains(name, "skills/") {
		return false
	}
	dir := path.Dir(name)
	for dir != "." && x.File(dir+"/SKILL.md") == nil {
		dir = path.Dir(dir)
	}
	key := []byte(`"` + path.Base(dir) + `":`)
	if lock := x.File("skills-lock.json"); lock != nil && bytes.Contains(lock.Peek(), key) {
		return true
	}
	manifest := x.File("package.json")
	if dir == "." || manifest == nil {
		return false
	}
	var declared struct{ Dependencies, DevDependencies map[string]string }
	_ = json.Unmarshal(manifest.Peek(), &declared) // a broken manifest declares nothing
	version := cmp.Or(declared.Dependencies[path.Base(dir)], declared.DevDependencies[path.Base(dir)])
	return version != "" && !strings.HasPrefix(version, "workspace:")
}

func isForm(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"issue_template", "pull_request_template", "merge_request_template", "discussion_template"},
		func(form string) bool { return strings.Contains(name, form) })
}

var showcaseFolder = pattern.Lazy(`(?i)(?:^|/)(?:examples?|demos?|samples?|playgrounds?|starters?|templates?)/`)

// isDemoContent reports whether the page is data inside a package that is itself only an
// example. The package's own README, at its top, does tell readers something.
func isDemoContent(x *index.Index, name string) bool {
	for dir := path.Dir(path.Dir(name)); showcaseFolder().MatchString(dir + "/"); dir = path.Dir(dir) {
		if x.File(dir+"/package.json") != nil || x.File(dir+"/mkdocs.yml") != nil || x.File(dir+"/book.toml") != nil {
			isGuide := strings.HasPrefix(strings.ToLower(path.Base(name)), "readme")
			return !isGuide
		}
	}
	return false
}

// Title returns the page's first heading if the page opens with one, or else the title in its front matter.
func Title(doc *document.Document) string {
	if len(doc.Blocks) > 0 && doc.Blocks[0].Kind == document.Heading && (doc.Blocks[0].Level == 1 || doc.Meta["title"] == "") {
		return doc.Blocks[0].Plain()
	}
	return doc.Meta["title"]
}
