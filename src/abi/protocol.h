/* What the library asks of baton-cc, and what it answers. Private to one build of Baton.
 *
 * With BT_SERVE_OPTION, baton-cc has a stream socket as its standard input. For each request it
 * sends an empty message, which says that it has taken the job on, and later the response. It may
 * exit whenever it has no job: a request that was not taken on can go to another process.
 */
#pragma once

#include "abi/features.h"
#include "util/buffer.h"

#define BT_SERVE_OPTION "--serve=" BATON_VERSION

enum { BT_COMPILER_MEMORY_GIB = 8 };
enum { BT_EXIT_USAGE = 2, BT_EXIT_OUT_OF_MEMORY = 3 };

enum bt_job_kind {
    BT_JOB_COMPILE,  /* a source, then its embedded headers -> an object */
    BT_JOB_BUILD,    /* a source -> an executable */
    BT_JOB_LINK,     /* binaries -> a library or an executable */
    BT_JOB_GENERATE, /* an executable -> one kernel's code */
    BT_JOB_EXPLAIN,  /* the same -> the remarks on that kernel, in the log */
    BT_JOB_INSPECT,  /* SPIR-V -> its specialisation constants */
};

/* What code is generated for. Program binaries are the same for all. */
enum bt_target_kind { BT_TARGET_CPU, BT_TARGET_GPU };

struct bt_input {
    const char *name;
    struct bt_span bytes;
};

/* Strings that a job has no use for may be NULL; they arrive empty. */
struct bt_request {
    enum bt_job_kind job;
    enum bt_target_kind target;     /* the compiler refuses one that it does not have */
    bt_feature_set absent_features; /* those that a source is compiled without */
    const char *options;
    const char *source_copy;  /* a file that debugging information is to name for the source */
    bool is_spirv;            /* whether the source is */
    struct bt_span constants; /* those of it that are specialised: abi/spirv.h */
    const char *kernel, *cpu; /* without a processor's name, code is for `processor` */
    struct bt_span processor; /* the client's: abi/processor.h; none stands for the compiler's */
    struct bt_span variant;   /* a struct bt_variant; none asks for code that serves any launch */
    size_t input_count;
    struct bt_input *inputs;
    const char *directory; /* where relative paths start; last, and no part of a cache key */
};

struct bt_response {
    bool succeeded;
    struct bt_span output;       /* a program binary or a kernel's code */
    struct bt_span log;          /* text */
    struct bt_span description;  /* of an executable: abi/description.h */
    struct bt_span dependencies; /* abi/dependencies.h */
};

/* The BT_VARIANT_* flags that a set of enum bt_option asks for. */
uint32_t bt_variant_flags(unsigned options);

/* Returns how many of the bytes written decide the response, together with its dependencies. */
size_t bt_write_request(struct bt_buffer *wire, const struct bt_request *request);
void bt_write_response(struct bt_buffer *wire, const struct bt_response *response);

/* The results point into `wire`. The caller frees `request->inputs`, also after a failure. */
bool bt_read_request(struct bt_span wire, struct bt_request *request);
bool bt_read_response(struct bt_span wire, struct bt_response *response);

/* A message is its size, then its bytes. These fail with errno set: to EPIPE where the peer has
 * gone, and to EAGAIN where the socket's time limit has passed. Neither raises SIGPIPE. */
bool bt_send_message(int socket, struct bt_span message);
bool bt_receive_message(int socket, struct bt_buffer *message);
