package docsync

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document"
	"audit/internal/locale"
	"audit/internal/pattern"
)

// localeOf returns the locale in a path, or "".
func localeOf(name string) string {
	if _, suffix := locale.CutSuffix(strings.TrimSuffix(name, path.Ext(name))); suffix != "" {
		return suffix[1:]
	}
	folders := strings.Split(path.Dir(name), "/")
	if i := slices.IndexFunc(folders, locale.Is); i >= 0 {
		return folders[i]
	}
	return ""
}

// roles returns the pair's translation and its original. That is the left and the right,
// unless a doc-map has put another language than English on the right.
func roles(pair docmap.Pair) (translation, original string) {
	isForeign := func(name string) bool { return localeOf(name) != "" && !locale.IsEnglish(localeOf(name)) }
	if !pair.Inferred && isForeign(pair.Right) && !isForeign(pair.Left) {
		return pair.Right, pair.Left
	}
	return pair.Left, pair.Right
}

// stateOf returns why the translation is not expected to keep up with its original, or nil.
func stateOf(x *index.Index, translation, original *side) *detect.Reason {
	switch {
	case isMachineWritten(x, translation):
		return machineWritten
	case isAbridged(translation, original):
		return abridged
	}
	return nil
}

// isAbridged goes by blocks, as languages differ in length.
func isAbridged(translation, original *side) bool {
	const (
		readmeShare = 0.6 // a README is often translated as a summary
		pageShare   = 0.3 // a manual's page that is short has more often fallen behind
		shortPage   = 20  // blocks, of which a few missing are a large share
	)
	usualShare := pageShare
	if strings.HasPrefix(strings.ToLower(original.file.Path), "readme") {
		usualShare = readmeShare
	}
	blocks := func(s *side) float64 { return float64(len(merge(s.sections).Shape)) }
	shorter, longer := min(blocks(translation), blocks(original)), max(blocks(translation), blocks(original))
	return longer >= shortPage && shorter < usualShare*longer
}

var (
	platformSettings  = pattern.Lazy(`(?i)^\.?(?:crowdin\.ya?ml|transifex\.ya?ml|weblate|i18nrc\.\w+|i18n\.lock|lingo\.\w+)$`)
	translationScript = pattern.Lazy(`(?i)(?:translat\w*[-_](?:docs?|readme|markdown|md)|(?:docs?|readme|markdown)[-_]translat\w*|^translate)\.(?:py|[cm]?[jt]s|sh|go|ya?ml)$`)
	pagesMentioned    = pattern.Lazy(`(?i)\.mdx?\b|\.rst\b|\bdocs/`)
	machineNotice     = pattern.Lazy(`(?i)(?:machine|automatically|auto|AI)[- ]translat|translated (?:automatically|by (?:AI|an? (?:LLM|model|machine)))|机器翻译|自动翻译|AI ?翻译|機械翻訳|자동 번역`)
)

// translator says whether the repository has a tool that writes translations of its pages.
type translator bool

func findTranslator(x *index.Index) translator {
	return translator(slices.ContainsFunc(x.Files(), func(f *index.File) bool {
		base := path.Base(f.Path)
		isTool := platformSettings().MatchString(base) || translationScript().MatchString(base)
		// Such a tool more often serves the program's own messages.
		return isTool && pagesMentioned().Match(f.Peek())
	}))
}

func isMachineWritten(x *index.Index, translation *side) bool {
	const preamble = 4 // blocks
	doc := translation.file.Document()
	hasNotice := slices.ContainsFunc(doc.Blocks[:min(len(doc.Blocks), preamble)], func(b document.Block) bool { return machineNotice().MatchString(b.Text) })
	return hasNotice || bool(index.Shared(x, findTranslator))
}
