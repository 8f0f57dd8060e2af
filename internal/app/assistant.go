package app

import (
	"cmp"
	"context"
	"time"

	"parley/internal/adapter/fetch"
	"parley/internal/adapter/weather"
	"parley/internal/assistant/chat"
	"parley/internal/assistant/guide"
	"parley/internal/assistant/lookup"
	"parley/internal/assistant/memory"
	"parley/internal/assistant/schedule"
	"parley/internal/core/access"
	"parley/internal/core/throttle"
)

// AssistantConfig says what the personal agent keeps and reads.
// A limit of zero means the default.
type AssistantConfig struct {
	Memory memory.Limits
	// Guides is a folder of the operator's own, if any.
	Guides string
	// Weather, if zero, leaves read_weather out.
	Weather          weather.Service
	PageBytes        int64
	PageTimeout      time.Duration
	LookupsPerMinute int
}

// DefaultAssistant is that of a server whose operator sets nothing.
var DefaultAssistant = AssistantConfig{
	Memory: memory.DefaultLimits, Weather: weather.Free, PageBytes: 5 << 20, PageTimeout: 20 * time.Second, LookupsPerMinute: 30,
}

// assisting is the part of an App that gives the personal agent its memory and its tools.
type assisting struct {
	Memory   *memory.Service
	Guides   guide.Shelf
	Schedule *schedule.Service
}

func (a *App) wireAssistant() (err error) {
	if a.Guides, err = guide.Load(a.Assistant.Guides); err != nil {
		return err
	}
	a.Gate.Add(a.Guides.Skills()...)
	var listed []chat.Guide
	for _, one := range a.Guides.List() {
		listed = append(listed, chat.Guide{Name: one.Name, Description: one.Description})
	}
	a.Chat.Guides = func() []chat.Guide { return listed }
	a.wireMemory()
	a.wireLookups()
	a.wireDailySummary()
	return nil
}

// pageReader fetches the URLs that people give.
func (a *App) pageReader() fetch.Reader {
	given, usual := a.Assistant, DefaultAssistant
	return fetch.Reader{
		Client: fetch.NewClient(a.Fetch), MostBytes: cmp.Or(given.PageBytes, usual.PageBytes), Timeout: cmp.Or(given.PageTimeout, usual.PageTimeout),
	}
}

func (a *App) lookupLimiter(what string) *throttle.Limiter {
	return throttle.New(a.db, what, cmp.Or(a.Assistant.LookupsPerMinute, DefaultAssistant.LookupsPerMinute))
}

func (a *App) wireLookups() {
	pages := a.pageReader()
	lookups := &lookup.Service{ReadPage: pages.Read, Lookups: a.lookupLimiter("look-ups")}
	if a.Assistant.Weather != (weather.Service{}) {
		lookups.ReadWeather = a.Assistant.Weather.Read
	}
	a.Gate.Add(lookups.Skills()...)
}

func (a *App) wireMemory() {
	given, usual := a.Assistant.Memory, memory.DefaultLimits
	a.Memory = &memory.Service{DB: a.db, Bus: a.Bus, Encoder: a.Encoder, Limits: memory.Limits{
		EntryBytes:       cmp.Or(given.EntryBytes, usual.EntryBytes),
		PersonBytes:      cmp.Or(given.PersonBytes, usual.PersonBytes),
		RecallCharacters: cmp.Or(given.RecallCharacters, usual.RecallCharacters),
	}}
	a.Gate.Add(a.Memory.Skills()...)
	a.Chat.Recall = a.Memory.Recall
	a.Gate.Name("memoryId", a.Memory.Name)
	a.Accounts.AddExport("memories", func(ctx context.Context, who access.Actor) (any, error) { return a.Memory.List(ctx, who) })
	a.sweeps.Add(a.Memory.Reindex)
}
