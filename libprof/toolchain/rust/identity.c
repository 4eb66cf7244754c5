/*
 * Giving a crate a name that lasts. Every symbol ends in a hash of its crate's -C metadata, which
 * Cargo derives from the versions and the folders of the crate and of all that it depends on.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/rust/rust.h"

#define OUR_METADATA "metadata=lasting-"

enum { TOML_MAX_BYTES = 64 << 20, MAX_NAMESAKES = 64 };

static const char *cargo_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* Only what all compiles of one Cargo run share may lead to it: a dependency's folder may not. */
static struct path find_workspace(const struct call *call)
{
    const char *const starts[] = {call->output, path_of("%s/.", cargo_variable("PWD")).s};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        for (struct path dir = path_dir(path_absolute(starts[i]).s); dir.s[1];
             dir = path_dir(dir.s))
            if (fs_exists(path_of("%s/Cargo.lock", dir.s).s))
                return dir;
    return (struct path){""};
}

/* The first `name` after `heading` in one of Cargo's files; 0 if there is none. */
static uint64_t name_after(const char *text, const char *heading)
{
    const char *table = strstr(text, heading);
    const char *line = table ? strstr(table, "\nname") : NULL;
    const char *name = line ? strchr(line, '"') : NULL;
    return name ? hash_bytes(name, strcspn(name, "\r\n")) : 0;
}

/* The static libraries of two projects can meet in one link, so their symbols must differ. */
static uint64_t project_of(const char *workspace, const char *lock)
{
    struct buf manifest = {0};
    fs_read(path_of("%s/Cargo.toml", workspace).s, TOML_MAX_BYTES, &manifest, NULL);
    uint64_t project = name_after(buf_str(&manifest), "[package]");
    buf_free(&manifest);
    /* A workspace without a package of its own goes by its first member, which has no source. */
    for (const char *entry = lock; !project && (entry = strstr(entry, "[[package]]")); entry++) {
        const char *next = strstr(entry + 1, "[[package]]"), *source = strstr(entry, "\nsource");
        if (!source || (next && source > next))
            project = name_after(entry, "[[package]]");
    }
    return project;
}

/* How many older versions of this package the lock file has; false if it lacks this one. */
static bool count_older(const char *lock, uint64_t *older)
{
    const struct path name = path_of("\nname = \"%s\"", cargo_variable("CARGO_PKG_NAME"));
    const struct path version = path_of("version = \"%s\"", cargo_variable("CARGO_PKG_VERSION"));
    *older = 0;
    for (const char *entry = lock; (entry = strstr(entry, name.s)); ++*older) {
        entry += strlen(name.s);
        if (str_starts(entry + strspn(entry, "\r\n"), version.s))
            return true;
    }
    return false;
}

static uint64_t lasting_identity(const struct call *call)
{
    const struct path workspace = find_workspace(call);
    struct buf lock = {0};
    if (*workspace.s)
        fs_read(path_of("%s/Cargo.lock", workspace.s).s, TOML_MAX_BYTES, &lock, NULL);
    uint64_t id = hash_and_str(hash_str(cargo_variable("CARGO_PKG_NAME")), rust_crate_name(call).s);
    const bool is_program = call->links && !call->shared,
               is_test = rust_option_value(call, "--test");
    id = hash_and_u64(hash_and_u64(hash_and_u64(id, is_program), is_test), call->exempt != NULL);
    uint64_t older;
    if (count_older(buf_str(&lock), &older))
        id = hash_and_u64(hash_and_u64(id, project_of(workspace.s, buf_str(&lock))), older);
    else
        id = hash_and_str(id, cargo_variable("CARGO_PKG_VERSION"));
    buf_free(&lock);
    return id;
}

/* Whether `id` is free in this build, or already stands for the crate that Cargo calls `theirs`. */
static bool claim(const char *session_dir, uint64_t id, const char *theirs)
{
    const struct path link = path_of("%s/crate-%016" PRIx64, session_dir, id);
    struct path holder = {""};
    return symlink(theirs, link.s) == 0 ||
           (readlink(link.s, holder.s, PATH_MAX) > 0 && str_eq(holder.s, theirs));
}

void rust_steady_names(struct call *call, const char *session_dir)
{
    char **arg = call->args.at;
    while (*arg && !str_starts(*arg, "metadata="))
        arg++;
    if (!*arg || !getenv("CARGO_PKG_NAME") || str_starts(*arg, OUR_METADATA))
        return;
    /* One build can hold a crate twice, with other features or from another source. */
    const uint64_t first = lasting_identity(call);
    for (uint64_t id = first; id != first + MAX_NAMESAKES; id++) {
        char *ours =
            claim(session_dir, id, *arg) ? strdup(path_of(OUR_METADATA "%016" PRIx64, id).s) : NULL;
        if (ours) {
            free(*arg);
            *arg = ours;
            call->rewritten = true;
            return;
        }
    }
}

/* Cargo runs rustc on a dependency wherever that was unpacked, and hashed names are in its path. */
static bool name_source(const struct job *job, struct job_source *source)
{
    const char *package = getenv("CARGO_PKG_NAME"), *metadata = NULL;
    const struct path file = path_absolute(source->given->spelling);
    const char *relative = path_below(file.s, path_real(cargo_variable("CARGO_MANIFEST_DIR")).s);
    vec_each (arg, &job->call->args)
        metadata = !metadata && str_starts(*arg, "metadata=") ? *arg : metadata;
    if (!package || !metadata)
        return true;
    free(source->path);
    source->path = strdup(path_of("%s/%s", package, relative ? relative : path_base(file.s)).s);
    source->key = hash_str(metadata);
    return source->path != NULL;
}

/*
 * A crate's code also depends on all the crates that it uses, so no context is ever taken to be one
 * that was seen before. The text only shows a new version.
 */
bool rust_fingerprint(const struct job *job, struct job_source *source, prof_error *err)
{
    struct mapping file;
    if (!fs_map(source->given->spelling, &file, err))
        return false;
    source->text =
        hash_and_str(hash_bytes(file.data, file.len), cargo_variable("CARGO_PKG_VERSION"));
    source->context = hash_random();
    fs_unmap(&file);
    return name_source(job, source) || fail_memory(err);
}
