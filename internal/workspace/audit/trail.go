package audit

import (
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/task"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Section asks for a section's trail.
type Section struct {
	DocumentID string `json:"documentId" maxLength:"100"`
	SectionID  string `json:"sectionId" maxLength:"100"`
	Before     int64  `json:"before,omitempty" minimum:"1" doc:"The next of an earlier page"`
}

// Trail is how a section came to be. Each list in it runs from the newest to the oldest.
type Trail struct {
	Document     Thing         `json:"document"`
	Revisions    []Revision    `json:"revisions"`
	Next         int64         `json:"next,omitempty" doc:"Pass it as before, for older revisions"`
	Rooms        []Event       `json:"rooms" doc:"The opening of the document's room, and of those that hold it"`
	Introduction *Introduction `json:"introduction,omitempty" doc:"The one that opened such a room"`
}

// Revision is one writing of the section, and its causes.
type Revision struct {
	Version  int64  `json:"version"`
	ChainID  string `json:"chainId"`
	Verified bool   `json:"verified" doc:"Its chain, and the texts shown, fit their hashes"`
	Steps    []Step `json:"steps" doc:"From the edit back to the request"`
}

// Step is an event, or a gap that stands for any number of hidden ones.
type Step struct {
	Event  *Event `json:"event,omitempty"`
	Hidden bool   `json:"hidden,omitempty"`
}

// Introduction is told whole only to its two people.
type Introduction struct {
	ID      string   `json:"opportunityId,omitempty" doc:"Only for its two people"`
	Moments []Moment `json:"moments"`
}

// Moment is a step of an introduction.
type Moment struct {
	Sentence string    `json:"sentence" doc:"Plain text"`
	Text     string    `json:"text,omitempty"`
	At       time.Time `json:"at"`
}

const revisionsPerPage = 10

// Trace returns the trail of a section of a document that who may read.
func (s *Service) Trace(ctx context.Context, who access.Actor, section Section) (trail Trail, err error) {
	history, err := s.Documents.History(ctx, who, section.DocumentID, section.SectionID)
	if err != nil {
		return trail, err
	}
	r := s.reader(s.DB.Read(), who)
	if trail.Document, err = r.need(ctx, document.Object(section.DocumentID)); err != nil {
		return trail, err
	}
	if err := r.origin(ctx, &trail); err != nil {
		return trail, err
	}
	history = slices.DeleteFunc(history, func(past document.Revision) bool { return section.Before > 0 && past.Version >= section.Before })
	if len(history) > revisionsPerPage {
		history = history[:revisionsPerPage]
		trail.Next = history[revisionsPerPage-1].Version
	}
	trail.Revisions = make([]Revision, len(history))
	var chain lineage
	for i, past := range history {
		if chain.id != past.ChainID {
			if chain, err = r.lineage(ctx, past.ChainID); err != nil {
				return trail, err
			}
		}
		if trail.Revisions[i], err = r.revision(ctx, chain, past); err != nil {
			return trail, err
		}
	}
	return trail, nil
}

// lineage is a chain, read for following parents.
type lineage struct {
	id     string
	intact bool
	links  map[string]bus.Link
	// approvals holds the asking and the answer, newest first, by the approval's id. An approved call
	// follows from the opening of the approval's task, so they lie beside its path and not on it.
	approvals map[string][]bus.Link
}

func (r *reader) lineage(ctx context.Context, chainID string) (lineage, error) {
	chain := lineage{chainID, true, map[string]bus.Link{}, map[string][]bus.Link{}}
	for link, err := range r.Bus.Walk(ctx, chainID) {
		if err != nil {
			return chain, err
		}
		chain.links[link.ID], chain.intact = link, chain.intact && link.Intact
		if link.Type == skill.ApprovalAsked || link.Type == skill.ApprovalSettled {
			chain.approvals[link.Subject] = slices.Insert(chain.approvals[link.Subject], 0, link)
		}
	}
	return chain, nil
}

// causes returns an event and all that led to it within its chain, nearest first.
func (chain lineage) causes(eventID string) (causes []bus.Link) {
	for link, held := chain.links[eventID]; held; {
		if approval := chain.approvals[link.Subject]; link.Type == task.Opened && len(approval) > 0 {
			causes = append(causes, approval...)
		} else if link.Type != document.VersionCreated { // which says nothing that the section's own event does not
			causes = append(causes, link)
		}
		// A parent is older, so even a forged row leads round no loop.
		parent, found := chain.links[link.ParentID]
		link, held = parent, found && parent.Seq < link.Seq
	}
	return causes
}

func (r *reader) revision(ctx context.Context, chain lineage, past document.Revision) (Revision, error) {
	causes := chain.causes(past.EventID)
	revision := Revision{Version: past.Version, ChainID: chain.id, Verified: chain.intact && len(causes) > 0, Steps: []Step{}}
	for _, link := range causes {
		how, err := r.sees(ctx, link.Event)
		if err != nil {
			return revision, err
		}
		last := len(revision.Steps) - 1
		if how == hidden {
			if last < 0 || !revision.Steps[last].Hidden {
				revision.Steps = append(revision.Steps, Step{Hidden: true})
			}
			continue
		}
		event, err := r.tell(ctx, link, how)
		if err != nil {
			return revision, err
		}
		if last >= 0 && !revision.Steps[last].Hidden {
			revision.Steps[last].Event.ParentID = event.ID
		}
		revision.Steps, revision.Verified = append(revision.Steps, Step{Event: &event}), revision.Verified && !event.Altered
	}
	return revision, nil
}

// origin adds the rooms around the document. One that is hidden leaves no gap, which would say that it is there.
func (r *reader) origin(ctx context.Context, trail *Trail) error {
	rooms, err := room.Path(ctx, r.from, trail.Document.room.ID)
	if err != nil {
		return err
	}
	trail.Rooms = []Event{}
	for _, holder := range rooms {
		if thing, err := r.thing(ctx, holder.Object()); err != nil {
			return err
		} else if thing == nil {
			continue
		}
		for link, err := range r.Bus.Walk(ctx, holder.ChainID) {
			if err != nil {
				return err
			}
			if link.Type == room.Opened && link.Subject == holder.ID {
				opening, err := r.tell(ctx, link, whole)
				if err != nil {
					return err
				}
				trail.Rooms = append(trail.Rooms, opening)
				break
			}
		}
		if holder.IntroductionID != "" {
			trail.Introduction, err = r.introduction(ctx, holder)
			return err
		}
	}
	return nil
}

func (r *reader) introduction(ctx context.Context, opened room.Room) (*Introduction, error) {
	if r.who.Person != "" && !r.who.Guest() {
		if own, err := r.Introduction(ctx, r.who, opened.IntroductionID); !fault.Is(err, fault.NotFound) {
			slices.SortStableFunc(own.Moments, func(a, b Moment) int { return b.At.Compare(a.At) })
			return &own, err
		}
	}
	return &Introduction{Moments: []Moment{{Sentence: "Two people were introduced, and both said yes.", At: opened.CreatedAt}}}, nil
}
