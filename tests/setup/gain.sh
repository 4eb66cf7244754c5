# shellcheck shell=bash
# The packages of tests/bench/gain.bench, and what they need to build.

if wanted bench; then
    debian ed flex bison
    sources lua5.4 mawk jq zlib libjsoncpp bc libyaml lzip cmark jansson bzip2
fi
