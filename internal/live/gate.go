package live

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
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
	// The database's incarnation is polled, and trusted for less time than a restore takes.
	incarnationPoll = 50 * time.Millisecond
	incarnationLife = 125 * time.Millisecond
)

// Gate answers repeats from Valkey, without a round trip to PostgreSQL. It is only ever a
// short cut: a key turns a delivery away if it says that this very database has committed
// it, and in every other case, or on any failure, PostgreSQL decides. A nil Gate is open.
type Gate struct {
	option      valkey.ClientOption
	store       *store.Store
	log         *slog.Logger
	client      atomic.Pointer[valkey.Client] // nil while Valkey is down
	incarnation atomic.Pointer[incarnation]
}

type incarnation struct {
	name    string
	askedAt time.Time
}

// NewGate returns a gate on the Valkey or Redis at url. It connects in Run.
func NewGate(url string, s *store.Store, log *slog.Logger) (*Gate, error) {
	if !strings.Contains(url, "://") {
		url = "redis://" + url
	}
	option, err := valkey.ParseURL(url)
	if err != nil {
		// The library's message may quote the password.
		return nil, timeline.Errorf(timeline.ErrInvalid, "VALKEY_URL must look like redis://[user:password@]host:6379[/db], or begin with valkey://, rediss:// or unix://")
	}
	option.DisableCache, option.DisableRetry, option.AlwaysPipelining, option.PipelineMultiplex = true, true, true, -1
	option.Dialer.Timeout, option.ConnWriteTimeout = time.Second, time.Second
	return &Gate{option: option, store: s, log: log}, nil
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
	var wg sync.WaitGroup
	wg.Go(func() { g.watchDatabase(ctx) })
	defer wg.Wait()

	var client valkey.Client
	for was := ""; ; {
		var err error
		if client == nil {
			if client, err = valkey.NewClient(g.option); err != nil {
				client = nil
			}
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

func (g *Gate) watchDatabase(ctx context.Context) {
	for {
		if g.client.Load() != nil {
			askedAt := time.Now()
			ask, cancel := context.WithTimeout(ctx, 5*time.Second)
			name, _ := g.store.Incarnation(ask) // empty on failure, which opens the gate
			cancel()
			g.incarnation.Store(&incarnation{name, askedAt})
		}
		select {
		case <-time.After(incarnationPoll):
		case <-ctx.Done():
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
	if g == nil {
		return pass{}
	}
	p := pass{gate: g, key: gatePrefix + d.ID}
	known := g.incarnation.Load()
	if known != nil && known.name != "" {
		p.value = "done " + string(d.Platform) + " " + known.name
	}
	replies := g.do(ctx, func(b valkey.Builder) []valkey.Completed {
		return []valkey.Completed{b.Set().Key(p.key).Value("pending").Nx().Ex(gateTTL).Build(), b.Get().Key(p.key).Build()}
	})
	if replies != nil && p.value != "" && time.Since(known.askedAt) < incarnationLife {
		value, _ := replies[1].ToString()
		p.done = value == p.value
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
