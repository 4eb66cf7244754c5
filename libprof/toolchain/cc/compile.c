#include "toolchain/toolchain.h"

bool job_run(const struct job *job, const struct job_source *source, const struct strv *extra,
             struct proc proc, prof_error *err)
{
    struct strv argv = {0};
    strv_add(&argv, job->compiler->path.s);
    strv_extend(&argv, job->call->options.at);
    strv_extend(&argv, extra->at);
    strv_add_all(&argv, "-w", "-x", source->given->language, source->given->spelling);
    proc.argv = argv.at;
    proc.dir = job->dir;
    proc.env = job->helper_env;
    const bool ok = argv.failed || extra->failed ? fail_memory(err) : proc_check(proc, err);
    strv_free(&argv);
    return ok;
}

bool job_compile(const struct job *job, const struct job_source *source, const struct strv *extra,
                 struct buf *out, prof_error *err)
{
    return job_run(job, source, extra, (struct proc){.out = out}, err);
}

void job_source_clear(struct job_source *source)
{
    free(source->path);
    strv_free(&source->files);
    hazards_clear(&source->hazards);
}
