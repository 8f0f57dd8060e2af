package document

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// Name is the skill.Namer of a document's id.
func (s *Service) Name(ctx context.Context, owner access.Actor, id string) (string, error) {
	d, err := Get(ctx, s.DB.Read(), owner, id, acl.Read)
	return skill.Quote(d.Title), err
}

// changing defines a skill that an agent runs alone, unless the work finds that it needs a person. It then asks its owner.
func changing[In, Out any](s *Service, name, description, phrase string, run func(context.Context, access.Actor, In) (Out, error)) *skill.Skill {
	definition := skill.Definition{Name: name, Description: description, Needs: access.Ruled, Autonomy: access.AutoWithinPolicy}.Saying(phrase)
	return skill.Define(definition, func(ctx context.Context, who access.Actor, in In) (Out, error) {
		out, err := run(ctx, who, in)
		if errors.Is(err, ErrNeedsPerson) && who.Kind == access.KindAgent && who.Person != "" && !who.Approved {
			return skill.Invoke[Out](skill.Held(ctx), s.Gate, who, name, in)
		}
		return out, err
	})
}

func saying[In any](s *Service, done string, apply func(context.Context, *store.Tx, access.Actor, In) error) func(context.Context, access.Actor, In) (skill.Done, error) {
	return func(ctx context.Context, who access.Actor, in In) (skill.Done, error) {
		return skill.Done{Message: done}, s.DB.Write(ctx, func(tx *store.Tx) error { return apply(ctx, tx, who, in) })
	}
}

func reading(name, description string) skill.Definition {
	return skill.Definition{Name: name, Description: description, Needs: access.Ruled}
}

func unlisted(definition skill.Definition) skill.Definition {
	definition.Unlisted = true
	return definition
}

type (
	documentID struct {
		DocumentID string `json:"documentId" maxLength:"100"`
	}
	versionID struct {
		DocumentID string `json:"documentId" maxLength:"100"`
		Version    int64  `json:"version,omitempty" minimum:"1" doc:"By default the latest"`
	}
	hitList struct {
		Hits []Hit `json:"hits"`
	}
	historyPage struct {
		DocumentID string `json:"documentId" maxLength:"100"`
		SectionID  string `json:"sectionId,omitempty" maxLength:"100" doc:"For all the revisions of one section"`
		Before     int64  `json:"before,omitempty" minimum:"1" doc:"A version, for the 100 before it"`
	}
	versionList struct {
		Versions []Revision `json:"versions"`
	}
	versionPair struct {
		DocumentID string `json:"documentId" maxLength:"100"`
		From       int64  `json:"from,omitempty" minimum:"1" doc:"By default the version before to"`
		To         int64  `json:"to,omitempty" minimum:"1" doc:"By default the latest"`
	}
	differenceList struct {
		Differences []Difference `json:"differences"`
	}
	proposalChoice struct {
		DocumentID string `json:"documentId" maxLength:"100"`
		Settled    bool   `json:"settled,omitempty" doc:"Also those that are decided"`
	}
	proposalList struct {
		Proposals []Proposal `json:"proposals"`
	}
	exportChoice struct {
		DocumentID string `json:"documentId" maxLength:"100"`
		Format     string `json:"format,omitempty" maxLength:"20"`
		Version    int64  `json:"version,omitempty" minimum:"1"`
	}
	exportCheck struct {
		FileName string   `json:"fileName"`
		Bytes    int      `json:"bytes"`
		Warnings []string `json:"warnings"`
	}
)

// Skills returns those of documents.
func (s *Service) Skills() []*skill.Skill {
	return []*skill.Skill{
		changing(s, "create_document", "Write a new document in Markdown, private to you or shared in a room.", "Make the document {title}",
			func(ctx context.Context, who access.Actor, in Draft) (Made, error) {
				made, err := store.Returning(ctx, s.DB, func(tx *store.Tx) (Outcome, error) { return s.Create(ctx, tx, who, in) })
				return Made{DocumentID: made.DocumentID, ChainID: made.ChainID, Version: made.Version, URL: s.URL(made.DocumentID)}, err
			}),
		changing(s, "edit_document", "Change a document's sections, whole text or title, or restore a version. In a shared document an agent's change is a proposal for a person to approve.",
			"Change the document {documentId}", s.Edit),
		changing(s, "share_document", "Set a document's visibility, readers, writers and restrictions.", "Change who sees the document {documentId}", saying(s, "Saved.", s.Share)),
		changing(s, "bind_document", "Put a document into a room, as a working document, a result or memory, or take it out.", "Move the document {documentId}", saying(s, "Saved.", s.Bind)),
		changing(s, "delete_document", "Delete a document with all its versions.", "Delete the document {documentId} with all its versions",
			saying(s, "Deleted.", func(ctx context.Context, tx *store.Tx, who access.Actor, in documentID) error {
				return s.Delete(ctx, tx, who, in.DocumentID)
			})),
		skill.Define(skill.Definition{
			Name: "review_document_proposal", Description: "Approve or reject a proposed change to a document.", Needs: access.Human, Autonomy: access.ManualOnly,
		}, s.Review),

		skill.Define(reading("read_document", "Read a document's Markdown and sections, as they are or were."),
			func(ctx context.Context, who access.Actor, in versionID) (View, error) {
				return s.Read(ctx, who, in.DocumentID, in.Version)
			}),
		skill.Define(reading("list_documents", "List your documents, or a room's."), s.List),
		skill.Define(reading("search_documents", "Search the text and titles of the documents that you may read."),
			func(ctx context.Context, who access.Actor, in Query) (hitList, error) {
				hits, err := s.Search(ctx, who, in)
				return hitList{hits}, err
			}),
		skill.Define(reading("list_document_versions", "List who changed a document or one of its sections, and who approved."),
			func(ctx context.Context, who access.Actor, in historyPage) (out versionList, err error) {
				if in.SectionID != "" {
					out.Versions, err = s.History(ctx, who, in.DocumentID, in.SectionID)
				} else {
					out.Versions, err = s.Versions(ctx, who, in.DocumentID, in.Before, 100)
				}
				return out, err
			}),
		skill.Define(reading("diff_document", "Compare two versions of a document, word by word."),
			func(ctx context.Context, who access.Actor, in versionPair) (differenceList, error) {
				found, err := s.Diff(ctx, who, in.DocumentID, in.From, in.To)
				return differenceList{found}, err
			}),
		skill.Define(reading("list_document_proposals", "List the proposed changes that wait on a document."),
			func(ctx context.Context, who access.Actor, in proposalChoice) (proposalList, error) {
				found, err := s.Proposals(ctx, who, in.DocumentID, in.Settled)
				return proposalList{found}, err
			}),
		skill.Define(unlisted(reading("export_document", "Say what an export of a document would be, and what it would lose.")),
			func(ctx context.Context, who access.Actor, in exportChoice) (exportCheck, error) {
				file, err := s.Export(ctx, who, in.DocumentID, in.Format, in.Version)
				return exportCheck{file.Name, len(file.Data), append([]string{}, file.Warnings...)}, err
			}),
	}
}
