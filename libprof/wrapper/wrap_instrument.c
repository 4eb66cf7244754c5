/* One call of an instrumented build. */
#include "base/fs.h"
#include "inject/link.h"
#include "object/note.h"
#include "record/units.h"
#include "toolchain/link_inputs.h"
#include "toolchain/registry/registry.h"
#include "wrapper/attempt.h"
#include "wrapper/early_calls.h"
#include "wrapper/effort/effort.h"
#include "wrapper/repair/stubs.h"

static struct runtime_request runtime_for(const struct wrap *wrap, const char *output)
{
    const struct session *session = wrap->session;
    return (struct runtime_request){
        .compiler = wrap->linker.path.s,
        .backend = wrap->linker.toolchain->backend,
        .abi_flags = wrap->call.linker ? NULL : wrap->call.abi.at,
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
    if (fs_exists(unit_path(job->records_dir, job->unit).s))
        return wrap->compiler.toolchain->describe(job, NULL, err);
    struct profile record = {0};
    struct target *unit = target_put(&record, wrap->compiler.target);
    bool ok = unit ? wrap->compiler.toolchain->describe(job, unit, err) : fail_memory(err);
    if (ok)
        ok = unit_write(job->records_dir, job->unit, &record, err);
    profile_clear(&record);
    return ok;
}

static void record_binary(struct wrap *wrap, const char *output, uint64_t id)
{
    struct binary_note note;
    if (!note_read(output, &note, NULL) || note.id != id)
        return; /* it holds no instrumented code */
    wrap->entry.binary_id = id;
    struct buf rows = {0};
    prof_error why;
    const struct backend *backend = wrap->compiler.toolchain->backend;
    bool ok = !backend->describe_binary || backend->describe_binary(&wrap->job, &rows, &why);
    if (ok && rows.len)
        ok = binary_record_write(wrap->job.records_dir, id, &rows, &why);
    if (!ok)
        set_outcome(wrap, wrap->entry.outcome,
                    path_of("%s will give edge counts only: %s", output, why.message).s);
    buf_free(&rows);
}

static bool add_flags(struct wrap *wrap, bool with_sources, prof_error *err)
{
    static const char *const updates[] = {
        [COUNTERS_ATOMIC] = "-fprofile-update=prefer-atomic",
        [COUNTERS_SINGLE] = "-fprofile-update=single",
    };
    struct job *job = &wrap->job;
    const size_t sources = job->sources.len;
    job->unit = unit_id(wrap);
    job->sources.len = with_sources ? sources : 0;
    const bool ok = wrap->compiler.toolchain->instrument(job, err);
    job->sources.len = sources;
    if (with_sources && !wrap->call.linker && wrap->session->counters != COUNTERS_AUTO)
        strv_add(&job->flags, updates[wrap->session->counters]);
    return ok;
}

void link_without_runtime(struct wrap *wrap, const char *reason, bool has_thread_storage)
{
    const struct plain_link link = {
        &wrap->call.args, reason, wrap->call.linker ? wrap->call.linker : wrap->command->program.s,
        wrap->call.abi.at, has_thread_storage};
    struct path stubs;
    prof_error why;
    const bool is_plain = plain_link_prepare(wrap->session, &link, &stubs, &why);
    set_outcome(wrap, OUTCOME_UNTOUCHED, is_plain ? reason : why.message);
    strv_free(&wrap->runtime_flags);
    if (*stubs.s)
        strv_add_all(&wrap->runtime_flags, "-Xlinker", stubs.s);
    if (!attempt(wrap, ATTEMPT_WITH_RUNTIME) && !is_plain)
        explain_failure(wrap->result, why.message);
}

static void link_without_libc(struct wrap *wrap)
{
    /* A library's thread-local storage is set up by the program that loads it. */
    link_without_runtime(wrap, "it is linked without the C library's start-up code",
                         wrap->call.shared);
}

static void attempt_link(struct wrap *wrap, struct runtime_request runtime)
{
    if (attempt(wrap, ATTEMPT_TREATED) || proc_interrupted())
        return;
    /* Objects that another compiler made may need one of its libraries. */
    const struct backend *blamed = backend_blamed_in(buf_str(&wrap->result->errors));
    if (blamed && blamed != wrap->linker.toolchain->backend) {
        runtime.backend = blamed;
        runtime_library_flags(&runtime, &wrap->runtime_flags);
        if (attempt(wrap, ATTEMPT_TREATED) || proc_interrupted())
            return;
    }
    if (wrap->job.sources.len && !link_failed(wrap))
        attempt_with_fallback(wrap, 0);
}

static bool has_succeeded(const struct wrap *wrap)
{
    return wrap->ran && wrap->result->ended.status == 0;
}

/* Counts without a record could never be read, so such sources are better off without counters. */
static void keep_counters_if_recorded(struct wrap *wrap)
{
    prof_error why;
    if (!has_succeeded(wrap) || wrap->entry.outcome != OUTCOME_INSTRUMENTED)
        return;
    if (record_unit(wrap, &why)) {
        wrap->entry.unit = wrap->job.unit;
        return;
    }
    set_outcome(wrap, OUTCOME_RETRIED, why.message);
    attempt(wrap, ATTEMPT_WITH_RUNTIME);
}

static void instrument_objects(struct wrap *wrap, const struct runtime_request *runtime)
{
    prof_error why;
    if (!wrap->call.sources.len) {
        attempt(wrap, 0);
    } else if (!examine_sources(wrap, &why) || !runtime_prepare(runtime, &why) ||
               !add_flags(wrap, true, &why)) {
        set_outcome(wrap, OUTCOME_UNTOUCHED, why.message);
        attempt(wrap, 0);
    } else {
        set_outcome(wrap, OUTCOME_INSTRUMENTED, NULL);
        attempt_with_fallback(wrap, 0);
        keep_counters_if_recorded(wrap);
    }
}

static void check_binary(struct wrap *wrap, const struct runtime_request *runtime,
                         const char *output)
{
    const char *clash = runtime_clashing_name(output);
    if (clash) {
        wrap->entry.unit = 0;
        link_without_runtime(wrap, path_of("its binary has a symbol '%s' of its own", clash).s,
                             true);
        return;
    }
    record_binary(wrap, output, runtime->binary);
    /* With nothing of ours in it, a binary of the package's own PGO cycle needs no hook. */
    if (wrap->call.own_profile && !wrap->entry.binary_id) {
        set_outcome(wrap, OUTCOME_UNTOUCHED, "it has profile flags of its own");
        attempt(wrap, 0);
    }
}

static void instrument_binary(struct wrap *wrap, const struct runtime_request *runtime,
                              const char *output)
{
    prof_error why = {0};
    const bool with_sources = wrap->call.sources.len && examine_sources(wrap, &why);
    if (link_has_early_counters(wrap)) {
        link_without_runtime(wrap, "an IFUNC resolver in its binary calls into other sources",
                             false);
        return;
    }
    set_outcome(wrap, OUTCOME_INSTRUMENTED, why.message);
    if (!runtime_link_flags(runtime, &wrap->runtime_flags, &why) ||
        !add_flags(wrap, with_sources, &why)) {
        link_without_runtime(wrap, why.message, true);
        return;
    }
    attempt_link(wrap, *runtime);
    rescue_link(wrap, ATTEMPT_TREATED);
    if (with_sources)
        keep_counters_if_recorded(wrap);
    if (has_succeeded(wrap))
        check_binary(wrap, runtime, output);
}

void wrap_instrument(struct wrap *wrap)
{
    const struct call *call = &wrap->call;
    const struct path output = call_output(call, NULL);
    const struct runtime_request runtime = runtime_for(wrap, output.s);
    strv_add_all(&wrap->job.flags, effort_forbid_interposition(wrap));
    if (call->bare)
        link_without_libc(wrap);
    else if (call->links && !call->relocatable)
        instrument_binary(wrap, &runtime, output.s);
    else
        instrument_objects(wrap, &runtime);
}

/* A bundled project's configure may link a library that this build has instrumented already. */
void wrap_instrumented_probe(struct wrap *wrap)
{
    const bool has_counters = *link_find_input(&wrap->call.args, holds_instrumented_code).s;
    /* A linker script can lead to further inputs. */
    if (!has_counters && (attempt(wrap, 0) || !backend_blamed_in(buf_str(&wrap->result->errors))))
        return;
    const struct path output = call_output(&wrap->call, NULL);
    const struct runtime_request runtime = runtime_for(wrap, output.s);
    prof_error why;
    if (wrap->call.bare)
        link_without_libc(wrap);
    else if (runtime_link_flags(&runtime, &wrap->runtime_flags, &why))
        attempt(wrap, ATTEMPT_WITH_RUNTIME);
    else
        link_without_runtime(wrap, why.message, true);
}
