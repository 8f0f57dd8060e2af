package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/workspace/dispatch/internal/query"
	"parley/internal/workspace/room"
)

// Handler is an agent that Parley runs. It works outside any transaction, as who, in the chain of the message,
// and leaves its writes to the Finish. An error is a failed attempt, unless it is a Decline. A nil Finish is silence.
type Handler func(ctx context.Context, who access.Actor, delivery Delivery) (Finish, error)

// Finish makes a handler's writes and returns its result. They commit together, once, and only while the claim holds.
type Finish func(ctx context.Context, tx *store.Tx) (Result, error)

// Reply is a Finish that writes nothing.
func Reply(result Result) Finish {
	return func(context.Context, *store.Tx) (Result, error) { return result, nil }
}

type declined struct{ reason string }

func (d declined) Error() string { return d.reason }

// Decline is the error with which a handler refuses a message for good. The room is told the reason,
// so that is a sentence of Parley's own, such as "This needs a model."
func Decline(reason string) error { return declined{reason} }

// Staff is a built-in agent. It serves in every room, as access.Staff, and can be mentioned there by Name.
type Staff struct {
	Role, Name string
	Skills     []string
	Handle     Handler
}

// Hosts reports whether a stored agent, or a person's built-in one, is a handler's to run.
type Hosts func(ctx context.Context, from store.Querier, agent access.Actor) (bool, error)

type route struct {
	hosts  Hosts
	handle Handler
}

// host holds the agents that Parley runs.
type host struct {
	mutex  sync.RWMutex
	staff  []Staff
	offers []query.BusOffer
	routes []route

	// pumping is held to look for work. It guards the rest.
	pumping sync.Mutex
	busy    int
	turn    int
}

// Serve adds a built-in agent, in place of any that has its role. Call it while wiring.
func (s *Service) Serve(staff Staff) {
	addresses, err := addressesOf([]string{staff.Role}, staff.Skills)
	if err != nil {
		panic(err)
	}
	h, id := &s.host, access.StaffID(staff.Role)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.staff = append(slices.DeleteFunc(h.staff, func(other Staff) bool { return other.Role == staff.Role }), staff)
	h.offers = slices.DeleteFunc(h.offers, func(o query.BusOffer) bool { return o.AgentID == id })
	for _, address := range addresses {
		h.offers = append(h.offers, query.BusOffer{AgentID: id, Address: address, Preset: string(Universal), Scopes: `[{"roomId":"","recursive":true}]`, Hosted: true})
	}
	others := slices.DeleteFunc(slices.Clone(s.rooms.Staff), func(p room.Participant) bool { return p.ID == id })
	s.rooms.Staff = append(others, room.Participant{ID: id, Name: staff.Name, Kind: access.KindAgent})
	s.bell.ring(hostedQueue)
}

// ServeStored has a handler run the agents that hosts claims. They are reached as any agent is: by name where they were
// brought in, and by the Offer that is made for them once hosts claims them. Call it while wiring.
func (s *Service) ServeStored(hosts Hosts, handle Handler) {
	s.host.mutex.Lock()
	defer s.host.mutex.Unlock()
	s.host.routes = append(s.host.routes, route{hosts, handle})
	s.bell.ring(hostedQueue)
}

func (h *host) staffMember(id string) (Staff, bool) {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	if i := slices.IndexFunc(h.staff, func(staff Staff) bool { return access.StaffID(staff.Role) == id }); i >= 0 {
		return h.staff[i], true
	}
	return Staff{}, false
}

func (h *host) staffOffers() []query.BusOffer {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	return slices.Clone(h.offers)
}

func (h *host) handlerOf(ctx context.Context, from store.Querier, agent access.Actor) (Handler, error) {
	h.mutex.RLock()
	routes := h.routes
	h.mutex.RUnlock()
	for _, r := range routes {
		if hosted, err := r.hosts(ctx, from, agent); err != nil {
			return nil, err
		} else if hosted {
			return r.handle, nil
		}
	}
	return nil, nil
}

// leaveToBureau stands where a bureau's handler would: its members do the work.
func leaveToBureau(context.Context, access.Actor, Delivery) (Finish, error) { return nil, nil }

func (s *Service) runHosted() {
	for s.life.Err() == nil {
		_ = s.until(s.life, 24*time.Hour, func(listen func(...string)) (bool, error) { // it fails only as the bus stops
			listen(hostedQueue)
			_, err := s.pump(s.life)
			s.report("look for its own agents' work", err)
			return false, nil
		})
	}
}

// Drain waits until the agents that Parley runs have nothing to do. It does not wait out the pause before a retry.
func (s *Service) Drain(ctx context.Context) error {
	return s.until(ctx, 24*time.Hour, func(listen func(...string)) (bool, error) {
		listen(hostedQueue)
		return s.pump(ctx)
	})
}

