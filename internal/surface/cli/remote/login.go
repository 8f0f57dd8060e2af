package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"parley/internal/core/fault"
	"parley/internal/surface/cli/login"
)

type loginOptions struct{ paste, noBrowser, noKeychain bool }

func loginCommand() *cobra.Command {
	var options loginOptions
	c := local(help{
		"login [URL]", "Sign in to a Parley",
		`Your browser asks you to confirm, and hands this command a key for 90 days. The
key is kept in the system's keychain, or else in a file that only you can read.
It replaces the last login, whose key is revoked.

URL is by default $PARLEY_URL, the last login's, or http://127.0.0.1:3001.
A script can set PARLEY_URL and PARLEY_API_KEY instead of signing in.`,
		`parley login https://parley.example.org
parley login https://parley.example.org --paste    # with no browser here
parley login --paste < key.txt`,
	}, func(r *run, args []string) error { return r.signIn(append(args, "")[0], options) })
	c.Flags().BoolVar(&options.paste, "paste", false, "ask for a key, or read one from standard input")
	c.Flags().BoolVar(&options.noBrowser, "no-browser", false, "only print the link")
	c.Flags().BoolVar(&options.noKeychain, "no-keychain", false, "keep the key in a file, even if there is a keychain")
	return c
}

func (r *run) signIn(typed string, options loginOptions) error {
	old, _ := login.Load(r) // whatever is wrong with it, this replaces it
	address, err := login.Find(r, cmp.Or(typed, os.Getenv(login.URLVariable), old.URL, "http://127.0.0.1:3001"))
	if err != nil {
		return err
	}
	if login.InTheClear(address) {
		r.Note("Warning: %s is not https, so others on the network can read your key.", address)
	}
	r.server = &login.Server{Login: login.Login{URL: address}}
	if options.paste {
		err = r.askForKey()
	} else {
		err = r.askBrowser(options.noBrowser)
	}
	if err != nil {
		return err
	}
	me, err := r.identify()
	if err == nil {
		r.server.KeyID = me.KeyID
		err = r.server.Save(r, !options.noKeychain)
	}
	if err != nil {
		if !options.paste {
			_ = r.server.Revoke(r) // nobody has the key, so this only tidies up
		} else if errors.Is(err, login.ErrKeyRefused) { // its usual advice needs a browser here
			return fmt.Errorf("that key %w: make a new one at %s/cli-auth, and paste only the key", login.ErrKeyRefused, address)
		}
		return err
	}
	if old.Key != r.server.Key {
		if err := (&login.Server{Login: old}).Revoke(r); err != nil {
			r.Note("Warning: your last key is not revoked: %v. Revoke it at %s/settings/account", err, old.URL)
		}
	}
	if err := old.LeaveKeychain(r); err != nil {
		r.Note("Warning: %v", err)
	}
	if os.Getenv(login.KeyVariable) != "" {
		r.Note("Warning: %s is set, and is used instead of this login until you unset it.", login.KeyVariable)
	}
	me.KeptIn = keptIn(r.server)
	return r.show(me, func() {
		r.Say("Signed in to %s as %s.", address, me.who())
		r.Note("The key is kept in %s. Next: parley network, then: parley intent add \"what you seek or offer\"", me.KeptIn)
	})
}

func (r *run) askForKey() (err error) {
	if r.Attended() {
		r.Note("Make a key in a browser on any machine, at %s/cli-auth", r.server.URL)
	}
	r.server.Key, err = r.AskSecret(r, "Paste the key (it stays hidden): ")
	if r.server.Key == "" && (err == nil || errors.Is(err, io.EOF)) {
		return fault.New(fault.Invalid, "no key was given: make one at %s/cli-auth, and paste or pipe it in", r.server.URL)
	}
	return err
}

