package account

import (
	"context"
	"fmt"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/credential"
)

// The subject of each is the user.
const (
	SignedIn        bus.Type = "user.signed_in"
	PasswordChanged bus.Type = "user.password_changed"
)

// Session is a person who has just signed in.
type Session struct {
	Token     string    `json:"token" doc:"Also set as a cookie. Send it as Authorization: Bearer."`
	ExpiresAt time.Time `json:"expiresAt"`
	User      User      `json:"user"`
}

func (s *Service) begin(ctx context.Context, tx *store.Tx, userID string) (Session, error) {
	key, err := credential.Issue(ctx, tx, credential.Key{Kind: access.Browser, UserID: userID}, 0)
	if err != nil {
		return Session{}, err
	}
	if _, err := s.bus.Emit(ctx, tx, access.Person(userID), SignedIn, userID, bus.Detail{"key": key.ID}); err != nil {
		return Session{}, err
	}
	user, err := Details(ctx, tx, userID)
	return Session{key.Secret, key.ExpiresAt, user}, err
}

// Applicant is someone who signs up.
type Applicant struct {
	Email      string `json:"email" maxLength:"254"`
	Name       string `json:"name" minLength:"1" maxLength:"200"`
	Password   string `json:"password" maxLength:"256" doc:"At least 8 characters"`
	InviteCode string `json:"inviteCode,omitempty" maxLength:"200"`
}

// Door says how someone with no account can get one.
type Door struct {
	// FirstRun means that there are no accounts, so the next to sign up becomes the admin.
	FirstRun bool
	// Open means that signing up takes no invitation.
	Open bool
	// NeedsAdmin means that there are accounts and no admin, whom only the operator can make.
	NeedsAdmin bool
}

// MakeAnAdmin is what to say of a Door that NeedsAdmin.
const MakeAnAdmin = "This server has accounts and no admin. Its operator makes one with 'parley admin create-user --admin'."

// Door is for anyone, signed in or not.
func (s *Service) Door(ctx context.Context) (Door, error) {
	inhabited, err := query.New(s.DB.Read()).AnyUser(ctx)
	if err != nil {
		return Door{}, fmt.Errorf("look for accounts: %w", err)
	}
	admins, err := acl.Admins(ctx, s.DB.Read())
	return Door{FirstRun: !inhabited, Open: !inhabited || s.OpenSignUp, NeedsAdmin: inhabited && len(admins) == 0}, err
}

// uninvited returns the refusal for someone who has no invitation.
func uninvited(ctx context.Context, from store.Querier) error {
	admins, err := acl.Admins(ctx, from)
	if err != nil {
		return err
	}
	advice := "Ask a member for one."
	if len(admins) == 0 {
		advice = MakeAnAdmin
	}
	return fault.New(fault.Forbidden, "Signing up here takes an invitation. %s", advice)
}

// SignUp makes an account and signs its person in. On a store with no accounts it
// takes no invitation, and makes them the admin. Attempts count against peer,
// the caller's network address.
func (s *Service) SignUp(ctx context.Context, peer string, in Applicant) (session Session, err error) {
	if in.Email, err = ParseEmail(in.Email); err != nil {
		return session, err
	}
	if err := s.SignIns.Take("sign-up " + peer); err != nil {
		return session, err
	}
	hash, err := s.Passwords.Hash(ctx, in.Password)
	if err != nil {
		return session, err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		id, err := s.admit(ctx, tx, in, hash)
		if err == nil {
			session, err = s.begin(ctx, tx, id)
		}
		return err
	})
	return session, err
}

