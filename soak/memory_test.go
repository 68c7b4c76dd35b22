package soak

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// gauges are what must stay flat: late in the run, each may exceed its early level by its
// slack. The heap goal is twice the live heap, and so the finest test; resident memory
// also grows until garbage has first reached that goal.
var gauges = [...]struct {
	metric, name string
	unit, slack  float64
}{
	{"process_resident_memory_bytes", "MB resident", 1 << 20, 24},
	{"go_memstats_next_gc_bytes", "MB heap goal", 1 << 20, 8},
	{"go_goroutines", "goroutines", 1, 60},
	{"process_open_fds", "open files", 1, 60},
}

// sample is one reading of the survivor's gauges.
type sample [len(gauges)]float64

func (m sample) String() string {
	var parts []string
	for i, g := range gauges {
		parts = append(parts, fmt.Sprintf("%.0f %s", m[i], g.name))
	}
	return strings.Join(parts, ", ")
}

func (s *sim) sampleMemory() {
	metrics := s.call(http.MethodGet, "/metrics", "")
	var m sample
	for i, g := range gauges {
		_, rest, _ := strings.Cut(metrics, "\n"+g.metric+" ")
		text, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			s.Fatalf("/metrics has no %s", g.metric)
		}
		m[i] = value / g.unit
	}
	s.memory = append(s.memory, m)
}

func median(samples []sample) (m sample) {
	for i := range gauges {
		var values []float64
		for _, s := range samples {
			values = append(values, s[i])
		}
		slices.Sort(values)
		m[i] = values[len(values)/2]
	}
	return m
}

// checkMemory compares the second tenth of the run, when caches are warm, with the last fifth.
func (s *sim) checkMemory() {
	fifth := len(s.memory) / 5
	early, late := median(s.memory[fifth/2:fifth]), median(s.memory[4*fifth:])
	s.say("the replica that was never killed: early %s; late %s", early, late)
	for i, g := range gauges {
		if late[i] > early[i]+g.slack {
			s.Errorf("memory is not flat: %.0f grew to %.0f %s", early[i], late[i], g.name)
		}
	}
}
