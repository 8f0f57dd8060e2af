package safety

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/network"
	"parley/internal/people/safety/internal/query"
)

// The subject of these events is the report. They do not say whom it is about.
const (
	Reported bus.Type = "report.filed"
	Resolved bus.Type = "report.resolved"
)

// mostOpen is how many unresolved reports one person can have about another.
const mostOpen = 5

type (
	// Complaint is a report to make.
	Complaint struct {
		UserID    string `json:"userId" minLength:"1" maxLength:"100"`
		Text      string `json:"text" maxLength:"4000" doc:"What happened. Nothing else is passed on, not even your messages."`
		NetworkID string `json:"networkId,omitempty" maxLength:"100" doc:"One that you are both in; by default the first of them that you joined"`
	}
	// Report is a complaint as its readers see it.
	Report struct {
		ID         string     `json:"reportId"`
		Network    Named      `json:"network,omitzero"`
		Reporter   Named      `json:"reporter"`
		Reported   Named      `json:"reported"`
		Text       string     `json:"text"`
		CreatedAt  time.Time  `json:"createdAt"`
		ResolvedAt *time.Time `json:"resolvedAt"`
	}
	// Filter chooses a page of reports.
	Filter struct {
		NetworkID string `json:"networkId,omitempty" maxLength:"100" doc:"A network that you own. Without one, an admin gets the reports that fall to admins."`
		Resolved  bool   `json:"resolved,omitempty" doc:"The resolved ones in place of the open ones"`
		Offset    int    `json:"offset,omitempty" minimum:"0"`
		Limit     int    `json:"limit,omitempty" minimum:"0" maximum:"100" doc:"20 by default"`
	}
)

func reportOf(row query.RoutedReport) Report {
	return Report{
		ID: row.ID, Network: Named{row.NetworkID, row.NetworkTitle}, Text: row.Text,
		Reporter: Named{row.ReporterID, row.ReporterName}, Reported: Named{row.ReportedID, row.ReportedName},
		CreatedAt: store.Time(row.CreatedAt), ResolvedAt: store.OptionalTime(row.ResolvedAt),
	}
}

// Report passes a complaint to the owners of a network that both people are in.
// It falls to the admins if there is no such network, if that has no owner, or
// if the reported person is one.
func (s *Service) Report(ctx context.Context, who access.Actor, complaint Complaint) (filed Report, err error) {
	if _, err := s.known(ctx, who, complaint.UserID); err != nil {
		return filed, err
	}
	if complaint.Text = strings.TrimSpace(complaint.Text); complaint.Text == "" {
		return filed, fault.New(fault.Invalid, "Say what happened, so that someone can look into it.")
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		queries := query.New(tx)
		if err := checkRoom(ctx, tx, who.Person, complaint.UserID); err != nil {
			return err
		}
		where, err := placeOf(ctx, tx, who.Person, complaint)
		if err != nil {
			return err
		}
		id := store.NewID()
		err = queries.InsertReport(ctx, query.InsertReportParams{
			ID: id, NetworkID: store.Null(where.ID), ReporterID: who.Person, ReportedID: complaint.UserID,
			AboutOwner: where.TheirRole == string(network.RoleOwner), Text: complaint.Text, CreatedAt: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("record report: %w", err)
		}
		row, readers, err := routed(ctx, tx, id)
		if err != nil {
			return err
		} else if len(readers) == 0 {
			return fault.New(fault.Conflict, "This report would go to the server's admins, and there is none but the person it is about, or none at all. "+
				"You can still block them, or write to whoever hosts this server.")
		}
		filed = reportOf(row)
		return s.tellReaders(ctx, tx, who, Reported, id, readers)
	})
	return filed, err
}

func checkRoom(ctx context.Context, tx *store.Tx, reporterID, reportedID string) error {
	if err := tx.Lock(ctx, "reports "+reporterID); err != nil {
		return err
	}
	filed, err := query.New(tx).ListFiledBy(ctx, reporterID)
	filed = slices.DeleteFunc(filed, func(r query.RoutedReport) bool { return r.ReportedID != reportedID || r.ResolvedAt != 0 })
	if err == nil && len(filed) >= mostOpen {
		return fault.New(fault.Conflict, "You have %d open reports about this person. You can send another once one is resolved.", mostOpen)
	}
	return err
}

