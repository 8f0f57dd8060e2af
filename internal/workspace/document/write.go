package document

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/document/internal/query"
)

// Status is what came of a change.
type Status string

const (
	Written   Status = "written"
	Unchanged Status = "unchanged"
	// Waiting means that it is now an open proposal, and Conflicting a conflicted one.
	Waiting     Status = "proposed"
	Conflicting Status = "conflict"
)

// Outcome is what came of a change.
type Outcome struct {
	Status     Status     `json:"status" enum:"written,unchanged,proposed,conflict"`
	DocumentID string     `json:"documentId"`
	Version    int64      `json:"version" doc:"The document's version now"`
	ChainID    string     `json:"chainId,omitempty"`
	SectionIDs []string   `json:"sectionIds,omitempty" doc:"The sections whose text it wrote"`
	ProposalID string     `json:"proposalId,omitempty"`
	Conflicts  []Conflict `json:"conflicts,omitempty"`
	// Cause is the event of the version or the proposal.
	Cause bus.Cause `json:"-"`
}

// Err is the refusal for a conflict, or nil. Return it only after the commit, which keeps the losing text.
func (o Outcome) Err() error {
	if o.Status != Conflicting {
		return nil
	}
	return fault.With(
		fault.New(fault.Conflict, "Someone changed the same text meanwhile. Both texts are kept: merge them, and save that on version %d.", o.Version),
		map[string]any{"version": o.Version, "proposalId": o.ProposalID, "conflicts": o.Conflicts},
	)
}

// settled commits a change, and then reports its conflict as an error, beside the Outcome.
func (s *Service) settled(ctx context.Context, change func(*store.Tx) (Outcome, error)) (Outcome, error) {
	outcome, err := store.Returning(ctx, s.DB, change)
	if err != nil {
		return Outcome{}, err
	}
	return outcome, outcome.Err()
}

// Edit is Apply in a transaction of its own. A conflict comes as an error too.
func (s *Service) Edit(ctx context.Context, who access.Actor, change Change) (Outcome, error) {
	return s.settled(ctx, func(tx *store.Tx) (Outcome, error) { return s.Apply(ctx, tx, who, change) })
}

// Apply writes a change, or stores it as a proposal if who may only propose it, or if it conflicts.
func (s *Service) Apply(ctx context.Context, tx *store.Tx, who access.Actor, change Change) (none Outcome, err error) {
	d, err := hold(ctx, tx, who, change.DocumentID, acl.Read)
	if err != nil {
		return none, err
	}
	rights, err := s.rights(ctx, tx, who, d)
	if err != nil {
		return none, err
	}
	if !rights.Propose || !change.Propose && !rights.writer {
		return none, lacks(acl.Write)
	}
	if err := change.complete(d.Version); err != nil {
		return none, err
	}
	direct := rights.Write && !change.Propose
	current, next, conflicts, err := s.try(ctx, shelfOf(tx, d.ID), d, change)
	if err != nil {
		return none, err
	}
	if len(conflicts) > 0 || !direct && !next.equal(current) {
		return s.propose(ctx, tx, who, d, change, conflicts)
	}
	stamp := stamp{action: change.Action, author: who}
	if change.Resolves != "" && direct {
		if ctx, err = s.resolve(ctx, tx, who, d, change.Resolves); err != nil {
			return none, err
		}
		stamp.proposalID = change.Resolves
	}
	return s.commit(ctx, tx, d, current, next, stamp)
}

// try returns the latest version, and what a change would make of it.
func (s *Service) try(ctx context.Context, versions shelf, d Document, change Change) (current, next content, conflicts []Conflict, err error) {
	if err := s.fits(len(text(change.Heading))+len(text(change.Markdown)), 0); err != nil {
		return current, next, nil, err
	}
	base, wanted, err := change.plan(ctx, versions)
	if err == nil {
		current, err = versions.at(ctx, d.Version)
	}
	if err != nil {
		return current, next, nil, err
	}
	next, conflicts = merge(base, wanted, current)
	// One that is over a lowered limit can still be cut down.
	if next.size() > current.size() || len(next.sections) > len(current.sections) {
		err = s.fits(next.size(), len(next.sections))
	}
	return current, next, conflicts, err
}

func (c content) size() (bytes int) {
	for _, section := range c.sections {
		bytes += len(section.Heading) + len(section.Body)
	}
	return bytes
}

func (c content) equal(other content) bool {
	return c.title.sameText(other.title) && c.sameSections(other)
}

func (s *Service) fits(bytes, sections int) error {
	if bytes > s.Limits.Bytes {
		return fault.New(fault.Invalid, "A document holds at most %d bytes of text. Split it into several.", s.Limits.Bytes)
	} else if sections > s.Limits.Sections {
		return fault.New(fault.Invalid, "A document holds at most %d sections. Split it into several.", s.Limits.Sections)
	}
	return nil
}

