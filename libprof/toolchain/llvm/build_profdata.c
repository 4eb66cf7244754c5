#include "toolchain/llvm/build_profdata.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "toolchain/llvm/counts.h"
#include "toolchain/llvm/tool.h"

static int entry_order(const void *a, const void *b)
{
    return ORDER(((const struct llvm_entry *)a)->key, ((const struct llvm_entry *)b)->key);
}

static bool write_text(const struct job *job, const struct profile_file *snapshot,
                       const struct llvm_naming *naming, struct llvm_text *text, prof_error *err)
{
    struct profile loaded = {0};
    struct target *target = target_put(&loaded, job->compiler->target);
    const bool ok = target ? profile_file_load_all(snapshot, target, err) : fail_memory(err);
    if (ok)
        llvm_text_add_target(text, naming, target);
    profile_clear(&loaded);
    return ok;
}

/* The entries come last, since they show that the rest is there. */
static bool make_files(const char *stem, const struct job *job, const struct profile_file *snapshot,
                       const struct llvm_naming *naming, prof_error *err)
{
    struct path tool;
    if (!llvm_tool_find(job->compiler->path.s, job->compiler->major, &tool, err))
        return false;
    if (!fs_write(path_of("%s.tool", stem).s, &(struct buf){.data = tool.s, .len = strlen(tool.s)},
                  0, err))
        return false;
    struct llvm_text text = {0};
    struct buf profdata = {0};
    bool ok = write_text(job, snapshot, naming, &text, err);
    if (ok)
        ok = llvm_tool_convert(tool.s, &text, job->scratch_dir, &profdata, err);
    if (ok)
        ok = fs_write(path_of("%s.profdata", stem).s, &profdata, 0, err);
    vec_sort(&text.entries, entry_order);
    const struct buf entries = {.data = (char *)text.entries.at,
                                .len = text.entries.len * sizeof *text.entries.at};
    if (ok)
        ok = fs_write(path_of("%s.entries", stem).s, &entries, 0, err);
    buf_free(&profdata);
    llvm_text_free(&text);
    return ok;
}

bool build_profdata_open(struct build_profdata *shared, const struct job *job,
                         const struct profile_file *snapshot, const struct llvm_naming *naming,
                         prof_error *err)
{
    const uint64_t id = hash_and_str(job->compiler->version, job->compiler->target);
    const struct path stem = path_of("%s/clang-%016" PRIx64 "-%s", job->session_dir,
                                     hash_and_u64(id, profile_file_checksum(snapshot)),
                                     naming->base_names ? "base" : "full");
    const struct path entries = path_of("%s.entries", stem.s);
    bool ok = true;
    if (!fs_exists(entries.s)) {
        /* Only spares the other compiles the same work. */
        const int lock = open(path_of("%s.lock", stem.s).s, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock >= 0)
            flock(lock, LOCK_EX);
        ok = fs_exists(entries.s) || make_files(stem.s, job, snapshot, naming, err);
        if (lock >= 0)
            close(lock);
    }
    struct buf tool = {0};
    if (ok)
        ok = fs_read(path_of("%s.tool", stem.s).s, PATH_MAX, &tool, err);
    shared->tool = path_of("%s", buf_str(&tool));
    shared->profdata = path_of("%s.profdata", stem.s);
    buf_free(&tool);
    return ok && fs_map(entries.s, &shared->entries, err);
}

void build_profdata_close(struct build_profdata *shared)
{
    fs_unmap(&shared->entries);
}

uint64_t build_profdata_digest(const struct build_profdata *shared, uint64_t entry_key)
{
    const struct llvm_entry wanted = {entry_key, 0};
    const size_t count = shared->entries.len / sizeof wanted;
    const struct llvm_entry *found =
        count ? bsearch(&wanted, shared->entries.data, count, sizeof wanted, entry_order) : NULL;
    return found ? found->digest : 0;
}

bool build_profdata_excerpt(const struct build_profdata *shared, const struct job *job,
                            const struct llvm_text *text, struct path *excerpt, prof_error *err)
{
    struct buf profdata = {0};
    struct mapping all = {0};
    *excerpt = path_of("%s/excerpt.profdata", job->scratch_dir);
    if (!fs_map(shared->profdata.s, &all, err))
        return false;
    bool ok = llvm_tool_convert(shared->tool.s, text, job->scratch_dir, &profdata, err);
    if (ok && !llvm_profdata_copy_summary(&profdata, all.data, all.len, err))
        ok = fail_in(err, shared->tool.s);
    if (ok)
        ok = fs_write(excerpt->s, &profdata, 0, err);
    fs_unmap(&all);
    buf_free(&profdata);
    return ok;
}
