#include "twin/carry.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/proc.h"
#include "object/carried.h"
#include "object/elf_file.h"
#include "twin/fitness.h"

static bool compile(const struct carry_request *request, const char *name, const char *option,
                    const char *object, prof_error *why)
{
    struct strv argv = {0};
    strv_add(&argv, request->compiler);
    strv_extend(&argv, request->abi_flags);
    /* The picker outlives the memory that a stack protector would look at. */
    strv_add_all(&argv, "-xc", "-std=gnu11", "-O2", "-g0", "-w", "-fPIC", "-fno-lto", "-fno-plt",
                 "-fno-stack-protector", "-D_GNU_SOURCE", "-c", "-o", object);
    strv_addf(&argv, "%s/%s.c", path_private("picker").s, name);
    if (option)
        strv_add(&argv, option);
    const bool ok = argv.failed ? fail_memory(why) : proc_output(argv.at, NULL, why);
    strv_free(&argv);
    return ok || fail_in(why, path_of("the %s for its twin does not compile", name).s);
}

static bool add_carrier(const struct carry_request *request, struct strv *flags, prof_error *why)
{
    const struct path object = path_of("%s/carrier.o", request->scratch_dir);
    struct buf option = {0};
    /* In octal, escaped for C and then for the assembler, any name stays a name. */
    buf_add_str(&option, "-DTWIN_FILE=\"");
    for (const char *at = request->twin; *at; at++)
        buf_printf(&option, "\\\\%03o", (unsigned char)*at);
    buf_add_str(&option, "\"");
    const bool ok =
        option.failed ? fail_memory(why) : compile(request, "carrier", option.data, object.s, why);
    buf_free(&option);
    /* Not as an input file, to which an earlier -x would apply. -u keeps it from --gc-sections. */
    strv_add_all(flags, "-Xlinker", object.s, "-Wl,-u," TWIN_SYMBOL);
    return ok;
}

static bool add_picker(const struct carry_request *request, struct strv *flags, prof_error *why)
{
    uint64_t key = hash_str(request->compiler);
    for (char *const *flag = request->abi_flags; flag && *flag; flag++)
        key = hash_and_str(key, *flag);
    const struct path object = path_of("%s/picker-%016" PRIx64 ".o", request->session_dir, key);
    const struct path draft = path_of("%s/picker.o", request->scratch_dir);
    strv_add_all(flags, "-Xlinker", object.s);
    if (fs_exists(object.s))
        return true;
    if (!compile(request, "picker", NULL, draft.s, why))
        return false;
    return rename(draft.s, object.s) == 0 || fail_errno(why, object.s);
}

bool twin_link_flags(const struct carry_request *request, struct strv *flags, prof_error *why)
{
    struct mapping twin;
    if (!fs_map(request->twin, &twin, why))
        return false;
    const bool fit = twin_is_fit((struct twin_elf){twin.data, twin.len}, request->library,
                                 request->backtrace_symbols, why);
    fs_unmap(&twin);
    if (!fit || !add_carrier(request, flags, why))
        return false;
    if (!request->library && !add_picker(request, flags, why))
        return false;
    return !flags->failed || fail_memory(why);
}

/* Leaves out what installers rightly change: notes, dynamic tables and the loader's name. */
static bool list_spans(struct twin_elf carrier, struct twin_seal *seal, prof_error *why)
{
    Elf *elf = elf_over(carrier.data, carrier.size);
    size_t names = 0, count = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || header.sh_type != SHT_PROGBITS || !(header.sh_flags & SHF_ALLOC) ||
            !header.sh_size || str_matches(name, ".interp .got .got.plt"))
            continue;
        const uint64_t size = header.sh_size - (str_eq(name, TWIN_SECTION) ? sizeof *seal : 0);
        if (count < TWIN_MAX_SPANS)
            seal->spans[count] = (struct twin_span){header.sh_addr, size};
        count++;
    }
    elf_end(elf);
    seal->span_count = (uint32_t)count;
    return count <= TWIN_MAX_SPANS || fail(why, "it has more than %d sections", TWIN_MAX_SPANS);
}

static bool make_seal(const struct carry_request *request, struct twin_elf carrier,
                      struct carried_twin *twin, prof_error *why)
{
    if (!twin_find(carrier.data, carrier.size, twin))
        return fail(why, "its link leaves out the section " TWIN_SECTION);
    if (!twin_fits_carrier(twin->image, carrier, request->library, why))
        return false;
    twin->seal = (struct twin_seal){
        .version = TWIN_VERSION,
        .flags = request->library               ? TWIN_LIBRARY
                 : twin_is_service(twin->image) ? TWIN_SERVICE
                                                : 0,
        .one_in = request->one_in,
        .glibc_minor = twin_needed_glibc(twin->image),
    };
    if (request->backtrace_symbols)
        twin->seal.flags |= TWIN_BACKTRACES;
    if (!list_spans(carrier, &twin->seal, why))
        return false;
    twin->seal.checksum = twin_checksum(carrier, &twin->seal);
    return twin->seal.checksum || fail(why, "some of its sections are in no segment");
}

bool twin_seal(const struct carry_request *request, const char *binary, bool *service,
               prof_error *why)
{
    struct mapping file;
    struct carried_twin twin;
    if (!fs_map(binary, &file, why))
        return false;
    const bool made = make_seal(request, (struct twin_elf){file.data, file.len}, &twin, why);
    fs_unmap(&file);
    if (!made)
        return false;
    *service = twin.seal.flags & TWIN_SERVICE;
    const int fd = open(binary, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(why, binary);
    const bool ok =
        pwrite(fd, &twin.seal, sizeof twin.seal, (off_t)twin.seal_offset) == sizeof twin.seal ||
        fail_errno(why, binary);
    close(fd);
    return ok;
}
