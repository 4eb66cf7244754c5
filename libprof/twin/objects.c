#include "twin/objects.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/vec.h"
#include "object/archive_writer.h"

struct path twin_objects_dir(const char *records_dir, const char *log)
{
    return path_of("%s/twins/%s", records_dir, path_without_suffix(path_base(log)).s);
}

void twin_objects_drop_others(const char *records_dir, const char *log)
{
    const struct path kept = twin_objects_dir(records_dir, log), parent = path_dir(kept.s);
    struct strv names = {0};
    fs_list(parent.s, &names, NULL);
    vec_each (name, &names)
        if (!str_eq(*name, path_base(kept.s)))
            fs_remove_tree(path_of("%s/%s", parent.s, *name).s, NULL);
    strv_free(&names);
    rmdir(parent.s);
}

static struct path twin_of(const char *dir, const void *data, size_t len)
{
    return path_of("%s/%016" PRIx64, dir, hash_bytes(data, len));
}

bool twin_object_keep(const char *dir, const char *object, const char *twin, prof_error *err)
{
    struct mapping file;
    if (!fs_map(object, &file, err))
        return false;
    const struct path path = twin_of(dir, file.data, file.len);
    fs_unmap(&file);
    if (!fs_map(twin, &file, err))
        return false;
    const bool ok = fs_write(path.s, &(struct buf){(char *)file.data, .len = file.len}, 0, err);
    fs_unmap(&file);
    return ok;
}

struct substitution {
    const char *dir, *scratch_dir;
    struct strv library_dirs;
    bool prefers_static;
    size_t places, replaced;
};

/* A new path with this base name, which linker scripts and --exclude-libs go by. */
static struct path new_place(struct substitution *link, const char *name)
{
    const struct path dir = path_of("%s/input-%zu", link->scratch_dir, link->places++);
    fs_make_dirs(dir.s, 0700, NULL);
    return path_of("%s/%s", dir.s, path_base(name));
}

struct refill {
    const char *dir, *archive;
    size_t twins;
};

static void fill_member(void *context, const struct archive_member *member, struct buf *out)
{
    struct refill *refill = context;
    if (member->data)
        buf_add(out, member->data, member->len);
    else if (!fs_read(archive_member_path(refill->archive, member).s, SIZE_MAX / 8, out, NULL))
        out->failed = true;
    const struct path twin = twin_of(refill->dir, buf_str(out), out->len);
    if (out->failed || !fs_exists(twin.s))
        return;
    buf_clear(out);
    out->failed |= !fs_read(twin.s, SIZE_MAX / 8, out, NULL);
    refill->twins++;
}

/* False if no member has a twin. With the archive's own index, a link takes the same members. */
static bool make_archive(const char *dir, const char *path, const struct mapping *archive,
                         const char *output)
{
    struct refill refill = {dir, path, 0};
    struct archive_writer writer = {0};
    bool made = archive_writer_refill(&writer, archive->data, archive->len, fill_member, &refill);
    if (made)
        made = refill.twins && archive_writer_save(&writer, output, NULL);
    archive_writer_free(&writer);
    return made;
}

/* The path of a file's twin, or "". */
static struct path find_twin(struct substitution *link, const char *input)
{
    struct mapping file;
    struct archive_walk walk;
    if (!fs_map(input, &file, NULL))
        return (struct path){""};
    const struct path place = new_place(link, input);
    struct path twin = twin_of(link->dir, file.data, file.len);
    bool found = fs_exists(twin.s);
    if (!found && archive_walk_begin(&walk, file.data, file.len)) {
        /* Many programs may link one archive, but a thin one's bytes do not tell its content. */
        if (walk.thin)
            twin = path_of("%s.whole", place.s);
        found = make_archive(link->dir, input, &file, twin.s);
    }
    fs_unmap(&file);
    if (!found || symlink(twin.s, place.s) != 0)
        return (struct path){""};
    link->replaced++;
    return place;
}

