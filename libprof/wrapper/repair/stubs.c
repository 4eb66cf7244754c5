#include "wrapper/repair/stubs.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/proc.h"
#include "object/note.h"
#include "toolchain/call.h"
#include "toolchain/link_inputs.h"
#include "toolchain/registry/registry.h"
#include "wrapper/repair/undo.h"

static struct path compile_stubs(const struct session *session, const struct plain_link *link)
{
    const struct path object = path_of("%s/stubs-%016" PRIx64 ".o", session->dir.s, hash_random());
    struct strv argv = {0};
    strv_add(&argv, link->compiler);
    strv_extend(&argv, link->abi);
    strv_add_all(&argv, "-xc", "-O2", "-g0", "-w", "-fPIC", "-fno-lto", "-ffreestanding", "-c",
                 "-o", object.s, path_private("runtime/stubs.c").s);
    if (link->has_thread_storage)
        strv_add(&argv, "-DHAS_THREAD_STORAGE");
    const bool compiled = !argv.failed && proc_output(argv.at, NULL, NULL);
    strv_free(&argv);
    return compiled ? object : (struct path){""};
}

static struct path compile_stubs_as_logged(const struct session *session, struct plain_link link)
{
    struct build_log log = {0};
    const struct logged_call *latest = NULL;
    log_read(session->log.s, &log, NULL);
    vec_each (logged, &log.calls)
        if (logged->unit && logged->compiler && logged->argv.len)
            latest = logged;
    struct call call = {0};
    struct path object = {""};
    if (latest &&
        driver_of(latest->compiler)
            ->parse((latest->expanded.len ? latest->expanded : latest->argv).at + 1, &call, NULL)) {
        link.compiler = latest->compiler;
        link.abi = call.abi.at;
        object = compile_stubs(session, &link);
    }
    call_clear(&call);
    log_clear(&log);
    return object;
}

bool plain_link_prepare(const struct session *session, const struct plain_link *link,
                        struct path *stubs, prof_error *err)
{
    *stubs = (struct path){""};
    /* In an optimised build the counters are an earlier build's, and its own objects are sound. */
    struct undo *undo = session->mode == MODE_OPTIMIZE ? NULL : undo_begin(session, link->args);
    struct path obstacle = {""};
    if (undo) {
        undo_objects(undo, (struct undo_choice){0});
        if (undo_obstacle(undo))
            obstacle = path_of("%s", undo_obstacle(undo));
        undo_keep(undo, OUTCOME_UNTOUCHED, link->reason);
    }
    const struct path left = link_find_input(link->args, holds_instrumented_code);
    if (!*left.s)
        return true;
    *stubs =
        link->compiler ? compile_stubs(session, link) : compile_stubs_as_logged(session, *link);
    if (*obstacle.s)
        return fail(err, "%s, and %s", link->reason, obstacle.s);
    return fail(err, "%s, and %s has counters from no recorded compile", link->reason, left.s);
}
