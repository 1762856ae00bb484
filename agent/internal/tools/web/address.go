package web

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// internal reports whether an address is anything but a public host's.
func internal(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	within := func(prefixes string) bool {
		return slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return netip.MustParsePrefix(p).Contains(address) })
	}
	// NAT64 and 6to4 addresses lead to the IPv4 address that they hold.
	switch raw := address.As16(); {
	case within("64:ff9b::/96"):
		return internal(netip.AddrFrom4([4]byte(raw[12:])))
	case within("2002::/16"):
		return internal(netip.AddrFrom4([4]byte(raw[2:])))
	case address.Is6():
		return !within("2000::/3") || within("2001::/23 2001:db8::/32")
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		within("0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4")
}

// internalName is the rule for a host that a proxy will resolve, and so by its name alone.
func internalName(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return internal(address)
	}
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	_, err := strconv.ParseUint(last, 0, 64) // as in 127.1 or 0x7f.0x1
	return dot < 0 || err == nil || slices.Contains([]string{"localhost", "local", "internal", "localdomain", "lan", "arpa"}, last)
}

// isLoopback reports whether the host is this machine, by its name alone.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// admit is asked with each address that a name has resolved to, just before connecting.
func admit(resolved string) error {
	if to, err := netip.ParseAddrPort(resolved); err != nil || internal(to.Addr()) {
		return &InternalError{resolved}
	}
	return nil
}

// InternalError refuses an address.
type InternalError struct{ address string }

func (e *InternalError) Error() string {
	return fmt.Sprintf("%s is an internal address; the user can allow its host in WEB_ALLOW_HOSTS", e.address)
}
