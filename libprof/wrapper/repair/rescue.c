/*
 * Links that fail because of our flags. Those change what is inlined, and so which symbols an
 * object defines and needs, as well as its size and its relocations.
 */
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "object/symbols.h"
#include "wrapper/attempt.h"
#include "wrapper/repair/link_errors.h"
#include "wrapper/repair/undo.h"

struct rescue {
    struct wrap *wrap;
    struct undo *undo;
    unsigned flags;      /* of the attempt that is being mended */
    unsigned fewer;      /* those that leave the link's own sources plain */
    struct strv inlines; /* the build's C inline functions, sorted */
    bool replaced_some, replaced_all;
};

bool link_failed(const struct wrap *wrap)
{
    const char *errors = buf_str(&wrap->result->errors);
    return wrap->call.links && wrap->ran && wrap->result->ended.status != 0 &&
           !proc_interrupted() &&
           (!wrap->call.sources.len || strstr(errors, "collect2") ||
            strstr(errors, "linker command failed"));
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

static struct strv lacking(const char *file, const struct strv *among)
{
    struct lack lack = {among, {0}};
    if (among->len)
        symbols_visit_binary(file, note_if_lacking, &lack);
    strv_sort_unique(&lack.names);
    return lack.names;
}

/* A profile can get a template inlined away from the one object that used to define it. */
static bool may_be_inlined_away(const struct rescue *rescue, const char *symbol)
{
    struct mapping snapshot;
    if (!str_starts(symbol, "_Z") ||
        !fs_map(session_snapshot(rescue->wrap->session).s, &snapshot, NULL))
        return false;
    const bool was_defined = memmem(snapshot.data, snapshot.len, symbol, strlen(symbol) + 1);
    fs_unmap(&snapshot);
    return was_defined;
}

static bool plain_build_lacks_too(const struct rescue *rescue, const char *plain_object,
                                  const struct strv *missing)
{
    struct strv needed = lacking(plain_object, missing);
    bool lacks = false;
    vec_each (symbol, &needed)
        lacks = lacks || !(strv_has_sorted(&rescue->inlines, *symbol) ||
                           may_be_inlined_away(rescue, *symbol));
    strv_free(&needed);
    return lacks;
}

static bool replace(struct rescue *rescue, struct undo_choice choice)
{
    const bool replaced = undo_objects(rescue->undo, choice);
    rescue->replaced_some |= replaced;
    rescue->replaced_all |= !choice.named_in && !choice.users_of;
    return replaced;
}

/* One plain object is enough to show that a symbol is missing by the package's own mistake. */
static bool replace_users(struct rescue *rescue, const char *errors, const struct strv *missing)
{
    struct path plain;
    if (!rescue->replaced_some && replace(rescue, (struct undo_choice){errors, missing, &plain}))
        return !plain_build_lacks_too(rescue, plain.s, missing);
    if (replace(rescue, (struct undo_choice){.users_of = missing}))
        return true;
    vec_each (symbol, missing)
        if (may_be_inlined_away(rescue, *symbol))
            return replace(rescue, (struct undo_choice){0});
    return false;
}

/* Gives up as little as it can. False if nothing is left that could be to blame. */
static bool replace_suspects(struct rescue *rescue)
{
    const char *errors = buf_str(&rescue->wrap->result->errors);
    if (link_errors_are_ordinary(errors))
        return false;
    struct strv missing = {0};
    link_errors_undefined(errors, &missing);
    bool replaced;
    if (missing.len)
        replaced = replace_users(rescue, errors, &missing);
    else
        replaced = replace(rescue, (struct undo_choice){.named_in = errors}) ||
                   replace(rescue, (struct undo_choice){0});
    strv_free(&missing);
    return replaced;
}

/* The first round may pass with nothing replaced, if a link beside this one has seen to that. */
static bool replace_until_it_links(struct rescue *rescue)
{
    while (!attempt(rescue->wrap, rescue->fewer | ATTEMPT_LEGIBLE))
        if (!link_failed(rescue->wrap) || !replace_suspects(rescue))
            return false;
    return true;
}

static bool mend_link(struct rescue *rescue, const char *reason)
{
    struct wrap *wrap = rescue->wrap;
    const bool links = replace_until_it_links(rescue);
    if (links && attempt(wrap, rescue->flags))
        return true;
    const bool said_enough = !links && !rescue->replaced_some && !rescue->replaced_all &&
                             !strstr(buf_str(&wrap->result->errors), "_Z");
    if (said_enough || proc_interrupted())
        return false;
    /* If it fails, this attempt is for its errors, which are the plain build's. */
    if (!attempt(wrap, rescue->replaced_all && !undo_obstacle(rescue->undo) ? 0 : rescue->fewer))
        return false;
    set_outcome(wrap, OUTCOME_RETRIED, reason);
    return true;
}

static void rescue_failed_link(struct rescue *rescue)
{
    struct wrap *wrap = rescue->wrap;
    if (link_errors_are_ordinary(buf_str(&wrap->result->errors)))
        return;
    rescue->undo = undo_begin(wrap->session, &wrap->call.args);
    if (!rescue->undo)
        return;
    const struct path reason =
        path_of("its link fails with profctl's flags: %s", first_error(&wrap->result->errors).s);
    if (mend_link(rescue, reason.s)) {
        undo_keep(rescue->undo, OUTCOME_RETRIED, reason.s);
        return;
    }
    if (undo_obstacle(rescue->undo))
        explain_failure(wrap->result, path_of("the link may pass without profctl's flags, but %s",
                                              undo_obstacle(rescue->undo))
                                          .s);
    undo_revert(rescue->undo);
}

static size_t count_lacking(const char *library, const struct strv *among)
{
    struct strv names = lacking(library, among);
    const size_t count = names.len;
    strv_free(&names);
    return count;
}

static void inline_again(struct rescue *rescue, const char *library, const struct strv *missing)
{
    struct wrap *wrap = rescue->wrap;
    rescue->undo = undo_begin(wrap->session, &wrap->call.args);
    if (!rescue->undo)
        return;
    const struct path reason =
        path_of("with profctl's flags its library lacks the inline function %s", missing->at[0]);
    replace(rescue, (struct undo_choice){.users_of = missing});
    const bool linked = attempt(wrap, rescue->fewer);
    const size_t left = linked ? count_lacking(library, missing) : missing->len;
    if (left && undo_obstacle(rescue->undo)) {
        unlink(library);
        wrap->result->ended.status = 1;
        explain_failure(wrap->result,
                        path_of("%s, and %s", reason.s, undo_obstacle(rescue->undo)).s);
        undo_revert(rescue->undo);
    } else if (left < missing->len) {
        if (rescue->fewer != rescue->flags)
            set_outcome(wrap, OUTCOME_RETRIED, reason.s);
        undo_keep(rescue->undo, OUTCOME_RETRIED, reason.s);
    } else {
        undo_revert(rescue->undo);
        attempt(wrap, rescue->flags);
    }
}

/* A shared library links whatever it lacks, and fails only its users. */
static void complete_library(struct rescue *rescue)
{
    const struct path library = call_output(&rescue->wrap->call, NULL);
    struct strv missing = lacking(library.s, &rescue->inlines);
    if (missing.len)
        inline_again(rescue, library.s, &missing);
    strv_free(&missing);
}

void rescue_link(struct wrap *wrap, unsigned flags)
{
    if (!link_failed(wrap) && !(wrap->call.links && wrap->call.shared))
        return;
    struct rescue rescue = {wrap, .flags = flags, .fewer = flags};
    if (wrap->call.sources.len)
        rescue.fewer &= ~(unsigned)ATTEMPT_WITH_FLAGS;
    strv_extend(&rescue.inlines, wrap->entry.inlines.at);
    log_read_names(wrap->session->log.s, "inlines", &rescue.inlines);
    if (link_failed(wrap))
        rescue_failed_link(&rescue);
    if (wrap->entry.outcome == OUTCOME_RETRIED)
        rescue.flags = rescue.fewer;
    if (wrap->call.shared && wrap->ran && wrap->result->ended.status == 0)
        complete_library(&rescue);
    strv_free(&rescue.inlines);
}
