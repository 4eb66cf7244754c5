#include "twin/fitness.h"

#include <string.h>

#include "base/strv.h"
#include "base/vec.h"
#include "object/elf_file.h"

/* The names that a binary shares with others, and those that it merely has. All are sorted. */
struct symbol_lists {
    struct strv exported;    /* strong definitions */
    struct strv imported;    /* strong references */
    struct strv unversioned; /* those references that the link did not tie to a version */
    struct strv all;
};

static void add_symbols(Elf *elf, uint32_t table, struct symbol_lists *lists)
{
    GElf_Shdr header;
    Elf_Data *versions = elf_getdata(elf_section_typed(elf, SHT_GNU_versym, &header), NULL);
    Elf_Data *symbols = elf_getdata(elf_section_typed(elf, table, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        GElf_Versym version = VER_NDX_GLOBAL;
        if (!name)
            continue;
        strv_add(&lists->all, name);
        if (table != SHT_DYNSYM || GELF_ST_BIND(symbol.st_info) != STB_GLOBAL)
            continue;
        gelf_getversym(versions, i, &version);
        strv_add(symbol.st_shndx == SHN_UNDEF ? &lists->imported : &lists->exported, name);
        if (symbol.st_shndx == SHN_UNDEF && version <= VER_NDX_GLOBAL)
            strv_add(&lists->unversioned, name);
    }
}

static struct symbol_lists list_symbols(struct twin_elf file)
{
    struct symbol_lists lists = {0};
    Elf *elf = elf_over(file.data, file.size);
    add_symbols(elf, SHT_DYNSYM, &lists);
    add_symbols(elf, SHT_SYMTAB, &lists);
    lists.all.failed |=
        !elf || lists.exported.failed || lists.imported.failed || lists.unversioned.failed;
    elf_end(elf);
    strv_sort_unique(&lists.exported);
    strv_sort_unique(&lists.imported);
    strv_sort_unique(&lists.all);
    return lists;
}

static void free_symbols(struct symbol_lists *lists)
{
    strv_free(&lists->exported);
    strv_free(&lists->imported);
    strv_free(&lists->unversioned);
    strv_free(&lists->all);
}

static bool is_glibc(const char *library)
{
    return str_matches(library, "libc.so.6 ld-linux*");
}

/* Adds "VERSION of LIBRARY" for each symbol version that the binary needs of glibc, or of others.
 */
static void list_versions(struct twin_elf file, bool of_glibc, struct strv *versions)
{
    uint64_t address = twin_value(file, DT_VERNEED);
    for (uint64_t left = twin_value(file, DT_VERNEEDNUM); left; left--) {
        const Elf64_Verneed *need = (const void *)twin_bytes(file, address, sizeof *need);
        if (!need)
            return;
        const char *library = twin_string(file, need->vn_file);
        uint64_t next = address + need->vn_aux;
        for (unsigned i = 0; i < need->vn_cnt && is_glibc(library) == of_glibc; i++) {
            const Elf64_Vernaux *version = (const void *)twin_bytes(file, next, sizeof *version);
            if (!version)
                return;
            strv_addf(versions, "%s of %s", twin_string(file, version->vna_name), library);
            next += version->vna_next;
        }
        address += need->vn_next;
    }
}

uint32_t twin_needed_glibc(struct twin_elf twin)
{
    struct strv versions = {0};
    uint32_t newest = 0;
    list_versions(twin, true, &versions);
    vec_each (version, &versions) {
        const char *number = str_after(*version, "GLIBC_");
        if (number && twin_glibc_minor(number) > newest)
            newest = twin_glibc_minor(number);
    }
    strv_free(&versions);
    return newest;
}

static bool has_text(struct twin_elf file, const char *text)
{
    size_t count;
    for (const Elf64_Phdr *segment = twin_segments(file, &count); count--; segment++) {
        const uint8_t *bytes = twin_bytes(file, segment->p_vaddr, segment->p_filesz);
        if (segment->p_type == PT_LOAD && bytes &&
            memmem(bytes, segment->p_filesz, text, strlen(text)))
            return true;
    }
    return false;
}

/* Leaves out mentions in messages, which follow a blank. */
static size_t count_name(struct twin_elf file, const char *name)
{
    const uint8_t *const end = file.data + file.size;
    size_t count = 0;
    for (const uint8_t *at = file.data + 1;
         (at = memmem(at, (size_t)(end - at), name, strlen(name))); at++)
        count += at[-1] != ' ';
    return count;
}

/* Code that takes the program's file, or what another run of it saved, for its own. */
static bool check_symbols(struct twin_elf twin, const char *backtrace_symbols, prof_error *why)
{
    struct symbol_lists symbols = list_symbols(twin);
    bool fit = !symbols.all.failed || fail_memory(why);
    vec_each (name, &symbols.all) {
        if (fit && str_matches(*name, "__[almt]san_init __hwasan_init"))
            fit = fail(why, "it is built with a sanitizer");
        if (fit && backtrace_symbols && str_matches(*name, backtrace_symbols))
            fit =
                fail(why, "it takes backtraces, which would name the wrong functions in its twin");
        if (fit && str_matches(*name, "pdumper_load unexec _Z*gt_pch_restore*"))
            fit = fail(why, "it loads memory that another of its runs saved (%s)", *name);
    }
    free_symbols(&symbols);
    return fit;
}

static bool check_program(struct twin_elf twin, bool has_backtraces, prof_error *why)
{
    if (((const Elf64_Ehdr *)twin.data)->e_type != ET_DYN || !twin_bytes(twin, 0, 1))
        return fail(why, "it is not position-independent (PIE)");
    if (twin_value(twin, DT_PREINIT_ARRAYSZ))
        return fail(why, "it has code in .preinit_array, which would run twice");
    if (!has_backtraces && has_text(twin, "/proc/self/exe") &&
        (has_text(twin, ".debug_info") || has_text(twin, ".symtab")))
        return fail(why, "it reads symbols from its own file, which are not its twin's");
    return true;
}

bool twin_is_fit(struct twin_elf twin, bool library, const char *backtrace_symbols, prof_error *why)
{
    const Elf64_Ehdr *header = (const void *)twin.data;
    if (!twin_segment(twin, PT_LOAD) ||
        (header->e_machine != EM_X86_64 && header->e_machine != EM_AARCH64))
        return fail(why, "it is not for x86-64 or AArch64");
    if (!library && !twin_segment(twin, PT_INTERP))
        return fail(why, "it is linked statically");
    if (!twin_needed_glibc(twin))
        return fail(why, "it does not use glibc");
    /* A language's backtraces read it too, but no run that asks for them is chosen. */
    if (backtrace_symbols ? count_name(twin, "/proc/self/maps") > 1
                          : has_text(twin, "/proc/self/maps"))
        return fail(why, "it reads /proc/self/maps, where its twin would show");
    return check_symbols(twin, backtrace_symbols, why) &&
           (library || check_program(twin, backtrace_symbols, why));
}

bool twin_is_service(struct twin_elf twin)
{
    struct symbol_lists symbols = list_symbols(twin);
    const struct strv *imported = &symbols.imported;
    const bool service =
        strv_has_sorted(imported, "daemon") || strv_has_sorted(imported, "sd_notify") ||
        (strv_has_sorted(imported, "listen") && strv_has_sorted(imported, "setsid"));
    free_symbols(&symbols);
    return service;
}

/* The runtime hook may add glibc to them. */
static const Elf64_Dyn *next_library(struct twin_elf file, const Elf64_Dyn *entry)
{
    do
        entry = twin_entry(file, DT_NEEDED, entry);
    while (entry && is_glibc(twin_string(file, entry->d_un.d_val)));
    return entry;
}

static bool check_libraries(struct twin_elf twin, struct twin_elf carrier, prof_error *why)
{
    for (const Elf64_Dyn *ours = NULL, *theirs = NULL;;) {
        ours = next_library(twin, ours);
        theirs = next_library(carrier, theirs);
        const char *our_name = ours ? twin_string(twin, ours->d_un.d_val) : "none";
        const char *their_name = theirs ? twin_string(carrier, theirs->d_un.d_val) : "none";
        if (!ours && !theirs)
            return true;
        if (!ours || !theirs || !str_eq(our_name, their_name))
            return fail(why, "its twin needs other libraries (%s for %s)", our_name, their_name);
    }
}

/* The first of `names` that the sorted list lacks, or NULL. */
static const char *first_missing(const struct strv *names, const struct strv *sorted)
{
    vec_each (name, names)
        if (!strv_has_sorted(sorted, *name))
            return *name;
    return NULL;
}

/* A package's dependencies are worked out from the carrier alone. */
static bool check_versions(struct twin_elf twin, struct twin_elf carrier, prof_error *why)
{
    struct strv ours = {0}, theirs = {0};
    list_versions(twin, false, &ours);
    list_versions(carrier, false, &theirs);
    strv_sort_unique(&theirs);
    const char *extra = first_missing(&ours, &theirs);
    const bool fit =
        ours.failed ? fail_memory(why) : !extra || fail(why, "only its twin needs %s", extra);
    strv_free(&ours);
    strv_free(&theirs);
    return fit;
}

/* Counters change what is inlined, and so which symbols a binary defines and needs. */
static bool check_interface(struct twin_elf twin, struct twin_elf carrier, bool library,
                            prof_error *why)
{
    struct symbol_lists ours = list_symbols(twin), theirs = list_symbols(carrier);
    const char *lost = first_missing(&theirs.exported, &ours.exported);
    /* A program's link has proved that all its references can be met. */
    const char *unmet = library ? first_missing(&ours.unversioned, &theirs.imported) : NULL;
    bool fit = true;
    if (ours.all.failed || theirs.all.failed)
        fit = fail_memory(why);
    else if (lost)
        fit = fail(why, "its twin does not export %s", lost);
    else if (unmet)
        fit = fail(why, "only its twin needs %s", unmet);
    free_symbols(&ours);
    free_symbols(&theirs);
    return fit;
}

bool twin_fits_carrier(struct twin_elf twin, struct twin_elf carrier, bool library, prof_error *why)
{
    return check_libraries(twin, carrier, why) && check_versions(twin, carrier, why) &&
           check_interface(twin, carrier, library, why);
}
