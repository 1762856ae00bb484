package comment

import (
	"reflect"
	"slices"
	"testing"

	"audit/internal/document"
	"audit/internal/document/documenttest"
	"audit/internal/syntax"
)

// samples each have one comment that makes a claim.
var samples = []struct {
	lang    syntax.Language
	source  string
	owner   string
	private bool
}{
	{syntax.Go, "package p\n// Do uses [T.Gone].\nfunc (t *T[K]) Do() {\n\t// [Not] this\n\tx()\n}", "T.Do", false},
	{syntax.Go, "package p\ntype t struct {\n\t// A is like [B].\n\tA int\n}", "t.A", true},
	{syntax.Python, "class A:\n    def _b(self):\n        r'''Use :meth:`c`.'''\n", "A._b", true},
	{syntax.Python, "def a():\n    pass\nasync def b(c):\n    '''Do.\n\n    Args:\n        c: It.\n    '''\n", "b", false},
	{syntax.TypeScript, "export interface A {\n  /** @param b it */\n  c?: <T>(b: T) => void\n}", "A.c", false},
	{syntax.JavaScript, "/** See {@link b}.\n * @example\n * a()\n */\nconst a = () => 1", "a", true},
	{syntax.Java, "public class A {\n  /** <pre>\n   * &#64;B c;\n   * </pre> */\n  @D(e = 1) int f;\n}", "A.f", true},
	{syntax.Rust, "impl<T> Tr for A<T> {\n    /// See [`b`](c::d).\n    #[inline]\n    fn e() {}\n}", "A.e", false},
}

func TestOwners(t *testing.T) {
	for _, s := range samples {
		parts := Read(s.lang, []byte(s.source)).Document.Parts
		for i := range parts {
			parts[i].Line, parts[i].EndLine = 0, 0
		}
		if want := []document.Part{{Name: s.owner, Private: s.private}}; !reflect.DeepEqual(parts, want) {
			t.Errorf("%s\ngot %v, want %v", s.source, parts, want)
		}
	}
}

func TestParametersOfAClass(t *testing.T) {
	const source = `class A:
    """Do.

    :param size: Its size.
    @param {int} other Possible values: 16
    """
    def __init__(self, size): ...
    class B:
        def __init__(self, inner): ...
`
	entries := Read(syntax.Python, []byte(source)).Entries
	if len(entries) != 1 || !slices.Contains(entries[0].Owner.Params, "size") || len(entries[0].Params) != 1 {
		t.Errorf("got %+v, want size alone, and declared", entries)
	}
}

func TestLinkToAVersionedPackage(t *testing.T) {
	const source = "package p\nimport \"encoding/json/v2\"\n\n// F is like [json.Marshal].\nfunc F() {}\n"
	if refs := Read(syntax.Go, []byte(source)).Document.References; len(refs) != 1 || refs[0].Module != "encoding/json/v2" {
		t.Errorf("got %+v", refs)
	}
}

func FuzzRead(f *testing.F) {
	// The first byte chooses the language.
	var seeds []string
	for i, s := range samples {
		seeds = append(seeds, string(rune(i))+s.source)
	}
	documenttest.Fuzz(f, func(text []byte) (document.Document, error) {
		if len(text) == 0 {
			return document.Document{}, nil
		}
		return Read(samples[int(text[0])%len(samples)].lang, text[1:]).Document, nil
	}, seeds...)
}
