#include "wrapper/farm/remote.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/lending.h"
#include "toolchain/registry/registry.h"

/* Set on the client alone. */
#define COMPILER_VARIABLE "PROFCTL_REMOTE_COMPILER"
#define PREPROCESS_VARIABLE "PROFCTL_REMOTE_PREPROCESS"
#define PROFILE_VARIABLE "PROFCTL_REMOTE_PROFILE"

#define COMPILER_FLAG "--profctl-compiler="
#define PROFILE_FLAGS "-fprofile-"
#define RENAMED_FLAGS "--profctl-profile-"

/* A parcel is the text, two strings, the profile, the u64 length of the text, and this. */
static const char parcel_mark[] = "profctl-parcel-1";
enum { MARK_BYTES = sizeof parcel_mark - 1, TAIL_BYTES = MARK_BYTES + sizeof(uint64_t) };

struct parcel {
    struct buf text, profile; /* views of the mapped file */
    const char *file, *dir;   /* the profile's name, and the working folder, on the client */
};

struct remote_call {
    struct path compiler; /* its name */
    uint64_t identity;
    struct strv argv; /* with room for the compiler first */
};

static uint64_t identity_of(const struct compiler *compiler)
{
    return hash_and_str(compiler->version, compiler->toolchain ? compiler->toolchain->name : "");
}

void remote_describe(const struct job *job, const char *profile_file, struct strv *flags,
                     struct strv *env)
{
    vec_each (flag, &job->flags) {
        const char *rest = str_after(*flag, PROFILE_FLAGS);
        strv_addf(flags, "%s%s", rest ? RENAMED_FLAGS : "", rest ? rest : *flag);
    }
    strv_addf(flags, COMPILER_FLAG "%s:%016" PRIx64, path_base(job->compiler->path.s),
              identity_of(job->compiler));
    strv_extend(env, job->env.at);
    strv_addf(env, COMPILER_VARIABLE "=%s", job->compiler->path.s);
    strv_addf(env, PREPROCESS_VARIABLE "=%s", job->compiler->toolchain->lending->preprocess_flag);
    strv_addf(env, PROFILE_VARIABLE "=%s", profile_file);
}

static bool read_arguments(char *const *args, struct remote_call *call, prof_error *err)
{
    strv_add(&call->argv, "");
    for (; *args; args++) {
        const char *flag = str_after(*args, RENAMED_FLAGS), *name = str_after(*args, COMPILER_FLAG);
        const char *colon = name ? strrchr(name, ':') : NULL;
        if (colon && str_to_u64(colon + 1, 16, &call->identity))
            call->compiler = path_of("%.*s", (int)(colon - name), name);
        else
            strv_addf(&call->argv, "%s%s", flag ? PROFILE_FLAGS : "", flag ? flag : *args);
    }
    if (call->argv.failed)
        return fail_memory(err);
    return *call->compiler.s ||
           fail(err, "this program is run by profctl, through ccache or distcc");
}

static void set_word(struct strv *argv, size_t index, const char *word)
{
    char *copy = strdup(word);
    argv->failed |= !copy;
    if (!copy)
        return;
    free(argv->at[index]);
    argv->at[index] = copy;
}

static bool run_compiler(struct remote_call *call, const char *program, struct buf *out,
                         int *status, prof_error *err)
{
    struct proc_result ended;
    set_word(&call->argv, 0, program);
    if (call->argv.failed)
        return fail_memory(err);
    if (!proc_run(&(struct proc){call->argv.at, .out = out}, &ended, err))
        return false;
    *status = ended.status;
    return true;
}

static bool send_parcel(struct buf *text, const char *profile_file, const char *output,
                        prof_error *err)
{
    const size_t text_len = text->len;
    buf_add_cstr(text, profile_file);
    buf_add_cstr(text, path_absolute(".").s);
    if (!fs_read(profile_file, SIZE_MAX / 8, text, err))
        return false;
    buf_add_u64(text, text_len);
    buf_add(text, parcel_mark, MARK_BYTES);
    if (output)
        return fs_write(output, text, 0, err);
    return (!text->failed && fs_write_all(STDOUT_FILENO, text->data, text->len)) ||
           fail_errno(err, "standard output");
}

static const char *output_of(const struct strv *argv)
{
    for (size_t i = 1; i + 1 < argv->len; i++)
        if (str_eq(argv->at[i], "-o"))
            return argv->at[i + 1];
    return NULL;
}

static bool preprocess(struct remote_call *call, const char *program, const char *profile_file,
                       int *status, prof_error *err)
{
    struct buf text = {0};
    const char *flag = getenv(PREPROCESS_VARIABLE), *output = output_of(&call->argv);
    if (flag && *flag)
        strv_add(&call->argv, flag);
    bool ok = run_compiler(call, program, output ? NULL : &text, status, err);
    if (ok && output && *status == 0)
        ok = fs_read(output, SIZE_MAX / 8, &text, err);
    if (ok && *status == 0)
        ok = send_parcel(&text, profile_file, output, err);
    buf_free(&text);
    return ok;
}

