/* Pointers that a kernel finds in memory, about which only the CPU can ask the library. */
#include "check/rig.h"

#include <stdio.h>
#include <sys/mman.h>

CL_SUITE(pointers);

Test(pointers, are_checked_against_whatever_they_point_into)
{
    cl_kernel kernel =
        checked_kernel("", "if (i == 3) (*(global int *global *)out)[n] = 1;", "-cl-std=CL3.0");
    int *allocation = make_shared(8 * sizeof(int)), **link = make_shared(sizeof(int *)), hosts = 0;
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, link));
    EXPECT_FAULT(kernel, 2, "k.cl:1", 3, "write of 4 bytes at offset 8 of NULL");

    *link = allocation + 2;
    EXPECT_CORRECT(kernel, -2);
    EXPECT_CORRECT(kernel, 5);
    EXPECT_FAULT(kernel, 6, "k.cl:1", 3,
                 "write of 4 bytes at offset 32 of an allocation, which has 32");

    *link = &hosts;
    EXPECT_CORRECT(kernel, 0);
    cr_assert_eq(hosts, 1);

    char *closed = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), text[200];
    *link = (int *)closed + 1;
    snprintf(text, sizeof text,
             FAULT("k.cl:1", 3, "write of 4 bytes at address %p, where there is no memory"),
             (void *)*link);
    expect_text(enqueue_with(kernel, 0), text);
    munmap(closed, 4096);
}

Test(pointers, the_end_of_one_array_may_be_the_start_of_the_next)
{
    cl_kernel kernel = checked_kernel("",
                                      "local int first[GROUP], second[GROUP];\n"
                                      "local int *ends[] = {first + GROUP, second + GROUP};\n"
                                      "ends[n][-1 - l] = 1;",
                                      "-DGROUP=32");
    EXPECT_CORRECT(kernel, 0);
    EXPECT_CORRECT(kernel, 1);
}
