/* printf in kernels. */
#include "program/helpers.h"

#include "support/recording.h"
#include "util/file.h"

#include <stdio.h>
#include <sys/mman.h>

static struct bt_buffer output;

static void (*run)(cl_kernel kernel, size_t items, size_t group) = launch;

static void tear_down(void)
{
    bt_buffer_free(&output);
    close_device();
}

TestSuite(print, .init = open_device, .fini = tear_down, .timeout = 60);

/* What reached standard output by the time that a kernel of this body had ended. `*failures` gets
 * its count `failed`. */
static const char *printed_by(const char *body, size_t items, const char *host_text, int *failures)
{
    struct bt_buffer source = {0};
    bt_buffer_printf(&source, "kernel void k(global int *failed) { %s }", body);
    cl_kernel kernel = build_kernel(source.data, "-w");
    bt_buffer_free(&source);
    cl_mem failed = make_buffer(sizeof *failures, NULL);
    SET_ARGS(kernel, ARG(failed));

    fflush(stdout);
    int file = memfd_create("output", 0), original = dup(STDOUT_FILENO);
    dup2(file, STDOUT_FILENO);
    fputs(host_text, stdout);
    run(kernel, items, 0);
    dup2(original, STDOUT_FILENO);

    if (failures)
        read_buffer(failed, failures, sizeof *failures);
    output.size = 0;
    cr_assert(lseek(file, 0, SEEK_SET) == 0 && bt_read_descriptor(file, 1 << 24, &output));
    close(file);
    close(original);
    return output.data;
}

Test(print, scalars_are_formatted_as_in_c)
{
    static const char body[] =
        SOURCE(
        printf("%d|%5i|%-5u|%+.3d|%#o|%#X|%%\n", -1, 2, 3, 4, 8, 255);
        printf("%hhd|%hu|%ld|%lx|%d\n", 300, -1, -5000000000L, -1L, get_global_id(0));
        printf("%f|%.2e|%G|%a|%08.3f|%f\n", 1.5f, 12345.0, 1e-10f, 0.5f, -2.25, INFINITY);
        printf("%c|%3c|%s|%.2s|%-4s|%*d\n", 'a', 'b', "text", "text", "x", 3, 7);
    );
    cr_assert_str_eq(printed_by(body, 1, "", NULL), "-1|    2|3    |+004|010|0XFF|%\n"
                                                    "44|65535|-5000000000|ffffffffffffffff|0\n"
                                                    "1.500000|1.23e+04|1E-10|0x1p-1|-002.250|inf\n"
                                                    "a|  b|text|te|x   |  7\n");
}

static void replay_twice(cl_kernel kernel, size_t items, size_t group)
{
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    record_launch(buffer, kernel, items, group);
    CL_OK(RECORD(clCommandSVMMemFillKHR, buffer, make_shared(1), "x", 1, 1));
    record_launch(buffer, kernel, items, group);
    record_launch(buffer, kernel, items, group);
    finalize(buffer);
    replay(buffer, NULL, NULL);
    replay(buffer, NULL, NULL);
    CL_OK(clFinish(cl.queue));
}

Test(print, a_command_buffer_prints_for_each_of_its_kernels_in_each_replay)
{
    run = replay_twice;
    cr_assert_str_eq(printed_by(SOURCE(printf("%d ", ++*failed);), 1, "", NULL), "1 2 3 4 5 6 ");
}

Test(print, vectors_show_every_element)
{
    static const char body[] = SOURCE(
        printf("%v2hhx %d\n", (uchar2)(0x1f, 0xe0), 7);
        printf("%v3hd %v3hhd\n", (short3)(-1, 2, -3), (char3)(4, -5, 6));
        printf("%02v4hld %v2lu\n", (int4)(1, 2, 3, 4), (ulong2)(5000000000, 1));
        printf("%.1v3hlf %v2lg\n", (float3)(0.5f, -1.5f, 8.0f), (double2)(1e100, 2));
        printf("%v16hhu\n", (uchar16)(9));
        printf("%v2hg %zu %td\n", as_half2(0xc1003555), (size_t)1 << 40, -((ptrdiff_t)1 << 33));
    );
    cr_assert_str_eq(printed_by(body, 1, "", NULL), "1f,e0 7\n"
                                                    "-1,2,-3 4,-5,6\n"
                                                    "01,02,03,04 5000000000,1\n"
                                                    "0.5,-1.5,8.0 1e+100,2\n"
                                                    "9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9\n"
                                                    "0.333252,-2.5 1099511627776 -8589934592\n");
}

Test(print, follows_what_the_host_has_buffered)
{
    cr_assert_str_eq(printed_by("printf(\"kernel\");", 1, "host ", NULL), "host kernel");
}

Test(print, a_call_that_does_not_fit_its_format_fails_and_prints_nothing)
{
    NOT_ON_GPU("its calls are formatted after they have returned");
    static const char body[] =
        SOURCE(
        *failed -= printf("a%d");
        *failed -= printf("b%s", 5);
        *failed -= printf("c%n", failed);
        *failed -= printf("d%v4d", (int2)(1));
        *failed -= printf("e%");
        *failed -= printf("f%99999999999d", 1);
        *failed -= printf("fine", 1, 2);
    );
    int failures = 0;
    cr_assert_str_eq(printed_by(body, 1, "", &failures), "fine");
    cr_assert_eq(failures, 6);
}

Test(print, each_work_item_prints_its_line_whole)
{
    enum { ITEMS = 5000, LINE = sizeof "<0000>" };
    const char *text = printed_by("printf(\"<%04d>\\n\", (int)get_global_id(0));", ITEMS, "", NULL);
    cr_assert_eq(strlen(text), (size_t)ITEMS * LINE);
    for (int i = 0; i < ITEMS; i++) {
        char line[16];
        snprintf(line, sizeof line, "<%04d>\n", i);
        if (!strstr(text, line))
            cr_assert_fail("no line %d", i);
    }
}

Test(print, stops_at_the_devices_buffer_size)
{
    NOT_ON_GPU("its limit is on the records of calls");
    size_t limit = CL_INFO(size_t, clGetDeviceInfo, cl.device, CL_DEVICE_PRINTF_BUFFER_SIZE);
    int failures = 0;
    const char *text = printed_by("if (printf(\"%1024d\", 1)) atomic_inc(failed);",
                                  limit / 1024 + 10, "", &failures);
    cr_assert_eq(strlen(text), limit);
    cr_assert_eq(failures, 10);
}
