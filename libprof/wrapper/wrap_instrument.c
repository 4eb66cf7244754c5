/* One call of an instrumented build. */
#include "base/fs.h"
#include "build/records.h"
#include "runtime/link.h"
#include "runtime/note.h"
#include "wrapper/attempt.h"
#include "wrapper/compiler.h"
#include "wrapper/early_calls.h"
#include "wrapper/undo.h"

static struct runtime_request runtime_for(const struct wrap *wrap, const char *output)
{
    const struct session *session = wrap->session;
    return (struct runtime_request){
        .compiler = wrap->compiler.path.s,
        .family = wrap->compiler.family->runtime_name,
        .major = wrap->compiler.major,
        .abi_flags = wrap->call.abi.at,
        .cache_dir = session->cache_dir.s,
        .scratch_dir = wrap->job.scratch_dir,
        .package = wrap->job.package,
        .package_name = session->package.s,
        .binary = hash_random(),
        .binary_name = path_base(output),
        .store = session->store.s,
        .shared = wrap->call.shared,
        .own_profile = wrap->call.own_profile,
        .explicit_libc = wrap->call.explicit_libc,
        .save_on_signal = session->save_on_signal,
    };
}

/* The same compile gets the same unit, so ccache can answer it and its record can be reused. */
static uint64_t unit_id(const struct wrap *wrap)
{
    uint64_t id = hash_and_str(wrap->job.package, wrap->compiler.target);
    vec_each (source, &wrap->job.sources) {
        id = hash_and_u64(hash_and_u64(id, source->key), source->context);
        id = hash_and_str(id, source->given->spelling);
        id = hash_and_str(id, call_output(&wrap->call, source->given).s);
        vec_each (file, &source->files)
            id = hash_and_str(id, *file);
    }
    return id;
}

static bool record_unit(struct wrap *wrap, prof_error *err)
{
    struct job *job = &wrap->job;
    wrap->entry.unit = job->unit;
    if (fs_exists(unit_path(job->records_dir, job->unit).s))
        return wrap->compiler.family->describe(job, NULL, err);
    struct profile record = {0};
    struct target *unit = target_put(&record, wrap->compiler.target);
    const bool ok = (unit || fail_memory(err)) && wrap->compiler.family->describe(job, unit, err) &&
                    unit_write(job->records_dir, job->unit, &record, err);
    profile_clear(&record);
    return ok;
}

static bool record_binary(struct wrap *wrap, const char *output, uint64_t id, prof_error *err)
{
    struct binary_note note;
    if (!note_read(output, &note, NULL) || note.id != id)
        return true; /* it holds no instrumented code */
    wrap->entry.binary_id = id;
    struct buf rows = {0};
    const bool ok = wrap->compiler.family->describe_binary(&wrap->job, &rows, err) &&
                    (!rows.len || binary_record_write(wrap->job.records_dir, id, &rows, err));
    buf_free(&rows);
    return ok;
}

static bool add_flags(struct wrap *wrap, bool with_sources, const struct runtime_request *runtime,
                      prof_error *err)
{
    static const char *const updates[] = {
        [COUNTERS_ATOMIC] = "-fprofile-update=prefer-atomic",
        [COUNTERS_SINGLE] = "-fprofile-update=single",
    };
    struct job *job = &wrap->job;
    const size_t sources = job->sources.len;
    job->unit = unit_id(wrap);
    job->sources.len = with_sources ? sources : 0;
    const bool ok = wrap->compiler.family->instrument(job, err);
    job->sources.len = sources;
    if (with_sources && wrap->session->counters != COUNTERS_AUTO)
        strv_add(&job->flags, updates[wrap->session->counters]);
    return ok && (!runtime || runtime_link_flags(runtime, &job->flags, err));
}

/* Objects can be instrumented before it shows that their link cannot have the runtime. */
static void link_plainly(struct wrap *wrap, const char *reason)
{
    undo_for_good(wrap->session, &wrap->call.args, reason);
    set_outcome(wrap, OUTCOME_UNTOUCHED, reason);
    attempt(wrap, 0);
}

