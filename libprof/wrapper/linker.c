#include "wrapper/linker.h"

#include <string.h>

#include "base/vec.h"
#include "toolchain/response_file.h"
#include "wrapper/repair/stubs.h"

static bool run_with_stubs(const struct command *command, const char *stubs, const char *cause,
                           struct wrap_result *result)
{
    struct strv argv = {0};
    strv_extend(&argv, command->front.at);
    strv_extend(&argv, command->args);
    if (*stubs)
        strv_add(&argv, stubs);
    const bool ran =
        !argv.failed && proc_run(&(struct proc){.argv = argv.at}, &result->ended, NULL);
    if (ran && result->ended.status != 0)
        explain_failure(result, cause);
    strv_free(&argv);
    return ran;
}

bool linker_run(const struct session *session, const struct command *command,
                struct wrap_result *result)
{
    struct strv args = {0};
    struct plain_link link = {&args, .reason = "it is linked without a C or C++ compiler"};
    bool makes_binary = response_expand(command->args, &args, NULL) && args.len > 1;
    vec_each (arg, &args) {
        makes_binary = makes_binary && !str_matches(*arg, "-r -i -Ur --relocatable -relocatable");
        link.has_thread_storage |= str_matches(*arg, "-shared --shared -Bshareable *crt1.o");
    }
    struct path stubs;
    prof_error why;
    const bool is_plain = !makes_binary || plain_link_prepare(session, &link, &stubs, &why);
    strv_free(&args);
    return !is_plain && run_with_stubs(command, stubs.s, why.message, result);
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
