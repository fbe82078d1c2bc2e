/* The Khronos C++ bindings, with the default objects that they make for themselves. */
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <criterion/criterion.h>
#include <numeric>

Test(bindings, link_a_program_and_run_it_from_its_binary_on_a_shared_vector, .timeout = 60.0)
{
    cl::Program library("int square(int x) { return x * x; }");
    cl::Program caller("int square(int);"
                       "kernel void k(global int *p) { p[get_global_id(0)] ="
                       "square(p[get_global_id(0)]); }");
    library.compile();
    caller.compile();
    cl::Program stored(cl::Context::getDefault(), {cl::Device::getDefault()},
                       cl::linkProgram(library, caller).getInfo<CL_PROGRAM_BINARIES>());
    stored.build();

    cl::coarse_svm_vector<int> numbers(100);
    std::iota(numbers.begin(), numbers.end(), 0);
    cl::unmapSVM(numbers);
    cl::KernelFunctor<int *>(stored, "k")(cl::EnqueueArgs(cl::NDRange(100)), numbers.data());
    cl::mapSVM(numbers);
    cr_assert_eq(std::accumulate(numbers.begin(), numbers.end(), 0), 99 * 100 * 199 / 6);
}

Test(bindings, build_a_program_as_it_is_made_which_asks_for_opencl_c_2, .timeout = 60.0)
{
    cl::Program program("kernel void k(void) {}", true);
    cr_assert_eq(program.getInfo<CL_PROGRAM_NUM_KERNELS>(), 1);
}
