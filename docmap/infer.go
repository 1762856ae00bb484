package docmap

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/syntax"
)

// ownDocuments lists the pages that the project itself maintains.
func ownDocuments(x *index.Index) (names []string) {
	for _, f := range x.Files() {
		if isDocument(f) && x.AuditsPath(f) {
			names = append(names, f.Path)
		}
	}
	return names
}

// inferDoc ties a document to its nearest package.
func inferDoc(x *index.Index, name string) Doc {
	return Doc{Path: name, Code: []string{nearestPackage(x, path.Dir(name), map[string]bool{})}, Inferred: true}
}

// nearestPackage notes in manifests which folders have one, since neighbours ask of the same folders.
func nearestPackage(x *index.Index, dir string, manifests map[string]bool) string {
	if isGoPackage(x, dir) {
		return dir
	}
	for ; dir != "."; dir = path.Dir(dir) {
		if _, known := manifests[dir]; !known {
			manifests[dir] = !isSite(dir) && hasManifest(x, dir)
		}
		if manifests[dir] {
			break
		}
	}
	return dir
}

func isGoPackage(x *index.Index, dir string) bool {
	return dir != "." && !isSite(dir) && slices.ContainsFunc(x.Under(dir), func(f *index.File) bool {
		return f.Language == syntax.Go && !strings.Contains(f.Path[len(dir)+1:], "/")
	})
}

func hasManifest(x *index.Index, dir string) bool {
	return slices.ContainsFunc([]string{
		"go.mod", "package.json", "deno.json", "pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml",
		"pom.xml", "build.gradle", "build.gradle.kts",
	}, func(manifest string) bool { return x.File(dir+"/"+manifest) != nil })
}

// isSite reports whether a folder holds a manual. Its manifest, if it has one,
// builds the site: the pages describe the code around it.
func isSite(dir string) bool {
	switch strings.ToLower(path.Base(dir)) {
	case "doc", "docs", "documentation", "site", "website", "www", "book", "manual":
		return true
	}
	return false
}

// withLinks adds the symbolic links to documents. Such a link is no page to check, but its
// name says which language it is in, as when README.md leads into a package.
func withLinks(x *index.Index, own []string) []string {
	names := slices.Clone(own)
	for _, f := range x.Files() {
		if f.Opaque() && f.Language.IsDocument() && x.AuditsPath(f) && x.Follow(f) != nil {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return names
}
