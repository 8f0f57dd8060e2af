package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/surface/wire"
)

type (
	chatMessage struct {
		Message   string `json:"message"`
		SessionID string `json:"sessionId,omitempty" maxLength:"100" doc:"Left out, the message opens a new chat"`
	}
	chatID struct {
		ID string `path:"id" maxLength:"100"`
	}
	chatList struct {
		Sessions []chat.Thread `json:"sessions"`
	}
	chatSession struct {
		Session chat.Transcript `json:"session"`
	}
	chatTitle struct {
		Title string `json:"title"`
	}
)

func (a *API) chatRoutes() {
	chatting, keeping := only(access.Holding(access.AllActions), "chat"), only(access.Human, "manage_chats")
	route(a, "POST /api/chat/stream", "Say something to your agent, and follow its answer", chatting,
		func(ctx context.Context, who access.Actor, in *struct{ Body chatMessage }) (*huma.StreamResponse, error) {
			receipt, feed, err := a.Chat.Converse(ctx, who, chat.Message{Text: in.Body.Message, ThreadID: in.Body.SessionID})
			return &huma.StreamResponse{Body: func(c huma.Context) {
				defer feed.Close()
				r, w := humago.Unwrap(c)
				w.Header().Set("X-Session-Id", receipt.ThreadID)
				(&chatStream{API: a, Receipt: receipt, who: who, write: wire.Stream(w)}).follow(r, feed)
			}}, err
		}, func(operation *huma.Operation) {
			operation.Responses = map[string]*huma.Response{"200": {
				Description: "Server-sent events", Content: map[string]*huma.MediaType{"text/event-stream": {}},
			}}
		})
	route(a, "GET /api/chat/sessions", "List your chats with your agent", chatting,
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[chatList], error) {
			threads, err := a.Chat.List(ctx, who)
			return ok(chatList{threads}, err)
		})
	route(a, "GET /api/chat/sessions/{id}", "Read a chat", chatting,
		func(ctx context.Context, who access.Actor, in *chatID) (*reply[chatSession], error) {
			read, err := a.Chat.Read(ctx, who, in.ID)
			return ok(chatSession{read}, err)
		})
	route(a, "POST /api/chat/sessions/{id}/stop", "Stop a chat's run, and drop the messages that wait behind it", chatting,
		func(ctx context.Context, who access.Actor, in *chatID) (*reply[success], error) {
			return ok(success{true}, a.Chat.Stop(ctx, who, in.ID))
		})
	route(a, "PATCH /api/chat/sessions/{id}", "Rename a chat", keeping,
		func(ctx context.Context, who access.Actor, in *struct {
			ID   string `path:"id" maxLength:"100"`
			Body chatTitle
		},
		) (*reply[success], error) {
			return ok(success{true}, a.Chat.Rename(ctx, who, in.ID, in.Body.Title))
		})
	route(a, "DELETE /api/chat/sessions/{id}", "Delete a chat", keeping,
		func(ctx context.Context, who access.Actor, in *chatID) (*reply[success], error) {
			return ok(success{true}, a.Chat.Delete(ctx, who, in.ID))
		})
}

// chatStream sends one turn as Index's events.
type chatStream struct {
	*API
	chat.Receipt
	who   access.Actor
	write func(event string) bool

	events []string
	// kept is the text of the turn's stored entries, and draft that of the next.
	kept, draft string
}

type fields = map[string]any

func (s *chatStream) add(kind string, event fields) {
	event["type"], event["sessionId"], event["timestamp"] = kind, s.ThreadID, time.Now().UTC()
	data, _ := json.Marshal(event) // plain values
	s.events = append(s.events, "data: "+string(data))
}

func (s *chatStream) flush() bool {
	events := s.events
	s.events = nil
	return len(events) == 0 || s.write(strings.Join(events, "\n\n"))
}

func (s *chatStream) follow(r *http.Request, feed *chat.Feed) {
	// Another node may run the turn, and then only the store tells of its end.
	checks, beats := time.Tick(time.Second), time.Tick(wire.Heartbeat)
	s.add("status", fields{"message": "Thinking…"})
	for ended := false; s.flush() && !ended; {
		select {
		case <-r.Context().Done():
			return
		case <-beats:
			s.events = append(s.events, ": keep-alive")
		case <-checks:
			ended = s.Gate.DB.Postgres() && s.end(r.Context(), feed)
		case _, open := <-feed.Ready:
			if ended = !open; ended {
				s.add("error", fields{"code": "restarting", "message": "The server is restarting. The answer will be in this chat once it is back."})
			} else if s.relay(feed.Take()) {
				ended = s.end(r.Context(), feed)
			}
		}
	}
}

// relay passes on the turn's pieces, and reports whether it has ended.
func (s *chatStream) relay(pieces []chat.Piece) bool {
	for _, piece := range pieces {
		if piece.Turn != s.TurnID {
			continue
		}
		switch piece.Kind {
		case chat.Text:
			if s.draft == "" && s.kept != "" {
				piece.Text = "\n\n" + piece.Text
			}
			s.draft += piece.Text
			s.add("token", fields{"content": piece.Text})
		case chat.Stored:
			s.kept, s.draft = s.kept+s.draft, ""
		case chat.Reset:
			s.add("response_reset", fields{"reason": "The model's answer broke off."})
			if s.draft = ""; s.kept != "" {
				s.add("token", fields{"content": s.kept})
			}
		case chat.Calling:
			s.add("tool_activity", fields{"toolName": piece.Skill, "description": strings.ReplaceAll(piece.Skill, "_", " "), "phase": "start"})
		case chat.Called:
			s.add("tool_activity", fields{"toolName": piece.Skill, "description": strings.ReplaceAll(piece.Skill, "_", " "), "phase": "end", "success": piece.Success})
		case chat.Ended:
			return true
		}
	}
	return false
}

// end adds the last event, and reports whether there is one yet.
func (s *chatStream) end(ctx context.Context, feed *chat.Feed) bool {
	answer, err := s.Chat.Answer(ctx, s.who, s.TurnID)
	if err != nil {
		s.add("error", fields{"code": "gone", "message": wire.Refuse(ctx, s.Log, err).Message})
		return true
	}
	if !answer.Finished {
		return false
	}
	s.relay(feed.Take())
	if rest, ok := strings.CutPrefix(answer.Text, s.kept+s.draft); ok && rest != "" {
		s.add("token", fields{"content": rest})
	}
	if answer.Failed {
		s.add("error", fields{"code": "failed", "message": answer.Text})
	} else {
		s.add("done", fields{"response": answer.Text, "messageId": answer.MessageID, "title": answer.Title, "cards": append([]chat.Card{}, answer.Cards...)})
	}
	return true
}
