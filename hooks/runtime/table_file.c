/* SPDX-License-Identifier: 0BSD */
/*
 * Creating and mapping a table. The mapping keeps a shared lock after the descriptor is closed, and
 * whoever renames the file holds the exclusive one, so what is added through it will be read.
 */
#include "table.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum table_outcome { TABLE_MAPPED, TABLE_AGAIN, TABLE_BUSY, TABLE_UNUSABLE, TABLE_FAILED };

struct table_request {
    struct mapped_table *table;
    int folder;
    const struct counters *counters;
    char name[RUN_FILE_NAME_SIZE];
};

static struct table_extent extent_for(const struct mapped_table *table, uint32_t layout_size)
{
    return table_extent_of(layout_size, table->slot_count, table->site_count);
}

static void point_into(struct mapped_table *table, uint8_t *file, struct table_extent at)
{
    table->head = (struct table_head *)(file + at.head);
    table->groups = (struct table_group *)(file + at.groups);
    table->sites = (struct table_site *)(file + at.sites);
}

/* All the bytes of a new table. */
static bool make_image(const struct table_request *request, struct space *image)
{
    struct mapped_table table = *request->table;
    struct space layout = {0};
    const long layout_size = layout_take(request->counters, &layout);
    const struct table_extent at = extent_for(&table, (uint32_t)layout_size);
    if (layout_size < 0 || at.end >= RUN_MAX_FILE_SIZE || !space_get(image, at.end)) {
        space_release(&layout);
        return false;
    }
    struct run_header *header = (struct run_header *)image->data;
    run_header_fill(header, request->counters, layout.data, (size_t)layout_size);
    __builtin_memcpy(header->magic, TABLE_MAGIC, sizeof header->magic);
    header->version = le32_of(TABLE_VERSION);
    header->checksum = le64_of(run_header_checksum(header));
    __builtin_memcpy(header + 1, layout.data, (size_t)layout_size);
    space_release(&layout);

    point_into(&table, image->data, at);
    *table.head = (struct table_head){.one = 1, .sites = table.site_count};
    for (struct table_group *group = table.groups; group < (struct table_group *)table.sites;
         group++)
        __builtin_memset(group->rules, TABLE_NO_RULE, sizeof group->rules);
    for (uint32_t i = 0; i < table.site_count; i++)
        table.sites[i].slot = TABLE_NO_SLOT;
    return true;
}

/*
 * A store to a mapping raises SIGBUS if it needs a block of a full disk. So every byte is written
 * now, and btrfs is asked to change the file in place.
 */
static bool write_image(int fd, const struct space *image)
{
    enum { NO_COPY_ON_WRITE = 0x00800000 };
    syscall(SYS_ioctl, fd, _IOW('f', 2, long) /* FS_IOC_SETFLAGS */, &(int[2]){NO_COPY_ON_WRITE});
    syscall(SYS_fchmod, fd, 0600);
    const bool written = sys_write(fd, image->data, image->size);
    return syscall(SYS_close, fd) == 0 && written;
}

static enum table_outcome create_table(const struct table_request *request)
{
    struct space image;
    if (!make_image(request, &image))
        return TABLE_FAILED;
    char temporary[RUN_FILE_NAME_SIZE];
    name_add_hex(name_add(name_add(temporary, request->name), ".tmp-"), sys_random());
    const int fd = sys_open(request->folder, temporary, O_WRONLY | O_CREAT | O_EXCL);
    const bool written = fd >= 0 && write_image(fd, &image);
    space_release(&image);
    if (written && sys_rename_new(request->folder, temporary, request->name))
        return TABLE_AGAIN;
    const bool overtaken = written && errno == EEXIST;
    if (fd >= 0)
        sys_remove(request->folder, temporary, 0);
    return overtaken ? TABLE_AGAIN : TABLE_FAILED;
}

static bool is_own_header(const struct table_request *request, const struct run_header *header)
{
    return le64_get(header->checksum) == run_header_checksum(header) &&
           !__builtin_memcmp(header->magic, TABLE_MAGIC, sizeof header->magic) &&
           le32_get(header->version) == TABLE_VERSION &&
           le64_get(header->file_id) == request->counters->part->file_id &&
           le32_get(header->slots) == request->table->slot_count;
}

static enum table_outcome map_open_table(const struct table_request *request, int fd)
{
    struct mapped_table *table = request->table;
    struct run_header header;
    struct stat opened, named;
    if (!sys_stat(fd, "", &opened) || !S_ISREG(opened.st_mode) ||
        !sys_read_all(fd, &header, sizeof header) || !is_own_header(request, &header))
        return TABLE_UNUSABLE;
    const struct table_extent at = extent_for(table, le32_get(header.layout_size));
    if ((uint64_t)opened.st_size != at.end || at.end >= RUN_MAX_FILE_SIZE)
        return TABLE_UNUSABLE;
    if (syscall(SYS_flock, fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? TABLE_BUSY : TABLE_FAILED;
    if (!sys_stat(request->folder, request->name, &named) || named.st_ino != opened.st_ino)
        return TABLE_AGAIN;
    void *file = mmap(NULL, (size_t)at.end, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED)
        return TABLE_FAILED;
    table->mapping = (struct space){.data = file, .size = (size_t)at.end};
    point_into(table, file, at);
    return TABLE_MAPPED;
}

static enum table_outcome try_table(const struct table_request *request)
{
    const int fd = sys_open(request->folder, request->name, O_RDWR);
    if (fd < 0)
        return errno == ENOENT   ? create_table(request)
               : errno == EMFILE ? TABLE_FAILED
                                 : TABLE_UNUSABLE;
    const enum table_outcome outcome = map_open_table(request, fd);
    sys_close(fd);
    return outcome;
}

bool table_map(struct mapped_table *table, int folder, const struct counters *counters,
               uint64_t sites)
{
    struct table_request request = {.table = table, .folder = folder, .counters = counters};
    if (counters->slots > RUN_MAX_SLOTS)
        return false;
    /* Some places stay free, which keeps a search short. */
    *table = (struct mapped_table){.slot_count = (uint32_t)counters->slots,
                                   .site_count = (uint32_t)(sites + sites / 8)};
    for (uint32_t number = 0; number < RUN_FILES; number++) {
        run_file_name(request.name, counters, number, TABLE_SUFFIX);
        for (unsigned round = 0; round <= RUN_FILE_PAUSES; round++) {
            const enum table_outcome outcome = try_table(&request);
            if (outcome == TABLE_MAPPED || outcome == TABLE_FAILED)
                return outcome == TABLE_MAPPED;
            if (outcome == TABLE_UNUSABLE)
                break;
            if (outcome == TABLE_BUSY && round < RUN_FILE_PAUSES)
                sys_pause(round);
        }
    }
    return false;
}
