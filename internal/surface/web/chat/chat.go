// Package chat holds the pages on which a person talks to their agent.
package chat

import (
	"slices"

	"github.com/a-h/templ"

	"parley/internal/assistant/chat"
	"parley/internal/core/fault"
	"parley/internal/discovery/question"
	"parley/internal/surface/web/inbox"
	"parley/internal/surface/web/site"
)

const (
	pageSize = 15
	// threadSize is in entries. longestThread bounds a page that grows while someone reads its top.
	threadSize, longestThread = 80, 800
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Your agent", Path: "/agent", Icon: "spark", Order: 15})
	s.Drafts = followDrafts
	s.Handle("GET /agent", s.As("list_conversations"), showThreads)
	s.Handle("POST /agent", site.Named("chat"), send)
	// A form of its own, since a refusal goes back to the one form that has its address.
	s.Handle("POST /agent/suggested", site.Named("chat"), send)
	s.Handle("GET /agent/{id}", s.As("get_conversation"), showThread)
	s.Handle("POST /agent/{id}/messages", site.Named("chat"), send)
	s.Handle("POST /agent/{id}/stop", site.Named("chat"), func(v *site.Visit) error {
		return v.Back("", s.Chat.Stop(v, v.Who, v.Path("id")))
	})
	s.Handle("GET /agent/{id}/edit", s.As("get_conversation"), showEdit)
	s.Handle("POST /agent/{id}/rename", site.Named("manage_chats"), rename)
	s.Handle("POST /agent/{id}/delete", site.Named("manage_chats"), remove)
}

func pathOf(threadID string) string { return "/agent/" + threadID }

func showThreads(v *site.Visit) error {
	all, err := v.Site.Chat.List(v, v.Who)
	if err != nil {
		return err
	}
	start := opening{HasModel: v.Site.Models.Available()}
	if start.HasModel {
		// The page is of use without it, as when an access rule denies it.
		if err := v.Call("read_usage", map[string]any{"days": 1}, &start); err != nil && !fault.Is(err, fault.Forbidden) && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	return v.Show("Your agent", threadsPage(start, all, v.Paging("page", pageSize)))
}

// opening is what stands around a new chat.
type opening struct {
	HasModel bool
	Spent    int64 `json:"spentToday"`
	Budget   int64 `json:"dailyTokens"`
}

func (o opening) percent() int { return int(min(100, (100*o.Spent+o.Budget-1)/o.Budget)) }

// suggestions change nothing, since one press sends them.
func (o opening) suggestions() []string {
	if o.HasModel {
		return []string{"Who should I meet?", "Help me say what I am looking for", "Give me my daily summary"}
	}
	return []string{"Show my introductions", "Show my intents", "Give me my daily summary", "What can you do?"}
}

func send(v *site.Visit) error {
	if v.Text("text") == "" {
		return fault.New(fault.Invalid, "Write a message first.")
	}
	receipt, err := v.Site.Chat.Send(v, v.Who, chat.Message{Text: v.Text("text"), ThreadID: v.Path("id")})
	if err != nil {
		return err
	}
	return v.Go(pathOf(receipt.ThreadID), "")
}

// thread is a page of a chat.
type thread struct {
	chat.Transcript
	// Earlier is the id of the first entry, if there are some before it. Later says whether there are some after the page.
	Earlier string
	Later   bool
	Draft   string
	Cards   map[chat.Card]templ.Component
	// CardAt holds the last call that names each card, where it is drawn.
	CardAt map[chat.Card]*chat.Call
}

func showThread(v *site.Visit) (err error) {
	t := thread{Cards: map[chat.Card]templ.Component{}, CardAt: map[chat.Card]*chat.Call{}}
	if t.Transcript, err = v.Site.Chat.Read(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	if t.Running {
		if t.Draft, err = v.Site.Chat.Draft(v, v.Who, t.ID); err != nil {
			return err
		}
	}
	t.cut(v.Query("before"), v.Query("keep"))
	for _, entry := range t.Entries {
		for i, call := range entry.Calls {
			for _, card := range call.Cards {
				t.CardAt[card] = &entry.Calls[i]
			}
		}
	}
	if err := t.loadCards(v); err != nil {
		return err
	}
	return v.Show(t.Title, threadPage(t))
}

// cut keeps the last entries before one. A redraw may ask to keep its first, which
// new ones would otherwise push off the page under its reader.
func (t *thread) cut(before, keep string) {
	find := func(id string) int { return slices.IndexFunc(t.Entries, func(e chat.Entry) bool { return e.ID == id }) }
	if end := find(before); end > 0 {
		t.Entries, t.Later = t.Entries[:end], true
	}
	first := max(0, len(t.Entries)-threadSize)
	if kept := find(keep); kept >= 0 {
		first = min(first, max(kept, len(t.Entries)-longestThread))
	}
	if t.Entries = t.Entries[first:]; first > 0 {
		t.Earlier = t.Entries[0].ID
	}
}

func (t *thread) loadCards(v *site.Visit) (err error) {
	var questions []question.Question
	for card := range t.CardAt {
		if card.Kind == chat.ApprovalCard {
			approval, err := v.Site.Gate.Approval(v, v.Who, card.ID)
			if err == nil {
				t.Cards[card] = inbox.ApprovalCard(approval)
			} else if !fault.Is(err, fault.NotFound) {
				return err
			}
			continue
		}
		if questions == nil {
			if questions, err = v.Site.Questions.List(v, v.Who, ""); err != nil {
				return err
			}
		}
		if i := slices.IndexFunc(questions, func(q question.Question) bool { return q.ID == card.ID }); i >= 0 {
			t.Cards[card] = inbox.QuestionCard(questions[i])
		}
	}
	return nil
}

// writing reports whether an entry is the last so far of the turn that runs, which its draft follows.
func (t thread) writing(i int) bool {
	last := i == len(t.Entries)-1 || t.Entries[i+1].Turn != t.Entries[i].Turn
	return t.Running && last && t.Entries[i].Turn == t.Unfinished[0]
}

func showEdit(v *site.Visit) error {
	read, err := v.Site.Chat.Read(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	return v.Show("Rename or delete", editPage(read.Thread))
}

func rename(v *site.Visit) error {
	if err := v.Site.Chat.Rename(v, v.Who, v.Path("id"), v.Text("title")); err != nil {
		return err
	}
	return v.Go(pathOf(v.Path("id")), "")
}

func remove(v *site.Visit) error {
	if err := v.Site.Chat.Delete(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	return v.Go("/agent", "The chat is deleted.")
}
