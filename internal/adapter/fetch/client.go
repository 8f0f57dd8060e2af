// Package fetch reaches the URLs that people give, without letting them reach
// the server's own network.
package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"time"

	"parley/internal/core/fault"
)

const (
	mostRedirects = 5
	dialTimeout   = 5 * time.Second
)

// Config says what a client may reach, and how. The zero Config reaches the public internet.
type Config struct {
	Allow Allowed
	// Resolve and Dial are the system's if nil. Dial is only ever given a checked IP address.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// NewClient returns a client that fails with a Forbidden fault at any address
// that is neither public nor allowed. Callers bound its time, by their context,
// and how much they read.
func NewClient(config Config) *http.Client {
	if config.Resolve == nil {
		config.Resolve = net.DefaultResolver.LookupNetIP
	}
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	return &http.Client{
		Transport: &http.Transport{
			Proxy:                  nil, // a proxy would dial for us, unchecked
			DialContext:            config.dial,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    10 * time.Second,
			MaxResponseHeaderBytes: 256 << 10,
			MaxIdleConns:           100,
			IdleConnTimeout:        time.Minute,
		},
		CheckRedirect: checkRedirect,
	}
}

// dial connects to the very address that it checked, so a name cannot change its answer in between.
func (c Config) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var found []netip.Addr
	if literal, err := netip.ParseAddr(host); err == nil {
		found = append(found, literal)
	} else if found, err = c.Resolve(ctx, "ip", host); err != nil {
		return nil, err
	}
	var failed error
	for _, ip := range found {
		if ip = ip.Unmap(); !public(ip) && !c.Allow.covers(host, ip, port) {
			continue
		}
		conn, err := c.Dial(ctx, network, net.JoinHostPort(ip.String(), port))
		if err == nil {
			return conn, nil
		}
		failed = errors.Join(failed, err)
	}
	if failed != nil {
		return nil, failed
	}
	return nil, fault.New(fault.Forbidden, "%s is not on the public internet. This server's operator can allow it with --allow-hosts.", host)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > mostRedirects {
		return fault.New(fault.Invalid, "That address redirects too often: the limit is %d times.", mostRedirects)
	}
	if next.URL.Scheme != "http" && next.URL.Scheme != "https" {
		return fault.New(fault.Invalid, "That address redirects to one that is neither http nor https.")
	}
	next.Header.Del("Referer")
	// net/http would hand a credential to a subdomain, another port or plain http.
	if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		next.Header.Del("Authorization")
	}
	return nil
}
