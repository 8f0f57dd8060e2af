// Package app wires Parley together. It is the only package that knows all the others.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"parley/internal/adapter/blob"
	"parley/internal/adapter/fetch"
	"parley/internal/assistant/chat"
	"parley/internal/assistant/plain"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/jobs"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/core/throttle"
	"parley/internal/discovery/local"
	"parley/internal/workspace/audit"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/constructor"
	"parley/internal/workspace/declared"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
	"parley/internal/workspace/staff"
)

// Config says what to run on. Only Store is needed.
type Config struct {
	Store store.Config
	// Encoder may be nil, to match by keywords alone.
	Encoder local.Encoder
	// Fetch bounds where the URLs that people give may lead.
	Fetch     fetch.Config
	Assistant AssistantConfig
	// Files keeps uploads. If it is nil, the data folder does.
	Files blob.Store
	Log   *slog.Logger
	// Meter may be nil.
	Meter Meter
	Keep  KeepConfig
	// TrustedProxies may say whom a request is from.
	TrustedProxies []netip.Prefix
	// Origin is where people reach the server, such as "https://parley.example.org".
	Origin     string
	OpenSignUp bool
	// AppleAppIDs names the apps that may open this server's links.
	AppleAppIDs []string
	// ClosedSignUp lets only networks that an admin or the operator made bring newcomers in.
	ClosedSignUp   bool
	Limits         Limits
	StreamLimits   StreamLimits
	ChatLimits     chat.Limits
	Model          ModelConfig
	Messaging      MessagingConfig
	Embeddings     EmbeddingsConfig
	Google         GoogleConfig
	Mail           MailConfig
	Drift          DriftConfig
	Connection     ConnectionConfig
	RoomLimits     room.Limits
	BusLimits      dispatch.Limits
	DocumentLimits document.Limits
	ImportLimits   ImportLimits
	BureauLimits   bureau.Limits
	SkillLimits    declared.Limits
	// InstructionLength bounds those of a constructed agent, in characters.
	InstructionLength int
}

// Limits bound what callers may do. Zero means the default.
type Limits struct {
	RequestBytes, UploadBytes        int64
	CallsPerMinute, SignInsPerMinute int
	RosterRowsPerDay                 int
}

// DefaultLimits are those of a server that sets none.
var DefaultLimits = Limits{RequestBytes: 1 << 20, UploadBytes: 25 << 20, CallsPerMinute: 1200, SignInsPerMinute: 10, RosterRowsPerDay: 200_000}

// App is a running Parley.
type App struct {
	Config
	Bus           *bus.Bus
	Live          *bus.Live
	Jobs          *jobs.Queue
	Gate          *skill.Gate
	Conversations *conversation.Service
	Chat          *chat.Service
	Plain         *plain.Agent
	accounts
	models
	negotiating
	networks
	discovery
	introductions
	wishes
	organising
	connections
	assisting
	messaging
	documents
	enriching
	introducing
	watching
	addressBook
	calendars
	mailing
	drifting
	errands
	operating
	Rooms       *room.Service
	Dispatch    *dispatch.Service
	Declared    *declared.Service
	Constructor *constructor.Service
	Audit       *audit.Service
	Staff       *staff.Service
	Bureaus     *bureau.Service

	db          *store.DB
	tasks       *task.Service
	rules       *acl.Service
	judge       *local.Judge
	sweeps      jobs.Sweeper
	tending     sync.WaitGroup
	stopTending context.CancelFunc
	stopHearing func()
}

// Connect opens the store without starting the workers, for a short command.
// The jobs that it adds wait for a server.
func Connect(ctx context.Context, config Config) (*App, error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Files == nil {
		config.Files = blob.Within(config.Store.Dir)
	}
	config.Limits = Limits{
		cmp.Or(config.Limits.RequestBytes, DefaultLimits.RequestBytes),
		cmp.Or(config.Limits.UploadBytes, DefaultLimits.UploadBytes),
		cmp.Or(config.Limits.CallsPerMinute, DefaultLimits.CallsPerMinute),
		cmp.Or(config.Limits.SignInsPerMinute, DefaultLimits.SignInsPerMinute),
		cmp.Or(config.Limits.RosterRowsPerDay, DefaultLimits.RosterRowsPerDay),
	}
	judge, err := local.New(ctx, config.Encoder)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, config.Store)
	if err != nil {
		return nil, err
	}
	a := &App{Config: config, db: db, judge: judge, Bus: bus.New(db), Jobs: jobs.New(db, config.Log), stopTending: func() {}, stopHearing: func() {}}
	if err := a.wire(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return a, nil
}

// wire makes the services. A part comes after those that it uses, and subscribers run in the order in which they are wired.
func (a *App) wire(ctx context.Context) error {
	a.wireStreams()
	a.tasks, a.Conversations, a.rules = task.New(a.Bus), conversation.New(a.db, a.Bus), &acl.Service{Bus: a.Bus}
	a.Gate = &skill.Gate{DB: a.db, Bus: a.Bus, Tasks: a.tasks, Calls: throttle.New(a.db, "calls", a.Limits.CallsPerMinute)}
	a.Gate.Add(a.Gate.OwnSkills(a.rules)...)
	a.wireOperating()
	a.wireAccounts()
	if err := a.wireModels(ctx); err != nil {
		return err
	}
	a.wireNetworks()
	a.wireDiscovery()
	a.wireOrganising()
	a.wireConnections()
	a.wireChat()
	a.wirePlain()
	if err := a.wireAssistant(); err != nil {
		return err
	}
	a.wireChannels()
	a.wireRooms()
	a.wireDispatch()
	a.wireDocuments()
	a.wireAudit()
	a.wireDeclared()
	a.wireBureaus()
	a.wireStaff()
	a.wireConstructor()
	a.wireErrands()
	a.wireCluster()
	a.wireEnriching()
	a.wireSearching()
	a.wireIntroducing()
	a.wireRadar()
	a.wireContacts()
	a.wireCalendars()
	if err := a.wireMail(); err != nil {
		return err
	}
	a.wireDrift()
	return a.Jobs.Connect()
}

// Open opens the store and starts the workers.
func Open(ctx context.Context, config Config) (*App, error) {
	a, err := Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	if a.stopHearing, err = a.db.HearOtherNodes(ctx, a.Log); err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	if err := a.Jobs.Start(ctx); err != nil {
		a.stopHearing()
		return nil, errors.Join(err, a.db.Close())
	}
	a.Channels.Start()
	a.Dispatch.Start()
	return a, nil
}

// Close stops the workers and closes the store. Unfinished work resumes at the next Open.
func (a *App) Close() error {
	a.stopTending()
	a.Channels.Stop()
	a.Dispatch.Stop()
	a.tending.Wait()
	a.sweeps.Wait()
	a.Live.Close()
	defer a.stopHearing()
	a.Chat.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return errors.Join(a.Jobs.Stop(ctx), a.Models.Close(ctx), a.converter.Close(), a.db.Close())
}
