#!/bin/sh
# Installs whichever of the named tools are missing, and says what it does.
#
#   scripts/install.sh postgresql valkey pgbouncer chromium golangci-lint
#   scripts/install.sh --path golangci-lint    print where a tool is
#
# It uses the system's package manager if it may, and else conda-forge.
#
#   LABELTRAIL_INSTALL_FROM  "system" or "conda" to allow only one, "none" for neither
#   LABELTRAIL_TOOLS_DIR     where conda-forge's packages go
#   LABELTRAIL_PG_BIN        the one folder to take PostgreSQL from
#   LABELTRAIL_PG_SEARCH     replaces the system's PostgreSQL folders (patterns, colon-separated)
#   LABELTRAIL_CHROMIUM      the browser to use
set -eu

# Keep both in step with internal/localpg/binaries.go.
if [ "$(id -u)" = 0 ]; then
	tools=${LABELTRAIL_TOOLS_DIR:-/opt/labeltrail-tools}
else
	tools=${LABELTRAIL_TOOLS_DIR:-$HOME/.local/share/labeltrail-tools}
fi
pg_search=${LABELTRAIL_PG_SEARCH-/usr/lib/postgresql/*/bin:/usr/pgsql-*/bin:/usr/libexec/postgresql*:/usr/local/pgsql/bin:/opt/homebrew/opt/postgresql*/bin:/usr/local/opt/postgresql*/bin:/home/linuxbrew/.linuxbrew/opt/postgresql*/bin}
from=${LABELTRAIL_INSTALL_FROM:-any}

say() { printf 'labeltrail: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

run() {
	say "running: $*"
	"$@" >&2
}

# first prints the first of its arguments that is a program.
first() {
	for program; do
		case $program in
		*/*) [ -x "$program" ] && printf '%s\n' "$program" && return ;;
		*) command -v "$program" && return ;;
		esac
	done
	return 1
}

locate_postgresql() (
	IFS=:
	if [ -n "${LABELTRAIL_PG_BIN:-}" ]; then
		set -- "$LABELTRAIL_PG_BIN"
	else
		# shellcheck disable=SC2086 # split on colons, and expand the patterns
		set -- $PATH $pg_search "$tools/postgresql/bin"
	fi
	for dir; do
		[ -x "$dir/initdb" ] || continue
		major=$("$dir/postgres" --version 2>/dev/null | sed -n 's/.*(PostgreSQL) \([0-9]*\).*/\1/p')
		[ "${major:-0}" -ge 15 ] && printf '%s\n' "$dir" && return
	done
	return 1
)

# Some builds report no version, so v2 is known by a command that v1 lacks.
locate_linter() {
	for linter in golangci-lint "$tools/golangci-lint/bin/golangci-lint"; do
		"$linter" --help 2>/dev/null | grep -q '^ *formatters ' && first "$linter" && return
	done
	return 1
}

locate() {
	case $1 in
	postgresql) locate_postgresql ;;
	valkey) first valkey-server "$tools/valkey/bin/valkey-server" redis-server ;;
	pgbouncer) first pgbouncer /usr/sbin/pgbouncer ;;
	chromium)
		if [ -n "${LABELTRAIL_CHROMIUM:-}" ]; then
			first "$LABELTRAIL_CHROMIUM"
		else
			first chromium chromium-browser google-chrome google-chrome-stable \
				"/Applications/Chromium.app/Contents/MacOS/Chromium" \
				"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
		fi
		;;
	golangci-lint) locate_linter ;;
	*)
		say "unknown tool '$1'; choose from postgresql, valkey, pgbouncer, chromium and golangci-lint"
		exit 2
		;;
	esac
}

# packages prints the names that a source may know a tool by, best first.
packages() {
	case $1:$2 in
	dnf:postgresql) echo postgresql-server ;;
	brew:postgresql) echo postgresql@17 ;;
	conda:postgresql) echo 'postgresql>=15' ;;
	*:postgresql) echo postgresql ;;
	apt-get:valkey) echo valkey-server redis-server ;;
	conda:valkey) echo valkey-server ;;
	*:valkey) echo valkey redis ;;
	conda:pgbouncer | conda:chromium) ;;
	*:pgbouncer) echo pgbouncer ;;
	brew:chromium) echo google-chrome ;;
	apt-get:chromium) echo chromium chromium-browser ;;
	*:chromium) echo chromium ;;
	conda:golangci-lint) echo 'golangci-lint>=2,<3' ;;
	apt-get:golangci-lint) ;;
	*:golangci-lint) echo golangci-lint ;;
	esac
}

