# Arithmetic, on the evaluator's numbers. Beyond ISO, `+` joins text, so a term that is no expression is its own value
# until something needs a number of it. '$value'(X) is X itself: what a function outside the core has returned.

cdef enum:
    # Of two arguments. The first three have instructions of their own.
    PLUS = 1
    MINUS
    TIMES
    SLASH
    LEAST
    GREATEST
    RAISE
    CARET
    ANGLE
    COPY_SIGN
    LOG_TO_BASE
    # Of two integers.
    WHOLE_QUOTIENT
    DIV
    MOD
    REM
    SHIFT_LEFT
    SHIFT_RIGHT
    BITS_AND
    BITS_OR
    BITS_XOR
    COMMON_DIVISOR
    # Of one argument.
    NEGATIVE
    POSITIVE
    ABSOLUTE
    SIGN
    COMPLEMENT
    TOP_BIT
    SUCCESSOR
    FLOOR_OF
    CEILING_OF
    TRUNCATE
    ROUND
    WHOLE_PART
    FRACTION_PART
    FLOAT_OF
    FIRST_REAL_FUNCTION

cdef enum:
    MAX_FUNCTIONS = 80
    LONG_EXPRESSION = 1 << 16   # parts, after which it is checked for a cycle

ctypedef double (*RealFunction)(double) noexcept nogil

cdef WordMap function_numbers   # by `signature`
cdef WordMap comparison_orders  # by name
cdef RealFunction real_functions[MAX_FUNCTIONS]     # NULL for a constant
cdef double real_constants[MAX_FUNCTIONS]
cdef int function_count = FIRST_REAL_FUNCTION


cdef inline int function_for(Value term) noexcept nogil:
    """Returns the number of the arithmetic function that a callable term names, or 0 if there is none."""
    return map_get(&function_numbers, signature(symbol_of_term(term), arity_of(term)))

cdef Value evaluation_error(Machine* vm, const char* problem) noexcept nogil:
    return throw_error(vm, term1(vm, atom(vm, "evaluation_error"), atom(vm, problem)))

cdef Value need_number(Machine* vm, Value value) noexcept nogil:
    if is_pair(value) and argument(vm, value, 1) == NIL and is_real(argument(vm, value, 0)):
        return argument(vm, value, 0)
    if is_pair(value) and argument(vm, value, 1) == NIL and is_symbol(argument(vm, value, 0)):
        if symbol_of(argument(vm, value, 0)).length == 1:
            return fixnum(symbol_of(argument(vm, value, 0)).name[0])
    if has_kind(value, STRING) and length_of(value) == 1:
        return fixnum(chars_of(vm, value)[0])
    if is_callable(value):
        type_error(vm, "evaluable", indicator(vm, symbol_of_term(value), arity_of(value)))
    return value if is_real(value) else type_error(vm, "number", value)

cdef Value checked_float(Machine* vm, double result, Value left, Value right) noexcept nogil:
    """Returns the result as a float. An infinity or a NaN is an error, unless an operand was one."""
    if unlikely(not isfinite(result)):
        if isnan(result) and compare(vm, left, left) and compare(vm, right, right):
            evaluation_error(vm, "undefined")
        if not (is_float(left) and not isfinite(float_of(left)) or is_float(right) and not isfinite(float_of(right))):
            evaluation_error(vm, "float_overflow")
    return make_float(vm, result)

cdef Value joined_text(Machine* vm, Value left, Value right) noexcept nogil:
    if is_var(left) or is_var(right):
        instantiation_error(vm)
    vm.text.count = 0
    put_term(vm, left, False)
    put_term(vm, right, False)
    return text_as_string(vm)

cdef Value divide_numbers(Machine* vm, Value left, Value right) noexcept nogil:
    cdef Value result
    if compare(vm, right, 0) == SAME:
        evaluation_error(vm, "undefined" if is_float(left) and float_of(left) == 0 else "zero_divisor")
    if fits_double(left) and fits_double(right) and left % right:
        return make_float(vm, <double>integer_of(left) / <double>integer_of(right))
    result = arithmetic(vm, DIVIDE, left, right)
    if is_exact_integer(result) or has_kind(result, RATIO) and (has_kind(left, RATIO) or has_kind(right, RATIO)):
        return result
    return checked_float(vm, to_double(vm, result), left, right)

