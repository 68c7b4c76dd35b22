#!/bin/sh
# Makes the release archives. One commit and one Go version always give the same bytes.
#
#   scripts/dist.sh VERSION linux/amd64 darwin/arm64 ...
set -eu
export LC_ALL=C

fail() {
	printf 'labeltrail: %s\n' "$*" >&2
	exit 1
}

version=$1
shift
case $version in '' | *[!A-Za-z0-9._+-]*) fail "VERSION may have letters, digits and . _ + - only, unlike '$version'" ;; esac
[ $# -gt 0 ] || fail "PLATFORMS is empty: name at least one, such as linux/amd64"
for platform; do
	case $platform in linux/* | darwin/*) ;; *) fail "PLATFORMS takes linux/ARCH and darwin/ARCH, not '$platform'" ;; esac
done
tar=$(command -v gtar || echo tar)
"$tar" --version | grep -q 'GNU tar' || fail "GNU tar is needed; on macOS: brew install gnu-tar"
epoch=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || echo 0)}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist
for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=labeltrail-$version-$os-$arch
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -buildvcs=false \
		-ldflags "-s -w -X main.version=$version" -o "$stage/$name/labeltrail" ./cmd/labeltrail
	for file in LICENSE README.md docs deploy; do
		[ ! -e $file ] || cp -R $file "$stage/$name/"
	done
	scripts/completions.sh bin/labeltrail "$stage/$name/share"
	"$tar" -C "$stage" -cf "$stage/$name.tar" --format=ustar --sort=name --mtime="@$epoch" \
		--owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX,a-s "$name"
	gzip -n <"$stage/$name.tar" >"dist/$name.tar.gz"
	echo "dist/$name.tar.gz"
done

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum -- *.tar.gz >SHA256SUMS
else
	shasum -a 256 -- *.tar.gz >SHA256SUMS
fi
echo dist/SHA256SUMS
