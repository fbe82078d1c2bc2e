baton_add_test(builtins)

find_program(BATON_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME builtins_polynomials
    COMMAND ${BATON_PYTHON} -B ${PROJECT_SOURCE_DIR}/src/compiler/builtins/tools/minimax.py)
