# shellcheck shell=bash
# Loads pages in headless Chromium, in which no host name resolves.

# headless_chromium ARGUMENT...
headless_chromium() {
    timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
        --disable-background-networking --disable-component-update --no-proxy-server \
        --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 \
        --user-data-dir="$(mktemp -d)" "$@"
}

# browse PAGE <SCRIPT: once the page has loaded, runs the body of a JavaScript function on it and
# prints its result as JSON. The script may use one(SELECTOR), all(SELECTOR) and texts(SELECTOR).
# Fails on any script error, and if the page tries to load anything.
browse() {
    local copy result
    copy=$(mktemp --suffix=.html)
    {
        sed '/^<body>$/q' "$1"
        cat <<'EOF'
<script>
const browseErrors = [];
addEventListener("error", event => browseErrors.push(event.message ?? "failed load"), true);
addEventListener("securitypolicyviolation", event => browseErrors.push(event.blockedURI));
</script>
EOF
        sed '1,/^<body>$/d' "$1"
        cat <<EOF
<script>
addEventListener("load", () => {
    const one = selector => document.querySelector(selector);
    const all = selector => [...document.querySelectorAll(selector)];
    const texts = selector => all(selector).map(element => element.textContent);
    let value;
    try { value = (() => { $(cat)
    })(); } catch (error) { browseErrors.push(error.stack); }
    const bytes = new TextEncoder().encode(JSON.stringify({errors: browseErrors, value}));
    document.documentElement.textContent = "result:" + btoa(String.fromCharCode(...bytes));
});
</script>
EOF
    } >"$copy"
    result=$(headless_chromium --dump-dom "file://$copy" 2>"$copy.log" |
        sed -n 's/^<html[^>]*>result:\([^<]*\)<.*/\1/p' | base64 -d)
    if [ -z "$result" ] || ! jq -e '.errors == []' <<<"$result" >/dev/null; then
        echo "the page or the script failed: ${result:-$(tail -n 5 "$copy.log")}" >&2
        return 1
    fi
    jq -c .value <<<"$result"
}
