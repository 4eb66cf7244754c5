/* What ELF objects and bitcode have in common. */
#include "toolchain/llvm/object.h"

#include <string.h>

#include "base/path.h"

void llvm_put_prefix(void *name, const char *prefix)
{
    for (char *at = name; *prefix;)
        *at++ = *prefix++;
}

const char *llvm_data_prefix(unsigned layout)
{
    static const char *const prefixes[LLVM_LAYOUTS] = {LLVM_DATA_PREFIX "0", LLVM_DATA_PREFIX "1",
                                                       LLVM_DATA_PREFIX "2"};
    return prefixes[layout];
}

bool llvm_is_runtime_symbol(const void *name, size_t len)
{
    static const char *const symbols[] = {LLVM_VERSION_SYMBOL, LLVM_FILE_NAME_SYMBOL};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (strlen(symbols[i]) == len && memcmp(symbols[i], name, len) == 0)
            return true;
    return false;
}

bool llvm_listing_add_one(const struct llvm_listing *listing, const struct llvm_record *record,
                          const char *spelling, uint64_t unit, struct source *source,
                          prof_error *err)
{
    const char *full_name = llvm_names_find(&listing->names, record->name_hash);
    struct shape_key key;
    if (!full_name)
        return fail_invalid(err, "an instrumented function has no name");
    if (!llvm_record_shape(record, &key))
        return true;
    const char *name = llvm_linkage_name(full_name);
    struct function *function = function_put(source, hash_str(name), name);
    if (!function || !shape_put(function, &key) ||
        !function_describe(function, name == full_name ? NULL : path_base(spelling),
                           record->shared ? FUNCTION_SHARED : 0))
        return fail_memory(err);
    function->ident = llvm_ident(record->name_hash, unit);
    return true;
}

bool llvm_listing_add(const struct llvm_listing *listing, const char *spelling, uint64_t unit,
                      struct source *source, prof_error *err)
{
    vec_each (record, &listing->records)
        if (!llvm_listing_add_one(listing, record, spelling, unit, source, err))
            return false;
    return true;
}

void llvm_listing_clear(struct llvm_listing *listing)
{
    vec_free(&listing->records);
    llvm_names_free(&listing->names);
}
