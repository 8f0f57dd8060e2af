package outbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/outbox/internal/query"
)

// Message is a mail as it leaves. Every attempt sends the same one.
type Message struct {
	ID, To, Subject, Text, HTML string
	Headers                     map[string]string
}

// Sender hands messages to a mail service. Any error but a Trouble is worth another attempt.
type Sender interface {
	Send(ctx context.Context, message Message) error
	// Repeatable reports whether the service drops a message whose ID it has seen within a day.
	Repeatable() bool
}

// Trouble is an error of a Sender that says what to do next.
type Trouble struct {
	Cause error
	// State is Failed, Unknown or Waiting, the last for at least Wait.
	State State
	Wait  time.Duration
}

func (t *Trouble) Error() string { return t.Cause.Error() }

const (
	// patience is short of the time that a closing server waits for its jobs.
	patience = 25 * time.Second
	lease    = 2 * time.Minute
	// lifetime is short of the day for which a Repeatable service knows a message again.
	lifetime = 23*time.Hour + 30*time.Minute
	// The waits between attempts are 1, 4, 16, 64, 256 and 1,024 minutes.
	attempts, urgentAttempts = 7, 4
)

func (s *Service) work(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if err := s.attempt(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// take leases a mail that is due. A job that runs twice finds none.
func take(ctx context.Context, tx *store.Tx, id string) (query.Mail, bool, error) {
	row, err := query.New(tx).Take(ctx, query.TakeParams{ID: id, Now: tx.Now, Lease: tx.Now + lease.Milliseconds()})
	if errors.Is(err, sql.ErrNoRows) {
		return row, false, nil
	}
	return row, err == nil, err
}

func finish(ctx context.Context, tx *store.Tx, id string, state State, problem string) error {
	return query.New(tx).Finish(ctx, query.FinishParams{ID: id, State: string(state), Problem: problem})
}

func (s *Service) attempt(ctx context.Context, id string) error {
	var row query.Mail
	message, err := store.Returning(ctx, s.DB, func(tx *store.Tx) (message Message, err error) {
		var taken bool
		if row, taken, err = take(ctx, tx, id); !taken {
			return message, err
		}
		message, err = s.ready(ctx, tx, row)
		if trouble, over := errors.AsType[*Trouble](err); over {
			return Message{}, finish(ctx, tx, id, trouble.State, trouble.Error())
		}
		return message, err
	})
	if err != nil || message.ID == "" {
		return err
	}
	// A server that is closing sees this attempt through, or nobody would know how it ended.
	ctx = context.WithoutCancel(ctx)
	sending, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	outcome := s.Sender.Send(sending, message)
	return s.DB.Write(ctx, func(tx *store.Tx) error { return s.record(ctx, tx, row, outcome) })
}

var errSkipped = &Trouble{Cause: errors.New(""), State: Skipped}

// ready returns a mail's message, which it writes at the first attempt, or a Trouble that ends the mail.
func (s *Service) ready(ctx context.Context, tx *store.Tx, row query.Mail) (message Message, err error) {
	if !s.On() {
		return message, &Trouble{Cause: errors.New("this server no longer sends mail"), State: Failed}
	}
	kind := s.kinds[row.Kind]
	mail := Mail{Kind: row.Kind, UserID: row.UserID, NetworkID: row.NetworkID, SubjectID: row.SubjectID, SenderID: row.SenderID.String}
	to, err := account.Details(ctx, tx, row.UserID)
	if err != nil {
		return message, err
	}
	if wanted, err := wanted(ctx, tx, kind, mail, to); err != nil {
		return message, err
	} else if !wanted {
		return message, errSkipped
	}
	if row.Sealed != "" {
		return s.reopen(tx, row, to)
	}
	letter, err := kind.Write(ctx, tx, mail, to)
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		return message, &Trouble{Cause: refusal, State: Failed}
	} else if err != nil {
		return message, fmt.Errorf("write %s mail: %w", row.Kind, err)
	}
	if message, err = s.compose(row.ID, to, kind.Topic, letter); err != nil {
		return message, err
	}
	plain, err := json.Marshal(message)
	if err != nil {
		return message, err
	}
	sealed, err := s.Vault.Seal("mail "+row.ID, plain)
	if err != nil {
		return message, err
	}
	return message, query.New(tx).Seal(ctx, query.SealParams{ID: row.ID, Sealed: sealed, Now: tx.Now})
}

// Deliverable reports whether an account's address can take mail. A released one cannot.
func Deliverable(email string) bool { return email != "" && !strings.HasSuffix(email, ".invalid") }

func wanted(ctx context.Context, from store.Querier, kind Kind, mail Mail, to account.User) (bool, error) {
	preferences, err := preferencesOf(ctx, from, to)
	if err != nil || !Deliverable(to.Email) {
		return false, err
	}
	// An imposed address may be another's, so it gets only what is asked for.
	if kind.Topic != "" && (!preferences.Wants(kind.Topic) || to.Address == account.Imposed) {
		return false, nil
	}
	if kind.Wanted == nil {
		return true, nil
	}
	return kind.Wanted(ctx, from, mail, to)
}

func (s *Service) reopen(tx *store.Tx, row query.Mail, to account.User) (message Message, err error) {
	if tx.Now-row.WrittenAt > lifetime.Milliseconds() {
		return message, &Trouble{Cause: fmt.Errorf("given up after a day: %s", row.Problem), State: Failed}
	}
	plain, err := s.Vault.Open("mail "+row.ID, row.Sealed)
	if err != nil {
		return message, &Trouble{Cause: errors.New("the server's secret key changed while it waited"), State: Failed}
	}
	if err = json.Unmarshal(plain, &message); err == nil && message.To != to.Email {
		err = errSkipped
	}
	return message, err
}

// secret finds a key or a link's token, which a spam filter may quote in its refusal.
var secret = regexp.MustCompile(`(parley_|/unsubscribe/)\S+`)

func (s *Service) record(ctx context.Context, tx *store.Tx, row query.Mail, outcome error) error {
	if outcome == nil {
		return finish(ctx, tx, row.ID, Sent, "")
	}
	trouble, known := errors.AsType[*Trouble](outcome)
	if !known {
		trouble = &Trouble{State: Waiting}
	}
	state, problem := trouble.State, line(secret.ReplaceAllString(outcome.Error(), "$1…"), 400)
	if state == Waiting && (row.Attempts >= attempts || s.kinds[row.Kind].Topic == "" && row.Attempts >= urgentAttempts) {
		state = Failed
	}
	s.Log.WarnContext(ctx, "a mail did not go; /admin/mail says why", "mail", row.ID, "kind", row.Kind, "state", state)
	if state != Waiting {
		return finish(ctx, tx, row.ID, state, problem)
	}
	wait := max(min(trouble.Wait, lifetime), time.Minute<<(2*(row.Attempts-1)))
	return query.New(tx).Postpone(ctx, query.PostponeParams{ID: row.ID, Attempts: row.Attempts, Problem: problem, DueAt: tx.Now + wait.Milliseconds()})
}

// Sweep queues the mails whose next attempt is due, and settles those that a crash cut off.
func (s *Service) Sweep(ctx context.Context) error {
	if due, err := query.New(s.DB.Read()).AnyDue(ctx, s.DB.Now()); err != nil || !due {
		return err
	}
	const cutOff = "Parley stopped while sending it"
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		rows, err := query.New(tx).TakeDue(ctx, tx.Now)
		for _, row := range rows {
			switch {
			case err != nil:
			case State(row.State) == Sending && !(s.On() && s.Sender.Repeatable()):
				err = finish(ctx, tx, row.ID, Unknown, cutOff)
			default:
				err = query.New(tx).Postpone(ctx, query.PostponeParams{ID: row.ID, Attempts: row.Attempts, Problem: cutOff}) // only one that was Sending
				s.queue(tx, row.Kind, row.ID)
			}
		}
		return err
	})
}
