package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Delivery is a rendered webhook.
type Delivery struct {
	ID       string // set by Post if empty
	IDHeader string // the header that carries ID
	Header   http.Header
	Body     []byte
	// Seal, if set, finishes the headers of each attempt, for a signature over the id and time.
	Seal func(h http.Header, id string, body []byte)

	// The rest is for a provider's list of deliveries.
	Event, Action          string
	RepoID, InstallationID int64
	Redelivery             bool
}

// Policy says how badly a courier works. Rates are from 0 to 1, and the zero
// policy delivers everything once and in order.
type Policy struct {
	Seed      uint64
	Lose      float64 // never sent
	Repeat    float64 // sent again under the same id
	Duplicate float64 // sent again under a new id
	Delay     float64 // held back for 1 to MaxDelay calls of Send
	MaxDelay  int     // default 3
	Shuffle   bool    // each call sends in random order
	Workers   int     // default 1; more makes the order of arrival a race
}

// Result is the outcome of one attempt, or of a lost delivery.
type Result struct {
	Delivery Delivery
	URL      string
	Status   int // 0 if lost or unanswered
	Lost     bool
	Err      error
}

// CourierStats counts what a courier has done.
type CourierStats struct {
	Posted, Lost, Repeated, Duplicated, Delayed, Sent int
	Statuses                                          map[int]int // 0 counts the unanswered
}

type parcel struct {
	Delivery
	due int // the round in which to send it
	url string
}

// Courier queues deliveries, and sends them when told to.
type Courier struct {
	client *http.Client

	mu        sync.Mutex
	policy    Policy
	rand      *rand.Rand
	urls      []string
	queue     []parcel
	round     int
	serial    int64
	stats     CourierStats
	observers []func(Result)
}

// NewCourier returns a courier that sends each delivery to one of the URLs.
func NewCourier(p Policy, urls ...string) *Courier {
	return &Courier{
		client: &http.Client{
			Timeout:       10 * time.Second,
			Transport:     &http.Transport{MaxIdleConnsPerHost: 256},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		policy: p, rand: rand.New(rand.NewPCG(p.Seed, 1)), urls: urls,
		stats: CourierStats{Statuses: map[int]int{}},
	}
}

// Close closes the courier's idle connections.
func (c *Courier) Close() { c.client.CloseIdleConnections() }

// SetURLs replaces the receivers.
func (c *Courier) SetURLs(urls ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.urls = urls
}

// SetPolicy replaces the policy for what is posted next. The first seed stays.
func (c *Courier) SetPolicy(p Policy) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.policy = p
}

// OnResult has f called with every later result, perhaps from several
// goroutines at once. f must not call the world.
func (c *Courier) OnResult(f func(Result)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.observers = append(c.observers, f)
}

// Stats returns the counts so far.
func (c *Courier) Stats() CourierStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.stats
	s.Statuses = maps.Clone(s.Statuses)
	return s
}

// Pending counts the queued deliveries.
func (c *Courier) Pending() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.queue)
}

// Post queues a delivery under the policy.
func (c *Courier) Post(d Delivery) {
	c.mu.Lock()
	if d.ID == "" {
		d.ID = c.newID()
	}
	c.stats.Posted++
	if c.roll(c.policy.Lose, &c.stats.Lost) {
		observers := c.observers
		c.mu.Unlock()
		for _, f := range observers {
			f(Result{Delivery: d, Lost: true})
		}
		return
	}
	defer c.mu.Unlock()
	c.enqueue(d)
	if c.roll(c.policy.Repeat, &c.stats.Repeated) {
		c.enqueue(d)
	}
	if c.roll(c.policy.Duplicate, &c.stats.Duplicated) {
		d.ID = c.newID()
		c.enqueue(d)
	}
}

func (c *Courier) roll(rate float64, count *int) bool {
	hit := c.rand.Float64() < rate
	if hit {
		*count++
	}
	return hit
}

