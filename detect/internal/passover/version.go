package passover

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document"
	"audit/internal/pattern"
)

// Version is a release as a page or manifest names it. The zero Version is none.
type Version struct {
	major, minor int
	hasMinor     bool
}

// IsZero reports whether no version was named.
func (v Version) IsZero() bool { return v == Version{} }

// Compare orders versions. One with no minor stands for its whole major.
func (v Version) Compare(w Version) int {
	if v.major != w.major || !v.hasMinor || !w.hasMinor {
		return cmp.Compare(v.major, w.major)
	}
	return cmp.Compare(v.minor, w.minor)
}

// Precedes reports whether both are versions, and v is the older.
func (v Version) Precedes(w Version) bool { return !v.IsZero() && !w.IsZero() && v.Compare(w) < 0 }

// Later returns the later of two versions, either of which may be none.
func Later(v, w Version) Version {
	if v.IsZero() || v.Precedes(w) {
		return w
	}
	return v
}

// A number is a version if it has a dot, or stands after a word that announces one.
var versionNumber = pattern.Lazy(`(?i)(?:(?:^|[^a-z\d])v|version[-_ ]|(?:to|from|upgrade|upgrading|migration)[-_ ])(\d{1,2})(?:\.(\d+))?(?:$|[^a-z\d])|` +
	`(?:^|[^a-z\d.])(\d{1,2})\.(\d+|x)`)

// A heading such as "Kettle 3" names a release too, unless it only counts.
var (
	namedRelease = pattern.Lazy(`(?m)^([A-Z][\w.-]+) (\d{1,2})$`)
	counter      = pattern.Lazy(`(?i)^(?:step|part|phase|stage|option|example|method|approach|case|chapter|lesson|day)$`)
)

// VersionIn returns the highest version that the text names.
func VersionIn(text string) Version {
	var highest Version
	for _, match := range versionNumber().FindAllStringSubmatch(text, -1) {
		highest = Later(highest, parseVersion(match[1]+match[3], match[2]+match[4]))
	}
	for _, match := range namedRelease().FindAllStringSubmatch(text, -1) {
		if !counter().MatchString(match[1]) {
			highest = Later(highest, parseVersion(match[2], ""))
		}
	}
	return highest
}

func parseVersion(major, minor string) Version {
	var v Version
	v.major, _ = strconv.Atoi(major)
	if n, err := strconv.Atoi(minor); err == nil {
		v.minor, v.hasMinor = n, true
	}
	return v
}

var (
	// "2.1-install" is a chapter.
	numberedChapter = pattern.Lazy(`^\d+\.\d+[-_. ]+\pL{2}`)
	titledVersion   = pattern.Lazy(`(?i)\b(?:v|version )\d`)
)

// isOfOlderVersion reports whether a folder of the page, its name or its title gives
// a version below the project's, or below that of a namesake beside it.
func isOfOlderVersion(x *index.Index, doc docmap.Doc, content *document.Document) bool {
	versions := index.Shared(x, newVersions)
	for name := doc.Path; name != "."; name = path.Dir(name) {
		if slices.Contains(doc.Code, name) {
			break // from here up, a version is the code's own, as in api/v1
		}
		if path.Base(name) == "versioned_docs" {
			return true // Docusaurus freezes its copies there
		}
		v := versionOfName(name)
		if v.IsZero() {
			continue
		}
		if v.Precedes(Later(Current(x, doc), versions.newestBeside(name))) || name != doc.Path && versions.hasPlainTwin(name) {
			return true
		}
	}
	if strings.HasPrefix(strings.ToLower(path.Base(doc.Path)), "readme") {
		return false // it describes its folder as it is, and a number in its title is another product's
	}
	title := sinceTag().ReplaceAllString(Title(content), "")
	return titledVersion().MatchString(title) && VersionIn(title).Precedes(Current(x, doc))
}

// sinceTag matches the release that brought a feature, as in "Timers (v2.29.0)". No manual is kept for one patch.
var sinceTag = pattern.Lazy(`[(（][^()（）]*\d+\.\d+\.\d+\+?[)）]`)

func versionOfName(name string) Version {
	base := path.Base(name)
	if numberedChapter().MatchString(strings.TrimSuffix(base, path.Ext(base))) {
		return Version{}
	}
	return VersionIn(base)
}

// versions is what a snapshot's names and manifests say of versions.
type versions struct {
	index     *index.Index
	newest    func() map[string]Version // by a path without its digits
	manifests sync.Map                  // from a folder to its Version
}

