package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestAKeyThatOnlyReadsIsNoAdminKeyToo(t *testing.T) {
	if _, err := load("API_KEYS=a,b", "READ_API_KEYS=c, b"); !strings.Contains(fmt.Sprint(err), "READ_API_KEYS has a key that API_KEYS has too") {
		t.Errorf("got %v", err)
	}
}
