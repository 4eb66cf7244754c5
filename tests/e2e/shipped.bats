#!/usr/bin/env bats
# No path of profctl's reaches the files of a package.
# bats file_tags=sanitize

load common
load compilers

# install_with MODE: builds with a compiler that is a script, which only a link on PATH can catch,
# and installs files that record where that compiler is.
install_with() {
    rm -rf image
    mkdir -p work image/bin
    profctl hook begin stage --manager portage -p app-misc/calc --version 1 --root work --mode "$1" \
        atom=calc
    (
        eval "$(profctl hook env stage)"
        cd work || exit
        echo 'int puts(const char *); int main(void) { return puts(COMPILER) < 0; }' >main.c
        cc -DCOMPILER='"cc"' main.c -o ../image/bin/clean
        cc -DCOMPILER="\"$(command -v cc)\"" main.c -o ../image/bin/telling
        printf 'CC="%s"\nPATH=%s\n' "$(command -v cc)" "$PATH" >../image/config
    )
    grep -q profctl-links image/config
    ln image/config image/same
    chmod 444 image/config
    touch -d 2001-02-03 image/config
    run -0 profctl hook installed stage image --pack pack
    profctl hook commit stage
}

@test "installed text gets the real compiler's path, and a binary with the wrapper's is named" {
    mkdir scripts
    printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v cc)" >scripts/cc
    chmod +x scripts/cc
    PATH=$PWD/scripts:$PATH
    for mode in instrument optimize; do
        install_with $mode
        equal "$(cat image/same)" "CC=\"$PWD/scripts/cc\""$'\n'"PATH=$PATH"
        equal "$(stat -c '%a %h' image/config) $(date -r image/config +%F)" "444 2 2001-02-03"
        contains "$output" "image/bin/telling holds a path of profctl's wrapper"
        [[ $output != *bin/clean* ]]
        image/bin/clean
        image/bin/telling
    done
}
