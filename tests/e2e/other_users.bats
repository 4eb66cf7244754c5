#!/usr/bin/env bats
# What users can put under runs/ of a shared store, and what root's commands make of it.
# shellcheck disable=SC2154 # go_public sets `public`
# bats file_tags=sanitize

load common
load compilers
load runtime

# Three calls by user 1001, whose file is then $theirs.
shared_store() {
    echo 'void work(void); int main(void) { work(); work(); work(); return 0; }' >three.c
    go_public
    build three
    as_user 1001 ./three
    theirs=$(run_files)
}

root_commands_pass() {
    local command
    for command in status 'show app' 'export app -o out.bundle' doctor gc; do
        # shellcheck disable=SC2086
        timeout 60 profctl $command
    done
    equal "$(calls)" "$1"
}

@test "links, pipes, folders and huge or forged files are named and skipped" {
    shared_store
    mkdir ../outside && cp "$theirs" ../outside/victim.prof && chmod -R a+rX ../outside
    # shellcheck disable=SC2016
    as_user 1002 sh -ec 'cd "$1/runs" && ln -s "$2" linked && mkfifo pipe && mkdir 1002 && cd 1002
        ln -s "$2/victim.prof" link.prof; ln -s /dev/zero zero.sealed; mkfifo pipe.prof; mkdir dir.prof
        truncate -s 100G huge.prof; truncate -s 900M holes.prof; echo junk >junk.prof; : >empty.prof
        head -c 300 "$2/victim.prof" >cut.prof' - "$PROFCTL_STORE" "$public/outside"
    run -1 profctl verify
    local name
    for name in link.prof zero.sealed pipe.prof dir.prof huge.prof holes.prof junk.prof empty.prof cut.prof; do
        contains "$output" "runs/1002/$name: "
    done
    root_commands_pass 3
    profctl optimize -p app -- cc -O2 -c three.c work.c
    profctl reset app
    equal "$(ls ../outside)" victim.prof
}

@test "runs_from goes by who owns a folder, not by its name" {
    shared_store
    as_user 1002 ./three
    as_user 1002 mv "$PROFCTL_STORE/runs/1002" "$PROFCTL_STORE/runs/0"
    equal "$(calls)" 6
    echo 'runs_from = root, 1001' >"$PROFCTL_CONFIG"
    equal "$(calls)" 3
    ./three
    equal "$(calls)" 6
    echo 'runs_from = @root' >"$PROFCTL_CONFIG"
    equal "$(calls)" 3
}

@test "a held lock delays nothing for long, and the runs still count once" {
    shared_store
    setpriv --reuid 1001 --regid 1001 --clear-groups flock -F "$theirs" sleep 600 3>&- &
    started+=($!)
    eventually sh -c "! flock -n '$theirs' true"
    rm three
    root_commands_pass 3
    build three
    kill "${started[0]}"
    root_commands_pass 3
    equal "$(run_files)" ""
}

@test "a copied file counts once, and one that contradicts the build not at all" {
    shared_store
    as_user 1001 cp "$theirs" "$theirs.copy.prof"
    equal "$(calls) $(runs)" "3 1"
    rm three && profctl gc
    equal "$(calls) $(run_files)" "3 "
    # The records of another build stand in for a file forged with other counters.
    build three
    ./three
    local unit
    unit=$(grep -l work.c "$PROFCTL_STORE"/packages/app/units/*)
    sed -i 's/done++;/if (done < 99) done++;/' work.c
    profctl instrument --store ../second -p app -- cc -O2 -c work.c
    cp ../second/packages/app/units/* "$unit"
    run -1 profctl verify
    contains "$output" "contradict the build's record"
    equal "$(calls)" 3
}

@test "a user sees their own runs, is told of the others, and can read no profile" {
    shared_store
    as_user 1002 ./three
    rm three
    profctl gc
    build three
    as_user 1001 ./three
    as_user 1002 ./three
    cp -R "$PROFCTL_BUILD/bin" .. && chmod -R a+rX ../bin
    run -0 as_user 1002 env PROFCTL_CONFIG=/dev/null ../bin/profctl status
    contains "$output" "runs of other users"
    contains "$output" " 1 run "
    run ! as_user 1002 cat "$PROFCTL_STORE/packages/app/profile"
    run ! as_user 1002 flock -n "$PROFCTL_STORE/packages/.lock" true
    run -1 as_user 1002 env PROFCTL_CONFIG=/dev/null ../bin/profctl reset app
    equal "$(calls)" 12
}
