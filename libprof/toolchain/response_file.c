#include "toolchain/response_file.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/fs.h"

static const char *read_word(const char *at, struct buf *word)
{
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1])
            buf_add(word, ++at, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            buf_add(word, at, 1);
    }
    return at;
}

void response_split(const char *text, struct strv *words)
{
    struct buf word = {0};
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        buf_clear(&word);
        text = read_word(text, &word);
        strv_add(words, buf_str(&word));
    }
    words->failed |= word.failed;
    buf_free(&word);
}

static bool expand(char *const *args, unsigned depth, size_t *budget, struct strv *expanded,
                   prof_error *err)
{
    bool ok = true;
    for (; ok && args && *args; args++) {
        const char *path = str_after(*args, "@");
        struct stat info;
        if (!path || stat(path, &info) != 0) {
            strv_add(expanded, *args);
            continue;
        }
        if (!S_ISREG(info.st_mode))
            return fail_invalid(err, "%s: a response file that is not a regular file", path);
        if (depth == RESPONSE_MAX_NESTING)
            return fail_invalid(err, "%s: response files nest deeper than %u", path, depth);
        struct buf text = {0};
        struct strv words = {0};
        ok = fs_read(path, *budget, &text, err);
        if (ok) {
            *budget -= text.len;
            response_split(buf_str(&text), &words);
            expanded->failed |= words.failed;
            ok = expand(words.at, depth + 1, budget, expanded, err);
        }
        strv_free(&words);
        buf_free(&text);
    }
    return ok;
}

bool response_expand(char *const *args, struct strv *expanded, prof_error *err)
{
    size_t budget = RESPONSE_MAX_BYTES;
    return expand(args, 0, &budget, expanded, err) && (!expanded->failed || fail_memory(err));
}
