package e2e

import (
	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/forge"
)

// wantTrueStates fails unless label_target_events equals the truth.
func (r *rig) wantTrueStates() {
	r.Helper()
	rows, err := audit.States(r.Context(), r.Pool)
	r.must(err)
	report := forge.Report{Counts: map[forge.DiffKind]int{}}
	if report.CompareStates(r.Truth(), rows); !report.OK() || report.States == 0 {
		r.Errorf("of %d state changes: %s", report.States, report)
	}
}
