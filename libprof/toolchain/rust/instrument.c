/* Instrumenting a crate, and listing the functions that get counters. */
#include <string.h>

#include "base/fs.h"
#include "object/archive.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/rust/rust.h"

/* Whether this rustc gives functions the older kind of name when it is not told otherwise. */
static bool mangles_as_legacy(const struct job *job)
{
    struct path source = path_of("%s/sample.rs", job->scratch_dir);
    struct buf text = {0};
    buf_add_str(&text, "#[inline(never)] pub fn sample() {}");
    fs_write(source.s, &text, 0, NULL);
    buf_clear(&text);
    char *const argv[] = {(char *)job->compiler->path.s,
                          "--crate-type=lib",
                          "--out-dir",
                          (char *)job->scratch_dir,
                          "--emit=llvm-ir",
                          source.s,
                          NULL};
    if (proc_output(argv, NULL, NULL))
        fs_read(path_of("%s/sample.ll", job->scratch_dir).s, SIZE_MAX / 8, &text, NULL);
    const bool is_legacy = strstr(buf_str(&text), "@_ZN");
    buf_free(&text);
    return is_legacy;
}

/*
 * rustc's own runtime writes .profraw files, and the option that leaves it out is unstable.
 * Allowing such options also selects the mangling of nightly releases, which the rebuild would not
 * have.
 */
static void leave_out_runtime(struct job *job)
{
    const char *crate = rust_option_value(job->call, "--crate-name");
    strv_add(&job->flags, "-Zno-profiler-runtime");
    if (getenv("RUSTC_BOOTSTRAP") && str_eq(getenv("RUSTC_BOOTSTRAP"), "1"))
        return;
    strv_addf(&job->env, "RUSTC_BOOTSTRAP=%s", crate ? crate : "1");
    if (!rust_option_value(job->call, "-Csymbol-mangling-version") && mangles_as_legacy(job))
        strv_add_all(&job->flags, "-Zunstable-options", "-Csymbol-mangling-version=legacy");
}

bool rust_instrument(struct job *job, prof_error *err)
{
    if (!job->sources.len)
        return true;
    /* Counts that a loop held in registers would be doubled by a fork, and lost by an exit. */
    strv_add_all(&job->flags, "-Cprofile-generate", "-Cllvm-args=-do-counter-promotion=false");
    leave_out_runtime(job);
    if (job->atomic)
        strv_add(&job->flags, "-Cllvm-args=-instrprof-atomic-counter-update-all");
    /* The crate's own objects are linked unmarked, so nothing else asks for the runtime. */
    if (job->call->links)
        strv_add(&job->flags, "-Clink-arg=-Wl,-u," LLVM_MARK_SYMBOL);
    return !(job->flags.failed || job->env.failed) || fail_memory(err);
}

/* An archive's index stays right, since marking changes no object's size. */
static bool mark_members(struct buf *file, const struct llvm_marks *marks,
                         struct llvm_listing *listing, prof_error *err)
{
    struct archive_walk walk;
    struct archive_member member;
    bool ok =
        archive_walk_begin(&walk, file->data, file->len) || fail_invalid(err, "not an archive");
    while (ok && archive_walk_next(&walk, &member)) {
        if (!str_ends(member.name.s, ".rcgu.o"))
            continue;
        struct buf object = {0};
        buf_add(&object, member.data, member.len);
        ok = llvm_object_mark(&object, marks, listing, err);
        if (ok && object.len == member.len)
            memcpy(file->data + (member.data - (uint8_t *)file->data), object.data, object.len);
        buf_free(&object);
    }
    return ok;
}

static bool mark_output(const struct job *job, const char *path, struct llvm_listing *listing,
                        prof_error *err)
{
    const struct llvm_marks marks = llvm_marks_of(job);
    const bool is_binary = job->call->links && str_eq(path, job->call->output);
    struct buf file = {0};
    bool ok = fs_read(path, SIZE_MAX / 16, &file, err);
    if (ok && !(is_binary ? llvm_binary_mark : mark_members)(&file, &marks, listing, err))
        ok = fail_in(err, path);
    if (ok)
        ok = fs_write(path, &file, is_binary ? FS_EXECUTABLE : 0, err);
    buf_free(&file);
    return ok;
}

