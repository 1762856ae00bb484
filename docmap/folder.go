package docmap

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/internal/locale"
)

// docusaurusDocs is where Docusaurus keeps the translation of docs/, below i18n/LOCALE/.
const docusaurusDocs = "docusaurus-plugin-content-docs/current/"

// pairByFolder pairs the documents of each folder that is named after a locale
// with those of the folder that it mirrors. Folders here end in a slash, and the root is "".
func (s shelf) pairByFolder() (pairs []Pair) {
	localised := map[string]bool{}
	english := map[string]string{} // by parent
	for _, name := range s.names {
		end := 0
		for folder := range strings.SplitSeq(path.Dir(name), "/") {
			parent := name[:end]
			if end += len(folder) + 1; locale.IsEnglish(folder) {
				english[parent] = name[:end]
			} else if locale.Is(folder) {
				localised[name[:end]] = true
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(localised)) {
		pairs = append(pairs, s.pairFolder(dir, english[parentOf(dir)])...)
	}
	pairs = s.withoutPolicy(pairs)
	for parent, dir := range english {
		// English is the translation of a site whose own language has no folder.
		if !slices.ContainsFunc(pairs, func(p Pair) bool { return strings.HasPrefix(p.Right, dir) }) {
			for _, p := range s.mirror(dir, parent) {
				pairs = append(pairs, Pair{p.Right, p.Left, true})
			}
		}
	}
	return append(pairs, s.pairBySuffixedFolder()...)
}

// pairBySuffixedFolder pairs sibling folders whose names differ by a locale, as do docs_zh and docs.
func (s shelf) pairBySuffixedFolder() (pairs []Pair) {
	localised := map[string]string{} // the name without its locale, by folder
	english := map[string]string{}   // the other way round
	for _, name := range s.names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			stem, suffix := locale.CutSuffix(dir)
			switch {
			case suffix == "" || locale.Is(path.Base(dir)):
			case locale.IsEnglish(suffix[1:]):
				english[stem+"/"] = dir + "/"
			default:
				localised[dir+"/"] = stem + "/"
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(localised)) {
		stem := localised[dir]
		pairs = append(pairs, s.mirror(dir, cmp.Or(english[stem], stem))...)
	}
	// Beside an English folder, the one without a suffix is in the project's own language.
	for _, stem := range slices.Sorted(maps.Keys(english)) {
		pairs = append(pairs, s.mirror(stem, english[stem])...)
	}
	return pairs
}

// withoutPolicy drops the gaps that all of several translations share: a page
// that no language takes up is left out on purpose.
func (s shelf) withoutPolicy(pairs []Pair) []Pair {
	const several = 3
	complete, gaps := map[string]bool{}, map[string]int{} // by original
	for _, p := range pairs {
		if s.has[p.Left] && s.has[p.Right] {
			complete[p.Right] = true
		} else {
			gaps[p.Right]++
		}
	}
	return slices.DeleteFunc(pairs, func(p Pair) bool { return !complete[p.Right] && gaps[p.Right] >= several })
}

func parentOf(dir string) string {
	parent, _ := path.Split(strings.TrimSuffix(dir, "/"))
	return parent
}

func (s shelf) pairFolder(dir, english string) []Pair {
	parent := parentOf(dir)
	candidates := [][2]string{{dir, parent}}
	if english != "" {
		candidates = slices.Insert(candidates, 0, [2]string{dir, english})
	}
	if above := parentOf(parent); holdsLocales(parent) {
		candidates = append(candidates, [2]string{dir + docusaurusDocs, above + "docs/"}, [2]string{dir, above}, [2]string{dir, parentOf(above)})
	}
	for _, c := range candidates {
		if pairs := s.mirror(c[0], c[1]); pairs != nil {
			return pairs
		}
	}
	return nil
}

// below returns the documents under dir, relative to it.
func (s shelf) below(dir string) (names []string) {
	first, _ := slices.BinarySearch(s.names, dir)
	for _, name := range s.names[first:] {
		rest, ok := strings.CutPrefix(name, dir)
		if !ok {
			break
		}
		names = append(names, rest)
	}
	return names
}

func (s shelf) hasFolder(dir string) bool {
	first, _ := slices.BinarySearch(s.names, dir)
	return first < len(s.names) && strings.HasPrefix(s.names[first], dir)
}

// mirror pairs the documents of two folders, if the first does mirror the second.
func (s shelf) mirror(dir, source string) (pairs []Pair) {
	// A folder that the source lacks altogether is the translation's own, or the
	// source's is generated and not committed.
	translated := slices.DeleteFunc(s.below(dir), func(name string) bool {
		aboutItself := !s.has[source+name] && strings.Contains(strings.ToLower(name), "translat")
		return aboutItself || !s.hasFolder(source+parentOf(name))
	})
	shared, folders := 0, map[string]bool{}
	for _, name := range translated {
		if folders[topFolder(name)] = true; s.has[source+name] {
			shared++
		}
		pairs = append(pairs, Pair{dir + name, source + name, true})
	}
	if shared == 0 || 3*shared < len(translated) {
		return nil
	}
	// A source that surrounds its translation holds other things too: only the
	// folders that the translation has begun belong to the manual.
	surrounds := strings.HasPrefix(dir, source)
	missing := slices.DeleteFunc(s.below(source), func(name string) bool {
		foreign := !folders[topFolder(name)] || strings.EqualFold(name, "README.md") || splitSuffix(name).suffix != ""
		return s.has[dir+name] || seldomTranslated(name) || surrounds && foreign
	})
	if len(missing) > 3*shared {
		return pairs // a few chosen pages
	}
	for _, name := range missing {
		pairs = append(pairs, Pair{dir + name, source + name, true})
	}
	return pairs
}

// topFolder returns the first folder of a path, or "" if it has none.
func topFolder(name string) string { return name[:strings.IndexByte(name, '/')+1] }
