/* Reading rustc's command line. */
#include <string.h>

#include "base/fs.h"
#include "toolchain/response_file.h"
#include "toolchain/rust/rust.h"

#define WITH_VALUE                                                                                 \
    "-[ACDFLWZlo] --allow --cap-lints --cfg --check-cfg --codegen --color --crate-name "           \
    "--crate-type --deny --diagnostic-width --edition --emit --env-set --error-format --explain "  \
    "--extern --forbid --force-warn --json --out-dir --print --remap-path-* --sysroot --target "   \
    "--warn"

struct rust_option rust_option_at(char *const *arg)
{
    const char *word = *arg;
    if (word[0] != '-' || !word[1])
        return (struct rust_option){.value = word, .words = 1};
    const size_t len = word[1] == '-' ? strcspn(word, "=") : 2;
    struct rust_option option = {path_of("%.*s", (int)len, word), word + len, 1};
    if (word[1] == '-' && *option.value) {
        option.value++;
    } else if (!*option.value && arg[1] && str_matches(word, WITH_VALUE)) {
        option.value = arg[1];
        option.words = 2;
    }
    if (str_eq(word, "-O"))
        return (struct rust_option){{"-Copt-level"}, "3", 1};
    if (!str_matches(option.name.s, "-C --codegen"))
        return option;
    const size_t key_len = strcspn(option.value, "=");
    option.name = path_of("-C%.*s", (int)key_len, option.value);
    option.value += key_len + (option.value[key_len] == '=');
    for (char *underscore; (underscore = strchr(option.name.s, '_'));)
        *underscore = '-';
    return option;
}

const char *rust_option_value(const struct call *call, const char *name)
{
    const char *value = NULL;
    rust_each_option (option, call)
        if (str_eq(option.name.s, name))
            value = option.value;
    return value;
}

void rust_args_without(const struct call *call, const char *patterns, struct strv *args)
{
    rust_each_option (option, call)
        for (size_t i = 0; i < option.words && !str_matches(option.name.s, patterns); i++)
            strv_add(args, arg[i]);
}

/* The items of every option so named, each of which is a list between commas. */
static struct strv items_of(const struct call *call, const char *name, const char *otherwise)
{
    struct strv items = {0};
    rust_each_option (option, call)
        if (str_eq(option.name.s, name))
            strv_split(&items, option.value, ",");
    if (!items.len)
        strv_add(&items, otherwise);
    return items;
}

/* What a program is called; a library's name has underscores for the dashes. */
static struct path output_stem(const struct call *call)
{
    const char *name = rust_option_value(call, "--crate-name");
    return name ? path_of("%s", name) : path_without_suffix(path_base(call->sources.at->spelling));
}

struct path rust_crate_name(const struct call *call)
{
    struct path name = output_stem(call);
    for (char *dash; (dash = strchr(name.s, '-'));)
        *dash = '_';
    return name;
}

/* `named` is what `--emit KIND=` or -o gave, or NULL. */
static struct path output_path(const struct call *call, const char *named, const char *prefix,
                               const char *suffix)
{
    const char *dir = rust_option_value(call, "--out-dir");
    const char *extra = rust_option_value(call, "-Cextra-filename");
    if (named)
        return path_of("%s", named);
    return path_of("%s/%s%s%s%s", dir ? dir : ".", prefix,
                   (*prefix ? rust_crate_name(call) : output_stem(call)).s, extra ? extra : "",
                   suffix);
}

/* "" for a kind that is not emitted, else the kind or KIND=PATH. */
static struct path emit_item(const struct call *call, const char *kind)
{
    struct strv items = items_of(call, "--emit", "link");
    struct path found = {""};
    vec_each (item, &items)
        if (str_eq(*item, kind) || str_starts(*item, path_of("%s=", kind).s))
            found = path_of("%s", *item);
    strv_free(&items);
    return found;
}

struct path rust_dependency_file(const struct call *call)
{
    const struct path item = emit_item(call, "dep-info");
    const char *output = rust_option_value(call, "-o");
    if (!*item.s)
        return item;
    if (output && !strchr(item.s, '='))
        return path_of("%s.d", path_without_suffix(output).s);
    return output_path(call, str_after(item.s, "dep-info="), "", ".d");
}

