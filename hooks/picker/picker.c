/* SPDX-License-Identifier: 0BSD */
/*
 * Linked into a program that carries a twin: decides, before any constructor, whether the twin
 * takes this run. With any doubt the program runs as it is. See docs/training.md.
 */
#include <errno.h>

#include "../runtime/module.h"
#include "restart.h"

#define HIDDEN __attribute__((visibility("hidden")))

enum { STATUS_SIZE = 4096 };

extern HIDDEN const uint8_t twin_start[] __asm__(TWIN_SYMBOL);
extern HIDDEN const struct twin_seal seal __asm__(TWIN_SYMBOL "_seal");
extern HIDDEN const Elf64_Ehdr __ehdr_start;
const char *gnu_get_libc_version(void);

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

struct environment {
    const char *store;
    bool of_service;
    bool needs_own_image; /* whose audit modules, messages and tuning must not come twice */
    char **end;
};

static long number_at(const char *text)
{
    unsigned number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (unsigned)(*text - '0');
    return number;
}

static struct environment read_environment(char **entry)
{
    struct environment found = {NULL, false, false, NULL};
    for (const char *value; *entry; entry++) {
        if ((value = after(*entry, "PROFCTL_STORE=")) && *value && !found.store)
            found.store = value;
        else if ((value = after(*entry, "SYSTEMD_EXEC_PID=")))
            found.of_service |= number_at(value) == kernel(SYS_getpid);
        else if (after(*entry, "RC_SVCNAME="))
            found.of_service = true;
        else if ((value = after(*entry, "LD_")))
            found.needs_own_image |= !after(value, "LIBRARY_PATH=") && !after(value, "BIND_NOW=");
        else if (after(*entry, "GLIBC_TUNABLES="))
            found.needs_own_image = true;
        else if (after(*entry, "RUST_BACKTRACE=") || after(*entry, "RUST_LIB_BACKTRACE="))
            found.needs_own_image |= (seal.flags & TWIN_BACKTRACES) != 0; /* named from the file */
    }
    found.end = entry;
    return found;
}

/* The kernel's random bytes also make the stack protector's secret, so they are mixed well. */
static bool is_drawn(const struct start_stack *start)
{
    const void *bytes = (const void *)aux_value(start, AT_RANDOM);
    if (!bytes)
        return false;
    const uint64_t mixed = le64_at(bytes) * 0x9e3779b97f4a7c15 + le64_at((const char *)bytes + 8);
    return (mixed >> 32) % seal.one_in == 0;
}

static const struct hook_identity *identity_of(struct twin_elf twin)
{
    size_t count;
    for (const Elf64_Phdr *segment = twin_segments(twin, &count); count--; segment++) {
        const uint8_t *notes = twin_bytes(twin, segment->p_vaddr, segment->p_filesz);
        const struct hook_note *note = segment->p_type == PT_NOTE && notes
                                           ? hook_find_note(notes, segment->p_filesz, false)
                                           : NULL;
        if (note)
            return &note->identity;
    }
    return NULL;
}

static char *add_text(char *end, const char *text, size_t most)
{
    while (*text && most--)
        *end++ = *text++;
    return end;
}

/* 0 if the package has this switch, else the negative error number. */
static long look_up_switch(const char *store, uint64_t package, const char *suffix)
{
    char path[HOOK_PATH_SIZE + 64];
    char *end = add_text(add_text(path, store, HOOK_PATH_SIZE), TWIN_SWITCHES, SIZE_MAX);
    for (int shift = 60; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[package >> shift & 15];
    *add_text(end, suffix, SIZE_MAX) = '\0';
    /* Opened, since an inherited system call filter may allow only what the loader does. */
    const long fd = kernel(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
    return fd < 0 ? fd : kernel(SYS_close, fd);
}

static bool is_switched_on(struct twin_elf twin, const char *given_store, bool needs_window)
{
    const struct hook_identity *identity = identity_of(twin);
    if (!identity)
        return false;
    const char *store = given_store ? given_store : identity->store;
    const uint64_t package = le64_get(identity->package);
    return (!needs_window || look_up_switch(store, package, TWIN_WINDOW) == 0) &&
           look_up_switch(store, package, TWIN_STOPPED) == -ENOENT;
}

/* Leaves the text empty unless all of it was read. */
static void read_status(const char *path, char status[STATUS_SIZE])
{
    const long fd = kernel(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    const long size = fd < 0 ? 0 : kernel(SYS_read, fd, status, STATUS_SIZE);
    if (fd >= 0)
        kernel(SYS_close, fd);
    status[size > 0 && size < STATUS_SIZE ? size : 0] = '\0';
}

/* -1 if the text has no such field. */
static long status_field(const char *status, const char *label)
{
    for (; *status; status++)
        if (after(status, label))
            return number_at(after(status, label));
    return -1;
}

/*
 * A debugger has put its breakpoints in the program, not in the twin. And a system call filter may
 * kill a run that saves its counts, unless process 1 has it too: then it is a container's.
 */
static bool may_be_watched(void)
{
    static const char filters[] = "\nSeccomp_filters:\t";
    char status[STATUS_SIZE];
    read_status("/proc/self/status", status);
    if (status_field(status, "\nTracerPid:\t") != 0)
        return true;
    if (status_field(status, "\nSeccomp:\t") <= 0)
        return false;
    const long own = status_field(status, filters);
    read_status("/proc/1/status", status);
    return own < 0 || own != status_field(status, filters);
}

static void run_twin(const struct start_stack *start, size_t twin_size)
{
    if (may_be_watched() || twin_glibc_minor(gnu_get_libc_version()) < seal.glibc_minor)
        return;
    const struct open_elf carrier = open_elf("/proc/self/exe");
    const uint8_t *twin = twin_bytes(carrier.elf, (uintptr_t)twin_start - start->bias, twin_size);
    if (twin && twin_checksum(carrier.elf, &seal) == seal.checksum)
        restart_as(start, &carrier, (struct twin_elf){twin, twin_size});
    close_elf(&carrier);
}

static void pick(int argc, char **argv, char **envp)
{
    (void)argc;
    if (seal.version != TWIN_VERSION || !seal.one_in)
        return;
    const struct environment environment = read_environment(envp);
    const struct start_stack start = {argv, (Elf64_auxv_t *)(environment.end + 1),
                                      (uintptr_t)&__ehdr_start};
    /* AT_BASE is 0 if the loader was run as a command, and has then rearranged the stack. */
    if (environment.needs_own_image || aux_value(&start, AT_SECURE) || !aux_value(&start, AT_BASE))
        return;
    /* A service may run for weeks, so it is never left to chance. */
    const bool is_service = environment.of_service || seal.flags & TWIN_SERVICE;
    const struct twin_elf twin = {twin_start, (uintptr_t)&seal - (uintptr_t)twin_start};
    if ((is_service || is_drawn(&start)) && is_switched_on(twin, environment.store, is_service))
        run_twin(&start, twin.size);
}

__attribute__((used, section(".preinit_array"))) static void (*first)(int, char **, char **) = pick;
