#include "wrapper/identify.h"

#include "toolchain/registry/registry.h"
#include "wrapper/command.h"

bool toolchain_identify(char *const *argv, struct compiler *compiler, struct call *call,
                        prof_error *err)
{
    struct command command = {0};
    *call = (struct call){0};
    if (!argv)
        return fail_invalid(err, "no compiler is named");
    const bool resolved = command_resolve(argv, &command, err);
    command_clear(&command);
    if (!resolved || !driver_of(command.program.s)->parse(command.args, call, err) ||
        !compiler_identify(command.program.s, &call->abi, NULL, compiler, err))
        return false;
    return compiler_is_supported(compiler, err);
}

struct path toolchain_series(const char *command)
{
    struct strv argv = {0};
    struct compiler compiler;
    struct call call;
    struct path series = {""};
    strv_split(&argv, command, " \t");
    if (toolchain_identify(argv.at, &compiler, &call, NULL))
        series = path_of("%s-%u-", compiler.toolchain->name, compiler.major);
    call_clear(&call);
    strv_free(&argv);
    return series;
}
