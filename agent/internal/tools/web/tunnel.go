package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	socks "golang.org/x/net/proxy"
)

// Dial connects to host:port under the same rules as a request.
func (n *Network) Dial(ctx context.Context, to string) (net.Conn, error) {
	proxy, exempt, err := n.route(to)
	switch {
	case err != nil:
		return nil, err
	case proxy == nil:
		return n.dialer(exempt).DialContext(ctx, "tcp", to)
	case proxy.Scheme != "http" && proxy.Scheme != "https":
		dialer, err := socks.FromURL(proxy, n.dialer(true))
		if err != nil {
			return nil, err
		}
		return dialer.Dial("tcp", to)
	}
	conn, err := n.dialer(true).DialContext(ctx, "tcp", endpoint(proxy))
	if err != nil {
		return nil, err
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname()})
	}
	_ = conn.SetDeadline(time.Now().Add(n.Timeout))
	if err := connect(conn, proxy.User, to); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, conn.SetDeadline(time.Time{})
}

// connect asks an HTTP proxy for a tunnel.
func connect(conn net.Conn, user *url.Userinfo, to string) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to}, Host: to, Header: http.Header{}}
	if password, _ := user.Password(); user != nil {
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return err
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), req) //nolint:bodyclose // the body is the tunnel
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %s", resp.Status)
	}
	return err
}
