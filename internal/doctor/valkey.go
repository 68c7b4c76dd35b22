package doctor

import (
	"context"
	"errors"

	"labeltrail/internal/live"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func checkValkey(ctx context.Context, url string) []Check {
	s := section{subject: "Valkey"}
	if url == "" {
		s.skip("connection", "VALKEY_URL is not set, and need not be")
		return s.checks
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	switch err := live.CheckValkey(ctx, url); {
	case err == nil:
		s.pass("connection", "it answers, and takes writes")
	case errors.Is(err, timeline.ErrInvalid):
		s.add("connection", provider.Broken, err.Error(), "correct it, or unset it")
	default:
		s.add("connection", provider.Warning, err.Error(), "start it, or correct or unset VALKEY_URL; deliveries are stored without it")
	}
	return s.checks
}
