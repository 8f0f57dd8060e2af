package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

const rooms, sectionsEach, wordsEach, vocabulary = 100, 50, 50, 20_000

// corpus is a project of rooms, filled through the services with made-up words.
type corpus struct {
	*app.App
	readers []reader
	kinds   []kind
	// planted holds, for each word that is sought, the room of each section that has it.
	planted map[string][]int
	roomOf  map[string]int
}

// reader is a member of the first rooms.
type reader struct {
	id    string
	rooms int
}

// kind is some words that are each in as many sections.
type kind struct {
	sections int
	words    []string
}

func (c *corpus) fill(ctx context.Context, sections int) error {
	author, roomIDs, err := c.settle(ctx)
	if err != nil {
		return err
	}
	documents := max(1, sections/sectionsEach)
	random := rand.New(rand.NewPCG(1, 2))
	sought, usual := c.plant(random, documents*sectionsEach), rand.NewZipf(random, 1.1, 3, vocabulary)
	c.roomOf = map[string]int{}
	for n := range documents {
		var markdown strings.Builder
		for at := n * sectionsEach; at < (n+1)*sectionsEach; at++ {
			words := sought[at]
			for len(words) < wordsEach {
				words = append(words, spelled(usual.Uint64()))
			}
			random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			fmt.Fprintf(&markdown, "## %s %s\n\n%s.\n\n", spelled(usual.Uint64()), spelled(usual.Uint64()), strings.Join(words, " "))
		}
		made, err := store.Returning(ctx, c.Gate.DB, func(tx *store.Tx) (document.Outcome, error) {
			return c.Documents.Create(ctx, tx, author, document.Draft{Title: spelled(usual.Uint64()), Markdown: markdown.String(), RoomID: roomIDs[n%rooms]})
		})
		if err != nil {
			return err
		}
		c.roomOf[made.DocumentID] = n % rooms
	}
	if c.Gate.DB.Postgres() { // as autovacuum soon would
		_, err = c.Gate.DB.Read().ExecContext(ctx, "VACUUM ANALYZE")
	}
	return err
}

// plant returns the sought words of each section.
func (c *corpus) plant(random *rand.Rand, sections int) [][]string {
	sought := make([][]string, sections)
	c.planted = map[string][]int{}
	for _, share := range []struct{ oneIn, words int }{{10_000, 40}, {1000, 40}, {100, 20}, {4, 4}} {
		k := kind{sections: max(1, sections/share.oneIn)}
		for i := range share.words {
			word := fmt.Sprintf("w%dn%d", share.oneIn, i)
			for _, at := range random.Perm(sections)[:k.sections] {
				sought[at], c.planted[word] = append(sought[at], word), append(c.planted[word], at/sectionsEach%rooms)
			}
			k.words = append(k.words, word)
		}
		c.kinds = append(c.kinds, k)
	}
	return sought
}

func spelled(n uint64) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var word []byte
	for n += 70; n > 0; n /= 70 {
		word = append(word, consonants[n%14], vowels[n/14%5])
	}
	return string(word)
}

// settle makes the rooms, and the people in them.
func (c *corpus) settle(ctx context.Context) (author access.Actor, roomIDs []string, err error) {
	for i, sees := range []int{0, rooms, rooms / 10, rooms / 100} {
		user, err := c.CreateUser(ctx, app.NewUser{Email: fmt.Sprintf("person%d@example.org", i), Name: "Someone", Key: access.CLI})
		if err != nil {
			return author, nil, err
		}
		c.readers = append(c.readers, reader{user.UserID, sees})
	}
	author, c.readers = access.Person(c.readers[0].id), c.readers[1:]
	err = c.Gate.DB.Write(ctx, func(tx *store.Tx) error {
		project, err := c.Rooms.Create(ctx, tx, author, room.Draft{Title: "Project", Kind: room.Project})
		if err != nil {
			return err
		}
		for n := range rooms {
			made, err := c.Rooms.Create(ctx, tx, author, room.Draft{Title: "Room", ParentID: project.ID})
			if err != nil {
				return err
			}
			link, err := c.Rooms.NewLink(ctx, tx, author, made.ID)
			for _, r := range c.readers {
				if err == nil && n < r.rooms {
					_, err = c.Rooms.Join(ctx, tx, access.Person(r.id), room.Entry{Code: link.Code})
				}
			}
			if err != nil {
				return err
			}
			roomIDs = append(roomIDs, made.ID)
		}
		return nil
	})
	return author, roomIDs, err
}
