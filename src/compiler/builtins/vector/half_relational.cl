/* The relational functions of halves. */

#define RELATION(name, condition, ...)                                                             \
    BUILTIN BY_WIDTH(int, shortn) name(__VA_ARGS__)                                                \
    {                                                                                              \
        return condition;                                                                          \
    }
#define OF_ONE(name, condition) RELATION(name, condition, halfn x)
#define OF_TWO(name, condition) RELATION(name, condition, halfn x, halfn y)

OF_TWO(isequal, x == y)
OF_TWO(isnotequal, x != y)
OF_TWO(isgreater, x > y)
OF_TWO(isgreaterequal, x >= y)
OF_TWO(isless, x < y)
OF_TWO(islessequal, x <= y)
OF_TWO(islessgreater, x<y || x> y)
OF_TWO(isordered, x == x && y == y)
OF_TWO(isunordered, x != x || y != y)

OF_ONE(isnan, x != x)
OF_ONE(isinf, fabs(x) == (halfn)INFINITY)
OF_ONE(isfinite, fabs(x) < (halfn)INFINITY)
OF_ONE(isnormal, fabs(x) >= (halfn)HALF_MIN && isfinite(x))
OF_ONE(signbit, AS(shortn, x) < (shortn)0)

BUILTIN halfn bitselect(halfn a, halfn b, halfn mask)
{
    return AS(halfn, bitselect(AS(shortn, a), AS(shortn, b), AS(shortn, mask)));
}

#define SELECT(type)                                                                               \
    BUILTIN halfn select(halfn a, halfn b, type condition)                                         \
    {                                                                                              \
        return AS(shortn, condition) ? b : a;                                                      \
    }
SELECT(shortn)
SELECT(ushortn)