/* The twin of the static library that -lNAME finds through -L, or "". */
static struct path find_library_twin(struct substitution *link, const char *name)
{
    vec_each (dir, &link->library_dirs) {
        const struct path path =
            *name == ':' ? path_of("%s/%s", *dir, name + 1) : path_of("%s/lib%s.a", *dir, name);
        if (!link->prefers_static && fs_exists(path_of("%s/lib%s.so", *dir, name).s))
            break;
        if (fs_exists(path.s))
            return find_twin(link, path.s);
    }
    return (struct path){""};
}

/* One word of the command line; the words of -Wl and -Xlinker are for the linker. */
struct link_word {
    const char *text;
    bool for_linker;
};
typedef VEC(struct link_word) link_words;

/* Empty pieces count, as in -Wl,-rpath, */
static void split_at_commas(const char *list, struct strv *pieces)
{
    do {
        const size_t len = strcspn(list, ",");
        strv_add_len(pieces, list, len);
        list += len;
    } while (*list++);
}

/* `pieces` gets to own the words' texts. */
static bool split_words(const struct strv *args, struct strv *pieces, link_words *words)
{
    for (size_t i = 0; i < args->len; i++) {
        const char *arg = args->at[i], *list = str_after(arg, "-Wl,");
        const bool passed = str_eq(arg, "-Xlinker") && i + 1 < args->len;
        const size_t first = pieces->len;
        if (list)
            split_at_commas(list, pieces);
        else
            strv_add(pieces, passed ? args->at[++i] : arg);
        for (size_t k = first; k < pieces->len; k++)
            if (!vec_add(words, (struct link_word){pieces->at[k], list || passed}))
                return false;
    }
    return !pieces->failed;
}

/* The value of -L or -l, joined or in the next word; NULL for any other word. */
static const char *option_value(const link_words *words, size_t i, const char *option)
{
    const char *value = str_after(words->at[i].text, option);
    return value && !*value && i + 1 < words->len ? words->at[i + 1].text : value;
}

static void add_word(struct strv *args, struct link_word word)
{
    if (!word.for_linker)
        strv_add(args, word.text);
    else if (*word.text && !strchr(word.text, ','))
        strv_addf(args, "-Wl,%s", word.text);
    else
        strv_add_all(args, "-Xlinker", word.text);
}

/* Gives the number of words used. */
static size_t substitute(struct substitution *link, const link_words *words, size_t i,
                         struct strv *args)
{
    const struct link_word word = words->at[i];
    const char *library = option_value(words, i, "-l");
    const size_t used = str_matches(word.text, "-l -o --output") && i + 1 < words->len ? 2 : 1;
    if (str_matches(word.text, "-Bstatic -Bdynamic -static -static-pie"))
        link->prefers_static = !str_eq(word.text, "-Bdynamic");
    const struct path twin = library             ? find_library_twin(link, library)
                             : *word.text != '-' ? find_twin(link, word.text)
                                                 : (struct path){""};
    if (*twin.s)
        add_word(args, (struct link_word){twin.s, word.for_linker || library});
    for (size_t k = 0; !*twin.s && k < used; k++)
        add_word(args, words->at[i + k]);
    return used;
}

size_t twin_link_arguments(const char *dir, const char *scratch_dir, const struct strv *args,
                           struct strv *twin_args)
{
    struct substitution link = {.dir = dir, .scratch_dir = scratch_dir};
    struct strv pieces = {0};
    link_words words = {0};
    twin_args->failed |= !split_words(args, &pieces, &words);
    for (size_t i = 0; i < words.len; i++)
        if (option_value(&words, i, "-L"))
            strv_add(&link.library_dirs, option_value(&words, i, "-L"));
    for (size_t i = 0; i < words.len;)
        i += substitute(&link, &words, i, twin_args);
    twin_args->failed |= link.library_dirs.failed;
    strv_free(&link.library_dirs);
    strv_free(&pieces);
    vec_free(&words);
    return link.replaced;
}
