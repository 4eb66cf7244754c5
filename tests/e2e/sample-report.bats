#!/usr/bin/env bats
# bats file_tags=sanitize
# Reading recordings: sums, packages, pages, and files that are not what they should be.
# shellcheck disable=SC2016,SC2153

load common
load sample
load browser

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O2 -g "$SAMPLES/split.c" -o split
    "$PROFCTL_BUILD/bin/profctl" sample record -o split.rec -- ./split 2000
}

setup() {
    scratch_setup
    cp "$BATS_FILE_TMPDIR"/{split,split.rec} .
}

# Records a program installed as root/usr/bin/split, and one that no package owns.
record_in_root() {
    record root.rec -- sh -c 'root/usr/bin/split 1500; ./split 300'
}

owner() {
    query '.packages[0] | "\(.manager) \(.name) \(.binaries[0])"' root.rec --by package --root root
}

@test "a recording of format 1 is read" {
    local file=$SAMPLES/version-1.rec
    equal "$(query '[.samples, .lost, .event, .frequency]' "$file")" '[203,0,"cpu-clock",1000]'
    equal "$(query '.functions[0] | [.name, .source, .self]' "$file")" '["heavy","split.c",163]'
    equal "$(query '.lines[0] | [.file, .line, .self]' "$file")" '["split.c",8,163]'
    equal "$(query '.crashes[0] | [.signal, .frames[0].name, .frames[0].line]' "$file")" \
        '["SIGSEGV","store",15]'
}

@test "the report has hot functions, hot lines and the call tree, and its forms agree" {
    run -0 profctl sample report split.rec
    grep -A 2 '^Hot functions' <<<"$output" | grep -E '%.*split\.c +heavy$'
    grep -A 2 '^Hot lines' <<<"$output" | grep "split.c:$(line_of HEAVY split.c) "
    sed -n '/^Call tree/,$p' <<<"$output" | grep -A 2 ' main$' | tail -n 1 | grep ' light$'
    equal "$(profctl sample report --limit 1 split.rec | grep -c 'split\.c')" 2

    local samples
    samples=$(query .samples split.rec)
    equal "$(query '[.functions[].self] | add' split.rec)" "$samples"
    equal "$(query '[.tree[].self] | add' split.rec)" "$samples"
    equal "$(query '[.binaries[].self] | add' split.rec)" "$samples"
    equal "$(profctl sample report --folded split.rec | awk '{ n += $NF } END { print n }')" "$samples"
}

@test "a recursive function counts once in each stack" {
    gcc -O0 -g -x c -o fib - <<<'int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int main(void) { return !fib(36); }'
    record fib.rec -- ./fib
    between "$(query '.functions[0].total / .samples' fib.rec)" 0.8 1
}

@test "several recordings add up by source and function, across builds" {
    gcc -O1 -g "$SAMPLES/split.c" -o rebuilt
    record rebuilt.rec -- ./rebuilt 1000
    sed 's/"spin.h"/<spin.h>/' "$SAMPLES/split.c" >other.c
    gcc -O2 -g -I"$SAMPLES" other.c -o other
    record other.rec -- ./other 500
    local heavy='[.functions[] | select(.name == "heavy") | .self]'
    equal "$(query "$heavy" split.rec rebuilt.rec other.rec)" \
        "[$(($(query "${heavy}[0]" split.rec) + $(query "${heavy}[0]" rebuilt.rec))),$(
            query "${heavy}[0]" other.rec)]"
    equal "$(query .samples split.rec rebuilt.rec)" \
        $(($(query .samples split.rec) + $(query .samples rebuilt.rec)))
}

@test "a slower recording is scaled to the faster one, in either order" {
    record fast.rec -F 3000 -- ./split 500
    local expected=$((3 * $(query .samples split.rec) + $(query .samples fast.rec)))
    equal "$(query .samples split.rec fast.rec)" "$expected"
    equal "$(query .samples fast.rec split.rec)" "$expected"
    run -0 profctl sample report split.rec fast.rec
    contains "$output" 'split.rec: sampled at 1000 Hz, so its counts are scaled to 3000 Hz'
}

@test "--by package asks dpkg, and follows merged folders and diversions" {
    need dpkg dpkg-deb
    mkdir -p deb/DEBIAN deb/bin root/usr/bin root/var/lib/dpkg
    ln -s usr/bin root/bin
    cp split deb/bin
    printf '%s\n' 'Package: split-tools' 'Version: 1.0-1' 'Architecture: all' 'Maintainer: profctl' \
        'Description: test' >deb/DEBIAN/control
    dpkg-deb -Znone -b deb split.deb
    dpkg --root="$PWD/root" --log=/dev/null --force-not-root --force-bad-path -i split.deb
    record_in_root
    equal "$(owner)" "dpkg split-tools $PWD/root/usr/bin/split"
    run -0 profctl sample report root.rec --by package --root root
    grep -E '% +[0-9]+ +split-tools$' <<<"$output"
    grep -E '% +[0-9]+ +\[no package\]$' <<<"$output"
    equal "$(query '[.packages[].self] | add' root.rec --by package --root root)" \
        "$(query .samples root.rec)"

    dpkg-divert --root "$PWD/root" --local --no-rename --divert /bin/split.old --add /bin/split
    contains "$(owner)" 'null null'
}

