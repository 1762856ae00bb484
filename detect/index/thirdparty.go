package index

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/internal/pattern"
	"audit/internal/syntax"
)

// traitsOfPlace returns what the files around f say of it: that it is compiled from
// the file beside it, or lies under somebody else's licence.
func (x *Index) traitsOfPlace(f *File) (traits Traits) {
	if !f.Language.IsCode() {
		return 0
	}
	if stem, ok := strings.CutSuffix(f.Path, ".js"); ok && (x.File(stem+".ts") != nil || x.File(stem+".js.map") != nil) {
		traits |= Generated
	}
	if x.IsForeign(f.Path) {
		traits |= Vendored
	}
	return traits
}

// IsForeign reports whether the path lies in a folder that has somebody else's licence.
func (x *Index) IsForeign(name string) bool {
	return slices.ContainsFunc(Shared(x, findForeignFolders), func(dir string) bool { return strings.HasPrefix(name, dir) })
}

// foreignFolders hold a licence of someone whom the repository's own licence and README
// do not name. Each ends in a slash.
type foreignFolders []string

// holder matches the first name in a copyright line that has a year.
var holder = pattern.Lazy(`(?im)^\W*copyright\W+(?:c\W+)?\d{4}(?:\W+(?:\d{4}|present))*\W+(?:by |the )?(\pL{3,})`)

var namesHolder = Probe("the holder of a licence", func(f *File, name string) bool {
	return bytes.Contains(bytes.ToLower(f.Peek()), []byte(strings.ToLower(name)))
})

func findForeignFolders(x *Index) foreignFolders {
	var own, licences []*File
	for _, f := range x.files {
		dir, base := path.Split(f.Path)
		name := strings.TrimSuffix(base, path.Ext(base))
		isLicence := !f.Language.IsCode() && slices.ContainsFunc([]string{"license", "licence", "copying"}, func(word string) bool {
			return strings.EqualFold(name, word) || dir == "" && strings.HasPrefix(strings.ToLower(name), word)
		})
		switch {
		case dir == "" && (isLicence || strings.EqualFold(name, "readme")):
			own = append(own, f)
		case isLicence && strings.Count(dir, "/") > 1 && !x.isPackage(dir):
			licences = append(licences, f)
		}
	}
	var folders foreignFolders
	for _, f := range licences {
		name := holder().FindSubmatch(f.Peek())
		if name != nil && len(own) > 0 && !slices.ContainsFunc(own, func(f *File) bool { return namesHolder(f, string(name[1])) }) {
			folders = append(folders, path.Dir(f.Path)+"/")
		}
	}
	return folders
}

// isPackage reports whether the folder is built by itself, as a member of a monorepo is.
// Such a member may well have another author.
func (x *Index) isPackage(dir string) bool {
	manifests := []string{"package.json", "Cargo.toml", "go.mod", "pyproject.toml", "setup.py", "pom.xml", "composer.json"}
	return slices.ContainsFunc(manifests, func(name string) bool { return x.File(dir+name) != nil })
}

var (
	// releasedName matches a script that is named for a release, as jquery-3.6.0.js is.
	releasedName = pattern.Lazy(`[-.@]v?\d+\.\d+\.\d+[^/]*\.js$`)
	// servedFolder matches the folders whose scripts are served as they are.
	servedFolder = pattern.Lazy(`(?:^|/)(?:static|public|assets|wwwroot|www)/`)
	// libraryBanner matches a comment that names a release or a licence.
	libraryBanner = pattern.Lazy(`(?i)\bv(?:ersion:? )?\d+\.\d+\.\d+|^/\*!|@license`)
)

// isServedLibrary reports whether f is a library's release that was dropped among a site's scripts.
func isServedLibrary(f *File) bool {
	if f.Language != syntax.JavaScript {
		return false
	}
	return releasedName().MatchString(f.Path) || servedFolder().MatchString(f.Path) && bannerFact.Of(f)
}

var bannerFact = Tracked(Fact[bool]{
	Name: "banner",
	Compute: func(f *File) (bool, error) {
		const longest = 1024
		text := bytes.TrimSpace(f.Text())
		comment, _, _ := bytes.Cut(text[:min(len(text), longest)], []byte("*/"))
		return bytes.HasPrefix(comment, []byte("/*")) && libraryBanner().Match(comment), nil
	},
})
