package vanished

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// site is a declaration in its file.
type site struct {
	declaration
	file *index.File
}

// change is what a change did to the names that the repository declares.
type change struct {
	dropped map[string]site   // by name: declarations that their file no longer has
	byWords map[string]string // those names by their words, which spaces separate
	heirs   map[string][]heir // by dropped name
	keys    map[string]site   // by dropped name: the string by which the program read it, whatever else had that name
	// suspects are the dropped names of which no changed file keeps a trace.
	// Asking whether any other file does means reading all, and so waits.
	suspects map[string]site
	survives func() map[string]bool
}

func changeOf(repo *claim.Repository) *change { return claim.Shared(repo, readChange) }

func readChange(repo *claim.Repository) *change {
	var dropped, added []site
	kept := map[string]bool{}
	for _, name := range repo.Change.Paths {
		before, after := sitesOf(repo.Change.Before, name), sitesOf(repo.Index, name)
		dropped = append(dropped, without(before, after)...)
		added = append(added, without(after, before)...)
		if f := repo.Index.File(name); f != nil && source.Counts(f) && !isAside(name) {
			for word := range source.WordsOf(f).Code() {
				kept[word] = true
			}
		}
	}
	c := &change{dropped: map[string]site{}, byWords: map[string]string{}, suspects: map[string]site{}, heirs: matchHeirs(dropped, added)}
	c.keys = keysAmong(dropped)
	for _, s := range dropped {
		if known, ok := c.dropped[s.name]; !ok || s.sort < known.sort {
			c.dropped[s.name] = s
			c.byWords[strings.Join(claim.Words(s.name), " ")] = s.name
		}
	}
	for name, s := range c.dropped {
		if s.sort == quoted && !slices.ContainsFunc(c.heirs[name], func(h heir) bool { return h.sure && isAkin(name, h.name) }) {
			continue
		}
		if !kept[name] && (isDistinctive(name) || s.sort == spelled && len(name) >= shortest) {
			if key, ok := c.keys[name]; ok && s.sort == private && key.sort == spelled {
				s = key // readers know the key, not the field that holds its value
			}
			c.suspects[name] = s
		}
	}
	c.survives = sync.OnceValue(func() map[string]bool {
		return source.Of(repo.Index).Among(slices.Collect(maps.Keys(c.suspects)), func(f *index.File) bool { return !isAside(f.Path) })
	})
	return c
}

// isAkin reports whether two names share a word. One string that takes another's place may be another choice altogether.
func isAkin(a, b string) bool {
	return slices.ContainsFunc(claim.Words(a), func(word string) bool { return slices.Contains(claim.Words(b), word) })
}

// shortest is the length below which too many things share a name.
const shortest = 5

// isDistinctive reports whether a name could hardly be a plain word, or any library's.
func isDistinctive(name string) bool {
	return len(name) >= shortest && len(claim.Words(name)) > 1
}

var (
	manualFolder   = pattern.Lazy(`(?i)^(?:docs?|docs[-_]src|documentation|website|site|www)/`)
	showcaseFolder = pattern.Lazy(`(?i)(?:^|/)_?(?:examples?|samples?|demos?|playgrounds?)/`)
	toolSettings   = pattern.Lazy(`^\.\w+rc\.|\.config\.\w+$`)
)

// isAside reports whether the file belongs to the manual, whose own code may be as stale as its pages.
func isAside(name string) bool { return manualFolder().MatchString(name) }

// sitesOf returns what a file declares on the product's behalf. The names of a test, an
// example or a tool's settings are not those that the docs describe.
func sitesOf(x *index.Index, name string) []site {
	f := x.File(name)
	if f == nil || !source.Counts(f) || isAside(name) || showcaseFolder().MatchString(name) || toolSettings().MatchString(path.Base(name)) {
		return nil
	}
	var declared []declaration
	if f.Language.IsCode() {
		if x.Traits(f)&(index.Test|index.Vendored) != 0 {
			return nil
		}
		declared = declaredInCode(f.Language, f.Text())
	} else {
		declared = declaredInData(name, f.Peek())
	}
	sites := make([]site, len(declared))
	for i, d := range declared {
		sites[i] = site{d, f}
	}
	return sites
}