// newID is random whatever the seed, so that two couriers never share an id.
func (c *Courier) newID() string {
	c.serial++
	r := rand.Uint64()
	return fmt.Sprintf("%08x-%04x-1%03x-8%03x-%012x", r>>32, r>>16&0xffff, r>>4&0xfff, r&0xfff, c.serial)
}

func (c *Courier) enqueue(d Delivery) {
	p := parcel{Delivery: d, due: c.round}
	if c.roll(c.policy.Delay, &c.stats.Delayed) {
		rounds := c.policy.MaxDelay
		if rounds <= 0 {
			rounds = 3
		}
		p.due += 1 + c.rand.IntN(rounds)
	}
	c.queue = append(c.queue, p)
}

// Take empties the queue and returns what was in it, to be sent by hand.
func (c *Courier) Take() []Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := make([]Delivery, len(c.queue))
	for i, p := range c.queue {
		out[i] = p.Delivery
	}
	c.queue = nil
	return out
}

// Send sends what is due and waits for the answers. Like a real host it never
// retries; it returns the first failure or answer outside 2xx.
func (c *Courier) Send(ctx context.Context) error {
	c.mu.Lock()
	if len(c.urls) == 0 {
		c.mu.Unlock()
		return errNoURL
	}
	var due []Delivery
	c.queue = slices.DeleteFunc(c.queue, func(p parcel) bool {
		if p.due <= c.round {
			due = append(due, p.Delivery)
		}
		return p.due <= c.round
	})
	c.round++
	if c.policy.Shuffle {
		c.rand.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
	}
	c.mu.Unlock()
	return c.Deliver(ctx, due...)
}

var errNoURL = errors.New("the courier has no URL: call SetURLs")

// Flush sends until nothing is queued, and returns the first error of Send.
func (c *Courier) Flush(ctx context.Context) error {
	var first error
	for c.Pending() > 0 {
		err := c.Send(ctx)
		if errors.Is(err, errNoURL) || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if first == nil {
			first = err
		}
	}
	return first
}

// Run calls Send at every interval until ctx ends. Failures show in Stats.
func (c *Courier) Run(ctx context.Context, interval time.Duration) {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			_ = c.Send(ctx)
		}
	}
}

// Deliver sends the deliveries now, past the queue and the policy's mischief.
func (c *Courier) Deliver(ctx context.Context, deliveries ...Delivery) error {
	c.mu.Lock()
	urls, workers, observers, sent := c.urls, max(1, c.policy.Workers), c.observers, c.stats.Sent
	c.mu.Unlock()
	if len(urls) == 0 {
		return errNoURL
	}
	var (
		first error
		wg    sync.WaitGroup
		work  = make(chan parcel)
	)
	for range workers {
		wg.Go(func() {
			for p := range work {
				res := Result{Delivery: p.Delivery, URL: p.url}
				res.Status, res.Err = c.attempt(ctx, p)
				c.mu.Lock()
				c.stats.Sent++
				c.stats.Statuses[res.Status]++
				if first == nil {
					first = res.Err
				}
				c.mu.Unlock()
				for _, f := range observers {
					f(res)
				}
			}
		})
	}
	for i, d := range deliveries {
		work <- parcel{Delivery: d, url: urls[(sent+i)%len(urls)]}
	}
	close(work)
	wg.Wait()
	return first
}

func (c *Courier) attempt(ctx context.Context, p parcel) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(p.Body))
	if err != nil {
		return 0, fmt.Errorf("delivery %s: %w", p.ID, err)
	}
	maps.Copy(req.Header, p.Header)
	if p.IDHeader != "" {
		req.Header.Set(p.IDHeader, p.ID)
	}
	if p.Seal != nil {
		p.Seal(req.Header, p.ID, p.Body)
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return 0, fmt.Errorf("delivery %s: %w", p.ID, err)
	}
	defer func() { _ = resp.Body.Close() }()
	answer, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<10))
	if resp.StatusCode/100 != 2 {
		return resp.StatusCode, fmt.Errorf("delivery %s (%s %s): status %d: %q", p.ID, p.Event, p.Action, resp.StatusCode, answer)
	}
	return resp.StatusCode, nil
}
