package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"parley/internal/core/fault"
)

// Time turns a stored time into one that JSON shows as ISO 8601.
func Time(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

// OptionalTime is Time for a column in which zero means never.
func OptionalTime(milliseconds int64) *time.Time {
	if milliseconds == 0 {
		return nil
	}
	return new(Time(milliseconds))
}

// NewSecret returns a random secret, to show once, and the hash of it to store.
func NewSecret(prefix string) (secret, hash string) {
	secret = prefix + strings.ToLower(rand.Text()+rand.Text())
	return secret, HashSecret(secret)
}

// HashSecret needs no salt or stretching, since the secrets are random.
func HashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// ByPrefix returns the one item whose id starts with prefix, as clients
// abbreviate ids. what names the kind of item, for the errors.
func ByPrefix[T any](items []T, id func(T) string, prefix, what string) (found T, err error) {
	const shortest = 4
	matches := 0
	for _, item := range items {
		if len(prefix) >= shortest && strings.HasPrefix(id(item), prefix) {
			found, matches = item, matches+1
		}
	}
	var none T
	switch matches {
	case 0:
		return none, fault.New(fault.NotFound, "There is no such %s.", what)
	case 1:
		return found, nil
	}
	return none, fault.New(fault.Conflict, "That is the start of more than one %s's id. Give more of it.", what)
}
