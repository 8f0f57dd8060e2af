package bureau

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

// changing makes a skill's work of a change to a task, which returns the task as it then stands.
func changing[In interface{ ref() Ref }](s *Service, apply func(context.Context, *store.Tx, access.Actor, In) error) func(context.Context, access.Actor, In) (View, error) {
	return func(ctx context.Context, who access.Actor, in In) (View, error) {
		if err := s.Dispatch.Write(ctx, func(ctx context.Context, tx *store.Tx) error { return apply(ctx, tx, who, in) }); err != nil {
			return View{}, err
		}
		return s.Read(ctx, who, in.ref())
	}
}

func (r Ref) ref() Ref { return r }

// Skills returns those of bureaus.
func (s *Service) Skills() []*skill.Skill {
	type list struct {
		Tasks []Summary `json:"tasks"`
	}
	ruled := func(name, description string, autonomy access.Autonomy) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Ruled, Autonomy: autonomy}
	}
	return []*skill.Skill{
		skill.Define(ruled("list_bureau_tasks", "List a bureau's open tasks.", 0),
			func(ctx context.Context, who access.Actor, in Listing) (list, error) {
				tasks, err := s.List(ctx, who, in)
				return list{tasks}, err
			}),
		skill.Define(ruled("read_bureau_task", "Read a bureau's task: the memory found, its split, who has agreed, and its result.", 0), s.Read),
		skill.Define(ruled("propose_split", "Propose how a bureau divides a task into subtasks.", access.AutoWithinPolicy).
			Saying("Propose a split of task {task} in {roomId}"), changing(s, s.Propose)),
		skill.Define(ruled("agree_to_split", "Agree to the proposed split of a bureau's task.", access.ApproveBeforeExecution).
			Saying("Agree to split {split} of task {task} in {roomId}"), changing(s, s.Agree)),
		skill.Define(ruled("redirect_subtask", "Retry, reassign or drop a subtask of a bureau's task.", access.ApproveBeforeExecution).
			Saying("Retry, reassign or drop subtask {subtask} of task {task} in {roomId}"), changing(s, s.Redirect)),
		skill.Define(ruled("answer_bureau_task", "Answer a bureau's task directly, or decline it.", access.AutoWithinPolicy).
			Saying("Answer task {task} for {roomId}"), changing(s, s.Answer)),
	}
}
