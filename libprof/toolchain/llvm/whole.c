#include "toolchain/llvm/whole.h"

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
    const bool ok = (target || fail_memory(err)) && profile_file_load_all(snapshot, target, err);
    if (ok)
        llvm_text_add_target(text, naming, target);
    profile_clear(&loaded);
    return ok;
}

/* The entries come last, since they show that the rest is there. */
static bool make_files(const char *stem, const struct job *job, const struct profile_file *snapshot,
                       const struct llvm_naming *naming, prof_error *err)
{
    struct llvm_text text = {0};
    struct buf profdata = {0}, entries = {0};
    struct path tool;
    bool ok = llvm_tool_find(job->compiler->path.s, job->compiler->major, &tool, err) &&
              write_text(job, snapshot, naming, &text, err) &&
              llvm_tool_convert(tool.s, &text, job->scratch_dir, &profdata, err);
    vec_sort(&text.entries, entry_order);
    vec_each (entry, &text.entries)
        buf_add(&entries, entry, sizeof *entry);
    ok = ok && fs_write(path_of("%s.profdata", stem).s, &profdata, 0, err) &&
         fs_write(path_of("%s.tool", stem).s, &(struct buf){.data = tool.s, .len = strlen(tool.s)},
                  0, err) &&
         fs_write(path_of("%s.entries", stem).s, &entries, 0, err);
    buf_free(&entries);
    buf_free(&profdata);
    llvm_text_free(&text);
    return ok;
}

bool llvm_whole_open(struct llvm_whole *whole, const struct job *job,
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
    ok = ok && fs_read(path_of("%s.tool", stem.s).s, PATH_MAX, &tool, err) &&
         fs_map(entries.s, &whole->entries, err);
    whole->tool = path_of("%s", buf_str(&tool));
    whole->profdata = path_of("%s.profdata", stem.s);
    buf_free(&tool);
    return ok;
}

void llvm_whole_close(struct llvm_whole *whole)
{
    fs_unmap(&whole->entries);
}

uint64_t llvm_whole_digest(const struct llvm_whole *whole, uint64_t entry_key)
{
    const struct llvm_entry wanted = {entry_key, 0};
    const size_t count = whole->entries.len / sizeof wanted;
    const struct llvm_entry *found =
        count ? bsearch(&wanted, whole->entries.data, count, sizeof wanted, entry_order) : NULL;
    return found ? found->digest : 0;
}

bool llvm_whole_excerpt(const struct llvm_whole *whole, const struct job *job,
                        const struct llvm_text *text, struct path *excerpt, prof_error *err)
{
    struct buf profdata = {0};
    struct mapping all = {0};
    *excerpt = path_of("%s/excerpt.profdata", job->scratch_dir);
    const bool ok = llvm_tool_convert(whole->tool.s, text, job->scratch_dir, &profdata, err) &&
                    fs_map(whole->profdata.s, &all, err) &&
                    (llvm_profdata_copy_summary(&profdata, all.data, all.len, err) ||
                     fail_in(err, whole->tool.s)) &&
                    fs_write(excerpt->s, &profdata, 0, err);
    fs_unmap(&all);
    buf_free(&profdata);
    return ok;
}
