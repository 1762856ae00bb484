package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/plug"
	"audit/internal/config"
	"audit/internal/llm"
)

const (
	modelURL = "WEB_SEARCH_LLM_BASE_URL"
	modelKey = "WEB_SEARCH_LLM_API_KEY"
	// modelTime is the least that a model gets: it searches and writes before it answers.
	modelTime = 90 * time.Second
)

// model has a model search on the provider's side, through Anthropic's Messages API.
// By default that is at /anthropic on the chat model's host, with its key.
func (n *Network) model(a *plug.Site) (backend, error) {
	env, own := a.Env, a.Endpoint()
	keyName := llm.KeyVariable
	if env.Get(modelKey) != "" {
		keyName = modelKey
	}
	routes := []string{modelURL}
	if env.Get(modelURL) == "" {
		routes = []string{llm.URLVariable, llm.ProviderVariable}
		if _, layer := env.Lookup(llm.URLVariable); layer != config.Workspace {
			n.Allow(own.BaseURL)
		}
	}
	u, err := n.service(env, modelURL, own.BaseURL.Scheme+"://"+own.BaseURL.Host+"/anthropic")
	if err := cmp.Or(err, env.Guard(keyName, routes...)); err != nil {
		return backend{}, err
	}
	if key := env.Get(keyName); key != "" {
		a.Conceal(key)
	}
	u.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/messages"), "/v1") + "/v1/messages"
	n.Timeout = max(n.Timeout, modelTime)
	return backend{u, func(ctx context.Context, query string) ([]hit, error) {
		request, _ := json.Marshal(struct {
			Model     string              `json:"model"`
			MaxTokens int                 `json:"max_tokens"`
			Messages  []map[string]string `json:"messages"`
			Tools     json.RawMessage     `json:"tools"`
		}{
			cmp.Or(env.Get("WEB_SEARCH_LLM_MODEL"), own.Model), 1024,
			[]map[string]string{{"role": "user", "content": "Search the web, and answer in two sentences with citations: " + query}},
			json.RawMessage(`[{"type": "web_search_20250305", "name": "web_search", "max_uses": 2}]`),
		})
		header := http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {env.Get(keyName)}, "Anthropic-Version": {"2023-06-01"}}
		p, err := n.send(ctx, u, header, bytes.NewReader(request))
		if err != nil {
			return nil, err
		}
		if err := p.failure(); err != nil {
			return nil, fmt.Errorf("%w; check %s and %s: %.300s", err, modelURL, keyName, p.body)
		}
		return readBlocks(p.body)
	}}, nil
}

// readBlocks takes the links from what the search returned, never from the model's prose.
func readBlocks(body []byte) (hits []hit, err error) {
	type source struct {
		URL, Title string
		Cited      string `json:"cited_text"`
	}
	var reply struct {
		Content []struct {
			Type      string
			Content   json.RawMessage
			Citations []source
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("the reply is not of the Messages API; check %s", modelURL)
	}
	var found, cited []source
	err = errors.New("the model answered without searching; check that WEB_SEARCH_LLM_MODEL has a search tool")
	for _, block := range reply.Content {
		cited = append(cited, block.Citations...)
		if block.Type != "web_search_tool_result" {
			continue
		}
		var sources []source
		if err = json.Unmarshal(block.Content, &sources); err != nil {
			err = fmt.Errorf("the search failed: %.200s", block.Content)
		}
		found = append(found, sources...)
	}
	for _, s := range found {
		if i := slices.IndexFunc(cited, func(c source) bool { return c.URL == s.URL }); i >= 0 {
			s.Cited = cited[i].Cited
		}
		hits = append(hits, hit{s.Title, s.URL, s.Cited})
	}
	if len(hits) > 0 {
		return hits, nil
	}
	return nil, err
}
