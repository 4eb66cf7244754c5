#include "wrapper/catcher.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catch/protocol.h"

bool catcher_is_usable(void)
{
#ifdef __GLIBC__
    const char *wish = getenv("PROFCTL_CATCH");
    if (wish && str_matches(wish, "[Nn][Oo] [Oo][Ff][Ff] [Ff][Aa][Ll][Ss][Ee] 0"))
        return false;
    const struct path library = path_private("catch/" CATCH_PRELOAD_FILE);
    return !strpbrk(library.s, ": $") && access(library.s, R_OK) == 0;
#else
    return false;
#endif
}

void catcher_add_environment(struct strv *env)
{
    struct path others = path_of("%s", getenv("LD_AUDIT") ? getenv("LD_AUDIT") : "");
    library_list_remove(others.s, CATCH_STEM);
    strv_addf(env, "LD_AUDIT=%s%s%s", others.s, *others.s ? ":" : "",
              path_private("catch/" CATCH_AUDIT_FILE).s);
}

static void remove_from(const char *variable)
{
    char *list = getenv(variable);
    if (!list || !strstr(list, CATCH_STEM))
        return;
    library_list_remove(list, CATCH_STEM);
    if (!*list)
        unsetenv(variable);
}

void catcher_leave(void)
{
    remove_from("LD_PRELOAD");
    remove_from("LD_AUDIT");
    unsetenv(CATCH_HIDDEN_VARIABLE);
}

bool compiler_is_being_built(const struct session *session, const char *program)
{
    return path_below(path_real(program).s, session->root.s) ||
           session_has_written(session, program);
}

bool catcher_serves(const struct session *session, const char *program)
{
    if (program_role(path_base(program)) == ROLE_NONE || !catcher_is_usable())
        return false;
    const struct program found = program_inspect(program);
    return found.kind == PROGRAM_ORDINARY && !found.is_interpreted &&
           !compiler_is_being_built(session, program);
}
