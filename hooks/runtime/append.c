/* SPDX-License-Identifier: 0BSD */
/*
 * Adding a record to a run file. Writers append under a shared lock. Whoever replaces or renames
 * the file holds the exclusive one, so a writer that finds the name still leading to its locked
 * file knows that what it appends will be read.
 */
#include "save.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

enum {
    GROWTH_IN_RECORDS = 64,
    LEAST_GROWTH = 32 << 10,
    MOST_GROWTH = 256 << 10,
};

enum append_outcome { SAVED, BUSY, CHANGED, UNUSABLE, FAILED };

struct run_file {
    int folder, fd;
    const struct counters *counters;
    struct run_record *record;
    char name[RUN_FILE_NAME_SIZE];
    struct run_header header;
    struct stat status;
};

void run_file_name(char *end, const struct counters *counters, uint32_t number, const char *suffix)
{
    const char *binary = counters->identity->name;
    /* Names with ".tmp" in them get tidied away. */
    for (const char *at = binary; *at && at < binary + RUN_FILE_KEPT_NAME; at++)
        *end++ = (char)(*at == '/' || !__builtin_memcmp(at, ".tmp", 4) ? '_' : *at);
    end = name_add_hex(name_add(end, "-"), counters->part->file_id);
    if (number)
        end = name_add_decimal(name_add(end, "."), number);
    name_add(end, suffix);
}

void run_header_fill(struct run_header *header, const struct counters *counters, const void *layout,
                     size_t size)
{
    const struct hook_identity *identity = counters->identity;
    const struct hook_part *part = counters->part;
    *header = (struct run_header){
        .magic = RUN_MAGIC,
        .version = le32_of(RUN_VERSION),
        .layout_size = le32_of((uint32_t)size),
        .slots = le32_of((uint32_t)counters->slots),
        .origin = le64_of(sys_random()),
        .binary = identity->binary,
        .package = le64_of(part->package),
        .file_id = le64_of(part->file_id),
        .repeats_runs = part->repeats_runs,
        .layout_checksum = le64_of(run_checksum(0, layout, size)),
    };
    __builtin_memcpy(header->family, part->family, sizeof part->family - 1);
    __builtin_memcpy(header->name, identity->name, sizeof identity->name - 1);
    __builtin_memcpy(header->package_name, identity->package_name, HOOK_NAME_SIZE - 1);
}

/* Puts a file of the header, the layout and one record in place, in one step. */
static bool write_whole(struct run_file *file, const void *layout, struct run_record *record,
                        bool replace)
{
    struct run_header header = file->header;
    const size_t layout_size = le32_get(header.layout_size);
    header.merged_size = le32_of((uint32_t)(sizeof header + layout_size + record_size(record)));
    header.checksum = le64_of(run_header_checksum(&header));
    record_seal(record, header.origin);

    /* Only the lock's holder replaces, so it can reuse a name and leave little behind. */
    char temporary[RUN_FILE_NAME_SIZE];
    char *end = name_add(name_add(temporary, file->name), ".tmp");
    if (replace)
        sys_remove(file->folder, temporary, 0);
    else
        name_add_hex(name_add(end, "-"), le64_get(header.origin));
    const int fd = sys_open(file->folder, temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0)
        return false;
    syscall(SYS_fchmod, fd, 0600);
    bool ok = sys_write(fd, &header, sizeof header) && sys_write(fd, layout, layout_size) &&
              sys_write(fd, record, record_size(record));
    /* Network file systems report a full disk only here. */
    ok = syscall(SYS_close, fd) == 0 && ok &&
         (replace ? sys_rename : sys_rename_new)(file->folder, temporary, file->name);
    if (!ok)
        sys_remove(file->folder, temporary, 0);
    return ok;
}

static enum append_outcome create(struct run_file *file)
{
    struct space layout = {0};
    const long size = layout_take(file->counters, &layout);
    if (size < 0)
        return FAILED;
    run_header_fill(&file->header, file->counters, layout.data, (size_t)size);
    const enum append_outcome outcome = write_whole(file, layout.data, file->record, false) ? SAVED
                                        : errno == EEXIST ? CHANGED
                                                          : FAILED;
    space_release(&layout);
    return outcome;
}

