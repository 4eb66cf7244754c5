/* Usage: populate PACKAGES RUN-FILES-EACH. Fills the store, through the runtime's own writer. */
#include <stdio.h>
#include <time.h>

#include "base/hash.h"
#include "package/profile_files.h"
#include "runtime/save.h"

/* About as many as Lua has; every run counts in a quarter of them. */
enum { FUNCTIONS = 1000, EDGES = 12, RUNS = 3 };

static uint64_t edges[EDGES] = {7, 0, 0, 0, 1234, 0, 0, 0, 56789};

static void walk(struct sink *sink, uint64_t root)
{
    (void)root;
    sink_unit(sink, 1);
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        sink_function(sink, i + 1, i * 2654435761U, 0, (uint32_t[RUN_KINDS]){EDGES});
        if (sink_wants_counts(sink))
            sink_counters(sink, RUN_EDGE, (address)edges, EDGES);
    }
}

static bool add_runs(int folder, const char *package, uint64_t binary)
{
    struct hook_identity identity = {.binary = le64_of(binary), .name = "program"};
    const struct hook_part part = {
        .package = hash_str(package), .file_id = binary, .family = "gcc"};
    struct counters counters = {.identity = &identity, .part = &part, .walk = walk};
    struct space snapshot = {0};
    snprintf(identity.package_name, sizeof identity.package_name, "%.200s", package);
    bool ok = snapshot_take(&counters, &snapshot);
    for (int run = 0; ok && run < RUNS; run++)
        ok = append_record(folder, &counters, record_in(&snapshot));
    space_release(&snapshot);
    return ok;
}

/* What an earlier version's runs were folded into. */
static bool fill_profile(struct profile *profile)
{
    struct target *target = target_put(profile, "gcc-12-x86_64-linux-gnu");
    struct source *source = target ? source_put(target, 1, "main.c") : NULL;
    bool ok = source && origin_put(profile, 1);
    for (uint64_t key = 1; ok && key <= FUNCTIONS; key++) {
        struct function *function = function_put(source, key, "function");
        struct shape *shape =
            function ? shape_put(function, &(struct shape_key){key, 0, {EDGES}}) : NULL;
        ok = shape && shape_add_counter(shape, COUNTER_EDGE, 0, key);
    }
    return ok;
}

static bool add_package(const struct store *store, int folder, const char *name, uint64_t binaries,
                        struct profile *profile, prof_error *err)
{
    struct package package;
    bool ok = package_load(store, name, &package, err) &&
              package_set_text(&package.manager, "portage", err);
    package.phase = PHASE_INSTRUMENTED;
    package.instrumented_at = (uint64_t)time(NULL);
    for (uint64_t i = 0; ok && i < binaries; i++) {
        struct package_binary *binary = vec_push(&package.binaries);
        ok = binary && package_set_text(&binary->path, "/usr/bin/program", err) &&
             add_runs(folder, name, binary->id = hash_random());
    }
    ok = ok && package_save(&package, err) &&
         stored_write(&package, stored_local_path(&package).s, profile, err);
    package_clear(&package);
    return ok;
}

int main(int argc, char **argv)
{
    uint64_t packages, files;
    struct store store;
    struct profile profile = {0};
    prof_error err = {.message = "cannot write a run file"};
    if (argc != 3 || !str_to_u64(argv[1], 10, &packages) || !str_to_u64(argv[2], 10, &files))
        return 2;
    bool ok = store_open(&store, NULL, NULL, &err) && store_create(&store, &err) &&
              fill_profile(&profile);
    const int folder = ok ? folder_open(store.dir.s, true) : -1;
    for (uint64_t i = 0; ok && i < packages; i++)
        ok = add_package(&store, folder, path_of("app-misc/package%u", (unsigned)i).s, files,
                         &profile, &err);
    if (!ok)
        fprintf(stderr, "populate: %s\n", err.message);
    return !ok;
}
