package errand

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/errand/internal/query"
	"parley/internal/core/fault"
)

// View is an errand as its caller reads it.
type View struct {
	Errand
	Content
}

func (s *Service) find(ctx context.Context, who access.Actor, bureauID, id string) (Errand, error) {
	if id == "" {
		return Errand{}, fault.New(fault.Invalid, "Give the task's id.")
	} else if err := checkID("task's id", id); err != nil {
		return Errand{}, err
	}
	e, err := load(ctx, s.DB.Read(), (*query.Queries).Get, id)
	if err == nil && (e.CallerID != who.ID || e.BureauID != bureauID) {
		return Errand{}, ErrMissing
	}
	return e, err
}

// Get returns one of who's errands.
func (s *Service) Get(ctx context.Context, who access.Actor, bureauID, id string) (View, error) {
	// Before its content, so that an errand that reads as ended has it all.
	e, err := s.find(ctx, who, bureauID, id)
	if err != nil {
		return View{}, err
	}
	views, err := s.views(ctx, who, bureauID, []Errand{e})
	if err != nil {
		return View{}, err
	}
	return views[0], nil
}

func (s *Service) views(ctx context.Context, who access.Actor, bureauID string, errands []Errand) ([]View, error) {
	reports, err := s.desk(bureauID).Report(ctx, s.DB.Read(), who, errands)
	if err != nil {
		return nil, err
	}
	views := make([]View, len(errands))
	for i, e := range errands {
		if views[i] = (View{e, reports[i].Content}); reports[i].State != e.State { // its work has moved on since
			views[i].Why, views[i].Awaited = "", nil
		}
	}
	return views, nil
}

// Filter picks a page of errands. Only Size is needed.
type Filter struct {
	ContextID string
	State     State
	Since     time.Time
	Size      int
	// Token is the Next of the page before.
	Token string
}

// Page holds errands, the last to change its state first.
type Page struct {
	Views []View
	// Total counts those of all pages. Next is empty on the last.
	Total int
	Next  string
}

// List returns who's errands at one address.
func (s *Service) List(ctx context.Context, who access.Actor, bureauID string, f Filter) (page Page, err error) {
	if err := cmp.Or(checkID("contextId", f.ContextID), checkID("pageToken", f.Token)); err != nil {
		return page, err
	}
	wanted := query.PageParams{
		CallerID: who.ID, BureauID: bureauID, ContextID: f.ContextID, State: string(f.State), Since: f.Since.UnixMilli(),
		BeforeAt: math.MaxInt64, Most: int32(f.Size + 1),
	}
	if f.Token != "" {
		at, id, _ := strings.Cut(f.Token, "_")
		if wanted.BeforeAt, err = strconv.ParseInt(at, 10, 64); err != nil || id == "" {
			return page, fault.New(fault.Invalid, "That pageToken is not one that this server gave.")
		}
		wanted.BeforeID = id
	}
	queries := query.New(s.DB.Read())
	rows, err := queries.Page(ctx, wanted)
	if err != nil {
		return page, fmt.Errorf("list errands: %w", err)
	}
	if len(rows) > f.Size {
		rows = rows[:f.Size]
		page.Next = fmt.Sprint(rows[f.Size-1].UpdatedAt, "_", rows[f.Size-1].ID)
	}
	total, err := queries.Count(ctx, query.CountParams{CallerID: who.ID, BureauID: bureauID, ContextID: f.ContextID, State: wanted.State, Since: wanted.Since})
	if err != nil {
		return page, fmt.Errorf("count errands: %w", err)
	}
	errands, err := withSteps(ctx, s.DB.Read(), rows...)
	if page.Total = int(total); err == nil {
		page.Views, err = s.views(ctx, who, bureauID, errands)
	}
	return page, err
}

// Export returns the errands of who's agents. Their words are in the export's chats and bus.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	rows, err := query.New(s.DB.Read()).OfPerson(ctx, who.Person)
	if err != nil {
		return nil, fmt.Errorf("export errands: %w", err)
	}
	return withSteps(ctx, s.DB.Read(), rows...)
}

// ErrStopping ends a Watch when the server stops.
var ErrStopping = fault.New(fault.Unavailable, "The server is restarting. The task goes on once it is back: subscribe to it again.")

func topicOf(id string) string { return "errand:" + id }

// Watch yields an errand now and whenever it may have changed, with drafts also as an answer
// is being written. It asks caller each time, so that one who loses their rights hears no more.
func (s *Service) Watch(ctx context.Context, e Errand, drafts bool, caller func() (access.Actor, error)) iter.Seq2[View, error] {
	const (
		// patience is for a key that runs out, of which nothing tells.
		patience = 15 * time.Second
		// pause gathers a model's tokens, so that each does not cost a read.
		pause = 50 * time.Millisecond
	)
	return func(yield func(View, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		changes := s.DB.Listen(topicOf(e.ID))
		defer changes.Close()
		var typing <-chan struct{}
		for open := true; open; {
			var view View
			who, err := caller()
			if err == nil {
				changes.Add(bus.RightsOf(who.Person))
				view, err = s.Get(ctx, who, e.BureauID, e.ID)
			}
			if drafts && typing == nil && view.ThreadID != "" {
				typing = s.Typing(ctx, view.ThreadID)
			}
			if !yield(view, err) || err != nil {
				return
			}
			select {
			case <-ctx.Done():
				yield(View{}, ctx.Err())
				return
			case <-s.Live.Closed():
				open = false
			case <-changes.C:
			case <-typing:
				time.Sleep(pause)
			case <-time.After(patience):
			}
		}
		yield(View{}, ErrStopping)
	}
}
