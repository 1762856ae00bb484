package ownerless

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/modules"
	"audit/internal/pattern"
)

var (
	// installed matches a package in Maven's or Gradle's coordinates, or after a command that installs it.
	installed = pattern.Lazy(`(?:<artifactId>\s*|["'][\w-]+(?:\.[\w-]+)+:|` +
		`\b(?:pip3?|uv|poetry|npm|pnpm|yarn|bun|cargo) (?:install|add|i) (?:-\S+ )*["']?)(@?\w[\w./-]*)`)
	// ownName matches the name that a manifest gives its package, once [parentPOM] is taken out.
	ownName   = pattern.Lazy(`(?m)(?:<artifactId>\s*|(?:^\s*"?|rootProject\.)name"?\s*[:=]\s*["']?)(@?\w[\w./-]*)`)
	parentPOM = pattern.Lazy(`(?s)<parent>.*?</parent>`)
)

// installsAnother reports whether the page is named after a package that it installs, which is of our family but is
// built elsewhere, as a plugin is. A package of another family may be what our own code needs for the page's subject.
func (e *examiner) installsAnother() bool {
	stem, _, _ := strings.Cut(path.Base(e.page.Path), ".")
	subject := packageWords(stem)
	isSubject := func(word string) bool { return slices.Contains(subject, word) }
	found := false
	for _, name := range installedBy(e.page) {
		words := packageWords(name)
		if len(words) == 0 || !slices.ContainsFunc(words[1:], isSubject) {
			continue
		}
		ours := packagesOf(e.index)
		if ours.builds(words) {
			return false
		}
		found = found || ours.families[words[0]]
	}
	return found
}

func installedBy(page *claim.Page) (names []string) {
	for _, b := range page.Document().Blocks {
		if b.Kind != document.Code {
			continue
		}
		for _, match := range installed().FindAllStringSubmatch(b.Text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

func packageWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return strings.ContainsRune("@/._-", c) })
}

// packages are those that the repository builds.
type packages struct {
	names    map[string]bool // and the folders of their manifests, with hyphens between the words
	families map[string]bool // the first words of their names
}

// builds allows for a build that puts the family's name before that of a folder.
func (p packages) builds(words []string) bool {
	return p.names[strings.Join(words, "-")] || p.names[strings.Join(words[1:], "-")]
}

func packagesOf(x *index.Index) packages {
	return index.Shared(x, func(x *index.Index) packages {
		p := packages{names: map[string]bool{}, families: map[string]bool{}}
		for _, manifest := range []string{
			"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts",
			"package.json", "pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml",
		} {
			for f := range modules.Named(x, manifest) {
				p.add(f)
			}
		}
		return p
	})
}

func (p packages) add(manifest *index.File) {
	p.names[strings.Join(packageWords(path.Base(path.Dir(manifest.Path))), "-")] = true
	if match := ownName().FindSubmatch(parentPOM().ReplaceAll(manifest.Text(), nil)); match != nil {
		words := packageWords(string(match[1]))
		if len(words) > 0 {
			p.names[strings.Join(words, "-")], p.families[words[0]] = true, true
		}
	}
}
