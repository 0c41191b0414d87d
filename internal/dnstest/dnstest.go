// Package dnstest runs a real DNS server on loopback, for tests and demos.
package dnstest

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// A Question is one query. Name is in lower case, without the final dot.
type Question struct {
	Name string
	Type dnsmessage.Type
}

// An Answer is what the server replies. Only records of the type asked for are sent.
type Answer struct {
	Addrs  []netip.Addr // A and AAAA records
	Names  []string     // PTR records
	RCode  dnsmessage.RCode
	Silent bool // send nothing, so that the query times out
}

// NoSuchName is the answer for a name that does not exist.
var NoSuchName = Answer{RCode: dnsmessage.RCodeNameError}

// A Server answers over UDP.
type Server struct {
	conn    *net.UDPConn
	serving sync.WaitGroup
}

// Start runs a server on a free port. It calls answer for each query, in a
// goroutine of its own, so a slow answer holds up no other.
func Start(answer func(Question) Answer) (*Server, error) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	_ = conn.SetReadBuffer(4 << 20) // if this fails, some queries of a burst are dropped and asked again
	s := &Server{conn: conn}
	s.serving.Go(func() { s.serve(answer) })
	return s, nil
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return s.conn.LocalAddr().String() }

// Close stops the server and waits for the answers that are under way.
func (s *Server) Close() {
	s.conn.Close()
	s.serving.Wait()
}

// Resolver returns a resolver that sends every query to the server at addr.
func Resolver(addr string) *net.Resolver {
	return &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, addr)
		},
	}
}

func (s *Server) serve(answer func(Question) Answer) {
	buf := make([]byte, 1500)
	for {
		n, from, err := s.conn.ReadFromUDP(buf)
		if err != nil {
			return
		}
		var m dnsmessage.Message
		if m.Unpack(buf[:n]) != nil || len(m.Questions) != 1 {
			continue
		}
		s.serving.Go(func() {
			q := m.Questions[0]
			a := answer(Question{strings.ToLower(strings.TrimSuffix(q.Name.String(), ".")), q.Type})
			if packet, err := a.pack(m.ID, q); err == nil && !a.Silent {
				_, _ = s.conn.WriteToUDP(packet, from) // the resolver asks again if this is lost
			}
		})
	}
}

func (a Answer) pack(id uint16, q dnsmessage.Question) ([]byte, error) {
	m := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: id, Response: true, Authoritative: true, RecursionAvailable: true, RCode: a.RCode},
		Questions: []dnsmessage.Question{q},
	}
	add := func(kind dnsmessage.Type, body dnsmessage.ResourceBody) {
		if kind == q.Type {
			header := dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class, TTL: 60}
			m.Answers = append(m.Answers, dnsmessage.Resource{Header: header, Body: body})
		}
	}
	for _, addr := range a.Addrs {
		if addr.Is4() {
			add(dnsmessage.TypeA, &dnsmessage.AResource{A: addr.As4()})
		} else {
			add(dnsmessage.TypeAAAA, &dnsmessage.AAAAResource{AAAA: addr.As16()})
		}
	}
	for _, name := range a.Names {
		target, err := dnsmessage.NewName(strings.TrimSuffix(name, ".") + ".")
		if err != nil {
			return nil, err
		}
		add(dnsmessage.TypePTR, &dnsmessage.PTRResource{PTR: target})
	}
	return m.Pack()
}
