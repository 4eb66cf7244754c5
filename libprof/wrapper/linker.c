#include "wrapper/linker.h"

#include <string.h>

#include "base/proc.h"
#include "build/response_file.h"
#include "wrapper/undo.h"

void linker_prepare(const struct session *session, const struct command *command)
{
    struct strv args = {0};
    bool makes_binary = response_expand(command->args, &args, NULL) && args.len > 1;
    vec_each (arg, &args)
        makes_binary = makes_binary && !str_matches(*arg, "-r -i -Ur --relocatable -relocatable");
    if (makes_binary)
        undo_for_good(session, &args, "it is linked without a C or C++ compiler");
    strv_free(&args);
}

struct path linker_answer(const struct command *command)
{
    bool asks = false;
    for (char *const *arg = command->args; *arg; arg++)
        asks |= str_eq(*arg, "-print-prog-name=ld");
    struct path answer = {""};
    if (!asks)
        return answer;
    struct strv argv = {0};
    struct buf out = {0};
    strv_add(&argv, command->program.s);
    strv_extend(&argv, command->args);
    if (!argv.failed && proc_output(argv.at, &out, NULL) && !strchr(buf_str(&out), '/'))
        answer =
            path_find_program(path_of("%.*s", (int)strcspn(buf_str(&out), "\n"), buf_str(&out)).s);
    strv_free(&argv);
    buf_free(&out);
    return answer;
}
