#include "toolchain/tuning.h"

const char *last_option(const struct strv *options, const char *patterns)
{
    for (size_t i = options->len; i--;)
        if (str_matches(options->at[i], patterns))
            return options->at[i];
    return NULL;
}

void tuning_add_flags(const struct tuning *tuning, enum tuning_use use, const struct strv *own_args,
                      struct strv *flags)
{
    for (const struct tuning_rule *rule = tuning->rules; rule->uses; rule++)
        if (rule->uses & use && !last_option(own_args, rule->unless))
            strv_split(flags, rule->flags, " ");
}
