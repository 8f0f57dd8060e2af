// Package loopback says which hosts are this machine.
package loopback

import (
	"net"
	"net/netip"
	"strings"
)

// Is reports whether a HOST or HOST:PORT can only be this machine.
func Is(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// IsUsual is the narrower rule for a host to which a browser carries a secret: one of the three
// spellings that Go, browsers and people all read alike.
func IsUsual(host string) bool { return host == "localhost" || host == "127.0.0.1" || host == "::1" }
