package encoder

import (
	"runtime"
	"sync/atomic"

	"parley/internal/core/linalg"
)

// maxCrew is as many ways as the narrowest product is worth splitting.
const maxCrew = 4

// crew spreads each step of one batch over cores that would otherwise idle.
// A step lasts tens of microseconds, about as long as waking a goroutine, so
// members poll. The leader does any part that nobody else has started, and so
// never waits for a member who has not been given a core.
type crew struct {
	size      int
	current   atomic.Pointer[step]
	dismissed atomic.Bool
}

type step struct {
	count, parts      int
	do                func(part, from, to int)
	started, finished atomic.Int64
}

// newCrew counts the caller in size. The caller must dismiss the crew.
func newCrew(size int) *crew {
	c := &crew{size: min(size, maxCrew)}
	for range c.size - 1 {
		go func() {
			for !c.dismissed.Load() {
				if s := c.current.Load(); s != nil {
					s.work()
				}
				runtime.Gosched()
			}
		}()
	}
	return c
}

func (c *crew) dismiss() { c.dismissed.Store(true) }

// split calls do on ranges that cover 0 up to count, and returns when all are
// done. Each range has its own part number, below maxCrew.
func (c *crew) split(count int, do func(part, from, to int)) {
	s := &step{count: count, parts: min(c.size, count), do: do}
	c.current.Store(s)
	s.work()
	for s.finished.Load() < int64(s.parts) {
		runtime.Gosched()
	}
}

// splitPanels splits the outputs of a product between whole panels.
func (c *crew) splitPanels(outputs int, do func(from, to int)) {
	c.split(outputs/linalg.PanelRows, func(_, from, to int) { do(from*linalg.PanelRows, to*linalg.PanelRows) })
}

func (s *step) work() {
	for s.started.Load() < int64(s.parts) {
		if part := int(s.started.Add(1)) - 1; part < s.parts {
			s.do(part, part*s.count/s.parts, (part+1)*s.count/s.parts)
			s.finished.Add(1)
		}
	}
}
