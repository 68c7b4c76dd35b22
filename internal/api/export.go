package api

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"labeltrail/internal/export"
	"labeltrail/internal/httperr"
	"labeltrail/internal/query"
)

// stallTimeout ends an export whose client has stopped reading, since it holds a connection.
const stallTimeout = 30 * time.Second

// Exporting selects what is exported, and how.
type Exporting struct {
	ByAction
	Format string `query:"format" doc:"csv, the default, or jsonl."`
}

// FileFormat reads Format.
func (e Exporting) FileFormat() (export.Format, error) { return export.ParseFormat(e.Format) }

type exportQuestion interface {
	question
	FileFormat() (export.Format, error)
}

func (s *server) routeExport() {
	routeExport[struct {
		Everywhere
		Exporting
	}](s, get("export", "/api/v1/export", "Every repository's rows, streamed as CSV or JSON Lines"))
	routeExport[struct {
		RepoPath
		Exporting
	}](s, get("repo-export", repoRoute+"/export", "A repository's rows, streamed as CSV or JSON Lines"))
}

func routeExport[In exportQuestion](s *server, op huma.Operation) {
	text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	op.Responses = map[string]*huma.Response{"200": {
		Description: "The rows, oldest first. The connection is broken if they cannot all be sent.",
		Content:     map[string]*huma.MediaType{"text/csv": text, export.JSONL.ContentType(): text},
	}}
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		format, err := (*in).FileFormat()
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		scope, f, err := s.resolve(ctx, *in, "")
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(c huma.Context) {
			_, w := humago.Unwrap(c)
			s.export(ctx, w, scope, f, format)
		}}, nil
	})
}

func (s *server) export(ctx context.Context, w http.ResponseWriter, scope query.Scope, f query.Filter, format export.Format) {
	name := strings.ReplaceAll(cmp.Or(scope.Repo.FullName, "all"), "/", "-") + "-label-events." + string(format)
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	body := &stallWriter{w: w}
	file := export.NewWriter(body, format)
	err := s.Answers.Export(ctx, scope, f, file.Write)
	if err == nil {
		err = file.Close()
	}
	switch {
	case err == nil:
	case body.begun:
		s.Log.Warn("an export was cut short", "error", err)
		panic(http.ErrAbortHandler) // a clean end would pass for the whole file
	default:
		p := s.problem(ctx, err)
		w.Header().Del("Content-Disposition")
		httperr.Write(w, p.StatusCode, p.Message)
	}
}

// stallWriter gives each write stallTimeout.
type stallWriter struct {
	w     http.ResponseWriter
	begun bool
}

func (s *stallWriter) Write(p []byte) (int, error) {
	s.begun = true
	if err := http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return s.w.Write(p)
}
