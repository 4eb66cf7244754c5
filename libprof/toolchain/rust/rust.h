/*
 * rustc, as a driver over LLVM's back end. A call compiles one crate. rustc splits it into codegen
 * units, after which LLVM names the functions that are private to them; so the profile has one
 * source for a crate's other functions, and one for each codegen unit.
 */
#ifndef TOOLCHAIN_RUST_RUST_H
#define TOOLCHAIN_RUST_RUST_H

#include "toolchain/llvm/object.h"
#include "toolchain/toolchain.h"

extern const struct toolchain rust_toolchain;

/* One option with its value, however it was spelled. A codegen option is named "-CNAME". */
struct rust_option {
    struct path name;  /* "" for a file */
    const char *value; /* never NULL */
    size_t words;      /* how many arguments it takes up */
};

/* arguments.c */
struct rust_option rust_option_at(char *const *arg);
/* Visits each `option`, and `arg`, its first argument. */
#define rust_each_option(option, call)                                                             \
    for (struct rust_option option, *more_ = &option; more_; more_ = NULL)                         \
        for (char *const *arg = (call)->args.at;                                                   \
             arg && *arg && (option = rust_option_at(arg), true); arg += option.words)
/* The value of the last option so named, or NULL. */
const char *rust_option_value(const struct call *call, const char *name);
/* Copies the arguments but for the options whose names match the `patterns`. */
void rust_args_without(const struct call *call, const char *patterns, struct strv *args);
struct path rust_crate_name(const struct call *call);
/* Where rustc writes the rules for make; "" if it writes none. */
struct path rust_dependency_file(const struct call *call);
bool rust_parse(char *const *args, struct call *call, prof_error *err);

/* identity.c */
void rust_steady_names(struct call *call, const char *session_dir);
bool rust_fingerprint(const struct job *job, struct job_source *source, prof_error *err);

/* instrument.c */
bool rust_instrument(struct job *job, prof_error *err);
bool rust_describe(struct job *job, struct target *unit, prof_error *err);
/* Compiles the crate far enough to add the functions that would get counters to `into`. */
bool rust_probe(const struct job *job, struct target *into, prof_error *err);

/* twin.c */
void rust_twin_arguments(const struct call *call, const char *dir, struct strv *args);

/* optimize.c */
bool rust_optimize(struct job *job, const struct profile_file *snapshot, prof_error *err);
enum effort rust_raise_effort(struct job *job, enum effort wanted, prof_error *why);
void rust_finish(struct job *job);

#endif
