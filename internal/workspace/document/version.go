package document

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/workspace/document/internal/query"
)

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
