package wire

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"

	"parley/internal/app"
	"parley/internal/core/access"
)

// oldNames are accepted, and not listed.
var oldNames = map[string]string{
	"read_user_profiles": "read_user_contexts", "create_user_profile": "create_user_context",
	"update_user_profile": "update_user_context", "confirm_user_profile": "confirm_user_context",
	"preview_user_profile": "preview_user_context",
	"get_profile_run":      "get_enrichment_run", "cancel_profile_run": "cancel_enrichment_run",
	"create_intent_network": "create_intent_index", "delete_intent_network": "delete_intent_index",
	"read_intent_networks": "read_intent_indexes", "create_opportunities": "discover_opportunities",
}

// CallTool runs a tool and returns its envelope, and the refusal that it holds, if any.
func CallTool(ctx context.Context, parley *app.App, who access.Actor, name string, arguments map[string]any) (map[string]any, *Refusal) {
	if current, ok := oldNames[name]; ok {
		name = current
	}
	if text, ok := arguments["newDescription"]; ok && name == "update_intent" && arguments["description"] == nil {
		arguments["description"] = text
	}
	var refusal *Refusal
	data, err := parley.Gate.Call(ctx, who, name, arguments)
	envelope := map[string]any{"success": true, "data": data}
	if err != nil {
		refusal = Refuse(ctx, parley.Log, err)
		envelope = refusal.body()
		envelope["success"] = false
	}
	// Through JSON, so that the links can be added at any depth.
	var plain map[string]any
	encoded, err := json.Marshal(envelope)
	if err = errors.Join(err, json.Unmarshal(encoded, &plain)); err != nil {
		refusal = Refuse(ctx, parley.Log, err)
		return map[string]any{"success": false, "error": refusal.Message}, refusal
	}
	addLinks(plain, parley.Origin)
	if result, ok := plain["data"].(map[string]any); ok && who.Network != "" {
		result["scopeRestriction"] = map[string]any{"isScoped": true, "networkId": who.Network}
	}
	return plain, refusal
}

// addLinks puts appUrl beside every opportunityId, or Index's plugins would link to Index.
func addLinks(value any, origin string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addLinks(item, origin)
		}
	case map[string]any:
		if id, ok := value["opportunityId"].(string); ok {
			value["appUrl"] = origin + "/o/" + url.PathEscape(id)
		}
		for _, item := range value {
			addLinks(item, origin)
		}
	}
}
