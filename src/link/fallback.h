/* The extension made from standard calls, for platforms that lack it. docs/other-platforms.md says
 * where it differs. The first object of each call is known to belong to such a platform.
 *
 *   service.c  the one lock, and the one thread, which runs jobs at a time or on a descriptor
 *   watch.c    learns from the platform that events have ended
 *   wait.c, cancel.c, sources.c, groups.c, sets.c  the functions below, made of those two
 */
#pragma once

#include "link/provider.h"

/* wait.c */
cl_int wait_for_any_event(cl_uint count, const cl_event *events, cl_ulong timeout_ns,
                          cl_uint *index_ret) PRIVATE(wait_for_any_event);

/* cancel.c */
cl_int check_cancellable(cl_uint count, const cl_event *events) PRIVATE(check_cancellable);
cl_int cancel_event(cl_event event) PRIVATE(cancel_event);
cl_int cancel_events(cl_uint count, const cl_event *events) PRIVATE(cancel_events);

/* sources.c */
cl_event create_timer_event(cl_context context, cl_timer_flags_ext flags, cl_ulong time_ns,
                            cl_int *errcode_ret) PRIVATE(create_timer_event);
cl_event create_fd_event(cl_context context, int fd, cl_fd_flags_ext flags, cl_int *errcode_ret)
    PRIVATE(create_fd_event);

/* groups.c */
cl_int cancel_events_on(cl_uint count, const cl_event *events, cl_event trigger)
    PRIVATE(cancel_events_on);
cl_event create_settled_event(cl_context context, cl_uint count, const cl_event *events,
                              cl_int *errcode_ret) PRIVATE(create_settled_event);

/* sets.c */
cl_event_set_ext create_set(cl_platform_id platform, cl_int *errcode_ret) PRIVATE(create_set);
cl_int retain_set(cl_event_set_ext set) PRIVATE(retain_set);
cl_int release_set(cl_event_set_ext set) PRIVATE(release_set);
cl_int add_to_set(cl_event_set_ext set, cl_event event, void *user_data) PRIVATE(add_to_set);
cl_int remove_from_set(cl_event_set_ext set, cl_event event) PRIVATE(remove_from_set);
cl_int cancel_set(cl_event_set_ext set) PRIVATE(cancel_set);
cl_int wait_for_set(cl_event_set_ext set, cl_ulong timeout_ns, cl_uint max_completions,
                    cl_event_completion_ext *completions, cl_uint *count_ret) PRIVATE(wait_for_set);
cl_int get_set_info(cl_event_set_ext set, cl_event_set_info_ext name, size_t size, void *value,
                    size_t *size_ret) PRIVATE(get_set_info);
