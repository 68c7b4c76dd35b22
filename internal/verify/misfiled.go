package verify

import (
	"fmt"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func misfiledDifferences(rows []store.MisfiledRow) (found []Difference) {
	for _, r := range rows {
		d := Difference{Kind: Extra, Type: timeline.TargetType(r.Type), Number: r.Number, RowID: r.ID}
		row := describeRow(timeline.Row{Action: timeline.Action(r.Action), LabelName: r.Label, Actor: timeline.Actor{Login: r.Login}, At: r.At})
		if d.Detail = row + ": another writer added it, and it is not taken in: see `labeltrail status`"; r.Target != "" {
			d.Kind, d.Detail = Altered, fmt.Sprintf("%s: it is filed under %s %s %d, and belongs to %s", row, r.Repo, r.Type, r.Number, r.Target)
		}
		found = append(found, d)
	}
	return found
}
