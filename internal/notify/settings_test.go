package notify_test

import (
	"errors"
	"strings"
	"testing"

	"labeltrail/internal/config"
	"labeltrail/internal/notify"
	"labeltrail/internal/timeline"
)

func TestAnUnknownSignIsRefusedByItsSettingsName(t *testing.T) {
	_, err := notify.ParseSettings(config.Alerts{Signs: []string{"odd"}})
	if !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), "NOTIFY_SIGNS") {
		t.Errorf("got %v", err)
	}
}
