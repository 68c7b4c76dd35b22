package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// The admin routes keep the mirror's camel case, and ignore fields that they do not know.

type repoRequest struct {
	_            struct{} `additionalProperties:"true"`
	RepoFullName string   `json:"repoFullName" doc:"owner/name, or a URL."`
}

type backfillRequest struct {
	_            struct{} `additionalProperties:"true"`
	RepoFullName string   `json:"repoFullName" doc:"owner/name, or a URL."`
	Days         *int     `json:"days,omitempty" minimum:"1" maximum:"36500" nullable:"true" doc:"Read again only the targets updated in this many days."`
	Full         bool     `json:"full,omitempty" doc:"Read every target, not only what has changed."`
}

// Enqueued is the part of a reply that tells of a job.
type Enqueued struct {
	RepoFullName string `json:"repoFullName"`
	JobID        int64  `json:"jobId" doc:"Follow it at /api/v1/admin/jobs/{id}."`
	Warning      string `json:"warning,omitempty"`
}

type backfillReply struct {
	Done bool `json:"enqueued"`
	Enqueued
	Days *int `json:"days,omitempty"`
}

type registerReply struct {
	Enqueued
	Registered       bool    `json:"registered"`
	BackfillEnqueued bool    `json:"backfillEnqueued"`
	JobIDs           []int64 `json:"jobIds,omitempty" doc:"For an owner: one for each repository. jobId is the first."`
}

type untrackReply struct {
	RepoFullName string `json:"repoFullName"`
	Tracked      bool   `json:"tracked"`
}

type job struct {
	RepoFullName string `json:"repo_full_name"`
	schedule.Run
}

func post(id, path, summary string, status int) huma.Operation {
	return huma.Operation{OperationID: id, Method: http.MethodPost, Path: adminPrefix + path, Summary: summary, DefaultStatus: status, MaxBodyBytes: 64 << 10}
}

func (s *server) routeAdmin() {
	route(s, post("backfill", "backfill", "Read a repository now", http.StatusCreated),
		func(ctx context.Context, in *struct{ Body backfillRequest }) (backfillReply, error) {
			req := schedule.Request{Full: in.Body.Full}
			if in.Body.Days != nil {
				req.Days = *in.Body.Days
			}
			queued, err := s.enqueue(ctx, in.Body.RepoFullName, req)
			return backfillReply{true, queued, in.Body.Days}, err
		})
	route(s, post("register", "repos/register", "Track a repository, or follow an owner, and read it", http.StatusCreated),
		func(ctx context.Context, in *struct{ Body repoRequest }) (registerReply, error) {
			return s.register(ctx, in.Body.RepoFullName)
		})
	route(s, post("untrack", "repos/untrack", "Stop following a repository; its history stays", http.StatusOK),
		func(ctx context.Context, in *struct{ Body repoRequest }) (untrackReply, error) {
			scope, repos, err := s.stored(ctx, in.Body.RepoFullName)
			if err != nil {
				return untrackReply{}, err
			}
			return untrackReply{RepoFullName: scope.Name()}, s.Backfill.Schedule.Untrack(ctx, scope.Owner, repos)
		})
	route(s, get("status", adminPrefix+"status", "The health of each repository's sync"),
		func(ctx context.Context, in *struct {
			Repo string `query:"repo" doc:"Only this repository or owner."`
		}) (_ query.Status, err error) {
			var repos []store.Repo
			if in.Repo != "" {
				if _, repos, err = s.stored(ctx, in.Repo); err != nil {
					return query.Status{}, err
				}
			}
			return s.Answers.StatusOf(ctx, repos)
		})
	route(s, get("job", adminPrefix+"jobs/{id}", "How far a read has come"),
		func(ctx context.Context, in *struct {
			ID int64 `path:"id"`
		}) (job, error) {
			run, repo, err := s.Backfill.Schedule.Run(ctx, in.ID)
			return job{repo.FullName, run}, err
		})
}

func (s *server) stored(ctx context.Context, name string) (query.Scope, []store.Repo, error) {
	ref, err := s.Backfill.Hosts.ParseScope(name)
	if err != nil {
		return query.Scope{}, nil, err
	}
	return s.Answers.Stored(ctx, ref)
}

// followTimeout bounds the listing of an owner's repositories, waits included.
const followTimeout = time.Minute

// register takes a repository, or an owner.
func (s *server) register(ctx context.Context, name string) (registerReply, error) {
	ref, err := s.Backfill.Hosts.ParseScope(name)
	if err != nil {
		return registerReply{}, err
	}
	reply, err := timeline.RepoOrOwner(ref,
		func() (reply registerReply, err error) {
			reply.Enqueued, err = s.enqueue(ctx, name, schedule.Request{})
			return reply, err
		},
		func() (registerReply, error) { return s.followOwner(ctx, ref) })
	reply.Registered, reply.BackfillEnqueued = true, true
	return reply, err
}

func (s *server) followOwner(ctx context.Context, ref timeline.Ref) (reply registerReply, err error) {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	runs, err := s.Backfill.Follow(ctx, ref, schedule.Request{}, func(time.Duration, error) {})
	if err != nil {
		return reply, lookUpError(err)
	}
	reply.RepoFullName, reply.JobIDs = ref.Owner, slicex.Map(runs, func(r *schedule.OpenRun) int64 { return r.ID })
	if len(runs) > 0 {
		reply.JobID = runs[0].ID
	}
	return reply, nil
}

// lookUpError gives a provider's failure the kind that decides the reply's status.
func lookUpError(err error) error {
	switch {
	case errors.Is(err, backfill.ErrNoCredentials):
		return timeline.Errorf(timeline.ErrNotFound, "the repository is not known here, and %w", err)
	case errors.Is(err, provider.ErrCredentials), errors.Is(err, provider.ErrForbidden):
		return timeline.Errorf(timeline.ErrInvalid, "%w", err)
	case errors.Is(err, timeline.ErrNotFound), errors.Is(err, timeline.ErrInvalid):
		return err
	}
	return timeline.Errorf(timeline.ErrUnavailable, "the repository could not be looked up; try again later: %w", err)
}

func (s *server) enqueue(ctx context.Context, name string, req schedule.Request) (Enqueued, error) {
	ref, err := s.Backfill.Hosts.ParseRef(name)
	if err != nil {
		return Enqueued{}, err
	}
	run, repo, err := s.Backfill.Request(ctx, ref, req)
	if err != nil {
		return Enqueued{}, lookUpError(err)
	}
	queued := Enqueued{RepoFullName: repo.FullName, JobID: run.ID}
	if _, err := s.Backfill.Source(repo.Repo); err != nil {
		queued.Warning = "the job waits, since " + err.Error()
	}
	return queued, nil
}
