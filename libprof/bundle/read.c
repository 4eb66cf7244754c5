/* Reading bundles. The entries come in the manifest's order, and nothing else may be there. */
#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/rows.h"
#include "bundle/bundle.h"
#include "bundle/unpack.h"

bool is_bundle_file(const char *path)
{
    struct mapping file;
    if (!fs_map(path, &file, NULL))
        return !fs_is_dir(path);
    struct unpacker in;
    if (unpack_bundle(&in, file.data, file.len, UINT64_MAX, NULL))
        unpack_next(&in, NULL);
    const bool is_bundle = in.name && str_eq(in.name, BUNDLE_MANIFEST);
    unpack_close(&in);
    fs_unmap(&file);
    return is_bundle;
}

static bool read_entry(struct unpacker *in, const char *name, uint64_t limit, struct buf *out,
                       prof_error *err)
{
    if (!unpack_next(in, err))
        return false;
    if (!in->name)
        return fail_invalid(err, "the bundle lacks its entry '%s'", name);
    if (!in->regular || !str_eq(in->name, name))
        return fail_invalid(err, "a bundle has the file '%s' where this has the entry '%.200s'",
                            name, in->name);
    if (in->size > limit)
        return fail_invalid(err, "its %s is larger than the limit of %" PRIu64 " bytes", name,
                            limit);
    return unpack_data(in, out, err);
}

static bool read_run(struct unpacker *in, const struct strv *row, struct bundle *bundle,
                     prof_error *err)
{
    const uint64_t id = row_field_hex(row, 1), weight = row_field_u64(row, 2);
    if (!weight || (bundle->runs.len && id <= bundle->runs.at[bundle->runs.len - 1].origin.id))
        return fail_invalid(err, "the manifest's list of run files is malformed");
    struct buf data = {0};
    bool ok = read_entry(in, path_of(BUNDLE_RUN, id).s, BUNDLE_MAX_BYTES, &data, err);
    if (ok)
        ok = bundle_add_run(bundle, &data, (double)weight / BUNDLE_WEIGHT_UNIT, err);
    buf_free(&data);
    if (ok && bundle->runs.at[bundle->runs.len - 1].origin.id != id)
        return fail_invalid(err, "a run file is not the one that the manifest lists");
    return ok;
}

/* One of the run files that were added up to give the last one read. */
static bool read_member(const struct strv *row, struct bundle *bundle, prof_error *err)
{
    struct bundle_run *run = bundle->runs.len ? &bundle->runs.at[bundle->runs.len - 1] : NULL;
    const struct origin member = {row_field_hex(row, 1), row_field_u64(row, 2),
                                  row_field_u64(row, 3), run ? run->origin.binary : 0};
    const size_t known = run ? run->members.origins.len : 0;
    if (!run || !member.sequence || member.sequence > run->origin.sequence ||
        member.runs > run->origin.runs || member.id == member.binary ||
        (known && member.id <= run->members.origins.at[known - 1].id))
        return fail_invalid(err, "the manifest's list of run files is malformed");
    return vec_add(&run->members.origins, member) || fail_memory(err);
}

/* The first row names the format, and the last holds a checksum of the others. */
static bool check_manifest(const struct buf *manifest, prof_error *err)
{
    const char *text = buf_str(manifest), *version = str_after(text, BUNDLE_SIGNATURE "\t");
    if (!version)
        return fail_invalid(err, "not a bundle");
    const struct path number = path_of("%.*s", (int)strcspn(version, "\t\n"), version);
    if (!str_matches(number.s, BUNDLE_VERSION " " BUNDLE_VERSION_WITH_SUMS))
        return fail_invalid(err, "bundle format %.20s needs a newer profctl", number.s);
    const char *end_of_rest = memrchr(text, '\n', manifest->len - 1);
    const char *sum = end_of_rest ? str_after(end_of_rest, "\nchecksum\t") : NULL;
    if (!sum || text[manifest->len - 1] != '\n' ||
        strtoull(sum, NULL, 16) != hash_bytes(text, (size_t)(end_of_rest + 1 - text)))
        return fail_invalid(err, "the manifest is damaged");
    return true;
}

static bool follow_manifest(struct unpacker *in, const struct buf *manifest, struct bundle *bundle,
                            prof_error *err)
{
    struct cursor rows = cursor_over(manifest->data, manifest->len);
    struct strv row = {0};
    bool ok = read_entry(in, BUNDLE_PROFILE, BUNDLE_MAX_BYTES, &bundle->profile, err);
    while (ok && row_next(&rows, &row)) {
        if (row_is(&row, "package") && !bundle->package)
            ok = (bundle->package = strdup(row_field(&row, 1))) || fail_memory(err);
        else if (row_is(&row, "run-file"))
            ok = read_run(in, &row, bundle, err);
        else if (row_is(&row, "member"))
            ok = read_member(&row, bundle, err);
    }
    strv_free(&row);
    if (!ok)
        return false;
    if (rows.failed || !bundle->package)
        return rows.failed ? fail_memory(err) : fail_invalid(err, "the manifest names no package");
    if (!unpack_next(in, err))
        return false;
    return !in->name || fail_invalid(err, "the manifest does not list '%.200s'", in->name);
}

bool bundle_decode(const void *data, size_t len, struct bundle *bundle, prof_error *err)
{
    struct unpacker in;
    struct buf manifest = {0};
    bool ok = unpack_bundle(&in, data, len, BUNDLE_MAX_BYTES, err);
    if (ok)
        ok = read_entry(&in, BUNDLE_MANIFEST, BUNDLE_MANIFEST_MAX_BYTES, &manifest, err);
    if (ok)
        ok = check_manifest(&manifest, err) && follow_manifest(&in, &manifest, bundle, err);
    unpack_close(&in);
    buf_free(&manifest);
    return ok;
}

bool bundle_read(const char *path, struct bundle *bundle, prof_error *err)
{
    struct buf content = {0};
    bool ok = fs_read(path, BUNDLE_MAX_BYTES, &content, err);
    if (ok && !bundle_decode(buf_str(&content), content.len, bundle, err))
        ok = fail_in(err, path);
    buf_free(&content);
    return ok;
}

bool bundle_read_profile(const char *path, struct profile *profile, const struct warner *warner,
                         prof_error *err)
{
    struct bundle bundle = {0};
    bool ok = bundle_read(path, &bundle, err);
    if (ok && !bundle_get_profile(&bundle, profile, err))
        ok = fail_in(err, path);
    if (ok && bundle.runs.len)
        warn_to(warner,
                "%s: leaving out %zu run files; import the bundle where their programs were "
                "built, and export it from there",
                path, bundle.runs.len);
    bundle_clear(&bundle);
    return ok;
}
