package console

import "strings"

// ShellWord quotes text for a command that a person may paste into a shell.
func ShellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
