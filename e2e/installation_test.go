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
	repos := []*forge.Repo{r.Repo}
	for i := range 2500 {
		repos = append(repos, r.World.NewRepo(r.Owner, fmt.Sprint("r", i)))
	}
	const sql = `SELECT tracking, count(*) FROM lt_repos GROUP BY 1 ORDER BY 1`
	id := r.hub.Install(r.Owner, repos[:2000]...)
	r.World.AddLabel(r.Open(forge.PR), r.Bug, r.Ann)
	r.hub.AddRepos(id, repos[2000:]...)
	r.Flush()
	r.Want("tracked 2501", sql)
	r.hub.RemoveRepos(id, repos[:300]...)
	r.Flush()
	r.Want("released 300; tracked 2201", sql)
	r.hub.Uninstall(id)
	r.Flush()
	r.Want("released 2501", sql)
	r.Want("labeled bug ann provisional", rowsSQL)
}

func TestLateRemovalDoesNotEndTracking(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{AppID: 7})
	r.seed().serve()
	id, pull := r.hub.Install(r.Owner, r.Repo), r.Open(forge.PR)
	r.Flush()
	r.World.AddLabel(pull, r.Bug, r.Ann)
	r.hub.RemoveRepos(id, r.Repo)
	late := r.Courier.Take()
	r.hub.AddRepos(id, r.Repo)
	r.Flush()
	r.deliver(late[1], late[0])
	r.Want("released", `SELECT tracking FROM lt_repos`)
	r.World.Clock.Set(time.Now().Add(time.Minute))
	r.World.AddLabel(pull, r.Docs, r.Ann)
	r.Flush()
	r.Want("tracked", `SELECT tracking FROM lt_repos`)
}
