package docsync

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/docmap"
	"audit/internal/locale"
)

// weigher decides which differences of an inferred pair are faults. Nobody has promised
// that such a pair is kept alike, so only what misleads a reader counts.
type weigher struct {
	*comparison
	index               *index.Index
	pairs               []docmap.Pair
	translation, origin *side
	state               *detect.Reason
}

// weigh excuses the differences that need no action, and returns why if none is left.
func (w weigher) weigh() *detect.Reason {
	var reason *detect.Reason
	for i := range w.differences {
		d := &w.differences[i]
		if w.isStaleName(d) {
			d.weight = major
			continue
		}
		if d.weight == hint {
			continue
		}
		d.excuse = w.excuse(d)
		if reason == nil {
			reason = d.excuse
		}
		d.isWeak = w.isOwnAddition(d)
	}
	if slices.ContainsFunc(w.differences, difference.counts) {
		return nil
	}
	return reason
}

func (w weigher) excuse(d *difference) *detect.Reason {
	isFault := false
	switch {
	case d.kind == kindValue:
		isFault = d.weight == major && contradict(d.values[0], d.values[1])
	case w.isLocalised(d):
	case w.isMistranslated(d), w.isOtherValue(d):
		isFault = true
	case w.state != nil:
		return w.state
	case d.kind == kindSection && !w.bringsNews(d.only):
		return regional
	case d.weight < major, w.isOtherSample(d):
	case d.kind == kindCode, d.kind == kindName:
		isFault = w.namesCode(d)
	case d.kind == kindRowCount && w.hasMoreRows(d):
		return regional
	case d.kind == kindRow:
		isFault = w.counterpart(d) != nil || !w.standsElsewhere(d.items)
	default:
		isFault = true
	}
	if isFault {
		return nil
	}
	return freeRendering
}

// isOwnAddition reports whether the translation only says more in an example or an aside.
// It does so for good reasons too often to fail a build.
func (w weigher) isOwnAddition(d *difference) bool {
	isCode := d.kind == kindCode || d.kind == kindName
	return isCode && w.hasCode() && d.only.doc == w.translation && !w.replacesName(d) && !w.isMistranslated(d)
}

// replacesName reports whether one name stands where the other side has something else.
func (w weigher) replacesName(d *difference) bool {
	return w.counterpart(d) != nil && len(d.items) == 1
}

func (w weigher) otherSide(p *passage) *side {
	if p.doc == w.translation {
		return w.origin
	}
	return w.translation
}

// bringsNews reports whether a section says something of the code that the other page says nowhere.
func (w weigher) bringsNews(p *passage) bool {
	const instruction = 3 // new words in an example, which make it another way to do something
	other := w.otherSide(p).words()
	for _, word := range words(p.Title) {
		if isCoined(word) && p.doc == w.translation && other.has(word) {
			return false // the other page has the subject in another form, such as a row
		}
	}
	novel := slices.DeleteFunc(p.code(), func(t term) bool { return isNumber(t.Text) || mentions(other, t.Text) })
	names := slices.DeleteFunc(slices.Clone(novel), func(t term) bool { return !t.isCoined() || !w.inSource(t.Text) })
	if p.doc == w.origin {
		return len(names) > 0 || len(p.Examples) > 0 && len(novel) >= instruction
	}
	// A translation's own section is more often for its region's mirrors and services, and then most of its names are theirs.
	coined := slices.DeleteFunc(novel, func(t term) bool { return !t.isCoined() })
	isAboutName := slices.ContainsFunc(names, func(t term) bool { return strings.Contains(p.Title, t.Text) })
	return isAboutName || len(names) > 0 && len(names) == len(coined)
}

// hasMoreRows reports whether the translation's is the longer of two tables whose rows name no code.
func (w weigher) hasMoreRows(d *difference) bool {
	translated, _ := strconv.Atoi(d.values[0])
	original, _ := strconv.Atoi(d.values[1])
	return translated > original
}

// standsElsewhere reports whether both pages have as many rows for these keys, in whichever tables.
func (w weigher) standsElsewhere(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		rows := w.origin.rows()[key]
		return rows == 0 || rows != w.translation.rows()[key]
	})
}

// isMistranslated reports whether the difference is a name that the translation has in
// place of the original's. Lag leaves names out, and so cannot explain that.
func (w weigher) isMistranslated(d *difference) bool {
	other := w.counterpart(d)
	if other == nil || d.weight < major || len(other.items) != len(d.items) {
		return false
	}
	if d.kind == kindRow {
		return true
	}
	for i, item := range d.items {
		if !w.isOtherName(item, other.items[i]) {
			return false
		}
	}
	return true
}

