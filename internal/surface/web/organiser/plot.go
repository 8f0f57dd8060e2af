package organiser

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/discovery/dashboard"
)

// The plots are drawn in a square of this side, and stretched to fit. Their text is HTML, which is not.
const side = 100.0

// funnelShape is the band of one stage, which narrows or widens towards the next.
func funnelShape(counts []int, stage int) string {
	const thinnest = 0.8
	half := func(i int) float64 {
		return max(thinnest, side/2*float64(counts[min(i, len(counts)-1)])/float64(max(1, slices.Max(counts))))
	}
	const middle = side / 2
	from, to := half(stage), half(stage+1)
	return fmt.Sprintf("M0 %.1fH50C78 %.1[1]f 72 %.1[2]f 100 %.1[2]fV%.1[3]fC72 %.1[3]f 78 %.1[4]f 50 %.1[4]fH0Z",
		middle-from, middle-to, middle+to, middle+from)
}

// day holds the running totals at the end of a day.
type day struct {
	date                 time.Time
	introduced, accepted int
}

// timeline is evenly spaced days, from before the first introduction to today.
type timeline struct {
	days []day
	// top is a round number at or above every total.
	top int
}

func timelineOf(f *dashboard.Figures, now time.Time) (t timeline) {
	const fewestDays, mostSteps = 6, 30
	span := max(fewestDays, int(now.Sub(time.UnixMilli(f.Introduced[0])).Hours()/24)+2)
	stride := (span + mostSteps - 1) / mostSteps
	for back := (span + stride - 1) / stride * stride; back >= 0; back -= stride {
		date := time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location())
		end := date.AddDate(0, 0, 1)
		t.days = append(t.days, day{date, f.Introduced.Before(end), f.Accepted.Before(end)})
	}
	unit := 2 // so that half of top is whole
	for unit*10 < len(f.Introduced) {
		unit *= 10
	}
	t.top = (len(f.Introduced) + unit - 1) / unit * unit
	return t
}

// lines returns the paths through each day's totals.
func (t timeline) lines() (introduced, accepted string) {
	line := func(total func(day) int) string {
		points := make([]string, len(t.days))
		for i, d := range t.days {
			points[i] = fmt.Sprintf("%.1f %.1f", side*float64(i)/float64(len(t.days)-1), side-side*float64(total(d))/float64(t.top))
		}
		return "M" + strings.Join(points, "L")
	}
	return line(func(d day) int { return d.introduced }), line(func(d day) int { return d.accepted })
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(1, whole)))
}
