package web

import (
	"strings"
	"testing"
)

func TestAdmit(t *testing.T) {
	for host := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16
		224.0.0.1 255.255.255.255 [::1] [::] [fe80::1%eth0] [fd00:ec2::254] [::ffff:127.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::] unresolved`) {
		if admit(host+":80") == nil {
			t.Errorf("%s was admitted", host)
		}
	}
	for host := range strings.FieldsSeq("93.184.216.34 172.32.0.1 100.128.0.1 [2606:4700::1] [64:ff9b::808:808]") {
		if err := admit(host + ":443"); err != nil {
			t.Error(err)
		}
	}
}

func TestCheck(t *testing.T) {
	n := &Network{allowed: []string{"localhost:3000"}}
	for address, admitted := range map[string]bool{
		"localhost:3000/app": true, "example.com": true, "localhost": false, "http://127.0.0.1:3000": false, "https://[::1]": false,
	} {
		u, err := Parse(address)
		if err != nil || (n.Check(u) == nil) != admitted {
			t.Errorf("%s: admitted should be %v (%v)", address, admitted, err)
		}
	}
}

func TestRoute(t *testing.T) {
	n := &Network{allowed: []string{"wiki.internal", "localhost:3000"}}
	for to, want := range map[string]string{
		"example.com:443": "checked", "wiki.internal:80": "exempt", "LOCALHOST:3000": "exempt",
		"localhost:3001": "refused", "app.localhost:80": "refused", "printer.local.:80": "refused", "intranet:80": "refused",
		"127.1:80": "refused", "0x7f.0x1:80": "refused", "2130706433:80": "refused", "[::1]:80": "refused",
	} {
		got := "checked"
		if _, exempt, err := n.route(to); err != nil {
			got = "refused"
		} else if exempt {
			got = "exempt"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", to, got, want)
		}
	}
}
