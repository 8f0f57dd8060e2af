package api

import (
	"context"
	"errors"
	"net/http"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/surface/wire"
)

type tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      any    `json:"schema"`
}

func (a *API) toolRoutes() {
	type toolList struct {
		Tools []tool `json:"tools"`
	}
	route(a, "GET /api/tools", "List the tools that you may use", only(access.Ruled, "list_tools"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[toolList], error) {
			skills, err := a.Gate.Tools(ctx, who)
			tools := make([]tool, len(skills))
			for i, s := range skills {
				tools[i] = tool{s.Name, s.Description, s.Input}
			}
			return ok(toolList{tools}, err)
		})

	route(a, "POST /api/tools/{name}", "Call a tool", only(access.Ruled, "call_tool"),
		func(ctx context.Context, who access.Actor, in *struct {
			Name string `path:"name"`
			Body struct {
				Query map[string]any `json:"query,omitempty" doc:"The tool's arguments"`
			}
		},
		) (*reply[map[string]any], error) {
			arguments := in.Body.Query
			// Over MCP an intent is posted at once unless told otherwise. Here it is only proposed.
			if _, told := arguments["autoApprove"]; in.Name == "create_intent" && arguments != nil && !told {
				arguments["autoApprove"] = false
			}
			envelope, refusal := wire.CallTool(ctx, a.App, who, in.Name, arguments)
			if refusal != nil && (errors.Is(refusal.Cause, skill.ErrNoTool) || skill.IsBadArguments(refusal.Cause) ||
				refusal.Status == http.StatusTooManyRequests || refusal.Status >= http.StatusInternalServerError) {
				refusal.Extra = envelope
				if wait, throttled := envelope["retryAfterSec"].(float64); throttled {
					refusal.Extra["retryAfterSec"] = int(wait)
				}
				return nil, refusal
			}
			if refusal != nil && refusal.Status == http.StatusBadRequest { // which the 200 would hide
				envelope["invalidInput"] = true
			}
			return ok(envelope, nil)
		})
}
