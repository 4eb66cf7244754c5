#include "toolchain/toolchain.h"

struct path abi_of_triple(const char *triple)
{
    struct strv parts = {0};
    struct path abi = {""};
    strv_split(&parts, triple, "-");
    for (size_t i = 0; i < parts.len; i++)
        if (i != 1 || str_eq(parts.at[i], "linux"))
            abi = path_of("%s-%s", abi.s, parts.at[i]);
    strv_free(&parts);
    return abi;
}

void job_source_clear(struct job_source *source)
{
    free(source->path);
    strv_free(&source->files);
    hazards_clear(&source->hazards);
}

struct job job_for_call(const struct job *job, const struct call *call)
{
    return (struct job){
        .call = call,
        .compiler = job->compiler,
        .root = job->root,
        .records_dir = job->records_dir,
        .session_dir = job->session_dir,
        .scratch_dir = job->scratch_dir,
        .package = job->package,
    };
}

void job_clear_additions(struct job *job)
{
    vec_free(&job->used);
    strv_free(&job->flags);
    strv_free(&job->env);
    strv_free(&job->args);
}
