/* The target that a request to the compiler names. */
#include "abi/protocol.h"
#include "support/support.h"

#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void k(void) {}";

static struct bt_request request_for(enum bt_target_kind target)
{
    static struct bt_input input = {"k.cl", {source, sizeof source - 1}};
    return (struct bt_request){
        .job = BT_JOB_BUILD, .target = target, .input_count = 1, .inputs = &input};
}

/* The response points into `wire`. */
static struct bt_response ask(struct bt_request request, struct bt_buffer *wire)
{
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    char *words[] = {BATON_BUILD_DIR "/baton-cc", BT_SERVE_OPTION, NULL};
    pid_t compiler;
    cr_assert_eq(posix_spawn(&compiler, words[0], &actions, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    struct bt_response response;
    wire->size = 0;
    bt_write_request(wire, &request);
    cr_assert(bt_send_message(ends[0], bt_buffer_span(wire)) && bt_receive_message(ends[0], wire) &&
              bt_receive_message(ends[0], wire) &&
              bt_read_response(bt_buffer_span(wire), &response));
    close(ends[0]);
    waitpid(compiler, NULL, 0);
    return response;
}

Test(targets, an_unknown_one_is_refused_with_a_message)
{
    static const char message[] = "error: this compiler has no target number 99\n";
    struct bt_buffer wire = {0};
    cr_expect(ask(request_for(BT_TARGET_CPU), &wire).succeeded);

    struct bt_response response = ask(request_for(99), &wire);
    cr_expect_not(response.succeeded);
    cr_expect(response.log.size == strlen(message) &&
              memcmp(response.log.data, message, strlen(message)) == 0);
    bt_buffer_free(&wire);
}

Test(targets, are_part_of_the_cache_key)
{
    struct bt_request cpu = request_for(BT_TARGET_CPU), other = request_for(99);
    struct bt_buffer first = {0}, second = {0};
    size_t size = bt_write_request(&first, &cpu);
    cr_expect(bt_write_request(&second, &other) != size ||
              memcmp(first.data, second.data, size) != 0);
    bt_buffer_free(&first);
    bt_buffer_free(&second);
}
