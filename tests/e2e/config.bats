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

# Prints those of the packages that a hook would leave alone.
skipped() {
    local name
    for name; do
        rm -rf stage
        [ "$(profctl hook begin stage --manager portage -p "app-misc/$name" --mode instrument 2>/dev/null)" = instrument ] ||
            printf '%s ' "$name"
    done
}

@test "a list takes commas, any space, quotes and repeated lines" {
    local text
    for text in 'skip = foo, bar' 'skip=foo,bar,' 'skip = foo\tbar' 'skip = foo; bar' 'skip = "foo", "bar"' \
        'skip\xc2\xa0=\xc2\xa0foo\xc2\xa0bar\xc2\xa0# other' 'skip = foo\xe3\x80\x80b[a-c]r' \
        'skip = foo\nmin_runs = 2\nSkip = bar' 'skip = other\nskip =\nskip = foo\n[defaults]\nskip = bar' \
        'skip = foo other\n[package\xc2\xa0*/bar]\nskip = Yes\n[package */other]\nskip = OFF'; do
        printf '%b\n' "$text" >"$PROFCTL_CONFIG"
        equal "$text: $(skipped foo bar other valgrind)" "$text: foo bar valgrind "
    done
}

@test "a list whose items could match nothing is an error" {
    local text
    for text in '["foo", "bar"]' 'lib{foo,bar}' 'foo\xa0bar'; do
        printf 'skip = %b\n' "$text" >"$PROFCTL_CONFIG"
        run -1 profctl status
        contains "$output" "$PROFCTL_CONFIG:1: skip must be yes, no, or a list"
    done
}

@test "every line of runs_from counts" {
    echo 'int main(void) { return 0; }' >main.c
    profctl instrument -p app -- "${TEST_COMPILER:-gcc}" main.c -o app
    ./app
    printf 'runs_from = 54321\n' >"$PROFCTL_CONFIG"
    equal "$(profctl status --json | jq '.packages[0].runs')" 0
    printf 'runs_from = 54321\xc2\xa0%s\nruns_from = 54322\n' "$UID" >"$PROFCTL_CONFIG"
    equal "$(profctl status --json | jq '.packages[0].runs')" 1
}
