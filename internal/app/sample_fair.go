package app

import (
	"context"
	"errors"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/calendar"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

const (
	fairPlan = `## When and where

The first Saturday in May, from ten to four, in the hall of the Old Ropeworks.

## Budget

| Item | Cost |
|---|--:|
| Hall | £220 |
| Signs | £90 |
| Lunch for the stallholders | £240 |

## Still open

* Who opens the hall?
* Do we need a card reader at the door?`
	fairLessons = `## Lunch

Forty stallholders ate sixty rolls. A third were vegetarian, and we ran out of theirs first.

## Tea

One urn was too few. The hall lends a second if asked a week ahead.`
)

// nextFair is on the first Saturday in May, as the plan says.
func nextFair(now time.Time) calendar.Event {
	day := now.AddDate(0, 0, 1)
	for day.Month() != time.May || day.Weekday() != time.Saturday || day.Day() > 7 {
		day = day.AddDate(0, 0, 1)
	}
	date := day.Format(time.DateOnly)
	return calendar.Event{
		StartsOn: date, EndsOn: date, Timezone: "Europe/London", Place: "The Old Ropeworks, Bristol", Themes: []string{"Stalls", "Workshops"},
	}
}

// planFair gives the sample a project with a document, and a bureau in which a task waits for its people to agree on a split.
func (a *App) planFair(ctx context.Context, organiser, bookkeeper, painter access.Actor) error {
	return a.db.Write(ctx, func(tx *store.Tx) error {
		open := func(draft room.Draft, guests ...access.Actor) (string, error) {
			r, err := a.Rooms.Create(ctx, tx, organiser, draft)
			for _, guest := range guests {
				if err == nil {
					err = a.Rooms.Invite(ctx, tx, organiser, room.Guest{RoomID: r.ID, UserID: guest.ID})
				}
				if err == nil {
					_, err = a.Rooms.Join(ctx, tx, guest, room.Entry{RoomID: r.ID})
				}
			}
			return r.ID, err
		}
		fair, err := open(room.Draft{Kind: room.Project, Title: "Spring fair", Purpose: "A day of stalls and workshops by the members of Bristol Makers."}, bookkeeper, painter)
		if err != nil {
			return err
		}
		catering, err := open(room.Draft{Kind: room.Bureau, ParentID: fair, Title: "Catering", Purpose: "Food and drink for the fair."}, bookkeeper)
		if err != nil {
			return err
		}
		plan, planErr := a.Documents.Create(ctx, tx, bookkeeper, document.Draft{Title: "Plan for the day", RoomID: fair, Markdown: fairPlan})
		_, lessonsErr := a.Documents.Create(ctx, tx, organiser, document.Draft{Title: "What we learnt last year", RoomID: catering, Binding: document.Memory, Markdown: fairLessons})
		say := func(who access.Actor, text string) error {
			_, _, err := a.Rooms.Post(ctx, tx, who, fair, text)
			return err
		}
		return errors.Join(planErr, lessonsErr,
			say(bookkeeper, "The hall is booked. I have put the costs into [the plan]("+a.Documents.URL(plan.DocumentID)+"). @Formatter could you tidy the plan?"),
			say(painter, "@Catering can you see to lunch for forty stallholders?\n\n- bake the rolls\n- order tea and borrow an urn"),
		)
	})
}
