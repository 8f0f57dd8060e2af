package enrolment

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
	"parley/internal/discovery/enrolment/internal/query"
	"parley/internal/discovery/roster"
	"parley/internal/people/network"
)

const (
	uploadLife = 24 * time.Hour
	// mostSheets is how many one person may have waiting in the store.
	mostSheets        = 3
	readingsPerMinute = 30
)

// Stage is how far an upload has come.
type Stage string

const (
	// Checking waits for the organiser to confirm how the sheet is read.
	Checking  Stage = "checking"
	Enrolling Stage = "enrolling"
	Matching  Stage = "matching"
	Done      Stage = "done"
	Failed    Stage = "failed"
)

// Running reports whether the server is at work on it.
func (s Stage) Running() bool { return s == Enrolling || s == Matching }

// Upload is a sheet on its way into a network.
type Upload struct {
	ID        string    `json:"-"`
	Stage     Stage     `json:"-"`
	CreatedAt time.Time `json:"-"`
	Progress  Progress  `json:"-"`

	File string
	// Sheets lists those of a workbook.
	Sheets []string
	Corrections
	Readings []roster.Reading
	People   int
	// Problem says why it cannot be confirmed, or why it failed.
	Problem string
	Outcome Outcome
}

// Uploads takes an organiser's sheet through its stages. A network has one at a time.
type Uploads struct {
	Enrolment *Service
	// Reading holds the reader's limits, and Embed, unless nil, is its encoder.
	Reading roster.Options
	Embed   func(context.Context, []string) ([][]float32, error)
	// RowsPerDay is how many people one person's sheets may list in a day.
	RowsPerDay int

	db                  *store.DB
	queue               *jobs.Queue
	enrolling, watching *jobs.Kind[string]
	readings            *throttle.Limiter
}

func NewUploads(enrolment *Service, queue *jobs.Queue) *Uploads {
	u := &Uploads{
		Enrolment: enrolment, db: enrolment.DB, queue: queue,
		readings: throttle.New(enrolment.DB, "readings of a sheet", readingsPerMinute),
	}
	u.enrolling = jobs.Register(queue, jobs.Spec{Name: "enrol_roster", Lane: "rosters", Priority: 1, Batch: 1},
		func(ctx context.Context, one []string) error { return u.enrol(ctx, one[0]) })
	u.watching = jobs.Register(queue, jobs.Spec{Name: "watch_roster", Lane: "watching", Priority: 1, Batch: 1},
		func(ctx context.Context, one []string) error { return u.watch(ctx, one[0]) })
	return u
}

var (
	errBusy     = fault.New(fault.Conflict, "Another roster is on its way into this network. Wait until it is in.")
	errNoUpload = fault.New(fault.Conflict, "That sheet is no longer waiting: it was used, replaced or erased.")
)

// Latest returns a network's last upload. Its ID is empty if there was none in the last day.
func (u *Uploads) Latest(ctx context.Context, who access.Actor, networkID string) (Upload, error) {
	view, err := network.Organised(ctx, u.db.Read(), who, networkID)
	if err != nil {
		return Upload{}, err
	}
	row, err := latest(ctx, u.db.Read(), networkID)
	if err != nil || row.ID == "" {
		return Upload{}, err
	}
	upload := Upload{ID: row.ID, Stage: Stage(row.Stage), CreatedAt: store.Time(row.CreatedAt)}
	if err := json.Unmarshal([]byte(row.Detail), &upload); err != nil || upload.Stage != Matching {
		return upload, err
	}
	upload.Progress, err = u.progress(ctx, view)
	return upload, err
}

func latest(ctx context.Context, from store.Querier, networkID string) (query.LatestUploadRow, error) {
	row, err := query.New(from).LatestUpload(ctx, store.Null(networkID))
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return row, err
}

// Begin reads a sheet and keeps it to be checked, in place of any other that waits in that network.
func (u *Uploads) Begin(ctx context.Context, who access.Actor, networkID string, file roster.File) error {
	if err := u.admit(ctx, who, networkID); err != nil {
		return err
	}
	upload := Upload{File: file.Name}
	if _, err := u.read(ctx, &upload, file.Data); err != nil {
		return err
	}
	if len(upload.Readings) == 0 && len(upload.Sheets) < 2 { // there is nothing to correct
		return fault.New(fault.Invalid, "%s", upload.Problem)
	}
	return u.write(ctx, who, networkID, func(tx *store.Tx) error {
		queries := query.New(tx)
		last, err := latest(ctx, tx, networkID)
		if err != nil {
			return err
		} else if Stage(last.Stage).Running() {
			return errBusy
		}
		if err := queries.DeleteUnconfirmed(ctx, store.Null(networkID)); err != nil {
			return err
		}
		if used, err := queries.Usage(ctx, who.Person); err != nil {
			return err
		} else if used.Sheets >= mostSheets {
			return fault.New(fault.Conflict, "You have %d sheets waiting in other networks, which is the limit. Confirm or discard one first.", mostSheets)
		}
		return queries.InsertUpload(ctx, query.InsertUploadParams{
			ID: store.NewID(), NetworkID: store.Null(networkID), UserID: who.Person, Ordinal: last.Ordinal + 1,
			Detail: upload.detail(), CreatedAt: tx.Now, Content: file.Data,
		})
	})
}

