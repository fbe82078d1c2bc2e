/* Decoded PTX. */
#pragma once

#include "base.h"

/* Where the generic space shows the others. Global and constant addresses are generic already. */
#define WINDOW_SIZE (1ull << 32)
#define SHARED_WINDOW (1ull << 55)
#define LOCAL_WINDOW (SHARED_WINDOW + WINDOW_SIZE)
#define PARAMETER_WINDOW (LOCAL_WINDOW + WINDOW_SIZE)

enum { ERROR_SIZE = 256 };

/* Every function's first registers. */
enum { CALL_REGISTER, CALLER_FRAME_REGISTER, SINK_REGISTER, RESERVED_REGISTERS };

enum space { GENERIC, GLOBAL, CONSTANT, SHARED, LOCAL, PARAMETER };

struct type {
    char kind; /* 'b', 'u', 's', 'f', 'p', or 'h' for a pair of halves */
    uint8_t bits;
};

enum opcode {
    /* Functions of one lane's operands */
    MOV,
    ADD,
    SUB,
    MUL,
    MAD,
    FMA,
    MUL24,
    MAD24,
    DIV,
    REM,
    ABS,
    NEG,
    MIN,
    MAX,
    SAD,
    AND,
    OR,
    XOR,
    NOT,
    CNOT,
    SHL,
    SHR,
    SHF,
    POPC,
    CLZ,
    BFIND,
    BREV,
    BFE,
    BFI,
    BMSK,
    PRMT,
    LOP3,
    SZEXT,
    DP4A,
    DP2A,
    SELP,
    SLCT,
    COPYSIGN,
    TESTP,
    RCP,
    SQRT,
    RSQRT,
    EX2,
    LG2,
    SIN,
    COS,
    TANH,
    CVT,
    CVTA,
    ISSPACEP,
    SET,
    /* Others that go on to the next instruction */
    SETP,
    ADDC,
    SUBC,
    MADC,
    PACK,
    UNPACK,
    LD,
    ST,
    ATOM,
    RED,
    TEX,
    FENCE,
    ACTIVEMASK,
    NANOSLEEP,
    NOP,
    /* Those that decide what runs next */
    BRA,
    BRX,
    CALL,
    RET,
    EXIT,
    TRAP,
    BAR,
    WARP_SYNC,
    VOTE,
    SHFL,
    MATCH,
};

/* An instruction has at most one of these modifiers. */
enum mode {
    NO_MODE,
    EQ,
    NE,
    LT,
    LE,
    GT,
    GE,
    EQU,
    NEU,
    LTU,
    LEU,
    GTU,
    GEU,
    ORDERED,
    UNORDERED,
    LO,
    HI,
    LS,
    HS,
    WIDE,
    LEFT,
    RIGHT,
    FINITE,
    INFINITE,
    NUMBER,
    NOT_A_NUMBER,
    NORMAL,
    SUBNORMAL,
    UP,
    DOWN,
    BUTTERFLY,
    INDEX,
    ALL,
    ANY,
    BALLOT,
    COUNT,
    SUM,
    LEAST,
    GREATEST,
    INCREMENT,
    DECREMENT,
    EXCHANGE,
    COMPARE_EXCHANGE,
    FORWARD_4,
    BACKWARD_4,
    REPLICATE_8,
    CLAMP_LEFT,
    CLAMP_RIGHT,
    REPLICATE_16,
};

enum logic { NO_LOGIC, LOGIC_AND, LOGIC_OR, LOGIC_XOR };
enum rounding { NEAREST, TO_ZERO, DOWNWARD, UPWARD };

enum flag {
    FLUSHES = 1,
    SATURATES = 2,
    SETS_CARRY = 4,
    TO_INTEGRAL = 8,
    CLAMPS = 16,
    TO_SPACE = 32,
    IS_ORDERED = 64,
    SHIFT_AMOUNT = 128,
    KEEPS_NAN = 256,
    RELU = 512,
    APPROXIMATE = 1024,
};

enum special {
    TID,
    NTID = 3,
    CTAID = 6,
    NCTAID = 9,
    LANEID = 12,
    LANEMASK_EQ,
    LANEMASK_LT,
    LANEMASK_LE,
    LANEMASK_GT,
    LANEMASK_GE,
    WARPID,
    SMID,
    NSMID,
    CLOCK,
    CLOCK_HIGH,
    DYNAMIC_SHARED_SIZE,
};

enum operand_kind { ABSENT, REGISTER, IMMEDIATE, IN_FRAME, IN_SHARED, SPECIAL };

struct operand {
    uint8_t kind;
    bool is_negated, is_narrow; /* a register of under 64 bits, whose other bits mean nothing */
    uint32_t index;             /* of a register, a shared variable or a special register */
    uint64_t value;             /* or offset */
};

struct slot {
    uint32_t offset, size;
};

struct instruction {
    uint8_t opcode, mode, logic, rounding, space, vector, in_count, out_count;
    struct type type, second_type;
    uint16_t flags;
    bool starts_block;
    uint32_t line, target;
    uint32_t rank; /* of its block: lanes in blocks of lower rank run first */
    struct operand guard, address, out[4], in[4];
    const struct function *function;
    struct function *callee;
    struct slot *arguments, result; /* in the caller's frame */
};

struct function {
    const char *name;
    bool is_kernel;
    bool awaits_grid; /* it waits by itself for the one before */
    struct instruction *code;
    unsigned length, register_count;

    /* A kernel's parameters have their own space. Those of other functions are in the frame. */
    struct slot *parameters, result;
    unsigned parameter_count, parameter_size;
    uint64_t frame_size, frame_alignment;
    uint64_t local_size; /* the part of the frame that takes up stack on a GPU */
    uint64_t stack_size; /* with what it calls, recursion aside */
    unsigned visit;

    unsigned required_block[3], max_threads;
    uint64_t shared_size, *shared_offsets; /* static size, and an offset for each variable */
};

struct program {
    struct function **functions;
    unsigned function_count;
    uint64_t *variables;
    unsigned variable_count;
    struct chunk *chunks;
};

/* Also allocates and initialises the variables. Returns NULL after writing the error. */
struct program *program_parse(const char *text, char error[ERROR_SIZE]);
void program_free(struct program *program);
