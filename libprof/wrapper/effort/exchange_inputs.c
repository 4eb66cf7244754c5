#include "wrapper/effort/exchange_inputs.h"

#include <inttypes.h>

#include "object/archive.h"
#include "object/archive_copy.h"
#include "wrapper/effort/bytecode.h"
#include "wrapper/effort/obstacles.h"

struct rewriter {
    const struct job *job;
    const struct profile_file *snapshot;
    struct exchanged_link *link;
    struct strv libraries; /* the file names that -l asks for, as static libraries */
    size_t next_source, next_input;
    prof_error *err;
};

static bool exchange_member(void *context, const struct mapping *member, struct mapping *other)
{
    struct rewriter *rewriter = context;
    const struct path bytecode = bytecode_find(rewriter->job, member, &rewriter->link->options);
    const bool exchanged = *bytecode.s && fs_map(bytecode.s, other, NULL);
    rewriter->link->objects += exchanged;
    return exchanged;
}

/* Where the copies of a folder's archives go. They keep their names, which --exclude-libs reads. */
static struct path copies_of(const struct rewriter *rewriter, const char *folder, bool searched)
{
    return path_of("%s/%s-%016" PRIx64, rewriter->job->scratch_dir, searched ? "searched" : "named",
                   hash_str(path_real(folder).s));
}

/* The copy of an archive that has members with bytecode, else "". */
static struct path exchange_archive(struct rewriter *rewriter, const char *path, bool searched)
{
    const struct path folder = copies_of(rewriter, path_dir(path).s, searched);
    const struct path copy = path_of("%s/%s", folder.s, path_base(path));
    if (fs_exists(copy.s))
        return copy;
    const size_t before = rewriter->link->objects;
    struct buf content = {0};
    bool made = archive_copy(path, exchange_member, rewriter, &content, NULL) &&
                rewriter->link->objects > before;
    if (made)
        made = fs_make_dirs(folder.s, 0700, NULL);
    if (made)
        made = fs_write(copy.s, &content, 0, NULL);
    buf_free(&content);
    if (made)
        return copy;
    rewriter->link->objects = before;
    return (struct path){""};
}

static void exchange_input(struct rewriter *rewriter, const char *path)
{
    struct mapping file = {0};
    struct archive_walk walk;
    struct path other = {""};
    if (!str_matches(path, "*.so *.so.[0-9]*") && fs_map(path, &file, NULL) && file.len) {
        if (archive_walk_begin(&walk, file.data, file.len)) {
            other = exchange_archive(rewriter, path, false);
        } else {
            other = bytecode_find(rewriter->job, &file, &rewriter->link->options);
            rewriter->link->objects += *other.s != '\0';
        }
    }
    fs_unmap(&file);
    strv_add(&rewriter->link->args, *other.s ? other.s : path);
}

/*
 * Puts a folder with copies of this one's static libraries just before it in the search. A library
 * that is also there as a shared one is left out, since the linker may be meant to take that.
 */
static void exchange_folder(struct rewriter *rewriter, const char *folder)
{
    bool any = false;
    vec_each (name, &rewriter->libraries) {
        const struct path archive = path_of("%s/%s", folder, *name);
        if (!fs_exists(path_of("%s.so", path_without_suffix(archive.s).s).s))
            any |= *exchange_archive(rewriter, archive.s, true).s != '\0';
    }
    if (any)
        strv_addf(&rewriter->link->args, "-L%s", copies_of(rewriter, folder, true).s);
}

static bool exchange_source(struct rewriter *rewriter)
{
    const struct job *job = rewriter->job;
    const struct job_source *source = &job->sources.at[rewriter->next_source++];
    const struct path bytecode = path_of("%s/%zu.o", job->scratch_dir, rewriter->next_source);
    strv_add_all(&rewriter->link->args, "-x", "none", bytecode.s);
    if (source->given->language)
        strv_add_all(&rewriter->link->args, "-x", source->given->language);
    rewriter->link->objects++;
    return bytecode_compile(job, source, rewriter->snapshot, bytecode.s, rewriter->err);
}

/* The value of a one-letter option, whether it is joined to it or not; NULL for another option. */
static const char *value_of(char *const *arg, const char *option)
{
    const char *const joined = str_after(*arg, option);
    return joined && !*joined ? arg[1] : joined;
}

static void list_libraries(const struct strv *args, struct strv *names)
{
    vec_each (arg, args) {
        const char *const name = value_of(arg, "-l");
        if (name && *name == ':')
            strv_add(names, name + 1);
        else if (name)
            strv_addf(names, "lib%s.a", name);
    }
}

static bool exchange_args(struct rewriter *rewriter)
{
    const struct call *call = rewriter->job->call;
    vec_each (arg, &call->args) {
        if (rewriter->next_source < call->sources.len &&
            *arg == call->sources.at[rewriter->next_source].spelling) {
            if (!exchange_source(rewriter))
                return false;
        } else if (str_matches(*arg, "-o --output")) {
            arg++;
        } else if (rewriter->next_input < call->inputs.len &&
                   str_eq(*arg, call->inputs.at[rewriter->next_input])) {
            exchange_input(rewriter, call->inputs.at[rewriter->next_input++]);
        } else if (!str_matches(*arg, "-o?* --output=*")) {
            const bool is_for_linker = arg > call->args.at && str_eq(arg[-1], "-Xlinker");
            if (!is_for_linker && value_of(arg, "-L"))
                exchange_folder(rewriter, value_of(arg, "-L"));
            strv_add(&rewriter->link->args, *arg);
        }
    }
    return true;
}

bool exchange_inputs(const struct job *job, const struct profile_file *snapshot,
                     struct exchanged_link *link, prof_error *err)
{
    if (job->sources.len && !sources_allow_lto(job, err))
        return false;
    struct rewriter rewriter = {job, snapshot, link, .err = err};
    list_libraries(&job->call->args, &rewriter.libraries);
    const bool ok = exchange_args(&rewriter);
    strv_free(&rewriter.libraries);
    return ok;
}
