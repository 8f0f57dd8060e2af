package miner

import (
	"regexp"
	"strings"
)

// traits are the usual words for what equality law protects. They back up the model's own
// label of an axis. They also catch such a side as "teaches women", which costs only a question.
var traits = regexp.MustCompile(`(?i)\b(?:` + strings.Join([]string{
	`age|aged|ages|young(?:er)?|old(?:er)?|elderly|retired|(?:over|under) \d\ds?`,
	`sex|gender|males?|females?|m[ae]n|wom[ae]n|non-?binary|trans(?:gender)?`,
	`sexual\w*|gay|lesbians?|bisexual|queer|straight|lgbt\w*`,
	`race|racial|ethnic\w*|black|white|asian|hispanic|latin[oax]|indigenous|caste|nationality|citizens?(?:hip)?|native|foreign(?:ers?)?|(?:im)?migrants?|refugees?`,
	`religio\w+|faith|christians?|catholics?|muslims?|jewish|jews?|hindus?|sikhs?|buddhists?|atheists?`,
	`disab\w+|able-bodied|neuro(?:divergent|typical)|autistic|deaf|blind|illness`,
	`married|unmarried|divorced|marital|pregnan\w+|parents?|mothers?|fathers?|childless`,
	`politic\w+|(?:left|right)-wing|trade union`,
}, "|") + `)\b`)

func namesTrait(text string) bool { return traits.MatchString(text) }
