package llm

import (
	"context"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// longestWait is how long a request waits on a server that answers nobody. Limits by the minute end well within it.
const longestWait = 2 * time.Minute

// pause holds back all of a client's requests after a rate limit, since the limit is theirs together.
type pause struct {
	patience time.Duration

	mu       sync.Mutex
	until    time.Time
	streak   int       // pauses since the last answer
	answered time.Time // when that came
}

// wait returns once no pause is on.
func (p *pause) wait(ctx context.Context) error {
	for {
		p.mu.Lock()
		left := time.Until(p.until)
		p.mu.Unlock()
		if left <= 0 {
			return nil
		}
		if err := sleep(ctx, left); err != nil {
			return err
		}
	}
}

// extend pauses for the time that the server asked for, if it did. It declines if the request,
// which was made at the given time, would then have waited too long with nobody getting through.
func (p *pause) extend(asked time.Duration, made time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.After(p.until) { // requests that are refused together count once
		p.streak++
	}
	end := now.Add(backoff(p.streak, asked))
	if min(end.Sub(made), end.Sub(p.answered)) > p.patience {
		return false
	}
	if end.After(p.until) {
		p.until = end
	}
	return true
}

func (p *pause) noteAnswer() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.streak, p.answered = 0, time.Now()
}

func backoff(attempt int, asked time.Duration) time.Duration {
	if asked > 0 {
		return asked
	}
	const first, doublings = 500 * time.Millisecond, 4
	wait := first << min(max(attempt-1, 0), doublings)
	return wait - rand.N(wait/4)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// retryAfter reads how long a response's headers ask us to wait.
func retryAfter(header http.Header, now time.Time) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(ms * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return time.Duration(seconds * float64(time.Second))
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return date.Sub(now)
	}
	return 0
}

var waitPattern = regexp.MustCompile(`(?:try again in|retry in|retry after|"retrydelay":)\s*"?((?:[\d.]+ ?(?:ms|[hms]))+)`)

// waitIn reads a wait from an error's text: "try again in 1m4.5s", "retry after 20 seconds", or Gemini's retryDelay.
func waitIn(text string) time.Duration {
	found := waitPattern.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(text, "millisecond", "ms")))
	if found == nil {
		return 0
	}
	wait, _ := time.ParseDuration(strings.ReplaceAll(found[1], " ", ""))
	return wait
}