// Correct reads a waiting sheet again. With confirm it then enrols its people, in a job.
func (u *Uploads) Correct(ctx context.Context, who access.Actor, networkID, id string, corrections Corrections, confirm bool) error {
	if err := u.admit(ctx, who, networkID); err != nil {
		return err
	}
	row, upload, err := u.load(ctx, id, Checking)
	if err != nil {
		return err
	} else if row.NetworkID.String != networkID {
		return errNoUpload
	}
	sameSheets := upload.amend(corrections)
	if _, err := u.read(ctx, &upload, row.Content); err != nil {
		return err
	}
	return u.write(ctx, who, networkID, func(tx *store.Tx) error {
		// Other sheets have other columns, which nobody has checked yet.
		if !confirm || !sameSheets || upload.Problem != "" {
			return move(ctx, tx, row, Checking, upload)
		}
		used, err := query.New(tx).Usage(ctx, who.Person)
		if err != nil {
			return err
		} else if int(used.People)+upload.People > u.RowsPerDay {
			return fault.New(fault.Throttled, "One person can upload %d rows a day. You have used %d, and this sheet has %d.", u.RowsPerDay, used.People, upload.People)
		}
		// Its day starts again, or a sweep could erase a sheet that is half in.
		row.UserID, row.People, row.CreatedAt = who.Person, int64(upload.People), tx.Now
		u.enrolling.Add(tx, id)
		return move(ctx, tx, row, Enrolling, upload)
	})
}

// Discard erases the sheet that waits to be checked, if there is one.
func (u *Uploads) Discard(ctx context.Context, who access.Actor, networkID string) error {
	return u.write(ctx, who, networkID, func(tx *store.Tx) error { return query.New(tx).DeleteUnconfirmed(ctx, store.Null(networkID)) })
}

// Sweep erases what is a day old, or has lost its network.
func (u *Uploads) Sweep(ctx context.Context) error {
	return u.db.Write(ctx, func(tx *store.Tx) error {
		if err := query.New(tx).DeleteOld(ctx, tx.Now-uploadLife.Milliseconds()); err != nil {
			return err
		}
		return query.New(tx).EraseOrphans(ctx)
	})
}

// Export lists a person's uploads, without the sheets, which are about other people.
func (u *Uploads) Export(ctx context.Context, who access.Actor) (any, error) {
	rows, err := query.New(u.db.Read()).ListOwnUploads(ctx, who.Person)
	listed := make([]map[string]any, len(rows))
	for i, row := range rows {
		listed[i] = map[string]any{"networkId": row.NetworkID.String, "stage": row.Stage, "people": row.People, "createdAt": store.Time(row.CreatedAt)}
	}
	return listed, err
}

// admit comes before a sheet is parsed.
func (u *Uploads) admit(ctx context.Context, who access.Actor, networkID string) error {
	if _, err := network.Organised(ctx, u.db.Read(), who, networkID); err != nil {
		return err
	}
	return u.readings.Take(who.Person)
}

func (u *Uploads) write(ctx context.Context, who access.Actor, networkID string, change func(*store.Tx) error) error {
	return u.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "uploads"); err != nil {
			return err
		}
		if _, err := network.Organised(ctx, tx, who, networkID); err != nil {
			return err
		}
		return change(tx)
	})
}

// load returns an upload with its sheet, if it is at that stage.
func (u *Uploads) load(ctx context.Context, id string, stage Stage) (row query.RosterUpload, upload Upload, err error) {
	row, err = query.New(u.db.Read()).GetUpload(ctx, id)
	if errors.Is(err, sql.ErrNoRows) || err == nil && Stage(row.Stage) != stage {
		return row, upload, errNoUpload
	} else if err != nil {
		return row, upload, fmt.Errorf("read upload: %w", err)
	}
	err = json.Unmarshal([]byte(row.Detail), &upload)
	return row, upload, err
}

// move saves an upload, if it is still at the stage at which it was loaded.
func move(ctx context.Context, tx *store.Tx, row query.RosterUpload, next Stage, upload Upload) error {
	changed, err := query.New(tx).MoveUpload(ctx, query.MoveUploadParams{
		ID: row.ID, Stage: row.Stage, Next: string(next), People: row.People, UserID: row.UserID, CreatedAt: row.CreatedAt, Detail: upload.detail(),
	})
	if err == nil && changed == 0 {
		return errNoUpload
	}
	return err
}

func (upload Upload) detail() string {
	encoded, _ := json.Marshal(upload) // strings and numbers
	return string(encoded)
}
