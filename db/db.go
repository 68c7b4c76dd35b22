// Package db embeds the schema.
package db

import "embed"

// Migrations holds the goose migrations. A released one is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Views holds one view or function a file, applied in name order whenever any changes.
//
//go:embed views/*.sql
var Views embed.FS
