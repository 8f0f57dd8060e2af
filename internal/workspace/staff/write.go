package staff

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
)

// present says which of some ids are people's. A deleted agent is named as a person who has left.
func (c call) present(ctx context.Context, ids []string) (map[string]bool, error) {
	people, err := account.List(ctx, c.DB.Read(), ids)
	found := map[string]bool{}
	for _, person := range people {
		found[person.ID] = true
	}
	return found, err
}

// author is the person whose words the message is, if any.
func (c call) author(ctx context.Context) (string, error) {
	return bureau.AuthorOf(ctx, c.DB.Read(), c.ID)
}

const stamp = "2 January 2006, 15:04 UTC"

func isStamp(text string) bool {
	_, err := time.Parse(stamp, text)
	return err == nil
}

// draft is a new working document, whose time tells it from others of its kind.
func (c call) draft(name string) document.Draft {
	return document.Draft{Title: name + ", " + c.CreatedAt.Format(stamp), RoomID: c.RoomID, Binding: document.Working}
}

// part is the agent's writing of a person's words, which is erased with their account.
func (c call) part(personID, markdown string) document.Part {
	return document.Part{Author: access.Actor{ID: c.who.ID, Person: personID}, Markdown: markdown}
}

// write makes a document, and answers with a sentence that takes its address.
func (c call) write(draft document.Draft, sentence string) dispatch.Finish {
	return func(ctx context.Context, tx *store.Tx) (dispatch.Result, error) {
		made, err := c.Documents.Create(ctx, tx, c.who, draft)
		return dispatch.Result{Text: fmt.Sprintf(sentence, c.Documents.URL(made.DocumentID)), Data: map[string]any{"documentId": made.DocumentID}}, err
	}
}
