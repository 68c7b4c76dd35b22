package api

import (
	"context"
	"net/http"
	"time"

	"labeltrail/internal/httperr"
	"labeltrail/internal/pg"
)

type health struct {
	Status   string `json:"status" enum:"ok"`
	Database string `json:"database" enum:"up"`
	Valkey   string `json:"valkey" enum:"off,up,down" doc:"Deliveries are stored in every state."`
}

func (s *server) routeHealth() {
	op := get("health", HealthPath, "Whether PostgreSQL answers and takes writes")
	op.Security = []map[string][]string{{}}
	route(s, op, func(ctx context.Context, _ *struct{}) (health, error) {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		if err := s.Store.DB.Writable(ctx); pg.ReadOnly(err) {
			return health{}, httperr.New(http.StatusServiceUnavailable, err.Error())
		} else if err != nil {
			return health{}, httperr.New(http.StatusServiceUnavailable, "the database does not answer")
		}
		return health{"ok", "up", s.GateState()}, nil
	})
}