func (r *run) askBrowser(onlyPrint bool) error {
	r.Note("With no browser on this machine, press Ctrl-C and run: parley login %s --paste", r.server.URL)
	brought, err := login.Handshake{
		Page: r.server.URL + "/cli-auth", Query: url.Values{"version": {"2"}}, Needs: []string{"api_key", "key_id"}, NoBrowser: onlyPrint,
	}.Run(r, r.command.ErrOrStderr())
	if err != nil {
		return fmt.Errorf("%w: run 'parley login' again, or with --paste", err)
	}
	r.server.Key, r.server.KeyID = brought.Get("api_key"), brought.Get("key_id")
	return nil
}

func logoutCommand() *cobra.Command {
	var forget bool
	c := local(help{"logout", "Revoke your key, and forget it", "", "parley logout\nparley logout --forget    # if the server is gone"},
		func(r *run, _ []string) error { return r.signOut(forget) })
	c.Flags().BoolVar(&forget, "forget", false, "forget the key even if it cannot be revoked")
	return c
}

func (r *run) signOut(anyway bool) error {
	if os.Getenv(login.KeyVariable) != "" {
		r.Note("Warning: %s is set, and its key works until you revoke it in the web app.", login.KeyVariable)
	}
	saved, err := login.Load(r)
	if errors.Is(err, login.ErrNone) {
		return r.done(object{"revoked": false}, "You were not signed in.")
	} else if err == nil {
		err = (&login.Server{Login: saved}).Revoke(r)
	}
	if err != nil && !anyway {
		return fmt.Errorf("%w. To sign out without revoking the key, add --forget", err)
	}
	revoked := err == nil && saved.KeyID != ""
	if err := saved.LeaveKeychain(r); err != nil {
		r.Note("Warning: %v", err)
	}
	if err := login.Forget(); err != nil {
		return err
	}
	return r.done(object{"revoked": revoked}, "Signed out. %s", cmp.Or(only(revoked, "The key is revoked."), "The key works until you revoke it in the web app."))
}

// identity is whose a key is. An agent's key may not be allowed to know.
type identity struct {
	URL       string    `json:"url"`
	UserID    string    `json:"userId,omitempty"`
	Name      string    `json:"name,omitempty"`
	Email     string    `json:"email,omitempty"`
	Agent     bool      `json:"agent"`
	KeyID     string    `json:"keyId,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	KeptIn    string    `json:"keptIn"`
}

func (me identity) who() string {
	if me.UserID == "" {
		return "an agent"
	}
	return fmt.Sprintf("%s%s (%s)", only(me.Agent, "an agent of "), me.Name, me.Email)
}

func (r *run) identify() (identity, error) {
	var (
		account struct {
			User struct{ ID, Name, Email string }
		}
		held struct {
			CurrentKeyID string
			Keys         []struct {
				ID, Kind  string
				ExpiresAt time.Time
			}
		}
	)
	for path, out := range map[string]any{"/api/auth/me": &account, "/api/auth/keys": &held} {
		if err := r.get(path, out); err != nil && !fault.Is(err, fault.Forbidden) {
			return identity{}, err
		}
	}
	me := identity{URL: r.server.URL, UserID: account.User.ID, Name: account.User.Name, Email: account.User.Email, Agent: held.CurrentKeyID == "", KeyID: r.server.KeyID}
	for _, key := range held.Keys {
		if key.ID == held.CurrentKeyID && key.Kind == "cli" {
			me.KeyID, me.ExpiresAt = key.ID, key.ExpiresAt
		}
	}
	return me, nil
}

func keptIn(server *login.Server) string {
	path, _ := login.Path() // it is known, or there would be no saved login
	return cmp.Or(only(server.FromEnvironment, login.KeyVariable), only(server.Slot != "", "the system's keychain"), path)
}

func whoamiCommand() *cobra.Command {
	return command(help{"whoami", "Show who you are signed in as, and where", "", "parley whoami\nparley whoami --json"}, func(r *run, _ []string) error {
		me, err := r.identify()
		if err != nil {
			return err
		}
		me.KeptIn = keptIn(r.server)
		return r.show(me, func() {
			r.Fields("You", me.who(), "Server", me.URL, "Key in", me.KeptIn, "Runs out", only(!me.ExpiresAt.IsZero(), when(me.ExpiresAt)))
		})
	})
}
