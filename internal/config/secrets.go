package config

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"labeltrail/internal/timeline"
)

// CheckSecrets refuses to serve a database of the operator's own without secrets.
func (s Settings) CheckSecrets() error {
	if s.DatabaseURL == "" {
		return nil
	}
	var errs []error
	missing := func(name string) {
		errs = append(errs, timeline.Errorf(timeline.ErrInvalid, "%s is required with DATABASE_URL: make one with `openssl rand -hex 32`", name))
	}
	// A server for GitLab alone needs no secret for GitHub, and refuses its deliveries.
	if s.GitHubSecrets == nil && s.GitLabSecrets == nil && s.GitLabSigningToken == "" {
		missing("GITHUB_WEBHOOK_SECRET")
	}
	if len(s.Access.Keys) == 0 {
		missing("API_KEYS")
	}
	return errors.Join(errs...)
}

// KeepSecrets fills in the secrets that are not set from files in the private database's
// folder, making them on first use. It logs where they are, never what.
func (s *Settings) KeepSecrets(dir string, log *slog.Logger) error {
	keep := func(setting, file string) ([]string, error) {
		path := filepath.Join(dir, file)
		secret, err := keptSecret(path)
		if err != nil {
			return nil, fmt.Errorf("keep %s in %s: %w", setting, path, err)
		}
		log.Info(setting+" is not set, so the one in this file is used", "file", path)
		return []string{secret}, nil
	}
	var err error
	if s.GitHubSecrets == nil {
		s.GitHubSecrets, err = keep("GITHUB_WEBHOOK_SECRET", "webhook-secret")
	}
	if err == nil && len(s.Access.Keys) == 0 {
		s.Access.Keys, err = keep("API_KEYS", "api-key")
	}
	return err
}

func keptSecret(path string) (string, error) {
	// Linked into place whole, so that neither a crash nor a second process sees half of one.
	tmp, err := os.CreateTemp(filepath.Dir(path), ".secret")
	if err != nil {
		return "", err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, tmp.Sync(), tmp.Close()); err != nil {
		return "", err
	}
	if err := os.Link(tmp.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	text, err := os.ReadFile(path)
	secret := strings.TrimSpace(string(text))
	if err == nil && secret == "" {
		err = errors.New("the file is empty: delete it to get a new secret")
	}
	return secret, err
}
