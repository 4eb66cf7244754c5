/* SPDX-License-Identifier: 0BSD */
/*
 * What the picker and libprof agree on. A binary carries its twin, an instrumented build of itself,
 * in one allocated section: the twin's whole ELF file, and then a struct twin_seal. Only
 * little-endian ELF64 files have twins. The functions here take any bytes, and call no library.
 */
#ifndef PICKER_FORMAT_H
#define PICKER_FORMAT_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TWIN_SECTION ".profctl.twin"
#define TWIN_SYMBOL "profctl_twin_v1"
#define TWIN_SEAL_SIZE 1048

/* A package's switches are files, named STORE/training/PACKAGE-ID.SUFFIX with 16 hex digits. */
#define TWIN_SWITCHES "/training/"
#define TWIN_STOPPED ".stopped"
#define TWIN_WINDOW ".window"

enum { TWIN_VERSION = 1, TWIN_MAX_SPANS = 64 };
enum twin_flags {
    TWIN_SERVICE = 1,
    TWIN_LIBRARY = 2,
    TWIN_BACKTRACES = 4 /* its language prints them on request */
};

struct twin_span {
    uint64_t address, size;
};

/* Written after the link. Until then it is zero, and the twin is never used. */
struct twin_seal {
    uint16_t version, flags;
    uint32_t one_in;
    uint32_t glibc_minor; /* the twin needs glibc 2.N */
    uint32_t span_count;
    uint64_t checksum;                      /* twin_checksum, as it was then */
    struct twin_span spans[TWIN_MAX_SPANS]; /* the binary's code and data, with the twin */
};
_Static_assert(sizeof(struct twin_seal) == TWIN_SEAL_SIZE, "the carrier reserves this much");

/* An ELF file's bytes, aligned to 8. */
struct twin_elf {
    const uint8_t *data;
    size_t size;
};

/* The program headers; none if the file is of another kind, or cut short. */
static inline const Elf64_Phdr *twin_segments(struct twin_elf elf, size_t *count)
{
    const Elf64_Ehdr *header = (const void *)elf.data;
    *count = 0;
    if (elf.size < sizeof *header || header->e_ident[EI_MAG0] != ELFMAG0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phentsize != sizeof(Elf64_Phdr) ||
        header->e_phoff % 8 || header->e_phoff > elf.size ||
        header->e_phnum > (elf.size - header->e_phoff) / sizeof(Elf64_Phdr))
        return NULL;
    *count = header->e_phnum;
    return (const void *)(elf.data + header->e_phoff);
}

static inline const Elf64_Phdr *twin_segment(struct twin_elf elf, uint32_t type)
{
    size_t count;
    const Elf64_Phdr *segments = twin_segments(elf, &count);
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == type)
            return &segments[i];
    return NULL;
}

/* The bytes that get loaded at an address; NULL unless the file has them all. */
static inline const uint8_t *twin_bytes(struct twin_elf elf, uint64_t address, uint64_t size)
{
    size_t count;
    const Elf64_Phdr *segment = twin_segments(elf, &count);
    for (; count--; segment++) {
        const uint64_t within = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_offset <= elf.size &&
            segment->p_filesz <= elf.size - segment->p_offset && within <= segment->p_filesz &&
            size <= segment->p_filesz - within)
            return elf.data + segment->p_offset + within;
    }
    return NULL;
}

/* The first dynamic entry with this tag, behind `after` unless that is NULL. */
static inline const Elf64_Dyn *twin_entry(struct twin_elf elf, int64_t tag, const Elf64_Dyn *after)
{
    const Elf64_Phdr *segment = twin_segment(elf, PT_DYNAMIC);
    if (!segment || (uintptr_t)twin_bytes(elf, segment->p_vaddr, segment->p_filesz) % 8)
        return NULL;
    const Elf64_Dyn *entries = (const void *)twin_bytes(elf, segment->p_vaddr, segment->p_filesz);
    const size_t count = entries ? segment->p_filesz / sizeof *entries : 0;
    for (size_t i = after ? (size_t)(after - entries) + 1 : 0; i < count && entries[i].d_tag; i++)
        if (entries[i].d_tag == tag)
            return &entries[i];
    return NULL;
}

static inline uint64_t twin_value(struct twin_elf elf, int64_t tag)
{
    const Elf64_Dyn *entry = twin_entry(elf, tag, NULL);
    return entry ? entry->d_un.d_val : 0;
}

/* A string of the dynamic string table, or "". */
static inline const char *twin_string(struct twin_elf elf, uint64_t offset)
{
    const uint64_t size = twin_value(elf, DT_STRSZ);
    const uint8_t *table = twin_bytes(elf, twin_value(elf, DT_STRTAB), size);
    return table && offset < size && !table[size - 1] ? (const char *)table + offset : "";
}

/* The run path that the loader obeys, or NULL. Installers often change it, or take it out. */
static inline const Elf64_Dyn *twin_run_path(struct twin_elf elf)
{
    const Elf64_Dyn *entry = twin_entry(elf, DT_RUNPATH, NULL);
    return entry ? entry : twin_entry(elf, DT_RPATH, NULL);
}

/* A tag that no loader acts on, for an entry that is to be ignored. */
#define TWIN_IGNORED_TAG DT_CHECKSUM

/* Fletcher's sum, which is quick enough for every start of a twin. It need not resist forgery. */
struct twin_sum {
    uint64_t plain, weighted;
};

static inline struct twin_sum twin_sum_bytes(struct twin_sum sum, const uint8_t *at, uint64_t size)
{
    for (uint64_t word; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        __builtin_memcpy(&word, at, sizeof word);
        sum.weighted += sum.plain += word;
    }
    for (; size; size--)
        sum.weighted += sum.plain += *at++;
    return sum;
}

/*
 * Covers what the twin must have in common with its carrier: the seal's spans, and the names of the
 * libraries. Stripping, and changing the run path, leave it as it is. 0 if the file lacks a span.
 */
static inline uint64_t twin_checksum(struct twin_elf carrier, const struct twin_seal *seal)
{
    struct twin_sum sum = {0, 0};
    for (uint32_t i = 0; i < seal->span_count && i < TWIN_MAX_SPANS; i++) {
        const uint8_t *bytes = twin_bytes(carrier, seal->spans[i].address, seal->spans[i].size);
        if (!bytes)
            return 0;
        sum = twin_sum_bytes(sum, bytes, seal->spans[i].size);
    }
    const int64_t tags[] = {DT_NEEDED, DT_SONAME};
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++)
        for (const Elf64_Dyn *entry = NULL; (entry = twin_entry(carrier, tags[i], entry));)
            for (const char *at = twin_string(carrier, entry->d_un.d_val); *at; at++)
                sum.weighted += sum.plain += (uint8_t)*at;
    return (sum.weighted * 0x9e3779b97f4a7c15 + sum.plain) << 1 | 1;
}

/* The N of a version "2.N"; 0 for other text. */
static inline uint32_t twin_glibc_minor(const char *version)
{
    uint32_t minor = 0;
    if (version[0] != '2' || version[1] != '.')
        return 0;
    for (version += 2; *version >= '0' && *version <= '9'; version++)
        minor = minor * 10 + (uint32_t)(*version - '0');
    return minor;
}

#endif
