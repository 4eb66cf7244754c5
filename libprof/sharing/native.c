#include "sharing/native.h"

#include <stdio.h>

#include "base/fs.h"
#include "package/lifecycle.h"
#include "toolchain/registry/registry.h"

bool native_open(struct native_context *native, const struct store *store,
                 const struct package *package, const char *root, prof_error *err)
{
    *native = (struct native_context){.context = {.root = root,
                                                  .scratch_dir = native->scratch.s,
                                                  .warner = store->warner,
                                                  .log = &native->log,
                                                  .records_dir = package->dir}};
    if (!fs_make_temp_dir(NULL, &native->scratch, err))
        return false;
    return package_read_instrumented_log(package, &native->log, err);
}

void native_close(struct native_context *native)
{
    log_clear(&native->log);
    if (*native->scratch.s)
        fs_remove_tree(native->scratch.s, NULL);
}

static bool identify(struct native_context *native, const char *command, prof_error *err)
{
    struct strv words = {0};
    strv_split(&words, command, " ");
    const struct path program = path_find_program(words.len ? words.at[0] : "");
    const bool ok =
        !words.len || !*program.s
            ? fail(err, "%s: no such compiler", command)
            : compiler_identify(program.s, &(struct strv){words.at + 1, .len = words.len - 1},
                                native->scratch.s, &native->compiler, err);
    strv_free(&words);
    return ok;
}

static bool suits(struct native_context *native, const struct toolchain *toolchain,
                  const char *command, const struct profile *profile)
{
    return command && identify(native, command, NULL) && native->compiler.toolchain == toolchain &&
           (!profile || target_find(profile, native->compiler.target));
}

/* The log knows the target, whatever options chose it; the program may have been upgraded since. */
static bool own_suits(struct native_context *native, const struct toolchain *toolchain,
                      const struct profile *profile)
{
    struct compiler *compiler = &native->compiler;
    for (size_t i = native->log.calls.len; i--;) {
        const struct logged_call *call = &native->log.calls.at[i];
        if (!call->unit || !call->argv.len || toolchain_of_target(call->target) != toolchain)
            continue;
        if (!suits(native, toolchain, call->argv.at[0], NULL) ||
            !str_starts(call->target, compiler->target))
            return false;
        snprintf(compiler->target, sizeof compiler->target, "%s", call->target);
        return !profile || target_find(profile, call->target);
    }
    return false;
}

/* "gcc-12-x86_64-linux-gnu" suggests gcc-12. */
static bool versioned_suits(struct native_context *native, const struct toolchain *toolchain,
                            const struct profile *profile)
{
    for (size_t i = 0; profile && i < profile->targets.len; i++) {
        const char *rest =
            str_after(profile->targets.at[i].name, path_of("%s-", toolchain->name).s);
        if (rest && suits(native, toolchain,
                          path_of("%s-%lu", toolchain->name, strtoul(rest, NULL, 10)).s, profile))
            return true;
    }
    return false;
}

bool native_choose_compiler(struct native_context *native, const struct toolchain *toolchain,
                            const char *named, const struct profile *profile, prof_error *err)
{
    if (named && !identify(native, named, err))
        return false;
    if (named && native->compiler.toolchain != toolchain)
        return fail(err, "%s has no use for %s files", named, toolchain->exchange->format);
    const bool found = named || own_suits(native, toolchain, profile) ||
                       suits(native, toolchain, getenv("CC"), profile) ||
                       suits(native, toolchain, toolchain->name, profile) ||
                       suits(native, toolchain, "cc", profile) ||
                       versioned_suits(native, toolchain, profile);
    native->context.compiler = found ? &native->compiler : NULL;
    return true;
}
