// Package db embeds the schema.
package db

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
)

// Migrations holds the goose migrations. A released one is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

//go:embed views/*.sql
var views embed.FS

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
func ViewNames() []string { return created("VIEW") }

// FunctionNames returns the names of the functions that Views makes.
func FunctionNames() []string { return created("FUNCTION") }

func created(kind string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^CREATE OR REPLACE `+kind+` (\w+)`).FindAllStringSubmatch(Views(), -1) {
		names = append(names, match[1])
	}
	return names
}

// Version is the number of the last migration. A release that changes the views adds one too.
var Version = func() int {
	files, _ := Migrations.ReadDir("migrations") // they are compiled in, and sorted
	number, _, _ := strings.Cut(files[len(files)-1].Name(), "_")
	version, _ := strconv.Atoi(number)
	return version
}()
