#include "wrapper/repair/link_errors.h"

#include <string.h>

#include "base/vec.h"
#include "toolchain/registry/registry.h"

void link_errors_undefined(const char *errors, struct strv *symbols)
{
    static const char *const phrases[] = {
        "undefined reference to ",
        "undefined symbol: ", "undefined hidden symbol: ", "undefined protected symbol: "};
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        for (const char *at = errors; (at = strstr(at, phrases[i]));) {
            at += strlen(phrases[i]);
            at += str_starts(at, "symbol ") ? strlen("symbol ") : 0;
            at += strspn(at, "`'");
            const size_t len = strcspn(at, "'@\n");
            if (len)
                strv_add_len(symbols, at, len);
        }
    }
    strv_sort_unique(symbols);
}

static bool is_ordinary(const char *line)
{
    if (backend_blamed_in(line) || str_matches(line, "*--wrap* *__wrap_* *libprofctl-runtime*"))
        return false;
    return str_matches(line, "*cannot?find* *unable?to?find* *library?not?found* *cannot?open* "
                             "*No?such?file* *no?such?file* *multiple?definition* "
                             "*duplicate?symbol* *unrecognized*option* *unknown?argument* "
                             "*unknown*option* *file?format?not?recognized* *syntax?error*") &&
           !str_matches(line, "*warning:*");
}

bool link_errors_are_ordinary(const char *errors)
{
    struct strv lines = {0};
    strv_split(&lines, errors, "\n");
    bool ordinary = false;
    vec_each (line, &lines)
        ordinary = ordinary || is_ordinary(*line);
    strv_free(&lines);
    return ordinary;
}
