// Package examples holds the sample data that is built into Parley.
package examples

import _ "embed"

// Roster is an invented community of people who make things.
//
//go:embed roster.csv
var Roster []byte
