package documents

import (
	"slices"

	"parley/internal/core/fault"
	"parley/internal/surface/web/site"
	"parley/internal/workspace/document"
)

func mergePath(documentID, proposalID string) string {
	return path(documentID) + "/proposals/" + proposalID
}

func review(v *site.Visit, proposalID string, approve bool) error {
	_, err := site.Invoke[document.Outcome](v, "review_document_proposal", document.Decision{DocumentID: v.Path("id"), ProposalID: proposalID, Approve: approve})
	return err
}

func waitingProposal(v *site.Visit, id string) (document.Proposal, error) {
	waiting, err := v.Site.Documents.Proposals(v, v.Who, v.Path("id"), false)
	if err != nil {
		return document.Proposal{}, err
	}
	at := slices.IndexFunc(waiting, func(p document.Proposal) bool { return p.ID == id })
	if at < 0 {
		return document.Proposal{}, fault.New(fault.NotFound, "That suggestion no longer waits. The document’s history says what became of it.")
	}
	return waiting[at], nil
}

// withdrawOwn takes back a proposal of the visitor's, since they have made another of it.
func withdrawOwn(v *site.Visit, id string) error {
	p, err := waitingProposal(v, id)
	if err == nil && p.Author.ID == v.Me.ID {
		return review(v, id, false)
	} else if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

// owns reports whether a proposal is the visitor's, or their agent's.
func (p paper) owns(proposal document.Proposal) bool {
	return proposal.Author.ID == p.me || proposal.Author.OwnerID == p.me
}

func (p paper) refusal(proposal document.Proposal) string {
	if proposal.Author.ID == p.me || !p.May.Review {
		return "Withdraw"
	}
	return "Reject"
}

func (p paper) whose(proposal document.Proposal) string {
	if proposal.Author.ID == p.me {
		return "Your text"
	}
	return "From " + proposal.Author.Name
}

// destination says where a move leads, which its difference does not.
func (p paper) destination(move document.Change) (where string) {
	if at := slices.IndexFunc(p.Sections, func(s document.Section) bool { return s.ID == move.After && s.Depth > 0 }); at >= 0 {
		where = "It would follow “" + p.Sections[at].Heading + "”. "
	} else if move.After == document.Start || move.After == document.OpeningID {
		where = "It would come first. "
	} else if move.After == document.End {
		where = "It would come last. "
	}
	if move.Depth > 0 {
		where += "Its heading would be of level " + digits(int64(move.Depth)) + "."
	}
	return where
}

func showMerge(v *site.Visit) error {
	p, err := read(v, 0)
	if err != nil {
		return err
	}
	proposal, err := waitingProposal(v, v.Path("proposal"))
	if err != nil {
		return err
	}
	var e editor
	if e.Change, proposal.Conflicts, err = v.Site.Documents.Rebase(v, v.Who, p.ID, proposal); err != nil {
		return err
	}
	return v.Show(p.Title, mergePage(p, proposal, e))
}

// since returns one side of a conflict, as what it made of the base.
func since(base, side *document.Text) []document.Span {
	whole := func(t *document.Text) string {
		switch {
		case t == nil:
			return ""
		case t.Heading == "" || t.Body == "":
			return t.Heading + t.Body
		}
		return t.Heading + "\n\n" + t.Body
	}
	return document.Compare(whole(base), whole(side))
}
