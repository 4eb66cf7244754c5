/* SPDX-License-Identifier: 0BSD */
#include "guest.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "hook.h"

/* Reads one number from a file in /proc, a byte at a time. */
struct status_field {
    const char *label;
    size_t matched;
    unsigned number;
};

static void field_take(struct status_field *field, char byte)
{
    if (field->label[field->matched] && byte == field->label[field->matched])
        field->matched++;
    else if (!field->label[field->matched] && byte >= '0' && byte <= '9')
        field->number = field->number * 10 + (unsigned)(byte - '0');
    else
        field->matched = byte == '\n';
}

/* With the very call and flags that this libc's loader uses. */
static int open_like_loader(const char *path)
{
#if !defined(__GLIBC__) && defined(SYS_open)
    return (int)syscall(SYS_open, path, O_RDONLY | O_CLOEXEC | O_LARGEFILE);
#else
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
#endif
}

/* How many filters a process has, or -1. Before Linux 5.9, any number reads as one. */
static long count_filters(const char *status_path)
{
    struct status_field mode = {.label = "\nSeccomp:\t"}, count = {.label = "\nSeccomp_filters:\t"};
    char text[2048];
    const int fd = open_like_loader(status_path);
    if (fd < 0)
        return -1;
    long size;
    while ((size = syscall(SYS_read, fd, text, sizeof text)) > 0) {
        for (long i = 0; i < size; i++) {
            field_take(&mode, text[i]);
            field_take(&count, text[i]);
        }
    }
    sys_close(fd);
    return size < 0 ? -1 : count.number ? (long)count.number : mode.number != 0;
}

/* The filters of process 1 are the container's, and those are made for programs of every kind. */
bool guest_is_filtered(void)
{
    const long own = count_filters("/proc/self/status");
    return own < 0 || (own > 0 && own != count_filters("/proc/1/status"));
}

uint8_t *guest_copy_mark(uint8_t *shared)
{
    enum { WIPE_ON_FORK = 18 };
    struct space page;
    if (shared && *shared)
        return shared;
    if (!space_get(&page, 1))
        return NULL;
    syscall(SYS_madvise, page.data, page.size, WIPE_ON_FORK);
    *page.data = 1;
    return page.data;
}

void guest_release_mark(uint8_t *mark)
{
    space_release(&(struct space){.data = mark, .size = 1});
}

static enum { EXIT_UNWATCHED, EXIT_WATCHED, EXIT_BEGUN, UNLOADING } ending;

static void note_exit(void *unused)
{
    (void)unused;
    if (ending == EXIT_WATCHED)
        ending = EXIT_BEGUN;
}

/*
 * For a library that dlopen has loaded, exit() calls its exit handlers before any destructor, and
 * dlclose calls them after this one.
 */
__attribute__((destructor)) static void note_unloading(void)
{
    if (ending == EXIT_WATCHED)
        ending = UNLOADING;
}

int __cxa_atexit(void (*handler)(void *), void *argument, void *dso);

/*
 * Only an earlier unloading tells that dlopen is loading this library. So its first load keeps its
 * mappings for good, and later ones give theirs back.
 */
void guest_watch_for_unloading(void)
{
    if (HOOK_OWN_HANDLE && __cxa_atexit(note_exit, NULL, HOOK_OWN_HANDLE) == 0)
        ending = EXIT_WATCHED;
}

bool guest_is_being_unloaded(void)
{
    return ending == UNLOADING;
}

void guest_pause(unsigned round)
{
    for (unsigned left = 1U << 21 << round; left; left--)
        __asm__ volatile("");
}
