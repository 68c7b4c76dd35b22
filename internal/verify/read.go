package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Unreadable is the kind of difference for what the provider would not show, and so could not be checked.
const Unreadable Kind = "unreadable"

// maxTries is how often one target, or a page with gaps, is asked for.
const maxTries = 3

// ask makes a request of the provider until it succeeds, and returns when that try began.
func (v *verifier) ask(ctx context.Context, request func(context.Context, provider.Reader) error) (began time.Time, err error) {
	err = v.Visit.Do(ctx, v.repo.Repo, func(ctx context.Context, r provider.Reader) (err error) {
		if began, err = v.store.DB.Now(ctx); err != nil {
			return err
		}
		return request(ctx, r)
	})
	return began, err
}

// sized makes a request for up to so many targets, and for fewer while it may be too heavy.
func (v *verifier) sized(most int, request func(size int) error) error {
	for {
		size := min(v.size, most)
		err := request(size)
		if err == nil {
			v.size = v.ceiling.Grow(v.size, size, v.largest)
		}
		if !backfill.MayBeTooHeavy(err) || size == 0 {
			return err
		}
		v.size = v.ceiling.Shrink(size)
	}
}

// walk checks every target that the provider lists.
func (v *verifier) walk(ctx context.Context) error {
	gaps := 0
	for cursor, more := "", true; more; {
		var page provider.Page
		tries := 0
		began, err := v.ask(ctx, func(ctx context.Context, r provider.Reader) error {
			err := v.sized(v.largest, func(size int) (err error) {
				page, err = r.List(ctx, provider.Listing{Cursor: cursor, Size: size})
				return err
			})
			if tries++; err == nil && len(page.Gaps) > 0 && tries < maxTries {
				return errors.New("the list lacks " + page.Gaps[0])
			}
			return err
		})
		if err == nil {
			err = v.check(ctx, store.Reads{Repo: v.repo.ID, BeganAt: began, Snapshots: page.Snapshots}, nil)
		}
		var unread []timeline.TargetKey
		for _, stub := range page.Stubs {
			if !v.checked[stub.TargetKey] {
				unread = append(unread, stub.TargetKey)
			}
		}
		if err == nil {
			err = v.read(ctx, unread)
		}
		if err != nil {
			return err
		}
		for _, gap := range page.Gaps {
			v.Differences = append(v.Differences, Difference{Kind: Unreadable, Detail: gap})
		}
		cursor, more, gaps = page.Next, page.Next != "", gaps+len(page.Gaps)
	}
	if gaps == 0 && len(v.checked) < v.total {
		v.Differences = append(v.Differences, Difference{Kind: Unreadable, Detail: backfill.Shortfall(len(v.checked), v.total)})
	}
	return nil
}

// read checks targets by name. Those that fail are asked for again, and at last reported.
func (v *verifier) read(ctx context.Context, keys []timeline.TargetKey) error {
	failures := map[timeline.TargetKey]int{}
	for len(keys) > 0 {
		reads := store.Reads{Repo: v.repo.ID}
		var err error
		reads.BeganAt, err = v.ask(ctx, func(ctx context.Context, r provider.Reader) error {
			var outcomes []provider.Outcome
			err := v.sized(len(keys), func(size int) (err error) {
				outcomes, err = r.Read(ctx, keys[:max(size, 1)])
				return err
			})
			if backfill.MayBeTooHeavy(err) && !errors.Is(err, provider.ErrForbidden) {
				outcomes = []provider.Outcome{{Err: err}} // it was asked for alone
			} else if err != nil {
				return err
			}
			var again []timeline.TargetKey
			var cause error
			for i, o := range outcomes {
				key := keys[i]
				if _, limited := errors.AsType[*provider.RateLimitError](o.Err); limited {
					again, cause = append(again, key), o.Err
				} else if o.Err == nil {
					reads.Add(key, o)
				} else if failures[key]++; failures[key] < maxTries {
					again, cause = append(again, key), fmt.Errorf("%s: %s", key, o.Err.Error())
				} else {
					v.checked[key] = true
					v.Differences = append(v.Differences, Difference{Kind: Unreadable, Type: key.Type, Number: key.Number, Detail: o.Err.Error()})
				}
			}
			if keys = slices.Concat(again, keys[len(outcomes):]); len(again) == len(outcomes) {
				return cause // so that the next try waits
			}
			return nil
		})
		if err == nil {
			err = v.check(ctx, reads, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