/* Replaces the locked file, whose header has been read, by one record that includes the new one. */
static bool merge_down(struct run_file *file)
{
    const size_t size = (size_t)file->status.st_size - sizeof file->header;
    const size_t added = record_size(file->record);
    struct space content, merged = {0};
    if (!space_get(&content, size + added))
        return false;
    __builtin_memcpy(content.data + size, file->record, added);
    const struct run_scan scan = {.at = content.data + le32_get(file->header.layout_size),
                                  .end = content.data + size + added,
                                  .origin = le64_get(file->header.origin)};
    const bool ok = sys_read_all(file->fd, content.data, size) &&
                    compact_records(scan, file->counters->slots, &merged) &&
                    write_whole(file, content.data, record_in(&merged), true);
    space_release(&merged);
    space_release(&content);
    return ok;
}

static bool is_usable(struct run_file *file)
{
    const struct run_header *header = &file->header;
    const struct hook_part *part = file->counters->part;
    return sys_stat(file->fd, "", &file->status) && S_ISREG(file->status.st_mode) &&
           sys_read_all(file->fd, &file->header, sizeof *header) &&
           le64_get(header->checksum) == run_header_checksum(header) &&
           le32_get(header->version) == RUN_VERSION && le64_get(header->file_id) == part->file_id &&
           le32_get(header->slots) == file->counters->slots &&
           (uint64_t)file->status.st_size >= sizeof *header + le32_get(header->layout_size) &&
           (uint64_t)file->status.st_size < RUN_MAX_FILE_SIZE / 2;
}

/* Also brings the size up to date. */
static bool still_has_its_name(struct run_file *file)
{
    const ino_t inode = file->status.st_ino;
    return sys_stat(file->folder, file->name, &file->status) && file->status.st_ino == inode &&
           (uint64_t)file->status.st_size >=
               sizeof file->header + le32_get(file->header.layout_size);
}

static bool lock_file(const struct run_file *file, int kind)
{
    return syscall(SYS_flock, file->fd, kind | LOCK_NB) == 0;
}

/* Merging has a fixed cost, and one for all that is there already. Many runs should share both. */
static uint64_t size_due_for_merging(const struct run_file *file)
{
    const uint64_t merged = le32_get(file->header.merged_size);
    uint64_t growth = LEAST_GROWTH + GROWTH_IN_RECORDS * (uint64_t)record_size(file->record);
    growth = growth < MOST_GROWTH ? growth : MOST_GROWTH;
    return merged + (merged > growth ? merged : growth);
}

static enum append_outcome add_to_open_file(struct run_file *file, bool at_any_size)
{
    if (!is_usable(file))
        return UNUSABLE;
    const uint64_t due = size_due_for_merging(file);
    const uint64_t size = (uint64_t)file->status.st_size;
    const bool alone = size > due && lock_file(file, LOCK_EX);
    /* A crowd of writers would keep the shared lock among them for ever. */
    if (!alone && size > 2 * due && !at_any_size)
        return BUSY;
    if (!alone && !lock_file(file, LOCK_SH))
        return errno == EWOULDBLOCK ? BUSY : FAILED;

    record_seal(file->record, file->header.origin);
    enum append_outcome outcome = CHANGED;
    if (still_has_its_name(file))
        outcome = (alone && merge_down(file)) ||
                          sys_write(file->fd, file->record, record_size(file->record))
                      ? SAVED
                      : FAILED;
    /* Closing is not enough if another thread has just forked. */
    lock_file(file, LOCK_UN);
    return outcome;
}

static enum append_outcome try_file(struct run_file *file, bool at_any_size)
{
    file->fd = sys_open(file->folder, file->name, O_RDWR | O_APPEND);
    if (file->fd < 0)
        return errno == ENOENT ? create(file) : errno == EMFILE ? FAILED : UNUSABLE;
    const enum append_outcome outcome = add_to_open_file(file, at_any_size);
    sys_close(file->fd);
    return outcome;
}

bool append_record(int folder, const struct counters *counters, struct run_record *record)
{
    struct run_file file = {.folder = folder, .counters = counters, .record = record};
    /* The second time round, a file that grows too large is better than a lost run. */
    for (uint32_t turn = 0; turn < 2 * RUN_FILES; turn++) {
        run_file_name(file.name, counters, turn % RUN_FILES, ".prof");
        for (unsigned round = 0; round <= RUN_FILE_PAUSES; round++) {
            const enum append_outcome outcome = try_file(&file, turn >= RUN_FILES);
            if (outcome == SAVED || outcome == FAILED)
                return outcome == SAVED;
            if (outcome == UNUSABLE)
                break;
            if (outcome == BUSY && round < RUN_FILE_PAUSES)
                sys_pause(round);
        }
    }
    errno = EBUSY;
    return false;
}
