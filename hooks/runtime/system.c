/* SPDX-License-Identifier: 0BSD */
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

enum {
    SIGNAL_SET_SIZE = _NSIG / 8,
    RENAME_KEEP_EXISTING = 1,
    RANDOM_WITHOUT_WAITING = 1,
};

bool space_get(struct space *space, uint64_t size)
{
    void *data = size > SIZE_MAX / 2 ? MAP_FAILED
                                     : mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *space = data == MAP_FAILED ? (struct space){0} : (struct space){data, (size_t)size, false};
    return space->data != NULL;
}

void space_release(struct space *space)
{
    if (space->data && !space->borrowed)
        munmap(space->data, space->size);
    *space = (struct space){0};
}

int sys_open(int dir, const char *name, int flags)
{
    return (int)syscall(SYS_openat, dir, name,
                        flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);
}

void sys_close(int fd)
{
    const int cause = errno;
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = cause;
}

bool sys_stat(int dir, const char *name, struct stat *status)
{
    const int flags = AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW;
#if defined(SYS_newfstatat) && !defined(__mips__) && !defined(__sparc__)
    return syscall(SYS_newfstatat, dir, name, status, flags) == 0;
#elif defined(__i386__) && !defined(__USE_TIME_BITS64) && defined(__GLIBC__)
    return syscall(SYS_fstatat64, dir, name, status, flags) == 0;
#else
    /* Here libc's structure is not the kernel's. */
    return fstatat(dir, name, status, flags) == 0;
#endif
}

bool sys_read_all(int fd, void *data, size_t size)
{
    for (char *at = data, *end = at + size; at < end;) {
        const long got = syscall(SYS_read, fd, at, (size_t)(end - at));
        if (got <= 0)
            return false;
        at += got;
    }
    return true;
}

/* A write past RLIMIT_FSIZE raises SIGXFSZ, which would kill the program once it is unblocked. */
static void discard_size_signal(void)
{
    enum { BITS = 8 * sizeof(long) };
    struct signal_set set = {0};
    set.words[(SIGXFSZ - 1) / BITS] = 1UL << (SIGXFSZ - 1) % BITS;
    syscall(SYS_rt_sigtimedwait, &set, NULL, (uint64_t[2]){0}, (size_t)SIGNAL_SET_SIZE);
}

bool sys_write(int fd, const void *data, size_t size)
{
    const long written = syscall(SYS_write, fd, data, size);
    const int cause = written < 0 ? errno : ENOSPC;
    if (written == (long)size)
        return true;
    if (cause == EFBIG)
        discard_size_signal();
    errno = cause;
    return false;
}

bool sys_rename(int dir, const char *from, const char *to)
{
#ifdef SYS_renameat
    return syscall(SYS_renameat, dir, from, dir, to) == 0;
#else
    return syscall(SYS_renameat2, dir, from, dir, to, 0) == 0;
#endif
}

bool sys_rename_new(int dir, const char *from, const char *to)
{
#ifdef SYS_renameat2
    if (syscall(SYS_renameat2, dir, from, dir, to, RENAME_KEEP_EXISTING) == 0)
        return true;
    if (errno == EEXIST)
        return false;
#endif
    if (syscall(SYS_linkat, dir, from, dir, to, 0) != 0)
        return false;
    sys_remove(dir, from, 0);
    return true;
}

void sys_remove(int dir, const char *name, int flags)
{
    const int cause = errno;
    syscall(SYS_unlinkat, dir, name, flags);
    errno = cause;
}

uid_t sys_user(void)
{
#ifdef SYS_geteuid32
    return (uid_t)syscall(SYS_geteuid32);
#else
    return (uid_t)syscall(SYS_geteuid);
#endif
}

uint64_t sys_random(void)
{
    uint64_t random = 0;
#ifdef SYS_getrandom
    if (syscall(SYS_getrandom, &random, sizeof random, RANDOM_WITHOUT_WAITING) == sizeof random)
        return random | 1;
#endif
    uint64_t now[2] = {0};
#ifdef SYS_clock_gettime
    syscall(SYS_clock_gettime, CLOCK_REALTIME, now);
#else
    syscall(SYS_clock_gettime64, CLOCK_REALTIME, now);
#endif
    random = run_mix(run_mix((uint64_t)syscall(SYS_gettid), now[0]), now[1]);
    return run_mix(random, (uintptr_t)now) | 1;
}

void sys_pause(unsigned round)
{
    const long time[2] = {0, 1000000L << round};
    syscall(SYS_nanosleep, time, NULL);
}

void sys_block_signals(struct signal_set *before)
{
    struct signal_set all;
    __builtin_memset(&all, 0xff, sizeof all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, before, (size_t)SIGNAL_SET_SIZE);
}

void sys_restore_signals(const struct signal_set *before)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, before, NULL, (size_t)SIGNAL_SET_SIZE);
}

char *name_add(char *end, const char *text)
{
    while ((*end = *text++))
        end++;
    return end;
}

char *name_add_decimal(char *end, uint32_t number)
{
    uint32_t unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        *end++ = (char)('0' + number / unit % 10);
    *end = '\0';
    return end;
}

char *name_add_hex(char *end, uint64_t number)
{
    for (int shift = 60; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[number >> shift & 15];
    *end = '\0';
    return end;
}
