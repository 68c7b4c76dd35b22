#!/bin/sh
# Installs what the tests need, and runs go test with the given arguments, under the
# race detector if it can. gotestsum prints a line as each test ends.
#
#   GOTESTSUM_FORMAT            standard-verbose shows the logs of passing tests too
#   LABELTRAIL_REQUIRE_BROWSER  if set, a missing browser or PgBouncer is a failure and not a skip
set -eu
install=$(dirname "$0")/install.sh

"$install" postgresql valkey

# conda-forge has neither PgBouncer nor Chromium, so without root they may be out of reach.
skipped=
trap 'printf "%b" "$skipped" >&2' EXIT
unset LABELTRAIL_NO_PGBOUNCER LABELTRAIL_NO_BROWSER
if ! "$install" pgbouncer; then
	[ -z "${LABELTRAIL_REQUIRE_BROWSER:-}" ] || exit 1
	export LABELTRAIL_NO_PGBOUNCER=1
	skipped='\nlabeltrail: *** THE POOLER TESTS WERE SKIPPED: install PgBouncer to run them ***\n'
fi
if ! "$install" chromium; then
	# One that was named and is not there is a mistake to mend.
	[ -z "${LABELTRAIL_REQUIRE_BROWSER:-}${LABELTRAIL_CHROMIUM:-}" ] || exit 1
	export LABELTRAIL_NO_BROWSER=1
	skipped="$skipped\nlabeltrail: *** THE BROWSER TESTS WERE SKIPPED: install Chromium or Chrome to run them ***\n"
fi

compiler=$(go env CC)
if [ "$(go env CGO_ENABLED)" = 1 ] && command -v "${compiler%% *}" >/dev/null 2>&1; then
	set -- -race "$@"
else
	echo "labeltrail: the race detector needs cgo and a C compiler; testing without it" >&2
	export CGO_ENABLED=0
fi

# The go command's cache does not notice a change in the built program or in
# the servers, so every test really runs.
echo "go test -count=1 -timeout 40m $*" >&2
go tool gotestsum --format "${GOTESTSUM_FORMAT:-testname}" -- -count=1 -timeout 40m "$@"
