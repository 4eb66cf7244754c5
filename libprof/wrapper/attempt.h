/* The state of one wrapped call, and running the compiler for it. */
#ifndef WRAPPER_ATTEMPT_H
#define WRAPPER_ATTEMPT_H

#include "record/log.h"
#include "toolchain/toolchain.h"
#include "wrapper/wrap.h"

struct wrap {
    const struct session *session;
    const struct command *command;
    bool colour;
    struct call call;
    struct compiler compiler;
    struct compiler linker; /* the C compiler that links for it, or the same again */
    struct job job;
    struct strv runtime_flags; /* what a link of instrumented code needs */
    struct logged_call entry;  /* what the log will say */
    struct wrap_result *result;
    bool holds_errors; /* of every attempt, since any may turn out not to be the last */
    bool is_probe;
    bool ran;
};

/*
 * The steps of a call. `wrap_begin` reads the command line, and is false if there is nothing to
 * carry out; `wrap_run` does what the session's mode asks. End it once, in either case.
 */
bool wrap_begin(struct wrap *wrap);
void wrap_run(struct wrap *wrap);
void wrap_log(struct wrap *wrap);
void wrap_end(struct wrap *wrap);

enum attempt_flags {
    ATTEMPT_WITH_FLAGS = 1, /* the job's; the compiler's errors are held back */
    ATTEMPT_DIRECT = 2,     /* without launchers, which would not carry our files along */
    ATTEMPT_WITH_RUNTIME = 4,
    ATTEMPT_LEGIBLE = 8, /* the linker's errors are as link_errors.h needs them */
    ATTEMPT_TREATED = ATTEMPT_WITH_FLAGS | ATTEMPT_WITH_RUNTIME,
};

/* Whether the compiler succeeded. The result replaces that of any earlier attempt. */
bool attempt(struct wrap *wrap, unsigned flags);
/* Attempts the call with the job's flags, and without them if that fails. Notes the latter. */
void attempt_with_fallback(struct wrap *wrap, unsigned flags);
/* Whether the last attempt got as far as the linker, and failed there. */
bool link_failed(const struct wrap *wrap);
/*
 * If so, repeats it with its objects compiled plainly, and at last without the job's flags. Should
 * that fail too, the objects are put back. So too for a shared library that has come to lack an
 * inline function.
 */
void rescue_link(struct wrap *wrap, unsigned flags);
/* Links with plain objects, else with stub counters, else fails and says why. Sets the outcome. */
void link_without_runtime(struct wrap *wrap, const char *reason, bool has_thread_storage);
/* The line of a compiler's or linker's errors that says what went wrong. */
struct path first_error(const struct buf *errors);
void set_outcome(struct wrap *wrap, enum outcome outcome, const char *reason);
/* Fingerprints the sources. Fails, with the reason, if they are to be compiled as they are. */
bool examine_sources(struct wrap *wrap, prof_error *why);

void wrap_instrument(struct wrap *wrap);
void wrap_instrumented_probe(struct wrap *wrap);
void wrap_optimize(struct wrap *wrap);
/* In place of wrap_run and wrap_log. */
void wrap_with_twin(struct wrap *wrap);

#endif
