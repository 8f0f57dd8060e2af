package fetch

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	// reserved are the special ranges that netip counts as global.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"), // with Teredo, which wraps an IPv4 address
		netip.MustParsePrefix("2001:db8::/32"),
		netip.MustParsePrefix("2002::/16"), // 6to4, which does too
	}
)

func public(ip netip.Addr) bool {
	// A host without IPv4 reaches all of it this way, so the wrapped address decides.
	if bytes := ip.As16(); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || globalIPv6.Contains(ip)) &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// Allowed lists the hosts that may be reached although they are not public.
type Allowed []exception

// exception is a name or a range, on one port or, if that is empty, on any.
type exception struct {
	name, port string
	addresses  netip.Prefix
}

var hostName = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*$`)

// ParseAllowed reads entries such as "mcp.lan", "10.0.0.7:8080" and "10.1.0.0/16".
func ParseAllowed(entries ...string) (allowed Allowed, err error) {
	for _, entry := range entries {
		one, ok := parseException(strings.TrimSpace(entry))
		if !ok {
			return nil, fmt.Errorf("%q is no host, HOST:PORT or range, such as mcp.lan, 10.0.0.7:8080 or 10.1.0.0/16", entry)
		}
		allowed = append(allowed, one)
	}
	return allowed, nil
}

func parseException(entry string) (one exception, ok bool) {
	if addresses, err := netip.ParsePrefix(entry); err == nil {
		return exception{addresses: addresses}, true
	}
	if host, port, err := net.SplitHostPort(entry); err == nil {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return one, false
		}
		entry, one.port = host, port
	}
	if ip, err := netip.ParseAddr(entry); err == nil {
		one.addresses = netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen())
		return one, true
	}
	one.name = plainName(entry)
	return one, hostName.MatchString(one.name)
}

func plainName(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

func (a Allowed) covers(host string, ip netip.Addr, port string) bool {
	return slices.ContainsFunc(a, func(e exception) bool {
		return (e.port == "" || e.port == port) && (e.addresses.Contains(ip) || e.name != "" && e.name == plainName(host))
	})
}
