/*
 * Links that fail because of our flags. Those change what is inlined, and so which symbols an
 * object defines and needs, as well as its size and its relocations.
 */
#include <string.h>

#include "runtime/symbols.h"
#include "wrapper/attempt.h"
#include "wrapper/undo.h"

bool link_failed(const struct wrap *wrap)
{
    const char *errors = buf_str(&wrap->result->errors);
    return wrap->call.links && wrap->ran && wrap->result->ended.status != 0 &&
           !proc_interrupted() &&
           (!wrap->call.sources.len || strstr(errors, "collect2") ||
            strstr(errors, "linker command failed"));
}

/* Gives up as little as it can: the objects that the linker names, and only then the others. */
static bool link_with_fewer_flags(struct wrap *wrap, struct undo *undo, unsigned flags)
{
    /* Even with none to undo: a link beside this one may just have seen to them. */
    undo_named_in(undo, buf_str(&wrap->result->errors));
    while (!attempt(wrap, flags))
        if (!link_failed(wrap) ||
            !(undo_named_in(undo, buf_str(&wrap->result->errors)) || undo_all(undo)))
            return false;
    return true;
}

static void repeat_failed_link(struct wrap *wrap, unsigned flags, enum outcome on_success)
{
    const char *errors = buf_str(&wrap->result->errors);
    const bool lacks_library =
        (strstr(errors, "cannot find -l") || strstr(errors, "unable to find library -l")) &&
        !strstr(errors, "-lgcov");
    struct undo *undo = lacks_library ? NULL : undo_begin(wrap->session, &wrap->call.args);
    if (!undo)
        return;
    const struct path reason =
        path_of("its link fails with profctl's flags: %s", first_error(&wrap->result->errors).s);
    if (link_with_fewer_flags(wrap, undo, flags)) {
        set_outcome(wrap, on_success, NULL);
    } else if (flags && !proc_interrupted() && attempt(wrap, 0)) {
        set_outcome(wrap, OUTCOME_RETRIED, reason.s);
    } else {
        undo_revert(undo);
        return;
    }
    undo_keep(undo, OUTCOME_RETRIED, reason.s);
}

struct lack {
    const struct strv *among; /* sorted */
    struct strv names;
};

static bool note_if_lacking(void *context, const char *name, GElf_Sym *symbol)
{
    struct lack *lack = context;
    if (symbol->st_shndx == SHN_UNDEF && strv_has_sorted(lack->among, name))
        strv_add(&lack->names, name);
    return true;
}

static struct strv lacking(const char *library, const struct strv *among)
{
    struct lack lack = {among, {0}};
    if (among->len)
        symbols_visit_binary(library, note_if_lacking, &lack);
    strv_sort_unique(&lack.names);
    return lack.names;
}

static bool lacks_fewer(const char *library, const struct strv *missing)
{
    struct strv still = lacking(library, missing);
    const bool fewer = still.len < missing->len;
    strv_free(&still);
    return fewer;
}

static void inline_again(struct wrap *wrap, unsigned flags, const char *library,
                         const struct strv *missing)
{
    struct undo *undo = undo_begin(wrap->session, &wrap->call.args);
    if (!undo)
        return;
    const struct path reason =
        path_of("with profctl's flags its library lacks the inline function %s", missing->at[0]);
    /* A library that compiles its own sources can only go without the flags altogether. */
    const bool plainly = wrap->call.sources.len && flags;
    const bool changed = plainly ? undo_all(undo) : undo_users_of(undo, missing);
    if (attempt(wrap, plainly ? 0 : flags) && lacks_fewer(library, missing)) {
        if (plainly)
            set_outcome(wrap, OUTCOME_RETRIED, reason.s);
        undo_keep(undo, OUTCOME_RETRIED, reason.s);
        return;
    }
    undo_revert(undo);
    if (changed || plainly)
        attempt(wrap, flags);
}

/* A shared library links whatever it lacks, and fails only its users. */
static void complete_library(struct wrap *wrap, unsigned flags)
{
    const struct path library = call_output(&wrap->call, NULL);
    struct strv inlines = {0};
    strv_extend(&inlines, wrap->entry.inlines.at);
    log_read_names(wrap->session->log.s, "inlines", &inlines);
    struct strv missing = lacking(library.s, &inlines);
    if (missing.len)
        inline_again(wrap, flags, library.s, &missing);
    strv_free(&inlines);
    strv_free(&missing);
}

void rescue_link(struct wrap *wrap, unsigned flags, enum outcome on_success)
{
    if (link_failed(wrap))
        repeat_failed_link(wrap, flags, on_success);
    if (wrap->call.links && wrap->call.shared && wrap->ran && wrap->result->ended.status == 0 &&
        wrap->entry.outcome != OUTCOME_RETRIED)
        complete_library(wrap, flags);
}
