// Package httperr is the one shape of error that every route answers with.
package httperr

import (
	"encoding/json"
	"net/http"
)

// Problem is an error reply, with the mirror's fields.
type Problem struct {
	StatusCode int    `json:"statusCode"`
	Message    string `json:"message" doc:"The cause, and what to do about it."`
	Reason     string `json:"error" doc:"The status code's name."`
}

// New returns a Problem.
func New(status int, message string) *Problem {
	return &Problem{StatusCode: status, Message: message, Reason: http.StatusText(status)}
}

func (p *Problem) Error() string { return p.Message }

// GetStatus returns the HTTP status.
func (p *Problem) GetStatus() int { return p.StatusCode }

// Write answers a request with a Problem.
func Write(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(New(status, message)) // the client has gone
}
