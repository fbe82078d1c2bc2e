#include "compiler/lower/state.h"

#include <string.h>

static const char metadata_name[] = "bt.state";

struct bt_state {
    LLVMModuleRef module;
    LLVMContextRef context;
    bool is_reading;

    struct bt_list written; /* the operands of the record so far */

    const char *name;    /* of the record that is being read */
    LLVMValueRef record; /* NULL if the file has none */
    unsigned next;       /* of its operands */
    const char *damaged; /* the name of a record that makes no sense */
};

/* ---- Records ---- */

static void end_record(struct bt_state *s)
{
    if (s->written.count == 0)
        return;
    LLVMMetadataRef node =
        LLVMMDNodeInContext2(s->context, (LLVMMetadataRef *)s->written.items, s->written.count);
    LLVMAddNamedMetadataOperand(s->module, metadata_name, LLVMMetadataAsValue(s->context, node));
    s->written.count = 0;
}

/* NULL if it is no string. */
static const char *text_of(LLVMValueRef operand)
{
    unsigned size = 0;
    const char *text = operand ? LLVMGetMDString(operand, &size) : NULL;
    return text ? memcpy(BT_NEW(char, size + 1), text, size) : NULL;
}

static LLVMValueRef find_record(const struct bt_state *s, const char *name)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(s->module, metadata_name);
    LLVMValueRef *records = BT_NEW(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(s->module, metadata_name, records);
    for (unsigned i = 0; i < count; i++) {
        const char *own =
            LLVMGetMDNodeNumOperands(records[i]) ? text_of(LLVMGetOperand(records[i], 0)) : NULL;
        if (own && strcmp(own, name) == 0)
            return records[i];
    }
    return NULL;
}

void bt_state_record(struct bt_state *state, const char *name)
{
    if (state->is_reading) {
        state->name = name;
        state->record = find_record(state, name);
        state->next = 1;
    } else {
        end_record(state);
        bt_list_add(&state->written, LLVMMDStringInContext2(state->context, name, strlen(name)));
    }
}

static unsigned operands_left(const struct bt_state *s)
{
    return s->record ? LLVMGetMDNodeNumOperands(s->record) - s->next : 0;
}

/* Writes `operand`, which may be NULL; or returns the one that is read, or NULL. That must be of
 * the kind that `is_a` accepts. */
static LLVMValueRef transfer(struct bt_state *s, LLVMValueRef operand,
                             LLVMValueRef (*is_a)(LLVMValueRef))
{
    if (!s->is_reading) {
        bt_list_add(&s->written, operand ? LLVMValueAsMetadata(operand) : NULL);
        return NULL;
    }
    LLVMValueRef found = operands_left(s) ? LLVMGetOperand(s->record, s->next++) : NULL;
    if (found && !is_a(found))
        s->damaged = s->name;
    return found ? is_a(found) : NULL;
}

/* ---- Fields ---- */

void bt_state_number(struct bt_state *state, void *number, size_t size)
{
    uint64_t wide = 0;
    memcpy(&wide, number, size); /* the low bytes come first */
    LLVMValueRef found =
        transfer(state, LLVMConstInt(LLVMInt64TypeInContext(state->context), wide, false),
                 LLVMIsAConstantInt);
    if (found)
        memcpy(number, &(uint64_t){LLVMConstIntGetZExtValue(found)}, size);
}

void bt_state_value(struct bt_state *state, LLVMValueRef *global)
{
    LLVMValueRef found = transfer(state, *global, LLVMIsAGlobalValue);
    *global = found ? found : *global;
}

void bt_state_type(struct bt_state *state, LLVMTypeRef *type)
{
    LLVMValueRef found = transfer(state, *type ? LLVMGetPoison(*type) : NULL, LLVMIsAConstant);
    *type = found ? LLVMTypeOf(found) : *type;
}

static void transfer_text(struct bt_state *s, const char **text)
{
    LLVMMetadataRef own = *text ? LLVMMDStringInContext2(s->context, *text, strlen(*text)) : NULL;
    LLVMValueRef found =
        transfer(s, own ? LLVMMetadataAsValue(s->context, own) : NULL, LLVMIsAMDString);
    *text = found ? text_of(found) : *text;
}

static void transfer_node(struct bt_state *s, LLVMMetadataRef *node)
{
    LLVMValueRef found =
        transfer(s, *node ? LLVMMetadataAsValue(s->context, *node) : NULL, LLVMIsAMDNode);
    *node = found ? LLVMValueAsMetadata(found) : *node;
}

/* Of things that take an operand each, or more. */
static unsigned transfer_count(struct bt_state *s, unsigned count)
{
    BT_STATE_NUMBER(s, count);
    if (!s->is_reading || !s->record || count <= operands_left(s))
        return count;
    s->damaged = s->name;
    return 0;
}

void bt_state_list(struct bt_state *state, struct bt_list *list, size_t item_size)
{
    for (unsigned count = transfer_count(state, list->count); list->count < count;)
        bt_list_add(list, bt_arena_allocate(item_size));
}

void bt_state_subset(struct bt_state *state, struct bt_list *list, const struct bt_list *all)
{
    for (unsigned i = 0, count = transfer_count(state, list->count); i < count; i++) {
        unsigned index = 0;
        while (!state->is_reading && all->items[index] != list->items[i])
            index++;
        BT_STATE_NUMBER(state, index);
        if (index >= all->count)
            state->damaged = state->name;
        else if (state->is_reading)
            bt_list_add(list, all->items[index]);
    }
}

