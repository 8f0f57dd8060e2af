package roster

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// headerSearchRows is how far down a header may stand.
const headerSearchRows = 60

const aboveHeader = "above the header"

// takeHeader sets the table's header, and returns the rows that it was made
// from and the rows below them.
func (t *table) takeHeader(rows []row) (headers, body []row) {
	top := findHeader(rows)
	if top < 0 {
		t.warn("no row looks like a header, so every row is read as a person")
		return nil, rows
	}
	if top > 0 && isSecondHeader(rows[top-1], rows[top]) {
		top--
	}
	for _, r := range rows[:top] {
		t.skip(r, aboveHeader)
	}
	t.header, t.HeaderRow = rows[top], rows[top].number
	end := top + 1
	if end < len(rows) && isSecondHeader(rows[top], rows[end]) {
		t.header = joinHeaders(rows[top], rows[end])
		end++
	}
	if end < len(rows) && strings.HasPrefix(rows[end].first(), `{"ImportId"`) { // Qualtrics' third header
		end++
	}
	return rows[top:end], rows[end:]
}

// findHeader returns the index of the header row, or -1. That is the first row
// about as wide as the table, unless another reads more like a header.
func findHeader(rows []row) int {
	rows = rows[:min(len(rows), headerSearchRows)]
	widths := make([]int, len(rows))
	for i, r := range rows {
		widths[i] = r.filled()
	}
	usual := slices.Sorted(slices.Values(widths))[len(rows)*3/4]

	best, bestScore, sawData := -1, 0, false
	for i, r := range rows {
		if r.isData() {
			sawData = sawData || widths[i] >= usual
			continue
		}
		score := r.headerScore()
		isFirstWide := !sawData && (2*widths[i] > usual || score > 0 && i == 0 && usual <= 2) &&
			(best < 0 || bestScore == 0 && widths[best] < min(usual, widths[i]) && score > 0)
		if isFirstWide || score >= 2 && score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// isData reports whether the row holds what no header does. A header may hold
// a few dates or numbers, as a register of attendance does.
func (r row) isData() bool {
	return r.count(isAddress) > 0 || r.count(isValue) > 0 && r.headerScore() < 2
}

var addressesReader = regexp.MustCompile(`(?i)\?|\byour?\b`)

// headerScore counts the different known labels in the row, and its questions.
// Answers ask questions too, so those count only beside a label or each other.
func (r row) headerScore() int {
	labels := map[label]bool{}
	questions := 0
	for _, cell := range r.cells {
		if cell == "" || len(cell) > longestHeader {
			continue
		}
		if l := labelOf(cell); l.field != "" {
			labels[l] = true
		} else if addressesReader.MatchString(cell) {
			questions++
		}
	}
	if len(labels) == 0 && 2*questions <= r.filled() {
		return 0
	}
	return len(labels) + questions
}

var (
	questionCode = regexp.MustCompile(`^Q(ID)?\d+([_.]\w+)*$`)
	answerKind   = newPhrases("response, open ended response")
)

// isSecondHeader reports whether low continues the header top: with the
// questions for Qualtrics' codes, SurveyMonkey's choices, or the labels under
// a heading that spans several columns.
func isSecondHeader(top, low row) bool {
	if top.filled() < 2 || top.number+1 != low.number || top.count(isValue)+low.count(isValue) > 0 {
		return false
	}
	switch {
	case low.count(answerKind.has) > 0:
		return true
	case top.count(questionCode.MatchString) > 0:
		return low.headerScore() >= 2
	}
	return low.cell(0) == "" && top.cell(0) != "" && top.filled() < low.width() && low.headerScore() >= 2
}

func joinHeaders(top, low row) row {
	joined := top
	joined.cells = make([]string, max(len(top.cells), len(low.cells)))
	heading := ""
	for i := range joined.cells {
		heading = cmp.Or(top.cell(i), heading)
		switch sub := low.cell(i); {
		case sub == "" || answerKind.has(sub):
			joined.cells[i] = top.cell(i)
		case heading == "" || questionCode.MatchString(heading) || strings.EqualFold(strings.ReplaceAll(sub, " ", ""), heading):
			joined.cells[i] = sub
		default:
			joined.cells[i] = heading + " - " + sub
		}
	}
	return joined
}
