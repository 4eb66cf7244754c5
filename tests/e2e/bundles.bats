#!/usr/bin/env bats
# export, import, merge, diff and optimize --bundle.
# bats file_tags=sanitize

load common
load compilers
load sharing

teardown() {
    [ -z "${public:-}" ] || rm -rf "$public"
}

# bats test_tags=families
@test "a bundle, public or not, optimises elsewhere with no store to write to" {
    instrument_calc
    ./calc 5000
    profctl export app -o ../whole.bundle
    profctl export app --public -o ../public.bundle
    profctl optimize -- make -s
    for kind in whole public; do
        mkdir "../$kind"
        cd "../$kind"
        fixture calc
        run -0 env PROFCTL_STORE=/dev/null/store profctl optimize --bundle "../$kind.bundle" -- make -s
        contains "$output" "100.0% of the profile applied"
        equal "$(./calc 777)" "$(../app/calc 777)"
    done
    equal "$(machine_code ../whole/calc)" "$(machine_code ../app/calc)"
    equal "$(ls -A "$TMPDIR")" ""
}

@test "tar lists a bundle, which names no user, host or folder and is the same every time" {
    fixture calc
    profctl instrument -- make -s S="$PWD" O="$PWD"
    ./calc
    profctl export app -o first.bundle
    (umask 077 && TZ=Asia/Tokyo profctl export app -o second.bundle)
    cmp first.bundle second.bundle
    equal "$(TZ=UTC tar -tvf first.bundle | awk '{ print $2, $4, $6 }')" \
        "$(printf '0/0 1970-01-01 %s\n' manifest profile)"
    contains "$(tar -xOf first.bundle manifest)" $'package\tapp\nruns\t1\n'
    on elsewhere ./calc
    on elsewhere profctl export app -o raw.bundle
    for bundle in first raw; do
        zcat <$bundle.bundle >unpacked
        run -1 grep -aF -e "$(basename "$BATS_RUN_TMPDIR")" -e "$(id -un)" -e "$(uname -n)" unpacked
    done
}

