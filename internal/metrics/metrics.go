// Package metrics exports deliveries and the health of the sync to Prometheus.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Metrics is one server's registry.
type Metrics struct {
	registry   *prometheus.Registry
	deliveries *prometheus.CounterVec
	latency    *prometheus.HistogramVec
}

// New returns metrics that read the state of the sync from the database at each scrape, so that
// every replica reports the same.
func New(answers *query.Answers, gateState func() string) *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "labeltrail_deliveries_total", Help: "Webhook deliveries, by outcome.",
		}, []string{"platform", "outcome"}),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "labeltrail_delivery_seconds", Help: "Time from a delivery's headers to its reply.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 2.5, 10},
		}, []string{"platform"}),
	}
	m.registry.MustRegister(m.deliveries, m.latency, syncCollector{answers, gateState},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Delivery counts a delivery.
func (m *Metrics) Delivery(platform timeline.Platform, outcome string, took time.Duration) {
	m.deliveries.WithLabelValues(string(platform), outcome).Inc()
	m.latency.WithLabelValues(string(platform)).Observe(took.Seconds())
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("labeltrail_"+name, help, labels, nil)
}

var (
	databaseUp = gauge("database_up", "Whether PostgreSQL answered this scrape.")
	writable   = gauge("database_writable", "Whether PostgreSQL takes writes; absent while it does not answer.")
	statusUp   = gauge("status_up", "Whether the sync's state was read in time. If not, its gauges are absent.")
	valkeyUp   = gauge("valkey_up", "Whether the Valkey gate is in use; absent with no VALKEY_URL.")
	tracked    = gauge("repo_tracked", "Whether the repository is followed.", "repo")
	lastRead   = gauge("repo_last_read_timestamp_seconds", "When a read last ended well; 0 if none has.", "repo")
	failing    = gauge("repo_failing", "Whether a step has failed since a read last ended well.", "repo")
	rows       = gauge("repo_rows", "Rows that the timeline has not confirmed.", "repo", "state")
	marked     = gauge("repo_marked_targets", "Targets waiting to be read.", "repo")
	jobRead    = gauge("job_targets_read", "Targets read so far by an unfinished job.", "repo", "kind")
	jobTotal   = gauge("job_targets_total", "Targets that an unfinished job will read; 0 if unknown.", "repo", "kind")
	waits      = gauge("waits", "Pieces of work that another session of PostgreSQL holds up.")
	pointsLeft = gauge("points_left", "Rate-limit points left.", "host", "credential")
	limited    = gauge("rate_limited", "Whether the provider has told the credential to wait.", "host", "credential")
)

// scrapeTimeout is well within the 10 s that Prometheus allows.
const scrapeTimeout = 5 * time.Second

type syncCollector struct {
	answers   *query.Answers
	gateState func() string
}

// Describe sends nothing, which makes the collector an unchecked one.
func (syncCollector) Describe(chan<- *prometheus.Desc) {}

func (c syncCollector) Collect(ch chan<- prometheus.Metric) {
	set := func(desc *prometheus.Desc, value float64, labels ...string) {
		ch <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	if state := c.gateState(); state != "off" {
		set(valkeyUp, oneIf(state == "up"))
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	err := c.answers.Writable(ctx)
	answers := err == nil || pg.ReadOnly(err)
	if set(databaseUp, oneIf(answers)); answers {
		set(writable, oneIf(err == nil))
	}
	status, err := c.answers.Status(ctx, 0)
	if set(statusUp, oneIf(err == nil)); err == nil {
		set(waits, float64(len(status.Waits)))
	}
	for _, r := range status.Repos {
		var at float64
		if r.LastReadAt != nil {
			at = float64(r.LastReadAt.Unix())
		}
		set(tracked, oneIf(r.Tracking == store.Tracked), r.FullName)
		set(lastRead, at, r.FullName)
		set(failing, oneIf(r.LastError != nil), r.FullName)
		set(rows, float64(r.Provisional), r.FullName, string(timeline.Provisional))
		set(rows, float64(r.Unconfirmed), r.FullName, string(timeline.Unconfirmed))
		set(marked, float64(r.Marked), r.FullName)
		for _, job := range r.Jobs {
			set(jobRead, float64(job.Counts.Targets), r.FullName, string(job.Kind))
			set(jobTotal, float64(job.Total), r.FullName, string(job.Kind))
		}
	}
	for _, a := range status.Accounts {
		set(pointsLeft, float64(a.Left), a.Host, a.Name)
		set(limited, oneIf(a.WaitUntil != nil), a.Host, a.Name)
	}
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
