package markdown

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// sample writes its backticks as apostrophes.
const sample = `---
title: "Guide"
---
Setext
======

See 'a.B' and [the
docs](x.md#y), [ref][r], [lost][nowhere] and 'm[1][2]'.

## Options {#my_opts_x}

| Name | Default |
|---|---|
| 'a\|b' | *1* |

<Tabs>
    '''JS {1}
    one()

    two()
    '''
</Tabs>

!!! note
    ~~~Python title="x"
    three()
    ~~~

- item <a name="here" href="y.md">
  '''
  '''
<!-- remark -->

[r]: z.md
[spare]: w.md
`

func TestParse(t *testing.T) {
	doc, err := Parse([]byte(strings.ReplaceAll(sample, "'", "`")))
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, b := range doc.Blocks {
		fmt.Fprintf(&got, "%d %d-%d %s%s %q %v %v\n", b.Kind, b.Line, b.EndLine, b.Lang, b.ID, b.Text, b.Spans, b.Rows)
	}
	fmt.Fprintln(&got, doc.Meta, doc.Links, doc.Anchors, doc.Comments)
	const want = `1 4-5  "Setext" [] []
0 7-8  "See 'a.B' and the\ndocs, ref, [lost][nowhere] and 'm[1][2]'." [{a.B 7 4 false} {m[1][2] 8 49 false}] []
1 10-10 my_opts_x "Options" [] []
3 12-14  "" [] [{12 [{Name []} {Default []}]} {14 [{'a|b' [{a|b 14 0 false}]} {1 []}]}]
4 16-16  "<Tabs>\n" [] []
2 17-21 js "one()\n\ntwo()\n" [] []
4 22-22  "</Tabs>\n" [] []
0 24-24  "!!! note" [] []
2 25-27 python "three()\n" [] []
0 29-29  "item " [] []
2 30-31  "" [] []
map[title:Guide] [{0 x.md#y 8 false} {4 nowhere 8 false} {3 y.md 29 false} {2 z.md 34 false} {2 w.md 35 true}] [here] [{ remark  32 32}]
`
	if text := strings.ReplaceAll(got.String(), "`", "'"); text != want {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, unit := range []string{">", "> ", "[", "- ", "*a ", "[a](", "1. "} {
		if _, err := Parse([]byte(strings.Repeat(unit, 100_000) + "x")); !errors.Is(err, ErrLimit) {
			t.Errorf("%q repeated: got %v, want ErrLimit", unit, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(strings.ReplaceAll(sample, "'", "`"))
	f.Fuzz(func(t *testing.T, text string) {
		doc, _ := Parse([]byte(text))
		last := strings.Count(text, "\n") + 1
		for _, b := range doc.Blocks {
			if b.Line < 1 || b.EndLine < b.Line || b.EndLine > last {
				t.Errorf("block on lines %d-%d of %d", b.Line, b.EndLine, last)
			}
			for _, s := range b.Spans {
				if !strings.HasPrefix(b.Text[s.Offset:], "`"+s.Text) {
					t.Errorf("span %q is not at %d in %q", s.Text, s.Offset, b.Text)
				}
			}
		}
	})
}
