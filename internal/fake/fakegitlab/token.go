package fakegitlab

import (
	"net/http"
	"time"
)

// TokenInfo is what GitLab says of the tokens. They work whatever it is.
type TokenInfo struct {
	Scopes  []string // default read_api
	Expires time.Time
	Untold  bool // an old GitLab, which has no route for it
	// Forbidden is the routes about itself that a fine-grained token may not read.
	Forbidden struct{ User, Token bool }
}

func getUser(c *call) {
	if c.behaviour.Token.Forbidden.User {
		c.refuse(http.StatusForbidden, "Forbidden")
		return
	}
	c.reply(tokenUser)
}

func getToken(c *call) {
	info := c.behaviour.Token
	if info.Untold {
		c.refuse(http.StatusNotFound, "Not Found")
		return
	}
	if info.Forbidden.Token {
		c.refuse(http.StatusForbidden, "Forbidden")
		return
	}
	token := object{"id": 1, "user_id": tokenUser["id"], "name": "labeltrail", "active": true, "revoked": false, "scopes": []string{"read_api"}, "expires_at": nil}
	if info.Scopes != nil {
		token["scopes"] = info.Scopes
	}
	if !info.Expires.IsZero() {
		token["expires_at"] = info.Expires.Format(time.DateOnly)
	}
	c.reply(token)
}
