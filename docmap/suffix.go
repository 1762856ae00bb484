package docmap

import (
	"path"
	"strings"

	"audit/internal/locale"
)

// inferPairs finds translations by the locales in the names of files and folders.
// The translation is on the left, as in a written doc-map.
func inferPairs(names []string) []Pair {
	s := shelf{names: names, has: map[string]bool{}}
	for _, name := range names {
		s.has[name] = true
	}
	return append(s.pairByFolder(), s.pairBySuffix()...)
}

// shelf is the sorted names of the documents.
type shelf struct {
	names []string
	has   map[string]bool
}

// tagged is a name with a locale before its extension, such as README.zh-CN.md.
type tagged struct {
	stem   string // with the folder
	suffix string // with its separator; empty if the name has no locale
	ext    string
}

func (t tagged) with(suffix string) string { return t.stem + suffix + t.ext }
func (t tagged) original() bool            { return t.suffix == "" || locale.IsEnglish(t.suffix[1:]) }

func splitSuffix(name string) tagged {
	ext := path.Ext(name)
	stem, suffix := locale.CutSuffix(strings.TrimSuffix(name, ext))
	return tagged{stem, suffix, ext}
}

func (s shelf) pairBySuffix() (pairs []Pair) {
	originals := map[string]tagged{} // by stem in lower case: Readme_zh.md translates README.md
	var all []tagged
	translated := map[string]bool{} // the stems that some name adds a locale to
	for _, name := range s.names {
		if t := splitSuffix(name); t.suffix != "" {
			translated[t.stem] = true
		}
	}
	for _, name := range s.names {
		t := splitSuffix(name)
		if whole := t.stem + t.suffix; translated[whole] {
			t = tagged{stem: whole, ext: t.ext} // beside model_en_zh.md, model_en.md is a page of its own
		}
		if all = append(all, t); t.original() {
			originals[strings.ToLower(t.stem)] = t
		}
	}
	habits := habits{}
	for _, t := range all {
		if t.suffix == "" {
			continue
		}
		source, ok := findOriginal(t, originals)
		switch {
		case t.original() && s.has[t.with("")]:
			// The untagged file is in the project's own language.
			pairs = append(pairs, Pair{t.with(""), t.with(t.suffix), true})
		case ok && !t.original():
			pairs = append(pairs, Pair{t.with(t.suffix), source.with(source.suffix), true})
			habits.note(t, source)
		}
	}
	return append(pairs, habits.gaps(all, pairs)...)
}

// findOriginal looks beside the translation, and then above it, where a README
// stands whose translations are tidied away into a folder.
func findOriginal(t tagged, originals map[string]tagged) (tagged, bool) {
	stem := strings.ToLower(t.stem)
	source, ok := originals[stem]
	dir, base := path.Dir(stem), path.Base(stem)
	for ; !ok && dir != "." && (isSite(dir) || holdsLocales(dir) || dir == ".github"); dir = path.Dir(dir) {
		source, ok = originals[path.Join(path.Dir(dir), base)]
	}
	return source, ok
}

func holdsLocales(dir string) bool {
	switch strings.ToLower(path.Base(dir)) {
	case "i18n", "l10n", "locale", "locales", "translations", "translation", "lang", "langs", "languages", "readme", "readmes":
		return true
	}
	return false
}

// habits counts, for each circle of documents, how many are translated with each two suffixes.
type habits map[string]map[[2]string]int

// circles returns the two sets of documents that are kept alike: those of one
// folder, and those of one name in sibling folders.
func circles(t tagged) [2]string {
	dir := path.Dir(t.stem)
	return [2]string{dir, path.Dir(dir) + "/*/" + path.Base(t.stem)}
}

func (h habits) note(translation, source tagged) {
	for _, circle := range circles(translation) {
		if h[circle] == nil {
			h[circle] = map[[2]string]int{}
		}
		h[circle][[2]string{translation.suffix, source.suffix}]++
	}
}

// gaps returns the pairs that lack a file although most of their circle has both.
func (h habits) gaps(all []tagged, found []Pair) (gaps []Pair) {
	paired := map[string]bool{}
	for _, p := range found {
		paired[p.Left], paired[p.Right] = true, true
	}
	size := map[[2]string]int{} // by circle and suffix
	for _, t := range all {
		for _, circle := range circles(t) {
			size[[2]string{circle, t.suffix}]++
		}
	}
	for _, t := range all {
		if paired[t.with(t.suffix)] || seldomTranslated(t.stem) {
			continue
		}
		for _, circle := range circles(t) {
			gaps = append(gaps, expected(t, h[circle], size[[2]string{circle, t.suffix}])...)
		}
	}
	return gaps
}

func expected(t tagged, habit map[[2]string]int, peers int) (pairs []Pair) {
	for suffixes, n := range habit {
		// A locale in its name says that a file is one of several; a plain name needs more evidence.
		usual := 2*n >= peers && (t.suffix != "" || n >= 2 && 2*n > peers)
		if usual && (t.suffix == suffixes[0] || t.suffix == suffixes[1]) {
			pairs = append(pairs, Pair{t.with(suffixes[0]), t.with(suffixes[1]), true})
		}
	}
	return pairs
}

func seldomTranslated(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	switch stem {
	case "changelog", "changes", "history", "license", "licence", "notice", "authors", "agents", "claude",
		"code_of_conduct", "security", "contributing", "pull_request_template", "issue_template":
		return true
	}
	return false
}
