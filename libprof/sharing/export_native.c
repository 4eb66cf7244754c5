/* Exporting in a compiler's own format. */
#include "package/collect.h"
#include "profile/trim.h"
#include "sharing/export.h"
#include "sharing/native.h"
#include "toolchain/registry/registry.h"

static const struct toolchain *toolchain_of_format(const char *format)
{
    const struct toolchain *toolchain;
    for (size_t i = 0; (toolchain = exchanging_toolchains[i]); i++)
        if (str_eq(toolchain->exchange->format, format))
            break;
    return toolchain;
}

bool export_knows_format(const char *format)
{
    return toolchain_of_format(format) != NULL;
}

/* The compiler's own target; failing that, the toolchain's only one, if any compiler can use it. */
static bool choose_target(const struct export_request *request, const struct toolchain *toolchain,
                          const struct compiler *compiler, const struct profile *profile,
                          struct target **chosen, prof_error *err)
{
    *chosen = compiler ? target_find(profile, compiler->target) : NULL;
    if (*chosen)
        return true;
    struct buf names = {0};
    size_t candidates = 0;
    vec_each (target, &profile->targets) {
        buf_printf(&names, " %s", target->name);
        if (toolchain_of_target(target->name) == toolchain && candidates++ == 0)
            *chosen = target;
    }
    const bool ok =
        candidates == 1 &&
        (!compiler || (toolchain->any_target && str_eq((*chosen)->name, toolchain->any_target)));
    if (!ok)
        fail(err,
             "cannot write %s for %s: '%s' has counts for%s; choose with --format and --compiler",
             request->format, compiler ? compiler->target : "any compiler here", request->package,
             buf_str(&names));
    buf_free(&names);
    return ok;
}

static const char *instrumented_root(const struct package *package)
{
    const char *root = NULL;
    vec_each (build, &package->builds)
        if (build->phase == PHASE_INSTRUMENTED)
            root = build->root;
    return root;
}

static bool write_native(const struct store *store, const struct export_request *request,
                         const struct package *package, struct profile *profile, prof_error *err)
{
    const struct toolchain *toolchain = toolchain_of_format(request->format);
    const char *root = request->root ? request->root : instrumented_root(package);
    struct native_context native;
    struct target *target;
    bool ok = native_open(&native, store, package, root, err);
    if (ok)
        ok = native_choose_compiler(&native, toolchain, request->compiler, profile, err);
    if (ok)
        ok = choose_target(request, toolchain, native.context.compiler, profile, &target, err);
    if (ok)
        ok = toolchain->exchange->write(&native.context, target, request->output, err);
    native_close(&native);
    return ok;
}

bool export_native(struct store *store, const struct export_request *request, prof_error *err)
{
    struct package package;
    struct profile profile = {0};
    bool ok = collect_named(store, request->package, &package, &profile, err);
    if (ok && !profile_total(&profile))
        ok = fail_as(err, PROF_ERROR_NO_PROFILE, "'%s' has no counts yet: run its programs first",
                     request->package);
    if (request->is_public)
        profile_drop_private(&profile);
    if (ok)
        ok = write_native(store, request, &package, &profile, err);
    profile_clear(&profile);
    package_clear(&package);
    return ok;
}
