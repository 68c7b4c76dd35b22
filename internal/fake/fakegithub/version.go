package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"time"
)

// The versions of the REST API.
const (
	Version2022 = "2022-11-28"
	Version2026 = "2026-03-10"
)

// Versions is which versions of the REST API a server has. The zero value has both, for good.
type Versions struct {
	Only2022 bool                 // an older Enterprise Server
	Sunsets  map[string]time.Time // by version, on the world's clock
}

// refuseVersion answers a REST request for a version that the server lacks or has retired.
func (s *Server) refuseVersion(w http.ResponseWriter, r *http.Request) (refused bool) {
	has, asked := s.Behaviour().Setup.Versions, cmp.Or(r.Header.Get("X-Github-Api-Version"), Version2022)
	sunset, ends := has.Sunsets[asked]
	switch {
	case asked != Version2022 && (asked != Version2026 || has.Only2022):
		reply(w, http.StatusBadRequest, map[string]string{
			"message": "Bad Request", "errors": fmt.Sprintf("X-GitHub-API-Version %q is not a supported version.", asked),
		})
		return true
	case ends && s.world.Clock.Now().After(sunset):
		refuse(w, http.StatusGone, "Gone")
		return true
	case ends:
		w.Header().Set("Sunset", sunset.UTC().Format(http.TimeFormat))
	}
	return false
}
