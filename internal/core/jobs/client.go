package jobs

import (
	"database/sql"

	"github.com/riverqueue/river"
)

// Client returns River's client once connected, for River UI. Admins see every
// job's items there, so those hold ids and never people's text.
func (q *Queue) Client() *river.Client[*sql.Tx] { return q.client }
