package markdown

import (
	"errors"
	"strings"
	"testing"

	"audit/internal/document"
	"audit/internal/document/documenttest"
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

// directives holds what site generators add.
const directives = `---
aliases: [/old, /older]
---
## One {.wide #first}
## Two <!-- #second -->
##Tight

::: dock.Crane

See [lift][dock.Crane.lift], <code>a&lt;b</code>, @docs/a.md and [x]({{< relref "b.md#c" >}}).

=== "Before"

    '''py title="app.py"
    --8<-- "src/a.py:setup"
    '''

::: details Old way
<<< @/b.ts#main{2}

<!--@include: ./c.md{3,9}-->
:::

{{#include d.rs:2:14}} but not '{{#include e.rs}}'

<table><tr><td><code>size</code></td><td>1</td></tr></table>
<ApiTable of="crane" />

'''{currentmodule} dock
'''

(start)=
'''{note}
Call {meth}'~Crane.lift'.
'''

:::{toctree}
:hidden:
intro
:::

'''{eval-rst}
.. autofunction:: moor
'''
`

func TestParse(t *testing.T) {
	for name, text := range map[string]string{"sample": sample, "directives": directives} {
		documenttest.Golden(t, name, Parse, strings.ReplaceAll(text, "'", "`"))
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, unit := range []string{">", "> ", "[", "- ", "*a ", "[a](", "1. "} {
		if _, err := Parse([]byte(strings.Repeat(unit, 100_000) + "x")); !errors.Is(err, document.ErrLimit) {
			t.Errorf("%q repeated: got %v, want ErrLimit", unit, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	documenttest.Fuzz(f, Parse, strings.ReplaceAll(sample, "'", "`"), strings.ReplaceAll(directives, "'", "`"))
}
