package chat

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/kljensen/snowball/english"
	"golang.org/x/time/rate"

	"parley/internal/core/linalg"
	"parley/internal/core/skill"
)

// askedFor has a line for each built-in skill: its name, and what people ask for
// that it does. Descriptions alone are in Parley's terms, which people do not use.
//
//go:embed asked_for.txt
var askedFor string

// picker ranks skills by how well they fit a request.
type picker struct {
	encoder Encoder
	// calm runs out in a rush of messages. Encoding each would then hold up all
	// their first tokens, so keywords alone pick.
	calm    *rate.Limiter
	arrived atomic.Int64
	asked   map[string][]string
	lines   *lru.Cache[[2]string, *profile]
	vectors *lru.Cache[string, []float32]
	schemas *lru.Cache[*skill.Skill, json.RawMessage]
}

// profile is the ways to ask for a skill, and the weight of their stems.
type profile struct {
	lines []string
	stems map[string]float64
}

// SetCalm replaces the pace of messages above which keywords alone pick skills. Call it before any arrive.
func (s *Service) SetCalm(pace rate.Limit) { s.picker.calm = rate.NewLimiter(pace, 0) }

func (p *picker) start(encoder Encoder) {
	const kept = 4096
	p.encoder, p.calm, p.asked = encoder, rate.NewLimiter(10, 3), map[string][]string{}
	p.lines, _ = lru.New[[2]string, *profile](kept) // these fail only on a size below 1
	p.vectors, _ = lru.New[string, []float32](kept)
	p.schemas, _ = lru.New[*skill.Skill, json.RawMessage](kept)
	for line := range strings.Lines(askedFor) {
		name, ways, _ := strings.Cut(strings.TrimSpace(line), ": ")
		p.asked[name] = strings.Split(ways, "; ")
	}
}

// rushed reports whether a message is one of many. It waits a moment, so that the first of them can tell too.
func (p *picker) rushed() bool {
	const moment, crowd = 3 * time.Millisecond, 3
	mine := p.arrived.Add(1)
	if !p.calm.Allow() {
		return true
	}
	time.Sleep(moment)
	return p.arrived.Load() >= mine+crowd
}

func (p *picker) schema(s *skill.Skill) json.RawMessage {
	schema, known := p.schemas.Get(s)
	if !known {
		schema, _ = json.Marshal(s.Input) // the same is sent over MCP
		p.schemas.Add(s, schema)
	}
	return schema
}

func (p *picker) profile(s *skill.Skill) *profile {
	key := [2]string{s.Name, s.Description}
	known, ok := p.lines.Get(key)
	if !ok {
		first, _, _ := strings.Cut(clip(s.Description, 200), ". ")
		known = &profile{lines: append([]string{strings.ReplaceAll(s.Name, "_", " ") + ": " + first}, p.asked[s.Name]...), stems: map[string]float64{}}
		// A word of a description, such as "post" or "offer", may mean something else to the person who uses it.
		for _, stem := range stems(known.lines[0]) {
			known.stems[stem] = 0.5
		}
		for _, stem := range stems(strings.Join(known.lines[1:], " ")) {
			known.stems[stem] = 1
		}
		p.lines.Add(key, known)
	}
	return known
}

func stems(text string) (all []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) }) {
		if stem := english.Stem(word, false); len(word) > 1 && !english.IsStopWord(word) && !slices.Contains(all, stem) {
			all = append(all, stem)
		}
	}
	return all
}

// pick returns the names of the skills that best fit a request, the best first.
func (p *picker) pick(ctx context.Context, skills []*skill.Skill, request string, byMeaning bool) ([]string, error) {
	// keywordWeight is what the best fit by keywords adds to a cosine.
	const longestRequest, keywordWeight = 400, 0.2
	profiles, scores := make([]*profile, len(skills)), make(map[string]float64, len(skills))
	for i, s := range skills {
		profiles[i] = p.profile(s)
	}
	link := addressPattern.MatchString(request)
	if len(request) > longestRequest { // what is asked of a pasted text comes before it or after
		request = clip(request, longestRequest/2) + " " + strings.ToValidUTF8(request[len(request)-longestRequest/2:], "")
	}
	byKeyword := keywordScores(profiles, stems(request))
	byLikeness := make([]float64, len(skills))
	if byMeaning && p.encoder != nil {
		if err := p.likeness(ctx, profiles, request, byLikeness); err != nil {
			return nil, err
		}
	}
	names := []string{}
	for i, s := range skills {
		scores[s.Name] = byLikeness[i] + keywordWeight*byKeyword[i]
		if link && s.Name == "read_url" || strings.Contains(request, s.Name) {
			scores[s.Name] += 2
		}
		if scores[s.Name] > 0 {
			names = append(names, s.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return names[:min(mostPicked, len(names))], nil
}

// keywordScores weighs each shared stem by how few skills have it. The best score is 1.
func keywordScores(profiles []*profile, stems []string) []float64 {
	scores, best := make([]float64, len(profiles)), 0.0
	for _, stem := range stems {
		var holders []int
		for i, p := range profiles {
			if p.stems[stem] > 0 {
				holders = append(holders, i)
			}
		}
		for _, i := range holders {
			scores[i] += profiles[i].stems[stem] * math.Pow(math.Log(1+float64(len(profiles))/float64(len(holders))), 2)
			best = max(best, scores[i])
		}
	}
	for i := 0; i < len(scores) && best > 0; i++ {
		scores[i] /= best
	}
	return scores
}

// likeness sets each skill's score to that of its nearest line.
func (p *picker) likeness(ctx context.Context, profiles []*profile, request string, scores []float64) error {
	texts := []string{request}
	for _, one := range profiles {
		for _, line := range one.lines {
			if !p.vectors.Contains(line) {
				texts = append(texts, line)
			}
		}
	}
	vectors, err := p.encoder.Embed(ctx, texts)
	if err != nil {
		return err
	}
	for i, line := range texts[1:] {
		p.vectors.Add(line, vectors[i+1])
	}
	for i, one := range profiles {
		for _, line := range one.lines {
			if vector, kept := p.vectors.Get(line); kept {
				scores[i] = max(scores[i], float64(linalg.Dot(vector, vectors[0])))
			}
		}
	}
	return nil
}
