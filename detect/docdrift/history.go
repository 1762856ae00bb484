package docdrift

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	historicName = pattern.Lazy(`(?i)^(?:.*[-_. ])?(?:change[-_ ]?logs?|release[-_ ]?notes?|roadmap)\b|` +
		`^(?:changes|history|news|releases|todo|announcing)(?:$|[-_.])|^(?:\d{4}-\d\d-\d\d|v?\d+\.\d+)|^(?:rfc|adr)(?:$|[-_]?\d)`)
	historicFolder = pattern.Lazy(`(?i)^[._]?(?:change[-_]?(?:log|set)s?(?:\.d)?|changes|releases|release[-_]?notes|news|blog|posts|archived?|adrs?|rfcs?|` +
		`decisions|proposals?|plans|drafts?|versioned[-_]docs|version-\d.*|old|legacy|deprecated)$`)
	historicTitle = pattern.Lazy(`(?i)^(?:change ?log|release notes|version history|revision history|rfc\b|proposal\b|adr\b)`)
	versionFolder = pattern.Lazy(`^(?:(?:docs?|website|site)[-_.]?)?(v\d+(?:\.[\dx]+)*|\d+(?:\.[\dx]+)+)$`)
	versionNumber = pattern.Lazy(`(?i)(?:\bv|version |(?:to|from|in|upgrade|upgrading|migration)[-_ ]v?|[-_]v)(\d{1,2})(?:\.(\d+))?\b|\b(\d{1,2})\.(\d+|x)\b`)
	namedRelease  = pattern.Lazy(`(?m)^([\w.-]+) (\d{1,2})$`) // a heading such as "Lumber 3"
	counter       = pattern.Lazy(`(?i)^(?:step|part|phase|stage|option|example|method|approach|case)$`)
	migration     = pattern.Lazy(`(?i)migrat(?:ing|e|ion)s?[-_ ](?:guides?|from|to|notes?|v?\d)|(?:\d|version)[-_ ]migration|api[-_ ]changes|upgrad(?:e|ing)(?:$|[-_ ./](?:guides?|from|to|notes?|md|v?\d))|` +
		`breaking[-_ ]changes?|(?:^|/)migrat(?:ing|ion)(?:$|\.md|/)`)
	whatsNew = pattern.Lazy(`(?i)what'?s[-_ ]?new`)
)

// isHistoric reports whether the page speaks of other versions of the code, past or
// planned. One that the user names is meant to be checked, unless it is a changelog.
func isHistoric(page *claim.Page) bool {
	dir, base := path.Split(page.Path)
	if historicName().MatchString(strings.TrimSuffix(base, path.Ext(base))) || historicTitle().MatchString(title(page)) {
		return true
	}
	return !page.Named && slices.ContainsFunc(strings.Split(dir, "/"), historicFolder().MatchString)
}

func title(page *claim.Page) string {
	doc := page.Document()
	if len(doc.Blocks) > 0 && doc.Blocks[0].Kind == document.Heading {
		return doc.Blocks[0].Plain()
	}
	return doc.Meta["title"]
}

// version is a major and a minor number in one, for comparing.
type version int

// newest returns the highest version that the text names.
func newest(text string) version {
	var highest version
	for _, match := range versionNumber().FindAllStringSubmatch(text, -1) {
		major, _ := strconv.Atoi(match[1] + match[3])
		minor, _ := strconv.Atoi(match[2] + match[4])
		highest = max(highest, version(major*1000+minor))
	}
	for _, match := range namedRelease().FindAllStringSubmatch(text, -1) {
		if major, _ := strconv.Atoi(match[2]); !counter().MatchString(match[1]) {
			highest = max(highest, version(major*1000))
		}
	}
	return highest
}

// tenses tells the passages that speak of today's code from the others.
type tenses struct {
	index   *index.Index
	guides  version            // the newest that a migration guide leads to
	folders map[string]version // by parent, the newest among folders named for a version
	plain   map[string]bool    // folders that hold pages with no version, beyond an index
}

func newTenses(x *index.Index, pages []*claim.Page) tenses {
	t := tenses{index: x, folders: map[string]version{}, plain: map[string]bool{}}
	for _, page := range pages {
		if parent, v, ok := versionedUnder(page); ok {
			t.folders[parent] = max(t.folders[parent], v)
		} else if base := strings.ToLower(path.Base(page.Path)); !strings.HasPrefix(base, "readme.") && !strings.HasPrefix(base, "index.") {
			t.plain[path.Dir(page.Path)] = true
		}
		for _, b := range page.Document().Blocks {
			if b.Kind == document.Heading && b.Level <= 2 && (isGuide(page.Path) || isGuide(b.Text)) {
				t.guides = max(t.guides, newest(page.Path), newest(b.Text))
			}
		}
	}
	return t
}

func isGuide(name string) bool { return migration().MatchString(name) || whatsNew().MatchString(name) }

// versionedUnder returns the version that one of the page's folders is named for.
// A bare number counts only below the page's package: above it, it is the code's own.
func versionedUnder(page *claim.Page) (parent string, v version, ok bool) {
	below := true
	for dir := path.Dir(page.Path); !page.Named && dir != "."; dir = path.Dir(dir) {
		below = below && !slices.Contains(page.Code, dir)
		if match := versionFolder().FindStringSubmatch(path.Base(dir)); match != nil && (below || match[0] != match[1]) {
			return path.Dir(dir), newest("v" + strings.TrimPrefix(match[1], "v")), true
		}
	}
	return "", 0, false
}

// superseded reports whether the page documents an older major: a folder beside its
// own is named for a later one, or the current pages stand beside it with no number.
func (t tenses) superseded(page *claim.Page) bool {
	parent, v, ok := versionedUnder(page)
	return ok && (v < t.folders[parent] || t.plain[parent] || path.Base(parent) == "versions" && t.plain[path.Dir(parent)] || t.index.IsDir(path.Join(parent, "docs")))
}
