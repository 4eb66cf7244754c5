#include "build/family.h"

bool job_compile(const struct job *job, const struct job_source *source, const struct strv *extra,
                 struct buf *out, prof_error *err)
{
    struct strv argv = {0};
    strv_add(&argv, job->compiler->path.s);
    strv_extend(&argv, job->call->options.at);
    strv_extend(&argv, extra->at);
    strv_add_all(&argv, "-w", "-x", source->given->language, source->given->spelling);
    const bool ok =
        argv.failed || extra->failed ? fail_memory(err) : proc_output(argv.at, out, err);
    strv_free(&argv);
    return ok;
}
