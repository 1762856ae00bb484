package asciidoc

import (
	"errors"
	"strings"
	"testing"

	"audit/internal/document"
	"audit/internal/document/documenttest"
)

// sample writes its backticks as apostrophes.
const sample = `= Guide
:imagesdir: img

[[setup]]
== Set up

Use 'a.b()', '+{c}+', *so* and _so_, <<setup>>, <<other.adoc#x,there>>,
xref:api.adoc#lift[lift], link:a.txt['A'] and https://example.com['B'].

// a remark
.Main.java
[source,java]
[subs="verbatim"]
----
crane.lift(); // <1>
include::Main.java[tag=lift]
----
<1> Lifts.

* one
** inner
+
more

'size':: How big.

[WARNING]
====
Mind the gap.
====

[#options,cols="1,2"]
|===
|Name
|Default

|'a' a|1
or so
2+|both
|===

include::part.adoc[lines=1..9]
image::crane.png[]
`

func TestParse(t *testing.T) {
	documenttest.Golden(t, "sample", Parse, strings.ReplaceAll(sample, "'", "`"))
}

func TestDeepNestingIsRefused(t *testing.T) {
	var text strings.Builder
	for depth := range 2 * document.MaxDepth {
		text.WriteString("====" + strings.Repeat("=", depth) + "\n")
	}
	if _, err := Parse([]byte(text.String())); !errors.Is(err, document.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}

func FuzzParse(f *testing.F) {
	documenttest.Fuzz(f, Parse, strings.Split(strings.ReplaceAll(sample, "'", "`"), "\n\n")...)
}
