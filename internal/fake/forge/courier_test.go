package forge

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
)

func TestCourierDoesWhatItCounts(t *testing.T) {
	t.Parallel()
	for _, p := range []Policy{{}, {Delay: .3}, {Shuffle: true}, {Lose: .2, Repeat: .2, Duplicate: .2, Delay: .2, Workers: 4}} {
		type arrival struct{ id, body string }
		arrivals := make(chan arrival, 600)
		srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			arrivals <- arrival{r.Header.Get("Id"), string(body)}
			w.WriteHeader(http.StatusAccepted)
		}))
		c := NewCourier(p, srv.URL)
		for i := range 200 {
			c.Post(Delivery{IDHeader: "Id", Body: []byte(strconv.Itoa(1000 + i))})
		}
		if err := c.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
		srv.Close()
		close(arrivals)
		var order []string
		ids, bodies := map[string]bool{}, map[string]bool{}
		for a := range arrivals {
			order, ids[a.id], bodies[a.body] = append(order, a.body), true, true
		}
		s := c.Stats()
		if len(bodies) != 200-s.Lost || len(ids) != len(bodies)+s.Duplicated || len(order) != len(ids)+s.Repeated || s.Statuses[202] != len(order) ||
			(s.Lost*s.Repeated*s.Duplicated > 0) != (p.Lose > 0) || slices.IsSorted(order) != (p == Policy{}) {
			t.Errorf("%+v: %d arrivals, %d ids and %d bodies, with %+v", p, len(order), len(ids), len(bodies), s)
		}
	}
}
