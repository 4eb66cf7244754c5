#include "toolchain/call.h"

void call_clear(struct call *call)
{
    strv_free(&call->args);
    strv_free(&call->inputs);
    strv_free(&call->outputs);
    strv_free(&call->options);
    strv_free(&call->object_options);
    strv_free(&call->abi);
    vec_free(&call->sources);
}

struct path call_output(const struct call *call, const struct call_source *source)
{
    if (call->output || call->links || !source)
        return path_of("%s", call->output ? call->output : "a.out");
    return path_of("%s.o", path_without_suffix(path_base(source->spelling)).s);
}