// without returns the sites whose name the others have less often.
func without(sites, others []site) []site {
	surplus := map[string]int{}
	for _, s := range sites {
		surplus[s.name]++
	}
	for _, s := range others {
		surplus[s.name]--
	}
	return slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return surplus[s.name] <= 0 })
}

// heir is the declaration that took a dropped one's place.
type heir struct {
	site
	sure bool // the code around it is the same too
}

// matchHeirs pairs declarations whose lines are the same but for the names that came and went.
func matchHeirs(dropped, added []site) map[string][]heir {
	const reach = 3 // lines
	masked := map[string]bool{}
	for _, s := range slices.Concat(dropped, added) {
		masked[s.name] = true
	}
	heirs := map[string][]heir{}
	taken := map[site]bool{}
	pass := func(sure bool, likeness func(site) string) {
		olds, news := groupBy(dropped, taken, likeness), groupBy(added, taken, likeness)
		for _, key := range slices.Sorted(maps.Keys(olds)) {
			if key == "" || len(olds[key]) != len(news[key]) || !sure && len(olds[key]) > 1 {
				continue
			}
			for i, old := range olds[key] {
				now := news[key][i]
				taken[old], taken[now] = true, true
				if now.name != old.name { // or else it only moved
					heirs[old.name] = append(heirs[old.name], heir{now, sure || sharesBody(old, now)})
				}
			}
		}
	}
	pass(true, func(s site) string { return s.name + outline(s, 0, 0, nil) })
	pass(true, func(s site) string { return outline(s, 0, reach, masked) })
	pass(true, func(s site) string {
		if s.sort < spelled && strings.Contains(s.file.Lines(s.line, s.line), "(") {
			return "" // a function with another body may be another function
		}
		return outline(s, -reach, 0, masked)
	})
	pass(false, func(s site) string { return s.file.Path + outline(s, 0, 0, masked) })
	return heirs
}

// sharesBody reports whether most of the words below two declarations are the same.
func sharesBody(a, b site) bool {
	const (
		reach  = 6 // lines
		fewest = 3 // words
	)
	below := func(s site) []string {
		return slices.Compact(slices.Sorted(source.Split(s.file.Lines(s.line+1, s.line+reach))))
	}
	first, second := below(a), below(b)
	common := slices.DeleteFunc(slices.Clone(first), func(word string) bool { return !slices.Contains(second, word) })
	opensBody := strings.HasSuffix(strings.TrimSpace(a.file.Lines(a.line, a.line)), "{") || a.file.Language == syntax.Python
	return opensBody && len(common) >= fewest && 5*len(common) >= 3*max(len(first), len(second))
}

func groupBy(sites []site, taken map[site]bool, key func(site) string) map[string][]site {
	groups := map[string][]site{}
	for _, s := range sites {
		if !taken[s] {
			k := key(s)
			groups[k] = append(groups[k], s)
		}
	}
	return groups
}

// outline returns the lines around a site without white space, and with the masked names blanked.
func outline(s site, from, to int, masked map[string]bool) string {
	const longest = 2000 // bytes; more is minified
	text := s.file.Lines(s.line+from, s.line+to)
	if len(text) > longest {
		return ""
	}
	var out strings.Builder
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && (source.IsWordByte(text[end]) || end > at && text[end] == '-' && s.sort >= spelled) {
			end++
		}
		switch word := text[at:end]; {
		case word == "":
			end++
			out.WriteString(strings.TrimSpace(text[at:end]))
		case word == s.name && masked != nil:
			out.WriteString("\x01")
		case masked[word]:
			out.WriteString("\x00")
		default:
			out.WriteString(word)
		}
		at = end
	}
	return out.String()
}
