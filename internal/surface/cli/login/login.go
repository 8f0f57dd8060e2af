// Package login is the command line's way to a server: getting a key, keeping
// it, and calling with it.
package login

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/core/loopback"
)

// Login is a key, and the one server that it may be sent to.
type Login struct {
	URL string `json:"url"`
	Key string `json:"key,omitempty"`
	// KeyID is empty for an agent's key, which is not the command line's to revoke.
	KeyID string `json:"keyId,omitempty"`
	// Slot is set if the key is in the keychain instead of the file.
	Slot string `json:"keychainSlot,omitempty"`
}

// ErrNone says that nobody is signed in.
var ErrNone = fault.New(fault.Unauthorized, "you are not signed in: run 'parley login URL'")

// Path is the file that holds the login.
func Path() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep a login in: %w", err)
	}
	return filepath.Join(dir, "parley", "login.json"), nil
}

// Load returns the saved login, or ErrNone. If only the key is out of reach, the rest comes with the error.
func Load(ctx context.Context) (saved Login, err error) {
	path, err := Path()
	if err != nil {
		return saved, ErrNone
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, ErrNone
	} else if err != nil {
		return saved, err
	}
	if json.Unmarshal(content, &saved) != nil || saved.URL == "" {
		return Login{}, fmt.Errorf("%s is damaged: run 'parley login URL' to replace it", path)
	}
	if saved.Slot != "" {
		if saved.Key, err = saved.fromKeychain(ctx); err != nil {
			return saved, fmt.Errorf("the keychain did not give your key (%w): unlock it, or run 'parley login' again", err)
		}
	}
	return saved, nil
}

// Save replaces the saved login. The key goes to the keychain, if that is wanted and works.
func (l *Login) Save(ctx context.Context, keychain bool) error {
	path, err := Path()
	if err != nil {
		return err
	}
	if l.Slot = rand.Text()[:8]; !keychain || l.toKeychain(ctx) != nil {
		l.Slot = ""
	}
	written := *l
	if l.Slot != "" {
		written.Key = ""
	}
	content, _ := json.MarshalIndent(written, "", "  ") // plain strings
	if err := WritePrivately(path, append(content, '\n')); err != nil {
		return errors.Join(fmt.Errorf("cannot save the login: %w", err), l.LeaveKeychain(ctx))
	}
	return nil
}

// Forget deletes the file. LeaveKeychain does the rest.
func Forget() error {
	path, err := Path()
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// WritePrivately replaces a file whole, with one that only its owner can read.
func WritePrivately(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".login-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // it is gone once it is renamed
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// InTheClear reports whether others on the network can read a key that is sent to a server at this address.
func InTheClear(address string) bool {
	host, plain := strings.CutPrefix(address, "http://")
	return plain && !loopback.Is(host)
}
