/* The configuration file. */
#include <stdlib.h>
#include <string.h>

#include "config/config.h"

static void check_list(const char *list)
{
    if (*list == ' ' || strstr(list, "  ") || strpbrk(list, ",\t\n"))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct buf text = {0};
    prof_error err;
    buf_add(&text, data, len);
    struct config *config = config_parse("input", &text, &err);
    buf_free(&text);
    if (!config)
        return 0;
    const struct settings settings = config_settings(config, "dev-lang/lua:5.4");
    check_list(settings.skip);
    check_list(settings.runs_from);
    if (*settings.store != '/' || !(settings.min_match >= 0 && settings.min_match <= 1))
        abort();
    config_free(config);
    return 0;
}
