package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/config"
)

const (
	maxHits   = 10
	searchURL = "WEB_SEARCH_BASE_URL"
)

type hit struct{ title, url, snippet string }

// backend answers queries at one address.
type backend struct {
	url    *url.URL
	search func(ctx context.Context, query string) ([]hit, error)
}

// Search is web_search.
func Search(a *plug.Site) tool.Tool {
	type args struct {
		Query string `json:"query"`
	}
	return tool.Reader("web_search", "Search the web.", func(_ context.Context, args args) (tool.Action, error) {
		if strings.TrimSpace(args.Query) == "" {
			return tool.Action{}, errors.New("the query is empty")
		}
		b, err := backendOf(a)
		if err != nil {
			return tool.Action{}, err
		}
		return tool.Action{Title: args.Query, Hosts: []string{Host(b.url)}, Run: tool.Text(func(ctx context.Context) (string, error) {
			hits, err := b.search(ctx, args.Query)
			if err != nil {
				return "", err
			}
			return list(hits), nil
		})}, nil
	})
}

func backendOf(a *plug.Site) (backend, error) {
	n, err := NewNetwork(a.Env)
	if err != nil {
		return backend{}, err
	}
	const name = "WEB_SEARCH_PROVIDER"
	switch strings.ToLower(a.Env.Get(name)) {
	case "", "bing":
		return n.resultsPage(a)
	case "searxng":
		return n.searxng(a)
	case "llm":
		return n.model(a)
	}
	return backend{}, fmt.Errorf("%s in %s is %q; use bing, searxng or llm", name, a.Env.Source(name), a.Env.Get(name))
}

// service returns the address of a backend. One that the user, and not the
// repository, has chosen may be internal.
func (n *Network) service(env *config.Env, name, fallback string) (*url.URL, error) {
	u, err := Parse(cmp.Or(env.Get(name), fallback))
	if err != nil {
		return nil, fmt.Errorf("%s in %s is not an http or https URL", name, env.Source(name))
	}
	if _, layer := env.Lookup(name); layer != config.Workspace && layer != config.Unset {
		n.Allow(u)
	}
	return u, nil
}

func list(hits []hit) string {
	var rows, seen []string
	for _, h := range hits {
		if len(rows) < maxHits && !slices.Contains(seen, h.url) {
			seen = append(seen, h.url)
			rows = append(rows, strings.TrimSpace(fmt.Sprintf("%d. %.200s\n   %s\n   %.400s", len(rows)+1, h.title, h.url, h.snippet)))
		}
	}
	if len(rows) == 0 {
		return "No results."
	}
	return Untrusted + strings.Join(rows, "\n")
}

// resultsPage reads a page of results in Bing's markup.
func (n *Network) resultsPage(a *plug.Site) (backend, error) {
	u, err := n.service(a.Env, searchURL, "https://www.bing.com")
	return backend{u, func(ctx context.Context, query string) ([]hit, error) {
		at, parameters := *u, u.Query()
		parameters.Set("q", query)
		if market := a.Env.Get("WEB_SEARCH_MARKET"); market != "" {
			parameters.Set("mkt", market)
		}
		at.Path, at.RawQuery = cmp.Or(strings.TrimRight(at.Path, "/"), "/search"), parameters.Encode()
		p, err := n.get(ctx, &at, permit(a, "web_search"))
		if err == nil {
			err = p.failure()
		}
		if err != nil {
			return nil, err
		}
		return readResults(p.html(), p.url)
	}}, err
}

func readResults(source string, at *url.URL) (hits []hit, err error) {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, err
	}
	for _, item := range dom.FindAllNodes(doc, func(n *html.Node) bool { return dom.HasClass(n, "b_algo") }) {
		link := first(first(item, "h2"), "a")
		if to := destination(at, attribute(link, "href")); to != "" {
			hits = append(hits, hit{textOf(link), to, textOf(first(item, "p"))})
		}
	}
	if len(hits) == 0 && !dom.ContainsNode(doc, func(n *html.Node) bool { return dom.HasClass(n, "b_no") }) {
		err = fmt.Errorf("%s sent no list of results, perhaps a check for robots; the user can set WEB_SEARCH_PROVIDER to searxng or llm", at.Host)
	}
	return hits, err
}

// destination returns where a result leads, which a click-counting link holds in base64.
func destination(page *url.URL, href string) string {
	u, err := page.Parse(href)
	if err != nil || href == "" {
		return ""
	}
	if wrapped, ok := strings.CutPrefix(u.Query().Get("u"), "a1"); ok && u.Path == "/ck/a" {
		raw, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(wrapped, "="))
		u, err = url.Parse(string(raw))
	}
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return u.String()
}
