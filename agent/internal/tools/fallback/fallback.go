// Package fallback moves on to other models when one is rate-limited or out of quota.
package fallback

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"audit/agent/internal/core/plug"
	"audit/internal/config"
	"audit/internal/llm"
)

const (
	maxSpares = 5
	pause     = time.Minute // for which a rate-limited model is passed over
)

type route struct {
	llm.Endpoint
	llm.Model
}

// limit is what a provider has refused: one model, or with none the whole account.
type limit struct{ address, key, model string }

// Chain is the spare models of a session, and what its agents have found to be used up.
// The zero value is ready for use.
type Chain struct {
	once   sync.Once
	spares []route

	mu    sync.Mutex
	until map[limit]time.Time
}

// Hook puts the spare models behind the agent's own.
func (c *Chain) Hook(a *plug.Site) plug.Hook {
	return plug.Hook{Model: func(own llm.Model) llm.Model {
		c.once.Do(func() { c.configure(a) })
		for _, spare := range c.spares {
			a.Conceal(spare.Key)
		}
		if len(c.spares) == 0 {
			return own
		}
		return model{c, a, slices.Concat([]route{{a.Endpoint(), own}}, c.spares)}
	}}
}

func (c *Chain) configure(a *plug.Site) {
	c.until = map[limit]time.Time{}
	for n := 1; n <= maxSpares; n++ {
		prefix := fmt.Sprintf("OPENAI_FALLBACK_%d_", n)
		if e, found, err := Endpoint(a.Env, prefix); err != nil {
			a.Warn("the model of %s* is left out: %v", prefix, err)
		} else if found {
			c.spares = append(c.spares, route{e, llm.New(e)})
		}
	}
}

// Endpoint returns the model that the variables with a prefix describe, if any is set.
func Endpoint(env *config.Env, prefix string) (e llm.Endpoint, found bool, err error) {
	variables := spareVariables(env.Trusted(), prefix)
	if variables == nil {
		return e, false, nil
	}
	e, err = llm.Configure(new(config.Env).With(variables))
	return e, true, err
}

// spareVariables returns a spare's environment, or nil if there is no such spare. What it
// does not set is as for the main model, but that one's key never goes to another address.
func spareVariables(env *config.Env, prefix string) map[string]string {
	own := func(name string) string { return env.Get(prefix + name) }
	elsewhere := own("BASE_URL")+own("PROVIDER") != ""
	if !elsewhere && own("MODEL_ID")+own("API_KEY") == "" {
		return nil
	}
	variables := map[string]string{}
	for _, name := range []string{"MODEL_ID", "RETRY_MAX_ATTEMPTS", "TIMEOUT_MS", "CONTEXT_WINDOW"} {
		variables["OPENAI_"+name] = cmp.Or(own(name), env.Get("OPENAI_"+name))
	}
	for _, name := range []string{"BASE_URL", "PROVIDER", "API_KEY", "REASONING_EFFORT"} {
		if variables["OPENAI_"+name] = own(name); !elsewhere {
			variables["OPENAI_"+name] = cmp.Or(own(name), env.Get("OPENAI_"+name))
		}
	}
	for _, name := range []string{"USE_PROXY", "PROXY_URL", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"} {
		variables[name] = env.Get(name)
	}
	return variables
}

func (c *Chain) resting(e llm.Endpoint) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	return now.Before(c.until[limit{e.Address(), e.Key, e.Model}]) || now.Before(c.until[limit{e.Address(), e.Key, ""}])
}

// note records what the error says is used up, and reports whether it says so.
func (c *Chain) note(e llm.Endpoint, err error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch llm.KindOf(err) {
	case llm.RateLimited:
		c.until[limit{e.Address(), e.Key, e.Model}] = time.Now().Add(pause)
	case llm.Exhausted:
		c.until[limit{e.Address(), e.Key, ""}] = time.Now().Add(24 * time.Hour)
	default:
		return false
	}
	return true
}

type model struct {
	chain  *Chain
	agent  *plug.Site
	routes []route
}

// Complete tries each model at most once, in order. If all are resting, the first is asked anyway.
func (m model) Complete(ctx context.Context, req llm.Request) (reply llm.Reply, err error) {
	req.Impatient = true
	var failed string
	for _, r := range m.routes {
		if m.chain.resting(r.Endpoint) {
			continue
		}
		if failed != "" {
			m.agent.Warn("%s is over its limit, so %s at %s takes over: %v", failed, r.Endpoint.Model, r.Address(), err)
		}
		// Text that the user has seen cannot be taken back.
		if reply, err = r.Complete(ctx, req); !m.chain.note(r.Endpoint, err) || reply.Text != "" {
			return reply, err
		}
		failed = r.Endpoint.Model
	}
	if failed == "" {
		return m.routes[0].Complete(ctx, req)
	}
	return reply, err
}
