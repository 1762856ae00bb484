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
	for _, folder := range folders {
		if _, suffix := locale.CutSuffix(folder); suffix != "" {
			return suffix[1:]
		}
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

// stateOf returns why the pair's translation is not expected to keep up with its original, or nil.
func stateOf(in *detect.Input, pair docmap.Pair, translation, original *side) *detect.Reason {
	switch {
	case isMachineWritten(in.Index, translation):
		return machineWritten
	case isShort(translation.file, original.file) && !translatesInFull(in, pair):
		return abridged
	}
	return nil
}

// lacksItsScript reports whether a page is named for a language of another script, and has no letter of it.
// It is still a copy of its original, or no translation at all, as model-zh.md may not be of model-en.md.
func lacksItsScript(f *index.File) bool {
	return locale.HasOwnScript(localeOf(f.Path)) && !isForeign(string(f.Text()))
}

// isShort reports whether one page has far fewer blocks than the other. Bytes would not do, as languages differ in length.
func isShort(a, b *index.File) bool {
	const (
		usualShare = 0.6
		shortPage  = 20 // blocks, of which a few missing are a large share
	)
	x, y := lengthOf(a.Document()), lengthOf(b.Document())
	return max(x, y) >= shortPage && min(x, y) < usualShare*max(x, y)
}

// lengthOf counts a page's blocks, and a long listing as several.
func lengthOf(doc *document.Document) float64 {
	const linesToBlock = 8
	length := len(doc.Blocks)
	for _, b := range doc.Blocks {
		if b.Kind == document.Code {
			length += strings.Count(b.Text, "\n") / linesToBlock
		}
	}
	return float64(length)
}

// translatesInFull reports whether the other pages of the pair's locale are mostly whole.
// A short one among them has fallen behind, and was not meant so.
func translatesInFull(in *detect.Input, pair docmap.Pair) bool {
	const (
		fewest = 3
		enough = 30
	)
	whole, all := 0, 0
	for _, other := range in.DocMap.Pairs {
		left, right := in.Index.File(other.Left), in.Index.File(other.Right)
		if other == pair || left == nil || right == nil || left.Opaque() || right.Opaque() || localeOf(other.Left) != localeOf(pair.Left) {
			continue
		}
		if all++; !isShort(left, right) {
			whole++
		}
		if all == enough {
			break
		}
	}
	return all >= fewest && 3*whole >= 2*all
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
