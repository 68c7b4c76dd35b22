package live

import (
	"context"

	"github.com/valkey-io/valkey-go"
)

// CheckValkey returns nil if a Gate could use the Valkey at url. It writes nothing.
func CheckValkey(ctx context.Context, url string) error {
	gate, err := NewGate(url, nil, nil)
	if err != nil {
		return err
	}
	client, err := gate.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	// XX sets only a key that exists, as this one never does, but a replica still refuses it.
	err = client.Do(ctx, client.B().Set().Key(gatePrefix+"\x00").Value("").Xx().Build()).Error()
	if valkey.IsValkeyNil(err) {
		return nil
	}
	return err
}
