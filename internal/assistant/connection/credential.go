package connection

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// credential is stored sealed. A person's own token is an access token with no Client.
type credential struct {
	Client Client
	Tokens Tokens
	// Former is the access token before this one, which may still be good.
	Former string
	// RefreshAt is zero for a token that does not say when it runs out.
	RefreshAt int64
}

func (credential) String() string { return redacted }

func (c credential) with(tokens Tokens, now int64) credential {
	tokens.Refresh = cmp.Or(tokens.Refresh, c.Tokens.Refresh)
	next := credential{Client: c.Client, Tokens: tokens, Former: c.Tokens.Access}
	if tokens.Life > 0 && tokens.Refresh != "" {
		next.RefreshAt = now + (tokens.Life - min(time.Minute, tokens.Life/10)).Milliseconds()
	}
	return next
}

const forCredential, forSignIn = "credential", "sign-in"

// binding keeps a secret from opening in another row, for another person or for another server.
func binding(row query.Connection, purpose string) string {
	return strings.Join([]string{purpose, row.ID, row.PersonID, row.Url}, " ")
}

func (s *Service) seal(row query.Connection, purpose string, value any) (string, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return s.Vault.Seal(binding(row, purpose), plain)
}

func (s *Service) unseal(row query.Connection, purpose, sealed string, value any) error {
	plain, err := s.Vault.Open(binding(row, purpose), sealed)
	if err != nil {
		return s.reconnect(row, "This server's secret key does not open its credential")
	}
	return json.Unmarshal(plain, value)
}

func (s *Service) credentialOf(row query.Connection) (held credential, err error) {
	if row.Sealed != "" {
		err = s.unseal(row, forCredential, row.Sealed, &held)
	}
	return held, err
}

func (s *Service) reconnect(row query.Connection, why string) error {
	return fault.New(fault.Conflict, "Reconnect %s, under Connections in Settings. %s.", row.Name, why)
}

// hider takes the credential out of a server's words, in each spelling that an echo of it is likely to have.
// Use it after store.Storable, which could put one together again.
func (c credential) hider() *strings.Replacer {
	var spellings []string
	for _, secret := range []string{c.Tokens.Access, c.Tokens.Refresh, c.Client.Secret, c.Former} {
		if secret == "" {
			continue
		}
		inJSON, _ := json.Marshal(secret) // strings always marshal
		spellings = append(spellings, secret, url.QueryEscape(secret), string(inJSON[1:len(inJSON)-1]), strings.ReplaceAll(secret, "/", `\/`))
		// Inside longer base64, it can begin at any of three offsets.
		for skip := 0; skip < 3 && len(secret) >= 8; skip++ {
			whole := []byte(secret[skip : skip+(len(secret)-skip)/3*3])
			spellings = append(spellings, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
	}
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) }) // one may begin another
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, redacted)
	}
	return strings.NewReplacer(pairs...)
}

// explain is the only way out for an error of Remote, which may hold anything that a server sent.
func (c credential) explain(row query.Connection, err error) error {
	const longest = 1000
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return fault.New(fault.Invalid, "%s: %s", row.Name, skill.Plain(clip(c.hider().Replace(store.Storable(err.Error())), longest)))
}
