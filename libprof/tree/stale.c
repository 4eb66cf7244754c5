#include "tree/stale.h"

#include "base/fs.h"
#include "tree/ageing.h"
#include "tree/outputs.h"

static void add_links_to(const struct remake *remake, struct strv *paths)
{
    struct strv files = {0}, links = {0};
    list_files_and_links(remake->session->root.s, remake->session->store.s, &files);
    vec_each (path, &files)
        if (file_is_link(*path) && command_end_us(&remake->history->log, file_time_us(*path)) &&
            strv_has_sorted(paths, path_real(*path).s))
            strv_add(&links, *path);
    strv_extend(paths, links.at);
    strv_free(&files);
    strv_free(&links);
}

static void find_inside(const struct remake *remake, const struct build_files *current,
                        struct strv *stale, struct strv *replaced)
{
    const struct remake own = {remake->session, current, remake->aside};
    struct strv named = {0}, own_named = {0};
    outputs_named(&current->log, &own_named);
    strv_extend(&named, own_named.at);
    outputs_named(&remake->history->log, &named);
    vec_each (path, &named) {
        if (!path_below(*path, remake->session->root.s) || !fs_exists(*path))
            continue;
        if (owner_of(&current->owned, *path) == OWNER_US) {
            unage_file(&current->log, *path);
        } else if (owner_of(&remake->history->owned, *path) == OWNER_US) {
            unage_file(&remake->history->log, *path);
            strv_add(stale, *path);
        } else if (remake_gives_same(strv_has_sorted(&own_named, *path) ? &own : remake, *path)) {
            strv_add(replaced, *path);
        }
    }
    stale->failed |= named.failed;
    strv_free(&own_named);
    strv_free(&named);
}

static void find_outside(const struct remake *remake, const struct build_files *current,
                         struct strv *stale)
{
    const char *root = remake->session->root.s;
    vec_each (call, &remake->history->log.calls) {
        /* Release 1.0 kept no digests. */
        vec_each (object, &call->objects)
            if (!call->wrote.len && !path_below(*object, root) &&
                command_end_us(&remake->history->log, file_time_us(*object)))
                strv_add(stale, *object);
        vec_each (file, &call->wrote)
            if (call->sources.len && !path_below(file->path, root) &&
                !map_get(&current->owned.contents, file->digest) &&
                file_digest(file->path) == file->digest)
                strv_add(stale, file->path);
    }
    strv_sort_unique(stale);
}

void stale_find(const struct remake *remake, const struct build_files *current, bool is_later_step,
                struct strv *moved, struct strv *aged)
{
    find_inside(remake, current, is_later_step ? aged : moved, moved);
    if (moved->len)
        add_links_to(remake, moved);
    for (size_t i = 0, count = moved->len; i < count; i++)
        outputs_libtool_files(moved->at[i], moved);
    strv_sort_unique(moved);
    find_outside(remake, current, aged);
}