// isLocalised reports whether the sides name the same things, each for its own locale, as with demo_zh and demo_en.
func (w weigher) isLocalised(d *difference) bool {
	other := w.counterpart(d)
	return other != nil && slices.EqualFunc(d.items, other.items, func(a, b string) bool {
		stemA, localeA := locale.CutSuffix(a)
		stemB, localeB := locale.CutSuffix(b)
		return stemA == stemB && localeA != localeB
	})
}

// isOtherSample reports whether each side has an example of its own, and the translation's names nothing that the source lacks.
func (w weigher) isOtherSample(d *difference) bool {
	const several = 3 // words, where a change of the API alters one or two
	other := w.counterpart(d)
	if d.kind != kindCode || other == nil || min(len(d.items), len(other.items)) < several {
		return false
	}
	translated := d
	if other.only.doc == w.translation {
		translated = other
	}
	return !slices.ContainsFunc(translated.items, func(item string) bool { return isCoined(item) && !w.inSource(item) })
}

// isOtherValue reports whether two examples are alike but for one number or boolean.
func (w weigher) isOtherValue(d *difference) bool {
	isValue := func(items []string) bool {
		return len(items) == 1 && (isNumber(items[0]) || strings.EqualFold(items[0], "true") || strings.EqualFold(items[0], "false"))
	}
	other := w.counterpart(d)
	return d.kind == kindCode && other != nil && isValue(d.items) && isValue(other.items)
}

// isOtherName reports whether one of two words is a wrong or outdated spelling of the other.
func (w weigher) isOtherName(a, b string) bool {
	if !resembles(a, b) {
		return false
	}
	isOneStale := !w.hasCode() || w.inSource(a) != w.inSource(b)
	isExtension := strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
	if isCoined(a) || isCoined(b) {
		return isOneStale || !isExtension
	}
	// A plain word with another ending, as in year and years, is a variable of the writer's.
	return isOneStale && !isExtension
}

// resembles reports whether two names begin alike, as a name and its misspelling or successor do.
func resembles(a, b string) bool {
	const stem = 4
	a, b = fold(a), fold(b)
	return len(a) >= stem && len(b) >= stem && a[:stem] == b[:stem]
}

// isStaleName reports whether the translation's text names a type that neither its original nor the source has.
func (w weigher) isStaleName(d *difference) bool {
	if d.kind != kindName || d.only.doc != w.translation || w.state != nil {
		return false
	}
	return slices.ContainsFunc(d.items, func(name string) bool {
		isType := isCapitalised(name) && isCoined(name) && !strings.Contains(name, "_")
		return isType && !w.origin.words().has(name) && !w.inSource(name) && !w.translation.exampleWords().has(name)
	})
}

// namesCode reports whether one side's surplus in examples or spans is news about the code.
// Variables, paths and sample data are the writer's choice, and a translator may put a name into words.
func (w weigher) namesCode(d *difference) bool {
	const several = 2
	readers := w.otherSide(d.only)
	news := slices.DeleteFunc(slices.Clone(d.items), func(item string) bool {
		return !isCoined(item) || !w.inSource(item) || readers.words().has(item)
	})
	replaces := w.replacesName(d) // then even a common name matters
	switch {
	case len(news) == 0:
		return false
	case len(news) < several && !replaces && w.isCommonplace(news[0], readers):
		return false
	case d.kind == kindCode || !w.hasCode():
		return true
	}
	lack := w.left
	if d.only == w.left {
		lack = w.right
	}
	saysMore := len(d.only.Shape) > len(lack.Shape)
	return replaces || saysMore && len(news) >= several
}

// isCommonplace reports whether the readers of one side meet the name elsewhere in their manual,
// so that one page without it keeps nothing from them.
func (w weigher) isCommonplace(name string, readers *side) bool {
	const manyPages = 2
	pages := map[string]bool{}
	for _, pair := range w.pairs {
		for _, page := range []string{pair.Left, pair.Right} {
			f := w.index.File(page)
			if f != nil && localeOf(page) == localeOf(readers.file.Path) && bytes.Contains(f.Peek(), []byte(name)) {
				pages[page] = true
			}
		}
		if len(pages) >= manyPages {
			return true
		}
	}
	return false
}

// anyCode says whether the repository has a source to ask about names.
type anyCode bool

func findCode(x *index.Index) anyCode {
	return anyCode(slices.ContainsFunc(x.Files(), func(f *index.File) bool { return f.Language.IsCode() && x.AuditsPath(f) }))
}

func (w weigher) hasCode() bool { return bool(index.Shared(w.index, findCode)) }

// inSource is true of any name in a repository of pages alone.
func (w weigher) inSource(name string) bool {
	return !w.hasCode() || source.Of(w.index).InCode(strings.TrimLeft(name, "-"))
}
