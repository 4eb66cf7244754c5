#!/usr/bin/env bats
# bats file_tags=sanitize
# `profctl doctor FILE`. Real .deb, .rpm and .pkg.tar.zst files are in packagers.bats.

load common

setup() {
    scratch_setup
    cp -R "$FIXTURES/packaging/steps/." .
    make -s install DESTDIR=plain
    profctl instrument --clean 'make -s clean' -- make -s install DESTDIR=image
    strip image/usr/bin/steps
}

@test "a binary, a library, an archive and an object each tell" {
    for file in image/usr/bin/steps libsteps.so.1 libsteps.a steps.o; do
        run -1 profctl doctor "$file"
        contains "$output" "$file"
    done
    profctl doctor plain/usr/bin/steps plain/usr/lib/*
    run -1 profctl doctor --json plain/usr/bin/steps libsteps.a
    equal "$(jq -c '[.files[].instrumented]' <<<"$output")" '[[],["libsteps.a"]]'
}

# gentoo_packages IMAGE: IMAGE.gpkg.tar and IMAGE.tbz2.
gentoo_packages() {
    mkdir -p "packed/$1"
    : >"packed/$1/gpkg-1"
    tar --zstd -cf "packed/$1/image.tar.zst" "$1"
    echo signature >"packed/$1/image.tar.zst.sig"
    tar -C packed -cf "$1.gpkg.tar" "$1"/{gpkg-1,image.tar.zst,image.tar.zst.sig}
    { tar -C "$1" --zstd -c . && printf 'XPAKPACK\0\0\0\0\0\0\0\0XPAKSTOP\0\0\0\030STOP'; } >"$1.tbz2"
}

@test "both kinds of Gentoo package are looked through" {
    need zstd
    gentoo_packages image
    gentoo_packages plain
    profctl doctor plain.gpkg.tar plain.tbz2
    for file in image.gpkg.tar image.tbz2; do
        run -1 profctl doctor --json "$file"
        equal "$(jq -r '.files[].instrumented[]' <<<"$output" | sed 's|.*/||' | sort | xargs)" \
            "libsteps.a libsteps.so.1 steps"
    done
}

@test "a damaged package, or another kind of file, is never called clean" {
    tar -czf data.tar.gz -C plain .
    head -c 1000 data.tar.gz >cut.tar.gz
    echo 2.0 >debian-binary
    ar rc hollow.deb debian-binary
    cp cut.tar.gz data.tar.gz
    ar rc cut.deb debian-binary data.tar.gz
    : >empty
    for file in cut.tar.gz hollow.deb cut.deb empty Makefile missing; do
        run -1 --separate-stderr profctl doctor "$file"
        equal "$output" ""
        # shellcheck disable=SC2154
        contains "$stderr" "$file: "
    done
}

@test "a binary past the size limit is refused before it is unpacked" {
    cp plain/usr/bin/steps huge
    truncate -s 5G huge
    { tar -c huge || :; } | head -c 1M >huge.tar
    run -1 profctl doctor huge.tar
    contains "$output" "larger than 4 GiB"
}

@test "a member's name stays text" {
    cp steps $'\e[31mred'
    tar -cf odd.tar $'\e[31mred'
    run -1 profctl doctor odd.tar
    contains "$output" 31mred
    [[ $output != *$'\e'* ]]
}

@test "a wheel is looked through" {
    need bsdtar
    bsdtar --format zip -cf plain-1-py3-none-linux_x86_64.whl plain
    bsdtar --format zip -cf steps-1-py3-none-linux_x86_64.whl image
    profctl doctor plain-*.whl
    run -1 profctl doctor --json steps-*.whl
    contains "$(jq -r '.files[].instrumented[]' <<<"$output")" image/usr/bin/steps
    head -c 3000 steps-*.whl >cut.whl
    run -1 profctl doctor cut.whl
    contains "$output" damaged
}

# rpmbuild 4.18 wrote the fixture, which a file of 4 GiB gives the payload that rpm 6 always writes.
@test "an rpm whose payload names its files by number is looked through" {
    need xz
    xz -dc "$FIXTURES/packaging/numbered-payload.rpm.xz" >steps.rpm
    printf '\4' | dd of=steps.rpm bs=1 seek=4 conv=notrunc status=none # as in rpm 6's lead
    run -1 profctl doctor --json steps.rpm
    equal "$(jq -c '.files[].instrumented | sort' <<<"$output")" '["opt/n/b-object.o","opt/n/link-2.o"]'
    head -c 20000 steps.rpm >cut.rpm
    run -1 --separate-stderr profctl doctor cut.rpm
    equal "$output" ""
    contains "$stderr" "cut.rpm: the archive is truncated"
}
