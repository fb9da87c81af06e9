package backend

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// names is a DNS server that gives every host name its own IPv4 address, so that a connection shows which host it was meant for.
type names struct {
	lock      sync.Mutex
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
}

// firstAddress is in a public range, because servers that guard against SSRF refuse to connect to private and reserved addresses.
// The real owner of the range is never contacted: in the sandbox, every address is local.
const firstAddress, mostNames = 11<<24 + 1, 1 << 16

func (n *names) addressOf(host string) netip.Addr {
	n.lock.Lock()
	defer n.lock.Unlock()
	if n.addresses == nil || len(n.addresses) == mostNames {
		n.addresses, n.hosts = map[string]netip.Addr{}, map[netip.Addr]string{}
	}
	if _, isKnown := n.addresses[host]; !isKnown {
		address := netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, firstAddress+uint32(len(n.addresses)))))
		n.addresses[host], n.hosts[address] = address, host
	}
	return n.addresses[host]
}

// of returns the host name and port for an address. If the server did not get the address from DNS, the host is the address itself.
func (n *names) of(address netip.AddrPort) string {
	n.lock.Lock()
	defer n.lock.Unlock()
	if host, isKnown := n.hosts[address.Addr().Unmap()]; isKnown {
		return net.JoinHostPort(host, strconv.Itoa(int(address.Port())))
	}
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port()).String()
}

// nameServers returns the addresses to which programs on this machine send their DNS queries.
var nameServers = sync.OnceValue(func() map[netip.Addr]bool {
	servers := map[netip.Addr]bool{netip.MustParseAddr("127.0.0.1"): true} // the default
	config, _ := os.ReadFile("/etc/resolv.conf")
	for line := range strings.Lines(string(config)) {
		var text string
		_, _ = fmt.Sscanf(line, "nameserver %s", &text)
		if address, err := netip.ParseAddr(text); err == nil {
			servers[address] = true
		}
	}
	return servers
})

// serve answers queries in a sandbox, at the addresses of this machine's name servers.
func (n *names) serve(network *sandbox.Network) error {
	for address := range nameServers() {
		socket, err := network.ListenUDP(netip.AddrPortFrom(address, 53))
		switch {
		case err == nil:
			go n.answerQueries(socket)
		case address.Is4(): // the kernel may not have IPv6
			return fmt.Errorf("cannot answer DNS queries in the sandbox: %w", err)
		}
	}
	return nil
}

func (n *names) answerQueries(socket net.PacketConn) {
	buffer := make([]byte, 4096)
	for {
		length, client, err := socket.ReadFrom(buffer)
		if err != nil {
			return
		}
		if answer, err := n.answer(buffer[:length]); err == nil {
			_, _ = socket.WriteTo(answer, client)
		}
	}
}

// answer returns an address for each question of type A, and no records for other questions.
func (n *names) answer(query []byte) ([]byte, error) {
	var message dnsmessage.Message
	if err := message.Unpack(query); err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{Header: message.Header, Questions: message.Questions}
	reply.Response, reply.Authoritative, reply.RecursionAvailable = true, true, true
	for _, question := range message.Questions {
		if question.Type == dnsmessage.TypeA {
			host := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class, TTL: 60},
				Body:   &dnsmessage.AResource{A: n.addressOf(host).As4()},
			})
		}
	}
	return reply.Pack()
}
