package links

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/pattern"
)

// A README that a registry shows too must link to the repository's files by their whole addresses.

var fileAddress = pattern.Lazy(
	`^https://(?:github|raw\.githubusercontent)\.com/([\w.-]+/[\w.-]+)/(?:(?:blob|tree|raw)/)?(?:main|master|HEAD)/([^#?]+)`)

// removedAddresses returns the links to this repository's main branch that name what the change removed.
func removedAddresses(page *claim.Page) []removedMention {
	var mentions []removedMention
	for _, link := range page.Document().Links {
		at := fileAddress().FindStringSubmatchIndex(link.Target)
		if at == nil || link.Column == 0 {
			continue
		}
		repository, name := link.Target[at[2]:at[3]], link.Target[at[4]:at[5]]
		if was := path.Clean(name); slices.Contains(movesOf(page.Repository).removed, was) && isHome(page, repository) {
			written := claim.Claim{Line: link.Line, Column: link.Column + at[4], Text: name}
			mentions = append(mentions, removedMention{Claim: written, was: was, isAddress: true})
		}
	}
	return mentions
}

// isHome reports whether a manifest at the root names the repository before any other, as its own.
func isHome(page *claim.Page, repository string) bool {
	for _, name := range []string{"go.mod", "package.json", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml"} {
		f := page.Index.File(name)
		if f == nil {
			continue
		}
		if first := repositoryName().FindSubmatch(f.Text()); first != nil {
			return strings.EqualFold(string(bytes.TrimSuffix(first[1], []byte(".git"))), repository)
		}
	}
	return false
}

var repositoryName = pattern.Lazy(`github\.com[/:]([\w.-]+/[\w.-]+)`)