func (s *Service) admit(ctx context.Context, tx *store.Tx, in Applicant, passwordHash string) (string, error) {
	holder, err := lookUp(ctx, tx, in.Email)
	if err != nil {
		return "", err
	}
	// Under this lock, only one of two who sign up at once finds no account.
	if _, err := lockAdmins(ctx, tx); err != nil {
		return "", err
	}
	inhabited, err := query.New(tx).AnyUser(ctx)
	if err != nil {
		return "", fmt.Errorf("look for accounts: %w", err)
	}
	first := !inhabited
	if in.InviteCode == "" && !first && !s.OpenSignUp || in.InviteCode != "" && s.Invited == nil {
		return "", uninvited(ctx, tx)
	}
	// A taken address is refused only after the code is tried, so that a
	// stranger cannot use a wrong code to learn who is here.
	if holder != "" {
		in.Email = ""
	}
	id, cause, err := s.Create(ctx, tx, access.System, in.Email, Profile{Name: strings.TrimSpace(in.Name)})
	if err != nil {
		return "", err
	}
	ctx = bus.Because(ctx, cause)
	if err := s.claim(ctx, tx, access.Person(id), id, passwordHash, trust{first, Stated}); err != nil {
		return "", err
	}
	if in.InviteCode != "" {
		if err := s.Invited(ctx, tx, in.InviteCode, id); err != nil {
			return "", err
		}
	}
	if holder != "" {
		return "", fault.New(fault.Conflict, "That address is taken. Sign in, or if an organiser listed you, ask them for a sign-in link.")
	}
	if first {
		err = s.Rules.Assign(ctx, tx, access.System, id, acl.Superadmin, acl.Workspace)
	}
	return id, err
}

// lockAdmins returns the server's admins, who stay so until the transaction ends.
func lockAdmins(ctx context.Context, tx *store.Tx) ([]string, error) {
	if err := tx.Lock(ctx, "access"); err != nil {
		return nil, err
	}
	return acl.Admins(ctx, tx)
}

var errWrongSignIn = fault.New(fault.Unauthorized, "The address or the password is wrong.")

// SignIn starts a session. Neither its answer nor its time tells whether an address has an account.
func (s *Service) SignIn(ctx context.Context, email, password string) (session Session, err error) {
	if email, err = ParseEmail(email); err != nil {
		return session, err
	}
	if err := s.SignIns.Take("sign-in " + email); err != nil {
		return session, err
	}
	var row query.User
	id, err := IDByEmail(ctx, s.DB.Read(), email)
	if err == nil {
		row, err = get(ctx, s.DB.Read(), id)
	}
	if err != nil && !fault.Is(err, fault.NotFound) {
		return session, err
	}
	if right, err := s.Passwords.Matches(ctx, password, row.PasswordHash); err != nil {
		return session, err
	} else if !right {
		return session, errWrongSignIn
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		// The password may have changed while it was being checked.
		if err := swapPassword(ctx, tx, id, row.PasswordHash, row.PasswordHash, errWrongSignIn); err != nil {
			return err
		}
		session, err = s.begin(ctx, tx, id)
		return err
	})
	return session, err
}

// swapPassword locks the user's row, and returns stale if its hash is not old.
func swapPassword(ctx context.Context, tx *store.Tx, id, old, next string, stale error) error {
	changed, err := query.New(tx).SwapPassword(ctx, query.SwapPasswordParams{ID: id, OldHash: old, NewHash: next})
	if err != nil {
		return fmt.Errorf("set password: %w", err)
	} else if changed == 0 {
		return stale
	}
	return nil
}

var errWrongPassword = fault.New(fault.Forbidden, "That is not your password.")

// confirm checks a signed-in person's password, and returns its hash.
func (s *Service) confirm(ctx context.Context, who access.Actor, password string) (string, error) {
	if err := access.SignedIn.Check(who); err != nil {
		return "", err
	}
	if err := s.SignIns.Take("password " + who.Person); err != nil {
		return "", err
	}
	row, err := get(ctx, s.DB.Read(), who.Person)
	if err != nil {
		return "", err
	}
	right, err := s.Passwords.Matches(ctx, password, row.PasswordHash)
	if err == nil && !right {
		err = errWrongPassword
	}
	return row.PasswordHash, err
}

// ChangePassword sets a new password, and ends the person's other sessions.
func (s *Service) ChangePassword(ctx context.Context, who access.Actor, current, next string) error {
	old, err := s.confirm(ctx, who, current)
	if err != nil {
		return err
	}
	hash, err := s.Passwords.Hash(ctx, next)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := swapPassword(ctx, tx, who.Person, old, hash, errWrongPassword); err != nil {
			return err
		}
		_, err := credential.RevokeAll(ctx, tx, who.Person, func(key credential.Key) bool { return key.Kind == access.Browser && key.ID != who.CredentialID })
		if err == nil {
			_, err = s.bus.Emit(ctx, tx, who, PasswordChanged, who.Person, nil)
		}
		return err
	})
}
