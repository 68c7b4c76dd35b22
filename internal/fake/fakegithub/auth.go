package fakegithub

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"labeltrail/internal/fake/forge"
)

// grant is what a token stands for. A personal token's is zero.
type grant struct {
	install       *installation
	from, expires time.Time
}

// Revoke makes a token bad.
func (s *Server) Revoke(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tokens, token)
}

// ExpireTokens ends every installation token issued so far.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.tokens, func(_ string, g grant) bool { return g.install != nil })
}

// authenticate names the call's credential, or says why it cannot. Tokens and
// JWTs live in real time, since a client signs and renews them by its own clock.
func (s *Server) authenticate(c *call) (problem string) {
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "bearer") && (!strings.EqualFold(scheme, "token") || c.resource == app) {
		return "Requires authentication"
	}
	if c.resource == app {
		c.request.Credential = "app"
		return s.checkJWT(token)
	}
	g, ok := s.tokens[token]
	if !ok || g.install != nil && (s.authTime().Before(g.from) || s.authTime().After(g.expires) || !g.install.live()) {
		return "Bad credentials"
	}
	c.request.Credential, c.request.Token, c.install = token, token, g.install
	if g.install != nil {
		c.request.Credential = fmt.Sprintf("installation %d", g.install.id)
	}
	return ""
}

// authTime is the clock for tokens.
func (s *Server) authTime() time.Time { return time.Now().Add(-s.Behaviour().ClientAhead) }

func (s *Server) checkJWT(token string) (problem string) {
	if s.opts.AppKey == nil {
		return "Integration not found"
	}
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return s.opts.AppKey, nil },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithJSONNumber(), jwt.WithTimeFunc(s.authTime))
	if errors.Is(err, jwt.ErrTokenUsedBeforeIssued) {
		return "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued"
	}
	if errors.Is(err, jwt.ErrTokenExpired) {
		return "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires"
	}
	if err != nil || claims["iat"] == nil {
		return "A JSON web token could not be decoded"
	}
	if fmt.Sprint(claims["iss"]) != strconv.FormatInt(s.opts.AppID, 10) {
		return "Integration not found"
	}
	if exp, _ := claims.GetExpirationTime(); exp.Sub(s.authTime()) > 10*time.Minute {
		return "'Expiration time' claim ('exp') is too far in the future"
	}
	return ""
}

func (s *Server) issueToken(c *call) {
	in := s.installation(c.pathNumber("id"))
	if in == nil || !in.live() {
		refuse(c.w, http.StatusNotFound, "Not Found")
		return
	}
	if c.behaviour.Setup.Suspended {
		refuse(c.w, http.StatusForbidden, "This installation has been suspended")
		return
	}
	token := fmt.Sprintf("ghs_%d_%s.%s", s.opts.AppID, rand.Text(), rand.Text())
	g := grant{in, s.authTime().Add(c.behaviour.TokenDelay), s.authTime().Add(cmp.Or(c.behaviour.TokenLifetime, time.Hour))}
	s.mu.Lock()
	s.tokens[token] = g
	s.stats.Tokens++
	s.mu.Unlock()
	s.write(c, http.StatusCreated, func(d *doc) {
		d.object("", func() {
			d.text("token", token)
			d.time("expires_at", g.expires)
			d.permissions(c.behaviour.Setup)
			d.text("repository_selection", in.selection())
		})
	})
}

func (s *Server) getInstallation(c *call) {
	s.withRepo(c, func(c *call, r *forge.Repo) {
		in := s.installationFor(r.Owner.ID, r.ID)
		if in == nil {
			refuse(c.w, http.StatusNotFound, "Not Found")
			return
		}
		s.write(c, http.StatusOK, func(d *doc) { s.describe(d, "", in) })
	})
}

func (s *Server) listInstallations(c *call) {
	s.mu.Lock()
	live := slices.DeleteFunc(slices.Clone(s.installations), func(in *installation) bool { return !in.live() })
	s.mu.Unlock()
	s.world.Read(func(forge.View) {
		writePage(s, c, live, func(d *doc, in *installation) { s.describe(d, "", in) })
	})
}

func (s *Server) listInstalledRepos(c *call) {
	if c.install == nil {
		refuse(c.w, http.StatusForbidden, "You must authenticate with an installation access token.")
		return
	}
	s.world.Read(func(v forge.View) {
		all := c.install.reach(v)
		repos := restPage(c, all)
		s.write(c, http.StatusOK, func(d *doc) {
			d.object("", func() {
				d.number("total_count", int64(len(all)))
				d.array("repositories", func() {
					for _, r := range repos {
						d.listedRepo(v, r)
					}
				})
			})
		})
	})
}
