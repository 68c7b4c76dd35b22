package config

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"labeltrail/internal/timeline"
)

// appKey returns the App's private key as PEM. No error repeats a setting's value, which
// may be the key.
func (s Settings) appKey() ([]byte, error) {
	if s.GitHubKeyPath == "" {
		return restorePEM(s.GitHubKey)
	}
	key, err := os.ReadFile(s.GitHubKeyPath)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, timeline.Errorf(timeline.ErrInvalid,
			"GITHUB_PRIVATE_KEY_PATH must be the path of a readable .pem file (the key itself goes in GITHUB_PRIVATE_KEY): %w", pathErr.Err)
	}
	return key, err
}

var (
	pemBlock       = regexp.MustCompile(`(-----BEGIN [A-Z ]+-----)([^-]+)(-----END [A-Z ]+-----)`)
	escapedNewline = regexp.MustCompile(`\\+[rn]`)
)

// restorePEM undoes what it takes to fit a key in a variable: newlines escaped, turned into
// spaces or dropped, or the whole file in base64.
func restorePEM(text string) ([]byte, error) {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		text = string(decoded)
	}
	parts := pemBlock.FindStringSubmatch(escapedNewline.ReplaceAllString(text, "\n"))
	switch {
	case parts != nil:
		return []byte(parts[1] + "\n" + strings.Join(strings.Fields(parts[2]), "") + "\n" + parts[3] + "\n"), nil
	case strings.Contains(text, "-----BEGIN"):
		return nil, timeline.Errorf(timeline.ErrInvalid, `GITHUB_PRIVATE_KEY is cut short, as when an env file keeps only its first line: write it on one line, with \n for each newline`)
	}
	return nil, timeline.Errorf(timeline.ErrInvalid, "GITHUB_PRIVATE_KEY must be the text of the App's .pem file, from -----BEGIN on; the file's path goes in GITHUB_PRIVATE_KEY_PATH")
}