// stamp says how a version came about.
type stamp struct {
	action                 Action
	author                 access.Actor
	approverID, proposalID string
}

// commit stores next as the version after current. A section that names no author is the stamp's.
func (s *Service) commit(ctx context.Context, tx *store.Tx, d Document, current, next content, by stamp) (Outcome, error) {
	outcome := Outcome{Status: Unchanged, DocumentID: d.ID, Version: d.Version, ProposalID: by.proposalID}
	if by.action != Erase && next.equal(current) && slices.Equal(next.spacing, current.spacing) {
		return outcome, nil
	}
	d.Version++
	cause, err := s.storeVersion(ctx, tx, d, current, next, by)
	if err != nil {
		return outcome, err
	}
	ctx = bus.Because(ctx, cause)
	outcome.Status, outcome.Version, outcome.ChainID, outcome.Cause = Written, d.Version, cause.ChainID, cause

	was, now := current.byID(), next.byID()
	var stale []string
	var fresh []Section
	for _, section := range current.sections {
		if _, kept := now[section.ID]; !kept {
			stale = append(stale, section.ID)
			if _, err := s.emit(ctx, tx, by.author, SectionDeleted, d, sectionDetail(d, section)); err != nil {
				return outcome, err
			}
		}
	}
	for _, section := range next.texts() {
		old, existed := was[section.ID]
		if existed && old.sameText(section) && (by.action != Erase || old.revision == section.revision && old.Erased == section.Erased) {
			continue
		}
		if section, err = s.storeRevision(ctx, tx, d, section, by); err != nil {
			return outcome, err
		}
		if outcome.SectionIDs = append(outcome.SectionIDs, section.ID); existed {
			stale = append(stale, section.ID)
		}
		if !section.Erased {
			fresh = append(fresh, section)
		}
	}
	return outcome, s.reindex(ctx, tx, d.ID, stale, fresh)
}

func (s *Service) storeVersion(ctx context.Context, tx *store.Tx, d Document, current, next content, by stamp) (bus.Cause, error) {
	kind, detail := VersionCreated, bus.Detail{"version": strconv.FormatInt(d.Version, 10), "action": string(by.action)}
	if by.action == Create {
		kind = Created
	}
	if by.approverID != "" {
		detail["approver"] = by.approverID
	}
	queries := query.New(tx)
	err := queries.Advance(ctx, query.AdvanceParams{
		ID: d.ID, Title: next.title.Heading, Version: d.Version, Touched: by.author.Kind == access.KindPerson || by.approverID != "", Now: tx.Now,
	})
	if err != nil {
		return bus.Cause{}, fmt.Errorf("advance a document: %w", err)
	}
	cause, err := s.emit(ctx, tx, by.author, kind, d, detail)
	if err != nil {
		return cause, err
	}
	row := query.InsertVersionParams{
		DocumentID: d.ID, Version: d.Version, Action: string(by.action), AuthorID: by.author.ID, ApproverID: by.approverID,
		ProposalID: by.proposalID, ChainID: cause.ChainID, EventID: cause.EventID, CreatedAt: tx.Now,
	}
	if layout := next.layout(); by.action == Create || layout != current.layout() {
		row.Layout = layout
	}
	if len(next.spacing) > 0 {
		spacing, _ := json.Marshal(next.spacing) // plain structs
		row.Spacing = string(spacing)
	}
	if err := queries.InsertVersion(ctx, row); err != nil {
		return cause, fmt.Errorf("store a version: %w", err)
	}
	return cause, nil
}

func sectionDetail(d Document, section Section) bus.Detail {
	return bus.Detail{"section": section.ID, "version": strconv.FormatInt(d.Version, 10)}
}

// storeRevision returns the section as the index is to have it.
func (s *Service) storeRevision(ctx context.Context, tx *store.Tx, d Document, section Section, by stamp) (Section, error) {
	author, detail := by.author, sectionDetail(d, section)
	// Restored words stay those of their writer, and go with that account.
	if section.AuthorID == "" {
		section.personID = author.Person
	} else if by.action == Create {
		author = access.Actor{ID: section.AuthorID}
	}
	// An erasure leaves an erased row, so that edits that began before it conflict.
	row := query.InsertRevisionParams{DocumentID: d.ID, SectionID: section.ID, Version: d.Version, AuthorID: author.ID, Erased: by.action == Erase}
	if !row.Erased {
		row.PersonID, row.Salt, row.Heading, row.Body = store.Null(section.personID), bus.NewSalt(), section.Heading, section.Body
		detail[bus.Digest], section.revision = sectionText(row.Salt, row.Heading, row.Body).Digest(), d.Version
	}
	cause, err := s.emit(ctx, tx, author, SectionWritten, d, detail)
	if err != nil {
		return section, err
	}
	row.EventID = cause.EventID
	if err := query.New(tx).InsertRevision(ctx, row); err != nil {
		return section, fmt.Errorf("store a section: %w", err)
	}
	return section, nil
}
