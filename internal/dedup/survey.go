package dedup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// mirrorRepo is a repository that the mirror has rows of, or has registered.
type mirrorRepo struct {
	name         string   // as its rows will spell it
	spellings    []string // as they do now
	validName    bool
	installation timeline.CredentialKey

	ownRows        int // that are ours already
	externalRows   int // to be imported, if they are understood
	targetlessRows int // external, and naming no target

	hasImports bool
	known      bool // stored, and not merely as a name in a mirror's rows
	toTrack    bool
}

// surveyAll is survey for the whole of label_events.
func (m *mirrorDB) surveyAll(ctx context.Context) ([]*mirrorRepo, error) {
	spellings, err := m.countRows(ctx)
	if err != nil {
		return nil, fmt.Errorf("count label_events: %w", err)
	}
	return m.survey(ctx, spellings)
}

// survey returns the repositories that there is work for, or else those that Options.Repos names, by name.
func (m *mirrorDB) survey(ctx context.Context, spellings []spelling) ([]*mirrorRepo, error) {
	registered, hasRegister, err := m.registered(ctx)
	if err != nil {
		return nil, fmt.Errorf("read repos: %w", err)
	}
	stored, err := m.storedRepos(ctx)
	if err != nil {
		return nil, fmt.Errorf("find repositories: %w", err)
	}
	key := func(name string) string {
		return strings.ToLower(cmp.Or(stored[strings.ToLower(name)].FullName, name))
	}
	repos := map[string]*mirrorRepo{}
	repoNamed := func(name string) *mirrorRepo {
		if repos[key(name)] == nil {
			s := stored[strings.ToLower(name)]
			repos[key(name)] = &mirrorRepo{name: cmp.Or(s.FullName, name), validName: m.isRepoName(name), hasImports: s.HasImports, known: s.Known}
		}
		return repos[key(name)]
	}
	for _, s := range spellings {
		r := repoNamed(s.Name)
		r.spellings, r.ownRows, r.targetlessRows = append(r.spellings, s.Name), r.ownRows+s.Own, r.targetlessRows+s.Targetless
		if r.validName {
			r.externalRows += s.External
		} else {
			r.targetlessRows += s.External
		}
		r.toTrack = !hasRegister && r.externalRows > 0 && m.mayTrack(r)
	}
	for _, reg := range registered {
		r := repoNamed(reg.Name)
		r.installation, r.toTrack = reg.Installation, m.mayTrack(r)
	}

	chosen := map[string]*mirrorRepo{}
	for _, name := range m.Repos {
		if chosen[key(name)] = repos[key(name)]; repos[key(name)] == nil {
			return nil, timeline.Errorf(timeline.ErrNotFound, "label_events has no rows of %s: check the name given to --repo", name)
		}
	}
	if len(m.Repos) == 0 {
		chosen = repos
		maps.DeleteFunc(chosen, func(_ string, r *mirrorRepo) bool {
			return r.externalRows+r.targetlessRows == 0 && !r.toTrack && !r.hasImports
		})
	}
	return slicex.Map(slices.Sorted(maps.Keys(chosen)), func(key *string) *mirrorRepo { return chosen[*key] }), nil
}

// isRepoName reports whether name is a GitHub repository's, with nothing around it.
func (m *mirrorDB) isRepoName(name string) bool {
	ref, err := m.Settings.Hosts().ParseRef(name)
	return err == nil && ref.Platform == timeline.GitHub && ref.FullName == name
}

func (m *mirrorDB) mayTrack(r *mirrorRepo) bool {
	return r.validName && !r.known && m.Settings.Owners.Allow(m.describe(r).Owner())
}

// describe returns what is known of a repository. It counts as private until a read says more.
func (m *mirrorDB) describe(r *mirrorRepo) timeline.Repo {
	return timeline.Repo{RepoKey: timeline.RepoKey{Host: m.Settings.GitHub.Host}, Platform: timeline.GitHub, FullName: r.name, Private: true, CredentialKey: r.installation}
}

// spelling counts the rows that have one repo_full_name.
type spelling struct {
	Name                      string
	Own, External, Targetless int
}

// countRows puts first the spelling that most webhook rows have, since the provider chose it.
// They are the rows whose times have a fraction of a second.
func (m *mirrorDB) countRows(ctx context.Context) ([]spelling, error) {
	return pg.List(ctx, m.store.DB, pgx.RowToStructByPos[spelling], `
		SELECT repo_full_name, count(*) FILTER (WHERE NOT `+m.isExternal()+`),
		       count(*) FILTER (WHERE `+m.isExternal()+` AND target_number > 0),
		       count(*) FILTER (WHERE `+m.isExternal()+` AND (target_number > 0) IS NOT TRUE)
		FROM label_events GROUP BY 1 ORDER BY count(*) FILTER (WHERE "timestamp" <> "timestamp"::timestamptz(0)) DESC, count(*) DESC, 1`)
}

// registration is a row of the mirror's table repos.
type registration struct {
	Name         string
	Installation timeline.CredentialKey
}

func (m *mirrorDB) registered(ctx context.Context) (repos []registration, hasRegister bool, err error) {
	if hasRegister, err = hasColumns(ctx, m.store.DB, "repos", "repo_full_name", "registered"); err != nil || !hasRegister {
		return nil, false, err
	}
	wanted := `registered`
	if m.intake {
		wanted += ` AND repo_full_name IN (TABLE lt_mirror_names)`
	}
	repos, err = pg.List(ctx, m.store.DB, pgx.RowToStructByPos[registration], `
		SELECT repo_full_name, coalesce((to_jsonb(r) ->> 'installation_id')::bigint, 0) FROM repos r WHERE `+wanted+` ORDER BY 1`)
	return repos, true, err
}

type storedRepo struct {
	FullName          string
	HasImports, Known bool
}

// storedRepos returns our repositories by each of their names, in lower case.
func (m *mirrorDB) storedRepos(ctx context.Context) (map[string]storedRepo, error) {
	stored := map[string]storedRepo{}
	if !m.adopted {
		return stored, nil
	}
	var name string
	var r storedRepo
	b := &pgx.Batch{}
	pg.Each(b, `
		SELECT n.name, r.full_name, r.imported, r.provider_id IS NOT NULL OR r.tracking <> 'released'
		FROM lt_repo_names n JOIN lt_repos r ON r.id = n.repo_id`, nil,
		[]any{&name, &r.FullName, &r.HasImports, &r.Known}, func() { stored[name] = r })
	return stored, m.store.DB.SendBatch(ctx, b).Close()
}

// track starts to follow the repositories that the survey chose.
func (m *mirrorDB) track(ctx context.Context, repos []*mirrorRepo) error {
	var chosen []timeline.Repo
	for _, r := range repos {
		if r.toTrack && !m.DryRun {
			chosen = append(chosen, m.describe(r))
		}
	}
	if err := m.store.TrackByName(ctx, chosen); err != nil {
		return fmt.Errorf("track the registered repositories: %w", err)
	}
	return nil
}
