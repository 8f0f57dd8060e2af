package document

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/document/internal/query"
	"parley/internal/workspace/room"
)

// Revision is how a version of a document, or of one section, came about.
type Revision struct {
	Version    int64             `json:"version"`
	Action     Action            `json:"action" enum:"create,edit,add,move,delete,replace,rename,restore,erase"`
	Author     room.Participant  `json:"author"`
	Approver   *room.Participant `json:"approver,omitempty"`
	ProposalID string            `json:"proposalId,omitempty"`
	EventID    string            `json:"eventId"`
	ChainID    string            `json:"chainId"`
	Erased     bool              `json:"erased,omitempty" doc:"The section's text is gone with its author's account"`
	CreatedAt  time.Time         `json:"createdAt"`
}

// Versions returns up to limit of a document's versions, newest first, from before a version or, for 0, from the latest.
func (s *Service) Versions(ctx context.Context, who access.Actor, id string, before int64, limit int32) ([]Revision, error) {
	if _, err := Get(ctx, s.DB.Read(), who, id, acl.Read); err != nil {
		return nil, err
	}
	versions, err := query.New(s.DB.Read()).PageVersions(ctx, query.PageVersionsParams{DocumentID: id, Before: cmp.Or(before, math.MaxInt64), Most: limit})
	if err != nil {
		return nil, fmt.Errorf("read versions: %w", err)
	}
	rows := make([]query.ListRevisionsRow, len(versions))
	for i, v := range versions {
		rows[i] = query.ListRevisionsRow{
			Version: v.Version, Action: v.Action, AuthorID: v.AuthorID, ApproverID: v.ApproverID, ProposalID: v.ProposalID,
			EventID: v.EventID, ChainID: v.ChainID, CreatedAt: v.CreatedAt,
		}
	}
	return s.revisions(ctx, rows)
}

// History returns each revision of a section's text, newest first. Its events are SectionWritten.
func (s *Service) History(ctx context.Context, who access.Actor, documentID, sectionID string) ([]Revision, error) {
	if _, err := Get(ctx, s.DB.Read(), who, documentID, acl.Read); err != nil {
		return nil, err
	}
	rows, err := query.New(s.DB.Read()).ListRevisions(ctx, query.ListRevisionsParams{DocumentID: documentID, SectionID: sectionID})
	if err != nil {
		return nil, fmt.Errorf("read revisions: %w", err)
	} else if len(rows) == 0 {
		return nil, fault.New(fault.NotFound, "This document has never had such a section.")
	}
	return s.revisions(ctx, rows)
}

func (s *Service) revisions(ctx context.Context, rows []query.ListRevisionsRow) ([]Revision, error) {
	var people []string
	for _, row := range rows {
		people = append(people, row.AuthorID, row.ApproverID)
	}
	names, err := s.Rooms.Names(ctx, s.DB.Read(), people...)
	revisions := make([]Revision, len(rows))
	for i, row := range rows {
		revisions[i] = Revision{
			row.Version, Action(row.Action), names[row.AuthorID], optional(names, row.ApproverID), row.ProposalID,
			row.EventID, row.ChainID, row.Erased, store.Time(row.CreatedAt),
		}
	}
	return revisions, err
}

// SectionText is the bus.Source of SectionWritten.
func SectionText(ctx context.Context, from store.Querier, event bus.Event) (bus.Text, error) {
	version, _ := strconv.ParseInt(event.Detail["version"], 10, 64) // zero finds nothing
	row, err := query.New(from).GetRevision(ctx, query.GetRevisionParams{DocumentID: event.Subject, SectionID: event.Detail["section"], Version: version})
	if errors.Is(err, sql.ErrNoRows) || err == nil && row == (query.GetRevisionRow{}) {
		return bus.Text{}, nil
	} else if err != nil {
		return bus.Text{}, fmt.Errorf("read a revision: %w", err)
	}
	return sectionText(row.Salt, row.Heading, row.Body), nil
}

func sectionText(salt, heading, body string) bus.Text {
	return bus.Text{Salt: salt, Body: paragraphs(heading, body), Data: heading}
}

// ProposalText is the bus.Source of Proposed.
func ProposalText(ctx context.Context, from store.Querier, event bus.Event) (bus.Text, error) {
	row, err := query.New(from).GetProposal(ctx, query.GetProposalParams{DocumentID: event.Subject, ID: event.Detail["proposal"]})
	if errors.Is(err, sql.ErrNoRows) || err == nil && row.Change == "" {
		return bus.Text{}, nil
	} else if err != nil {
		return bus.Text{}, fmt.Errorf("read a proposal: %w", err)
	}
	return proposalText(row.Salt, row.Change), nil
}

func proposalText(salt, stored string) bus.Text {
	change := decodeChange(stored)
	texts := []string{change.Note, change.Title, text(change.Heading), text(change.Markdown)}
	for _, section := range change.Sections {
		if section.Text != nil {
			texts = append(texts, section.Text.Heading, section.Text.Body)
		}
	}
	return bus.Text{Salt: salt, Body: paragraphs(texts...), Data: stored}
}

func paragraphs(texts ...string) string {
	var given []string
	for _, one := range texts {
		if one != "" {
			given = append(given, one)
		}
	}
	return strings.Join(given, "\n\n")
}
