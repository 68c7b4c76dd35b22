#!/bin/sh
# Runs go test with the given arguments, under the race detector if it can.
set -eu

compiler=$(go env CC)
if [ "$(go env CGO_ENABLED)" = 1 ] && command -v "${compiler%% *}" >/dev/null 2>&1; then
	set -- -race "$@"
else
	echo "labeltrail: the race detector needs cgo and a C compiler; testing without it" >&2
	export CGO_ENABLED=0
fi

# The go command's cache does not notice a change in the built program or in
# the servers, so every test really runs.
set -x
exec go test -count=1 -timeout 40m "$@"
