#include "package/code_check.h"

#include <sys/stat.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/rows.h"
#include "object/elf_file.h"
#include "twin/switches.h"

enum { OUTPUTS_VERSION = 1 };

/* 0 if the file is missing. */
static uint64_t stamp_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return 0;
    return hash_and_u64(hash_and_u64((uint64_t)info.st_size, (uint64_t)info.st_ctim.tv_sec),
                        (uint64_t)info.st_ctim.tv_nsec);
}

/* Of the executable sections; of the whole file if those are empty, as in an LTO object. */
static uint64_t code_digest(const char *path)
{
    struct mapping file;
    if (!fs_map(path, &file, NULL))
        return 0;
    Elf *elf = elf_over(file.data, file.len);
    uint64_t digest = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf_Data *code = gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR)
                                   ? elf_rawdata(section, NULL)
                                   : NULL;
        if (code && code->d_buf && code->d_size)
            digest = hash_and_u64(digest, hash_bytes(code->d_buf, code->d_size));
    }
    elf_end(elf);
    if (!digest)
        digest = hash_bytes(file.data, file.len);
    fs_unmap(&file);
    return digest;
}

static void put_file(struct buf *rows, const char *path)
{
    row_begin(rows, "output");
    row_str(rows, path);
    row_hex(rows, stamp_of(path));
    row_hex(rows, code_digest(path));
    row_end(rows);
}

bool code_check_save(const struct package *package, const struct build_log *log, prof_error *err)
{
    struct strv paths = {0};
    vec_each (call, &log->calls) {
        if (call->outcome == OUTCOME_OPTIMIZED)
            strv_extend(&paths, call->objects.at);
        if (call->binary && (package->phase == PHASE_OPTIMIZED || call->binary_id))
            strv_add(&paths, call->binary);
    }
    strv_sort_unique(&paths);
    struct buf rows = {.failed = paths.failed};
    row_put_u64(&rows, "profctl-outputs", OUTPUTS_VERSION);
    vec_each (path, &paths)
        if (fs_exists(*path))
            put_file(&rows, *path);
    const bool ok = fs_write(package_path(package, "outputs").s, &rows, 0, err);
    buf_free(&rows);
    strv_free(&paths);
    return ok;
}

static void check_file(const struct strv *row, struct code_check *check)
{
    const char *path = row_field(row, 1);
    const uint64_t stamp = stamp_of(path);
    const uint64_t expected = row_field_hex(row, 3);
    const uint64_t found = stamp == row_field_hex(row, 2) ? expected : code_digest(path);
    if (found == expected || code_digest(twin_aside_path(path).s) == expected)
        check->intact++;
    else if (found && !check->replaced++)
        check->first_replaced = path_of("%s", path);
}

struct code_check code_check_run(const struct package *package)
{
    struct code_check check = {0};
    struct mapping file;
    if (*package->manager || !fs_map(package_path(package, "outputs").s, &file, NULL))
        return check;
    struct cursor in = cursor_over(file.data, file.len);
    struct strv row = {0};
    if (row_next(&in, &row) && row_field_u64(&row, 1) == OUTPUTS_VERSION)
        while (row_next(&in, &row))
            if (row_is(&row, "output"))
                check_file(&row, &check);
    strv_free(&row);
    fs_unmap(&file);
    return check;
}
