package links

import (
	"bytes"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
)

const (
	// minLikeness is the share of lines that a moved file keeps, as in git.
	minLikeness = 0.5
	// maxComparisons bounds the search among files that were both renamed and edited.
	maxComparisons = 250_000
)

// moves are what a change did to the paths of files and folders.
type moves struct {
	before, after *index.Index
	removed       []string          // files and folders
	to            map[string]string // by the old path
	from          map[string]string // by the new path of a file
}

func movesOf(repo *claim.Repository) *moves {
	return claim.Shared(repo, func(repo *claim.Repository) *moves {
		m := &moves{before: repo.Change.Before, after: repo.Index, to: map[string]string{}, from: map[string]string{}}
		var gone, added []*index.File
		for _, name := range repo.Change.Paths {
			switch old, now := m.before.File(name), m.after.File(name); {
			case now == nil && old != nil:
				gone = append(gone, old)
			case old == nil && now != nil:
				added = append(added, now)
			}
		}
		if len(gone) > 0 && len(added) > 0 {
			m.pairEqual(gone, added)
			m.pairAlike(gone, added)
		}
		m.noteRemoved(gone)
		return m
	})
}

func (m *moves) pair(old, now string) { m.to[old], m.from[now] = now, old }

// pairEqual pairs the files whose content did not change.
func (m *moves) pairEqual(gone, added []*index.File) {
	byContent := map[[sha256.Size]byte][]string{}
	for _, f := range added {
		if sum, _ := digest(f); !f.Opaque() {
			byContent[sum] = append(byContent[sum], f.Path)
		}
	}
	for _, f := range gone {
		sum, isEmpty := digest(f)
		var best []string
		for _, name := range byContent[sum] {
			switch {
			case isEmpty && path.Base(name) != path.Base(f.Path): // all empty files are alike
			case len(best) == 0 || closeness(name, f.Path) > closeness(best[0], f.Path):
				best = []string{name}
			case closeness(name, f.Path) == closeness(best[0], f.Path):
				best = append(best, name)
			}
		}
		if len(best) == 1 {
			m.pair(f.Path, best[0])
		}
	}
}

func digest(f *index.File) (sum [sha256.Size]byte, isEmpty bool) {
	content := f.Peek()
	if content == nil && !f.Opaque() {
		content, _ = f.Raw() // an unreadable file counts as empty
	}
	return sha256.Sum256(content), len(content) == 0
}

// pairAlike pairs each file that is left with the one new file that has most of its lines.
func (m *moves) pairAlike(gone, added []*index.File) {
	gone = slices.DeleteFunc(slices.Clone(gone), func(f *index.File) bool { return m.to[f.Path] != "" })
	added = slices.DeleteFunc(slices.Clone(added), func(f *index.File) bool { return m.from[f.Path] != "" })
	onlyNamesakes := len(gone)*len(added) > maxComparisons
	lines := make([]map[string]bool, len(added))
	for _, f := range gone {
		old := linesOf(f)
		best, bestScore := "", 0.0
		for i, other := range added {
			if onlyNamesakes && path.Base(other.Path) != path.Base(f.Path) {
				continue
			}
			if lines[i] == nil {
				lines[i] = linesOf(other)
			}
			score := likeness(old, lines[i])
			if score < minLikeness {
				continue
			}
			// Among near copies, the path decides.
			score += float64(closeness(other.Path, f.Path)) / 10
			if score > bestScore {
				best, bestScore = other.Path, score
			} else if score == bestScore {
				best = ""
			}
		}
		if best != "" {
			m.pair(f.Path, best)
		}
	}
}

func linesOf(f *index.File) map[string]bool {
	lines := map[string]bool{}
	for line := range bytes.Lines(f.Peek()) {
		if line = bytes.TrimSpace(line); len(line) > len("});") { // shorter ones stand in every file
			lines[string(line)] = true
		}
	}
	return lines
}

// likeness returns the share of the larger set that is common to both.
func likeness(a, b map[string]bool) float64 {
	common := 0
	for line := range a {
		if b[line] {
			common++
		}
	}
	return float64(common) / float64(max(len(a), len(b), 1))
}

// noteRemoved lists what is gone, and pairs a folder with the one to which most of its files went.
func (m *moves) noteRemoved(gone []*index.File) {
	seen := map[string]bool{}
	for _, f := range gone {
		if !m.after.IsDir(f.Path) {
			m.removed = append(m.removed, f.Path)
		}
		for dir := path.Dir(f.Path); !m.after.IsDir(dir) && m.after.File(dir) == nil && !seen[dir]; dir = path.Dir(dir) {
			seen[dir], m.removed = true, append(m.removed, dir)
			m.pairFolder(dir)
		}
	}
}

func (m *moves) pairFolder(dir string) {
	files, votes := m.before.Under(dir), map[string]int{}
	for _, f := range files {
		// A file may be renamed as its folder moves, so only its depth counts.
		home := m.to[f.Path]
		if home == "" {
			continue
		}
		for range strings.Count(f.Path[len(dir):], "/") {
			home = path.Dir(home)
		}
		votes[home]++
		if 2*votes[home] > len(files) && home != "." {
			m.to[dir] = home
		}
	}
}

// now returns where a file or folder of the base is after the change, or "" if it is gone.
func (m *moves) now(name string) string {
	if m.after.File(name) != nil || m.after.IsDir(name) {
		return name
	}
	return m.to[name]
}

// earlier returns what the file was in the base, or nil if it is new.
func (m *moves) earlier(f *index.File) *index.File {
	if old := m.before.File(f.Path); old != nil {
		return old
	}
	return m.before.File(m.from[f.Path])
}
