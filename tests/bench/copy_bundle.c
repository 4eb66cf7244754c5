/* Writes copies of a bundle that seem to come from as many other stores. */
#include <stdio.h>

#include "base/hash.h"
#include "bundle/bundle.h"

int main(int argc, char **argv)
{
    prof_error err = {.message = "usage: copy_bundle BUNDLE COPY..."};
    struct profile profile = {0};
    struct bundle bundle = {0};
    bool ok = argc > 2 && bundle_read_profile(argv[1], &profile, NULL, &err);
    for (int i = 2; ok && i < argc; i++) {
        profile.origins.len = 1;
        profile.origins.at->id = hash_random();
        ok = bundle_set_profile(&bundle, "program", &profile, &err) &&
             bundle_write(&bundle, argv[i], &err);
    }
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    profile_clear(&profile);
    bundle_clear(&bundle);
    return !ok;
}
