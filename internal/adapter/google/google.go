// Package google reads a person's contacts and calendars at Google, once they have allowed it.
package google

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	"parley/internal/core/fault"
	"parley/internal/people/grant"
)

// Config is the operator's OAuth client.
type Config struct {
	ClientID, ClientSecret string
	// URL, if set, stands in for each of Google's hosts.
	URL string
}

func (Config) String() string { return "[redacted]" }

// Client is a grant.Provider, and reads with its tokens.
type Client struct {
	Config
	// Callback is where Google sends a person back.
	Callback string
}

var (
	web = &http.Client{Timeout: 30 * time.Second}

	errUnreached = fault.New(fault.Unavailable, "Google could not be reached, or broke off. Try again later.")
)

func (c Client) at(host, path string) string { return cmp.Or(c.URL, "https://"+host) + path }

// pages calls take with each page of a list. A page may be empty and yet have a successor.
func pages[Page any](ctx context.Context, token grant.Token, address string, query url.Values, take func(Page) (next string, err error)) error {
	const mostPages = 200
	for range mostPages {
		var page Page
		if err := get(ctx, token, address+"?"+query.Encode(), &page); err != nil {
			return err
		}
		next, err := take(page)
		if err != nil || next == "" {
			return err
		}
		query.Set("pageToken", next)
	}
	return fault.New(fault.Unavailable, "Google's list did not end within %d pages.", mostPages)
}

func get(ctx context.Context, token grant.Token, address string, into any) error {
	const mostBytes = 50 << 20
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token.Secret)
	response, err := web.Do(request)
	if err != nil {
		return errUnreached
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	body := json.NewDecoder(io.LimitReader(response.Body, mostBytes))
	if response.StatusCode == http.StatusOK {
		if body.Decode(into) != nil {
			return errUnreached
		}
		return nil
	}
	var refusal struct{ Error struct{ Message string } }
	_ = body.Decode(&refusal) // the status is enough
	switch response.StatusCode {
	case http.StatusUnauthorized:
		return grant.ErrNone
	case http.StatusNotFound:
		return fault.New(fault.NotFound, "Google has no such calendar or list for this account. Check its ID, and who it is shared with.")
	}
	// Its own words tell a quota from an API that the operator has not enabled.
	return fault.New(fault.Unavailable, "Google answered %d: %.300s", response.StatusCode, cmp.Or(refusal.Error.Message, http.StatusText(response.StatusCode)))
}
