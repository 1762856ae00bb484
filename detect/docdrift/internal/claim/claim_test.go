package claim

import (
	"strings"
	"testing"
)

func TestStatedDefaults(t *testing.T) {
	for _, c := range []struct {
		text, actual string
		wrong        bool
	}{
		{"Defaults to 30 seconds.", "30s", false},
		{"Defaults to 30 seconds.", "10s", true},
		{"Defaults to 30 seconds.", "30000", false},
		{"Defaults to ´30´ seconds.", "30m", true},
		{"(default: 1h30m)", "90m", false},
		{"(Default 100)", "20", true},
		{"(Defaults 10)", "10", false},
		{"The default is 4 MB.", "4194304", false},
		{"The default is 4 MB.", "8388608", true},
		{"default 1,000", "1000", false},
		{"The default timeout is 5s.", "6s", true},
		{"The default value of ´Retries´ is ´3´.", "5", true},
		{"It is ´true´ by default.", "false", true},
		{"Default: ´info´", "warn", true},
		{"Default: ´INFO´", "info", false},
		{"Default: ´LevelInfo´", "warn", false},
		{`Default: "./out/"`, "out", false},
		{"Default: 127.0.0.1", "0.0.0.0", false},
		{"Default: 50%", "0.5", false},
		{"Default: 0644", "420", false},
		{"Defaults to 8 on Linux.", "4", false},
		{"Defaults to 2 * ´cores´.", "4", false},
		{"Default 1, or default 2.", "4", false},
		{"The default ´Client´ retries.", "x", false},
		{"Defaults to 8.", "0", false},
	} {
		stated, ok := Default(strings.ReplaceAll(c.text, "´", "`"))
		if got := ok && stated.Contradicts(Literal(c.actual)); got != c.wrong {
			t.Errorf("%q against %s: read %+v, contradiction %v", c.text, c.actual, stated, got)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"DialContext", "Close", "KeyLookup", "aiter_bytes", "Get", "Set"}
	for _, c := range []struct {
		name, meant string
		likeness    Likeness
	}{
		{"KeyLookUp", "KeyLookup", Typo},
		{"Clsoe", "Close", Typo},
		{"Dial", "DialContext", Related},
		{"aiter_content", "aiter_bytes", Related},
		{"Let", "Get", Related}, // Set is as close
		{"Clone", "Close", Typo},
		{"Got", "Get", Related}, // another word
		{"KeyHookup", "KeyLookup", Related},
		{"Shutdown", "", Unlike},
	} {
		if meant, likeness := Nearest(c.name, names); meant != c.meant || likeness != c.likeness {
			t.Errorf("Nearest(%q) = %q, %d; want %q, %d", c.name, meant, likeness, c.meant, c.likeness)
		}
	}
}

func FuzzDefault(f *testing.F) {
	f.Add("Defaults to `30` seconds (default: 4MiB), it is 'x' by default", "1m")
	f.Fuzz(func(t *testing.T, text, actual string) {
		if stated, ok := Default(text); ok && stated.Offset >= len(text) {
			t.Errorf("offset %d in %q", stated.Offset, text)
		} else {
			stated.Contradicts(Literal(actual))
		}
		if meant, likeness := Nearest(text, []string{actual}); (meant == "") != (likeness == Unlike) {
			t.Errorf("Nearest(%q) = %q, %d", text, meant, likeness)
		}
	})
}
