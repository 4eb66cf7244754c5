/* SPDX-License-Identifier: 0BSD */
/*
 * Starting the process again, as its twin, without exec: the twin and a fresh copy of the loader
 * are mapped as the kernel would map them, and the loader is entered with the original stack. What
 * the kernel knows of the process, such as its file, name and privileges, stays as it is.
 */
#ifndef PICKER_RESTART_H
#define PICKER_RESTART_H

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "format.h"
#include "machine.h"

enum { MAX_LIBRARIES = 512, RSEQ_UNREGISTER = 1, RSEQ_FIRST_SIZE = 32 };

extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));

/* What the kernel put on the stack. */
struct start_stack {
    char **argv;
    Elf64_auxv_t *auxv;
    uintptr_t bias; /* of the program that is running */
};

/* An open file, and a view of all of it. `fd` is negative if it could not be opened. */
struct open_elf {
    long fd;
    struct twin_elf elf;
};

struct range {
    uintptr_t begin, end;
};

struct loaded {
    struct range range;
    uintptr_t bias;
};

static uint64_t aux_value(const struct start_stack *start, uint64_t type)
{
    for (const Elf64_auxv_t *entry = start->auxv; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            return entry->a_un.a_val;
    return 0;
}

static void aux_set(const struct start_stack *start, uint64_t type, uint64_t value)
{
    for (Elf64_auxv_t *entry = start->auxv; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            entry->a_un.a_val = value;
}

static void unmap(struct range range)
{
    if (range.end > range.begin)
        kernel(SYS_munmap, range.begin, range.end - range.begin);
}

static struct open_elf open_elf(const void *path)
{
    struct open_elf file = {kernel(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), {NULL, 0}};
    const long size = kernel(SYS_lseek, file.fd, 0, SEEK_END);
    const long at = size > 0 ? kernel(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, file.fd) : -1;
    if (at > 0)
        file.elf = (struct twin_elf){(const uint8_t *)at, (size_t)size};
    return file;
}

static void close_elf(const struct open_elf *file)
{
    unmap((struct range){(uintptr_t)file->elf.data, (uintptr_t)file->elf.data + file->elf.size});
    if (file->fd >= 0)
        kernel(SYS_close, file->fd);
}

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) & -unit;
}

/* The whole pages that the segments take. */
static struct range extent(const Elf64_Phdr *segment, size_t count, uintptr_t bias, uintptr_t page)
{
    struct range range = {0, 0};
    for (; count--; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (!range.end)
            range.begin = (bias + segment->p_vaddr) & -page;
        range.end = round_up(bias + segment->p_vaddr + segment->p_memsz, page);
    }
    return range;
}

/* `offset` is that of the segment's ELF image in the file. */
static bool load_segment(const Elf64_Phdr *segment, uintptr_t bias, long fd, uint64_t offset,
                         uintptr_t page)
{
    const uintptr_t address = bias + segment->p_vaddr, begin = address & -page;
    const uintptr_t filled = address + segment->p_filesz, file_end = round_up(filled, page);
    const uintptr_t end = round_up(address + segment->p_memsz, page);
    const int access = (segment->p_flags & PF_R ? PROT_READ : 0) |
                       (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                       (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (file_end > begin &&
        kernel(SYS_mmap, begin, file_end - begin, access, MAP_PRIVATE | MAP_FIXED, fd,
               offset + segment->p_offset - (address - begin)) < 0)
        return false;
    if (segment->p_memsz > segment->p_filesz && segment->p_flags & PF_W)
        for (volatile char *at = (char *)filled; at < (char *)file_end; at++)
            *at = 0;
    return end == file_end || kernel(SYS_mprotect, file_end, end - file_end, access) == 0;
}

/* Maps an ELF image that lies somewhere in the file. Unmap `loaded->range` after a failure. */
static bool load(const struct open_elf *file, struct twin_elf image, uintptr_t page,
                 struct loaded *loaded)
{
    size_t count;
    const Elf64_Phdr *segments = twin_segments(image, &count);
    const struct range wanted = extent(segments, count, 0, page);
    uintptr_t alignment = page;
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_align > alignment)
            alignment = segments[i].p_align;
    if (wanted.begin || !wanted.end)
        return false;
    const uintptr_t size = wanted.end + alignment - page;
    const long at = kernel(SYS_mmap, 0, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (at < 0)
        return false;
    *loaded =
        (struct loaded){{(uintptr_t)at, (uintptr_t)at + size}, round_up((uintptr_t)at, alignment)};
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD &&
            !load_segment(&segments[i], loaded->bias, file->fd,
                          (uint64_t)(image.data - file->elf.data), page))
            return false;
    return true;
}

/* Gives the loaded twin the run path that its carrier has now. The carrier stays mapped. */
static bool adopt_run_path(const struct start_stack *start, struct twin_elf carrier,
                           struct twin_elf twin, uintptr_t bias)
{
    const Elf64_Dyn *wanted = twin_run_path(carrier);
    const Elf64_Phdr *segment = twin_segment(twin, PT_DYNAMIC);
    if (!segment || !(segment->p_flags & PF_W))
        return false;
    for (Elf64_Dyn *entry = (Elf64_Dyn *)(bias + segment->p_vaddr); entry->d_tag; entry++) {
        if (entry->d_tag != DT_RPATH && entry->d_tag != DT_RUNPATH)
            continue;
        entry->d_tag = wanted ? wanted->d_tag : TWIN_IGNORED_TAG;
        if (wanted)
            entry->d_un.d_val = start->bias + twin_value(carrier, DT_STRTAB) + wanted->d_un.d_val -
                                (bias + twin_value(twin, DT_STRTAB));
    }
    return !wanted || twin_run_path(twin);
}

/* What the first loader has mapped, apart from the program and the kernel's own library. */
struct libraries {
    const struct start_stack *start;
    size_t count;
    struct range ranges[MAX_LIBRARIES];
};

/* Whether some code has run already, which would then run twice. */
static bool starts_early(const struct dl_phdr_info *binary)
{
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
        const Elf64_Dyn *entry = (const Elf64_Dyn *)(binary->dlpi_addr + segment->p_vaddr);
        for (; segment->p_type == PT_DYNAMIC && entry->d_tag; entry++)
            if (entry->d_tag == DT_AUDIT || entry->d_tag == DT_DEPAUDIT ||
                (entry->d_tag == DT_FLAGS_1 && entry->d_un.d_val & DF_1_INITFIRST))
                return true;
    }
    return false;
}

