package dedup

import (
	"context"
	"fmt"
	"strings"

	"labeltrail/internal/store"
)

// Restored is what an undo did to one repository.
type Restored struct {
	Name   string `json:"repo_full_name"`
	Before int    `json:"rows_before"`
	After  int    `json:"rows_after"`
	Rows   int    `json:"restored"`
}

// Undo withdraws the import. It looks at every target first, and changes nothing if
// any cannot be restored.
func Undo(ctx context.Context, s *store.Store, o Options) ([]Restored, error) {
	restored := []Restored{}
	err := withMirrorDB(ctx, s, o, func(ctx context.Context, m *mirrorDB) error {
		if !m.adopted {
			return nil
		}
		repos, err := m.surveyAll(ctx)
		if err != nil {
			return err
		}
		planned, blocked, err := m.restore(ctx, repos, nil)
		switch {
		case err != nil:
			return err
		case blocked.count > 0:
			return blocked.refusal("so nothing was changed")
		case o.DryRun:
			restored = planned
			return nil
		}
		if err := m.setIntake(ctx, repos, false); err != nil {
			return err
		}
		if restored, blocked, err = m.restore(ctx, repos, planned); err != nil {
			return err
		}
		if blocked.count > 0 {
			return blocked.refusal("and came while the undo ran, so it is only partly done")
		}
		if len(o.Repos) == 0 {
			repos = nil
		}
		if err := m.forgetRepos(ctx, repos); err != nil || len(restored) == 0 {
			return err
		}
		return m.analyze(ctx)
	})
	return restored, err
}

// restore passes over the repositories. With no plan it only checks them, and returns one.
func (m *mirrorDB) restore(ctx context.Context, repos []*mirrorRepo, plan []Restored) ([]Restored, obstacles, error) {
	what, done, total := "rows checked", 0, 0
	for _, r := range plan {
		what, total = "rows restored", total+r.Rows
	}
	restored := []Restored{}
	var blocked obstacles
	for _, repo := range repos {
		rows := repo.ownRows + repo.externalRows + repo.targetlessRows
		r := Restored{Name: repo.name, Before: rows, After: rows}
		err := m.restoreRepo(ctx, repo, plan == nil, func(chunk restoredChunk) {
			if blocked.add(repo.name, chunk.obstacles); len(chunk.obstacles) == 0 {
				r.Rows, r.After = r.Rows+chunk.rows, r.After+chunk.gained
			}
			done += chunk.rows
			m.Progress(what, done, total)
		})
		if r.Rows > 0 {
			restored = append(restored, r)
		}
		if err != nil {
			return restored, blocked, err
		}
	}
	return restored, blocked, nil
}

// obstacles counts the targets that cannot be restored, and names the first few.
type obstacles struct {
	count int
	named []string
}

const maxNamed = 10

func (o *obstacles) add(repo string, found []obstacle) {
	o.count += len(found)
	for _, f := range found[:min(len(found), maxNamed-len(o.named))] {
		o.named = append(o.named, fmt.Sprintf("- %s#%d: %s", repo, f.Number, f.reason))
	}
}

func (o *obstacles) refusal(outcome string) error {
	lines := o.named
	if more := o.count - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return fmt.Errorf("later writes prevent an exact undo, %s:\n%s\n"+
		"undo other repositories with --repo, or restore your backup; label_events_archive has every row that dedup removed or altered",
		outcome, strings.Join(lines, "\n"))
}