# The values that GCC would be given, one a line.
sampled_values() {
    rm -rf gcda
    on "$1" profctl export app --format gcda -o gcda 2>/dev/null
    gcov-dump-12 -l gcda/*.gcda | grep -A1 "COUNTERS $2" | tr ' ' '\n'
}

@test "--public drops sampled values from profiles and from run files, and keeps call targets" {
    instrument_calc
    clone_store whole public raw-public
    # The divisor in checksum is seven more than argc.
    # shellcheck disable=SC2046
    for machine in store elsewhere; do on $machine ./calc 500 $(seq 4312); done
    profctl export app -o whole.bundle
    profctl export app --public -o public.bundle
    on elsewhere profctl export app --public -o raw-public.bundle
    for kind in whole public raw-public; do
        on $kind profctl import $kind.bundle
        equal "$(on $kind rounds)" 500
        equal "$(sampled_values $kind topn | grep -cx 4321)" "$([ $kind = whole ] && echo 1 || echo 0)"
        sampled_values $kind indirect_call | grep -x 492
    done
}

@test "exports after 100 and 150 runs, and another machine's identical 150, add up to 300" {
    instrument_calc
    clone_store twin
    for _ in {1..100}; do ./calc 1; done
    profctl export app -o 100.bundle
    for _ in {1..50}; do ./calc 1; done
    profctl export app -o 150.bundle
    for _ in {1..150}; do on twin ./calc 1; done
    on twin profctl export app -o twin.bundle

    on forwards profctl import 100.bundle 150.bundle twin.bundle 150.bundle
    for bundle in twin 150 100; do on backwards profctl import $bundle.bundle; done
    profctl import 100.bundle 150.bundle twin.bundle
    for machine in forwards backwards store; do
        equal "$(on $machine rounds) $(on $machine status_field runs)" "300 300"
    done
    equal "$(find ../forwards -name '*.profile' | wc -l)" 2
    equal "$(on forwards status_field state)" ready
    profctl merge -o all.bundle 100.bundle twin.bundle 150.bundle twin.bundle
    equal "$(rounds all.bundle)" 300
}

@test "a store's runs keep their origin when they are folded" {
    instrument_calc
    ./calc 10
    profctl export app -o before.bundle
    profctl instrument --clean 'make -s clean' -- make -s
    ./calc 5
    profctl export app -o after.bundle
    on hub profctl import before.bundle after.bundle
    equal "$(on hub rounds)" 15
}

@test "bundles that partly overlap are refused, and one that covers them replaces them" {
    instrument_calc
    clone_store a b c
    contribute a 1
    contribute b 10
    contribute c 100
    profctl merge -o ab.bundle a.bundle b.bundle
    profctl merge -o bc.bundle b.bundle c.bundle
    on hub profctl import ab.bundle
    run -1 on hub profctl import bc.bundle
    contains "$output" "bc.bundle: it partly overlaps"
    equal "$(on hub rounds)" 11
    run -1 profctl merge -o both.bundle ab.bundle bc.bundle
    contains "$output" "partly overlaps"
    run -1 on a profctl import ab.bundle
    contains "$output" "this store's own runs"
    equal "$(on a rounds)" 1
    profctl merge -o abc.bundle ab.bundle c.bundle
    on hub profctl import abc.bundle bc.bundle a.bundle
    equal "$(on hub rounds)" 111
}

# bats test_tags=families
@test "a machine that only ran the binaries exports its runs, and they make the builder ready" {
    instrument_calc
    contribute field 10
    cp field.bundle earlier.bundle
    contribute field 20
    contribute desk 400
    run -1 on hub profctl import field.bundle
    contains "$output" "no record of the binary's build"
    profctl merge -o all.bundle earlier.bundle field.bundle desk.bundle
    equal "$(status_field state)" instrumented
    profctl import earlier.bundle
    equal "$(status_field state) $(status_field 'binaries[0].runs')" "ready 1"
    profctl import all.bundle field.bundle
    equal "$(rounds) $(status_field 'binaries[0].runs')" "430 3"
    profctl export app -o builder.bundle
    profctl merge -o again.bundle all.bundle builder.bundle
    equal "$(on hub rounds again.bundle)" 430
}

@test "a user who cannot manage a shared store exports the runs that are their own" {
    go_public
    instrument_calc
    mkdir -m 777 out
    cp "$(command -v profctl)" out
    cp "$PROFCTL_CONFIG" out/profctl.conf
    export PROFCTL_CONFIG=$PWD/out/profctl.conf
    ./calc 1000
    clone_store builder
    as_user 65534 ./calc 7
    as_user 65534 out/profctl export app -o out/own.bundle
    equal "$(rounds out/own.bundle)" 7
    run -0 profctl import out/own.bundle
    contains "$output" already
    on builder profctl import out/own.bundle
    equal "$(rounds) $(on builder rounds)" "1007 1007"
}

@test "three bundles merge to the same bytes in every order, and rebuild to the same binaries" {
    instrument_calc
    clone_store a b c
    contribute a 100
    contribute b 2001
    contribute c 30000
    for options in "" --normalize; do
        for order in "a b c" "a c b" "b a c" "b c a" "c a b" "c b a"; do
            read -r -a names <<<"$order"
            profctl merge $options -o merged.bundle "${names[@]/%/.bundle}"
            cksum <merged.bundle
        done | sort -u >sums
        equal "$(wc -l <sums)" 1
    done
    for debug in -g "-g -gsplit-dwarf"; do
        for copy in one two; do
            rm -rf "../$copy"
            mkdir "../$copy"
            cd "../$copy"
            fixture calc
            on "store-$copy" profctl optimize --bundle ../app/merged.bundle -- \
                make -s CFLAGS="-O2 $debug -ffile-prefix-map=$PWD=."
            equal "$(on "store-$copy" status_field matched $copy)" 1
        done
        diff -r ../one ../two
    done
    [ -s main.dwo ]
}

@test "weights multiply counts, and --normalize keeps a busy machine from drowning a quiet one" {
    instrument_calc
    clone_store busy quiet
    contribute busy 100000
    contribute quiet 100
    contribute field 100
    on hub profctl import --weight 2.5 quiet.bundle
    equal "$(on hub rounds)" 250
    on tiny profctl import --weight 1e-6 quiet.bundle
    [ "$(on tiny max_count divide)" -ge 1 ]
    for weight in 0 -1 nan inf heavy; do
        run -2 profctl import --weight $weight quiet.bundle
    done
    profctl merge -o plain.bundle busy.bundle quiet.bundle
    equal "$(max_count main plain.bundle)" 100100
    # The quiet machine's one run comes to stand for about 500, and the total stays.
    for other in quiet field; do
        profctl merge --normalize -o even.bundle busy.bundle $other.bundle
        profctl show even.bundle --json | jq -e '.sources[0].runs | . > 480 and . < 520'
        [ $(($(rounds even.bundle) / 1000)) -eq 99 ] || [ $(($(rounds even.bundle) / 1000)) -eq 100 ]
    done
}

@test "imported counts halve when the package is instrumented for a new version" {
    instrument_calc
    clone_store other
    contribute other 1000
    profctl import other.bundle
    echo 'int added(void) { return 1; }' >>text.c
    profctl instrument --clean 'make -s clean' -- make -s
    equal "$(rounds) $(status_field state)" "500 instrumented"
}

@test "good data survives a truncated bundle and an absurd one, and each is named" {
    instrument_calc
    clone_store good cut
    contribute good 10
    contribute cut 500
    truncate -s -40 cut.bundle
    cp "$FIXTURES/bundle/absurd.bundle" .
    run -1 profctl merge -o merged.bundle cut.bundle good.bundle absurd.bundle missing.bundle
    contains "$output" "cut.bundle: "
    contains "$output" "absurd.bundle: step has an absurd count"
    contains "$output" "missing.bundle: No such file"
    cmp merged.bundle good.bundle
    run -1 --separate-stderr profctl import --json cut.bundle absurd.bundle good.bundle
    equal "$(jq -c '[.imports[].file, (.rejects[] | split(":")[0])] | sort' <<<"$output")" \
        '["absurd.bundle","cut.bundle","good.bundle"]'
    equal "$(rounds)" 10
    run -1 profctl merge -o merged.bundle cut.bundle
    cmp merged.bundle good.bundle
    run -1 profctl optimize --bundle cut.bundle -- touch built
    [ ! -e built ]
}

@test "a bundle's entries cannot escape, link elsewhere or expand without bound" {
    tar -xf "$FIXTURES/bundle/version-1.bundle"
    runs=(runs/*)
    echo text >extra
    tar -czf control.bundle manifest profile "${runs[@]}"
    profctl merge -o out.bundle control.bundle
    tar -czPf escaping.bundle --transform 's,^extra,../escaped,' manifest profile "${runs[@]}" extra
    tar -czPf absolute.bundle --transform "s,^profile,$PWD/../escaped," manifest profile "${runs[@]}"
    tar -czf lacking.bundle manifest profile
    gzip <control.bundle >nested.bundle
    mv profile real
    ln -s real profile
    tar -czf linked.bundle manifest profile "${runs[@]}"
    rm profile
    truncate -s 8G profile
    tar -czSf huge.bundle manifest profile
    sed -i '1s/1$/2/' manifest
    tar -czf newer.bundle manifest
    for refusal in "escaping:does not list" "absolute:where this has" "lacking:lacks its entry" \
        "nested:more than once" "linked:where this has" "huge:limit" "newer:newer profctl"; do
        run -1 timeout 20 profctl import "${refusal%:*}.bundle"
        contains "$output" "${refusal#*:}"
    done
    [ ! -e ../escaped ]
    equal "$(ls "$PROFCTL_STORE/packages")" ""
}

@test "the first version of each format still opens" {
    equal "$(rounds "$FIXTURES/bundle/version-1.bundle")" 1000
    equal "$(rounds "$FIXTURES/bundle/version-1.profile")" 1000
    profctl merge -o same.bundle "$FIXTURES/bundle/version-1.bundle"
    cmp <(zcat <same.bundle) <(zcat <"$FIXTURES/bundle/version-1.bundle")
}

@test "diff gives the overlap, and names the functions that differ" {
    instrument_calc
    clone_store small large
    contribute small 1
    contribute large 6400
    on scaled profctl import --weight 3 large.bundle
    run -0 on scaled profctl diff app large.bundle
    contains "$output" "Overlap: 100.0%"
    equal "${#lines[@]}" 1
    run -0 profctl diff small.bundle large.bundle
    [[ $output =~ only\ in\ B\ +operations.c\ +add ]]
    forwards=$(profctl diff small.bundle large.bundle --json)
    jq -e '.overlap > 0.3 and .overlap < 0.9 and (.overlap + ([.functions[].difference] | add) - 1 | fabs) < 1e-6' <<<"$forwards"
    profctl diff large.bundle small.bundle --json |
        jq -e --argjson other "$forwards" '(.overlap - $other.overlap | fabs) < 1e-6'
    run -3 profctl diff app large.bundle
    run -2 profctl diff app
}

@test "export says when there is nothing to export" {
    run -3 profctl export app -o app.bundle
    instrument_calc
    run -3 profctl export app -o app.bundle
    [ ! -e app.bundle ]
    run -2 profctl export app
    run -2 profctl export app --format xml -o app.xml
}
