package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/layout"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// output is how an answer is to be printed.
type output struct {
	format export.Format
	bom    bool
}

// The formats that commands take, the default first.
var (
	anyFormat     = []export.Format{export.Table, export.JSON, export.CSV, export.JSONL}
	reportFormats = append(slices.Clip(anyFormat), export.Markdown)
	fileFormats   = []export.Format{export.CSV, export.JSONL}
)

// outputFlags adds the flags that choose among formats, and returns what reads them.
func outputFlags(cmd *cobra.Command, formats []export.Format) func() (output, error) {
	var o output
	name, json := "", false
	cmd.Flags().StringVar(&name, "format", "", fmt.Sprintf("one of %s (default %s)", formats, formats[0]))
	cmd.Flags().BoolVar(&json, "json", false, "the same as --format "+string(formats[1]))
	cmd.Flags().BoolVar(&o.bom, "bom", false, "write CSV for a spreadsheet: with the mark by which Excel knows UTF-8, and with plain times in --tz")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return func() (_ output, err error) {
		if json {
			name = string(formats[1])
		} else if o.bom && name == "" {
			name = string(export.CSV)
		}
		if o.format, err = export.ParseFormat(name, formats...); err == nil && o.bom && o.format != export.CSV {
			err = timeline.Errorf(timeline.ErrInvalid, "--bom is for CSV: leave it out, or write --format csv")
		}
		return o, err
	}
}

// table is how a list is drawn for a person.
type table[A, T any] struct {
	columns       layout.Columns[T]
	before, after func(A) // either may be nil
}

// printList prints a list as it arrives, holding only a batch of it.
func printList[A query.Answer, T any](ctx context.Context, q question, stream query.Stream[A, T], t table[A, T]) (err error) {
	var write query.Emit[A, T]
	var last A
	document := export.NewJSONWriter[T](os.Stdout)
	markdown := layout.NewMarkdown(q.filter, t.columns)
	switch q.format {
	case export.Table:
		write = t.writer()
	case export.Markdown:
		if err := markdown.LinkTargets(ctx, q.answers, q.hosts, q.scope); err != nil {
			return err
		}
		write = func(answer A, items []T) error { return markdown.Add(answer.Noted(), items) }
	case export.JSON:
		write = func(answer A, items []T) error { return document.Write(answer, items) }
	default:
		file, err := export.NewWriter[T](dataOut(), q.format, q.bom, q.filter.Zone())
		if err != nil {
			return err
		}
		write = func(_ A, items []T) error { return file.Write(items) }
	}
	err = stream(ctx, q.scope, q.filter, func(answer A, items []T) error {
		last = answer
		q.note(answer)
		return write(answer, items)
	})
	switch {
	case err != nil:
		return err
	case q.format == export.JSON:
		return document.Close(last)
	case q.format == export.Markdown:
		return markdown.Write(os.Stdout)
	case t.after != nil:
		t.after(last)
	}
	return nil
}

// writer lines up each batch by itself.
func (t table[A, T]) writer() query.Emit[A, T] {
	var out *console.Table
	buffer := bufio.NewWriter(os.Stdout) // a table writes cell by cell
	return func(answer A, items []T) error {
		if out == nil {
			if t.before != nil {
				t.before(answer)
			}
			if t.columns.Caption != "" {
				fmt.Println(t.columns.Caption)
			}
			out = console.NewTable(buffer, t.columns.Headings...)
		}
		for _, item := range items {
			out.Row(t.columns.Row(item)...)
		}
		return cmp.Or(out.Flush(), buffer.Flush())
	}
}

// printSummary prints an answer that comes whole.
func printSummary[A query.Summary[T], T any](ctx context.Context, q question, get func(context.Context, query.Scope, query.Filter) (A, error), t table[A, T]) error {
	if q.format != export.JSON {
		return printList(ctx, q, query.StreamOf(get), t)
	}
	answer, err := get(ctx, q.scope, q.filter)
	if err != nil {
		return err
	}
	q.note(answer)
	return console.JSON(os.Stdout, answer)
}

// dataOut is stdout for lines of data: exact in a file or pipe, and harmless on a terminal.
func dataOut() io.Writer {
	if console.IsTerminal(os.Stdout) {
		return console.NewLines(os.Stdout)
	}
	return os.Stdout
}
