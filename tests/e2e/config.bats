#!/usr/bin/env bats
# bats file_tags=sanitize

load common

chosen_store() {
    env -u PROFCTL_STORE profctl status --json | jq -r .store
}

@test "a byte-order mark, CRLF, stray spaces, quotes and other letter case are accepted" {
    printf '\xef\xbb\xbf [ Defaults ] \r\n\tMin-Runs=2 ; twice\r\n   STORE  =  "%s"  \r\n' "$PWD/a b" >"$PROFCTL_CONFIG"
    equal "$(chosen_store)" "$PWD/a b"
}

@test "a value may be longer than inih's lines" {
    local long
    long=$PWD/$(printf 'folder %s/' {1..60})end
    echo "store = $long" >"$PROFCTL_CONFIG"
    equal "$(chosen_store)" "$long"
}

@test "a mistake is reported with its file and line" {
    local line cause
    while IFS='|' read -r line cause; do
        printf '# comment\n[package x]\n%s\n' "$line" >"$PROFCTL_CONFIG"
        run -1 profctl status
        contains "$output" "$PROFCTL_CONFIG:3: $cause"
    done <<'END'
min_rums = 1|unknown key 'min_rums'
min_runs = -1|min_runs must be a whole number
min_match = 70|min_match must be a share
counters = fast|counters must be auto, atomic or single
store = /x|store cannot be set for one package
[packages x]|unknown section
[package y|a section's name must end
min_runs|expected KEY = VALUE
END
    printf 's\0t\0' >"$PROFCTL_CONFIG"
    run -1 profctl status
    contains "$output" UTF-16
}

@test "--store goes before PROFCTL_STORE, which goes before the configuration" {
    echo "store = $PWD/configured" >"$PROFCTL_CONFIG"
    equal "$(chosen_store)" "$PWD/configured"
    equal "$(profctl status --json | jq -r .store)" "$PROFCTL_STORE"
    equal "$(profctl status --json --store given | jq -r .store)" "$PWD/given"
}

@test "the user's own file is read unless PROFCTL_CONFIG names another" {
    mkdir "$HOME/.config"
    echo "store = $PWD/mine" >"$HOME/.config/profctl.conf"
    equal "$(unset PROFCTL_CONFIG && chosen_store)" "$PWD/mine"
    echo "store = $PWD/named" >"$PROFCTL_CONFIG"
    equal "$(chosen_store)" "$PWD/named"
}

@test "the commented file and the manual have every setting, and the file's values are valid" {
    local name names
    names=$(sed -nE 's/^ *SETTING\(([a-z_]+), parse.*/\1/p' "$PROJECT/libprof/config/values.c")
    contains "$names" min_runs
    for name in $names; do
        grep -qE "^#$name =" "$PROJECT/conf/profctl.conf"
        grep -qF "*$name*" "$PROJECT/docs/man/profctl.conf.5.scd"
    done
    sed -E 's/^#([^ ]|    )/\1/' "$PROJECT/conf/profctl.conf" >"$PROFCTL_CONFIG"
    profctl status
}
