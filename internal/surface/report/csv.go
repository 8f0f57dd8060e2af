package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"parley/internal/discovery/summary"
)

func writeCSV(w io.Writer, s *summary.Summary) error {
	people := newDirectory(s)
	rows := [][]string{{"seeker_email", "candidate_email", "score", "seeker_name", "candidate_name", "relation", "reason"}}
	for _, p := range s.Introductions {
		seeker, candidate := people[p.Seeker], people[p.Candidate]
		rows = append(rows, []string{
			inert(seeker.Email), inert(candidate.Email), scoreText(p.Score),
			inert(seeker.Name), inert(candidate.Name), string(p.Relation), inert(p.Reason),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// inert puts an apostrophe before a cell that a spreadsheet would run as a formula.
func inert(cell string) string {
	if cell != "" && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 {
		return "'" + cell
	}
	return cell
}

// Addresses returns what stands for each person in a file of scores, by ID:
// their email, or else a name that tells namesakes apart.
func Addresses(s *summary.Summary) map[string]string {
	addresses := make(map[string]string, len(s.People))
	for id, m := range newDirectory(s) {
		addresses[id] = cmp.Or(m.Email, m.Label)
	}
	return addresses
}

// ScoreWriter streams raw scores as CSV. It is not safe for concurrent use.
type ScoreWriter struct {
	out *csv.Writer
}

// NewScoreWriter starts a file of scores. Call Flush to finish it.
func NewScoreWriter(w io.Writer) *ScoreWriter {
	out := csv.NewWriter(bufio.NewWriterSize(w, 64<<10))
	// The header only reaches the buffer; Write and Flush report w's errors.
	_ = out.Write([]string{"seeker_email", "candidate_email", "score"})
	return &ScoreWriter{out}
}

// Write adds a row. The seeker and the candidate come from Addresses.
func (sw *ScoreWriter) Write(seeker, candidate string, score float64) error {
	return sw.out.Write([]string{inert(seeker), inert(candidate), strconv.FormatFloat(score, 'f', 4, 64)})
}

// Flush writes the rows that are still buffered.
func (sw *ScoreWriter) Flush() error {
	sw.out.Flush()
	return sw.out.Error()
}

// WriteRows writes any table as CSV that is safe to open in a spreadsheet.
func WriteRows(w io.Writer, rows [][]string) error {
	safe := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			safe[i] = append(safe[i], inert(cell))
		}
	}
	return csv.NewWriter(w).WriteAll(safe)
}
