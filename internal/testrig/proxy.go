package testrig

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Verdict is what becomes of the traffic that set off a trap.
type Verdict int

const (
	// Forward lets the held bytes through, and the connection goes on.
	Forward Verdict = iota
	// Drop discards them and cuts the connection.
	Drop
	// DropReply delivers them, and cuts the connection when the server answers,
	// so that the client never learns the outcome.
	DropReply
)

// DatabaseProxy relays connections to PostgreSQL, and breaks them on demand.
type DatabaseProxy struct {
	url              string
	network, address string
	relays           sync.WaitGroup

	mu     sync.Mutex
	links  map[*link]struct{}
	traps  []*trap
	closed bool
}

type trap struct {
	pattern []byte
	decide  func() Verdict
	done    chan struct{}
}

// A link is one client's connection and its counterpart to the server.
type link struct {
	client, server net.Conn
	muted          atomic.Bool
	ended          chan struct{}
}

func (l *link) cut() {
	_ = l.client.Close()
	_ = l.server.Close()
}

// Proxy listens on loopback in front of a database, on a socket or on TCP.
func Proxy(t testing.TB, databaseURL string) *DatabaseProxy {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	front := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password),
		Host: listener.Addr().String(), Path: "/" + config.Database,
		// Unprepared, so that each statement's text is sent every time it runs.
		RawQuery: "sslmode=disable&default_query_exec_mode=describe_exec",
	}
	p := &DatabaseProxy{url: front.String(), links: map[*link]struct{}{}}
	p.network, p.address = pgconn.NetworkAddress(config.Host, config.Port)
	p.relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.relays.Go(func() { p.relay(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.mu.Lock()
		p.closed = true
		p.mu.Unlock()
		p.CutAll()
		p.relays.Wait()
	})
	return p
}

// URL reaches the database through the proxy. It is for pgx only.
func (p *DatabaseProxy) URL() string { return p.url }

// CutAll closes every open connection. New ones are still accepted.
func (p *DatabaseProxy) CutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.cut()
	}
}

// OnSend sets a trap for the next time that a client sends pattern, which is
// case-sensitive. Those bytes are held for as long as decide runs; it may kill
// the client or set the next trap. The channel closes once the verdict has been
// carried out.
//
// A statement's text is sent before its arguments, so a trap on the text of one
// that has any springs before it runs. "commit" runs as soon as it is sent.
func (p *DatabaseProxy) OnSend(pattern string, decide func() Verdict) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	tr := &trap{pattern: []byte(pattern), decide: decide, done: make(chan struct{})}
	p.traps = append(p.traps, tr)
	return tr.done
}

// spring takes the first trap whose pattern ends in the last fresh bytes of seen.
func (p *DatabaseProxy) spring(seen []byte, fresh int) *trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, tr := range p.traps {
		if bytes.Contains(seen[max(0, len(seen)-fresh-len(tr.pattern)+1):], tr.pattern) {
			p.traps = slices.Delete(p.traps, i, i+1)
			return tr
		}
	}
	return nil
}

func (p *DatabaseProxy) relay(client net.Conn) {
	server, err := net.Dial(p.network, p.address)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server, ended: make(chan struct{})}
	p.mu.Lock()
	p.links[l] = struct{}{}
	if p.closed {
		l.cut()
	}
	p.mu.Unlock()

	go l.relayReplies()
	p.relayRequests(l)
	l.cut()
	<-l.ended

	p.mu.Lock()
	delete(p.links, l)
	p.mu.Unlock()
}

func (l *link) relayReplies() {
	defer close(l.ended)
	defer l.cut()
	buf := make([]byte, 32<<10)
	for {
		n, err := l.server.Read(buf)
		if err != nil || l.muted.Load() {
			return
		}
		if _, err := l.client.Write(buf[:n]); err != nil {
			return
		}
	}
}

func (p *DatabaseProxy) relayRequests(l *link) {
	// Earlier bytes are kept, since a pattern may be split between reads.
	const overlap = 4 << 10
	var seen []byte
	buf := make([]byte, 32<<10)
	for {
		n, err := l.client.Read(buf)
		if err != nil {
			return
		}
		seen = append(seen[max(0, len(seen)-overlap):], buf[:n]...)
		if tr := p.spring(seen, n); tr != nil {
			err = l.carryOut(tr, buf[:n])
		} else {
			_, err = l.server.Write(buf[:n])
		}
		if err != nil {
			return
		}
	}
}

// carryOut returns an error if the connection is over.
func (l *link) carryOut(tr *trap, held []byte) error {
	defer close(tr.done)
	verdict := tr.decide()
	if verdict == Drop {
		l.cut()
		return io.EOF
	}
	l.muted.Store(verdict == DropReply)
	if _, err := l.server.Write(held); err != nil || verdict == Forward {
		return err
	}
	<-l.ended
	return io.EOF
}
