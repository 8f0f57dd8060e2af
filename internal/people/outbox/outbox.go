// Package outbox sends mail. A mail is added in the transaction of its cause, as
// ids alone. A job writes it, for its reader as things then stand, and sends it once.
package outbox

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/vault"
	"parley/internal/people/account"
	"parley/internal/people/outbox/internal/query"
)

// ErrNoMail is the refusal of a server that has no Sender.
var ErrNoMail = fault.New(fault.Conflict, "This server sends no mail. Its operator can set that up with --smtp-url or --resend-key.")

// Mail says whom to write to, and about what.
type Mail struct {
	Kind, UserID string
	// The rest is optional. SenderID is the person who asked for it to go to another.
	NetworkID, SubjectID, SenderID string
	// Once is a key that no two mails share: the second is dropped.
	Once string
}

// Kind is a sort of mail.
type Kind struct {
	// Topic is how its reader turns it off. A kind with none is one that they asked for, and goes first.
	Topic Topic
	// Wanted, if set, is asked before each attempt.
	Wanted func(ctx context.Context, from store.Querier, mail Mail, to account.User) (bool, error)
	// Write runs once, and may make the secrets that the letter holds.
	Write func(ctx context.Context, tx *store.Tx, mail Mail, to account.User) (Letter, error)
}

// State is where a mail stands.
type State string

const (
	Waiting State = "waiting"
	Sending State = "sending"
	Sent    State = "sent"
	// Skipped means that its reader did not want it, or that its cause had passed.
	Skipped State = "skipped"
	Failed  State = "failed"
	// Unknown means that it may have arrived, and so is not sent again.
	Unknown State = "unknown"
)

// Service keeps the outbox.
type Service struct {
	DB       *store.DB
	Accounts *account.Service
	Vault    vault.Vault
	Log      *slog.Logger
	Origin   string
	// Sender is nil on a server that sends no mail.
	Sender Sender

	kinds         map[string]Kind
	urgent, other *jobs.Kind[string]
}

func New(queue *jobs.Queue) *Service {
	s := &Service{kinds: map[string]Kind{}}
	s.urgent = jobs.Register(queue, jobs.Spec{Name: "mail_now", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 1, Batch: 1}, s.work)
	s.other = jobs.Register(queue, jobs.Spec{Name: "mail", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 4, Batch: 1}, s.work)
	s.Define(testKind, Kind{Write: s.writeTest})
	return s
}

// Define adds a kind of mail, while wiring.
func (s *Service) Define(name string, kind Kind) { s.kinds[name] = kind }

// On reports whether this server sends mail.
func (s *Service) On() bool { return s.Sender != nil }

// Add sends a mail if tx commits. It checks no permission: it is for services, which do.
func (s *Service) Add(ctx context.Context, tx *store.Tx, mail Mail) error {
	if !s.On() {
		return ErrNoMail
	}
	id := store.NewID()
	added, err := query.New(tx).InsertMail(ctx, query.InsertMailParams{
		ID: id, Kind: mail.Kind, UserID: mail.UserID, NetworkID: mail.NetworkID, SubjectID: mail.SubjectID,
		SenderID: store.Null(mail.SenderID), Once: store.Null(mail.Once), CreatedAt: tx.Now,
	})
	if err != nil {
		return fmt.Errorf("add mail: %w", err)
	}
	if added > 0 {
		s.queue(tx, mail.Kind, id)
	}
	return nil
}

func (s *Service) queue(tx *store.Tx, kind, id string) {
	if s.kinds[kind].Topic == "" {
		s.urgent.Add(tx, id)
	} else {
		s.other.Add(tx, id)
	}
}

// Flooded reports whether a person has lately had enough mails of this one's
// kind and network. A caller that needs the exact count holds a lock.
func Flooded(ctx context.Context, tx *store.Tx, mail Mail, within time.Duration) (bool, error) {
	const enough = 3
	count, err := query.New(tx).CountTo(ctx, query.CountToParams{
		UserID: mail.UserID, Kind: mail.Kind, NetworkID: mail.NetworkID, Since: tx.Now - within.Milliseconds(),
	})
	return count >= enough, err
}

// Invitation is the kind of mail that must reach an unclaimed account before any other may.
const Invitation = "invitation"

// Open reports whether an account may get a mail: its person has claimed it, or the
// mail's network has had them invited by mail. For a mail of no network, any will do.
func Open(ctx context.Context, from store.Querier, user account.User, networkID string) (bool, error) {
	if !user.Unclaimed {
		return true, nil
	}
	inviters, err := query.New(from).ListReaching(ctx, query.ListReachingParams{UserID: user.ID, Kind: Invitation})
	return networkID == "" && len(inviters) > 0 || slices.Contains(inviters, networkID), err
}