// placeOf returns the network that a complaint goes to, or zero if the two share none.
func placeOf(ctx context.Context, from store.Querier, reporterID string, complaint Complaint) (none query.ListSharedRow, err error) {
	shared, err := query.New(from).ListShared(ctx, query.ListSharedParams{UserID: reporterID, OtherID: complaint.UserID})
	for _, row := range shared {
		if row.ID == cmp.Or(complaint.NetworkID, row.ID) {
			return row, nil
		}
	}
	if err == nil && complaint.NetworkID != "" {
		err = fault.New(fault.NotFound, "The two of you are not both in that network.")
	}
	return none, err
}

var errNoReport = fault.New(fault.NotFound, "There is no such report.")

// routed returns a report, and who may read it.
func routed(ctx context.Context, from store.Querier, id string) (row query.RoutedReport, readers []string, err error) {
	row, err = query.New(from).GetReport(ctx, id)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return row, nil, errNoReport
	case err != nil:
		return row, nil, fmt.Errorf("read report: %w", err)
	case row.AboveOwners || row.Ownerless:
		readers, err = acl.Admins(ctx, from)
	default:
		readers, err = network.Owners(ctx, from, row.NetworkID)
	}
	return row, slices.DeleteFunc(readers, func(id string) bool { return id == row.ReportedID }), err
}

func (s *Service) tellReaders(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, id string, readers []string) error {
	tx.Wake(readers...)
	_, err := s.Bus.Emit(ctx, tx, who, kind, id, nil)
	return err
}

// Reports returns a page of those that who may read, newest first, and how many there are in all.
func (s *Service) Reports(ctx context.Context, who access.Actor, filter Filter) ([]Report, int, error) {
	const usual = 20
	total, err := s.CountReports(ctx, who, filter)
	if err != nil {
		return nil, 0, err
	}
	rows, err := query.New(s.DB.Read()).ListReports(ctx, query.ListReportsParams{
		ReaderID: who.Person, NetworkID: filter.NetworkID, Resolved: filter.Resolved,
		Most: int64(cmp.Or(filter.Limit, usual)), Skipped: int64(filter.Offset),
	})
	return reportsOf(rows), total, err
}

// CountReports is the total of Reports alone.
func (s *Service) CountReports(ctx context.Context, who access.Actor, filter Filter) (int, error) {
	if err := s.mayRead(ctx, who, filter.NetworkID); err != nil {
		return 0, err
	}
	total, err := query.New(s.DB.Read()).CountReports(ctx, query.CountReportsParams{ReaderID: who.Person, NetworkID: filter.NetworkID, Resolved: filter.Resolved})
	return int(total), err
}

func (s *Service) mayRead(ctx context.Context, who access.Actor, networkID string) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	if networkID == "" {
		admin, err := acl.IsAdmin(ctx, s.DB.Read(), who)
		if err == nil && !admin {
			return fault.New(fault.Forbidden, "Only an admin can read the reports that belong to no network's owners.")
		}
		return err
	}
	community, err := network.Get(ctx, s.DB.Read(), who, networkID)
	if err == nil && community.Role != network.RoleOwner {
		return fault.New(fault.Forbidden, "Only an owner of the network can read its reports.")
	}
	return err
}

func reportsOf(rows []query.RoutedReport) []Report {
	reports := make([]Report, len(rows))
	for i, row := range rows {
		reports[i] = reportOf(row)
	}
	return reports
}

// Resolve marks a report as dealt with. Anyone who may not read it gets NotFound.
func (s *Service) Resolve(ctx context.Context, who access.Actor, id string) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		_, readers, err := routed(ctx, tx, id)
		if err != nil {
			return err
		} else if !slices.Contains(readers, who.Person) {
			return errNoReport
		}
		changed, err := query.New(tx).Resolve(ctx, query.ResolveParams{ID: id, Now: tx.Now})
		if err != nil || changed == 0 {
			return err
		}
		return s.tellReaders(ctx, tx, who, Resolved, id, readers)
	})
}

// Export returns the blocks and the reports that who has made.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	blocks, blocksErr := s.Blocked(ctx, who)
	filed, filedErr := query.New(s.DB.Read()).ListFiledBy(ctx, who.Person)
	return map[string]any{"blocked": blocks, "reports": reportsOf(filed)}, errors.Join(blocksErr, filedErr)
}
