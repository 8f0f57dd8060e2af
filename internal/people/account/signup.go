package account

import (
	"context"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
)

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
