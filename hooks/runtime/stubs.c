/*
 * What instrumented code refers to, doing nothing. It serves a link that cannot have the runtime,
 * if its objects cannot be compiled again. It needs no C library, and exports nothing.
 */
#include "llvm_record.h"

#define STUB __attribute__((weak, visibility("hidden")))
#define IDLE(name) STUB __attribute__((alias("idle"))) void name(void)
#define IDLE_PROFILER(name)                                                                        \
    IDLE(__gcov_##name);                                                                           \
    IDLE(__gcov_##name##_atomic)
/* A link that needs this name fails, where a shared library would otherwise be left lacking it. */
#define WITHHELD(name) __asm__(".weak " #name "\n.hidden " #name)

static void idle(void)
{
}

IDLE(__gcov_init);
IDLE(__gcov_exit);
IDLE(__gcov_merge_add);
IDLE(__gcov_merge_ior);
IDLE(__gcov_merge_topn);
IDLE(__gcov_merge_time_profile);
IDLE_PROFILER(average_profiler);
IDLE_PROFILER(indirect_call_profiler_v4);
IDLE_PROFILER(interval_profiler);
IDLE_PROFILER(ior_profiler);
IDLE_PROFILER(pow2_profiler);
IDLE_PROFILER(topn_values_profiler);
STUB long long __gcov_time_profiler_counter;

#ifdef HAS_THREAD_STORAGE
STUB __thread void *__gcov_indirect_call[2];
#else
__asm__(".type __gcov_indirect_call, %tls_object");
WITHHELD(__gcov_indirect_call);
#endif

WITHHELD(__gcov_fork);
WITHHELD(__gcov_execl);
WITHHELD(__gcov_execle);
WITHHELD(__gcov_execlp);
WITHHELD(__gcov_execv);
WITHHELD(__gcov_execve);
WITHHELD(__gcov_execvp);

IDLE(__llvm_profile_instrument_target);
IDLE(__llvm_profile_instrument_memop);
STUB char llvm_mark __asm__(LLVM_MARK_SYMBOL);
STUB char llvm_file_name __asm__(LLVM_MARK_PREFIX "_profile_filename");