static void attempt_link(struct wrap *wrap, struct runtime_request runtime)
{
    set_outcome(wrap, OUTCOME_INSTRUMENTED, NULL);
    if (attempt(wrap, ATTEMPT_WITH_FLAGS) || proc_interrupted())
        return;
    /* Objects that another compiler made may need one of its libraries. */
    const struct family *blamed = family_blamed_in(buf_str(&wrap->result->errors));
    if (blamed && blamed != wrap->compiler.family) {
        runtime.family = blamed->runtime_name;
        runtime_library_flags(&runtime, &wrap->job.flags);
        if (attempt(wrap, ATTEMPT_WITH_FLAGS) || proc_interrupted())
            return;
    }
    if (wrap->job.sources.len && !link_failed(wrap))
        attempt_with_fallback(wrap, 0, OUTCOME_INSTRUMENTED);
}

void wrap_instrument(struct wrap *wrap)
{
    const struct call *call = &wrap->call;
    const struct path output = call_output(call, NULL);
    const struct runtime_request runtime = runtime_for(wrap, output.s);
    const bool makes_binary = call->links && !call->relocatable;
    if (call->bare) {
        link_plainly(wrap, "it is linked without the C library's start-up code");
        return;
    }
    prof_error why = {0};
    bool usable = (call->sources.len || makes_binary) && runtime_prepare(&runtime, &why);
    const bool with_sources = usable && call->sources.len && examine_sources(wrap, &why);
    if (makes_binary && link_has_early_counters(wrap)) {
        link_plainly(wrap, "an IFUNC resolver in its binary calls into other sources");
        return;
    }
    usable = usable && (with_sources || makes_binary) &&
             add_flags(wrap, with_sources, makes_binary ? &runtime : NULL, &why);
    if (!usable) {
        set_outcome(wrap, why.code ? OUTCOME_UNTOUCHED : OUTCOME_PLAIN, why.message);
        attempt(wrap, 0);
        rescue_link(wrap, 0, OUTCOME_PLAIN);
        return;
    }
    if (makes_binary)
        attempt_link(wrap, runtime);
    else
        attempt_with_fallback(wrap, 0, OUTCOME_INSTRUMENTED);
    rescue_link(wrap, ATTEMPT_WITH_FLAGS, OUTCOME_INSTRUMENTED);
    if (wrap->entry.outcome != OUTCOME_INSTRUMENTED || wrap->result->ended.status != 0)
        return;
    const char *clash = makes_binary ? runtime_clashing_name(output.s) : NULL;
    if (clash) {
        link_plainly(wrap, path_of("its binary has a symbol '%s' of its own", clash).s);
        return;
    }
    if ((with_sources && !record_unit(wrap, &why)) ||
        (makes_binary && !record_binary(wrap, output.s, runtime.binary, &why)) || why.code)
        set_outcome(wrap, OUTCOME_INSTRUMENTED, why.message);
    /* With nothing of ours in it, a binary of the package's own PGO cycle needs no hook. */
    if (makes_binary && call->own_profile && !wrap->entry.binary_id) {
        set_outcome(wrap, OUTCOME_UNTOUCHED, "it has profile flags of its own");
        attempt(wrap, 0);
    }
}

/* A bundled project's configure may link a library that this build has instrumented already. */
void wrap_instrumented_probe(struct wrap *wrap)
{
    if (!wrap->call.reads_input &&
        (attempt(wrap, ATTEMPT_WITH_FLAGS) || !family_blamed_in(buf_str(&wrap->result->errors))))
        return;
    const struct path output = call_output(&wrap->call, NULL);
    const struct runtime_request runtime = runtime_for(wrap, output.s);
    if (runtime_link_flags(&runtime, &wrap->job.flags, NULL))
        attempt(wrap, ATTEMPT_WITH_FLAGS);
}
