package api

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// param is a parameter in a URL's query.
type param struct{ name, kind, help string }

func (p param) describe() *huma.Param {
	return &huma.Param{Name: p.name, In: "query", Description: p.help, Schema: &huma.Schema{Type: p.kind}}
}

func (p param) readBool(params url.Values, fallback bool) (bool, error) {
	text := params.Get(p.name)
	value, err := strconv.ParseBool(cmp.Or(text, strconv.FormatBool(fallback)))
	if err != nil {
		return false, timeline.Errorf(timeline.ErrInvalid, "%s is %.40q: write true or false", p.name, text)
	}
	return value, nil
}

// numberParam is a parameter that is a whole number.
type numberParam struct {
	name, help            string
	least, most, fallback int
}

func (p numberParam) describe() *huma.Param {
	d := param{p.name, huma.TypeInteger, p.help}.describe()
	d.Schema.Minimum, d.Schema.Maximum, d.Schema.Default = new(float64(p.least)), new(float64(p.most)), p.fallback
	return d
}

func (p numberParam) read(params url.Values) (int, error) {
	text := params.Get(p.name)
	if text == "" {
		return p.fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < p.least || n > p.most {
		return 0, timeline.Errorf(timeline.ErrInvalid, "%s is %.40q: write a number from %d to %d", p.name, text, p.least, p.most)
	}
	return n, nil
}

var (
	cursorParam = param{"cursor", huma.TypeString, "A cursor that another page gave."}
	limitParam  = numberParam{name: "limit", least: 1, most: 1000, fallback: 50}
	countsParam = param{"counts", huma.TypeBoolean, "Whether to count over all pages, which takes a pass over them."}
	formatParam = param{"format", huma.TypeString, "csv or jsonl gives the whole list as a file, and takes no cursor or limit."}
	bomParam    = param{"bom", huma.TypeBoolean, "CSV for a spreadsheet: with the mark by which Excel knows UTF-8, and with plain times in tz."}
	forceParam  = param{"force", huma.TypeBoolean, "Send the file despite a warning, which otherwise gets 409."}
)

// describeFilters gives the filters that have some names as parameters.
func describeFilters(names []string) (params []*huma.Param) {
	for _, p := range new(query.TypedFilter).Params(names) {
		d := param{p.Name, huma.TypeString, strings.ReplaceAll(p.Help, "`", "")}.describe()
		if p.Switch {
			d.Schema.Type = huma.TypeBoolean
		} else if p.Many != nil {
			d.Schema, d.Explode = &huma.Schema{Type: huma.TypeArray, Items: d.Schema}, new(true)
		}
		params = append(params, d)
	}
	return params
}
