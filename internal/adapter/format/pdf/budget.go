package pdf

import (
	"context"

	"parley/internal/core/fault"
)

// mostCells counts those of all a file's tables, the empty ones too.
const mostCells = 3_000_000

// budget bounds the finding of a file's layout, which runs outside the sandbox and for some files grows by the square.
// It ends the work by a panic, which sandboxed turns into an error.
type budget struct {
	ctx   context.Context
	cells int
}

type stop struct{ err error }

func (b *budget) checkTime() {
	if err := b.ctx.Err(); err != nil {
		panic(stop{err})
	}
}

func (b *budget) spendCells(count int) {
	if b.cells += count; b.cells > mostCells {
		panic(stop{fault.New(fault.Invalid, "That PDF's tables have more than the limit of %d cells. Split it into smaller files.", mostCells)})
	}
}
