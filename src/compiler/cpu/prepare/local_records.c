/* Turns a local array of structs into an array for each field, so that lanes which take
 * neighbouring records find a field in one vector.
 *
 *   before:  atoms[j].y      at 12 * j + 4, of 32 records
 *   after:   atoms.y[j]      at 4 * j + 128
 *
 * That needs every use of the array to be an access to one word, in a field that is known.
 */
#include "compiler/cpu/prepare/passes.h"

enum { WORD = 4, MAX_RECORD = 256 };

struct word {
    LLVMValueRef access;
    int64_t constant;
};

static uint64_t greatest_common_divisor(uint64_t a, uint64_t c)
{
    return c ? greatest_common_divisor(c, a % c) : a;
}

/* Adds the accesses through `pointer` to `words`, and the steps of their indices to `*record`. */
static bool find_words(LLVMValueRef pointer, int64_t constant, uint64_t *record,
                       struct bt_list *words)
{
    BT_FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) && LLVMIsInBounds(user)) {
            int64_t further = constant;
            for (unsigned i = 1; i < bt_operand_count(user); i++) {
                bool is_field;
                int64_t scale = bt_gep_scale(user, i, &is_field);
                LLVMValueRef index = LLVMGetOperand(user, i);
                if (is_field || LLVMIsAConstantInt(index))
                    further += is_field ? scale : scale * LLVMConstIntGetSExtValue(index);
                else
                    *record = greatest_common_divisor(*record, scale);
            }
            if (!find_words(user, further, record, words))
                return false;
            continue;
        }
        if (!bt_is_plain_access(user) || bt_address_of(user) != pointer || constant % WORD != 0 ||
            LLVMStoreSizeOfType(bt_layout_of(user), bt_accessed_type(user)) != WORD)
            return false;
        struct word *word = BT_NEW(struct word, 1);
        *word = (struct word){user, constant};
        bt_list_add(words, word);
    }
    return true;
}

/* Of the record that `pointer` lies in, not counting what constants add. */
static LLVMValueRef varying_index(LLVMBuilderRef b, LLVMValueRef pointer, uint64_t record)
{
    if (!LLVMIsAGetElementPtrInst(pointer))
        return NULL;
    LLVMValueRef sum = varying_index(b, LLVMGetOperand(pointer, 0), record);
    for (unsigned i = 1; i < bt_operand_count(pointer); i++) {
        LLVMValueRef index = LLVMGetOperand(pointer, i);
        if (LLVMIsAConstantInt(index))
            continue;
        uint64_t records = bt_gep_scale(pointer, i, &(bool){false}) / record;
        index = LLVMBuildIntCast2(b, index, bt_int_type(b, 64), true, "");
        index = records == 1 ? index : LLVMBuildMul(b, index, bt_i64(b, records), "");
        sum = sum ? LLVMBuildAdd(b, sum, index, "") : index;
    }
    return sum;
}

static void split_fields(struct bt_kernel *k, LLVMValueRef array, uint64_t size)
{
    LLVMBuilderRef b = k->b;
    struct bt_list words = {0};
    uint64_t record = 0;
    if (!find_words(array, 0, &record, &words) || record <= WORD || record > MAX_RECORD ||
        record % WORD != 0 || size % record != 0)
        return;
    BT_FOR_EACH (struct word *, word, words) {
        int64_t field = (word->constant % (int64_t)record + (int64_t)record) % (int64_t)record;
        int64_t first = (word->constant - field) / (int64_t)record;
        LLVMPositionBuilderBefore(b, word->access);
        LLVMValueRef index = varying_index(b, bt_address_of(word->access), record);
        LLVMValueRef address =
            bt_offset(b, array, bt_i64(b, field * (size / record) + first * WORD));
        if (index)
            address = LLVMBuildInBoundsGEP2(b, bt_int_type(b, 8 * WORD), address, &index, 1, "");
        if (index && first != 0)
            LLVMSetIsInBounds(address, false);
        LLVMSetOperand(word->access, LLVMIsAStoreInst(word->access) != NULL, address);
        LLVMSetAlignment(word->access, WORD);
    }
    bt_run_function_passes(k->machine, k->item, "early-cse,adce");
}

void bt_split_local_records(struct bt_kernel *k)
{
    if (bt_is_checked(k))
        return;
    BT_FOR_EACH (struct bt_placed *, local, k->locals)
        split_fields(k, bt_param(k, BT_PARAM_ARGS + k->arg_count + local_index), local->size);
}
