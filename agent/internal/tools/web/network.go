// Package web is web_fetch and web_search, and the one way out for them and the browser.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"audit/internal/config"
)

// Network reaches public hosts, and those others that the user has named. It is safe for concurrent use.
type Network struct {
	Timeout   time.Duration
	UserAgent string // empty unless the user has set one
	maxBytes  int
	proxy     *url.URL

	mu      sync.Mutex
	allowed []string // host, or host:port
}

// NewNetwork reads the settings. Where requests go is not for a repository to say.
func NewNetwork(env *config.Env) (*Network, error) {
	trusted := env.Trusted()
	milliseconds, timeoutErr := env.Int("WEB_TIMEOUT_MS", 15000)
	maxBytes, sizeErr := env.Int("WEB_MAX_FETCH_BYTES", 2000000)
	proxy, proxyErr := proxyOf(trusted)
	return &Network{
		Timeout: time.Duration(milliseconds) * time.Millisecond, UserAgent: env.Get("WEB_USER_AGENT"), maxBytes: maxBytes, proxy: proxy,
		allowed: strings.Fields(strings.ToLower(strings.ReplaceAll(trusted.Get("WEB_ALLOW_HOSTS"), ",", " "))),
	}, errors.Join(timeoutErr, sizeErr, proxyErr)
}

func proxyOf(env *config.Env) (*url.URL, error) {
	name := "WEB_PROXY_URL"
	if env.Get(name) == "" {
		if !env.Bool("WEB_USE_PROXY") {
			return nil, nil
		}
		name = "PROXY_URL"
	}
	proxy, err := url.Parse(env.Get(name))
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, fmt.Errorf("%s is not a proxy's URL; write one such as http://127.0.0.1:7890", name)
	}
	return proxy, nil
}

// Parse reads the address of a page. One with no scheme is taken to be https, or http on this machine.
func Parse(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if bare, err := url.Parse("//" + address); err == nil && !strings.Contains(address, "://") {
		bare.Scheme = "https"
		if isLoopback(bare.Hostname()) {
			bare.Scheme = "http"
		}
		address = bare.String()
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an http or https URL", address)
	}
	return u, nil
}

// Host returns the name by which consent is given for a URL.
func Host(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

func endpoint(u *url.URL) string {
	port := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port, "1080"))
}

// Allow exempts the URL's host and port from the rule against internal addresses.
func (n *Network) Allow(u *url.URL) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.allowed = append(n.allowed, endpoint(u))
}

// Check refuses a URL whose host is internal by its name. What the name resolves to is checked when it is dialled.
func (n *Network) Check(u *url.URL) error {
	_, _, err := n.route(endpoint(u))
	return err
}

// route says how to reach host:port: through the proxy or not, and with the address checked or not.
func (n *Network) route(to string) (proxy *url.URL, exempt bool, err error) {
	to = strings.ToLower(to)
	host, _, _ := net.SplitHostPort(to)
	n.mu.Lock()
	defer n.mu.Unlock()
	exempt = slices.Contains(n.allowed, to) || slices.Contains(n.allowed, host)
	switch {
	case !internalName(host):
		return n.proxy, exempt, nil
	case exempt:
		return nil, true, nil
	}
	return nil, false, &InternalError{to}
}

// dialer checks what a name has resolved to, so neither DNS nor a redirect gets round the rule.
func (n *Network) dialer(exempt bool) *net.Dialer {
	d := &net.Dialer{Timeout: n.Timeout}
	if !exempt {
		d.Control = func(_, resolved string, _ syscall.RawConn) error { return admit(resolved) }
	}
	return d
}

// RoundTrip makes one request, on a connection of its own.
func (n *Network) RoundTrip(req *http.Request) (*http.Response, error) {
	proxy, exempt, err := n.route(endpoint(req.URL))
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), DialContext: n.dialer(exempt || proxy != nil).DialContext, DisableKeepAlives: true}
	return transport.RoundTrip(req)
}

// explain puts the remedy into the error of a request.
func (n *Network) explain(ctx context.Context, u *url.URL, err error) error {
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() && ctx.Err() == nil {
		return fmt.Errorf("%s did not answer within %s (WEB_TIMEOUT_MS)", u.Host, n.Timeout)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
