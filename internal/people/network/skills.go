package network

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
)

// The inputs and outputs of the skills that routes run too.
type (
	// Target names a network.
	Target struct {
		NetworkID string `json:"networkId,omitempty" maxLength:"100" doc:"An agent that is limited to one network may leave it out"`
	}
	UpdateInput struct {
		Target
		Settings Settings `json:"settings"`
	}
	JoinInput struct {
		Entry
		UserID string `json:"userId,omitempty" maxLength:"100" doc:"Someone to invite. Leave it out to join yourself."`
	}
	RemoveInput struct {
		Target
		UserID string `json:"userId" minLength:"1" maxLength:"100" doc:"Your own id to leave, or to decline an invitation"`
	}
	SharingInput struct {
		Target
		Sharing
	}
	InviteInput struct {
		Target
		Guest
	}
	RoleInput struct {
		Target
		UserID string `json:"userId" maxLength:"100"`
		Role   Role   `json:"role" enum:"owner,member"`
	}

	Creation struct {
		View
		Created bool   `json:"created"`
		Message string `json:"message"`
	}
	Update struct {
		Network  View     `json:"network"`
		Settings []string `json:"settings"`
		Message  string   `json:"message"`
	}
	Joining struct {
		Created bool   `json:"created"`
		Invited bool   `json:"invited,omitempty"`
		Network View   `json:"network,omitzero"`
		Message string `json:"message"`
	}
	Removal struct {
		Removed bool   `json:"removed"`
		Message string `json:"message"`
	}
)

// Skills returns the network tools, and the unlisted skills of the routes.
func (s *Service) Skills() []*skill.Skill {
	writes := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Holding(access.Networks), Autonomy: access.AutoWithinPolicy}
	}
	unlisted := func(name, description string) skill.Definition {
		definition := writes(name, description)
		definition.Unlisted = true
		return definition
	}
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "read_networks", Needs: access.Anyone,
			Description: "List the networks that you are in, own, are invited to or could join.",
		}, s.readNetworks),
		skill.Define(skill.Definition{
			Name: "read_network_memberships", Needs: access.Anyone,
			Description: "With no arguments, your user id and your networks. With networkId, its members. With userId too, whether they are one.",
		}, s.readMemberships),
		skill.Define(writes("create_network", "Create a network, which you then own.").Saying("Create the network {title}"),
			func(ctx context.Context, who access.Actor, in Draft) (Creation, error) {
				v, err := s.Create(ctx, who, in)
				return Creation{v, true, "The network is created, and you own it."}, err
			}),
		skill.Define(writes("update_network", "Change the settings of a network that you own.").Saying("Change the network {networkId}"),
			func(ctx context.Context, who access.Actor, in UpdateInput) (Update, error) {
				v, changed, err := s.Update(ctx, who, in.NetworkID, in.Settings)
				return Update{v, changed, "The settings are saved."}, err
			}),
		skill.Define(skill.Definition{
			Name: "delete_network", Needs: access.Human, Autonomy: access.ManualOnly,
			Description: "Delete a network that you own, with its memberships. Open introductions expire; accepted ones and their conversations stay.",
		}, func(ctx context.Context, who access.Actor, in Target) (skill.Done, error) {
			return skill.Done{Message: "The network is deleted."}, s.Delete(ctx, who, in.NetworkID)
		}),
		skill.Define(writes("create_network_membership",
			"Join a network that is open, that invited you or whose link code you hold; if you are in it, change what you share there. "+
				"With another's userId, invite them: they are no member until they join.").
			Saying("Join a network, or invite the user named here to it"), s.createMembership),
		skill.Define(writes("delete_network_membership", "Leave a network or decline its invitation. An owner can also remove someone else.").
			Saying("Take {userId} out of the network {networkId}"),
			func(ctx context.Context, who access.Actor, in RemoveInput) (Removal, error) {
				return Removal{true, "Removed from the network."}, s.Remove(ctx, who, in.NetworkID, in.UserID)
			}),

		skill.Define(unlisted("invite_to_network", "Invite someone to a network.").Saying("Invite someone to the network {networkId}"),
			func(ctx context.Context, who access.Actor, in InviteInput) (Sent, error) {
				return s.Invite(ctx, who, in.NetworkID, in.Guest)
			}),
		skill.Define(unlisted("decline_network_invitation", "Decline an invitation to a network.").
			Saying("Decline the invitation to the network {networkId}"),
			func(ctx context.Context, who access.Actor, in Target) (Removal, error) {
				return Removal{true, "The invitation is declined."}, s.Decline(ctx, who, in.NetworkID)
			}),
		skill.Define(unlisted("set_network_role", "Make someone an owner of a network, or a plain member.").
			Saying("Give {userId} the role {role} in the network {networkId}"),
			func(ctx context.Context, who access.Actor, in RoleInput) (Member, error) {
				return s.SetRole(ctx, who, in.NetworkID, in.UserID, in.Role)
			}),
		skill.Define(unlisted("set_network_sharing", "Change what you share in a network.").
			Saying("Change what you share in the network {networkId}"),
			func(ctx context.Context, who access.Actor, in SharingInput) (View, error) {
				return s.Share(ctx, who, in.NetworkID, in.Sharing)
			}),
		skill.Define(unlisted("rotate_network_code", "Replace a network's link code.").Saying("Replace the link code of the network {networkId}"),
			func(ctx context.Context, who access.Actor, in Target) (View, error) {
				return s.RotateCode(ctx, who, in.NetworkID)
			}),
	}
}

