#include "sample/processes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "sample/procfs.h"

/* The index of the first region that ends above the address. */
static size_t region_index(const struct process *process, uint64_t address)
{
    size_t index;
    BISECT(index, process->regions.len, process->regions.at[index].end <= address);
    return index;
}

const struct region *process_region(const struct process *process, uint64_t address)
{
    const size_t index = region_index(process, address);
    const struct region *region = index < process->regions.len ? &process->regions.at[index] : NULL;
    return region && region->start <= address ? region : NULL;
}

/* Makes `address` a boundary between regions, and gives the index of the first one above it. */
static bool split_at(struct process *process, uint64_t address, size_t *index)
{
    *index = region_index(process, address);
    if (*index == process->regions.len || process->regions.at[*index].start >= address)
        return true;
    struct region *lower = vec_insert(&process->regions, *index);
    if (!lower)
        return false;
    lower[0] = lower[1];
    lower[0].end = lower[1].start = address;
    ++*index;
    return true;
}

/* The kernel does not announce munmap, so a new mapping replaces whatever it overlaps. */
static bool add_mapping(struct processes *processes, struct process *process,
                        const struct mapped_file *mapped)
{
    struct module *module = modules_find(&processes->modules, mapped);
    size_t first, after;
    if (!module || !split_at(process, mapped->start, &first) ||
        !split_at(process, mapped->end, &after) || !vec_insert(&process->regions, after))
        return false;
    struct region *at = process->regions.at;
    at[after] = (struct region){mapped->start, mapped->end, module_bias(module, mapped), module};
    memmove(at + first, at + after, (process->regions.len - after) * sizeof *at);
    process->regions.len -= after - first;
    return true;
}

static bool read_mappings(struct processes *processes, struct process *process)
{
    FILE *maps = fopen(path_of("/proc/%d/maps", process->pid).s, "re");
    char line[PATH_MAX + 128], access[5];
    bool ok = true;
    while (ok && maps && fgets(line, sizeof line, maps)) {
        struct mapped_file mapped = {.pid = process->pid};
        int path_at = 0;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                   &mapped.start, &mapped.end, access, &mapped.offset, &mapped.inode,
                   &path_at) == 5 &&
            strchr(access, 'x')) {
            mapped.path = line + path_at;
            ok = add_mapping(processes, process, &mapped);
        }
    }
    if (maps)
        fclose(maps);
    return ok;
}

static void set_name(struct process *process, const char *name)
{
    snprintf(process->name, sizeof process->name, "%.*s", (int)strcspn(name, "\n"), name);
}

static bool read_process(struct processes *processes, struct process *process)
{
    struct buf name = {0};
    fs_read(path_of("/proc/%d/comm", process->pid).s, 256, &name, NULL);
    set_name(process, name.len ? name.data : "[unknown]");
    buf_free(&name);
    process->threads = procfs_status(process->pid, "Threads");
    return read_mappings(processes, process);
}

/* Gives in `index` where the process is, or would be. */
static struct process *find(const struct processes *processes, pid_t pid, size_t *index)
{
    BISECT(*index, processes->live.len, processes->live.at[*index].pid < pid);
    struct process *process = *index < processes->live.len ? &processes->live.at[*index] : NULL;
    return process && process->pid == pid ? process : NULL;
}

/* A process with one thread and nothing mapped, in place of any that had this ID. */
static struct process *begin(struct processes *processes, pid_t pid)
{
    size_t index;
    struct process *process = find(processes, pid, &index);
    if (!process)
        process = vec_insert(&processes->live, index);
    if (process) {
        vec_free(&process->regions);
        *process = (struct process){.pid = pid, .threads = 1};
    }
    return process;
}

struct process *processes_get(struct processes *processes, pid_t pid)
{
    size_t index;
    struct process *process = find(processes, pid, &index);
    if (process)
        return process;
    process = begin(processes, pid);
    return process && read_process(processes, process) ? process : NULL;
}

static bool on_mmap(struct processes *processes, struct event_record *record)
{
    struct cursor *in = &record->body;
    struct mapped_file mapped = {.pid = (pid_t)cursor_u32(in), .age = events_now() - record->time};
    cursor_u32(in); /* the thread */
    mapped.start = cursor_u64(in);
    mapped.end = mapped.start + cursor_u64(in);
    mapped.offset = cursor_u64(in);
    struct cursor file = cursor_split(in, 24);
    if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        const size_t len = cursor_u32(&file) & 0xff;
        mapped.build_id = identity_of_build(file.at, file.failed ? 0 : len);
    } else {
        cursor_u64(&file); /* the device, which stat reports differently on btrfs and overlayfs */
        mapped.inode = cursor_u64(&file);
    }
    cursor_u64(in); /* protection and flags */
    mapped.path = cursor_cstr(in);
    struct process *process = processes_get(processes, mapped.pid);
    return process && add_mapping(processes, process, &mapped);
}

static bool on_exec(struct processes *processes, struct cursor *in)
{
    struct process *process = begin(processes, (pid_t)cursor_u32(in));
    cursor_u32(in); /* the thread */
    if (process)
        set_name(process, cursor_cstr(in));
    return process != NULL;
}

static bool on_fork(struct processes *processes, struct cursor *in)
{
    const pid_t pid = (pid_t)cursor_u32(in), parent_pid = (pid_t)cursor_u32(in);
    struct process *parent = processes_get(processes, parent_pid);
    if (!parent)
        return false;
    if (pid == parent_pid) {
        parent->threads++;
        return true;
    }
    const struct process model = *parent;
    struct process *child = begin(processes, pid);
    if (!child)
        return false;
    set_name(child, model.name);
    vec_each (region, &model.regions)
        if (!vec_add(&child->regions, *region))
            return false;
    return true;
}

static void on_thread_exit(struct processes *processes, struct cursor *in)
{
    size_t index;
    struct process *process = find(processes, (pid_t)cursor_u32(in), &index);
    if (process && --process->threads <= 0) {
        vec_free(&process->regions);
        memmove(process, process + 1, (--processes->live.len - index) * sizeof *process);
    }
}

static void forget_all(struct processes *processes)
{
    vec_each (process, &processes->live)
        vec_free(&process->regions);
    vec_free(&processes->live);
}

bool processes_update(struct processes *processes, struct event_record *record)
{
    switch (record->header.type) {
    case PERF_RECORD_MMAP2:
        return on_mmap(processes, record);
    case PERF_RECORD_COMM:
        return !(record->header.misc & PERF_RECORD_MISC_COMM_EXEC) ||
               on_exec(processes, &record->body);
    case PERF_RECORD_FORK:
        return on_fork(processes, &record->body);
    case PERF_RECORD_EXIT:
        on_thread_exit(processes, &record->body);
        return true;
    case PERF_RECORD_LOST: /* what we know may be stale, so /proc is asked again */
        forget_all(processes);
        return true;
    default:
        return true;
    }
}

void processes_free(struct processes *processes)
{
    forget_all(processes);
    modules_free(&processes->modules);
}