@test "--by package asks Portage's database" {
    local entry=root/var/db/pkg/app-misc/split-r2d2-1.0_rc1-r3
    mkdir -p "$entry" root/usr/bin root/var/db/pkg/app-misc/decoy-1
    cp split root/usr/bin
    printf '%s\n' 'dir /usr/bin' "obj /usr/bin/split $(md5sum ./split | cut -c -32) 1700000000" \
        >"$entry/CONTENTS"
    printf '%s\n' 'obj /opt/a b/split 0 0' 'sym /usr/bin/split -> x 0' \
        >root/var/db/pkg/app-misc/decoy-1/CONTENTS
    record_in_root
    equal "$(owner)" "portage app-misc/split-r2d2 $PWD/root/usr/bin/split"
}

@test "--by package asks pacman's database" {
    need pacman
    need_root
    mkdir -p package/usr/bin root/var/lib/pacman
    cp split package/usr/bin
    printf '%s\n' 'pkgname = split-tools' 'pkgver = 2:1.0-3' 'arch = any' >package/.PKGINFO
    tar -C package -cf split.pkg.tar .PKGINFO usr
    printf '%s\n' '[options]' 'SigLevel = Never' >pacman.conf
    pacman --config pacman.conf --root root --dbpath root/var/lib/pacman --cachedir . --hookdir . \
        --logfile /dev/null --noconfirm -U split.pkg.tar
    record_in_root
    equal "$(owner)" "pacman split-tools $PWD/root/usr/bin/split"
}

@test "--by package asks rpm" {
    need rpm rpmbuild
    need_root
    printf '%s\n' 'Name: split-tools' 'Version: 1' 'Release: 1' 'Summary: test' 'License: MIT' \
        '%description' '%install' "install -D $PWD/split %{buildroot}/usr/bin/split" '%files' \
        /usr/bin/split >split.spec
    rpmbuild --quiet -bb -D "_topdir $PWD/top" -D '__os_install_post %{nil}' -D '_build_id_links none' \
        split.spec
    rpm --root "$PWD/root" --dbpath /var/lib/rpm --nodeps -i top/RPMS/*/*.rpm
    record_in_root
    equal "$(owner)" "rpm split-tools $PWD/root/usr/bin/split"
}

@test "--by package says when there is no database" {
    mkdir root
    run -0 profctl sample report split.rec --by package --root root
    contains "$output" 'root: no database'
    run -1 profctl sample report split.rec --by package --root missing
    contains "$output" 'missing: not a folder'
}

@test "the flame graph shows the split, and zooms" {
    need chromium
    profctl sample report split.rec --html page.html
    run -0 browse page.html <<'EOF'
const frame = name => all("#flame .frame").find(box => box.textContent === name);
const width = name => frame(name).getBoundingClientRect().width;
const heavy = 100 * width("heavy") / width("split");
frame("light").click();
return {heavy, zoomed: width("light") / width("split"), gone: !frame("heavy"),
        row: texts("#functions tbody tr:first-child td").pop()};
EOF
    between "$(jq ".heavy - $(percent heavy split.rec)" <<<"$output")" -1 1
    between "$(jq .zoomed <<<"$output")" 0.99 1.01
    equal "$(jq -c '[.gone, .row]' <<<"$output")" '[true,"heavy"]'
}

@test "odd names stay text in the page, the terminal, JSON and folded stacks" {
    need chromium
    local name=$'</script><img src=x>;"\e[31m\nz'
    gcc -O2 "$SAMPLES/split.c" -o odd
    objcopy --redefine-sym "light=$name" odd
    record odd.rec -F 4000 -- ./odd 500
    equal "$(query '.functions[1].name' odd.rec)" "$name"
    profctl sample report odd.rec >text
    run -1 grep $'\e' text
    profctl sample report --folded odd.rec | grep -F ';main;</script><img src=x>:"\x1b[31m\x0az '
    profctl sample report odd.rec --html page.html
    run -0 browse page.html <<<'return [all("img").length, texts("#flame .frame").find(t => t[0] == "<")]'
    equal "$(jq -r '.[]' <<<"$output")" "0"$'\n'"$name"
}

@test "a bad file is refused by name, with the cause" {
    : >empty.rec
    head -c -9 split.rec >short.rec
    { head -c 40 split.rec && printf 'XXXX' && tail -c +45 split.rec; } >damaged.rec
    { head -c 8 split.rec && printf '\2' && tail -c +10 split.rec; } >newer.rec
    truncate -s 300M huge.rec
    local case
    for case in 'empty.rec: not a recording' 'split: not a recording' 'short.rec: damaged or cut short' \
        'damaged.rec: damaged' 'newer.rec: a recording of version 2' 'missing.rec: No such file' \
        'huge.rec: larger than the limit'; do
        run -1 profctl sample report split.rec "${case%%:*}"
        contains "$output" "$case"
    done
}