func (s *Service) createMembership(ctx context.Context, who access.Actor, in JoinInput) (Joining, error) {
	if in.UserID != "" && in.UserID != who.Person {
		sent, err := s.Invite(ctx, who, in.NetworkID, Guest{UserID: in.UserID})
		if !sent.Member.Invited {
			return Joining{Message: "They are a member already."}, err
		}
		return Joining{Created: sent.NewInvitation, Invited: true, Message: "They are invited, and become a member when they join."}, err
	}
	v, added, err := s.Enter(ctx, who, in.Entry)
	return Joining{Created: added, Network: v, Message: "You are a member."}, err
}

type (
	whose struct {
		UserID string `json:"userId,omitempty" maxLength:"100" doc:"Only your own"`
	}
	overview struct {
		MemberOf    []View         `json:"memberOf"`
		Owns        []View         `json:"owns"`
		Public      []View         `json:"publicNetworks"`
		Invitations []Invitation   `json:"invitations"`
		Stats       map[string]int `json:"stats"`
	}
)

var errNotYours = fault.New(fault.Forbidden, "You can list only your own networks. Leave userId out.")

func (s *Service) readNetworks(ctx context.Context, who access.Actor, in whose) (overview, error) {
	if cmp.Or(in.UserID, who.Person) != who.Person {
		return overview{}, errNotYours
	}
	all, mineErr := s.Mine(ctx, who)
	public, publicErr := s.Public(ctx, who)
	invitations, invitationsErr := s.Invitations(ctx, who)
	out := overview{MemberOf: []View{}, Owns: []View{}, Public: public, Invitations: invitations}
	for _, v := range all {
		if v.joined() {
			out.MemberOf = append(out.MemberOf, v)
		}
		if v.Role == RoleOwner && !v.Personal {
			out.Owns = append(out.Owns, v)
		}
	}
	out.Stats = map[string]int{"memberOfCount": len(out.MemberOf), "ownsCount": len(out.Owns), "publicNetworksCount": len(public)}
	return out, errors.Join(mineErr, publicErr, invitationsErr)
}

type (
	membershipQuery struct {
		NetworkID string `json:"networkId,omitempty" maxLength:"100"`
		UserID    string `json:"userId,omitempty" maxLength:"100"`
	}
	membershipRow struct {
		NetworkID   string `json:"networkId"`
		Title       string `json:"networkTitle"`
		Permissions []Role `json:"permissions"`
		Personal    bool   `json:"isPersonal"`
	}
)

func (s *Service) readMemberships(ctx context.Context, who access.Actor, in membershipQuery) (map[string]any, error) {
	if in.NetworkID != "" {
		members, err := s.Fellows(ctx, who, in.NetworkID)
		if in.UserID == "" {
			return map[string]any{"networkId": in.NetworkID, "members": members, "count": len(members)}, err
		}
		isMember := slices.ContainsFunc(members, func(m Member) bool { return m.UserID == in.UserID })
		return map[string]any{"networkId": in.NetworkID, "userId": in.UserID, "isMember": isMember}, err
	}
	if cmp.Or(in.UserID, who.Person) != who.Person {
		return nil, errNotYours
	}
	all, err := s.Mine(ctx, who)
	rows := []membershipRow{}
	for _, v := range all {
		if v.joined() {
			rows = append(rows, membershipRow{v.ID, v.Title, []Role{v.Role}, v.Personal})
		}
	}
	return map[string]any{"userId": who.Person, "memberships": rows, "count": len(rows)}, err
}
