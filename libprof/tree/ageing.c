#include "tree/ageing.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/proc.h"
#include "tree/outputs.h"

enum { AGE_SECONDS = 1 << 30 };
#define AGE_US (AGE_SECONDS * UINT64_C(1000000))

static void shift_time(const char *path, time_t seconds)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return;
    info.st_mtim.tv_sec += seconds;
    utimensat(AT_FDCWD, path, (struct timespec[]){{0, UTIME_OMIT}, info.st_mtim}, 0);
}

bool age_file(const char *path)
{
    const bool is_young = file_time_us(path) > AGE_US;
    if (is_young)
        shift_time(path, -AGE_SECONDS);
    return is_young;
}

void unage_file(const struct build_log *log, const char *path)
{
    const uint64_t time = file_time_us(path) + AGE_US;
    if (time <= clock_now_us() && (!log || log_covers(log, time)))
        shift_time(path, AGE_SECONDS);
}
