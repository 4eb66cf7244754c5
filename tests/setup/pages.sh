# shellcheck shell=bash
# The browser that tests the HTML pages.

if wanted check; then
    debian chromium
fi
