package site

import (
	"context"
	"slices"

	"parley/internal/core/access"
)

// Thread returns the messages that a page shows of a conversation, and the id of the first if there are earlier ones.
// A redraw may ask to keep its first one, which new ones would otherwise push off the page under its reader.
func Thread[M any](v *Visit, conversationID string,
	read func(ctx context.Context, who access.Actor, id, before string, limit int32) ([]M, error), idOf func(M) string,
) (messages []M, earlier string, err error) {
	// longest bounds a page that grows while someone reads its top.
	const size, longest = 50, 500
	keep, most := v.Query("keep"), size
	if keep != "" {
		most = longest
	}
	messages, err = read(v, v.Who, conversationID, v.Query("before"), int32(most)+1)
	first := max(0, len(messages)-size)
	if kept := slices.IndexFunc(messages, func(m M) bool { return idOf(m) == keep }); kept >= 0 {
		first = min(first, max(kept, len(messages)-most))
	}
	if first > 0 {
		earlier = idOf(messages[first])
	}
	return messages[first:], earlier, err
}
