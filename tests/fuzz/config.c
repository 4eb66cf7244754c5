/* The configuration file. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fs.h"
#include "config/config.h"

static void check_list(const char *list)
{
    if (*list == ' ' || strstr(list, "  ") || strpbrk(list, ",\t\n"))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    const int fd = memfd_create("config", 0);
    if (!fs_write_all(fd, data, len))
        abort();
    setenv("PROFCTL_CONFIG", path_of("/proc/self/fd/%d", fd).s, 1);
    prof_error err;
    struct config *config = config_load(&err);
    close(fd);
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