/* ---- The kernel ---- */

static void transfer_variant(struct bt_state *s, struct bt_kernel *k)
{
    bt_state_record(s, "variant_args");
    unsigned count = transfer_count(s, k->variant->arg_count);
    struct bt_variant *variant = bt_arena_allocate(sizeof *variant + count * sizeof(uint32_t));
    *variant = *k->variant;
    variant->arg_count = count;
    for (unsigned i = 0; i < count; i++) {
        variant->args[i] = s->is_reading ? 0 : k->variant->args[i];
        BT_STATE_NUMBER(s, variant->args[i]);
    }
    bt_state_record(s, "variant");
    BT_STATE_NUMBER(s, variant->flags);
    for (unsigned d = 0; d < 3; d++)
        BT_STATE_NUMBER(s, variant->local_size[d]);
    k->variant = variant;
}

static void transfer_placed(struct bt_state *s, const char *name, struct bt_list *placed)
{
    bt_state_record(s, name);
    bt_state_list(s, placed, sizeof(struct bt_placed));
    BT_FOR_EACH (struct bt_placed *, entry, *placed) {
        bt_state_value(s, &entry->variable);
        BT_STATE_NUMBER(s, entry->offset);
        BT_STATE_NUMBER(s, entry->size);
    }
}

/* Requires: the local variables. */
static void transfer_arguments(struct bt_state *s, struct bt_kernel *k)
{
    bt_state_record(s, "args");
    k->arg_count = transfer_count(s, k->arg_count);
    if (s->is_reading) {
        k->copied_types = BT_NEW(LLVMTypeRef, k->arg_count);
        k->opaque_kinds = BT_NEW(enum bt_arg_kind, k->arg_count);
        k->arg_offsets = BT_NEW(uint64_t, k->arg_count);
        k->is_unaliased = BT_NEW(bool, k->arg_count);
        k->names = BT_NEW(const char *, k->arg_count + k->locals.count);
    }
    for (unsigned i = 0; i < k->arg_count; i++) {
        BT_STATE_NUMBER(s, k->arg_offsets[i]);
        BT_STATE_NUMBER(s, k->is_unaliased[i]);
        bt_state_type(s, &k->copied_types[i]);
    }
    bt_state_record(s, "opaque_kinds");
    for (unsigned i = 0; i < k->arg_count; i++)
        BT_STATE_NUMBER(s, k->opaque_kinds[i]);
    bt_state_record(s, "names");
    for (unsigned i = 0; i < k->arg_count + k->locals.count; i++)
        transfer_text(s, &k->names[i]);
}

static void transfer_debug_scopes(struct bt_state *s, struct bt_kernel *k)
{
    bt_state_record(s, "debug_scopes");
    transfer_node(s, &k->debug_scope);
    BT_FOR_FUNCTIONS (function, k->module) {
        if (!bt_is_subroutine(function))
            continue;
        LLVMMetadataRef scope = bt_map_get(&k->debug_scopes, function);
        transfer_node(s, &scope);
        bt_map_set(&k->debug_scopes, function, scope);
    }
}

static void transfer_kernel(struct bt_state *s, struct bt_kernel *k)
{
    bt_state_record(s, "name");
    transfer_text(s, &k->name);
    bt_state_record(s, "source");
    bt_state_value(s, &k->source);
    bt_state_record(s, "item");
    bt_state_value(s, &k->item);
    transfer_variant(s, k);
    transfer_placed(s, "locals", &k->locals);
    transfer_placed(s, "program_variables", &k->program_variables);
    transfer_arguments(s, k);
    transfer_debug_scopes(s, k);

    bt_state_record(s, "local_size");
    for (unsigned d = 0; d < 3; d++)
        BT_STATE_NUMBER(s, k->local_size[d]);
    BT_STATE_FIELD(s, k, local_bytes);
    BT_STATE_FIELD(s, k, has_full_groups);
    BT_STATE_FIELD(s, k, required_sub_group_size);
    BT_STATE_FIELD(s, k, relaxes_math);
    BT_STATE_FIELD(s, k, flushes_denormals);
    BT_STATE_FIELD(s, k, is_unoptimised);
    BT_STATE_FIELD(s, k, has_barriers);
    BT_STATE_FIELD(s, k, has_sub_groups);
    BT_STATE_FIELD(s, k, tests_address_spaces);
    BT_STATE_FIELD(s, k, recurses);
    BT_STATE_FIELD(s, k, has_small_buffers);
    BT_STATE_FIELD(s, k, local_granule);
}

void bt_print_with_state(struct bt_kernel *k, bt_transfer_fn *transfer_own, struct bt_buffer *text)
{
    struct bt_state s = {.module = k->module, .context = LLVMGetModuleContext(k->module)};
    transfer_kernel(&s, k);
    transfer_own(&s, k);
    end_record(&s);

    bt_print_module(k->module, text);
    bt_erase_named_metadata(k->module, metadata_name);
}

bool bt_read_state(struct bt_kernel *k, bt_transfer_fn *transfer_own)
{
    struct bt_state s = {
        .module = k->module, .context = LLVMGetModuleContext(k->module), .is_reading = true};
    transfer_kernel(&s, k);
    transfer_own(&s, k);
    bt_erase_named_metadata(k->module, metadata_name);
    if (s.damaged)
        bt_buffer_printf(k->log, "error: the record \"%s\" of !%s is damaged\n", s.damaged,
                         metadata_name);
    return !s.damaged;
}
