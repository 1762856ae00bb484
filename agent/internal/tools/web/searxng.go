package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"audit/agent/internal/core/plug"
)

// searxng asks the JSON API of a SearXNG server.
func (n *Network) searxng(a *plug.Site) (backend, error) {
	if a.Env.Get(searchURL) == "" {
		return backend{}, errors.New("SearXNG has no fixed address; the user can set " + searchURL + " to that of their server")
	}
	u, err := n.service(a.Env, searchURL, "")
	return backend{u, func(ctx context.Context, query string) ([]hit, error) {
		at, parameters := *u, u.Query()
		parameters.Set("q", query)
		parameters.Set("format", "json")
		if market := a.Env.Get("WEB_SEARCH_MARKET"); market != "" {
			parameters.Set("language", market)
		}
		at.Path = strings.TrimSuffix(strings.TrimRight(at.Path, "/"), "/search") + "/search"
		at.RawQuery = parameters.Encode()
		p, err := n.get(ctx, &at, permit(a, "web_search"))
		if err != nil {
			return nil, err
		}
		return readSearXNG(p)
	}}, err
}

func readSearXNG(p page) (hits []hit, err error) {
	if p.status == http.StatusForbidden {
		return nil, fmt.Errorf("%w; the user can add json to search.formats in its settings.yml", p.failure())
	}
	if err := p.failure(); err != nil {
		return nil, err
	}
	var answer struct {
		Results      []struct{ Title, URL, Content string }
		Unresponsive [][]string `json:"unresponsive_engines"` // each a name and a reason
	}
	if json.Unmarshal(p.body, &answer) != nil || answer.Results == nil {
		return nil, fmt.Errorf("%s did not answer as SearXNG does; the user can check %s", p.url.Host, searchURL)
	}
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, r := range answer.Results {
		if to, err := url.Parse(r.URL); err == nil && (to.Scheme == "http" || to.Scheme == "https") {
			hits = append(hits, hit{oneLine(r.Title), to.String(), oneLine(r.Content)})
		}
	}
	if len(hits) == 0 && len(answer.Unresponsive) > 0 {
		return nil, fmt.Errorf("%s found nothing, and some of its engines failed: %.40q", p.url.Host, answer.Unresponsive)
	}
	return hits, nil
}
