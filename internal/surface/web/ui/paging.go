package ui

import (
	"context"
	"strconv"
)

// Paging is one page of a list.
type Paging struct {
	// Key is the query parameter that holds its number, which starts at 1.
	Key          string
	Number, Size int
}

// Offset is how many items come before the page.
func (p Paging) Offset() int { return (p.Number - 1) * p.Size }

// Cut returns the page's part of a list that is short enough to hold whole.
func Cut[T any](all []T, p Paging) []T {
	return all[min(p.Offset(), len(all)):min(p.Offset()+p.Size, len(all))]
}

func (p Paging) pages(total int) int { return max(1, (total+p.Size-1)/p.Size) }

func (p Paging) link(ctx context.Context, number int) string {
	return hereWith(ctx, p.Key, strconv.Itoa(number))
}

// hereWith returns the page's own address with a query parameter set, or without it if value is "".
func hereWith(ctx context.Context, key, value string) string {
	here := *sceneOf(ctx).URL
	query := here.Query()
	if query.Del(key); value != "" {
		query.Set(key, value)
	}
	here.RawQuery = query.Encode()
	return here.RequestURI()
}
