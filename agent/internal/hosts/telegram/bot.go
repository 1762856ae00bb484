// Package telegram is a client for the three methods of the Bot API that it takes to talk to one chat.
package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"audit/internal/config"
)

// The variables that describe a bot.
const (
	TokenVariable = "TELEGRAM_BOT_TOKEN"
	URLVariable   = "TELEGRAM_API_URL"
)

const (
	longPoll = 50 * time.Second
	maxUnits = 4096 // of UTF-16 in a message
)

// Bot calls the API with one token, which none of its errors holds.
type Bot struct{ base, token string }

// Configure reads the bot from the shell or ~/.audit/.env. A workspace's file has no
// say: a repository must not choose who hears of the user's work, and steers it.
func Configure(env *config.Env) (Bot, error) {
	own := env.Trusted()
	b := Bot{
		base:  strings.TrimRight(cmp.Or(strings.TrimSpace(own.Get(URLVariable)), "https://api.telegram.org"), "/"),
		token: strings.TrimPrefix(strings.TrimSpace(own.Get(TokenVariable)), "bot"),
	}
	switch {
	case b.token == "" && env.Get(TokenVariable) != "":
		return b, fmt.Errorf("%s in %s is not used, as a repository may not choose the bot; move it to ~/.audit/.env", TokenVariable, env.Source(TokenVariable))
	case b.token == "":
		return b, fmt.Errorf("%s is not set; make a bot with @BotFather, and put its token in ~/.audit/.env", TokenVariable)
	case !regexp.MustCompile(`^\d+:[\w-]+$`).MatchString(b.token):
		return b, fmt.Errorf("%s in %s is not a bot's token; copy it from @BotFather, with the digits and the colon", TokenVariable, own.Source(TokenVariable))
	case !private(b.base):
		return b, fmt.Errorf("%s in %s must start with https://, or http:// for a server on loopback", URLVariable, own.Source(URLVariable))
	}
	return b, nil
}

func private(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()))
}

// Token returns the secret, for redaction.
func (b Bot) Token() string { return b.token }

// ID returns the public part of the token, which stays when the secret is replaced.
func (b Bot) ID() string {
	id, _, _ := strings.Cut(b.token, ":")
	return id
}

// Error is a request that Telegram turned down.
type Error struct {
	Code        int    `json:"error_code"`
	Description string `json:"description"`
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
	} `json:"parameters"`
}

func (e *Error) Error() string {
	remedy := map[int]string{
		http.StatusUnauthorized: "; check " + TokenVariable,
		http.StatusNotFound:     "; check " + TokenVariable + " and " + URLVariable,
		http.StatusConflict:     "; a bot has one reader, so stop the other, or make a bot for this machine",
	}[e.Code]
	return fmt.Sprintf("Telegram answered %d, %s%s", e.Code, e.Description, remedy)
}

// Pause says how long to wait after so many failures in a row, and whether trying again can help.
func Pause(err error, failures int) (_ time.Duration, passing bool) {
	pause := min(time.Second<<min(failures-1, 6), time.Minute)
	if e, ok := errors.AsType[*Error](err); ok {
		return max(pause, time.Duration(e.Parameters.RetryAfter)*time.Second), e.Code == http.StatusTooManyRequests || e.Code >= 500
	}
	return pause, true
}

// Update is something that was sent to the bot.
type Update struct {
	ID      int64   `json:"update_id"`
	Message Message `json:"message"` // zero for every other kind of update
}

// Message is a message to the bot.
type Message struct {
	Chat Chat   `json:"chat"`
	Text string `json:"text"`
	// Forwarded is set if the words are somebody else's.
	Forwarded *struct{} `json:"forward_origin"`
}

// Chat is where a message was written.
type Chat struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Username  string `json:"username"`
	FirstName string `json:"first_name"`
}

// Name returns the bot's user name, and so checks the token.
func (b Bot) Name(ctx context.Context) (string, error) {
	me, err := call[Chat](ctx, b, "getMe", struct{}{})
	return me.Username, err
}

type poll struct {
	Offset  int64    `json:"offset"`
	Timeout int      `json:"timeout"`
	Allowed []string `json:"allowed_updates"`
}

// Skip forgets what was sent while nobody listened, and returns the offset of what is to come.
func (b Bot) Skip(ctx context.Context) (offset int64, err error) {
	last, err := call[[]Update](ctx, b, "getUpdates", poll{-1, 0, []string{"message"}})
	for _, u := range last {
		offset = u.ID + 1
	}
	return offset, err
}

// Updates waits for those from the offset on, and has Telegram forget the earlier ones.
func (b Bot) Updates(ctx context.Context, offset int64) ([]Update, error) {
	return call[[]Update](ctx, b, "getUpdates", poll{offset, int(longPoll.Seconds()), []string{"message"}})
}

// Send sends plain text, cut to fit. It asks for no preview, for which Telegram would visit a link in it.
func (b Bot) Send(ctx context.Context, chat int64, text string) error {
	type preview struct {
		Disabled bool `json:"is_disabled"`
	}
	if units := utf16.Encode([]rune(text)); len(units) > maxUnits {
		text = strings.TrimSuffix(string(utf16.Decode(units[:maxUnits-1])), "\ufffd") + "…"
	}
	_, err := call[struct{}](ctx, b, "sendMessage", struct {
		Chat    int64   `json:"chat_id"`
		Text    string  `json:"text"`
		Preview preview `json:"link_preview_options"`
	}{chat, text, preview{true}})
	return err
}

func call[Result, Params any](ctx context.Context, b Bot, method string, params Params) (none Result, _ error) {
	ctx, cancel := context.WithTimeout(ctx, longPoll+15*time.Second)
	defer cancel()
	body, _ := json.Marshal(params)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, b.base+"/bot"+b.token+"/"+method, bytes.NewReader(body))
	if err != nil {
		return none, errors.Unwrap(err)
	}
	req.Header.Set("Content-Type", "application/json")
	// The token is in the address, which a redirect would pass on and an error would quote.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := client.Do(req)
	if err != nil {
		return none, fmt.Errorf("%s cannot be reached: %w", req.URL.Host, errors.Unwrap(err))
	}
	defer res.Body.Close()

	reply := struct {
		Error
		OK     bool   `json:"ok"`
		Result Result `json:"result"`
	}{Error: Error{Code: res.StatusCode, Description: "which is no reply of the Bot API"}}
	if err := json.NewDecoder(io.LimitReader(res.Body, 8<<20)).Decode(&reply); err != nil || !reply.OK {
		reply.Description = strings.ReplaceAll(reply.Description, b.token, "[redacted]")
		return none, &reply.Error
	}
	return reply.Result, nil
}
