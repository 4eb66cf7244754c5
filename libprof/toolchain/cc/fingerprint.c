/* Telling whether a source is, for the compiler, the one that was profiled. */
#include "toolchain/cc/cc.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

/* Notes the file in a line of the form: # 12 "name" flags */
static void note_file(const char *line, const char *end, struct strv *files)
{
    const char *at = memchr(line, '"', (size_t)(end - line));
    struct path name;
    size_t len = 0;
    for (at = at ? at + 1 : end; at < end && *at != '"' && len < PATH_MAX; at++) {
        at += *at == '\\';
        name.s[len++] = *at;
    }
    name.s[len] = '\0';
    if (len && !(files->len && str_eq(files->at[files->len - 1], name.s)))
        strv_add(files, name.s);
}

/* Copies a line without the blanks that only reflect columns; gives the end of the copy. */
static char *squeeze(char *to, const char *line, const char *end)
{
    const char *const start = to;
    for (; line < end; line++)
        if (*line != ' ' || (to > start && to[-1] != ' '))
            *to++ = *line;
    if (to > start && to[-1] == ' ')
        to--;
    if (to > start)
        *to++ = '\n';
    return to;
}

/* Line breaks stay, because GCC splits some edges of the graph only between different lines. */
static void drop_positions(struct buf *text, struct strv *files)
{
    char *to = text->data;
    const char *const stop = text->data + text->len;
    for (const char *line = text->data, *end; (end = memchr(line, '\n', (size_t)(stop - line)));
         line = end + 1) {
        if (line[0] == '#' && line[1] == ' ' && isdigit((unsigned char)line[2]))
            note_file(line, end, files);
        else
            to = squeeze(to, line, end);
    }
    text->len = (size_t)(to - text->data);
    *to = '\0';
}

/* Builds like to define their own folder as a macro. */
static uint64_t hash_without(const struct buf *text, const char *root)
{
    const size_t root_len = strlen(root);
    const char *at = text->data, *const end = at + text->len;
    uint64_t hash = 0;
    for (const char *found;
         root_len > 1 && (found = memmem(at, (size_t)(end - at), root, root_len));
         at = found + root_len)
        hash = hash_and_u64(hash, hash_bytes(at, (size_t)(found - at)));
    return hash_and_u64(hash, hash_bytes(at, (size_t)(end - at)));
}

/*
 * The text as it is, with its positions, and the command of the compiler proper, which -v shows.
 * That has the options that come from the environment, from specs, or from a script in between.
 */
static uint64_t hash_input(const struct job *job, const struct buf *text, const struct buf *report)
{
    struct stat compiler;
    if (stat(job->compiler->path.s, &compiler) != 0)
        return 0;
    uint64_t hash = hash_and_u64(hash_bytes(text->data, text->len), (uint64_t)compiler.st_mtime);
    struct strv lines = {0};
    strv_split(&lines, buf_str(report), "\n");
    vec_each (line, &lines)
        if (**line == ' ' && strstr(*line, " -E "))
            hash = hash_and_str(hash, *line);
    strv_free(&lines);
    return hash;
}

static bool preprocess(const struct job *job, struct job_source *source, bool pin_positions,
                       struct buf *text, prof_error *err)
{
    struct strv flags = {0};
    struct buf report = {0};
    strv_add_all(&flags, "-E", "-g0", "-v");
    if (pin_positions)
        strv_add_all(&flags, "-D__LINE__=1", "-D__FILE__=\"file\"", "-D__BASE_FILE__=\"file\"",
                     "-D__FILE_NAME__=\"file\"", "-D__DATE__=\"Jan  1 1970\"",
                     "-D__TIME__=\"00:00:00\"", "-D__TIMESTAMP__=\"Thu Jan  1 00:00:00 1970\"");
    buf_clear(text);
    const bool ok = cc_run(job, source, &flags, (struct proc){.out = text, .errors = &report}, err);
    buf_add_u8(text, '\n');
    if (ok && !text->failed)
        source->input = hash_input(job, text, &report);
    buf_free(&report);
    strv_free(&flags);
    return ok;
}

bool cc_fingerprint(const struct job *job, struct job_source *source, prof_error *err)
{
    struct buf text = {0};
    bool ok = preprocess(job, source, true, &text, err);
    /* A source that includes __FILE__ needs the real value. */
    if (!ok && !proc_interrupted())
        ok = preprocess(job, source, false, &text, err);
    if (ok && !text.failed) {
        drop_positions(&text, &source->files);
        strv_sort_unique(&source->files);
        text.failed = !hazards_find(text.data, &source->hazards);
        if (source->hazards.reads_files)
            source->input = 0;
        source->text = hash_without(&text, job->root);
        source->context =
            hash_and_u64(hash_and_u64(source->text, job->call->codegen), job->compiler->version);
    }
    if (ok && (text.failed || source->files.failed))
        ok = fail_memory(err);
    buf_free(&text);
    return ok;
}
