package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"audit/internal/config"
)

// The variables that flags and `audit init` can set.
const (
	KeyVariable      = "OPENAI_API_KEY"
	ModelVariable    = "OPENAI_MODEL_ID"
	URLVariable      = "OPENAI_BASE_URL"
	ProviderVariable = "OPENAI_PROVIDER"
	EffortVariable   = "OPENAI_REASONING_EFFORT"
)

// DefaultModel is used unless the user names another.
const DefaultModel = "gpt-5.6-luna"

// ErrNoKey says what to write where.
var ErrNoKey = errors.New("no API key is set; run `audit init`, or write OPENAI_API_KEY=... in ~/.audit/.env or export it " +
	"(a local server needs only OPENAI_BASE_URL and OPENAI_MODEL_ID)")

// Endpoint is a model and the way to reach it.
type Endpoint struct {
	Provider string
	BaseURL  *url.URL
	Key      string
	Model    string
	Effort   string
	Window   int // the context's size in tokens
	Attempts int
	Timeout  time.Duration // of silence from the server
	Proxy    *url.URL
}

// Configure reads the endpoint from the environment. If only the key is missing,
// it returns the endpoint together with [ErrNoKey].
func Configure(env *config.Env) (Endpoint, error) {
	routes := []string{URLVariable, ProviderVariable, "USE_PROXY", "PROXY_URL", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"}
	if err := env.Guard(KeyVariable, routes...); err != nil {
		return Endpoint{}, err
	}
	e := Endpoint{Key: env.Get(KeyVariable), Effort: strings.ToLower(env.Get(EffortVariable))}
	p, err := e.locate(env)
	if err != nil {
		return e, err
	}
	if e.Model = cmp.Or(env.Get(ModelVariable), p.model); e.Model == "" {
		return e, fmt.Errorf("%s does not serve the default model, %s; name one of its own with --model or %s", p.name, DefaultModel, ModelVariable)
	}
	if e.Effort != "" && !slices.Contains(Efforts(), e.Effort) {
		return e, fmt.Errorf("%s in %s is %q; use one of %s", EffortVariable, env.Source(EffortVariable), e.Effort, strings.Join(Efforts(), ", "))
	}
	var milliseconds int
	var errs [4]error
	e.Window, errs[0] = env.Int("OPENAI_CONTEXT_WINDOW", cmp.Or(p.window, 200000))
	e.Attempts, errs[1] = env.Int("OPENAI_RETRY_MAX_ATTEMPTS", 3)
	milliseconds, errs[2] = env.Int("OPENAI_TIMEOUT_MS", 300000)
	e.Proxy, errs[3] = proxyFor(env, e.BaseURL)
	e.Timeout = time.Duration(milliseconds) * time.Millisecond
	if err := errors.Join(errs[:]...); err != nil {
		return e, err
	}
	if e.Key == "" && !p.keyless && !isLocal(e.BaseURL.Hostname()) {
		return e, ErrNoKey
	}
	return e, nil
}

// Efforts lists the values of OPENAI_REASONING_EFFORT. Each model takes only some.
func Efforts() []string { return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} }

// locate settles the provider and base URL, either of which implies the other.
func (e *Endpoint) locate(env *config.Env) (profile, error) {
	name, base := strings.ToLower(env.Get(ProviderVariable)), env.Get(URLVariable)
	p, known := profileNamed(cmp.Or(name, "openai"))
	switch {
	case !known:
		return p, fmt.Errorf("%s in %s is %q; use one of %s", ProviderVariable, env.Source(ProviderVariable), name, strings.Join(Providers(), ", "))
	case base == "" && p.baseURL == "":
		return p, fmt.Errorf("the provider %s has no fixed address; set %s (for Azure, it ends in /openai/v1)", name, URLVariable)
	}
	var err error
	e.BaseURL, err = url.Parse(strings.TrimSuffix(strings.TrimRight(cmp.Or(base, p.baseURL), "/"), "/chat/completions"))
	if err != nil || e.BaseURL.Host == "" || e.BaseURL.Scheme != "http" && e.BaseURL.Scheme != "https" {
		return p, fmt.Errorf("%s in %s is not a URL; write one such as http://localhost:8080/v1", URLVariable, env.Source(URLVariable))
	}
	e.Provider = cmp.Or(name, providerAt(e.BaseURL))
	p, _ = profileNamed(e.Provider)
	return p, nil
}

func proxyFor(env *config.Env, target *url.URL) (*url.URL, error) {
	either := func(name string) string { return cmp.Or(env.Get(name), env.Get(strings.ToLower(name))) }
	if !env.Bool("USE_PROXY") {
		proxies := httpproxy.Config{HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY")}
		return proxies.ProxyFunc()(target)
	}
	proxy, err := url.Parse(cmp.Or(env.Get("PROXY_URL"), either("HTTPS_PROXY")))
	if err != nil || proxy.Host == "" {
		return nil, errors.New("USE_PROXY is on, but PROXY_URL is not a URL; write one such as http://127.0.0.1:7890")
	}
	return proxy, nil
}

func isLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && (address.IsLoopback() || address.IsPrivate())
}

// Address returns the base URL without any credentials in it, for messages.
func (e Endpoint) Address() string {
	return (&url.URL{Scheme: e.BaseURL.Scheme, Host: e.BaseURL.Host, Path: e.BaseURL.Path}).String()
}
