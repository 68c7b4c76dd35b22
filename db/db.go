// Package db embeds the schema.
package db

import (
	"embed"
	"regexp"
	"strings"
)

// Migrations holds the goose migrations. A released one is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

//go:embed views/*.sql
var views embed.FS

// ViewsVersion orders the releases' views, so that an older replica leaves newer ones alone.
// Raise it in any release that changes them.
const ViewsVersion = 2

// Views returns the script that makes or replaces the views and functions: db/views, in name order.
func Views() string {
	var script strings.Builder
	files, _ := views.ReadDir("views") // they are compiled in
	for _, file := range files {
		text, _ := views.ReadFile("views/" + file.Name())
		script.Write(text)
	}
	return script.String()
}

// ViewNames returns the names of the views that Views makes.
func ViewNames() (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^CREATE OR REPLACE VIEW (\w+)`).FindAllStringSubmatch(Views(), -1) {
		names = append(names, match[1])
	}
	return names
}
