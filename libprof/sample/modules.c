#include "sample/modules.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/path.h"
#include "base/proc.h"

static const char deleted_mark[] = " (deleted)";

static bool is_file(const char *path)
{
    return path[0] == '/' &&
           !str_matches(path, "//anon /memfd:* /dev/zero* /SYSV* /anon_hugepage*");
}

/* Inodes are reused and files overwritten, so one without a build ID must also be old enough. */
static bool is_the_mapped_file(const struct elf_file *file, const struct mapped_file *mapped,
                               bool by_name)
{
    if (mapped->build_id.s[0])
        return str_eq(elf_file_build_id(file).s, mapped->build_id.s);
    const struct timespec changed = by_name ? file->info.st_ctim : file->info.st_mtim;
    const uint64_t changed_us =
        (uint64_t)changed.tv_sec * 1000000 + (uint64_t)changed.tv_nsec / 1000;
    const uint64_t now_us = clock_now_us();
    return file->info.st_ino == mapped->inode &&
           (changed_us + mapped->age / 1000 <= now_us || changed_us > now_us);
}

/* The process's own view comes first, for containers. Its links also reach deleted files. */
static enum binary_state open_mapped(struct elf_file *file, const struct mapped_file *mapped,
                                     const char *path)
{
    const struct path places[] = {
        path_of("/proc/%d/root%s", mapped->pid, path),
        path_of("%s", path),
        path_of("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapped->pid, mapped->start, mapped->end),
        path_of("/proc/%d/exe", mapped->pid),
    };
    enum binary_state state = BINARY_REPLACED;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!elf_file_open(file, places[i].s)) {
            if (i == 1 && errno != ENOENT)
                state = BINARY_UNREADABLE;
        } else if (is_the_mapped_file(file, mapped, i < 2)) {
            return BINARY_WITH_LINES;
        }
        elf_file_close(file);
    }
    return state;
}

/* Every 64-bit process has the same vDSO as we do. */
static void open_vdso(struct elf_file *file)
{
    char *image = (char *)getauxval(AT_SYSINFO_EHDR);
    const Elf64_Ehdr *header = (const void *)image;
    file->fd = -1;
    if (image)
        file->elf = elf_over(image, (size_t)header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
}

static struct module *known(const struct modules *modules, uint64_t key)
{
    const uint64_t *number = map_get(&modules->numbers, key);
    return number ? modules->all.at[*number] : NULL;
}

/* Takes over the model's file. */
static struct module *keep(struct modules *modules, uint64_t key, struct module *model,
                           const char *path)
{
    struct module *module = known(modules, key);
    if (module) {
        elf_file_close(&model->file);
        return module;
    }
    module = malloc(sizeof *module);
    if (!module || !vec_add(&modules->all, module)) {
        elf_file_close(&model->file);
        free(module);
        return NULL;
    }
    *module = *model;
    module->debug_dirs = modules->debug_dirs;
    module->path = strdup(path);
    return module->path && map_set(&modules->numbers, key, modules->all.len - 1) ? module : NULL;
}

static struct module *find_fileless(struct modules *modules, const struct mapped_file *mapped)
{
    struct module model = {.state = BINARY_NO_FILE};
    const bool is_vdso = str_eq(mapped->path, "[vdso]");
    const char *name = !is_vdso ? "[generated code]" : mapped->start >> 32 ? "[vdso]" : "[vdso32]";
    if (str_eq(name, "[vdso]") && !known(modules, hash_str(name)))
        open_vdso(&model.file);
    return keep(modules, hash_str(name), &model, name);
}

/* A file that is known to be deleted has been upgraded, and still goes by its name. */
static struct module *find_by_name(struct modules *modules, const struct mapped_file *mapped,
                                   const char *path)
{
    const uint64_t key = hash_and_u64(hash_str(path), mapped->inode);
    struct module *module = known(modules, key);
    if (module)
        return module;
    struct stat info;
    /* overlayfs may set the upper bits. */
    const bool is_there =
        str_ends(mapped->path, deleted_mark) ||
        (stat(path, &info) == 0 && (uint32_t)info.st_ino == (uint32_t)mapped->inode);
    return keep(modules, key,
                &(struct module){.state = is_there ? BINARY_STRIPPED : BINARY_REPLACED}, path);
}

struct module *modules_find(struct modules *modules, const struct mapped_file *mapped)
{
    if (!is_file(mapped->path))
        return find_fileless(modules, mapped);
    struct path path = path_of("%s", mapped->path);
    if (str_ends(path.s, deleted_mark))
        path.s[strlen(path.s) - strlen(deleted_mark)] = '\0';
    if (modules->names_only)
        return find_by_name(modules, mapped, path.s);
    const uint64_t name = hash_str(path.s);
    struct module *module = known(modules, hash_and_str(name, mapped->build_id.s));
    if (module)
        return module;
    struct module model = {.identity = mapped->build_id};
    model.state = open_mapped(&model.file, mapped, path.s);
    if (!model.file.elf)
        return keep(modules, hash_and_u64(name, model.state), &model, path.s);
    model.identity = identity_of(&model.file);
    uint64_t key = hash_and_str(name, model.identity.s);
    if (!str_eq(model.identity.s, elf_file_build_id(&model.file).s))
        key = hash_and_u64(key, model.file.info.st_ino);
    return keep(modules, key, &model, path.s);
}

void module_close(struct module *module)
{
    dwarf_cfi_end(module->eh_frame);
    dwarf_end(module->dwarf);
    module->eh_frame = NULL;
    module->dwarf = NULL;
    elf_file_close(&module->debug_file);
    elf_file_close(&module->file);
}

void modules_free(struct modules *modules)
{
    vec_each (module, &modules->all) {
        module_close(*module);
        free((*module)->path);
        free(*module);
    }
    vec_free(&modules->all);
    map_free(&modules->numbers);
}

uint64_t module_bias(const struct module *module, const struct mapped_file *mapped)
{
    size_t count = 0;
    if (module->file.elf)
        elf_getphdrnum(module->file.elf, &count);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(module->file.elf, (int)i, &segment) && segment.p_type == PT_LOAD &&
            segment.p_flags & PF_X && mapped->offset < segment.p_offset + segment.p_filesz &&
            segment.p_offset < mapped->offset + (mapped->end - mapped->start))
            return mapped->offset - mapped->start + segment.p_vaddr - segment.p_offset;
    }
    return mapped->offset - mapped->start;
}

