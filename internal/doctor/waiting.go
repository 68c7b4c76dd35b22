package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

// intakeTime is how long a server may take over a row that another writer adds.
const intakeTime = 3 * time.Second

// checkWaitingRows reports another writer's rows that nothing is taking in. It says nothing
// where none waits, since most databases have no other writer.
func checkWaitingRows(ctx context.Context, db *store.Store) []Check {
	if db == nil {
		return nil
	}
	const name = "another writer's rows"
	s, answers := section{subject: "database"}, query.New(db)
	before, err := answers.WaitingRows(ctx)
	waiting := before
	if slices.ContainsFunc(before, func(w query.WaitingRows) bool { return w.TakenIn }) {
		time.Sleep(intakeTime)
		waiting, err = answers.WaitingRows(ctx)
	}
	if err != nil {
		s.add(name, provider.Broken, err.Error(), "connect as the role that owns labeltrail's tables")
	}
	for _, w := range waiting {
		if slices.ContainsFunc(before, func(b query.WaitingRows) bool { return b.FirstID == w.FirstID }) {
			s.add(name, provider.Warning, fmt.Sprintf("%d wait in %s, and count only in its history and present labels", w.Rows, w.Repo), w.Remedy())
		}
	}
	return s.checks
}
