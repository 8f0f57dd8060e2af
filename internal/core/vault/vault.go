// Package vault encrypts the secrets that Parley must be able to read again.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"parley/internal/core/fault"
)

const (
	// File holds the key, within a data folder.
	File = "secret.key"
	// ShortestKey is in characters.
	ShortestKey = 32
)

var (
	// ErrNoKey is for nodes that share a database and no folder.
	ErrNoKey = fault.New(fault.Conflict, "This server cannot store credentials yet. With PostgreSQL, its operator must set --secret-key.")
	// ErrUnreadable means another key, another row, or damage.
	ErrUnreadable = errors.New("this secret was not sealed with this key, for this row")
)

// Vault seals with Key or, if that is empty, with a key that it keeps in Dir.
type Vault struct{ Key, Dir string }

func (Vault) String() string { return "[redacted]" }

// Ready makes the key's file if need be, and says whether Seal can work.
func (v Vault) Ready() error {
	_, err := v.cipher()
	if errors.Is(err, fs.ErrNotExist) {
		return v.makeKey()
	}
	return err
}

// Seal encrypts plain so that it opens only for the same row.
func (v Vault) Seal(row string, plain []byte) (string, error) {
	if err := v.Ready(); err != nil {
		return "", err
	}
	aead, err := v.cipher()
	if err != nil {
		return "", err
	}
	return base64.RawStdEncoding.EncodeToString(aead.Seal(nil, nil, plain, []byte(row))), nil
}

// Open undoes Seal, or fails with ErrUnreadable.
func (v Vault) Open(row, sealed string) ([]byte, error) {
	aead, err := v.cipher()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	raw, err := base64.RawStdEncoding.DecodeString(sealed)
	if err == nil {
		raw, err = aead.Open(nil, nil, raw, []byte(row))
	}
	if err != nil {
		return nil, ErrUnreadable
	}
	return raw, nil
}

func (v Vault) cipher() (cipher.AEAD, error) {
	secret := v.Key
	if secret == "" {
		if v.Dir == "" {
			return nil, ErrNoKey
		}
		content, err := os.ReadFile(filepath.Join(v.Dir, File))
		if err != nil {
			return nil, err
		}
		secret = strings.TrimSpace(string(content))
	}
	if len(secret) < ShortestKey {
		return nil, fault.New(fault.Conflict, "This server's secret key has fewer than %d characters. Its operator must mend it.", ShortestKey)
	}
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "parley vault", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// makeKey links a finished file into place, so that of two makers one wins and nobody reads half a key.
func (v Vault) makeKey() error {
	draft, err := os.CreateTemp(v.Dir, File+"-*") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // a leftover is as private as the key
	_, err = draft.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), filepath.Join(v.Dir, File)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
