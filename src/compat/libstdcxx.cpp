/* What Khronos's SPIR-V libraries call of libstdc++ that GCC 7's lacks. libbaton-spirv.so exports
 * these, and cmake/lower_libstdcxx.py lets those libraries load with such a libstdc++. */
#include <new>
#include <sstream>

#pragma GCC visibility push(default)

[[noreturn]] void throw_bad_array_new_length() __asm__("_ZSt28__throw_bad_array_new_lengthv");
void construct_stringstream(void *place) __asm__(
    "_ZNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEC1Ev");
void construct_ostringstream(void *place) __asm__(
    "_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEC1Ev");

#pragma GCC visibility pop

void throw_bad_array_new_length()
{
    throw std::bad_array_new_length();
}

void construct_stringstream(void *place)
{
    new (place) std::stringstream(std::ios::in | std::ios::out);
}

void construct_ostringstream(void *place)
{
    new (place) std::ostringstream(std::ios::out);
}
