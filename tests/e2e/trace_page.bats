#!/usr/bin/env bats
# The page of trace report --html, in a browser with no network.

load common
load browser

SAMPLES=$FIXTURES/trace-formats

# point(TYPE, X, Y) sends a mouse event to the timeline, X of the way along it and Y pixels down.
TIMELINE_HELPERS='
    const canvas = one("#timeline canvas"), box = canvas.getBoundingClientRect();
    const point = (type, x, y, more = {}) => canvas.dispatchEvent(new WheelEvent(type,
        {clientX: box.left + 44 + x * (box.width - 44), clientY: box.top + y, ...more}));
    const shown = () => one("#timeline").dataset.to - one("#timeline").dataset.from;
    const search = (field, value) => Object.assign(one(field), {value}).dispatchEvent(new Event("input"));
    const title = (table, text) => all(table + " th").find(cell => cell.textContent === text);
    const colours = () => new Set(new Uint32Array(
        canvas.getContext("2d").getImageData(0, 20, canvas.width, canvas.height).data.buffer)).size;'

@test "the timeline zooms, pans, searches and names what is under the pointer" {
    need chromium
    profctl trace report "$SAMPLES/clang-14.json" --html page.html
    run -1 grep -E '(src|href)="[^#]|https?://|url\(' page.html
    run -0 browse page.html <<EOF
        $TIMELINE_HELPERS
        const whole = shown(), painted = colours() > 10;
        point("mousemove", 0.9, 44);
        const tip = one("#tooltip").textContent.split("\n").slice(0, 2);
        point("click", 0.9, 44);
        const clicked = Math.round(shown() / 1.04);
        one("#timeline button").click();
        const reset = shown() === whole;
        point("wheel", 0.5, 44, {ctrlKey: true, deltaY: -300});
        const zoomed = shown() < whole / 2, from = Number(one("#timeline").dataset.from);
        canvas.dispatchEvent(new MouseEvent("mousemove", {buttons: 1, movementX: -50}));
        search("#timeline input", "FIB<");
        return [painted, tip, clicked, reset, zoomed, one("#timeline").dataset.from > from,
                one("#timeline span").textContent];
EOF
    equal "$output" '[true,["Backend","tiny.cpp"],111440,true,true,true,"Matching spans: 19"]'
}

@test "tables sort and unfold, the flame graph zooms, and names stay text" {
    need chromium
    local name='</script><img src=x onerror="throw 1">&amp;'
    jq --arg name "$name" '.traceEvents += [{ph: "X", pid: 1, tid: 1, ts: 9, dur: 900000, name: $name}]' \
        "$SAMPLES/clang-14.json" >odd.json
    profctl trace report odd.json --html page.html
    run -0 browse page.html <<EOF
        $TIMELINE_HELPERS
        const first = texts("#events td.name")[0], framed = texts(".frame").includes(first);
        title("#events", "Calls").click();
        const mostCalled = texts("#events td.name")[0];
        title("#templates", "Template").click();
        title("#templates", "Template").click();
        one("#headers tbody tr").click();
        const frame = () => all(".frame").find(box => box.textContent === "Backend");
        const narrow = frame().style.width !== "100%";
        frame().click();
        return [first, framed, all("img").length, mostCalled, texts("#templates td.name")[0],
                texts("#headers td.name").slice(0, 2), narrow, frame().style.width];
EOF
    equal "$output" "$(jq -nc --arg name "$name" \
        '[$name, true, 0, "RunPass", "sum<long>", ["./tiny.h", "tiny.cpp"], true, "100%"]')"
}

@test "the page of 500 MB of traces is small, and still zooms and sorts" {
    need chromium clang++-19
    clang++-19 -O2 -c -ftime-trace -ftime-trace-granularity=20 "$SAMPLES/containers.cpp"
    local copies=$((500000000 / $(stat -c %s containers.json) + 1)) copy
    mkdir corpus
    for ((copy = 0; copy < copies; copy++)); do
        ln containers.json "corpus/$copy.json"
    done
    profctl trace report corpus --html page.html
    [ "$(stat -c %s page.html)" -lt 10000000 ]
    run -0 browse page.html <<EOF
        $TIMELINE_HELPERS
        const whole = shown();
        point("click", 0, 28, {clientX: box.left + 10});
        for (let step = 0; step < 20; step++) point("wheel", 0.5, 28, {ctrlKey: true, deltaY: -50});
        title("#templates", "Self").click();
        const times = all("#templates tbody tr").map(row => Number(row.cells[2].dataset.value));
        return [shown() < whole / 20, colours() > 10, all("*").length < 10000,
                times.length > 10 && times.every((time, i) => !i || time <= times[i - 1]),
                one("#files td").dataset.value / whole];
EOF
    equal "$output" "[true,true,true,true,$copies]"
}

@test "a narrow bar keeps the name of its file" {
    need chromium
    profctl trace report "$SAMPLES/clang-14.json" --html page.html
    run -0 browse page.html <<'EOF'
        const shown = (name, isOutermost, room) =>
            barText(name, "src/lib/parser.c", isOutermost, text => text.length <= room);
        return [shown("Compile", true, 40), shown("Compile", true, 20), shown("Source", false, 9)];
EOF
    equal "$output" '["src/lib/parser.c (Compile)","parser.c (Compile)","parser.c"]'
}