manager=
for candidate in apt-get dnf apk pacman brew; do
	if have $candidate; then
		manager=$candidate
		break
	fi
done
case $manager in
apt-get) install='apt-get install -y -q --no-install-recommends' ;;
dnf) install='dnf install -y' ;;
apk) install='apk add' ;;
pacman) install='pacman -S --needed --noconfirm' ;;
brew) install='brew install' ;;
esac
sudo=sudo
if [ "$(id -u)" = 0 ] || [ "$manager" = brew ]; then sudo=; fi

may_use_manager() {
	[ -z "$sudo" ] && return
	have sudo || return 1
	sudo -n true 2>/dev/null && return
	[ -t 0 ] && say "sudo is needed to install with $manager" && sudo -v
}

# apt_offers also keeps us from installing a PostgreSQL that is too old to use.
apt_offers() {
	if [ -z "${apt_updated:-}" ]; then
		run $sudo apt-get update -q || true
		apt_updated=yes
	fi
	version=$(LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9][0-9]*\).*/\1/p')
	[ -n "$version" ] && { [ "$1" != postgresql ] || [ "$version" -ge 15 ]; }
}

from_system() {
	case $from in any | system) ;; *) return 1 ;; esac
	[ -n "$manager" ] && [ -n "$(packages "$manager" "$1")" ] && may_use_manager || return 1
	for package in $(packages "$manager" "$1"); do
		prefix=$sudo
		if [ "$manager" = apt-get ]; then
			apt_offers "$package" || continue
			prefix="$sudo env DEBIAN_FRONTEND=noninteractive"
		fi
		say "$1 is missing; installing the package $package with $manager"
		# shellcheck disable=SC2086 # both are lists of words
		run $prefix $install "$package" && locate "$1" >/dev/null && return
	done
	return 1
}

from_conda() {
	case $from in any | conda) ;; *) return 1 ;; esac
	package=$(packages conda "$1")
	[ -n "$package" ] && conda=$(first micromamba mamba conda) || return 1
	say "$1 is missing; installing it from conda-forge into $tools/$1"
	# An interrupted install leaves a prefix behind, which is then completed.
	verb=create
	[ -d "$tools/$1/conda-meta" ] && verb=install
	# The server's account must be able to read what root installs.
	(umask 022 && run "$conda" $verb -y -q -p "$tools/$1" --override-channels -c conda-forge "$package") &&
		locate "$1" >/dev/null
}

advise() {
	say "$1 is missing, and could not be installed."
	package=$(packages "$manager" "$1")
	if [ -n "$manager" ] && [ -n "$package" ]; then
		# The last name is the most widely packaged, Chromium's aside.
		case $1 in chromium) package=${package%% *} ;; *) package=${package##* } ;; esac
		say "  run: ${sudo:+sudo }$install $package"
	fi
	case $1 in
	chromium) say "  to use a Chromium or Chrome that you have, set LABELTRAIL_CHROMIUM to its path" ;;
	pgbouncer) ;;
	*) say "  with micromamba, mamba or conda on the PATH, this script needs no root" ;;
	esac
}

case $from in any | system | conda | none) ;; *)
	say "LABELTRAIL_INSTALL_FROM must be system, conda or none, not '$from'"
	exit 2
	;;
esac
if [ $# = 0 ]; then
	say "usage: $0 [--path] postgresql|valkey|pgbouncer|chromium|golangci-lint ..."
	exit 2
fi
if [ "$1" = --path ]; then
	locate "${2:-}"
	exit
fi

status=0
for tool; do
	locate "$tool" >/dev/null && continue
	if [ "$tool" = postgresql ] && [ -n "${LABELTRAIL_PG_BIN:-}" ]; then
		say "LABELTRAIL_PG_BIN ($LABELTRAIL_PG_BIN) has no initdb and postgres of version 15 or later; change or unset it"
		status=1
	elif [ "$tool" = chromium ] && [ -n "${LABELTRAIL_CHROMIUM:-}" ]; then
		say "LABELTRAIL_CHROMIUM ($LABELTRAIL_CHROMIUM) is not a program; change or unset it"
		status=1
	elif from_system "$tool" || from_conda "$tool"; then
		say "installed $tool: $(locate "$tool")"
	else
		advise "$tool"
		status=1
	fi
done
exit $status