func newVersions(x *index.Index) *versions {
	v := &versions{index: x}
	v.newest = sync.OnceValue(v.listNewest)
	return v
}

func (v *versions) listNewest() map[string]Version {
	newest, seen := map[string]Version{}, map[string]bool{".": true}
	for _, f := range v.index.Files() {
		if !f.Language.IsDocument() {
			continue
		}
		for name := f.Path; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			if version := versionOfName(name); !version.IsZero() {
				newest[seriesOf(name)] = Later(newest[seriesOf(name)], version)
			}
		}
	}
	return newest
}

var versionDigits = pattern.Lazy(`\d+(?:\.[\dx]+)*`)

// seriesOf is what docs/v2 and docs/v3.1 have in common.
func seriesOf(name string) string {
	return path.Dir(name) + "/" + versionDigits().ReplaceAllString(path.Base(name), "#")
}

func (v *versions) newestBeside(name string) Version { return v.newest()[seriesOf(name)] }

// hasPlainTwin reports whether the manual in a versioned folder also stands with no version, as the current one.
func (v *versions) hasPlainTwin(folder string) bool {
	parent := path.Dir(folder)
	if plain := strings.TrimRight(versionDigits().ReplaceAllString(path.Base(folder), ""), "-_.v"); plain != "" && v.index.IsDir(path.Join(parent, plain)) {
		return true // docs-v1 beside docs
	}
	if path.Base(parent) == "versions" {
		return true // beside the current pages
	}
	shared, pages := 0, 0
	for _, f := range v.index.Under(folder) {
		if !f.Language.IsDocument() {
			continue
		}
		pages++
		rest := strings.TrimPrefix(f.Path, folder)
		if v.index.File(path.Join(parent, rest)) != nil || v.index.File(path.Join(parent, "docs", rest)) != nil {
			shared++
		}
	}
	const chance = 1 // any two folders may both have an index
	return shared > chance && 3*shared >= pages
}

// Current returns the version of the code that the page describes, if a manifest gives one.
func Current(x *index.Index, doc docmap.Doc) Version {
	v := index.Shared(x, newVersions)
	for _, dir := range append(slices.Clone(doc.Code), ".") {
		if version := v.declaredIn(dir); !version.IsZero() {
			return version
		}
	}
	return Version{}
}

var (
	versionField = pattern.Lazy(`(?m)^(?:\{.*)?\s{0,4}"?version"?\s*[:=]\s*["']?(\d+)\.(\d+)`)
	goMajor      = pattern.Lazy(`(?m)^module .*/v(\d+)()\s*$`)
	pomVersion   = pattern.Lazy(`(?s)^(?:.*?</parent>)?.{0,400}?<version>(\d+)\.(\d+)`)
	privateField = pattern.Lazy(`"private"\s*:\s*true`)
)

func (v *versions) declaredIn(dir string) Version {
	if known, ok := v.manifests.Load(dir); ok {
		version, _ := known.(Version)
		return version
	}
	var version Version
	for _, manifest := range []string{"go.mod", "Cargo.toml", "pyproject.toml", "setup.cfg", "pom.xml", "gradle.properties", "lerna.json", "package.json"} {
		if f := v.index.File(path.Join(dir, manifest)); f != nil && version.IsZero() {
			version = readManifest(manifest, string(f.Peek()))
		}
	}
	if version.IsZero() {
		version = v.sharedByMembers(dir)
	}
	v.manifests.Store(dir, version)
	return version
}

// sharedByMembers returns the version of a private workspace, if it publishes a package under the same one.
func (v *versions) sharedByMembers(dir string) Version {
	workspace := v.index.File(path.Join(dir, "package.json"))
	if workspace == nil {
		return Version{}
	}
	match := versionField().FindStringSubmatch(string(workspace.Peek()))
	if match == nil {
		return Version{}
	}
	version, members := parseVersion(match[1], match[2]), path.Join(dir, "packages")
	for _, f := range v.index.Under(members) {
		isMember := path.Base(f.Path) == "package.json" && path.Dir(path.Dir(f.Path)) == members
		if isMember && readManifest("package.json", string(f.Peek())) == version {
			return version
		}
	}
	return Version{}
}

func readManifest(name, text string) Version {
	field := versionField
	switch {
	case name == "go.mod":
		field = goMajor
	case name == "pom.xml":
		field = pomVersion
	case privateField().MatchString(text):
		return Version{} // nobody keeps the number of an unpublished package
	}
	match := field().FindStringSubmatch(text)
	if match == nil {
		return Version{}
	}
	return parseVersion(match[1], match[2])
}