cdef Value power_of(Machine* vm, int function, Value base, Value exponent) noexcept nogil:
    if compare(vm, base, 0) == SAME and compare(vm, exponent, 0) == LESS:
        evaluation_error(vm, "zero_divisor")
    if not is_float(base) and is_exact_integer(exponent):
        if integer_sign(exponent) >= 0 or has_kind(base, RATIO) or base == ONE or base == -ONE:
            return exact_power(vm, base, exponent)
        if function == CARET:
            type_error(vm, "float", base)
    return checked_float(vm, pow(to_double(vm, base), to_double(vm, exponent)), base, exponent)

cdef Value apply_to_two(Machine* vm, int function, Value left, Value right) noexcept nogil:
    cdef Operation operation = <Operation>(ADD + function - PLUS)
    cdef double x, y
    if function <= TIMES and not is_float(left) and not is_float(right):
        return arithmetic(vm, operation, left, right)
    if function == SLASH:
        return divide_numbers(vm, left, right)
    if function == LEAST or function == GREATEST:
        return right if compare(vm, right, left) == (LESS if function == LEAST else MORE) else left
    if function == RAISE or function == CARET:
        return power_of(vm, function, left, right)
    x, y = to_double(vm, left), to_double(vm, right)
    if function == ANGLE and x == 0 and y == 0 or function == LOG_TO_BASE and (x <= 0 or y <= 0 or x == 1):
        evaluation_error(vm, "undefined")
    return checked_float(vm, float_arithmetic(operation, x, y) if function <= TIMES else atan2(x, y) if function == ANGLE
                         else copysign(x, y) if function == COPY_SIGN else log(y) / log(x), left, right)

cdef Value apply_to_integers(Machine* vm, int function, Value left, Value right) noexcept nogil:
    if function <= REM and right == 0:
        evaluation_error(vm, "zero_divisor")
    if function == SHIFT_LEFT or function == SHIFT_RIGHT:
        return left and integer_operation(vm, SHIFT, left, right if function == SHIFT_LEFT else negate(vm, right))
    return integer_operation(vm, TRUNCATED_QUOTIENT if function == WHOLE_QUOTIENT else FLOOR_QUOTIENT if function == DIV
                             else FLOOR_REMAINDER if function == MOD else TRUNCATED_REMAINDER if function == REM
                             else BITWISE_AND if function == BITS_AND else BITWISE_OR if function == BITS_OR
                             else BITWISE_XOR if function == BITS_XOR else GCD, left, right)

cdef Value nearest_integer(Machine* vm, int function, Value number) noexcept nogil:
    cdef Value half
    if is_float(number) and not isfinite(float_of(number)):
        evaluation_error(vm, "undefined")
    if function != ROUND or is_exact_integer(number):
        return to_exact(vm, round_number(vm, DOWNWARD if function == FLOOR_OF else UPWARD if function == CEILING_OF
                                         else TOWARD_ZERO, number))
    if is_float(number):
        return to_exact(vm, make_float(vm, round_half_away(float_of(number))))
    half = make2(vm, RATIO, fixnum(integer_sign(numerator_of(number))), fixnum(2))
    return round_number(vm, TOWARD_ZERO, arithmetic(vm, ADD, number, half))

cdef Value top_bit(Machine* vm, Value number) noexcept nogil:
    cdef int64_t bit = <int64_t>bits_in(number) + 1
    if integer_sign(number) <= 0:
        type_error(vm, "not_less_than_one", number)
    while integer_operation(vm, SHIFT, number, fixnum(-bit)) == 0:
        bit -= 1
    return fixnum(bit)

