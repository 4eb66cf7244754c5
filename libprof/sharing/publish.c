#include "sharing/publish.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "bundle/index.h"
#include "profile/trim.h"
#include "sharing/export.h"
#include "sharing/operand.h"

/* All is made ready in `staging` first, so that a failure leaves the repository as it was. */
struct publisher {
    struct store *store;
    const char *dir;
    struct path staging;
    struct index index;
    struct strv *published;
    prof_error *err;
};

static struct path staged(const struct publisher *publisher, const char *name)
{
    return path_of("%s/%s", publisher->staging.s, name);
}

/* A web server must be able to read it, whatever the umask. */
static bool install(const struct publisher *publisher, const char *name)
{
    const struct path from = staged(publisher, name), to = path_of("%s/%s", publisher->dir, name);
    if (chmod(from.s, 0644) != 0 || rename(from.s, to.s) != 0)
        return fail_errno(publisher->err, to.s);
    return true;
}

/* Leaves the bundle with its profile alone, without the counters that can hold a user's data. */
static bool make_public(const struct publisher *publisher, const char *operand,
                        struct bundle *bundle)
{
    struct profile profile = {0};
    prof_error *err = publisher->err;
    bool ok = bundle_get_profile(bundle, &profile, err) || fail_in(err, operand);
    if (ok && bundle->runs.len)
        warn_to(publisher->store->warner,
                "%s: leaving out %zu run files, which only the machine that built their programs "
                "can translate",
                operand, bundle->runs.len);
    profile_drop_private(&profile);
    if (ok && !profile_total(&profile))
        ok = fail_as(err, PROF_ERROR_NO_PROFILE, "%s has no counts to publish", operand);
    while (bundle->runs.len)
        bundle_run_clear(&bundle->runs.at[--bundle->runs.len]);
    if (ok)
        ok = bundle_set_profile(bundle, bundle->package, &profile, err);
    profile_clear(&profile);
    return ok && package_name_check(bundle->package, err);
}

static bool stage_bundle(struct publisher *publisher, const struct bundle *bundle)
{
    const struct path path = staged(publisher, index_file_name(bundle->package).s);
    if (strv_has(publisher->published, bundle->package))
        return fail(publisher->err, "'%s' is given twice; merge its bundles first",
                    bundle->package);
    strv_add(publisher->published, bundle->package);
    struct index_entry *entry = index_put(&publisher->index, bundle->package);
    struct stat info;
    if (!entry || publisher->published->failed)
        return fail_memory(publisher->err);
    if (!bundle_write(bundle, path.s, publisher->err) ||
        !digest_file(path.s, &entry->digest, publisher->err))
        return false;
    if (stat(path.s, &info) != 0)
        return fail_errno(publisher->err, path.s);
    entry->size = (uint64_t)info.st_size;
    return true;
}

/* gpg keeps the terminal, on which it may ask for a passphrase. */
static bool sign_index(const struct publisher *publisher, const char *key)
{
    struct path index = staged(publisher, INDEX_FILE);
    struct path signature = staged(publisher, INDEX_SIGNATURE_FILE);
    char *const argv[] = {"gpg",       "--quiet",  "--detach-sign", "--local-user",
                          (char *)key, "--output", signature.s,     "--",
                          index.s,     NULL};
    struct proc_result ended;
    if (!proc_run(&(struct proc){argv, .out_to_stderr = true}, &ended, publisher->err))
        return false;
    return ended.status == 0 || fail(publisher->err, "gpg could not sign with the key '%s'", key);
}

static bool stage(struct publisher *publisher, char *const *operands, const char *key)
{
    const struct path index = path_of("%s/" INDEX_FILE, publisher->dir);
    prof_error *err = publisher->err;
    bool ok = !fs_exists(index.s) || index_read(index.s, index.s, &publisher->index, err);
    for (; ok && *operands; operands++) {
        struct bundle bundle = {0};
        ok = operand_is_file(publisher->store, *operands)
                 ? bundle_read(*operands, &bundle, err)
                 : export_bundle(publisher->store, *operands, true, &bundle, err);
        if (ok)
            ok = make_public(publisher, *operands, &bundle);
        if (ok)
            ok = stage_bundle(publisher, &bundle);
        bundle_clear(&bundle);
    }
    struct buf text = {0};
    index_encode(&publisher->index, &text);
    if (ok)
        ok = fs_write(staged(publisher, INDEX_FILE).s, &text, FS_DURABLE, err);
    buf_free(&text);
    return ok && key ? sign_index(publisher, key) : ok;
}

static bool install_all(const struct publisher *publisher, bool is_signed)
{
    vec_each (package, publisher->published)
        if (!install(publisher, index_file_name(*package).s))
            return false;
    const struct path signature = path_of("%s/" INDEX_SIGNATURE_FILE, publisher->dir);
    if (!is_signed && fs_exists(signature.s))
        warn_to(publisher->store->warner, "%s is of the earlier index; sign the new one",
                signature.s);
    if (!install(publisher, INDEX_FILE))
        return false;
    return !is_signed || install(publisher, INDEX_SIGNATURE_FILE);
}

bool publish(struct store *store, const char *dir, char *const *operands, const char *key,
             struct strv *published, prof_error *err)
{
    struct publisher publisher = {store, dir, .published = published, .err = err};
    if (!fs_make_dirs(dir, 0755, err))
        return false;
    const int lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = lock >= 0 && flock(lock, LOCK_EX) == 0
                  ? fs_make_temp_dir(dir, &publisher.staging, err)
                  : fail_errno(err, dir);
    if (ok) {
        ok = stage(&publisher, operands, key);
        if (ok)
            ok = install_all(&publisher, key != NULL);
        fs_remove_tree(publisher.staging.s, NULL);
    }
    if (lock >= 0)
        close(lock);
    index_clear(&publisher.index);
    return ok;
}