static bool open_parcel(const struct mapping *file, struct parcel *parcel)
{
    if (file->len < TAIL_BYTES ||
        memcmp(file->data + file->len - MARK_BYTES, parcel_mark, MARK_BYTES) != 0)
        return false;
    struct cursor tail = cursor_over(file->data + file->len - TAIL_BYTES, TAIL_BYTES);
    struct cursor in = cursor_over(file->data, file->len - TAIL_BYTES);
    const size_t text_len = (size_t)cursor_u64(&tail);
    parcel->text = (struct buf){(char *)cursor_take(&in, text_len), .len = text_len};
    parcel->file = cursor_cstr(&in);
    parcel->dir = cursor_cstr(&in);
    parcel->profile = (struct buf){(char *)in.at, .len = cursor_left(&in)};
    return !in.failed;
}

/* Another version would make other code, or misread the profile. */
static bool find_compiler(const struct remote_call *call, struct compiler *compiler,
                          prof_error *err)
{
    const char *name = call->compiler.s;
    const struct path program = path_find_program(name);
    if (strchr(name, '/') || !is_compiler_name(name) || !*program.s)
        return fail(err, "this server has no compiler called %s", name);
    struct call parsed = {0};
    bool ok = driver_of(name)->parse(call->argv.at + 1, &parsed, err);
    if (ok)
        ok = compiler_identify(path_absolute(program.s).s, &parsed.abi, NULL, compiler, err);
    call_clear(&parsed);
    if (ok && (identity_of(compiler) != call->identity || !compiler->toolchain ||
               !compiler->toolchain->lending))
        return fail(err, "this server's %s is not the client's version", name);
    return ok;
}

/* Names that the compiler is given must hold after it has moved to the scratch folder. */
static bool compile_parcel(struct remote_call *call, size_t input, const struct parcel *parcel,
                           struct job *job, int *status, prof_error *err)
{
    const struct toolchain *toolchain = job->compiler->toolchain;
    const struct path text =
        path_of("%s/source%s", job->session_dir, path_suffix(call->argv.at[input]));
    for (size_t i = 2; i < call->argv.len; i++)
        if (str_eq(call->argv.at[i - 1], "-o"))
            set_word(&call->argv, i, path_absolute(call->argv.at[i]).s);
    set_word(&call->argv, input, text.s);
    if (!fs_write(text.s, &parcel->text, FS_PRIVATE, err))
        return false;
    if (chdir(job->session_dir) != 0)
        return fail_errno(err, job->session_dir);
    if (!toolchain->lending->borrow(job, parcel->file, &parcel->profile, err))
        return false;
    strv_extend(&call->argv, job->flags.at);
    if (!run_compiler(call, job->compiler->path.s, NULL, status, err))
        return false;
    return *status != 0 || !toolchain->check_taken || toolchain->check_taken(job, err);
}

static bool serve_parcel(struct remote_call *call, size_t input, const struct parcel *parcel,
                         int *status, prof_error *err)
{
    struct compiler compiler;
    struct path scratch;
    if (!find_compiler(call, &compiler, err) || !fs_make_temp_dir(NULL, &scratch, err))
        return false;
    scratch = path_real(scratch.s);
    struct job job = {.compiler = &compiler, .dir = parcel->dir, .session_dir = scratch.s};
    const bool ok = compile_parcel(call, input, parcel, &job, status, err);
    compiler.toolchain->finish(&job);
    strv_free(&job.flags);
    fs_remove_tree(scratch.s, NULL);
    return ok;
}

static bool compile(struct remote_call *call, const char *local_compiler, int *status,
                    prof_error *err)
{
    size_t input = 1;
    while (input < call->argv.len && !str_matches(call->argv.at[input], "[!-]*.i [!-]*.ii"))
        input++;
    struct mapping file = {0};
    struct parcel parcel;
    bool ok;
    if (input < call->argv.len && fs_map(call->argv.at[input], &file, NULL) &&
        open_parcel(&file, &parcel))
        ok = serve_parcel(call, input, &parcel, status, err);
    else if (local_compiler)
        ok = run_compiler(call, local_compiler, NULL, status, err);
    else
        ok = fail(err, "the source came without its profile, as in distcc's pump mode");
    fs_unmap(&file);
    return ok;
}

bool remote_run(char *const *args, int *status, prof_error *err)
{
    const char *local_compiler = getenv(COMPILER_VARIABLE), *profile = getenv(PROFILE_VARIABLE);
    struct remote_call call = {0};
    bool ok = read_arguments(args, &call, err);
    if (ok && local_compiler && profile && strv_has(&call.argv, "-E"))
        ok = preprocess(&call, local_compiler, profile, status, err);
    else if (ok)
        ok = compile(&call, local_compiler, status, err);
    strv_free(&call.argv);
    return ok;
}
