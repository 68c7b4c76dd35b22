#!/bin/sh
# Runs each fuzz target of the packages in turn, since go test takes only one at a time.
#
#   scripts/fuzz.sh 30s ./...
set -eu

time=$1
shift
dirs=$(go list -f '{{.Dir}}' "$@")
ran=0 failed=
while IFS= read -r dir; do
	targets=$(cat "$dir"/*_test.go 2>/dev/null | sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p')
	for target in $targets; do
		echo "labeltrail: fuzzing $target in ${dir#"$PWD"/}" >&2
		# Left alone, minimising one input can take all of a short run.
		go test -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 200x "$dir" </dev/null || failed="$failed $target"
		ran=$((ran + 1))
	done
done <<END
$dirs
END

if [ $ran = 0 ] || [ -n "$failed" ]; then
	echo "labeltrail: of $ran fuzz targets in $*, these failed:${failed:- there are none to run}" >&2
	exit 1
fi
echo "labeltrail: $ran fuzz targets passed" >&2
