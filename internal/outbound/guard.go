package outbound

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

// ErrNotPublic refuses an address that is not on the public internet.
var ErrNotPublic = errors.New("not a public address")

// globalIPv6 is all of IPv6 that is handed out. Keeping to it also rules out NAT64, which can wrap a private IPv4 address.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// special are the ranges of RFC 6890 and its updates that netip takes for global unicast.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's platform services, in otherwise public space
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("192.88.99.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/23"),
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("3fff::/20"),
}

// privateSuffixes are the endings of names that only a private network resolves.
var privateSuffixes = []string{".localhost", ".local", ".internal", ".home.arpa", ".lan", ".corp", ".svc", ".test", ".invalid"}

// IsPublic reports whether an IP address is on the public internet.
func IsPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// CheckURL refuses a URL that is not HTTPS, or whose host cannot be public. It resolves
// no name: the address that a name stands for is judged when it is dialled.
func CheckURL(u *url.URL) error {
	if u.Scheme != "https" || u.User != nil {
		return errors.New("the address must start with https:// and hold no user name")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	public := strings.Contains(host, ".") && !slices.ContainsFunc(privateSuffixes, func(s string) bool { return strings.HasSuffix(host, s) })
	if addr, err := netip.ParseAddr(host); err == nil {
		public = IsPublic(addr)
	}
	if !public {
		return fmt.Errorf("%.100q is %w", host, ErrNotPublic)
	}
	return nil
}

// checkDial sees each address after resolution and before connecting, so DNS rebinding cannot get past it.
func checkDial(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !IsPublic(target.Addr()) {
		return ErrNotPublic
	}
	return nil
}
