package roster

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// entry is a person and where they first appeared.
type entry struct {
	Person
	source  string
	row     int
	account membership
	said    map[saying]bool // filled at the first merge
}

// membership is a person's id on the site that exported their table. Unlike
// the id of an order or a response, it stays the same when they sign up again.
type membership struct {
	table *table
	id    string
}

var accountHeaders = newPhrases("user id, member id, membership number, student id, student number, employee id, url, profile url, url of member profile")

func (m membership) differs(other membership) bool { return m.table == other.table && m.id != other.id }

type saying struct {
	field Field
	text  string
}

// register collects rows into people.
type register struct {
	entries []*entry
	holders map[string]*entry    // by address
	sharers map[[2]string]*entry // by somebody else's address and their own folded name
	named   map[string][]*entry  // by folded name
}

// mostNamesakes bounds the search among people of one name; past it the name tells nothing.
const mostNamesakes = 20

func newRegister(tables []*table) *register {
	rows := 0
	for _, t := range tables {
		rows += len(t.rows)
	}
	return &register{holders: make(map[string]*entry, rows), sharers: map[[2]string]*entry{}, named: make(map[string][]*entry, rows)}
}

// add files a row under a new or an earlier person. If the row's address
// belongs to someone of another name, it also returns that holder.
func (g *register) add(e *entry) (merged bool, holder *entry) {
	name, address := fold(e.Name), e.Email
	same := g.holders[address]
	if same != nil && !compatibleNames(fold(same.Name), name) {
		holder, e.Email = same, ""
		same = g.sharers[[2]string{address, name}]
	}
	if same == nil {
		same = g.namesake(e, name)
	}
	if merged = same != nil; merged {
		same.absorb(e.Person)
	} else {
		same = e
		g.entries = append(g.entries, e)
	}
	if holder != nil {
		g.sharers[[2]string{address, name}] = same
	} else if address != "" {
		g.holders[address] = same
	}
	if others := g.named[name]; name != "" && len(others) <= mostNamesakes && !slices.Contains(others, same) {
		g.named[name] = append(others, same)
	}
	return merged, holder
}

// namesake finds the one earlier person of this name whom nothing tells apart from e.
func (g *register) namesake(e *entry, name string) *entry {
	var found *entry
	for _, other := range g.named[name] {
		if other.Email != "" && e.Email != "" || other.account.differs(e.account) ||
			differ(other.Location, e.Location) || differ(other.Organisation, e.Organisation) {
			continue
		}
		// Two people called Alex are likelier than one who changed every answer.
		if !strings.Contains(name, " ") && answersDiffer(other.Person, e.Person) {
			continue
		}
		if found != nil {
			return nil
		}
		found = other
	}
	return found
}

func differ(a, b string) bool { return a != "" && b != "" && !holdsWords(a, b) && !holdsWords(b, a) }

func answersDiffer(a, b Person) bool {
	clash := func(x, y []Answer) bool { return len(x) > 0 && len(y) > 0 && differ(x[0].Text, y[0].Text) }
	return len(a.Bio) > 0 && len(b.Bio) > 0 && differ(a.Bio[0], b.Bio[0]) ||
		clash(a.LookingFor, b.LookingFor) || clash(a.Offering, b.Offering) || clash(a.Intent, b.Intent)
}

// compatibleNames reports whether one folded name may be a way of writing the
// other: in another order, with words left out, or with some cut short.
func compatibleNames(a, b string) bool {
	if strings.ReplaceAll(a, " ", "") == strings.ReplaceAll(b, " ", "") {
		return true
	}
	short, long := nameWords(a), nameWords(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	for _, word := range short {
		i := slices.Index(long, word)
		if i < 0 {
			i = slices.IndexFunc(long, func(other string) bool { return abbreviates(word, other) || abbreviates(other, word) })
		}
		if i < 0 {
			return false
		}
		long = slices.Delete(long, i, i+1)
	}
	return true
}

func nameWords(name string) []string {
	return slices.DeleteFunc(strings.Fields(name), func(word string) bool { return len(word) > 1 && honorific[word] })
}

// abbreviates accepts "D" and "Dan" for "Daniel", but not "Daniel" for "Daniela".
func abbreviates(short, long string) bool {
	return strings.HasPrefix(long, short) && !strings.ContainsFunc(long, unicode.IsDigit) &&
		(utf8.RuneCountInString(short) == 1 || len(long)-len(short) >= 3)
}

// absorb adds a later row: it wins where there is one value, and adds its new answers.
func (e *entry) absorb(later Person) {
	if e.said == nil {
		e.said = map[saying]bool{}
		earlier := e.Person
		e.Person = Person{}
		e.absorb(earlier)
	}
	e.Name = cmp.Or(later.Name, e.Name)
	e.Email = cmp.Or(later.Email, e.Email)
	e.Location = cmp.Or(later.Location, e.Location)
	e.Organisation = cmp.Or(later.Organisation, e.Organisation)
	for _, text := range later.Bio {
		if e.isNew(Bio, text) {
			e.Bio = append(e.Bio, text)
		}
	}
	e.LookingFor = e.addNew(LookingFor, e.LookingFor, later.LookingFor)
	e.Offering = e.addNew(Offering, e.Offering, later.Offering)
	e.Intent = e.addNew(Intent, e.Intent, later.Intent)
}

func (e *entry) addNew(field Field, answers, more []Answer) []Answer {
	for _, a := range more {
		if e.isNew(field, a.Text) {
			answers = append(answers, a)
		}
	}
	return answers
}

func (e *entry) isNew(field Field, text string) bool {
	key := saying{field, strings.ToLower(strings.TrimRight(text, ".!"))}
	seen := e.said[key]
	e.said[key] = true
	return !seen
}

func (g *register) list() []Person {
	people := make([]Person, len(g.entries))
	for i, e := range g.entries {
		if people[i] = e.Person; e.Name == "" {
			people[i].Name = e.standInName()
		}
	}
	return people
}
