/* SPDX-License-Identifier: 0BSD */
/*
 * prctl, under the name that glibc gives it for 32-bit programs with 64-bit time. An object of its
 * own, because only a program that calls this is sure to have it.
 */
#include "wrap.h"

WRAP_PRCTL(__prctl_time64)
