/* What profctl and its GCC plugin agree on. */
#ifndef GCC_PLUGIN_PROTOCOL_H
#define GCC_PLUGIN_PROTOCOL_H

/* The folder in which each compiler process leaves a Chrome trace. Without it, nothing is traced.
 */
#define TRACE_PARTS_VARIABLE "PROFCTL_TRACE_PARTS"
/* Spans of fewer microseconds are left out. */
#define TRACE_GRANULARITY_VARIABLE "PROFCTL_TRACE_GRANULARITY"
/* Appears in that folder if the compiler died while it was running the plugin's code. */
#define TRACE_PLUGIN_CRASHED "plugin-crashed"

#endif