cdef Value apply_to_one(Machine* vm, int function, Value number) noexcept nogil:
    cdef int order
    cdef double x
    if function <= ABSOLUTE:
        return negate(vm, number) if function == NEGATIVE else number if function == POSITIVE else magnitude_of(vm, number)
    if function == SIGN:
        order = compare(vm, number, 0)
        if order == SAME or not order:
            return number
        return make_float(vm, copysign(1, float_of(number))) if is_float(number) else ONE if order == MORE else -ONE
    if function <= SUCCESSOR:
        need_integer(vm, number)
        return (top_bit(vm, number) if function == TOP_BIT
                else integer_operation(vm, ADD, number, ONE) if function == SUCCESSOR
                else integer_operation(vm, SUBTRACT, -ONE, number))
    if function <= ROUND:
        return nearest_integer(vm, function, number)
    x = to_double(vm, number)
    if x == 0 and function >= FIRST_REAL_FUNCTION and isinf(real_functions[function](x)):
        evaluation_error(vm, "undefined")
    return checked_float(vm, trunc(x) if function == WHOLE_PART else x - trunc(x) if function == FRACTION_PART
                         else x if function == FLOAT_OF else real_functions[function](x), number, number)

cdef Value apply_function(Machine* vm, int function, Value left, Value right) noexcept nogil:
    """Applies an arithmetic function to as many of the two values as it takes."""
    charge(vm, 2)
    if function == PLUS and (has_kind(left, STRING) or has_kind(right, STRING)):
        return joined_text(vm, left, right)
    if function >= FIRST_REAL_FUNCTION and real_functions[function] == NULL:
        return make_float(vm, real_constants[function])
    left = need_number(vm, left)
    if function >= NEGATIVE:
        return apply_to_one(vm, function, left)
    right = need_number(vm, right)
    if function < WHOLE_QUOTIENT:
        return apply_to_two(vm, function, left, right)
    need_integer(vm, left)
    return apply_to_integers(vm, function, left, need_integer(vm, right))


cdef inline void count_part(Machine* vm, Value expression, int64_t* parts) noexcept nogil:
    charge(vm, 2)
    parts[0] += 1
    if unlikely(parts[0] == LONG_EXPRESSION):
        need_acyclic(vm, expression)

cdef Value evaluate_parts(Machine* vm, Value term) noexcept nogil:
    """
    Returns the value of an expression. `vm.work` holds each unfinished term, and the value of its first argument or else
    UNBOUND.
    """
    cdef int64_t base = vm.work.count, parts = 0
    cdef Value whole = term
    cdef Value* top
    while True:
        while is_compound(term) and function_for(term):
            count_part(vm, whole, &parts)
            push(vm, &vm.work, term)
            push(vm, &vm.work, UNBOUND)
            term = argument(vm, term, 0)
        if is_symbol(term) and function_for(term):
            term = apply_function(vm, function_for(term), 0, 0)
        elif is_term(term, atoms.value, 1):
            term = argument(vm, term, 0)
        while vm.work.count > base:
            top = vm.work.data + vm.work.count - 2
            if top[1] == UNBOUND and arity_of(top[0]) == 2:
                top[1], term = term, argument(vm, top[0], 1)
                break
            vm.work.count -= 2
            term = apply_function(vm, function_for(top[0]), term if top[1] == UNBOUND else top[1], term)
        else:
            return term

cdef inline Value value_of(Machine* vm, Value term) noexcept nogil:
    return evaluate_parts(vm, term) if is_callable(term) else term

cdef Value calculate(Machine* vm, int function, Value left, Value right) noexcept nogil:
    """Evaluates two terms and applies the function to them. It is the engine's slow path."""
    vm.prover.builtin = NULL
    left = value_of(vm, left)
    return apply_function(vm, function, left, value_of(vm, right))

cdef int compare_values(Machine* vm, Value left, Value right) noexcept nogil:
    """Evaluates two terms and returns their order. A NaN is in an order of its own, which only =\\= accepts."""
    vm.prover.builtin = NULL
    left = need_number(vm, value_of(vm, left))
    return compare(vm, left, need_number(vm, value_of(vm, right))) or UNORDERED

cdef enum:
    UNORDERED = 8


cdef bint unify_value(Machine* vm, Value* args) noexcept nogil:
    cdef Value value = value_of(vm, args[0])
    if (is_callable(value) or is_var(value)) and not is_term(args[0], atoms.value, 1):
        value = need_number(vm, value)
    return unify(vm, args[1], value)

