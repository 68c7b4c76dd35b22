package doctor

import (
	"fmt"
	"io"
	"strings"

	"labeltrail/internal/console"
	"labeltrail/internal/provider"
)

// Print writes the report for a person: each subject, its checks, and their fixes.
func (r Report) Print(w io.Writer) error {
	var b strings.Builder
	count, subject := map[provider.Status]int{}, ""
	for _, c := range r.Checks {
		if count[c.Status]++; c.Subject != subject {
			subject = c.Subject
			fmt.Fprintln(&b, console.Text(subject))
		}
		status := string(c.Status)
		if c.Failed() {
			status = strings.ToUpper(status)
		}
		const line = "  %-8s %-16s %s\n"
		fmt.Fprintf(&b, line, status, c.Name, console.Text(c.Detail))
		if c.Fix != "" {
			fmt.Fprintf(&b, line, "", "", "Fix: "+console.Text(c.Fix))
		}
	}
	fmt.Fprintf(&b, "\nChecks: %d broken, %d with a warning, %d ok, %d skipped.\n",
		count[provider.Broken], count[provider.Warning], count[provider.OK], count[provider.Skipped])
	_, err := io.WriteString(w, b.String())
	return err
}
