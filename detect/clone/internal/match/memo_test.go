package match

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"audit/detect/clone/internal/stmt"
	"audit/internal/syntax"
)

var testLimits = Limits{Tokens: 30, Lines: 4}

// sourceOf writes a function for each theme. Those of one theme are copies, but for a statement here and there.
func sourceOf(random *rand.Rand, themes ...int) *Source {
	shapes := []string{"x.a%d(y%s)", "y = z.b%d(x%s)", "defer z.c%d(x%s)", "go y.d%d(x%s)", "x, y = z.e%d(y%s)"}
	var text strings.Builder
	for _, theme := range themes {
		fmt.Fprintf(&text, "func f%d(x, y, z T) {\n", random.Int())
		body := rand.New(rand.NewPCG(uint64(theme), 0))
		for range 14 {
			statement := fmt.Sprintf(shapes[body.IntN(len(shapes))], body.IntN(1000), strings.Repeat(", z", body.IntN(6)))
			if random.IntN(15) > 0 {
				text.WriteString(statement + "\n")
			}
		}
		text.WriteString("}\n")
	}
	return NewSource(stmt.Cut(syntax.Go, []byte(text.String()), stmt.Options{WallTokens: testLimits.Tokens}), 0, testLimits)
}

func TestAgainEqualsFind(t *testing.T) {
	t.Parallel()
	const sources, themes, rounds = 60, 40, 100
	random := rand.New(rand.NewPCG(1, 2))
	anySource := func() *Source { return sourceOf(random, random.IntN(themes), random.IntN(themes)) }
	c := make(Corpus, sources)
	for i := range c {
		c[i] = anySource()
	}
	var last *Search
	regrown, regrouped, components := 0, 0, 0
	for round := range rounds {
		got, next, err := Again(t.Context(), last, c, testLimits)
		want, _ := Find(t.Context(), c, testLimits)
		if err != nil || len(want.Groups) == 0 || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("round %d: %d groups, want %d; %v", round, len(got.Groups), len(want.Groups), err)
		}
		regrown, regrouped, components = regrown+next.regrown, regrouped+next.regrouped, components+len(next.components)
		last, c = next, slices.Clone(c)
		for range 1 + random.IntN(2) {
			switch at := random.IntN(len(c)); random.IntN(10) {
			case 0:
				c = slices.Delete(c, at, at+1)
			case 1:
				c = slices.Insert(c, at, anySource())
			default:
				c[at] = anySource()
			}
		}
	}
	t.Logf("%d of %d sources were searched again, and %d of %d components", regrown, sources*rounds, regrouped, components)
	if 4*regrown > sources*rounds || 2*regrouped > components {
		t.Error("too little was reused")
	}
}