cdef bint is_arithmetic(Machine* vm, Value* args) noexcept nogil:
    """Succeeds if every name in the term is one of the core's arithmetic functions."""
    cdef int64_t index, base = vm.work.count, parts = 0
    cdef Value term
    push(vm, &vm.work, args[0])
    while vm.work.count > base:
        term = deref(vm, pop(&vm.work))
        count_part(vm, args[0], &parts)
        if is_callable(term) and not function_for(term):
            vm.work.count = base
            return False
        for index in range(arity_of(term)):
            push(vm, &vm.work, argument(vm, term, index))
    return True

cdef bint is_evaluable(Machine* _, Value* args) noexcept nogil:
    return is_symbol(args[0]) and args[1] in (0, ONE, 2 * ONE) and map_get(
        &function_numbers, signature(args[0], integer_of(args[1])))


cdef void name_function(Machine* vm, const char* name, int arity, int function) noexcept nogil:
    map_put(vm, &function_numbers, signature(lasting_atom(vm, name), arity), function)

cdef void name_functions(Machine* vm, int arity, int first, const char* words) noexcept nogil:
    """Names consecutive functions from `first` on. Each name in `words` has a blank after it."""
    cdef char name[32]
    cdef int length
    while words[0]:
        length = strchr(words, c' ') - words
        snprintf(name, sizeof(name), "%.*s", length, words)
        name_function(vm, name, arity, first)
        first, words = first + 1, words + length + 1

cdef void add_real(Machine* vm, const char* name, RealFunction function, double constant) noexcept nogil:
    global function_count
    real_functions[function_count], real_constants[function_count] = function, constant
    name_function(vm, name, function != NULL, function_count)
    function_count += 1

cdef void install_functions(Machine* vm) noexcept nogil:
    name_functions(vm, 2, PLUS, "+ - * / min max ** ^ atan2 copysign log // div mod rem << >> /\\ \\/ xor gcd ")
    name_functions(vm, 1, NEGATIVE, "- + abs sign \\ msb succ floor ceiling truncate round float_integer_part "
                                    "float_fractional_part float ")
    name_function(vm, "atan", 2, ANGLE)
    name_function(vm, "integer", 1, ROUND)
    name_function(vm, "trunc", 1, TRUNCATE)
    add_real(vm, "sqrt", sqrt, 0)
    add_real(vm, "exp", exp, 0)
    add_real(vm, "log", log, 0)
    add_real(vm, "log2", log2, 0)
    add_real(vm, "log10", log10, 0)
    add_real(vm, "sin", sin, 0)
    add_real(vm, "cos", cos, 0)
    add_real(vm, "tan", tan, 0)
    add_real(vm, "asin", asin, 0)
    add_real(vm, "acos", acos, 0)
    add_real(vm, "atan", atan, 0)
    add_real(vm, "sinh", sinh, 0)
    add_real(vm, "cosh", cosh, 0)
    add_real(vm, "tanh", tanh, 0)
    add_real(vm, "asinh", asinh, 0)
    add_real(vm, "acosh", acosh, 0)
    add_real(vm, "atanh", atanh, 0)
    add_real(vm, "erf", erf, 0)
    add_real(vm, "erfc", erfc, 0)
    add_real(vm, "lgamma", lgamma, 0)
    add_real(vm, "pi", NULL, acos(-1))
    add_real(vm, "e", NULL, exp(1))
    add_real(vm, "inf", NULL, INFINITY)
    add_real(vm, "infinite", NULL, INFINITY)
    add_real(vm, "nan", NULL, NAN)
    add_real(vm, "epsilon", NULL, ldexp(1, -52))
    map_put(vm, &comparison_orders, lasting_atom(vm, "<"), LESS)
    map_put(vm, &comparison_orders, lasting_atom(vm, ">"), MORE)
    map_put(vm, &comparison_orders, lasting_atom(vm, "=<"), LESS | SAME)
    map_put(vm, &comparison_orders, lasting_atom(vm, ">="), MORE | SAME)
    map_put(vm, &comparison_orders, lasting_atom(vm, "=:="), SAME)
    map_put(vm, &comparison_orders, lasting_atom(vm, "=\\="), LESS | MORE | UNORDERED)
    builtin(vm, "$value", 2, unify_value, 0)
    builtin(vm, "$arithmetic", 1, is_arithmetic, PURE_TEST)
    builtin(vm, "$evaluable", 2, is_evaluable, PURE_TEST)
