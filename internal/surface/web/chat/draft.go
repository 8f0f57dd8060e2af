package chat

import (
	"strings"
	"time"

	"parley/internal/assistant/chat"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

// draft is the text of the entry that is being written.
type draft struct {
	text string
	over bool
}

func (d draft) after(pieces []chat.Piece) draft {
	for _, piece := range pieces {
		switch piece.Kind {
		case chat.Text:
			d = draft{text: d.text + piece.Text}
		case chat.Reset:
			d = draft{}
		case chat.Stored, chat.Ended:
			d = draft{over: true}
		}
	}
	return d
}

// followDrafts draws the whole text each time, since half of a piece of Markdown cannot be drawn alone.
func followDrafts(v *site.Visit, threadID string) (<-chan site.Draft, error) {
	if err := v.Permits(v.Site.As("get_conversation")); err != nil {
		return nil, err
	}
	feed, err := v.Site.Chat.Follow(v, v.Who, threadID)
	if err != nil {
		return nil, err
	}
	drafts := make(chan site.Draft)
	go func() {
		defer feed.Close()
		for shown := (draft{over: true}); ; {
			select {
			case <-v.Done():
				return
			case _, open := <-feed.Ready:
				if !open {
					return
				}
			}
			next := shown.after(feed.Take())
			if next == shown {
				continue
			}
			var html strings.Builder
			_ = ui.Markdown(next.text).Render(v, &html) // to memory
			select {
			case <-v.Done():
				return
			case drafts <- site.Draft{HTML: html.String(), Over: next.over}:
			}
			// The longer it grows, the less often it is sent.
			shown = next
			time.Sleep(40*time.Millisecond + time.Duration(len(next.text))*10*time.Microsecond)
		}
	}()
	return drafts, nil
}
