package proof

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/app/pipeline"
	"audit/internal/lookup"
	"audit/internal/pattern"
	"audit/internal/rewrite"
	"audit/ledger"
)

// Audits are the findings before and after a turn that was to fix some of them.
type Audits struct {
	Targets       []ledger.Finding
	Before, After []ledger.Finding
	Index         *index.Index // of the tree after it
}

// Compare returns what is left of the targets, and what else is new or worse.
func (a Audits) Compare() (remaining, fresh []ledger.Finding) {
	fresh = slices.DeleteFunc(introduced(a.Before, a.After), func(f ledger.Finding) bool { return !f.Pending() })
	// Measured against a baseline that lacks them, the targets that remain look new.
	others := slices.DeleteFunc(slices.Clone(a.Before), func(f ledger.Finding) bool { return holds(a.Targets, f) })
	for _, f := range introduced(others, a.After) {
		silenced := f.Reason != ""
		isTarget := holds(a.Targets, f) || f.Pending() && !holds(fresh, f)
		if isTarget && (f.Actionable || silenced) {
			remaining = append(remaining, f)
		}
	}
	for _, target := range a.Targets {
		if !holds(remaining, target) && a.stillQuoted(target) {
			remaining = append(remaining, target)
		}
	}
	return remaining, slices.DeleteFunc(fresh, func(f ledger.Finding) bool { return holds(remaining, f) })
}

// Judged reports whether only a model could see the finding, so that rules cannot tell when it is fixed.
func Judged(f ledger.Finding) bool {
	return f.Ruling != nil && f.Seed != nil && f.Seed.Review != detect.Debatable
}

// stillQuoted reports whether all the text that a model's finding rests on is as it was.
func (a Audits) stillQuoted(f ledger.Finding) bool {
	if !Judged(f) || len(f.Ruling.Quotes) == 0 {
		return false
	}
	return !slices.ContainsFunc(f.Ruling.Quotes, func(q ledger.Quote) bool { return lookup.Quoted(a.Index, q.Path, q.Text) == 0 })
}

func holds(all []ledger.Finding, f ledger.Finding) bool {
	return slices.ContainsFunc(all, func(g ledger.Finding) bool { return g.ID == f.ID })
}

// introduced matches findings as the ledger does, so a moved or renamed one is not new.
func introduced(before, after []ledger.Finding) (added []ledger.Finding) {
	for _, family := range pipeline.FamilyNames() {
		added = append(added, ledger.Introduced(ungraded(before, family), ungraded(after, family))...)
	}
	return added
}

// ungraded returns a family's findings without the means to grade them, so that a growth within the tolerance is no objection.
func ungraded(all []ledger.Finding, family string) (kept []ledger.Finding) {
	for _, f := range all {
		if f.Family == family && f.Seed != nil {
			seed := *f.Seed
			seed.Case = nil
			f.Seed = &seed
			kept = append(kept, f)
		}
	}
	return kept
}

// A statement is true or false, whereas the findings of the other families come in degrees.
func isStatement(f ledger.Finding) bool { return strings.HasPrefix(f.Family, "doc-") }

// Improvement says how far a finding has shrunk, if what is left is a clearly smaller part of it.
// That may include new findings in its files, as when a long function is cut in two.
func Improvement(target ledger.Finding, left []ledger.Finding) (gain string, ok bool) {
	const mostLeft = 0.9 // of its score; less of a gain comes from any small edit
	if isStatement(target) || target.Seed == nil || len(left) == 0 {
		return "", false
	}
	worst := left[0]
	for _, f := range left {
		nearby := slices.ContainsFunc(target.Locations, func(at detect.Location) bool { return at.Path == f.Locations[0].Path })
		if f.Family != target.Family || !nearby || !f.Pending() {
			return "", false
		}
		if f.Seed.Score > worst.Seed.Score {
			worst = f
		}
	}
	if float64(worst.Seed.Score) > mostLeft*float64(target.Seed.Score) {
		return "", false
	}
	var gains []string
	for _, name := range slices.Sorted(maps.Keys(target.Metrics)) {
		if was, now := target.Metrics[name], worst.Metrics[name]; now < was {
			gains = append(gains, fmt.Sprintf("%s from %d to %d", name, was, now))
		}
	}
	return strings.Join(gains, ", "), len(gains) > 0
}

