package webview

import (
	"regexp"
	"strings"
	"testing"

	"audit/agent/internal/core/host"
	"audit/internal/secret"
)

const key = "a-key-of-no-common-shape"

func newView() *View {
	return New(Options{Redact: func(text string) string { return secret.Redact(text, key) }, Session: func() string { return "one" }})
}

func TestDraftHoldsNoPartOfAKey(t *testing.T) {
	v := newView()
	var now live
	for _, letter := range "It is " + key + ", 好" {
		v.Show(host.Event{Kind: host.Delta, Text: string(letter)})
		if _, now, _ = v.since(0); strings.Contains(now.Draft, "a-") {
			t.Fatalf("the draft is %q", now.Draft)
		}
	}
	if now.Draft != "It is [redacted], 好" {
		t.Errorf("the draft is %q", now.Draft)
	}
}

func TestQuestionHidesNoWordOfACommand(t *testing.T) {
	const command = "echo -----BEGIN RSA PRIVATE KEY-----\nrm notes"
	if got := newView().question(host.Question{Command: command + "\r" + key}).Command; got != command+`\r[redacted]` {
		t.Errorf("the user is shown %q", got)
	}
}

func TestDeepMarkdownIsShownAsWritten(t *testing.T) {
	source := strings.Repeat("> ", 100) + "bottom"
	if nodes := markdown(source); len(nodes) != 1 || nodes[0].Text != source {
		t.Errorf("got %+v", nodes)
	}
}

func FuzzMarkdownMakesOnlyInertElements(f *testing.F) {
	f.Add("# a\n\n<script>\nb</script>\n\n1. [c](d) ![e](f) <g> ***h***\n\n```go\nif \"i\n```\n\n|j|\n|-|\n|<http://k>|")
	inert := regexp.MustCompile(`^(|p|pre|code|span|em|strong|s|h[2-4]|hr|[ou]l|li|blockquote|table|t[rd])$`)
	f.Fuzz(func(t *testing.T, source string) {
		for nodes := markdown(source); len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
			if !inert.MatchString(nodes[0].Tag) {
				t.Fatalf("%q makes a %s", source, nodes[0].Tag)
			}
		}
	})
}