// pump gives work to hosted agents, each in turn, while a worker is free.
func (s *Service) pump(ctx context.Context) (idle bool, err error) {
	h := &s.host
	h.pumping.Lock()
	defer h.pumping.Unlock()
	for claimed := true; claimed && h.busy < s.Limits.Workers && s.life.Err() == nil; {
		claimed = false
		ids, err := s.hostedWithWork(ctx)
		if err != nil {
			return false, err
		}
		for i := 0; i < len(ids) && h.busy < s.Limits.Workers; i++ {
			h.turn++
			p, err := s.party(ctx, s.db.Read(), ids[h.turn%len(ids)])
			if err != nil {
				return false, err
			} else if p.handler == nil {
				continue
			}
			delivery, err := s.claim(ctx, p, usualLease)
			if err != nil {
				return false, err
			} else if delivery != nil {
				claimed, h.busy = true, h.busy+1
				s.running.Go(func() { s.work(p, *delivery) })
			}
		}
	}
	return h.busy == 0, nil
}

func (s *Service) hostedWithWork(ctx context.Context) ([]string, error) {
	var addresses []string
	offers := s.host.staffOffers()
	for _, o := range offers {
		addresses = append(addresses, o.Address)
	}
	waiting, err := query.New(s.db.Read()).QueuesWithWork(ctx, store.List(addresses))
	if err != nil {
		return nil, fmt.Errorf("read waiting tasks: %w", err)
	}
	ids, err := query.New(s.db.Read()).HostedWithWork(ctx)
	if err != nil {
		return nil, fmt.Errorf("read waiting tasks: %w", err)
	}
	for _, o := range offers {
		if slices.Contains(waiting, o.Address) {
			ids = append(ids, o.AgentID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func (s *Service) work(p party, delivery Delivery) {
	defer func() {
		s.host.pumping.Lock()
		s.host.busy--
		s.host.pumping.Unlock()
		s.bell.ring(hostedQueue)
	}()
	who := p.in(delivery.row)
	err := s.attempt(p.handler, who, delivery)
	if err == nil || errors.Is(err, errNotHeld) {
		return
	}
	err = s.writes.Write(context.Background(), func(ctx context.Context, tx *store.Tx) error {
		if s.life.Err() == nil {
			return s.Fail(ctx, tx, who, delivery.Claim, s.failureOf(err))
		}
		j, err := s.held(ctx, tx, who, delivery.Claim) // stopping is no fault of the agent's, so it costs no attempt
		if err != nil {
			return err
		}
		return s.requeue(ctx, tx, j, task.Return{Barred: j.task.Barred, AttemptsLeft: j.task.AttemptsLeft + 1, ReadyAt: tx.Now})
	})
	if !errors.Is(err, errNotHeld) {
		s.report("hand a task back", err)
	}
}

func (s *Service) failureOf(err error) Failure {
	if refusal, is := errors.AsType[declined](err); is {
		return Failure{refusal.reason, true}
	} else if refusal, is := errors.AsType[*fault.Error](err); is {
		return Failure{Reason: refusal.Message}
	}
	s.report("run one of its own agents", err)
	return Failure{Reason: "Parley failed. Its log says why."}
}

func (s *Service) attempt(handle Handler, who access.Actor, delivery Delivery) (err error) {
	const longest = 10 * time.Minute
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in the handler of %s: %v", who.ID, cause)
		}
	}()
	ctx, cancel := context.WithTimeout(handling(bus.Because(s.life, delivery.cause), delivery.row), longest)
	defer cancel()
	s.running.Go(func() { s.keepLease(ctx, cancel, who, delivery.Claim) })
	finish, err := handle(ctx, who, delivery)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if r := roomID(delivery.row); r != "" { // before the message, as a post in the room takes them
			if _, err := room.Hold(ctx, tx, access.System, r, ""); err != nil {
				return err
			}
		}
		j, err := s.held(ctx, tx, who, delivery.Claim)
		if err != nil {
			return err
		} else if who.Kind == access.KindBureau {
			return s.land(ctx, tx, who, j)
		}
		var result Result
		if finish != nil {
			if result, err = finish(ctx, tx); err != nil {
				return err
			}
		}
		_, err = s.Complete(ctx, tx, who, delivery.Claim, result)
		return err
	})
}

// land leaves a task with a bureau. It gets no second attempt, which would put the same work before the same people.
func (s *Service) land(ctx context.Context, tx *store.Tx, bureau access.Actor, j job) error {
	if err := seen(j.task).Renew(ctx, tx, tx.Now+s.Limits.longest().Milliseconds(), 0); err != nil {
		return err
	}
	_, err := s.emit(ctx, tx, bureau, Reached, j.message, bus.Detail{"task": j.task.ID, "bureau": bureau.ID})
	return err
}

// keepLease renews a hosted agent's lease, and stops its work once the task is no longer its own.
func (s *Service) keepLease(ctx context.Context, lost context.CancelFunc, who access.Actor, claim Claim) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(usualLease / 3):
		}
		_, err := write(ctx, s, func(ctx context.Context, tx *store.Tx) (time.Time, error) { return s.Extend(ctx, tx, who, claim, 0) })
		if errors.Is(err, errNotHeld) {
			lost()
		}
	}
}
