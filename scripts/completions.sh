#!/bin/sh
# Writes the completions that a binary makes where each shell looks under a share folder.
#
#   scripts/completions.sh bin/labeltrail /usr/local/share
set -eu

binary=$1 share=$2
write() {
	mkdir -p "$share/$(dirname "$2")"
	"$binary" completion "$1" >"$share/$2"
}
write bash bash-completion/completions/labeltrail
write zsh zsh/site-functions/_labeltrail
write fish fish/vendor_completions.d/labeltrail.fish
