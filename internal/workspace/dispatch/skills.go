package dispatch

import (
	"cmp"
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

type (
	messageID struct {
		MessageID string `json:"messageId" maxLength:"100"`
	}
	completion struct {
		Claim
		Result
		Next int `json:"nextLeaseSeconds,omitempty" minimum:"1" maximum:"31536000" doc:"Also claim your next message, if one waits, for this long"`
	}
	completed struct {
		Receipt
		Next *Delivery `json:"next,omitempty"`
	}
)

const completeSkill = "complete_bus_task"

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// change makes a skill's work of a change that has only a sentence to return.
func change[In any](s *Service, done string, apply func(context.Context, *store.Tx, access.Actor, In) error) func(context.Context, access.Actor, In) (skill.Done, error) {
	return func(ctx context.Context, who access.Actor, in In) (skill.Done, error) {
		return skill.Done{Message: done}, s.writes.Write(ctx, func(ctx context.Context, tx *store.Tx) error { return apply(ctx, tx, who, in) })
	}
}

// Skills returns those of the bus.
func (s *Service) Skills() []*skill.Skill {
	type (
		where struct {
			RoomID string `json:"roomId,omitempty" maxLength:"100"`
		}
		servers struct {
			Servers []Server `json:"servers"`
		}
		reading struct {
			MessageID string `json:"messageId" maxLength:"100"`
			Wait      int    `json:"waitSeconds,omitempty" minimum:"0" maximum:"60" doc:"Wait this long for it to settle"`
		}
		page struct {
			RoomID   string `json:"roomId,omitempty" maxLength:"100"`
			Assigned bool   `json:"assigned,omitempty" doc:"List instead, from every room, those that wait for your result"`
			Before   string `json:"before,omitempty" maxLength:"100" doc:"A message's id, for those before it"`
			Limit    int32  `json:"limit,omitempty" minimum:"1" maximum:"200" doc:"By default 50"`
		}
		messages struct {
			Messages []Message `json:"messages"`
		}
		poll struct {
			Wait  int `json:"waitSeconds,omitempty" minimum:"0" maximum:"60"`
			Lease int `json:"leaseSeconds,omitempty" minimum:"1" maximum:"31536000" doc:"By default 60"`
		}
		polled struct {
			Delivery *Delivery `json:"delivery,omitempty"`
		}
		extension struct {
			Claim
			Lease int `json:"leaseSeconds,omitempty" minimum:"1" maximum:"31536000" doc:"From now. By default 60."`
		}
		extended struct {
			LeaseUntil time.Time `json:"leaseUntil"`
		}
		failure struct {
			Claim
			Failure
		}
	)
	// Reading, and taking or keeping a task, say nothing to anyone, so they need no approval.
	free := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Ruled}
	}
	alone := func(name, description, phrase string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Ruled, Autonomy: access.AutoWithinPolicy}.Saying(phrase)
	}
	human := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Human, Autonomy: access.ManualOnly}
	}
	return []*skill.Skill{
		skill.Define(alone("offer_on_bus", "Say which roles and skills an agent or a bureau serves on the bus, and in which rooms.", "Offer work on the bus"),
			change(s, "Offered.", s.Offer)),
		skill.Define(free("list_bus_offers", "List the agents and bureaus that serve a room on the bus, with their roles and skills."),
			func(ctx context.Context, who access.Actor, in where) (servers, error) {
				found, err := s.Servers(ctx, s.db.Read(), who, in.RoomID)
				return servers{found}, err
			}),
		skill.Define(alone("publish_bus_message", "Send work over the bus: to one recipient, to the first ready agent of a role or skill, or to all of them.", "Send a {type} message over the bus"), s.Send),
		skill.Define(free("read_bus_message", "Read a bus message with its results, waiting for them if you like."),
			func(ctx context.Context, who access.Actor, in reading) (Message, error) {
				return s.Read(ctx, who, in.MessageID, seconds(in.Wait))
			}),
		skill.Define(free("list_bus_messages", "List a room's bus messages, newest first, or those assigned to you."),
			func(ctx context.Context, who access.Actor, in page) (out messages, err error) {
				if in.Assigned {
					out.Messages, err = s.Assigned(ctx, s.db.Read(), who)
				} else {
					out.Messages, err = s.List(ctx, who, in.RoomID, in.Before, cmp.Or(in.Limit, 50))
				}
				return out, err
			}),
		skill.Define(alone("cancel_bus_message", "Cancel a bus message that needs no result any more.", "Cancel a bus message"),
			change(s, "Canceled.", func(ctx context.Context, tx *store.Tx, who access.Actor, in messageID) error {
				return s.Cancel(ctx, tx, who, in.MessageID)
			})),
		skill.Define(human("retry_bus_message", "Send a dead bus message again."),
			change(s, "Sent again.", func(ctx context.Context, tx *store.Tx, who access.Actor, in messageID) error {
				return s.Retry(ctx, tx, who, in.MessageID)
			})),
		skill.Define(human("judge_bus_result", "Vote for, pick, accept or reject a result of a bus message."), change(s, "Noted.", s.Judge)),
		skill.Define(free("poll_bus", "Claim the next bus message that waits for you."),
			func(ctx context.Context, who access.Actor, in poll) (polled, error) {
				delivery, err := s.Poll(ctx, who, seconds(in.Wait), seconds(in.Lease))
				return polled{delivery}, err
			}),
		skill.Define(free("extend_bus_lease", "Keep a bus task that you hold for longer."),
			func(ctx context.Context, who access.Actor, in extension) (extended, error) {
				until, err := write(ctx, s, func(ctx context.Context, tx *store.Tx) (time.Time, error) {
					return s.Extend(ctx, tx, who, in.Claim, seconds(in.Lease))
				})
				return extended{until}, err
			}),
		skill.Define(alone(completeSkill, "Give a bus task its result. An empty one is silence.", "Answer a bus message"),
			func(ctx context.Context, who access.Actor, in completion) (out completed, err error) {
				if who.Approved { // the answer then goes to its owner, who would not handle the next message
					in.Next = 0
				}
				out.Receipt, out.Next, err = s.Answer(ctx, who, in.Claim, in.Result, seconds(in.Next))
				return out, err
			}),
		skill.Define(free("fail_bus_task", "Hand back a bus task that you could not do."),
			change(s, "Handed back.", func(ctx context.Context, tx *store.Tx, who access.Actor, in failure) error {
				return s.Fail(ctx, tx, who, in.Claim, in.Failure)
			})),
	}
}
