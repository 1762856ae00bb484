package passover

import (
	"path"
	"slices"

	"audit/detect/index"
	"audit/internal/locale"
	"audit/internal/pattern"
)

var (
	platformSettings = pattern.Lazy(`(?i)^\.?(?:crowdin\.ya?ml|transifex\.ya?ml|weblate|i18nrc\.\w+|i18n\.lock|lingo\.\w+)$`)
	pagesMentioned   = pattern.Lazy(`(?i)\.mdx?\b|\.rst\b|\bdocs/`)
)

// platform says whether a translation platform writes some of the repository's pages.
type platform bool

func findPlatform(x *index.Index) platform {
	return platform(slices.ContainsFunc(x.Files(), func(f *index.File) bool {
		return platformSettings().MatchString(path.Base(f.Path)) && MentionsPages(f)
	}))
}

// HasPlatform reports whether the repository's pages are translated on a platform such as Crowdin.
func HasPlatform(x *index.Index) bool { return bool(index.Shared(x, findPlatform)) }

// IsFromPlatform reports whether such a platform writes the page, and would undo an edit of it.
func IsFromPlatform(x *index.Index, name string) bool {
	tag := locale.OfPath(name)
	return locale.IsCommon(tag) && !locale.IsEnglish(tag) && HasPlatform(x)
}

// MentionsPages reports whether a tool for translations is set to work on pages.
// It more often serves the program's own messages.
func MentionsPages(tool *index.File) bool { return pagesMentioned().Match(tool.Peek()) }
