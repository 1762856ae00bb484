package literal_test

import (
	"fmt"
	"testing"

	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
)

func TestOf(t *testing.T) {
	constants := map[string]string{"KB": "1 << 10", "LOOP": "LOOP + LOOP"}
	for _, test := range []struct {
		language   syntax.Language
		expr, want string
	}{
		{syntax.Go, "1<<2 + 1", "5"},
		{syntax.Python, "1<<2 + 1", "8"},
		{syntax.Go, "7 / 2", "3"},
		{syntax.JavaScript, "7 / 2", "3.5"},
		{syntax.Go, "time.Minute / 4", "15s"},
		{syntax.Go, "64 >> 2 * -1", "-16"},
		{syntax.Python, "timedelta(minutes=1, seconds=30)", "90s"},
		{syntax.Python, "Field(default='a' 'b', gt=1)", "ab"},
		{syntax.Python, "f'{x}'", "unknown"},
		{syntax.Python, "1 if a else 2", "unknown"},
		{syntax.TypeScript, "(4 * KB) as const", "4096"},
		{syntax.TypeScript, "`a${b}`", "unknown"},
		{syntax.TypeScript, "/a/", "unknown"},
		{syntax.Rust, `Some("a".to_string())`, "a"},
		{syntax.Rust, "0xff_u32 + 1e3", "1255"},
		{syntax.Java, "Duration.ofMillis(1_500L)", "1.5s"},
		{syntax.Java, "LOOP", "unknown"},
		{syntax.Java, "1 / 0", "unknown"},
	} {
		v, ok := literal.Of(test.language, test.expr, func(name string) string { return constants[name] })
		got := map[lang.ValueKind]string{lang.Number: fmt.Sprint(v.Number), lang.Duration: fmt.Sprint(v.Number, "s"), lang.String: v.Text}[v.Kind]
		if !ok {
			got = "unknown"
		}
		if got != test.want {
			t.Errorf("%s: %s is %s, want %s", test.language, test.expr, got, test.want)
		}
	}
}
