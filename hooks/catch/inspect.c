#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol.h"

enum { MAX_INTERPRETERS = 4, SHEBANG_BYTES = 256 };

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); // NOLINT: the linker's

/* The kernel may know an interpreter for it. */
static const struct program unknown = {PROGRAM_DELICATE, true};

struct elf_bytes {
    const char *data;
    size_t len;
    const ElfW(Phdr) * segments;
    size_t count;
};

static const char *bytes_at(const struct elf_bytes *image, size_t offset, size_t len)
{
    return offset <= image->len && len <= image->len - offset ? image->data + offset : NULL;
}

static const ElfW(Phdr) * find_segment(const ElfW(Phdr) * segments, size_t count, unsigned type)
{
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == type)
            return &segments[i];
    return NULL;
}

static bool has_our_loader(const struct elf_bytes *image)
{
    const ElfW(Phdr) *own = (const void *)getauxval(AT_PHDR); // NOLINT: it is an address
    const ElfW(Phdr) *table = find_segment(own, getauxval(AT_PHNUM), PT_PHDR);
    const ElfW(Phdr) *ours = find_segment(own, getauxval(AT_PHNUM), PT_INTERP);
    const ElfW(Phdr) *theirs = find_segment(image->segments, image->count, PT_INTERP);
    if (!table || !ours || !theirs)
        return false;
    const char *loader = (const char *)own - table->p_vaddr + ours->p_vaddr;
    const char *wanted = bytes_at(image, theirs->p_offset, strlen(loader) + 1);
    return wanted && memcmp(wanted, loader, strlen(loader) + 1) == 0;
}

static bool has_sanitizer(const struct elf_bytes *image)
{
    const ElfW(Phdr) *dynamic = find_segment(image->segments, image->count, PT_DYNAMIC);
    const char *entries = dynamic ? bytes_at(image, dynamic->p_offset, dynamic->p_filesz) : NULL;
    size_t address = 0, len = 0;
    for (size_t i = 0; entries && i < dynamic->p_filesz / sizeof(ElfW(Dyn)); i++) {
        ElfW(Dyn) entry;
        memcpy(&entry, entries + i * sizeof entry, sizeof entry);
        if (entry.d_tag == DT_STRTAB)
            address = entry.d_un.d_ptr;
        else if (entry.d_tag == DT_STRSZ)
            len = entry.d_un.d_val;
    }
    for (const ElfW(Phdr) *load = image->segments; load < image->segments + image->count; load++) {
        if (load->p_type != PT_LOAD || address - load->p_vaddr >= load->p_filesz)
            continue;
        const char *names = bytes_at(image, load->p_offset + (address - load->p_vaddr), len);
        return names && (memmem(names, len, "san_init", sizeof "san_init") ||
                         memmem(names, len, "san.so", strlen("san.so")));
    }
    return false;
}

/* Go makes its own system calls. */
static bool is_go(const struct elf_bytes *image)
{
    for (const ElfW(Phdr) *note = image->segments; note < image->segments + image->count; note++) {
        const char *notes = bytes_at(image, note->p_offset, note->p_filesz);
        if (note->p_type == PT_NOTE && notes && memmem(notes, note->p_filesz, "Go\0\0", 4))
            return true;
    }
    return false;
}

static struct program inspect_image(struct elf_bytes *image)
{
    const ElfW(Ehdr) *header = (const void *)bytes_at(image, 0, sizeof *header);
    if (!header || header->e_machine != __ehdr_start.e_machine ||
        header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header->e_phoff % _Alignof(ElfW(Phdr)))
        return unknown;
    image->count = header->e_phnum;
    image->segments =
        (const void *)bytes_at(image, header->e_phoff, image->count * sizeof(ElfW(Phdr)));
    if (!image->segments)
        return unknown;
    if (!find_segment(image->segments, image->count, PT_INTERP))
        return (struct program){PROGRAM_STATIC, false};
    const bool is_ordinary = has_our_loader(image) && !has_sanitizer(image) && !is_go(image);
    return (struct program){is_ordinary ? PROGRAM_ORDINARY : PROGRAM_DELICATE, false};
}

static struct program inspect_elf(int fd)
{
    struct elf_bytes image = {.len = (size_t)lseek(fd, 0, SEEK_END)};
    void *mapped = mmap(NULL, image.len, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapped == MAP_FAILED)
        return unknown;
    image.data = mapped;
    const struct program program = inspect_image(&image);
    munmap(mapped, image.len);
    return program;
}

/* They pass their environment to a program that they load themselves. */
static bool is_emulator(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return strncmp(name, "qemu-", strlen("qemu-")) == 0 ||
           strncmp(name, "valgrind", strlen("valgrind")) == 0;
}

static struct program inspect_file(const char *path, char start[SHEBANG_BYTES + 1])
{
    /* A file that is neither ELF nor has an interpreter goes to the shell. */
    struct program program = {PROGRAM_ORDINARY, true};
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno == ENOENT ? program : unknown;
    if (pread(fd, start, SHEBANG_BYTES, 0) >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0)
        program = inspect_elf(fd);
    close(fd);
    return program;
}

struct program program_inspect(const char *path)
{
    char interpreter[SHEBANG_BYTES + 1];
    bool emulates = false;
    for (unsigned depth = 0; depth <= MAX_INTERPRETERS; depth++) {
        char start[SHEBANG_BYTES + 1] = "";
        const struct program program = inspect_file(path, start);
        emulates |= is_emulator(path);
        if (strncmp(start, "#!", 2) != 0)
            return (struct program){emulates ? PROGRAM_DELICATE : program.kind,
                                    depth || program.is_interpreted};
        const char *name = start + 2 + strspn(start + 2, " \t");
        *(char *)mempcpy(interpreter, name, strcspn(name, " \t\n")) = '\0';
        path = interpreter;
    }
    return unknown;
}
