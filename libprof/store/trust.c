#include "store/trust.h"

#include <grp.h>
#include <pwd.h>
#include <strings.h>

#include "base/strv.h"
#include "base/vec.h"

static bool is_member(const char *group_name, const struct passwd *account)
{
    const struct group *group = account ? getgrnam(group_name) : NULL;
    if (!group)
        return false;
    for (char **member = group->gr_mem; *member; member++)
        if (str_eq(*member, account->pw_name))
            return true;
    return group->gr_gid == account->pw_gid;
}

static bool names_user(const char *word, uid_t user)
{
    uint64_t number;
    if (strcasecmp(word, "all") == 0)
        return true;
    if (str_to_u64(word, 10, &number))
        return number == user;
    const struct passwd *account = getpwuid(user);
    return *word == '@' ? is_member(word + 1, account) : account && str_eq(word, account->pw_name);
}

bool user_is_trusted(const char *runs_from, uid_t user)
{
    struct strv words = {0};
    strv_split(&words, runs_from, " \t,");
    bool trusted = false;
    vec_each (word, &words)
        trusted = trusted || names_user(*word, user);
    strv_free(&words);
    return trusted;
}
