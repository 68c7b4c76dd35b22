package api

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/httperr"
)

// deliveryReply is what package live answers.
type deliveryReply struct {
	Accepted bool   `json:"accepted"`
	Reason   string `json:"reason,omitempty"`
}

func (s *server) describeJSON(t reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/json": {Schema: s.api.OpenAPI().Components.Schemas.Schema(t, true, "")}}
}

func (s *server) describeError() *huma.Response {
	return &huma.Response{Description: "Error", Content: s.describeJSON(reflect.TypeFor[httperr.Problem]())}
}

// describeOthers adds to the OpenAPI document the routes that are served without huma. It comes last.
func (s *server) describeOthers() {
	doc := s.api.OpenAPI()
	refused := s.describeError()
	accepted := s.describeJSON(reflect.TypeFor[deliveryReply]())
	text := map[string]*huma.MediaType{"text/plain": {Schema: &huma.Schema{Type: huma.TypeString}}}
	doc.AddOperation(&huma.Operation{
		OperationID: "metrics", Method: http.MethodGet, Path: "/metrics", Summary: "Metrics, in Prometheus's text format",
		Responses: map[string]*huma.Response{"200": {Description: "OK", Content: text}, "default": refused},
	})
	for name, sender := range map[string]string{"github": "GitHub", "github-app": "a GitHub App", "gitlab": "GitLab"} {
		doc.AddOperation(&huma.Operation{
			OperationID: "webhook-" + name, Method: http.MethodPost, Path: "/webhooks/" + name, Summary: "Take a delivery from " + sender,
			Security: []map[string][]string{{}},
			Responses: map[string]*huma.Response{
				"202":     {Description: `Stored: {"accepted":true}, or false for a repeat.`, Content: accepted},
				"401":     {Description: "The signature or token is wrong.", Content: refused.Content},
				"default": refused,
			},
		})
	}
	describeQuotedNumbers(doc.Components.Schemas)
}

// describeQuotedNumbers corrects the fields tagged ",string", which huma takes for numbers.
func describeQuotedNumbers(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		for _, field := range reflect.VisibleFields(schemas.TypeFromRef("#/components/schemas/" + name)) {
			if name, quoted := strings.CutSuffix(field.Tag.Get("json"), ",string"); quoted {
				schema.Properties[name].Type, schema.Properties[name].Format = huma.TypeString, ""
			}
		}
	}
}
