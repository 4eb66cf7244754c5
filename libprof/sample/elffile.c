#include "sample/elffile.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/path.h"
#include "base/strv.h"

struct identity identity_of_build(const uint8_t *id, size_t len)
{
    struct identity identity = {0};
    for (size_t i = 0; i < len && i < 20; i++)
        snprintf(identity.s + 2 * i, 3, "%02x", id[i]);
    return identity;
}

struct identity elf_file_build_id(const struct elf_file *file)
{
    const void *id = NULL;
    const ssize_t len = dwelf_elf_gnu_build_id(file->elf, &id);
    return identity_of_build(id, len > 0 ? (size_t)len : 0);
}

struct identity identity_of(const struct elf_file *file)
{
    struct identity identity = elf_file_build_id(file);
    if (!identity.s[0])
        snprintf(identity.s, sizeof identity.s, "%lld@%lld.%09ld", (long long)file->info.st_size,
                 (long long)file->info.st_mtim.tv_sec, file->info.st_mtim.tv_nsec);
    return identity;
}

/* What a debug file must match: the build ID if the binary has one, else the link's checksum. */
struct debug_search {
    struct identity build_id;
    const char *link;
    GElf_Word crc;
    const struct stat *binary;
};

static GElf_Word checksum(int fd)
{
    uLong crc = 0;
    Bytef chunk[65536];
    off_t offset = 0;
    for (ssize_t got; (got = pread(fd, chunk, sizeof chunk, offset)) > 0; offset += got)
        crc = crc32(crc, chunk, (uInt)got);
    return (GElf_Word)crc;
}

static bool try_file(struct elf_file *debug, const struct debug_search *search, const char *path)
{
    if (!elf_file_open(debug, path))
        return false;
    const bool is_binary = debug->info.st_ino == search->binary->st_ino &&
                           debug->info.st_dev == search->binary->st_dev;
    if (!is_binary &&
        (search->build_id.s[0] ? str_eq(elf_file_build_id(debug).s, search->build_id.s)
                               : checksum(debug->fd) == search->crc))
        return true;
    elf_file_close(debug);
    return false;
}

static bool try_dir(struct elf_file *debug, const struct debug_search *search, const char *root,
                    const char *home)
{
    const char *id = search->build_id.s;
    return (*id &&
            try_file(debug, search, path_of("%s/.build-id/%.2s/%s.debug", root, id, id + 2).s)) ||
           (search->link &&
            try_file(debug, search, path_of("%s%s/%s", root, home, search->link).s));
}

bool elf_file_open_debug(struct elf_file *debug, const struct elf_file *binary, const char *path,
                         char *const *dirs)
{
    struct debug_search search = {.build_id = elf_file_build_id(binary), .binary = &binary->info};
    search.link = dwelf_elf_gnu_debuglink(binary->elf, &search.crc);
    const struct path home = path_dir(path);
    for (; dirs && *dirs; dirs++)
        if (try_dir(debug, &search, *dirs, home.s))
            return true;
    if (try_dir(debug, &search, "/usr/lib/debug", home.s))
        return true;
    return search.link &&
           (try_file(debug, &search, path_of("%s/%s", home.s, search.link).s) ||
            try_file(debug, &search, path_of("%s/.debug/%s", home.s, search.link).s));
}