/* The output that is linked, if there is one, comes first. */
static void list_outputs(struct call *call, const char *named)
{
    static const struct {
        const char *types, *prefix, *suffix;
        bool links;
    } kinds[] = {
        {"bin", "", "", true},
        {"cdylib dylib proc-macro", "lib", ".so", true},
        {"staticlib", "lib", ".a", false},
        {"lib rlib", "lib", ".rlib", false},
    };
    struct strv types = {0};
    if (rust_option_value(call, "--test"))
        strv_add(&types, "bin");
    else
        types = items_of(call, "--crate-type", "bin");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        vec_each (type, &types) {
            if (!str_matches(*type, kinds[i].types))
                continue;
            strv_add(&call->outputs, output_path(call, named, kinds[i].prefix, kinds[i].suffix).s);
            call->links |= kinds[i].links;
            call->shared |= kinds[i].links && *kinds[i].prefix;
        }
    }
    if (strv_has(&types, "proc-macro") || str_starts(output_stem(call).s, "build_script_"))
        call->exempt = "it runs only during the build";
    else if (strv_has(&types, "dylib"))
        call->untouched = "a Rust dynamic library";
    call->output = call->outputs.len ? call->outputs.at[0] : NULL;
    if (str_eq(emit_item(call, "metadata").s, "metadata") && !named)
        strv_add(&call->outputs, output_path(call, NULL, "lib", ".rmeta").s);
    call->outputs.failed |= types.failed;
    strv_free(&types);
}

static bool take_option(struct call *call, const struct rust_option *option, const char *word)
{
    const char *name = option->name.s;
    if (!*name)
        return vec_add(&call->sources, (struct call_source){option->value, "rust"});
    if (str_matches(name, "--print --explain --version --help -[Vh]") || str_eq(word, "-vV"))
        call->builds = false;
    else if (str_matches(name, "-Cprofile-* -Cinstrument-coverage"))
        call->own_profile = true;
    else if (str_eq(name, "-Clinker"))
        call->linker = option->value;
    else if (str_eq(name, "--target"))
        strv_addf(&call->abi, "--target=%s", option->value);
    else if (str_matches(name, "-Clink-arg -Clink-args"))
        call->bare |= strstr(option->value, "-nostdlib") || strstr(option->value, "-nostartfiles");
    return true;
}

/* An @FILE has one argument a line. One that cannot be read is left for rustc to complain of. */
static void expand(char *const *args, struct strv *expanded)
{
    for (; *args; args++) {
        struct buf text = {0};
        if (**args == '@' && fs_read(*args + 1, RESPONSE_MAX_BYTES, &text, NULL))
            strv_split(expanded, buf_str(&text), "\r\n");
        else
            strv_add(expanded, *args);
        buf_free(&text);
    }
}

bool rust_parse(char *const *args, struct call *call, prof_error *err)
{
    /* rustc names the C library itself, and sets the colours of its messages as Cargo asks. */
    *call =
        (struct call){.builds = true, .linker = "cc", .explicit_libc = true, .sets_colour = true};
    expand(args, &call->args);
    rust_each_option (option, call)
        if (!take_option(call, &option, *arg))
            return fail_memory(err);
    const struct path link = emit_item(call, "link");
    /* A source on standard input is a build script's question. */
    call->builds &= call->sources.len == 1 && *link.s && !str_eq(call->sources.at->spelling, "-");
    if (!call->builds)
        return !call->args.failed || fail_memory(err);
    const char *level = rust_option_value(call, "-Copt-level");
    if (call->own_profile)
        call->untouched = "it has profile flags of its own";
    const char *named = str_after(link.s, "link=");
    list_outputs(call, named ? named : rust_option_value(call, "-o"));
    /* That is how Cargo compiles whatever build scripts and macros depend on. */
    if (!call->exempt && (!level || str_eq(level, "0")))
        call->exempt = "it is compiled without optimisation, as by Cargo without --release";
    call->builds = call->output != NULL;
    return !(call->args.failed || call->outputs.failed || call->abi.failed) || fail_memory(err);
}
