/* Makes a random kernel a program in C, with Clang's vector types and overloading. The built-ins
 * are written from the specification, and the work-item functions are in work_items.c. */
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint, atomic_uint;
typedef unsigned long ulong, size_t;
typedef _Bool bool;

#define kernel
#define global
#define local
#define private
#define reqd_work_group_size(x, y, z)
#define constant static const
#define GROUP_SHARED static /* groups run one after another */
#define BUILT_IN static __attribute__((overloadable))

/* ---- Work-items ---- */

size_t get_global_id(uint), get_global_size(uint), get_global_offset(uint);
size_t get_local_id(uint), get_local_size(uint), get_group_id(uint);
void barrier(int);
enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE };

/* ---- Vectors ---- */

#define VECTOR(type, count)                                                                        \
    typedef type type##count __attribute__((ext_vector_type(count)));                              \
    BUILT_IN type##count vload##count(size_t at, const type *from)                                 \
    {                                                                                              \
        type##count value = 0;                                                                     \
        for (int i = 0; i < count; i++)                                                            \
            value[i] = from[at * count + i];                                                       \
        return value;                                                                              \
    }                                                                                              \
    BUILT_IN void vstore##count(type##count value, size_t at, type *to)                            \
    {                                                                                              \
        for (int i = 0; i < count; i++)                                                            \
            to[at * count + i] = value[i];                                                         \
    }
#define VECTORS(type) VECTOR(type, 2) VECTOR(type, 3) VECTOR(type, 4) VECTOR(type, 8)

VECTORS(uchar)
VECTORS(ushort)
VECTORS(uint)
VECTORS(ulong)
VECTOR(uchar, 16)
VECTOR(int, 4)
VECTOR(float, 4)

static uint4 JOIN(uint2 pair, uint third, uint fourth)
{
    return (uint4){pair.x, pair.y, third, fourth};
}

#define REINTERPRET(type, ...)                                                                     \
    ((union {                                                                                      \
        __typeof__(__VA_ARGS__) from;                                                              \
        type to;                                                                                   \
    }){__VA_ARGS__})                                                                               \
        .to
#define as_uint(...) REINTERPRET(uint, __VA_ARGS__)
#define as_uint4(...) REINTERPRET(uint4, __VA_ARGS__)
#define as_uchar4(...) REINTERPRET(uchar4, __VA_ARGS__)
#define as_uchar16(...) REINTERPRET(uchar16, __VA_ARGS__)
#define as_ulong2(...) REINTERPRET(ulong2, __VA_ARGS__)

#define convert_uchar2(...) __builtin_convertvector(__VA_ARGS__, uchar2)
#define convert_uchar4(...) __builtin_convertvector(__VA_ARGS__, uchar4)
#define convert_uint4(...) __builtin_convertvector(__VA_ARGS__, uint4)
#define convert_uint8(...) __builtin_convertvector(__VA_ARGS__, uint8)
#define convert_float4(...) __builtin_convertvector(__VA_ARGS__, float4)

#define ELEMENTWISE(type, count, element)                                                          \
    {                                                                                              \
        type##count result = 0;                                                                    \
        for (int i = 0; i < count; i++)                                                            \
            result[i] = element;                                                                   \
        return result;                                                                             \
    }

/* clang-format off */
BUILT_IN uint4 min(uint4 a, uint4 b) ELEMENTWISE(uint, 4, a[i] < b[i] ? a[i] : b[i])
static uint4 select(uint4 a, uint4 b, int4 c) ELEMENTWISE(uint, 4, c[i] < 0 ? b[i] : a[i])
static uchar16 abs_diff(uchar16 a, uchar16 b)
    ELEMENTWISE(uchar, 16, a[i] < b[i] ? b[i] - a[i] : a[i] - b[i])
static uchar16 add_sat(uchar16 a, uchar16 b)
    ELEMENTWISE(uchar, 16, a[i] + b[i] > 255 ? 255 : a[i] + b[i])

/* ---- Scalars ---- */

#define BOUNDS(type)                                                                               \
    BUILT_IN type min(type a, type b) { return a < b ? a : b; }                                    \
    BUILT_IN type max(type a, type b) { return a > b ? a : b; }                                    \
    BUILT_IN type clamp(type a, type low, type high) { return min(max(a, low), high); }
BOUNDS(int) BOUNDS(uint) BOUNDS(long) BOUNDS(ulong)

BUILT_IN uint abs(int a) { return a < 0 ? -(uint)a : a; }
BUILT_IN float fabs(float a) { return a < 0 ? -a : a; }
BUILT_IN float sqrt(float a) { return __builtin_sqrtf(a); }
static uint sub_sat(uint a, uint b) { return a > b ? a - b : 0; }
static uint rotate(uint a, uint b) { return a << (b & 31) | a >> (-b & 31); }
static uint mul_hi(uint a, uint b) { return (ulong)a * b >> 32; }
static uint clz(uint a) { return a ? __builtin_clz(a) : 32; }
static uint convert_uint_sat(float a) { return a >= 0x1p32f ? ~0u : a > 0 ? (uint)a : 0; }

/* ---- Atomics: only a barrier lets another work-item run, so a lock is always found free ---- */

#define ATOMIC(name, type, value)                                                                  \
    BUILT_IN type name(type *p, type b) { type a = *p; *p = value; return a; }
ATOMIC(atomic_add, uint, a + b) ATOMIC(atomic_add, ulong, a + b)
ATOMIC(atomic_sub, uint, a - b) ATOMIC(atomic_sub, ulong, a - b)
ATOMIC(atomic_min, uint, min(a, b)) ATOMIC(atomic_min, int, min(a, b))
ATOMIC(atomic_max, uint, max(a, b)) ATOMIC(atomic_xchg, uint, b)
ATOMIC(atomic_or, uint, a | b) ATOMIC(atomic_xor, uint, a ^ b)
static uint atomic_cmpxchg(uint *p, uint a, uint b) { return atomic_xchg(p, *p == a ? b : *p); }
/* clang-format on */

#define atomic_inc(p) atomic_add(p, 1)
#define atomic_dec(p) atomic_sub(p, 1)
#define atom_add atomic_add
#define atom_sub atomic_sub
#define atom_inc atomic_inc
#define atom_dec atomic_dec
#define atomic_exchange_explicit(p, value, ...) atomic_xchg(p, value)
#define atomic_store_explicit(p, value, ...) (*(p) = (value))
#define atomic_compare_exchange_weak_explicit(p, expected, value, ...)                             \
    (atomic_cmpxchg(p, *(expected), value) == *(expected))
