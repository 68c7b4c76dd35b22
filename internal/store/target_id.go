package store

import (
	"slices"

	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// RepoID is our number for a repository.
type RepoID int32

// TargetID packs a repository, a type and a number. It needs no look-up, and keeps a
// repository's rows together in every index.
type TargetID = int64

// TargetIDOf returns a target's id.
func TargetIDOf(repo RepoID, key timeline.TargetKey) TargetID {
	id := int64(repo)<<32 | int64(key.Number)
	if key.Type == timeline.PR {
		id |= 1 << 31
	}
	return id
}

// TargetIDs returns the ids of some of a repository's targets.
func TargetIDs(repo RepoID, keys []timeline.TargetKey) []TargetID {
	return slicex.Map(keys, func(k *timeline.TargetKey) TargetID { return TargetIDOf(repo, *k) })
}

func repoOfTarget(id TargetID) RepoID { return RepoID(id >> 32) }

// reposOfTargets returns the repositories of some targets, which must be sorted.
func reposOfTargets(ids []TargetID) []RepoID {
	return slices.Compact(slicex.Map(ids, func(id *TargetID) RepoID { return repoOfTarget(*id) }))
}

// KeyOf unpacks a target's id.
func KeyOf(id TargetID) timeline.TargetKey {
	key := timeline.TargetKey{Type: timeline.Issue, Number: int(id & timeline.MaxNumber)}
	if id&(1<<31) != 0 {
		key.Type = timeline.PR
	}
	return key
}

// TargetRange returns the least and greatest id that a repository's targets can have.
func TargetRange(repo RepoID) (first, last TargetID) {
	return int64(repo) << 32, int64(repo)<<32 | (1<<32 - 1)
}
