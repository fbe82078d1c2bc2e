/* The vector forms of the functions that vector code calls.
 *
 * A form is made for the shapes of a call's arguments. It takes the scalar function's parameters,
 * which hold the bases; then the guards and parts of those that have any; then the mask. It returns
 * the parts of its result.
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

struct bt_callee {
    LLVMValueRef scalar, wide;
    struct bt_shape *parameters;
    bool takes_mask;
};

/* Calls add declarations to it, for bt_vectorise_callee() to define. */
struct bt_callees {
    struct bt_list all;
    struct bt_map of_function; /* to a list */
    unsigned fixed_parameters; /* with which every subroutine starts, and whose shapes stay */
};

/* Fills `parts` with the result. */
void bt_call_vector_form(struct bt_widener *w, LLVMValueRef call, LLVMValueRef *parts);

/* Binds the parameters of `function`, a copy of the form's scalar one, and sets the mask. */
void bt_receive_arguments(struct bt_widener *w, const struct bt_callee *form,
                          LLVMValueRef function);
