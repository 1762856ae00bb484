package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRareAgreesWithRegexp(t *testing.T) {
	pieces := []string{"ask", "ASK", "a\u017f\u212a", "as", "env", "Env", "é", "É", " ", "\n", "_", "x", "(", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for expr, filters := range map[string]bool{
		`ask`: true, `(?i)\bask\b`: true, `(?m)^(env|as)+x?$`: true, `[Ee]nv_|\(as`: true, `(?:ask)?env`: true,
		`env|x`: false, `(?:env)*`: false, `(?i)éx`: false, `\w+`: false,
	} {
		rare, plain := Rare(expr)(), regexp.MustCompile(expr)
		if (rare.literals != nil) != filters {
			t.Errorf("%s needs %q", expr, rare.literals)
		}
		for range 2000 {
			text := ""
			for range random.IntN(5) {
				text += pieces[random.IntN(len(pieces))]
			}
			same := slices.Equal(rare.FindStringSubmatch(text), plain.FindStringSubmatch(text))
			same = same && rare.MatchLine(text) == slices.ContainsFunc(strings.Split(text, "\n"), plain.MatchString)
			if !same || rare.Match([]byte(text)) != plain.MatchString(text) {
				t.Fatalf("%s answers differently for %q", expr, text)
			}
		}
	}
}
