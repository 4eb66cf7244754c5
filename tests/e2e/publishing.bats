#!/usr/bin/env bats
# publish and fetch, through a web server of the test's own on loopback.
# shellcheck disable=SC2030,SC2031 # helpers read the `output` of the test that calls them
# bats file_tags=sanitize

load common
load compilers
load sharing

setup_file() {
    need gpg gpgv
    export GNUPGHOME=$BATS_FILE_TMPDIR/keys
    mkdir -m 700 "$GNUPGHOME"
    for key in publisher stranger; do
        gpg -q --batch --passphrase '' --quick-generate-key $key ed25519 sign never
        gpg --export $key >"$BATS_FILE_TMPDIR/$key.gpg"
    done
}

teardown_file() {
    gpgconf --kill gpg-agent
}

stop_server() {
    [ -n "${server:-}" ] || return 0
    kill "$server"
    wait "$server" || true
    server=
}

teardown() {
    stop_server
}

# serve [KEY]: serves ./site, and makes it the repository.
serve() {
    local port='' socket
    need busybox curl
    mkdir -p site
    # busybox takes no port 0, so ports are tried until one can be bound.
    until [ -n "$port" ]; do
        port=$((20000 + RANDOM % 10000))
        busybox httpd -f -p "127.0.0.1:$port" -h site 3>&- &
        server=$!
        until socket=$(awk -v at="0100007F:$(printf %04X $port)" '$2 == at && $4 == "0A" { print $10 }' /proc/net/tcp) &&
            [ -n "$(find "/proc/$server/fd" -lname "socket:\[$socket\]")" ]; do
            kill -0 $server || { port='' && break; }
            sleep 0.01
        done
    done
    export no_proxy=127.0.0.1
    echo "repository = http://127.0.0.1:$port/" >"$PROFCTL_CONFIG"
    [ -z "${1:-}" ] || echo "keyring = $BATS_FILE_TMPDIR/$1.gpg" >>"$PROFCTL_CONFIG"
}

publish_sample() {
    profctl publish site "$FIXTURES/bundle/version-1.bundle" "$@"
}

@test "three stores contribute, and a fourth that never instrumented fetches and optimises" {
    instrument_calc
    clone_store a b c
    contribute a 100
    contribute b 2000
    contribute c 30000
    profctl merge -o merged.bundle a.bundle b.bundle c.bundle
    (umask 077 && profctl publish site merged.bundle --sign publisher)
    equal "$(cd site && stat -c '%a %n' ./*)" "$(printf '644 ./%s\n' app.bundle index index.sig)"
    serve publisher
    equal "$(on fourth profctl fetch app)" "app: fetched"
    equal "$(on fourth profctl fetch app)" "app: up to date"
    stop_server
    equal "$(on fourth rounds) $(on fourth status_field state)" "32100 ready"
    on fourth profctl optimize --clean 'make -s clean' -- make -s
    equal "$(on fourth status_field matched)" 1
    run -3 on fourth profctl export app -o passed-on.bundle
}

@test "one's own published runs never count twice, and others' add to one's own" {
    instrument_calc
    clone_store other
    ./calc 100
    profctl publish site app
    profctl export app --public -o public.bundle
    cmp site/app.bundle public.bundle
    serve
    profctl fetch app
    equal "$(rounds)" 100
    ./calc 20
    equal "$(rounds)" 120
    contribute other 3
    on other profctl fetch app
    equal "$(on other rounds)" 103
    profctl import other.bundle
    profctl publish site app
    on other profctl fetch app
    equal "$(on other rounds)" 123
}

@test "publishing keeps the other packages, and any name becomes one plain file" {
    odd='dev-lang/../a b+c:5.4'
    publish_sample
    profctl import -p "$odd" site/app.bundle
    profctl publish site "$odd"
    cp site/index index-before
    run -3 profctl publish site "$odd" unknown
    run -1 publish_sample --sign nobody-has-this-key
    cmp site/index index-before
    equal "$(find site -mindepth 1 | wc -l)" 3
    serve
    run -3 on user profctl fetch app unknown "$odd"
    contains "$output" "has no bundle of 'unknown'"
    equal "$(on user rounds) $(on user rounds "$odd")" "1000 1000"
}

# refused CAUSE
refused() {
    run -1 profctl fetch app
    contains "$output" "$1"
    run -3 profctl show app
}

@test "an index with no signature, a stranger's or an outdated one is refused" {
    serve publisher
    publish_sample
    refused "no signature"
    publish_sample --sign stranger
    refused "bad signature"
    publish_sample --sign publisher
    sed -i '1a note' site/index
    refused "bad signature"
    publish_sample --sign publisher
    profctl fetch app
}

# sign_in_2020 KEY KEY_LIFETIME SIGNATURE_LIFETIME: makes the key, and signs the index with a subkey.
sign_in_2020() {
    local past=(gpg -q --batch --yes --passphrase '' --faked-system-time '20200101T000000!')
    "${past[@]}" --quick-generate-key "$1" ed25519 cert "$2"
    fingerprint=$(gpg --with-colons -K "=$1" | awk -F: '$1 == "fpr" { print $10; exit }')
    "${past[@]}" --quick-add-key "$fingerprint" ed25519 sign never
    "${past[@]}" --local-user "$fingerprint" --default-sig-expire "$3" --detach-sign site/index
    gpg --export "$fingerprint" >keys.gpg
}

@test "a revoked key, an expired key and an expired signature are refused" {
    publish_sample
    printf 'repository = %s/site\nkeyring = keys.gpg\n' "$PWD" >"$PROFCTL_CONFIG"
    sign_in_2020 short-lived 1d 0
    refused "its key has expired"
    sign_in_2020 cautious never 1d
    refused "it has expired"
    sign_in_2020 careless never 0
    on earlier profctl fetch app
    sed 's/^:-----/-----/' "$GNUPGHOME/openpgp-revocs.d/$fingerprint.rev" | gpg -q --batch --import
    gpg --export "$fingerprint" >keys.gpg
    refused "its key has been revoked"
}

@test "a damaged, oversized or missing bundle and an unreachable server are refused" {
    refused "no repository is configured"
    publish_sample
    serve
    flip_byte site/app.bundle 100
    refused "app.bundle: damaged"
    truncate -s 8G site/app.bundle
    refused "app.bundle: "
    rm site/app.bundle
    refused 404
    sed -i '$d' site/index
    refused "index is truncated"
    stop_server
    refused "/index: "
    equal "$(ls -A "$TMPDIR")" ""
}

@test "a folder serves as a repository, and the first version of the index still opens" {
    for prefix in "" file://; do
        rm -rf "$PROFCTL_STORE"
        echo "repository = $prefix$FIXTURES/bundle/repository" >"$PROFCTL_CONFIG"
        profctl fetch app
        equal "$(rounds)" 1000
    done
}
