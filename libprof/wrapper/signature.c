#include "wrapper/signature.h"

#include <inttypes.h>

#include "toolchain/registry/registry.h"

struct path signature_for(const struct session *session, const struct command *command)
{
    const struct driver *driver = driver_of(command->program.s);
    if (!driver->is_version_query || !driver->is_version_query(command->args))
        return (struct path){""};
    if (session->mode != MODE_INSTRUMENT && session->mode != MODE_OPTIMIZE)
        return (struct path){""};
    uint64_t id = hash_and_u64(session->mode, session->one_in);
    if (session->mode == MODE_INSTRUMENT) {
        id = hash_and_str(hash_and_str(id, session->store.s), session->package.s);
        id = hash_and_u64(hash_and_u64(id, session->counters), session->save_on_signal);
    }
    struct profile_file *snapshot = profile_file_open(session_snapshot(session).s, NULL);
    if (snapshot)
        id = hash_and_u64(hash_and_u64(id, profile_file_checksum(snapshot)), session->effort);
    profile_file_close(snapshot);
    return path_of("profctl: %016" PRIx64, id);
}