static int list_library(struct dl_phdr_info *binary, size_t size, void *context)
{
    struct libraries *libraries = context;
    const struct start_stack *start = libraries->start;
    const struct range range = extent(binary->dlpi_phdr, binary->dlpi_phnum, binary->dlpi_addr,
                                      aux_value(start, AT_PAGESZ));
    (void)size;
    if (libraries->count == MAX_LIBRARIES || starts_early(binary))
        return 1;
    if (binary->dlpi_addr != start->bias && range.begin != aux_value(start, AT_SYSINFO_EHDR))
        libraries->ranges[libraries->count++] = range;
    return 0;
}

/* A thread has one area for restartable sequences, and the new libc will want to register its. */
static bool release_rseq(void)
{
    if (!&__rseq_size || !__rseq_size)
        return true;
    return kernel(SYS_rseq, thread_pointer() + __rseq_offset,
                  __rseq_size < RSEQ_FIRST_SIZE ? RSEQ_FIRST_SIZE : __rseq_size, RSEQ_UNREGISTER,
                  RSEQ_SIGNATURE) == 0;
}

/* The steps that can fail. The last is the only one that the program could notice. */
static bool prepare(const struct open_elf *carrier, struct twin_elf twin,
                    const struct open_elf *loader, struct loaded loaded[2],
                    struct libraries *libraries)
{
    const uintptr_t page = aux_value(libraries->start, AT_PAGESZ);
    if (!twin_segment(twin, PT_PHDR) || dl_iterate_phdr(list_library, libraries) != 0)
        return false;
    if (!load(carrier, twin, page, &loaded[0]) || !load(loader, loader->elf, page, &loaded[1]))
        return false;
    if (!adopt_run_path(libraries->start, carrier->elf, twin, loaded[0].bias))
        return false;
    return release_rseq();
}

/* Closes the carrier and never returns; or returns, with the process as it was. */
static void restart_as(const struct start_stack *start, const struct open_elf *carrier,
                       struct twin_elf twin)
{
    const Elf64_Phdr *interpreter = twin_segment(carrier->elf, PT_INTERP);
    if (!interpreter)
        return;
    const struct open_elf loader = open_elf(carrier->elf.data + interpreter->p_offset);
    struct loaded loaded[2] = {{{0, 0}, 0}, {{0, 0}, 0}}; /* the twin, and the loader */
    struct libraries libraries;
    libraries.start = start;
    libraries.count = 0;
    if (!prepare(carrier, twin, &loader, loaded, &libraries)) {
        unmap(loaded[0].range);
        unmap(loaded[1].range);
        close_elf(&loader);
        return;
    }
    const Elf64_Ehdr *header = (const void *)twin.data;
    const uintptr_t entry = loaded[1].bias + ((const Elf64_Ehdr *)loader.elf.data)->e_entry;
    aux_set(start, AT_PHDR, loaded[0].bias + twin_segment(twin, PT_PHDR)->p_vaddr);
    aux_set(start, AT_PHNUM, header->e_phnum);
    aux_set(start, AT_ENTRY, loaded[0].bias + header->e_entry);
    aux_set(start, AT_BASE, loaded[1].bias);
    close_elf(&loader);
    close_elf(carrier);
    for (size_t i = 0; i < libraries.count; i++)
        unmap(libraries.ranges[i]);
    start_at(entry, start->argv - 1);
}

#endif
