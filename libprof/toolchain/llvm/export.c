#include "base/fs.h"
#include "toolchain/llvm/exchange.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/llvm/record.h"
#include "toolchain/llvm/tool.h"

bool llvm_is_target(const struct target *target)
{
    return str_starts(target->name, CLANG_NAME "-");
}

/* For a profile that is tied to no version, that of the tool on PATH is as good as any. */
static unsigned major_of(const struct target *target)
{
    unsigned major = (unsigned)strtoul(target->name + sizeof CLANG_NAME, NULL, 10);
    if (major < LLVM_OLDEST || major > LLVM_NEWEST)
        major = llvm_tool_major(path_find_program("llvm-profdata").s);
    return major ? major : LLVM_NEWEST;
}

bool llvm_export(const struct target *target, const char *root, const char *compiler,
                 struct buf *out, prof_error *err)
{
    const unsigned major = major_of(target);
    const struct path rooted = path_of("%s/file", root);
    const struct llvm_naming naming = {llvm_name_separator(major), false, "^/file", rooted.s};
    struct llvm_text text = {0};
    struct path tool, dir;
    llvm_text_add_target(&text, &naming, target);
    bool ok = llvm_tool_find(compiler, major, &tool, err) && fs_make_temp_dir(NULL, &dir, err);
    if (ok) {
        ok = llvm_tool_convert(tool.s, &text, dir.s, out, err);
        fs_remove_tree(dir.s, NULL);
    }
    llvm_text_free(&text);
    return ok;
}
