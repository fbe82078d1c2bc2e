/* What Baton calls of glibc that version 2.28 lacks. Where the system's headers are older than
 * 2.34, cmake/OldGlibc.cmake has our sources include this. */
#pragma once

#include <pthread.h>
#include <spawn.h>
#include <sys/types.h>

#if !__GLIBC_PREREQ(2, 30)
pid_t gettid(void);
ssize_t getdents64(int fd, void *buffer, size_t length);
void twalk_r(); /* its parameters need <search.h>, which claims the name `struct entry` */
int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                           const struct timespec *abstime);
#endif

#if !__GLIBC_PREREQ(2, 32)
const char *strerrordesc_np(int err);
#endif

#if !__GLIBC_PREREQ(2, 34)
int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int from);
#endif
