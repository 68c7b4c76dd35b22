package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

// installDelivery installs the App on so many repositories. Its handler takes several transactions.
func installDelivery(id string, repos int) forge.Delivery {
	list := make([]string, repos)
	for i := range list {
		list[i] = fmt.Sprintf(`{"id":%d,"full_name":"acme/r%[1]d"}`, i+1)
	}
	return signed("installation", id, fmt.Appendf(nil,
		`{"action":"created","installation":{"id":9,"account":{"login":"acme"}},"repositories":[%s]}`, strings.Join(list, ",")))
}

func TestInstallationsTrackAndRelease(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{AppID: 7})
	r.seed().serve()
	repos := []*forge.Repo{r.repo}
	for i := range 2500 {
		repos = append(repos, r.world.NewRepo(r.owner, fmt.Sprint("r", i)))
	}
	const sql = `SELECT tracking, count(*) FROM lt_repos GROUP BY 1 ORDER BY 1`
	id := r.hub.Install(r.owner, repos[:2000]...)
	r.world.AddLabel(r.open(forge.PR), r.bug, r.ann)
	r.hub.AddRepos(id, repos[2000:]...)
	r.flush()
	r.want("tracked 2501", sql)
	r.hub.RemoveRepos(id, repos[:300]...)
	r.flush()
	r.want("released 300; tracked 2201", sql)
	r.hub.Uninstall(id)
	r.flush()
	r.want("released 2501", sql)
	r.want("labeled bug ann provisional", rowsSQL)
}

func TestLateRemovalDoesNotEndTracking(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{AppID: 7})
	r.seed().serve()
	id, pull := r.hub.Install(r.owner, r.repo), r.open(forge.PR)
	r.flush()
	r.world.AddLabel(pull, r.bug, r.ann)
	r.hub.RemoveRepos(id, r.repo)
	late := r.courier.Take()
	r.hub.AddRepos(id, r.repo)
	r.flush()
	r.deliver(late[1], late[0])
	r.want("released", `SELECT tracking FROM lt_repos`)
	r.world.Clock.Set(time.Now().Add(time.Minute))
	r.world.AddLabel(pull, r.docs, r.ann)
	r.flush()
	r.want("tracked", `SELECT tracking FROM lt_repos`)
}
