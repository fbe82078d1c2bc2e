#include "compiler/cpu/analysis/address.h"

#include "compiler/cpu/analysis/strides.h"

enum { MAX_DEPTH = 6 };

/* Constants that lie further apart may still name one place, once a 32-bit index has wrapped. */
static const uint64_t max_distance = 1 << 29;

/* Whether the extension of the result is the same operation on the operands' extensions. */
static bool distributes(LLVMValueRef inst, enum bt_extension extension)
{
    if (bt_opcode(inst) == LLVMOr)
        return LLVMGetIsDisjoint(inst);
    return extension == BT_WRAPPING ||
           (extension == BT_SIGNED ? LLVMGetNSW(inst) : LLVMGetNUW(inst));
}

static uint64_t constant_value(LLVMValueRef constant, enum bt_extension extension)
{
    return extension == BT_UNSIGNED ? LLVMConstIntGetZExtValue(constant)
                                    : (uint64_t)LLVMConstIntGetSExtValue(constant);
}

static void add_term(struct bt_address *sum, LLVMValueRef value, enum bt_extension extension,
                     uint64_t factor, unsigned depth)
{
    LLVMOpcode opcode = depth < MAX_DEPTH ? bt_opcode(value) : 0;
    bool is_wide = LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 64;
    if (LLVMIsAConstantInt(value)) {
        sum->constant = (int64_t)(sum->constant + factor * constant_value(value, extension));
    } else if (is_wide && (opcode == LLVMSExt || opcode == LLVMZExt)) {
        bool is_signed = opcode == LLVMSExt || LLVMGetNNeg(value);
        add_term(sum, LLVMGetOperand(value, 0), is_signed ? BT_SIGNED : BT_UNSIGNED, factor, depth);
    } else if ((opcode == LLVMAdd || opcode == LLVMOr) && distributes(value, extension)) {
        add_term(sum, LLVMGetOperand(value, 0), extension, factor, depth + 1);
        add_term(sum, LLVMGetOperand(value, 1), extension, factor, depth + 1);
    } else if ((opcode == LLVMMul || opcode == LLVMShl) && distributes(value, extension) &&
               LLVMIsAConstantInt(LLVMGetOperand(value, 1))) {
        uint64_t by = constant_value(LLVMGetOperand(value, 1), extension);
        add_term(sum, LLVMGetOperand(value, 0), extension,
                 opcode == LLVMMul ? factor * by : factor << (by & 63), depth + 1);
    } else if (sum->term_count++ < BT_MAX_TERMS) {
        sum->terms[sum->term_count - 1] = (struct bt_term){value, extension, (int64_t)factor};
    }
}

struct bt_address bt_decompose_address(const struct bt_shapes *shapes, LLVMValueRef pointer)
{
    struct bt_address sum = {.root = pointer};
    for (; LLVMIsAGetElementPtrInst(sum.root); sum.root = LLVMGetOperand(sum.root, 0)) {
        for (unsigned i = 1; i < bt_operand_count(sum.root); i++) {
            bool is_field;
            int64_t scale = bt_gep_scale(sum.root, i, &is_field);
            LLVMValueRef index = bt_gep_operand(shapes, sum.root, i);
            bool may_wrap = index != LLVMGetOperand(sum.root, i) ||
                            LLVMGetIntTypeWidth(LLVMTypeOf(index)) == 64;
            if (is_field)
                sum.constant += scale;
            else
                add_term(&sum, index, may_wrap ? BT_WRAPPING : BT_SIGNED, scale, 0);
        }
    }
    return sum;
}

bool bt_differ_by_constant(const struct bt_address *a, const struct bt_address *c)
{
    if (a->root != c->root || a->term_count != c->term_count || a->term_count > BT_MAX_TERMS ||
        (uint64_t)a->constant - (uint64_t)c->constant + max_distance > 2 * max_distance)
        return false;
    bool matched[BT_MAX_TERMS] = {false};
    for (const struct bt_term *term = a->terms; term < a->terms + a->term_count; term++) {
        unsigned i = 0;
        while (i < c->term_count &&
               (matched[i] || c->terms[i].value != term->value ||
                c->terms[i].factor != term->factor || c->terms[i].extension != term->extension))
            i++;
        if (i == c->term_count)
            return false;
        matched[i] = true;
    }
    return true;
}

static bool lists(LLVMValueRef list, LLVMValueRef scope)
{
    for (int i = 0; i < LLVMGetNumOperands(list); i++)
        if (LLVMGetOperand(list, i) == scope)
            return true;
    return false;
}

static bool excludes(LLVMValueRef a, LLVMValueRef c)
{
    LLVMValueRef excluded = bt_metadata(a, "noalias"), scopes = bt_metadata(c, "alias.scope");
    if (!excluded || !scopes)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(scopes); i++)
        if (!lists(excluded, LLVMGetOperand(scopes, i)))
            return false;
    return true;
}

bool bt_cannot_alias(LLVMValueRef a, LLVMValueRef c)
{
    return excludes(a, c) || excludes(c, a);
}
