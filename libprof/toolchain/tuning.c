#include "toolchain/tuning.h"

#include "toolchain/toolchain.h"

const char *last_option(const struct strv *options, const char *patterns)
{
    for (size_t i = options->len; i--;)
        if (str_matches(options->at[i], patterns))
            return options->at[i];
    return NULL;
}

static void apply(const struct tuning_rule *rules, enum tuning_use use, const struct strv *own_args,
                  struct strv *flags)
{
    for (const struct tuning_rule *rule = rules; rule->uses; rule++)
        if (rule->uses & use && !last_option(own_args, rule->unless))
            strv_split(flags, rule->flags, " ");
}

void tuning_add_flags(const struct compiler *compiler, enum tuning_use use,
                      const struct strv *own_args, struct strv *flags)
{
    const struct tuning *tuning = compiler->toolchain->tuning;
    apply(tuning->rules, use, own_args, flags);
    if (tuning->newer_rules && compiler->major >= tuning->newer_since)
        apply(tuning->newer_rules, use, own_args, flags);
}
