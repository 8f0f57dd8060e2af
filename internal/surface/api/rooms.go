package api

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/workspace/room"
)

func (a *API) roomRoutes() {
	a.expose("GET /api/rooms", "list_rooms")
	a.expose("POST /api/rooms", "create_room", created)
	a.expose("POST /api/rooms/join", "join_room")
	a.expose("GET /api/rooms/{roomId}", "read_room")
	a.expose("PATCH /api/rooms/{roomId}", "update_room")
	a.expose("DELETE /api/rooms/{roomId}", "delete_room")
	a.expose("GET /api/rooms/{roomId}/messages", "read_room_messages")
	a.expose("POST /api/rooms/{roomId}/messages", "post_room_message", created)
	a.expose("POST /api/rooms/{roomId}/invitations", "invite_to_room")
	a.expose("POST /api/rooms/{roomId}/link", "create_room_link")
	a.expose("POST /api/rooms/{roomId}/agents", "add_room_agent")
	a.expose("DELETE /api/rooms/{roomId}/members/{memberId}", "remove_room_member")
	a.expose("PUT /api/rooms/{roomId}/chiefs/{userId}", "set_room_chief")
	a.streamObject("GET /api/rooms/{id}/stream", "Follow what happens in a room", a.as("read_room"),
		func(ctx context.Context, who access.Actor, id string) (acl.Object, error) {
			r, err := room.Get(ctx, a.Gate.DB.Read(), who, id, acl.Read)
			return r.Object(), err
		})
}
