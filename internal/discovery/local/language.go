package local

import (
	"strings"
	"sync"

	"golang.org/x/text/language/display"
)

// To an encoder all languages are much alike. To someone who needs one they are not.
var languages = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"mandarin": true, "cantonese": true, "farsi": true, "latin": true, "tagalog": true, "bengali": true}
	for _, tag := range display.Supported.Tags() {
		// The languages with two-letter codes are the widely spoken ones.
		if base, _ := tag.Base(); len(base.String()) == 2 {
			names[strings.ToLower(display.English.Languages().Name(base))] = true
		}
	}
	return names
})

func isLanguage(word string) bool { return languages()[word] }
