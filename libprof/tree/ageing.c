#include "tree/ageing.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/proc.h"
#include "tree/outputs.h"

enum { AGE_SECONDS = 1 << 30 };

static void shift_time(const char *path, time_t seconds)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return;
    info.st_mtim.tv_sec += seconds;
    utimensat(AT_FDCWD, path, (struct timespec[]){{0, UTIME_OMIT}, info.st_mtim}, 0);
}

void age_file(const char *path)
{
    if (file_time_us(path) > AGE_SECONDS * UINT64_C(1000000))
        shift_time(path, -AGE_SECONDS);
}

void unage_file(const struct build_log *log, const char *path)
{
    const uint64_t time = file_time_us(path) + AGE_SECONDS * UINT64_C(1000000);
    if (time <= clock_now_us() && log_covers(log, time))
        shift_time(path, AGE_SECONDS);
}
