/* The names of instructions, and their modifiers. */
#include "ptx/parser.h"

static const struct {
    const char *name;
    uint8_t opcode, inputs;
} opcodes[] = {
    {"mov", MOV, 1},
    {"ld", LD, 0},
    {"st", ST, 1},
    {"add", ADD, 2},
    {"sub", SUB, 2},
    {"mul", MUL, 2},
    {"mad", MAD, 3},
    {"fma", FMA, 3},
    {"setp", SETP, 2},
    {"selp", SELP, 3},
    {"bra", BRA, 0},
    {"cvt", CVT, 1},
    {"and", AND, 2},
    {"or", OR, 2},
    {"xor", XOR, 2},
    {"not", NOT, 1},
    {"shl", SHL, 2},
    {"shr", SHR, 2},
    {"shf", SHF, 3},
    {"mul24", MUL24, 2},
    {"mad24", MAD24, 3},
    {"div", DIV, 2},
    {"rem", REM, 2},
    {"abs", ABS, 1},
    {"neg", NEG, 1},
    {"min", MIN, 2},
    {"max", MAX, 2},
    {"sad", SAD, 3},
    {"cnot", CNOT, 1},
    {"popc", POPC, 1},
    {"clz", CLZ, 1},
    {"bfind", BFIND, 1},
    {"brev", BREV, 1},
    {"bfe", BFE, 3},
    {"bfi", BFI, 4},
    {"bmsk", BMSK, 2},
    {"prmt", PRMT, 3},
    {"lop3", LOP3, 4},
    {"szext", SZEXT, 2},
    {"dp4a", DP4A, 3},
    {"dp2a", DP2A, 3},
    {"slct", SLCT, 3},
    {"copysign", COPYSIGN, 2},
    {"testp", TESTP, 1},
    {"rcp", RCP, 1},
    {"sqrt", SQRT, 1},
    {"rsqrt", RSQRT, 1},
    {"ex2", EX2, 1},
    {"lg2", LG2, 1},
    {"sin", SIN, 1},
    {"cos", COS, 1},
    {"tanh", TANH, 1},
    {"cvta", CVTA, 1},
    {"isspacep", ISSPACEP, 1},
    {"set", SET, 2},
    {"addc", ADDC, 2},
    {"subc", SUBC, 2},
    {"madc", MADC, 3},
    {"ldu", LD, 0},
    {"atom", ATOM, 1},
    {"red", RED, 1},
    {"tex", TEX, 3},
    {"fence", FENCE, 0},
    {"membar", FENCE, 0},
    {"activemask", ACTIVEMASK, 0},
    {"nanosleep", NANOSLEEP, 1},
    {"prefetch", NOP, 0},
    {"griddepcontrol", NOP, 0},
    {"brx", BRX, 1},
    {"call", CALL, 0},
    {"ret", RET, 0},
    {"exit", EXIT, 0},
    {"trap", TRAP, 0},
    {"bar", BAR, 1},
    {"barrier", BAR, 1},
    {"vote", VOTE, 2},
    {"shfl", SHFL, 4},
    {"match", MATCH, 2},
};

/* Each list is in the order of its enumeration. */
static const char *const modes[] = {
    "",      ".eq",     ".ne",       ".lt",     ".le",         ".gt",     ".ge",
    ".equ",  ".neu",    ".ltu",      ".leu",    ".gtu",        ".geu",    ".num",
    ".nan",  ".lo",     ".hi",       ".ls",     ".hs",         ".wide",   ".l",
    ".r",    ".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal",
    ".up",   ".down",   ".bfly",     ".idx",    ".all",        ".any",    ".ballot",
    ".popc", ".add",    ".min",      ".max",    ".inc",        ".dec",    ".exch",
    ".cas",  ".f4e",    ".b4e",      ".rc8",    ".ecl",        ".ecr",    ".rc16"};
static const char *const logics[] = {"", ".and", ".or", ".xor"};
static const char *const roundings[] = {".rn", ".rz", ".rm", ".rp", ".rni", ".rzi", ".rmi", ".rpi"};
static const char *const spaces[] = {"", ".global", ".const", ".shared", ".local", ".param"};
static const char *const flags[] = {".ftz", ".sat",      ".cc",  "",      ".clamp", ".to",
                                    "",     ".shiftamt", ".NaN", ".relu", ".approx"};

static const char *const orderings[] = {".volatile", ".relaxed", ".acquire", ".release",
                                        ".acq_rel",  ".sc",      ".mmio"};
static const char *const without_effect[] = {
    ".uni",  ".sync", ".aligned", ".cta", ".gpu", ".sys", ".gl",   ".nc",
    ".ca",   ".cg",   ".cs",      ".lu",  ".cv",  ".wb",  ".wt",   ".weak",
    ".full", ".wrap", ".noftz",   ".red", ".L1",  ".L2",  ".wait", ".launch_dependents",
    ".2d"};

static int find(struct token word, const char *const *list, int count)
{
    for (int i = 0; i < count; i++)
        if (word.text[1] == list[i][*list[i] != 0] && is(word, list[i]))
            return i;
    return -1;
}

#define FIND(list) ((i = find(word, list, BT_COUNT(list))) >= 0)

static bool apply_modifier(struct token word, struct instruction *inst)
{
    int i;
    if (read_type(word, inst->type.bits ? &inst->second_type : &inst->type))
        return true;
    if (FIND(spaces)) {
        inst->space = i;
    } else if (FIND(roundings)) {
        inst->rounding = i % 4;
        inst->flags |= i >= 4 ? TO_INTEGRAL : 0;
    } else if (FIND(modes)) {
        inst->mode = i;
    } else if (FIND(logics)) {
        inst->logic = i;
    } else if (FIND(flags)) {
        inst->flags |= 1 << i;
    } else if (FIND(orderings)) {
        inst->flags |= IS_ORDERED;
    } else if (is(word, ".v2") || is(word, ".v4")) {
        inst->vector = word.text[2] - '0';
    } else if (is(word, ".warp") && inst->opcode == BAR) {
        inst->opcode = WARP_SYNC;
    } else {
        return FIND(without_effect);
    }
    return true;
}

static bool has_its_types(const struct instruction *inst)
{
    switch (inst->opcode) {
    case CVT:
    case SET:
    case SLCT:
    case DP4A:
    case DP2A: return inst->second_type.bits;
    case ISSPACEP:
    case FENCE: return true;
    default: return inst->type.bits || inst->opcode >= NOP;
    }
}

static struct token word_at(const char *start, const char *end)
{
    const char *dot = memchr(start + 1, '.', end - start - 1);
    return (struct token){start, (int)((dot ? dot : end) - start)};
}

unsigned decode_mnemonic(struct parser *p, struct token mnemonic, struct instruction *inst)
{
    const char *end = mnemonic.text + mnemonic.length;
    struct token word = word_at(mnemonic.text, end);
    size_t i = 0;
    while (!is(word, opcodes[i].name))
        if (++i == BT_COUNT(opcodes))
            reject_token(p, "unknown instruction", mnemonic);
    inst->opcode = opcodes[i].opcode;
    while (word.text + word.length < end)
        if (!apply_modifier(word = word_at(word.text + word.length, end), inst))
            reject_token(p, "unknown modifier in", mnemonic);
    if (!has_its_types(inst))
        reject_token(p, "missing type in", mnemonic);
    return opcodes[i].inputs;
}
