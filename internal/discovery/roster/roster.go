// Package roster reads sign-up sheets as people really have them: CSV, TSV or
// XLSX in any usual dialect, with headers that may be whole questions.
//
// A file becomes rows, the rows a table, each column gets a field from its
// header and its values, and each row becomes a person.
package roster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// File is a roster's bytes. Its format is told by content; Name is for messages.
type File struct {
	Name string
	Data []byte
}

// The limits that apply where Options leaves one at zero.
const (
	DefaultMaxRows          = 100_000
	DefaultMaxCellBytes     = 64 << 10
	DefaultMaxFileBytes     = 25 << 20
	DefaultMaxUnpackedBytes = 200 << 20
)

// Options corrects and bounds a reading. The zero value is ready to use.
type Options struct {
	// Columns holds corrections, each "[FILE:]HEADER=FIELD". HEADER is a header
	// in any case, a unique start of one, or a column's number or letter.
	Columns []string
	// Sheet names the sheet of a workbook to read, or several with commas.
	Sheet string
	// Choices are corrections that name their column exactly.
	Choices []Choice
	// OnPage words advice for someone who has a form, and no flags.
	OnPage bool

	MaxRows, MaxCellBytes          int
	MaxFileBytes, MaxUnpackedBytes int64

	// Embed, if set, turns texts into unit vectors. It is called only for
	// headers that nothing else settles, and reading goes on if it fails.
	Embed func(texts []string) ([][]float32, error)
}

// Field is what a column is read as.
type Field string

// The fields, spelled as --column takes them.
const (
	Name         Field = "name"
	FirstName    Field = "first_name"
	LastName     Field = "last_name"
	Email        Field = "email"
	Bio          Field = "bio"
	Location     Field = "location"
	Organisation Field = "organisation"
	LookingFor   Field = "looking_for"
	Offering     Field = "offering"
	Intent       Field = "intent" // text of unknown side
	Status       Field = "status"
	Ignore       Field = "ignore"
)

var fields = []Field{Name, FirstName, LastName, Email, Bio, Location, Organisation, LookingFor, Offering, Intent, Status, Ignore}

func (f Field) isIntent() bool { return f == LookingFor || f == Offering || f == Intent }
func (f Field) isName() bool   { return f == Name || f == FirstName || f == LastName }

// Answer is one cell of a person's, with the header it stood under.
type Answer struct {
	Text     string
	Question string
}

// Person is everything that the files say about one person. Name is never
// empty. Email is empty, or valid, in lower case and unique in the roster.
type Person struct {
	Name, Email, Location, Organisation string
	Bio                                 []string
	LookingFor, Offering, Intent        []Answer
}

// Roster is the people, in order of first appearance, and how they were read.
type Roster struct {
	People []Person
	Files  []Reading
}

// Reading tells how one file, or one sheet of a workbook, was understood.
// Rows are numbered as a spreadsheet shows them.
type Reading struct {
	File      string
	Sheet     string // empty for a text file
	Encoding  string // empty for a workbook
	Separator string // empty for a workbook
	HeaderRow int    // 0 if there is none
	Columns   []Column
	Rows      int // rows read as people
	Merged    int // of those, rows that repeated an earlier person
	Skipped   []Skip
	Warnings  []string
}

// Column tells how one column was understood.
type Column struct {
	Number   int // from 1
	Header   string
	Field    Field
	Note     string // why, where the header alone does not explain it
	FreeText bool   // people wrote words of their own in it
	Samples  []string
}

// Skip is the rows that were left out for one reason.
type Skip struct {
	Reason string
	Rows   []int
}

// Read reads the files as one roster. Every error is about the input, and says
// where the fault is and how to mend it.
func Read(files []File, opts Options) (*Roster, error) {
	opts.MaxRows = cmp.Or(opts.MaxRows, DefaultMaxRows)
	opts.MaxCellBytes = cmp.Or(opts.MaxCellBytes, DefaultMaxCellBytes)
	opts.MaxFileBytes = cmp.Or(opts.MaxFileBytes, DefaultMaxFileBytes)
	opts.MaxUnpackedBytes = cmp.Or(opts.MaxUnpackedBytes, DefaultMaxUnpackedBytes)

	tables, err := readTables(files, opts)
	if err != nil {
		return nil, err
	}
	if err := correct(tables, opts.Columns); err != nil {
		return nil, err
	}
	if err := choose(tables, opts.Choices); err != nil {
		return nil, err
	}
	placeByMeaning(tables, opts.Embed)
	for _, t := range tables {
		if unsure := t.settleColumns(opts); unsure != nil && err == nil {
			err = fmt.Errorf("%s: %w", t.source(), unsure)
		}
	}
	if err == nil && !slices.ContainsFunc(tables, (*table).hasIntents) {
		err = noIntents(tables, opts)
	}
	if err != nil {
		return nil, unsettled(err, tables)
	}

	roster := &Roster{}
	people := newRegister(tables)
	for _, t := range tables {
		t.readPeople(people, len(tables) > 1)
		roster.Files = append(roster.Files, t.Reading)
	}
	if roster.People = people.list(); len(roster.People) == 0 {
		return nil, unsettled(nobody(roster.Files, opts), tables)
	}
	return roster, nil
}

func readTables(files []File, opts Options) ([]*table, error) {
	if len(files) == 0 {
		return nil, errors.New("no roster was given; name a CSV, TSV or XLSX file")
	}
	var tables []*table
	rows := 0
	for _, file := range files {
		name := oneLine(file.Name)
		found, err := readFile(file.Data, opts)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, t := range found {
			t.File = name
			if rows += len(t.rows); rows > opts.MaxRows {
				return nil, fmt.Errorf("%s: %w", name, tooManyRows(opts))
			}
		}
		tables = append(tables, found...)
	}
	if opts.Sheet != "" && !slices.ContainsFunc(tables, func(t *table) bool { return t.Sheet != "" }) {
		return nil, fmt.Errorf("%s: only an XLSX workbook has sheets; leave out --sheet", tables[0].File)
	}
	return tables, nil
}

func tooManyRows(opts Options) error {
	return fmt.Errorf("the roster has more than %d rows; split it%s", opts.MaxRows, opts.orRaise("--max-rows"))
}

func noIntents(tables []*table, opts Options) error {
	var b strings.Builder
	b.WriteString("no column says what people are looking for or can offer")
	if opts.OnPage {
		return errors.New(b.String() + "; choose the one that does")
	}
	for _, t := range tables {
		fmt.Fprintf(&b, "\n%s has these columns:\n%s", t.source(), t.listColumns())
	}
	fmt.Fprintf(&b, "\nName one by header, number or letter: --column %q (or =offering, or =intent if it may be either)",
		tables[0].likeliestIntent()+"=looking_for")
	return errors.New(b.String())
}

func nobody(readings []Reading, opts Options) error {
	var lines []string
	for _, r := range readings {
		line := r.source() + ": there is nobody to match"
		if !slices.ContainsFunc(r.Skipped, func(s Skip) bool { return s.Reason != aboveHeader }) {
			line += "; it has no rows under its header, so export it again once people have signed up"
		}
		for _, skip := range r.Skipped {
			line += "; skipped " + skip.String()
		}
		lines = append(lines, strings.TrimSpace(line+"\n"+opts.advice(r.statusHint(), "")))
	}
	return errors.New(strings.Join(lines, "\n"))
}