static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return file->elf && elf_section_named(file->elf, name, &header);
}

static bool has_dwarf(const struct elf_file *file)
{
    return has_section(file, ".debug_info") || has_section(file, ".zdebug_info");
}

/* The file with the DWARF: the module's own, or else a separate one, which is opened once. */
static const struct elf_file *debug_source(struct module *module)
{
    if (!module->debug_read && module->state != BINARY_NO_FILE && !has_dwarf(&module->file))
        elf_file_open_debug(&module->debug_file, &module->file, module->path, module->debug_dirs);
    module->debug_read = true;
    return module->debug_file.elf ? &module->debug_file : &module->file;
}

static void open_dwarf(struct module *module)
{
    if (!module->dwarf)
        module->dwarf = dwarf_begin_elf(debug_source(module)->elf, DWARF_C_READ, NULL);
}

Dwarf_Frame *module_frame_rules(struct module *module, uint64_t address)
{
    Dwarf_Frame *rules = NULL;
    if (!module->file.elf)
        return NULL;
    if (!module->eh_frame_read)
        module->eh_frame = dwarf_getcfi_elf(module->file.elf);
    module->eh_frame_read = true;
    if (dwarf_cfi_addrframe(module->eh_frame, address, &rules) == 0)
        return rules;
    /* Reading DWARF can take long enough to lose samples, so it waits unless it can help. */
    if (!module->dwarf && has_section(debug_source(module), ".debug_frame"))
        open_dwarf(module);
    return dwarf_cfi_addrframe(dwarf_getcfi(module->dwarf), address, &rules) == 0 ? rules : NULL;
}

/* A file that was only touched, or overwritten with the same build, is still good. */
static bool was_overwritten(const struct module *module)
{
    if (!elf_file_changed(&module->file))
        return false;
    struct elf_file now;
    const bool same = elf_file_open(&now, path_of("/proc/self/fd/%d", module->file.fd).s) &&
                      now.info.st_size == module->file.info.st_size &&
                      str_eq(identity_of(&now).s, module->identity.s);
    elf_file_close(&now);
    return !same;
}

void module_read_debug(struct module *module)
{
    if (!module->file.elf || module->state == BINARY_NO_FILE)
        return;
    if (was_overwritten(module)) {
        module_close(module);
        module->state = BINARY_REPLACED;
        return;
    }
    if (has_dwarf(debug_source(module)))
        open_dwarf(module);
    if (module->dwarf && has_dwarf(debug_source(module)))
        module->state = BINARY_WITH_LINES;
    else if (has_section(&module->file, ".symtab") || has_section(&module->debug_file, ".symtab"))
        module->state = BINARY_SYMBOLS_ONLY;
    else
        module->state = BINARY_STRIPPED;
}
