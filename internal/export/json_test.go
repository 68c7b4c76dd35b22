package export

import (
	"strings"
	"testing"

	"labeltrail/internal/console"
)

func TestStreamedJSONIsTheSameAsWhole(t *testing.T) {
	type item struct{ Names []string }
	type list struct {
		Note  string `json:"note"`
		Items []item `json:"items"`
		Total int    `json:"total"`
	}
	type answer struct{ First, Second list }
	trap := `"items": null <&>`
	for _, batches := range [][][]item{{{}}, {{{[]string{trap}}}}, {{{}, {[]string{"a", "b"}}}, {}, {{}}}} {
		var got, want strings.Builder
		w, a, all := NewJSONWriter[item](&got), answer{list{Items: []item{{}}}, list{Note: trap}}, []item{}
		for _, batch := range batches {
			if err := w.Write(a, batch); err != nil {
				t.Fatal(err)
			}
			all = append(all, batch...)
			a.Second.Total = len(all)
		}
		closeErr := w.Close(a)
		a.Second.Items = all
		if err := console.JSON(&want, a); err != nil || closeErr != nil || got.String() != want.String() {
			t.Errorf("%v %v\n got: %s\nwant: %s", err, closeErr, &got, &want)
		}
	}
}
