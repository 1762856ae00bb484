package intern_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"audit/internal/intern"
)

func TestTableAgreesWithMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table intern.Table
	for _, size := range []int{5000, 3, 700} {
		if _, ok := table.Find("0"); ok || table.Len() > 0 {
			t.Fatal("an empty table has a word")
		}
		numbers := map[string]int{}
		var text strings.Builder
		for range 2 * size {
			word := strings.TrimPrefix(strconv.Itoa(random.IntN(size)), "1") // also the empty word
			want, known := numbers[word]
			if _, found := table.Find(word); found != known {
				t.Fatalf("Find(%q) says %t", word, found)
			}
			if !known {
				want, numbers[word] = len(numbers), len(numbers)
				text.WriteString(word + " ")
			}
			if got, added := table.Add(word); got != want || added == known || table.Word(got) != word {
				t.Fatalf("Add(%q) = %d, %t; want %d, %t", word, got, added, want, !known)
			}
		}
		if string(table.Text()) != text.String() || table.Len() != len(numbers) {
			t.Errorf("a table of %d words has the wrong text or length", len(numbers))
		}
		table.Reset(10)
	}
}
