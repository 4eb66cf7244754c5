# shellcheck shell=bash
# distcc servers on loopback, for tests and benchmarks.

servers=()

stop_servers() {
    [ ${#servers[@]} -eq 0 ] || kill "${servers[@]}"
    [ -z "${farm:-}" ] || rm -rf "$farm"
}

# serve [COMPILER]: one more distccd on loopback. It has its `cc` and profctl-remote, and no store.
serve() {
    # Started by root, it becomes a user who cannot reach the test's folder.
    farm=${farm:-$(TMPDIR=/tmp mktemp -d)}
    local dir=$farm/${#servers[@]} port
    mkdir -m 1777 "$dir" && chmod 755 "$farm"
    ln -s "$(realpath "$(command -v "${1:-cc}")")" "$dir/cc"
    cp "$PROFCTL_BUILD/bin/profctl-remote" "$dir"
    printf '%s\n' "$dir/cc" "$dir/profctl-remote" >"$dir/commands"
    for _ in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        env -i PATH="$dir:/usr/bin:/bin" TMPDIR="$dir" DISTCC_CMDLIST="$dir/commands" \
            distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port $port \
            --jobs 2 --log-level info --log-file "$dir/log" 3>&- &
        while kill -0 $! && ! grep -qs 'daemon started' "$dir/log"; do sleep 0.02; done
        if kill -0 $!; then break; fi
    done
    servers+=($!)
    export DISTCC_HOSTS="${DISTCC_HOSTS:-} 127.0.0.1:$port/2"
}

# How many compiles with a profile the servers have finished.
served() {
    cat "$farm"/*/log | grep -c 'COMPILE_OK.*profctl-remote '
}