/* The crate's own source if the function is not private to a codegen unit. */
static struct source *source_for(const struct job *job, const char *full_name, struct target *unit)
{
    const struct job_source *crate = job->sources.at;
    const char *name = llvm_linkage_name(full_name);
    const struct path codegen_unit =
        path_of("%.*s", name == full_name ? 0 : (int)(name - full_name - 1), full_name);
    const char *number = path_suffix(codegen_unit.s);
    const char *part = *number ? number + 1 : codegen_unit.s;
    /* Their numbers get leading zeros once there are more than ten. */
    while (part[0] == '0' && part[1])
        part++;
    struct source *source = *part ? source_put(unit, hash_and_str(crate->key, part),
                                               path_of("%s#%s", crate->path, part).s)
                                  : source_put(unit, crate->key, crate->path);
    return source && variant_put(source, source->key, codegen_unit.s, "") ? source : NULL;
}

static bool add_listing(const struct job *job, const struct llvm_listing *listing,
                        struct target *unit, prof_error *err)
{
    if (!source_for(job, "", unit))
        return fail_memory(err);
    vec_each (record, &listing->records) {
        const char *full_name = llvm_names_find(&listing->names, record->name_hash);
        struct source *source = source_for(job, full_name ? full_name : "", unit);
        if (!source)
            return fail_memory(err);
        if (!llvm_listing_add_one(listing, record, source->variants.at->spelling, job->unit, source,
                                  err))
            return false;
    }
    return true;
}

bool rust_describe(struct job *job, struct target *unit, prof_error *err)
{
    struct llvm_listing listing = {0};
    bool ok = true;
    vec_each (output, &job->call->outputs)
        if (ok && !str_ends(*output, ".rmeta"))
            ok = mark_output(job, *output, &listing, err);
    if (ok && unit)
        ok = add_listing(job, &listing, unit, err);
    llvm_listing_clear(&listing);
    return ok;
}

static bool list_bitcode(const char *dir, struct llvm_listing *listing, prof_error *err)
{
    struct strv paths = {0};
    bool ok = fs_list_files(dir, &paths, err);
    vec_each (path, &paths) {
        struct buf file = {0};
        if (ok && str_ends(*path, ".rcgu.o"))
            ok = fs_read(*path, SIZE_MAX / 16, &file, err);
        if (ok && file.len)
            ok = llvm_bitcode_mark((uint8_t *)file.data, file.len, NULL, listing, err);
        buf_free(&file);
    }
    strv_free(&paths);
    return ok;
}

/*
 * Asking for bitcode outright would change how the crate is split. So rustc is told that the linker
 * will generate the code, gets one that does nothing, and leaves its input behind. No unstable
 * option is given, so the names are those that the real compile will look up.
 */
bool rust_probe(const struct job *job, struct target *into, prof_error *err)
{
    const struct path dir = path_of("%s/probe", job->scratch_dir);
    struct strv argv = {0};
    struct llvm_listing listing = {0};
    strv_add(&argv, job->compiler->path.s);
    rust_args_without(job->call,
                      "-o --out-dir --emit --json --error-format -Clto -Cembed-bitcode "
                      "-Cincremental -Clinker -Cstrip -Csplit-debuginfo -Cprefer-dynamic",
                      &argv);
    strv_add_all(&argv, "-Cprofile-generate", "-Csave-temps", "-Clinker-plugin-lto",
                 "-Clinker=true", "--out-dir", dir.s);
    bool ok = argv.failed ? fail_memory(err) : fs_make_dirs(dir.s, 0700, err);
    if (ok && !proc_output(argv.at, NULL, err))
        ok = fail_in(
            err, "rustc cannot list the crate's functions; it needs its profiler_builtins crate");
    if (ok)
        ok = list_bitcode(dir.s, &listing, err);
    if (ok)
        ok = add_listing(job, &listing, into, err);
    llvm_listing_clear(&listing);
    strv_free(&argv);
    return ok;
}
