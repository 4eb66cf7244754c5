#include "wrapper/probe.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "record/log.h"

enum { PROBE_MAX_BYTES = 2048 };

/* The folders that CMake, Meson, waf and SCons keep for their probes, and autoconf's program. */
static bool is_reserved(const char *path)
{
    return str_matches(path_absolute(path).s,
                       "*/CMakeFiles/CMakeTmp* */CMakeFiles/CMakeScratch/* "
                       "*/CMakeFiles/_CMakeLTOTest* */CMakeFiles/*/CompilerId* */meson-private/* "
                       "*/.conf_check_* */.sconf_temp/* */conftest /dev/null");
}

static bool links_real_object(const struct session *session, const struct call *call)
{
    if (!call->links || !call->inputs.len)
        return false;
    struct strv objects = {0};
    log_read_names(session->log.s, "objects", &objects);
    bool found = false;
    vec_each (input, &call->inputs)
        found = found || strv_has_sorted(&objects, path_absolute(*input).s);
    strv_free(&objects);
    return found;
}

static bool are_errors_hidden(const struct session *session)
{
    struct stat errors;
    if (fstat(STDERR_FILENO, &errors) != 0)
        return true;
    /* Ninja reads every command's errors through a pipe. */
    const bool is_file =
        S_ISREG(errors.st_mode) || (S_ISCHR(errors.st_mode) && !isatty(STDERR_FILENO));
    return is_file && session_errors_id() != session->errors_id;
}

static bool is_small_program(const char *path)
{
    struct buf text = {0};
    const bool is = fs_read(path, PROBE_MAX_BYTES, &text, NULL) && strstr(buf_str(&text), "main");
    buf_free(&text);
    return is;
}

bool is_probe(const struct session *session, const struct call *call)
{
    const struct path output = call_output(call, call->sources.at);
    if (str_matches(output.s, "- /dev/* /proc/*") && !str_starts(output.s, "/dev/shm/"))
        return true;
    /* Go reads the imports of what it links, so it must not find the runtime's among them. */
    if (call->for_go)
        return call->links || call->reads_input;
    if (links_real_object(session, call))
        return false;
    if (call->reads_input || is_reserved(output.s))
        return true;
    const char *first = call->sources.len  ? call->sources.at->spelling
                        : call->inputs.len ? call->inputs.at[0]
                                           : output.s;
    if (!session_has_written(session, first))
        return false;
    return call->probe ||
           (call->sources.len == 1 && are_errors_hidden(session) && is_small_program(first));
}
