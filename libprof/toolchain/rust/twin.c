/*
 * A crate is tied to the exact build of each that it uses, so twins are compiled against twins.
 * They keep their names, by which rustc finds them, in a folder for each of the build's folders.
 */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/rust/rust.h"

static struct path twin_folder(const char *dir, const char *folder)
{
    return path_of("%s/crates-%016" PRIx64, dir, hash_str(path_real(folder).s));
}

static struct path twin_library(const char *dir, const char *library)
{
    return path_of("%s/%s.rlib", twin_folder(dir, path_dir(library).s).s,
                   path_without_suffix(path_base(library)).s);
}

/* The value is NAME, or NAME=PATH. */
static void add_extern(const char *dir, const char *value, struct strv *args)
{
    const int name_len = (int)strcspn(value, "=");
    const struct path twin =
        value[name_len] ? twin_library(dir, value + name_len + 1) : (struct path){""};
    if (fs_exists(twin.s))
        strv_addf(args, "--extern=%.*s=%s", name_len, value, twin.s);
    else
        strv_addf(args, "--extern=%s", value);
}

void rust_twin_arguments(const struct call *call, const char *dir, struct strv *args)
{
    const struct path folder = twin_folder(dir, path_dir(call->output).s);
    fs_make_dirs(folder.s, 0755, NULL);
    /* Should this compile fail, an older twin must not pass for its result. */
    unlink(twin_library(dir, call->output).s);
    rust_args_without(call, "-o --out-dir --emit --extern -Cincremental -Cstrip", args);
    /* Its symbols show whether it is fit, once those that nothing uses are gone. */
    strv_add_all(args, "--out-dir", folder.s, "-Cstrip=debuginfo", "-Clink-arg=-Wl,--gc-sections");
    rust_each_option (option, call) {
        const char *searched = str_after(option.value, "dependency=");
        if (str_eq(option.name.s, "--extern"))
            add_extern(dir, option.value, args);
        else if (str_eq(option.name.s, "-L") && (searched || !strchr(option.value, '=')))
            strv_addf(args, "-Ldependency=%s",
                      twin_folder(dir, searched ? searched : option.value).s);
    }
}
