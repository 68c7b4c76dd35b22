package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// describeOthers adds to the OpenAPI document the routes that are served without huma.
func (s *server) describeOthers() {
	doc := s.api.OpenAPI()
	doc.AddOperation(&huma.Operation{
		OperationID: "metrics", Method: http.MethodGet, Path: "/metrics", Summary: "Metrics, in Prometheus's text format",
		Responses: map[string]*huma.Response{"200": {Description: "OK"}},
	})
	for name, sender := range map[string]string{"github": "GitHub", "github-app": "a GitHub App", "gitlab": "GitLab"} {
		doc.AddOperation(&huma.Operation{
			OperationID: "webhook-" + name, Method: http.MethodPost, Path: "/webhooks/" + name, Summary: "Take a delivery from " + sender,
			Security: []map[string][]string{{}},
			Responses: map[string]*huma.Response{
				"202": {Description: `Stored: {"accepted":true}, or false for a repeat.`},
				"401": {Description: "The signature or token is wrong."},
			},
		})
	}
}
