/* Compiler command lines, as a response file spells them; and static libraries. */
#include <stdlib.h>
#include <string.h>

#include "object/archive.h"
#include "record/spelling.h"
#include "toolchain/call.h"
#include "toolchain/cc/cc.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/response_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    char *text = strndup((const char *)data, len);
    struct strv words = {0};
    struct call call;
    response_split(text, &words);
    /* The fuzzer must not open the machine's files. */
    vec_each (word, &words)
        if (**word == '@')
            **word = '_';
    if (cc_parse(words.at, &call, NULL)) {
        vec_each (source, &call.sources) {
            const struct path aux = gcc_aux_name(&call, source);
            spelling_predict(source->spelling, aux.s,
                             without_versions(call_output(&call, source).s).s);
        }
    }
    call_clear(&call);
    strv_free(&words);
    free(text);

    struct archive_walk walk;
    struct archive_member member;
    if (archive_walk_begin(&walk, data, len))
        while (archive_walk_next(&walk, &member))
            if (member.data && member.len > len - (size_t)(member.data - data))
                abort();
    return 0;
}
