/* Finding the units of a run, which knows only half of each one's ID. */
#include "match/resolve.h"
#include "base/fs.h"
#include "record/units.h"
#include "runtime/llvm_record.h"
#include "toolchain/llvm/llvm.h"

bool llvm_resolve(const struct run_context *context, const struct target *raw, struct profile *into,
                  prof_error *err)
{
    struct strv names = {0};
    struct target by_unit = {0}; /* borrows the functions of `raw` */
    bool ok = fs_list(path_dir(unit_path(context->records_dir, 0).s).s, &names, err);
    vec_each (name, &names) {
        uint64_t unit;
        const struct source *tagged =
            ok && str_to_u64(*name, 16, &unit) ? source_find(raw, llvm_unit_tag(unit)) : NULL;
        if (tagged && (ok = vec_add(&by_unit.sources, *tagged) || fail_memory(err)))
            by_unit.sources.at[by_unit.sources.len - 1].key = unit;
    }
    /* With none found, the tags themselves lead to the right complaint. */
    ok = ok && resolve_units(context, by_unit.sources.len ? &by_unit : raw, NULL, into, err);
    vec_free(&by_unit.sources);
    strv_free(&names);
    return ok;
}
