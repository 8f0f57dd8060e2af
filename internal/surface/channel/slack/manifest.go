package slack

// Path is where the server takes events and presses.
const Path = "/channels/slack"

var scopes = []string{"app_mentions:read", "chat:write", "im:history", "im:write", "users:read"}

// Manifest describes the Slack app: for the Events API at origin, or for Socket Mode if
// that is empty. The library's type would leave out the settings that must be false.
func Manifest(origin string) map[string]any {
	type object = map[string]any
	events, interactivity := object{"bot_events": []string{"app_mention", "message.im"}}, object{"is_enabled": true}
	if origin != "" {
		url := origin + Path
		events["request_url"], interactivity["request_url"] = url, url
	}
	return object{
		"display_information": object{"name": "Parley", "description": "Your agent, who finds the people you should meet"},
		"features": object{
			"bot_user": object{"display_name": "Parley", "always_online": true},
			// Without these two, nobody can write to the app.
			"app_home": object{"messages_tab_enabled": true, "messages_tab_read_only_enabled": false},
		},
		"oauth_config": object{"scopes": object{"bot": scopes}},
		"settings": object{
			"socket_mode_enabled": origin == "", "token_rotation_enabled": false,
			"event_subscriptions": events, "interactivity": interactivity,
		},
	}
}
