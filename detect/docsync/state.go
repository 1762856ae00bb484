package docsync

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/detect/internal/source"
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
		usualShare = 0.5 // a translation that only lags has more than this
		shortPage  = 20  // blocks, of which a few missing are a large share
	)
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

// hasCode says whether the repository has a source to ask about names.
type hasCode bool

func findCode(x *index.Index) hasCode {
	return hasCode(slices.ContainsFunc(x.Files(), func(f *index.File) bool { return f.Language.IsCode() && x.AuditsPath(f) }))
}

// weigher decides which differences of an inferred pair are faults. Nobody has promised
// that such a pair is kept alike, so only what misleads a reader counts.
type weigher struct {
	index *index.Index
	state *detect.Reason
}

// weigh demotes the differences that need no action, and returns why if none is left.
func (w weigher) weigh(c *comparison) *detect.Reason {
	var reason *detect.Reason
	for i := range c.differences {
		d := &c.differences[i]
		if d.weight == hint {
			continue
		}
		if d.excuse = w.excuse(c, d); reason == nil {
			reason = d.excuse
		}
	}
	if slices.ContainsFunc(c.differences, difference.counts) {
		return nil
	}
	return reason
}

func (w weigher) excuse(c *comparison, d *difference) *detect.Reason {
	switch {
	case d.kind == kindSection && w.state == nil:
		if !w.isAboutCode(d.only) {
			return regional
		}
		return nil
	case d.only == nil && d.kind != kindRowCount:
		if d.weight < major {
			return freeRendering
		}
		return nil
	case w.state != nil && !w.isMistranslated(c, d):
		return w.state
	case d.weight < major, d.kind == kindCode && !w.namesCode(c, d), d.kind == kindName && !w.namesCode(c, d):
		return freeRendering
	}
	return nil
}

// isAboutCode reports whether a section has an example, a table or a name that the source has too.
func (w weigher) isAboutCode(p *passage) bool {
	return slices.ContainsFunc(p.code(), func(t term) bool { return (t.isCoined() || len(p.Examples) > 0) && w.inSource(t.Text) })
}

// isMistranslated reports whether the difference is a name that the translation has in
// place of the original's. Lag leaves names out, and so cannot explain that.
func (w weigher) isMistranslated(c *comparison, d *difference) bool {
	other := c.counterpart(d)
	if other == nil || len(other.items) != len(d.items) {
		return false
	}
	if d.kind == kindRow {
		return true
	}
	for i, item := range d.items {
		if !resembles(item, other.items[i]) {
			return false
		}
	}
	return true
}

// resembles reports whether two names begin alike, as a name and its misspelling or successor do.
func resembles(a, b string) bool {
	const stem = 4
	a, b = fold(a), fold(b)
	return len(a) >= stem && len(b) >= stem && a[:stem] == b[:stem]
}

// namesCode reports whether one side's surplus in examples or spans is a name of the code's, or
// stands where the other side has one. Variables, paths and sample data are the writer's choice.
func (w weigher) namesCode(c *comparison, d *difference) bool {
	items := d.items
	if other := c.counterpart(d); other != nil {
		items = slices.Concat(items, other.items)
		if len(other.items) == len(d.items) && w.isMistranslated(c, d) {
			return true
		}
	}
	return slices.ContainsFunc(items, func(item string) bool { return isCoined(item) && w.inSource(item) })
}

func (w weigher) inSource(name string) bool {
	return !bool(index.Shared(w.index, findCode)) || source.Of(w.index).InCode(strings.TrimLeft(name, "-"))
}
