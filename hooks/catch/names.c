#include <string.h>

#include "protocol.h"

static bool is_among(const char *word, size_t len, const char *words)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t candidate = strcspn(at, " ");
        if (candidate == len && memcmp(at, word, len) == 0)
            return true;
        at += candidate;
    }
    return false;
}

enum program_role program_role(const char *name)
{
    const size_t whole = strlen(name);
    if (is_among(name, whole, "ccache sccache distcc icecc"))
        return ROLE_LAUNCHER;
    size_t end = whole;
    while (end && strchr("0123456789.", name[end - 1]))
        end--;
    end = end && end < whole && name[end - 1] == '-' ? end - 1 : whole;
    if (is_among(name, end, "rustc rustc-bin"))
        return ROLE_RUST_COMPILER;
    const char *dash = memrchr(name, '-', end), *tool = dash ? dash + 1 : name;
    const size_t len = (size_t)(name + end - tool);
    if (is_among(tool, len, "ld ld.bfd ld.gold ld.lld ld.mold"))
        return ROLE_LINKER;
    const bool compiles = is_among(tool, len, "cc c++ gcc g++ clang clang++ gfortran");
    return compiles && strcmp(name, "profctl-cc") != 0 ? ROLE_COMPILER : ROLE_NONE;
}

void library_list_remove(char *list, const char *part)
{
    for (char *found; (found = strstr(list, part));) {
        char *start = found, *end = found + strcspn(found, ": ");
        while (start > list && !strchr(": ", start[-1]))
            start--;
        if (*end)
            end++;
        else if (start > list)
            start--;
        memmove(start, end, strlen(end) + 1);
    }
}
