#define HOOK_REMOTE
#include "flush/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"

/* The process may be anyone's, and its structures endless. */
enum { PAGE = 4096, MAX_PAGES = 1 << 18, MAX_PEEKS = 1 << 29, MAX_STATUS_SIZE = 1 << 20 };

/* A line of /proc/PID/status has the real ID, then the effective one. */
static bool read_effective_id(const char *status, const char *label, unsigned *id)
{
    const char *line = strstr(status, label);
    return line && sscanf(line + strlen(label), "%*u %u", id) == 1;
}

bool remote_open(struct remote *remote, pid_t pid, prof_error *err)
{
    *remote = (struct remote){.pid = pid};
    remote->memory = open(path_of("/proc/%d/mem", pid).s, O_RDWR | O_CLOEXEC);
    if (remote->memory < 0 && (errno == ENOENT || errno == ESRCH))
        return fail_as(err, PROF_ERROR_NOT_FOUND, "process %d: no such process", pid);
    if (remote->memory < 0 && (errno == EACCES || errno == EPERM))
        return fail(err, "process %d: reading its memory is not permitted; run this as root", pid);
    if (remote->memory < 0)
        return fail_errno(err, path_of("process %d", pid).s);
    struct buf status = {0};
    bool ok = fs_read(path_of("/proc/%d/status", pid).s, MAX_STATUS_SIZE, &status, err);
    if (ok && !(read_effective_id(buf_str(&status), "\nUid:", &remote->user) &&
                read_effective_id(buf_str(&status), "\nGid:", &remote->group)))
        ok = fail(err, "process %d: cannot tell its user", pid);
    buf_free(&status);
    return ok;
}

void remote_forget(struct remote *remote)
{
    vec_each (page, &remote->page_data)
        free(*page);
    vec_free(&remote->page_data);
    map_free(&remote->pages);
    remote->last_data = NULL;
    remote->peeks = 0;
}

void remote_close(struct remote *remote)
{
    remote_forget(remote);
    if (remote->memory >= 0)
        close(remote->memory);
}

bool remote_read(const struct remote *remote, uint64_t at, void *data, size_t size)
{
    return pread(remote->memory, data, size, (off_t)at) == (ssize_t)size;
}

bool remote_write(const struct remote *remote, uint64_t at, const void *data, size_t size)
{
    return pwrite(remote->memory, data, size, (off_t)at) == (ssize_t)size;
}

static const uint8_t *page_at(struct remote *remote, uint64_t page)
{
    const uint64_t *index = map_get(&remote->pages, page);
    if (index)
        return remote->page_data.at[*index];
    uint8_t *data = remote->page_data.len < MAX_PAGES ? malloc(PAGE) : NULL;
    if (!data || !vec_add(&remote->page_data, data)) {
        free(data);
        return NULL;
    }
    if (!remote_read(remote, page * PAGE, data, PAGE))
        return NULL;
    return map_set(&remote->pages, page, remote->page_data.len - 1) ? data : NULL;
}

static const uint8_t *byte_at(struct remote *remote, address at)
{
    if (!remote->last_data || remote->last_page != at / PAGE) {
        remote->last_page = at / PAGE;
        remote->last_data = page_at(remote, at / PAGE);
    }
    return remote->last_data ? remote->last_data + at % PAGE : NULL;
}

uint64_t remote_peek(struct sink *sink, address at, size_t size)
{
    uint64_t value = 0;
    uint8_t *bytes = (uint8_t *)&value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - size : 0);
    if (++sink->remote->peeks > MAX_PEEKS)
        sink_fail(sink);
    for (size_t i = 0; i < size && !sink->failed; i++) {
        const uint8_t *byte = byte_at(sink->remote, at + i);
        if (byte)
            bytes[i] = *byte;
        else
            sink_fail(sink);
    }
    return sink->failed ? 0 : value;
}

size_t remote_word_size(const struct sink *sink)
{
    return sink->remote->word_size;
}
