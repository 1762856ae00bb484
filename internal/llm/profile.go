package llm

import (
	"net/url"
	"path"
	"slices"
)

// jsonMode is the most that a provider accepts as a response format.
type jsonMode uint8

const (
	jsonSchema jsonMode = iota
	jsonObject
	jsonInPrompt
)

// profile is how one provider departs from plain Chat Completions.
type profile struct {
	name    string
	baseURL string
	hosts   []string // patterns for host[:port], by which a base URL is recognised
	json    jsonMode
	window  int    // tokens, where that is less than the usual default
	output  int    // the most tokens to allow for a reply, reasoning included
	model   string // the default, if the provider can serve one

	keyless          bool
	completionTokens bool // the limit is called max_completion_tokens
	responses        bool // tools need the Responses API
	cacheOptions     bool // writing to the prompt cache costs extra, and can be declined
	echoReasoning    bool // every assistant message must carry reasoning_content
	dropsOverflow    bool // a prompt that is too long is cut without a word
}

// plain is the profile of a server that we know nothing about.
const plain = "compatible"

func profiles() []profile {
	return []profile{
		{
			name: "openai", baseURL: "https://api.openai.com/v1", hosts: []string{"api.openai.com"},
			model: DefaultModel, output: 25000, completionTokens: true, responses: true, cacheOptions: true,
		},
		{
			name: "azure", hosts: []string{"*.openai.azure.com", "*.services.ai.azure.com"},
			model: DefaultModel, output: 25000, completionTokens: true, responses: true,
		},
		{name: "anthropic", baseURL: "https://api.anthropic.com/v1", hosts: []string{"api.anthropic.com"}, json: jsonInPrompt, output: 16000},
		{
			name: "deepseek", baseURL: "https://api.deepseek.com", hosts: []string{"api.deepseek.com"},
			json: jsonObject, window: 128000, output: 64000, echoReasoning: true,
		},
		{
			name: "gemini", baseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
			hosts: []string{"generativelanguage.googleapis.com"}, output: 25000,
		},
		{name: "openrouter", baseURL: "https://openrouter.ai/api/v1", hosts: []string{"openrouter.ai"}, output: 16000},
		{
			name: "ollama", baseURL: "http://localhost:11434/v1", hosts: []string{"*:11434"},
			window: 4096, output: 8192, keyless: true, dropsOverflow: true,
		},
		// It serves the model that it was started with, under any name.
		{name: "llama.cpp", baseURL: "http://localhost:8080/v1", model: "local", output: 8192, keyless: true},
		{name: plain, model: DefaultModel, output: 25000, keyless: true},
	}
}

// Providers lists the names that OPENAI_PROVIDER takes.
func Providers() []string {
	var names []string
	for _, p := range profiles() {
		names = append(names, p.name)
	}
	return names
}

func profileNamed(name string) (profile, bool) {
	all := profiles()
	i := slices.IndexFunc(all, func(p profile) bool { return p.name == name })
	if i < 0 {
		return all[len(all)-1], false
	}
	return all[i], true
}

// providerAt names the provider that a base URL belongs to.
func providerAt(base *url.URL) string {
	for _, p := range profiles() {
		for _, pattern := range p.hosts {
			if matched, _ := path.Match(pattern, base.Host); matched {
				return p.name
			}
		}
	}
	return plain
}
