package e2e

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
)

func (r *rig) exportedColumn(text, name string) (cells []string) {
	r.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	r.must(err)
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

// A command and its route are one answer, in each format, with the same warnings.
func TestCommandsPrintWhatRoutesSend(t *testing.T) {
	r := answersRig(t)
	r.World.AddLabel(r.Open(forge.Issue), r.World.NewLabel(r.Repo, "=1+1", r.Ann), r.Bob)
	pr := r.Open(forge.PR)
	r.World.AddLabel(pr, r.Bug, r.Ann)
	r.World.Merge(pr, r.Ann)
	r.backfill()

	const ofOwner = "/api/v1/owners/acme"
	for command, path := range map[string]string{
		"export": "/api/v1/export?", "history acme/widgets#2": targetPath(pr) + "/label-events?",
		"labels acme --at merged --author bob":                   ofOwner + "/labels?at=merged&author=bob&",
		"report signs https://github.com/acme --sign own-target": ofOwner + "/signs?sign=own-target&",
		"report intervals --type pr":                             "/api/v1/label-intervals?type=pr&",
		"report times acme/widgets --label-glob b*":              widgetsAPI + "/label-times?label_glob=b*&",
		"report flow-targets acme --from bug --to merged":        ofOwner + "/flow-targets?from=bug&to=merged&",
		"report flow acme --to bug --by week":                    ofOwner + "/flow?to=bug&by=week&",
		"report days acme/widgets":                               widgetsAPI + "/label-days?",
	} {
		for flags, params := range map[string]string{" --bom": "format=csv&bom=true", " --format JSONL": "format=jsonl"} {
			printed := strings.TrimSpace(r.run(strings.Fields(command + flags)...))
			if sent := r.call("GET", path+params, "").Body; printed != sent || strings.Count(sent, "\n")+strings.Count(sent, "{") == 0 {
				t.Errorf("%s%s printed\n%s\nand %s sent\n%s", command, flags, printed, path, sent)
			}
		}
	}
	for command, want := range map[string]string{
		"report waiting acme --label =1+1":  `acme/widgets +issue +1 +=1\+1 .* bob +- +A title`,
		"report flow --to merged --by week": `\n2025-02-24 +1 +0 +10min +10min +0 +0 +0`,
		"labels acme --at merged":           `acme/widgets +pr +2 +bug +ann +MEMBER .* confirmed +write \(assumed\) +bob`,
		"history acme/widgets#2":            `labeled +bug +ann .*\n.* merged +- +ann +confirmed`,
	} {
		if out := r.run(strings.Fields(command)...); !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%s printed\n%s", command, out)
		}
	}
	stdout, stderr, code := r.try("labels", "acme", "--label", "bgu", "--json")
	if code != 0 || strings.Count(stderr, `did you mean "bug"?`) != 1 || !strings.Contains(stdout, `"warnings": [`) {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
	r.wantRefusal("write csv, or jsonl", "export", "--format", "xlsx")
	r.wantRefusal("--bom is for CSV", "labels", "--json", "--bom")
}
