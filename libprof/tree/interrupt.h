/* Lets a command that is asked to stop put the user's files in order first. */
#ifndef TREE_INTERRUPT_H
#define TREE_INTERRUPT_H

/* From now on SIGINT, SIGTERM and SIGHUP are only noted, unless they are being ignored. */
void interrupt_defer(void);
/* The signal that has asked us to stop, or 0. */
int interrupt_signal(void);

#endif
