package evaluate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/llm"
	"audit/internal/lookup"
	"audit/internal/parallel"
	"audit/internal/secret"
	"audit/ledger"
)

// answer is a model's reply, as the prompt describes it.
type answer struct {
	Rationale  string          `json:"rationale"`
	NeedsMore  bool            `json:"needsMore"`
	Category   string          `json:"category"`
	Actionable *bool           `json:"actionable"`
	Severity   detect.Severity `json:"severity"`
	Summary    string          `json:"summary"`
	Proposal   string          `json:"proposal"`
	Quotes     []ledger.Quote  `json:"quotes"`
	More       []answer        `json:"more"` // further faults of a passage
}

// Bounds on what is stored of an answer.
const (
	maxQuotes     = 5
	maxQuoteRunes = 400
	maxLineRunes  = 600
)

var errNeedsMore = errors.New("it asks for more, and there is no more to be had")

// verdict is a valid answer.
type verdict struct {
	ruling *ledger.Ruling // on the seed
	faults []fault        // of a passage
}

// read checks a reply against the schema and the files. Its errors are worded for both the model and the user.
func (j *Judge) read(t *task, reply string) (verdict, error) {
	var a answer
	if err := json.Unmarshal([]byte(llm.Object(secret.Redact(reply, j.Key))), &a); err != nil {
		return verdict{}, errors.New("it is not a JSON object of the required shape")
	}
	if err := a.check(t.prompt); err != nil {
		return verdict{}, err
	}
	if t.isPassage() {
		return j.readPassage(t, a)
	}
	for i, quote := range a.Quotes {
		path, found := t.source(j.Index, quote)
		if !found {
			return verdict{}, errInvented(quote)
		}
		a.Quotes[i] = ledger.Quote{Path: path, Text: fmt.Sprintf("%.*s", maxQuoteRunes, strings.TrimSpace(quote.Text))}
	}
	return verdict{ruling: j.rulingOf(t, a)}, nil
}

func errInvented(quote ledger.Quote) error {
	return fmt.Errorf("it quotes %.80q, which is not in %.80s", quote.Text, quote.Path)
}

func (j *Judge) rulingOf(t *task, a answer) *ledger.Ruling {
	line := func(text string) string {
		return fmt.Sprintf("%.*s", maxLineRunes, strings.Join(strings.Fields(text), " "))
	}
	return &ledger.Ruling{
		Hash: t.hash(), Model: j.Name, Prompt: t.prompt.version,
		Category: a.Category, Actionable: *a.Actionable, Severity: a.Severity,
		Summary: line(a.Summary), Rationale: line(a.Rationale), Proposal: line(a.Proposal),
		Quotes: a.Quotes[:min(len(a.Quotes), maxQuotes)],
	}
}

func (a *answer) check(p *prompt) error {
	canAct, known := p.actionable[a.Category]
	switch {
	case a.NeedsMore:
		return errNeedsMore
	case !known:
		return fmt.Errorf("its category is not one of %s", strings.Join(p.categories, ", "))
	case a.Actionable == nil || strings.TrimSpace(a.Summary) == "":
		return errors.New("it lacks actionable or summary")
	case a.Severity.Rank() == 0:
		return errors.New("its severity is not low, medium or high")
	case *a.Actionable && !canAct:
		return fmt.Errorf("it is actionable, which the category %s never is", a.Category)
	case *a.Actionable && (len(a.Quotes) == 0 || strings.TrimSpace(a.Proposal) == ""):
		return errors.New("it is actionable but lacks quotes or a proposal")
	}
	return nil
}

// matchesInPage also finds a quote that was copied as it renders, without its backticks.
func matchesInPage(page, quote string) []lookup.Match {
	if matches := lookup.Matches(page, quote); len(matches) > 0 {
		return matches
	}
	blank := strings.NewReplacer("`", " ") // which keeps the offsets
	return lookup.Matches(blank.Replace(page), blank.Replace(quote))
}

// source returns the file that a quote is really from. An exhibit counts as its
// file, since it may show a signature on one line or a comment without its markers.
func (t *task) source(x *index.Index, quote ledger.Quote) (path string, found bool) {
	if lookup.Quoted(x, quote.Path, quote.Text) > 0 {
		return quote.Path, true
	}
	i := slices.IndexFunc(t.brief.Exhibits, func(e detect.Exhibit) bool {
		return e.At.Path != "" && !secret.IsFile(e.At.Path) && len(matchesInPage(e.Text, quote.Text)) > 0
	})
	if i < 0 {
		return "", false
	}
	return t.brief.Exhibits[i].At.Path, true
}

// Recall applies the stored rulings that still fit their seeds, and drops the
// others. It returns how many actionable findings now await a fresh one.
// The faults that were found in passages are for [RecallFaults].
func Recall(ctx context.Context, x *index.Index, findings []ledger.Finding) (stale int, err error) {
	var lapsed atomic.Int64
	err = parallel.Range(ctx, len(findings), func(i int) {
		f := &findings[i]
		if passage, ok := f.Seed.Case.(detect.Passage); ok {
			recallPassage(x, f, passage)
			return
		}
		if f.Ruling == nil {
			return
		}
		// If the hash cannot be had, the finding stays unjudged or with the rules.
		_ = isolate(func() {
			if f.Seed.Review != detect.Proved && f.Seed.Case.Brief().Hash == f.Ruling.Hash {
				apply(x, f)
				return
			}
			if f.Ruling = nil; f.Seed.Review == detect.ModelOnly && f.Status == ledger.Open {
				lapsed.Add(1)
			}
		})
	})
	return int(lapsed.Load()), err
}

// apply puts a finding's ruling in the place of the rules' verdict, whose
// measurements and drawing it keeps.
func apply(x *index.Index, f *ledger.Finding) {
	r := f.Ruling
	if r.Overruled && f.JudgedBy != "" {
		f.Actionable = true
		return
	}
	f.JudgedBy = "model"
	f.Category, f.Actionable, f.Severity = r.Category, r.Actionable || r.Overruled, r.Severity
	f.Summary, f.Rationale, f.Proposal = r.Summary, r.Rationale, r.Proposal
	for _, quote := range r.Quotes {
		place := quote.Path
		if line := lookup.Quoted(x, quote.Path, quote.Text); line > 0 {
			at := detect.Location{Path: quote.Path, StartLine: line, EndLine: line}
			place, f.Related = at.String(), append(f.Related, at)
		}
		f.Evidence = append(f.Evidence, place+" says: "+strings.Join(strings.Fields(quote.Text), " "))
	}
}
