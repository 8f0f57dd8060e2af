package roster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/internal/core/charset"
)

// Meet is the verdict of two people who should be introduced. Any other names a trap.
const Meet = "meet"

// Pair is somebody's verdict on two people of a roster.
type Pair struct {
	// Emails are in order, so that a pair is equal to itself reversed.
	Emails  [2]string
	Verdict string
}

// PairOf puts two addresses in order.
func PairOf(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

// ReadPairs reads a table with the columns a_email, b_email and verdict, about the given people.
func ReadPairs(data []byte, people []Person) ([]Pair, error) {
	text, _, err := charset.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w; save it as CSV", err)
	}
	rows, columns, err := underHeader(text, "a_email", "b_email", "verdict")
	if err != nil {
		return nil, err
	}
	listed, verdicts := map[string]bool{}, map[[2]string]string{}
	for _, person := range people {
		listed[person.Email] = person.Email != ""
	}
	var pairs []Pair
	for _, r := range rows {
		for _, column := range columns[:2] {
			if !listed[firstAddress(r.cell(column))] {
				return nil, fmt.Errorf("%s, column %s: %q is not an address on the roster", r.place(), letter(column), excerpt(r.cell(column)))
			}
		}
		pair := Pair{PairOf(firstAddress(r.cell(columns[0])), firstAddress(r.cell(columns[1]))), strings.ToLower(oneLine(r.cell(columns[2])))}
		switch earlier := verdicts[pair.Emails]; {
		case pair.Emails[0] == pair.Emails[1]:
			return nil, fmt.Errorf("%s pairs a person with themselves", r.place())
		case pair.Verdict == "":
			return nil, fmt.Errorf("%s has no verdict; write %s, or why the two should not", r.place(), Meet)
		case earlier == "":
			verdicts[pair.Emails], pairs = pair.Verdict, append(pairs, pair)
		case (earlier == Meet) != (pair.Verdict == Meet):
			return nil, fmt.Errorf("%s contradicts an earlier verdict on the same two people", r.place())
		}
	}
	if len(pairs) == 0 {
		return nil, errors.New("it lists no pair")
	}
	return pairs, nil
}

// underHeader returns the rows below the first that holds all the headers, and the column of each.
func underHeader(text string, headers ...string) (rows []row, columns []int, err error) {
	for _, separator := range []byte(",;\t|") {
		s := splitter{rest: text, separator: separator}
		rows, err := s.rows(len(text))
		for i, r := range rows {
			columns = nil
			for _, header := range headers {
				columns = append(columns, slices.IndexFunc(r.cells, func(cell string) bool { return fold(cell) == fold(header) }))
			}
			if !slices.Contains(columns, -1) {
				return slices.DeleteFunc(rows[i+1:], r.repeats), columns, err
			}
		}
	}
	return nil, nil, fmt.Errorf("it needs a row of headers: %s", strings.Join(headers, ","))
}
