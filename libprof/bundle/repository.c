#include "bundle/repository.h"

#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "base/proc.h"

enum { SIGNATURE_MAX_BYTES = 1 << 20, ULIMIT_BLOCK_BYTES = 512 };

struct repository_visit {
    struct path base; /* the repository's URL, or its folder */
    struct path scratch;
    prof_error *err;
};

static struct path url_of(const struct repository_visit *visit, const char *file)
{
    return path_of("%s/%s", visit->base.s, file);
}

static struct path copy_of(const struct repository_visit *visit, const char *file)
{
    return path_of("%s/%s", visit->scratch.s, file);
}

/* Older curls go by the size that the server declares, so the kernel enforces the limit too. */
static bool run_curl(const char *url, const char *output, uint64_t limit, prof_error *err)
{
    struct strv argv = {0};
    strv_add_all(&argv, "sh", "-c", "trap '' XFSZ; ulimit -f \"$0\" 2>&-; exec curl \"$@\"");
    strv_addf(&argv, "%" PRIu64, limit / ULIMIT_BLOCK_BYTES + 1);
    strv_add_all(&argv, "--disable", "--silent", "--show-error", "--fail", "--globoff",
                 "--location", "--max-redirs", "5", "--proto", "=http,https,file", "--proto-redir",
                 str_starts(url, "https:") ? "=https" : "=http,https", "--connect-timeout", "10",
                 "--speed-limit", "1000", "--speed-time", "15", "--max-time", "600", "--output",
                 output, "--url", url, "--max-filesize");
    strv_addf(&argv, "%" PRIu64, limit + 1);
    struct buf errors = {0};
    struct proc_result ended;
    const struct proc proc = {.argv = argv.at, .errors = &errors, .quiet = true};
    bool ok = argv.failed ? fail_memory(err) : proc_run(&proc, &ended, err);
    if (ok && ended.status != 0)
        ok = fail(err, "%s: %.*s", url, (int)strcspn(buf_str(&errors), "\n"), buf_str(&errors));
    buf_free(&errors);
    strv_free(&argv);
    return ok;
}

/* Every check is made on a private copy, which nobody can change afterwards. */
static bool download(const struct repository_visit *visit, const char *file, uint64_t limit)
{
    const struct path url = url_of(visit, file), copy = copy_of(visit, file);
    if (strstr(url.s, "://"))
        return run_curl(url.s, copy.s, limit, visit->err);
    struct buf content = {0};
    bool ok = fs_read(url.s, (size_t)limit, &content, visit->err);
    if (ok)
        ok = fs_write(copy.s, &content, 0, visit->err);
    buf_free(&content);
    return ok;
}

/* gpgv can exit with 0 for a revoked or expired key, so its status lines decide. NULL if good. */
static const char *signature_fault(const char *status, bool gpgv_succeeded)
{
    if (gpgv_succeeded && strstr(status, "\n[GNUPG:] GOODSIG "))
        return NULL;
    if (strstr(status, "\n[GNUPG:] REVKEYSIG "))
        return "its key has been revoked";
    if (strstr(status, "\n[GNUPG:] EXPKEYSIG "))
        return "its key has expired";
    if (strstr(status, "\n[GNUPG:] EXPSIG "))
        return "it has expired";
    return "gpgv does not accept it";
}

static bool check_signature(const struct repository_visit *visit, const char *keyring)
{
    struct path keys = path_absolute(keyring), home = visit->scratch;
    struct path signature = copy_of(visit, INDEX_SIGNATURE_FILE), data = copy_of(visit, INDEX_FILE);
    char *const argv[] = {"gpgv", "--status-fd", "1",         "--homedir", home.s, "--keyring",
                          keys.s, "--",          signature.s, data.s,      NULL};
    if (!fs_exists(keys.s))
        return fail_errno(visit->err, keys.s);
    if (!download(visit, INDEX_SIGNATURE_FILE, SIGNATURE_MAX_BYTES))
        return fail_in(visit->err, "the index has no signature");
    struct buf status = {0};
    prof_error cause = {0};
    buf_add_str(&status, "\n");
    const bool succeeded = proc_output(argv, &status, &cause);
    const char *fault = signature_fault(buf_str(&status), succeeded);
    buf_free(&status);
    if (fault)
        return fail_invalid(visit->err, "%s: bad signature for the keyring %s: %s%s%s",
                            url_of(visit, INDEX_FILE).s, keyring, fault, succeeded ? "" : ": ",
                            cause.message);
    return true;
}

static bool get_index(const struct repository_visit *visit, const char *keyring,
                      struct index *index)
{
    if (!download(visit, INDEX_FILE, INDEX_MAX_BYTES))
        return false;
    if (*keyring && !check_signature(visit, keyring))
        return false;
    return index_read(copy_of(visit, INDEX_FILE).s, url_of(visit, INDEX_FILE).s, index, visit->err);
}

static bool get_profile(const struct repository_visit *visit, const struct index_entry *entry,
                        struct profile *profile)
{
    const struct path file = index_file_name(entry->package), copy = copy_of(visit, file.s);
    struct digest digest;
    prof_error *err = visit->err;
    if (!download(visit, file.s, entry->size < BUNDLE_MAX_BYTES ? entry->size : BUNDLE_MAX_BYTES))
        return false;
    if (!digest_file(copy.s, &digest, err))
        return false;
    if (!str_eq(digest.hex, entry->digest.hex))
        return fail_invalid(err, "%s: damaged: its digest is not the one in the index",
                            url_of(visit, file.s).s);
    if (!bundle_read_profile(copy.s, profile, NULL, err))
        return fail_in(err, url_of(visit, file.s).s);
    return profile->origins.len ||
           fail_invalid(err, "%s: it holds no profile", url_of(visit, file.s).s);
}

bool repository_get(const char *url, const char *keyring, const char *package,
                    struct profile *profile, prof_error *err)
{
    struct repository_visit visit = {.base = path_of("%s", url), .err = err};
    if (str_ends(visit.base.s, "/"))
        visit.base.s[strlen(visit.base.s) - 1] = '\0';
    if (!fs_make_temp_dir(NULL, &visit.scratch, err))
        return false;
    struct index index = {0};
    bool ok = get_index(&visit, keyring, &index);
    const struct index_entry *entry = index_find(&index, package);
    if (ok)
        ok = entry ? get_profile(&visit, entry, profile)
                   : fail_as(err, PROF_ERROR_NO_PROFILE, "%s has no bundle of '%s'", url, package);
    index_clear(&index);
    fs_remove_tree(visit.scratch.s, NULL);
    return ok;
}
