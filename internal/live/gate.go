package live

import (
	"context"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const (
	gatePrefix = "idemp:webhook:"
	gateTTL    = store.RedeliveryWindow
	// gateTimeout bounds each of a delivery's two commands, which keeps its cost under 50 ms.
	gateTimeout = 20 * time.Millisecond
	gateProbe   = 500 * time.Millisecond
)

// Gate answers repeats from Valkey, without a round trip to PostgreSQL. It is only ever a
// short cut: a key turns a delivery away if it says that this very database has committed
// it, and in every other case, or on any failure, PostgreSQL decides. A nil Gate is open.
type Gate struct {
	options     []valkey.ClientOption // the ways to connect, in the order to try them
	log         *slog.Logger
	client      atomic.Pointer[valkey.Client] // nil while Valkey is down
	incarnation incarnationCache
}

// NewGate returns a gate on the Valkey or Redis at url. It connects in Run.
func NewGate(url string, s *store.Store, log *slog.Logger) (*Gate, error) {
	options, err := clientOptions(url)
	if err != nil {
		// The library's message may quote the password.
		return nil, timeline.Errorf(timeline.ErrInvalid, "VALKEY_URL must look like redis://[user:password@]host:6379[/db], or begin with valkey://, rediss:// or unix://")
	}
	return &Gate{options: options, log: log, incarnation: incarnationCache{store: s}}, nil
}

func clientOptions(address string) ([]valkey.ClientOption, error) {
	if !strings.Contains(address, "://") {
		address = "redis://" + address
	}
	option, err := valkey.ParseURL(address)
	if err != nil {
		return nil, err
	}
	option.DisableCache, option.DisableRetry, option.AlwaysPipelining, option.PipelineMultiplex = true, true, true, -1
	option.Dialer.Timeout, option.ConnWriteTimeout = time.Second, time.Second
	if option.Sentinel.MasterSet == "" {
		return []valkey.ClientOption{option}, nil
	}
	// A Sentinel may be open, or share its server's password and TLS, or have its own password.
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	option.Sentinel.Dialer = option.Dialer
	guarded := option
	guarded.Sentinel.Username, guarded.Sentinel.Password, guarded.Sentinel.TLSConfig = option.Username, option.Password, option.TLSConfig
	if q := u.Query(); q.Has("sentinel_password") {
		guarded.Sentinel.Username, guarded.Sentinel.Password = q.Get("sentinel_username"), q.Get("sentinel_password")
	}
	return []valkey.ClientOption{option, guarded}, nil
}

func (g *Gate) connect() (client valkey.Client, err error) {
	for _, option := range g.options {
		if client, err = valkey.NewClient(option); err == nil {
			return client, nil
		}
	}
	return nil, err
}

// State is "off" with no gate, else "up" or "down".
func (g *Gate) State() string {
	switch {
	case g == nil:
		return "off"
	case g.client.Load() == nil:
		return "down"
	}
	return "up"
}

// Run keeps the gate connected until ctx ends.
func (g *Gate) Run(ctx context.Context) {
	g.incarnation.refresh()
	var client valkey.Client
	for was := ""; ; {
		var err error
		if client == nil {
			client, err = g.connect()
		}
		if client != nil {
			probe, cancel := context.WithTimeout(ctx, 2*gateTimeout)
			err = client.Do(probe, client.B().Set().Key(gatePrefix).Value("probe").Ex(time.Minute).Build()).Error()
			cancel()
		}
		if err == nil {
			g.client.Store(new(client))
		} else {
			g.client.Store(nil)
		}
		if state := g.State(); state != was && ctx.Err() == nil {
			if was = state; err == nil {
				g.log.Info("Valkey is up")
			} else {
				g.log.Warn("Valkey is down; deliveries go straight to PostgreSQL", "error", err)
			}
		}
		select {
		case <-time.After(gateProbe):
		case <-ctx.Done():
			if g.client.Store(nil); client != nil {
				client.Close()
			}
			return
		}
	}
}

// pass is a delivery's way through the gate.
type pass struct {
	done  bool // it has been committed before
	gate  *Gate
	key   string
	value string // what marks it done; empty if nothing may
}

// enter claims a delivery's key. The incarnation is taken before the commit, so a key
// can never vouch for a database that was restored in between.
func (g *Gate) enter(ctx context.Context, d timeline.Delivery) pass {
	if g.State() != "up" {
		return pass{}
	}
	p := pass{gate: g, key: gatePrefix + d.ID}
	known := g.incarnation.last()
	replies := g.do(ctx, func(b valkey.Builder) []valkey.Completed {
		return []valkey.Completed{b.Set().Key(p.key).Value("pending").Nx().Ex(gateTTL).Build(), b.Get().Key(p.key).Build()}
	})
	if replies == nil {
		return pass{}
	}
	// An outdated name is safe to write, since it matches nothing. Only a repeat needs the present one.
	stored, _ := replies[1].ToString()
	done := "done " + string(d.Platform) + " "
	if strings.HasPrefix(stored, done) {
		known = g.incarnation.current(gateTimeout)
	}
	if known != "" {
		p.value = done + known
		p.done = stored == p.value
	}
	return p
}

func (p pass) markDone(ctx context.Context) {
	if p.value != "" {
		p.gate.do(ctx, func(b valkey.Builder) []valkey.Completed {
			return []valkey.Completed{b.Set().Key(p.key).Value(p.value).Ex(gateTTL).Build()}
		})
	}
}

// do sends commands. If any fails it returns nil, and Valkey counts as down until Run
// finds otherwise.
func (g *Gate) do(ctx context.Context, build func(valkey.Builder) []valkey.Completed) []valkey.ValkeyResult {
	client := g.client.Load()
	if client == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gateTimeout)
	defer cancel()
	// The client ignores the deadline while it dials, so it is not waited for past it.
	answered := make(chan []valkey.ValkeyResult, 1)
	go func() { answered <- (*client).DoMulti(ctx, build((*client).B())...) }()
	select {
	case replies := <-answered:
		if !slices.ContainsFunc(replies, func(r valkey.ValkeyResult) bool { return r.Error() != nil && !valkey.IsValkeyNil(r.Error()) }) {
			return replies
		}
	case <-ctx.Done():
	}
	g.client.Store(nil)
	return nil
}
