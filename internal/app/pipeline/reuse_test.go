package pipeline

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"audit/internal/config"
	"audit/internal/trace"
	"audit/report"
)

const shop = `
-- pyproject.toml --
[project]
name = "shop"
-- shop/__init__.py --
-- shop/cart.py --
"""The cart."""

from shop.base import Priced


class Basket(Priced):
    def add_item(self, sku):
        return sku
-- shop/base.py --
"""What has a price."""

RATE = 20


class Priced:
    def total_price(self):
        return 0


def apply_tax(amount, rate=RATE):
    return amount * rate
-- shop/mail.py --
"""Letters."""


def send_receipt(address):
    return address
-- cart.md --
# Cart

Ask ´Basket.total_price()´ for the sum.
-- index.md --
# Contents

See [receipts](mail.md#receipts).
-- mail.md --
# Mail

## Receipts

Call ´shop.mail.send_receipt()´.
-- tax.md --
# Tax

Call ´shop.base.apply_tax()´.
-- refunds.md --
# Refunds

Call ´shop.mail.issue_refund()´.
`

// TestOnlyAffectedPagesAreJudged makes one edit after another, each of which must cost just the pages that depend on it.
func TestOnlyAffectedPagesAreJudged(t *testing.T) {
	t.Setenv("AUDIT_CACHE_DIR", t.TempDir())
	p := newProject(t, txtar.Parse([]byte(strings.ReplaceAll(shop, "´", "`"))).Files)
	p.agree(Request{})
	for _, edit := range []struct{ what, file, old, new, want string }{
		{"a body", "shop/mail.py", "return address", "return  address", ""},
		{"a sentence", "tax.md", "Call", "Then call", "tax.md"},
		{"a heading that a link names", "mail.md", "## Receipts", "## Bills", "index.md mail.md"},
		{"a new private function", "shop/base.py", "def apply_tax", "def _round(x):\n    return x\n\n\ndef apply_tax", ""},
		{"a constant behind a default", "shop/base.py", "RATE = 20", "RATE = 21", "tax.md"},
		{"a name that a page awaits", "shop/mail.py", "def send", "def issue_refund():\n    pass\n\n\ndef send", "refunds.md"},
		{"a renamed function", "shop/mail.py", "send_receipt", "post_slip", "mail.md"},
		{"an inherited method", "shop/base.py", "total_price", "grand_sum", "cart.md mail.md"}, // that one's proof lists members
	} {
		p.replace(edit.file, strings.Replace(p.texts[edit.file], edit.old, edit.new, 1))
		for _, req := range []Request{{Since: "HEAD"}, {}} {
			p.agree(req)
			for _, way := range []string{"cache", "session"} {
				// In a change, the last pages that were judged are those of the tree after it.
				if got := p.judged[way]; strings.Join(got.paths, " ") != edit.want {
					t.Errorf("%s, since %q: the %s judged %v for %s, want [%s]", edit.what, req.Since, way, got.paths, got.cause, edit.want)
				}
			}
		}
		p.commit()
	}
}

// judgement is what the trace of a run says of the last pages that it judged.
type judgement struct {
	count int
	paths []string // the first few
	cause string
}

// traced keeps the judgement of a run under the name of its way.
func (p *project) traced(way string, run func(context.Context) (*report.Report, error)) (*report.Report, error) {
	var spans []span
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var batch struct {
			ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
		}
		if err := json.NewDecoder(r.Body).Decode(&batch); err != nil {
			p.Error(err)
			return
		}
		spans = append(spans, batch.ResourceSpans[0].ScopeSpans[0].Spans...)
	}))
	env := new(config.Env).With(map[string]string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.URL})
	ctx, end, err := trace.Open(p.Context(), env, "test", "")
	p.check(err)
	r, err := run(ctx)
	p.check(end(nil))
	collector.Close()

	var j judgement
	for _, s := range spans {
		switch s.Name {
		case "judge pages":
			j.count, _ = strconv.Atoi(s.value("audit.pages"))
			j.paths = strings.Fields(s.value("audit.paths"))
		case "recall pages", "compare pages":
			j.cause = s.value("audit.altered")
		}
	}
	p.judged[way] = j
	return r, err
}

type span struct {
	Name       string
	Attributes []attribute
}

type attribute struct {
	Key   string
	Value struct{ StringValue, IntValue string }
}

func (s span) value(key string) string {
	value := s.Attributes[slices.IndexFunc(s.Attributes, func(a attribute) bool { return a.Key == key })].Value
	return value.StringValue + value.IntValue
}