// Erased reports whether an edit removed or hid the text that a finding is about, and did not correct it.
func Erased(target ledger.Finding, path, before, after string) bool {
	if !isStatement(target) {
		return false
	}
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	shift := 0 // from old line numbers to new ones
	for _, h := range rewrite.Diff(before, after) {
		start := h.Start - shift
		shift += h.Added - h.Removed
		removed, added := span(oldLines, start, h.Removed), span(newLines, h.Start, h.Added)
		for _, at := range target.Locations {
			overlaps := h.Removed > 0 && start <= at.EndLine && at.StartLine < start+h.Removed
			switch {
			case at.Path != path:
			case overlaps && guts(removed, added) && !dropsEntry(target, removed) && !moved(removed, before, after):
				return true
			case start <= at.StartLine && hides(removed, added) && strings.Contains(after, strings.Join(span(oldLines, at.StartLine, 1), "")):
				return true
			}
		}
	}
	return false
}

func span(lines []string, first, n int) []string {
	from := min(max(first-1, 0), len(lines))
	return slices.DeleteFunc(slices.Clone(lines[from:min(from+n, len(lines))]), func(line string) bool { return strings.TrimSpace(line) == "" })
}

// guts reports whether little or nothing took the place of some lines.
func guts(removed, added []string) bool {
	const share = 3 // a correction keeps at least a third of the words
	words := func(lines []string) int { return len(strings.Fields(strings.Join(lines, " "))) }
	return len(added) < len(removed) && share*words(added) < words(removed)
}

// moved reports whether the lines stand as often as they did, and so only elsewhere.
func moved(removed []string, before, after string) bool {
	text := strings.Join(removed, "\n")
	return strings.Contains(after, text) && strings.Count(after, text) >= strings.Count(before, text)
}

var (
	entry         = pattern.Lazy(`^\W*(?:[-*+|]|@param|:param)`)
	advisesToDrop = pattern.Lazy(`(?i)\b(?:remove|drop|delete)\b`)
	fence         = pattern.Lazy("^\\s*(?:```|~~~|\\.\\. code|\\[source)")
)

// dropsEntry reports whether one row of a list or table went, as the finding itself proposes.
func dropsEntry(target ledger.Finding, removed []string) bool {
	return len(removed) == 1 && entry().MatchString(removed[0]) && advisesToDrop().MatchString(target.Proposal)
}

// hides reports whether an edit opens a comment, or only changes the language of an example.
func hides(removed, added []string) bool {
	opensComment := slices.ContainsFunc(added, func(line string) bool { return strings.Count(line, "<!--") > strings.Count(line, "-->") })
	return opensComment || len(removed) == 1 && len(added) == 1 && fence().MatchString(removed[0]) && fence().MatchString(added[0])
}

// DisputeMark is how the model is asked to start an answer that disputes a finding.
const DisputeMark = "The finding is wrong:"

var (
	disputes = pattern.Lazy(`(?i)\b(?:finding|this|it|audit|report)(?: \S+)? (?:is|looks|seems) (?:\w+ )?` +
		`(?:wrong|mistaken|incorrect|spurious)\b|false (?:positive|alarm)|` +
		`\b(?:intentional|deliberate)(?:ly)?\b|on purpose|by design|no (?:change|fix) is needed|nothing to fix`)
	// An answer that claims the work, or gives it up, says nothing against the finding.
	reportsWork = pattern.Lazy(`(?i)\b(?:fixed|done|updated|corrected|resolved|changed|refactored|unable|sorry|I (?:could not|couldn't|cannot|can't))\b`)
)

// Dispute returns the model's reason for leaving a finding as it is. An answer that does not
// say so outright counts only if the model insists on it after it was sent back.
func Dispute(answer string, insists bool) (reason string, ok bool) {
	const fewestWords, mostBytes = 5, 500
	words := strings.Fields(answer)
	implied := insists && !reportsWork().MatchString(answer)
	if len(words) < fewestWords || !implied && !disputes().MatchString(answer) {
		return "", false
	}
	reason = strings.TrimSpace(strings.TrimPrefix(strings.Join(words, " "), DisputeMark))
	if len(reason) > mostBytes {
		reason = strings.ToValidUTF8(reason[:mostBytes], "") + "…"
	}
	return reason, true
}
