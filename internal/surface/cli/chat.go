package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"parley/internal/assistant/chat"
)

// chatFlags adds the flags that bound a chat's run.
func chatFlags(flags *pflag.FlagSet, limits *chat.Limits) {
	atLeast := func(value *int, name string, least, standard int, usage string) {
		flags.Func(name, fmt.Sprintf("%s (default %d)", usage, standard), func(given string) (err error) {
			if *value, err = strconv.Atoi(given); err != nil || *value < least {
				return fmt.Errorf("it must be a whole number of at least %d", least)
			}
			return nil
		})
	}
	atLeast(&limits.Steps, "chat-steps", 1, chat.DefaultLimits.Steps, "make at most `N` model calls for one message")
	atLeast(&limits.Context, "chat-context", 1024, chat.DefaultLimits.Context, "fit a chat's prompt to a context of `N` tokens")
}
