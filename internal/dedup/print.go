package dedup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"labeltrail/internal/console"
)

// Printer writes a run's results, for a person or as JSON. Changes are written as they
// come, so that their number costs no memory and a run that is killed has told of them.
type Printer struct {
	w             io.Writer
	json          bool
	dryRun        bool
	clearProgress func() // before anything is written
	changes       int
}

// NewPrinter returns a printer on w.
func NewPrinter(w io.Writer, asJSON, dryRun bool, clearProgress func()) *Printer {
	return &Printer{w: w, json: asJSON, dryRun: dryRun, clearProgress: clearProgress}
}

const openJSON = "{\n  \"changes\": ["

// Change writes one change to a present label.
func (p *Printer) Change(c ViewChange) error {
	p.clearProgress()
	var lead, line string
	if p.json {
		text, err := json.Marshal(c)
		if err != nil {
			return err
		}
		if lead, line = ",", "\n    "+string(text); p.changes == 0 {
			lead = openJSON
		}
	} else if line = "  " + console.Text(describe(c)) + "\n"; p.changes == 0 {
		lead = "Present labels that change:\n"
	}
	p.changes++
	if _, err := io.WriteString(p.w, lead+line); err != nil {
		// Not wrapped: a closed pipe must not pass for a finished run.
		return fmt.Errorf("stopped, since the report cannot be written (%s): run the command again to go on", err.Error())
	}
	return nil
}

func describe(c ViewChange) string {
	line := fmt.Sprintf("%s#%d %q: ", c.Repo, c.Number, c.Label)
	if c.Change == Untied {
		return line + "either way, by rows of one timestamp -> " + credit(c.After)
	}
	return line + credit(c.Before) + " -> " + credit(c.After)
}

func credit(c *Credit) string {
	if c == nil {
		return "off"
	}
	return fmt.Sprintf("on by %s (%s)", cmp.Or(console.Cell(c.Login), "unknown"), cmp.Or(console.Cell(c.ID), "no id"))
}

// Report ends the output of a run that ended with failure, which may be nil.
func (p *Printer) Report(r Report, failure error) error {
	p.clearProgress()
	if failure != nil && len(r.Repos) == 0 {
		return nil
	}
	var out bytes.Buffer
	if p.json {
		err := console.JSON(&out, struct {
			Report
			DryRun   bool `json:"dry_run"`
			Finished bool `json:"finished"`
		}{r, p.dryRun, failure == nil})
		if err != nil {
			return err
		}
		lead := "\n  ],"
		if p.changes == 0 {
			lead = openJSON + "],"
		}
		_, err = io.WriteString(p.w, lead+strings.TrimPrefix(out.String(), "{"))
		return err
	}

	if p.changes > 0 {
		out.WriteString("\n")
	}
	if len(r.Repos) > 0 {
		table := console.NewTable(&out, "REPOSITORY", "BEFORE", "AFTER", "MERGED", "MADE UP", "IN DOUBT", "NOT UNDERSTOOD", "LABELS CHANGED")
		row := func(name string, c Counts) {
			table.Row(name, console.Count(c.Before), console.Count(c.After), console.Count(c.Merged), console.Count(c.MadeUp),
				console.Count(c.InDoubt), console.Count(c.Unreadable), console.Count(c.Changes))
		}
		for _, repo := range r.Repos {
			row(repo.Name, repo.Counts)
		}
		if len(r.Repos) > 1 {
			row("total", r.Total)
		}
		if err := table.Flush(); err != nil {
			return err
		}
		out.WriteString("\n")
	}
	if failure != nil {
		out.WriteString("The run stopped early. The table counts only the rows that it reached.\n")
	} else {
		p.summarise(&out, r)
	}
	_, err := out.WriteTo(p.w)
	return err
}

func (p *Printer) summarise(out io.Writer, r Report) {
	tracked := 0
	for _, repo := range r.Repos {
		if repo.Tracked {
			tracked++
		}
	}
	say := func(n int, text string) {
		if n > 0 {
			fmt.Fprintf(out, "%s: %s\n", text, console.Count(n))
		}
	}
	if r.Total.Imported == 0 {
		fmt.Fprintln(out, "There are no rows to convert.")
	} else if r.Total.Changes == 0 {
		fmt.Fprintln(out, "No present label or actor changes.")
	}
	say(r.Total.InDoubt, "Rows kept in doubt, for a backfill to settle")
	say(r.Total.Unreadable, "Rows not understood, and left alone")
	say(tracked, "Repositories newly tracked")
	say(r.Deliveries, "Delivery ids taken over")
	switch {
	case p.dryRun && r.Adopted:
		fmt.Fprintln(out, "This was a dry run, and nothing was changed. The real run first adopts label_events, which locks it.")
	case p.dryRun:
		fmt.Fprintln(out, "This was a dry run, and nothing was changed.")
	case r.Total.Imported > 0:
		fmt.Fprintln(out, "Removed and altered rows are in label_events_archive. `labeltrail dedup --undo` restores them, until\n"+
			"`labeltrail backfill` or `labeltrail serve` reads their repository and confirms its rows.")
	}
}

// Restored writes the result of an undo that ended with failure, which may be nil.
func (p *Printer) Restored(repos []Restored, failure error) error {
	p.clearProgress()
	switch {
	case failure != nil && len(repos) == 0:
		return nil
	case p.json:
		return console.JSON(p.w, struct {
			Repos    []Restored `json:"repos"`
			DryRun   bool       `json:"dry_run"`
			Finished bool       `json:"finished"`
		}{repos, p.dryRun, failure == nil})
	case len(repos) == 0:
		_, err := fmt.Fprintln(p.w, "There is no import to undo.")
		return err
	}
	table := console.NewTable(p.w, "REPOSITORY", "BEFORE", "AFTER", "RESTORED")
	for _, r := range repos {
		table.Row(r.Name, console.Count(r.Before), console.Count(r.After), console.Count(r.Rows))
	}
	if err := table.Flush(); err != nil || !p.dryRun {
		return err
	}
	_, err := fmt.Fprintln(p.w, "\nThis was a dry run, and nothing was changed.")
	return err
}
