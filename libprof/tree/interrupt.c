#include "tree/interrupt.h"

#include <signal.h>

#include "base/proc.h"

static volatile sig_atomic_t noted;

static void note(int number)
{
    noted = number;
}

void interrupt_defer(void)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction deferred = {.sa_handler = note, .sa_flags = SA_RESTART};
    struct sigaction before;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &deferred, NULL);
}

int interrupt_signal(void)
{
    return noted ? noted : proc_interrupted();
}
