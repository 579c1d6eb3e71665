# shellcheck shell=bash
# Shared by the scripts here and in bench/. Source it from the repository's root.

PATH="$PATH:/usr/sbin"
for dir in /usr/lib/postgresql/*/bin; do
    PATH="$dir:$PATH"
done

# need PROGRAM:PACKAGE...  Installs the Debian packages of the programs that are missing.
need() {
    local pair missing=() as_root=()
    for pair in "$@"; do
        command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install these first (Debian's names): ${missing[*]}" >&2
        return 1
    fi
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    for dir in /usr/lib/postgresql/*/bin; do
        PATH="$dir:$PATH"
    done
}

# Puts first on the PATH a Python that has the packages which the tests use.
use_python() {
    local environment=${CARGO_TARGET_DIR:-$PWD/target}/python
    [ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
    local install=("$environment/bin/pip" install --quiet --disable-pip-version-check)
    "${install[@]}" -r crates/reknock/tests/interop/requirements.txt -r clients/python/requirements.txt
    export OLDER_PACKAGES=$environment/older
    "${install[@]}" --upgrade --no-deps --no-compile --target "$OLDER_PACKAGES" -r crates/reknock/tests/interop/requirements-older.txt
    PATH="$environment/bin:$PATH"
}

FIRST_RELEASE=4ab75aa

# Prints the folder with the first release's sources. It is outside this workspace, so that Cargo builds them as they were.
first_release_sources() {
    local sources=${XDG_CACHE_HOME:-$HOME/.cache}/reknock/$FIRST_RELEASE
    if [ ! -d "$sources" ]; then
        mkdir -p "$sources.partial"
        git archive "$FIRST_RELEASE" | tar -x -C "$sources.partial"
        mv "$sources.partial" "$sources"
    fi
    echo "$sources"
}

# Builds the program, unless REKNOCK_BIN names it already. The path holds in any folder.
use_program() {
    if [ -z "${REKNOCK_BIN:-}" ]; then
        cargo build --workspace --locked
        REKNOCK_BIN=${CARGO_TARGET_DIR:-target}/debug/reknock
    fi
    REKNOCK_BIN=$(realpath "$REKNOCK_BIN")
    export REKNOCK_BIN
}

# Builds the first release's program, unless REKNOCK_FIRST_RELEASE names it already.
use_first_release() {
    [ -z "${REKNOCK_FIRST_RELEASE:-}" ] || return 0
    local sources
    sources=$(first_release_sources)
    (cd "$sources" && cargo build --release --locked --workspace --target-dir target)
    export REKNOCK_FIRST_RELEASE=$sources/target/release/reknock
}

# PostgreSQL refuses to run as root.
as_postgres_user() {
    if [ "$(id -u)" = 0 ]; then
        (cd / && setpriv --reuid=65534 --regid=65534 --clear-groups "$@")
    else
        "$@"
    fi
}

stop_postgres() {
    as_postgres_user pg_ctl stop -s -D "$POSTGRES_DIR/data" -m immediate || true
    rm -rf "$POSTGRES_DIR"
}

# start_postgres [SETTING...]  Starts a scratch cluster, which ends with this script, and sets POSTGRES_URL.
start_postgres() {
    local port
    POSTGRES_DIR=$(mktemp -d)
    trap stop_postgres EXIT
    [ "$(id -u)" != 0 ] || chown 65534:65534 "$POSTGRES_DIR"
    as_postgres_user initdb -D "$POSTGRES_DIR/data" -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null
    printf '%s\n' "listen_addresses = '127.0.0.1'" "unix_socket_directories = ''" "max_connections = 400" "$@" \
        >>"$POSTGRES_DIR/data/postgresql.conf"
    for _ in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        if as_postgres_user pg_ctl start -s -w -D "$POSTGRES_DIR/data" -l "$POSTGRES_DIR/log" -o "-p $port"; then
            export POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres"
            return 0
        fi
    done
    cat "$POSTGRES_DIR/log" >&2
    return 1
}
