/* Finding the runtime's note in the ELF images that a process has mapped. */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "flush/remote.h"

enum { MAX_SEGMENTS = 64, MAX_NOTES_SIZE = 1 << 15, MAX_MAPS_SIZE = 1 << 30 };

static bool read_maps(pid_t pid, struct buf *maps, prof_error *err)
{
    return fs_read(path_of("/proc/%d/maps", pid).s, MAX_MAPS_SIZE, maps, err);
}

/*
 * The path in the next line that maps a file's beginning readably, and its address; or NULL. Any
 * part of `program` will do, since its twin begins in the middle.
 */
static const char *next_file(char **maps, const char *program, uint64_t *start)
{
    for (const char *line; (line = strsep(maps, "\n"));) {
        char readable;
        uint64_t offset, inode;
        int path_at = 0;
        if (sscanf(line, "%" SCNx64 "-%*x %c%*s %" SCNx64 " %*s %" SCNu64 " %n", start, &readable,
                   &offset, &inode, &path_at) != 4)
            continue;
        const char *path = line + path_at;
        /* Reading a device's memory can have effects. */
        if (readable == 'r' && (!offset || str_eq(path, program)) && inode &&
            (!str_starts(path, "/dev/") || str_starts(path, "/dev/shm/")))
            return path;
    }
    return NULL;
}

void remote_list_files(pid_t pid, struct strv *paths)
{
    struct buf maps = {0};
    char *rest = read_maps(pid, &maps, NULL) ? maps.data : NULL;
    uint64_t start;
    for (const char *path; (path = next_file(&rest, "", &start));)
        strv_add(paths, path);
    buf_free(&maps);
}

/* Gives the number of segments, in their 64-bit form; 0 unless this is an ELF image. */
static size_t read_segments(const struct remote *remote, uint64_t start,
                            Elf64_Phdr segments[MAX_SEGMENTS], size_t *word_size)
{
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } header;
    if (!remote_read(remote, start, &header, sizeof header) ||
        memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    *word_size = header.wide.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    const size_t count = *word_size == 8 ? header.wide.e_phnum : header.narrow.e_phnum;
    if (count > MAX_SEGMENTS)
        return 0;
    if (*word_size == 8)
        return remote_read(remote, start + header.wide.e_phoff, segments, count * sizeof *segments)
                   ? count
                   : 0;
    Elf32_Phdr narrow[MAX_SEGMENTS];
    if (!remote_read(remote, start + header.narrow.e_phoff, narrow, count * sizeof *narrow))
        return 0;
    for (size_t i = 0; i < count; i++)
        segments[i] = (Elf64_Phdr){.p_type = narrow[i].p_type,
                                   .p_offset = narrow[i].p_offset,
                                   .p_vaddr = narrow[i].p_vaddr,
                                   .p_memsz = narrow[i].p_memsz};
    return count;
}

static bool read_note(const struct remote *remote, uint64_t at, const Elf64_Phdr *segment,
                      struct remote_binary *binary)
{
    uint8_t notes[MAX_NOTES_SIZE];
    const size_t size = segment->p_memsz < sizeof notes ? (size_t)segment->p_memsz : sizeof notes;
    if (size < sizeof(struct hook_note) || !remote_read(remote, at, notes, size))
        return false;
    const struct hook_note *note = hook_find_note(notes, size, false);
    if (!note)
        return false;
    binary->identity = note->identity;
    binary->module =
        at + (uint64_t)((const uint8_t *)note - notes + (int64_t)hook_module_distance(note));
    uint64_t own_address;
    return remote_read(remote, binary->module + offsetof(struct hook_module, address), &own_address,
                       sizeof own_address) &&
           own_address == binary->module;
}

static bool read_binary(const struct remote *remote, uint64_t start, struct remote_binary *binary)
{
    Elf64_Phdr segments[MAX_SEGMENTS];
    const size_t count = read_segments(remote, start, segments, &binary->word_size);
    size_t first = 0;
    while (first < count && segments[first].p_type != PT_LOAD)
        first++;
    for (size_t i = 0; first < count && i < count; i++) {
        const uint64_t bias = start - (segments[first].p_vaddr - segments[first].p_offset);
        if (segments[i].p_type == PT_NOTE &&
            read_note(remote, bias + segments[i].p_vaddr, &segments[i], binary))
            return true;
    }
    return false;
}

bool remote_find_binaries(const struct remote *remote, remote_binary_list *binaries,
                          prof_error *err)
{
    struct buf maps = {0};
    struct remote_binary binary;
    bool ok = read_maps(remote->pid, &maps, err);
    char *rest = maps.data, program[PATH_MAX + 1] = "";
    if (readlink(path_of("/proc/%d/exe", remote->pid).s, program, PATH_MAX) < 0)
        *program = '\0';
    for (uint64_t start; ok && next_file(&rest, program, &start);)
        if (read_binary(remote, start, &binary))
            ok = vec_add(binaries, binary) || fail_memory(err);
    buf_free(&maps);
    return ok;
}
