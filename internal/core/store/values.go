package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"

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

// NewID returns a random UUID. Clients abbreviate ids to their first
// characters, which rules out the time-ordered kind.
func NewID() string { return uuid.NewString() }

// List packs values for `IN (SELECT value FROM json_each(…))`, the one way to
// pass a list that both databases take.
func List(values []string) string {
	packed, _ := json.Marshal(append([]string{}, values...)) // strings always marshal
	return string(packed)
}

// Null stores an empty string as NULL.
func Null(text string) sql.NullString { return sql.NullString{String: text, Valid: text != ""} }

// Storable drops from another program's text what CheckText would refuse.
func Storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

// CheckText refuses text that one of the databases cannot hold.
func CheckText(what, text string) error {
	if strings.ContainsRune(text, 0) || strings.ToValidUTF8(text, "") != text {
		return fault.New(fault.Invalid, "%s holds a NUL or is not valid UTF-8", what)
	}
	return nil
}
