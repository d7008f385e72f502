# Terms to text, appended to `vm.text`. What is still to be written waits on `vm.work`.
#
# A space goes between two tokens only where they would otherwise read back as something else.

cdef enum:
    # Options. output.pl knows these numbers too.
    QUOTED = 1
    IGNORES_OPERATORS = 2
    NUMBERS_VARIABLES = 4
    SPACES_ARGUMENTS = 8
    NAMES_VARIABLES = 16        # '$variable'(Name) is written as Name
    IN_PROOF = 32               # a cycle throws, where in Scheme's printer it passes a limit

cdef enum Chore:
    A_TERM
    AN_OPERAND                  # where an atom that is an operator needs parentheses
    REST_OF_LIST
    INFIX_NAME
    POSTFIX_NAME
    A_COMMA
    A_BRACKET

cdef struct Planned:
    int32_t chore
    int32_t most                # the priority that needs no parentheses
    Value term
    int64_t depth
    Value landmark              # a term that encloses this one: to meet it again is to have found a cycle

cdef enum:
    PLANNED_WORDS = 4

cdef struct TermWriter:
    Machine* vm
    Operators operators
    int options
    int64_t max_depth
    int64_t start               # in `vm.text`
    Value prefix                # the last token if it is a prefix operator, or FALSE
    Planned current


cdef bint begin_token(TermWriter* writer, Char first) noexcept nogil:
    """Writes a space if a token that starts with `first` would join the last one, and says whether it did."""
    cdef Machine* vm = writer.vm
    cdef Char last = vm.text.data[vm.text.count - 1] if vm.text.count > writer.start else 32
    cdef CharClass before = char_class(last), after = char_class(first)
    cdef bint joins = (before <= MARK_CHAR and after <= MARK_CHAR or before == after == SYMBOL_CHAR
                       or first == c"'" and (last == first or before == DIGIT_CHAR)
                       or writer.prefix != FALSE and first in b"({"
                       or writer.prefix == lexicon.minus and after == DIGIT_CHAR)
    writer.prefix = FALSE
    if joins:
        put_char(vm, c' ')
    return joins

cdef inline void put_token(TermWriter* writer, const char* token) noexcept nogil:
    begin_token(writer, token[0])
    put_ascii(writer.vm, token)

cdef bint put_letters(TermWriter* writer, Letters text) noexcept nogil:
    cdef bint spaced = text.count and begin_token(writer, text.codes[0])
    put_chars(writer.vm, text.codes, text.count)
    return spaced

cdef bint put_quotation(TermWriter* writer, Letters text, Char quote) noexcept nogil:
    cdef Machine* vm = writer.vm
    cdef bint spaced = begin_token(writer, quote)
    cdef int64_t index
    cdef Char code
    charge(vm, text.count >> 1)
    put_char(vm, quote)
    for index in range(text.count):
        code = text.codes[index]
        if code == quote or code == c'\\' or 7 <= code <= 13:
            put_char(vm, c'\\')
            put_char(vm, PROLOG_ESCAPES[code - 7] if code <= 13 else code)
        elif 32 <= code < 127 or Py_UNICODE_ISPRINTABLE(code):
            put_char(vm, code)
        else:
            put_ascii(vm, "\\x")
            put_integer(vm, code, 16)
            put_char(vm, c'\\')
    put_char(vm, quote)
    return spaced

cdef bint needs_quotes(Letters name) noexcept nogil:
    cdef CharClass category, first = char_class(name.codes[0]) if name.count else DIGIT_CHAR
    cdef int64_t index
    if first == OTHER_CHAR:
        return not (name.count == 1 and name.codes[0] in b"!;" or spells(name.codes, name.count, "[]")
                    or spells(name.codes, name.count, "{}"))
    if first != SMALL_LETTER and first != SYMBOL_CHAR:
        return True
    for index in range(name.count):
        category = char_class(name.codes[index])
        if category > MARK_CHAR if first == SMALL_LETTER else category != SYMBOL_CHAR:
            return True
    # These would start a comment or end the clause.
    return (name.count > 1 and spells(name.codes, 2, "/*") or name.count > 2 and spells(name.codes, 3, "./*")
            or spells(name.codes, name.count, "."))

cdef bint put_atom_name(TermWriter* writer, Value name) noexcept nogil:
    cdef Letters text = letters_of(writer.vm, name)
    charge(writer.vm, text.count >> 2)
    return put_quotation(writer, text, c"'") if writer.options & QUOTED and needs_quotes(text) else put_letters(writer, text)


cdef Value prolog_float_text(Machine* vm, Value* number, int _) except -1:
    mantissa, marker, exponent = repr(float_of(number[0])).partition("e")
    # Python starts to use an exponent one place later than other Prologs do.
    if mantissa.endswith(".0") and fabs(float_of(number[0])) >= 1e15:
        digits, point = mantissa.replace(".", "").rstrip("0"), 1 + mantissa.startswith("-")
        mantissa, marker, exponent = f"{digits[:point]}.{digits[point:] or 0}", "e", "15"
    put_ascii(vm, (f"{mantissa}{'' if '.' in mantissa else '.0'}e{int(exponent):+}" if marker else mantissa).encode())
    return UNSPECIFIED

cdef void put_real(Machine* vm, Value number) noexcept nogil:
    if has_kind(number, RATIO):
        put_number(vm, numerator_of(number), 10)
        put_char(vm, c'r')
        put_number(vm, denominator_of(number), 10)
    elif not is_float(number):
        put_number(vm, number, 10)
    elif isfinite(float_of(number)):
        charge(vm, 100)
        in_python(vm, prolog_float_text, &number, 0)
    else:
        put_ascii(vm, "1.0Inf" if float_of(number) > 0 else "-1.0Inf" if float_of(number) < 0 else "1.5NaN")

cdef Value similar_value_text(Machine* vm, Value* value, int _) except -1:
    try:
        return string_from_python(vm, str(<object>host_of(value[0])))
    except Exception as error:
        return host_failure(vm, error, "writing a Python object")

cdef void put_atomic(TermWriter* writer, Value term) noexcept nogil:
    cdef Machine* vm = writer.vm
    if is_var(term):
        put_token(writer, "_G")
        put_integer(vm, identity_of(vm, term), 10)
    elif is_real(term):
        begin_token(writer, c'-' if (signbit(float_of(term)) and not isnan(float_of(term)) if is_float(term)
                                     else integer_sign(numerator_of(term)) < 0) else c'0')
        put_real(vm, term)
    elif has_kind(term, STRING) and writer.options & QUOTED:
        put_quotation(writer, letters_of(vm, term), c'"')
    elif has_kind(term, STRING):
        put_letters(writer, letters_of(vm, term))
    elif is_similar_value(term) and vm.escape != NULL:
        put_atomic(writer, ask_host(vm, similar_value_text, &term, 0))
    elif is_host(term):
        put_token(writer, "<python-object>")
    else:
        # It may hold terms in its turn.
        descend(vm)
        begin_token(writer, c'#')
        if vm.deferred == RUNNING:
            put_value(vm, term, WRITE if writer.options & QUOTED else DISPLAY)
        vm.depth -= 1

cdef bint put_variable_name(TermWriter* writer, Value term) noexcept nogil:
    """Writes the name of the variable that the compound term stands for, if it does, and says whether it does."""
    cdef Value name = argument(writer.vm, term, 0)
    if is_symbol(name) and (is_named_variable(term) or writer.options & NAMES_VARIABLES and is_term(term, lexicon.named, 1)):
        put_letters(writer, letters_of(writer.vm, name))
    elif is_fixnum(name) and name >= 0 and writer.options & NUMBERS_VARIABLES and is_term(term, lexicon.numbered, 1):
        begin_token(writer, c'A')
        put_char(writer.vm, c'A' + integer_of(name) % 26)
        if integer_of(name) >= 26:
            put_integer(writer.vm, integer_of(name) // 26, 10)
    else:
        return False
    return True


cdef inline void put_off(TermWriter* writer, Chore chore, Value term, int most) noexcept nogil:
    """Leaves a part of the current term on `vm.work`, to be written later."""
    cdef Machine* vm = writer.vm
    if vm.work.count + PLANNED_WORDS > vm.work.capacity:
        grow_buffer(vm, &vm.work)
    (<Planned*>(vm.work.data + vm.work.count))[0] = Planned(chore, most, term, writer.current.depth + 1,
                                                            writer.current.landmark)
    vm.work.count += PLANNED_WORDS

cdef void enclose(TermWriter* writer, const char* brackets) noexcept nogil:
    begin_token(writer, brackets[0])
    put_char(writer.vm, brackets[0])
    put_off(writer, A_BRACKET, brackets[1], 0)

cdef inline void watch_for_cycle(TermWriter* writer, Value compound) noexcept nogil:
    if compound == writer.current.landmark and writer.max_depth == UNLIMITED:
        if writer.options & IN_PROOF:
            representation_error(writer.vm, "acyclic_term")
        pass_limit(writer.vm, "a cyclic term cannot be written")
    if writer.current.depth & (writer.current.depth - 1) == 0:
        writer.current.landmark = compound

cdef int principal_operator(TermWriter* writer, Value term, Fixity fixity) noexcept nogil:
    if writer.options & IGNORES_OPERATORS or is_pair(term) or arity_of(term) != 1 + (fixity == INFIX):
        return 0
    return operator_as(meanings_of(&writer.operators, symbol_of_term(term)), fixity)

cdef void put_off_left_operand(TermWriter* writer, Value operand, int meaning) noexcept nogil:
    # One of the same priority that is open to the right would swallow the operator.
    cdef int inner = principal_operator(writer, operand, INFIX) or principal_operator(writer, operand, PREFIX)
    cdef int most = min(left_priority(meaning), priority_of(meaning) - (inner & RIGHT_ASSOCIATIVE != 0))
    put_off(writer, AN_OPERAND, operand, most)

cdef bint put_operation(TermWriter* writer, Value term) noexcept nogil:
    """Starts to write the term in operator form if its functor is an operator, and says whether it is."""
    cdef int infix = principal_operator(writer, term, INFIX), prefix = principal_operator(writer, term, PREFIX)
    cdef int meaning = infix or prefix or principal_operator(writer, term, POSTFIX)
    cdef Value name = symbol_of_term(term)
    if not meaning:
        return False
    if priority_of(meaning) > writer.current.most:
        enclose(writer, "()")
    if infix or prefix:
        put_off(writer, AN_OPERAND, argument(writer.vm, term, 1 if infix else 0), right_priority(meaning))
    if prefix:
        put_atom_name(writer, name)
        writer.prefix = name
    else:
        put_off(writer, INFIX_NAME if infix else POSTFIX_NAME, name, 0)
        put_off_left_operand(writer, argument(writer.vm, term, 0), meaning)
    return True

cdef inline bint is_written_as_dict(Machine* vm, Value term) noexcept nogil:
    cdef int64_t count
    return skip_list(vm, argument(vm, term, 1), &count) == NIL

cdef void put_dict_term(TermWriter* writer, Value tag, Value entries) noexcept nogil:
    put_off(writer, A_BRACKET, c'}', 0)
    if entries != NIL:
        put_off(writer, REST_OF_LIST, argument(writer.vm, entries, 1), 0)
        put_off(writer, A_TERM, argument(writer.vm, entries, 0), ARGUMENT_PRIORITY)
    put_off(writer, A_BRACKET, c'{', 0)
    put_off(writer, A_TERM, tag, 0)

cdef void put_compound(TermWriter* writer, Value term) noexcept nogil:
    cdef int64_t index
    watch_for_cycle(writer, term)
    if is_pair(term):
        enclose(writer, "[]")
        put_off(writer, REST_OF_LIST, argument(writer.vm, term, 1), 0)
        put_off(writer, A_TERM, argument(writer.vm, term, 0), ARGUMENT_PRIORITY)
    elif is_term(term, lexicon.braces, 1) and not writer.options & IGNORES_OPERATORS:
        enclose(writer, "{}")
        put_off(writer, A_TERM, argument(writer.vm, term, 0), TERM_PRIORITY)
    elif is_term(term, lexicon.dict, 2) and is_written_as_dict(writer.vm, term):
        put_dict_term(writer, argument(writer.vm, term, 0), argument(writer.vm, term, 1))
    elif not put_variable_name(writer, term) and not put_operation(writer, term):
        put_atom_name(writer, symbol_of_term(term))
        enclose(writer, "()")
        for index in range(arity_of(term) - 1, -1, -1):
            put_off(writer, A_TERM, argument(writer.vm, term, index), ARGUMENT_PRIORITY)
            if index:
                put_off(writer, A_COMMA, 0, 0)

cdef inline void put_comma(TermWriter* writer) noexcept nogil:
    put_ascii(writer.vm, ", " if writer.options & SPACES_ARGUMENTS else ",")

cdef void put_rest_of_list(TermWriter* writer, Value rest) noexcept nogil:
    if is_pair(rest) and writer.current.depth < writer.max_depth:
        watch_for_cycle(writer, rest)
        put_comma(writer)
        put_off(writer, REST_OF_LIST, argument(writer.vm, rest, 1), 0)
        put_off(writer, A_TERM, argument(writer.vm, rest, 0), ARGUMENT_PRIORITY)
    elif is_pair(rest):
        put_ascii(writer.vm, "|...")
    elif rest != NIL:
        put_char(writer.vm, c'|')
        put_off(writer, A_TERM, rest, ARGUMENT_PRIORITY)

cdef void do_chore(TermWriter* writer, int chore, Value term) noexcept nogil:
    cdef Machine* vm = writer.vm
    if chore == A_BRACKET:
        put_char(vm, term)
    elif chore == A_COMMA or chore == INFIX_NAME and term == atoms.comma:
        put_comma(writer)
    elif chore == INFIX_NAME and term == lexicon.bar:
        put_char(vm, c'|')
    elif chore == INFIX_NAME or chore == POSTFIX_NAME:
        if put_atom_name(writer, term) and chore == INFIX_NAME:
            put_char(vm, c' ')
    elif chore == REST_OF_LIST:
        put_rest_of_list(writer, term)
    elif writer.current.depth > writer.max_depth:
        put_token(writer, "...")
    elif is_compound(term) and not is_date(term):
        put_compound(writer, term)
    elif is_atom(term):
        if chore == AN_OPERAND and meanings_of(&writer.operators, term):
            enclose(writer, "()")
        put_atom_name(writer, term)
    else:
        put_atomic(writer, term)

cdef void put_term_with(Machine* vm, Value term, int options, int priority, int64_t max_depth) noexcept nogil:
    cdef TermWriter writer = TermWriter(vm, Operators(vm, 0), options, max_depth, vm.text.count, FALSE,
                                        Planned(0, 0, 0, 0, 0))
    cdef int64_t base = vm.work.count
    put_off(&writer, AN_OPERAND if priority < ARGUMENT_PRIORITY else A_TERM, term, priority)
    while vm.work.count > base and vm.deferred == RUNNING:
        charge(vm, 5)
        vm.work.count -= PLANNED_WORDS
        writer.current = (<Planned*>(vm.work.data + vm.work.count))[0]
        term = writer.current.term
        do_chore(&writer, writer.current.chore, deref(vm, term) if writer.current.chore <= REST_OF_LIST else term)
    vm.work.count = base

cdef void put_term(Machine* vm, Value term, bint quoted) noexcept nogil:
    """Appends the term to `vm.text`, as write/1 or writeq/1 would write it."""
    put_term_with(vm, term, NUMBERS_VARIABLES | (QUOTED if quoted else 0), TERM_PRIORITY, UNLIMITED)


cdef bint term_text(Machine* vm, Value* args) noexcept nogil:
    """'$term_text'(Term, Quoted, String) gives what write/1 or writeq/1 would write."""
    vm.text.count = 0
    put_term_with(vm, args[0], IN_PROOF | NUMBERS_VARIABLES | QUOTED * (args[1] == atoms.true), TERM_PRIORITY, UNLIMITED)
    return unify(vm, args[2], text_as_string(vm))

cdef bint styled_term_text(Machine* vm, Value* args) noexcept nogil:
    """'$term_text'(Term, Options, Priority, MaxDepth, String) writes with options. A depth of 0 is no limit."""
    cdef int options = need_offset(vm, args[1], 2 * NAMES_VARIABLES), priority = need_offset(vm, args[2], TERM_PRIORITY)
    cdef int64_t max_depth = need_offset(vm, args[3], UNLIMITED) or UNLIMITED
    vm.text.count = 0
    put_term_with(vm, args[0], IN_PROOF | options, priority, max_depth)
    return unify(vm, args[4], text_as_string(vm))

cdef bint list_single_variables(Machine* vm, Value* args) noexcept nogil:
    """'$single_variables'(Term, Variables) gives the variables that occur once, in order."""
    cdef ListBuilder every = start_list(), single = start_list()
    cdef int64_t base = vm.work.count
    need_acyclic(vm, args[0])
    push(vm, &vm.work, args[0])
    cdef Value rest, found = next_var(vm, base)
    while found != UNBOUND:
        add_item(vm, &every, found)
        map_put(vm, &vm.seen, found, map_get(&vm.seen, found) + 1)
        found = next_var(vm, base)
    rest = every.head
    while rest != NIL:
        found, rest = car(vm, rest), cdr(vm, rest)
        charge(vm, 4)
        if map_get(&vm.seen, found) == 1:
            add_item(vm, &single, found)
    clear_map(&vm.seen)
    return unify(vm, args[1], single.head)


cdef void install_writer(Machine* vm) noexcept nogil:
    builtin(vm, "$term_text", 3, term_text, 0)
    builtin(vm, "$term_text", 5, styled_term_text, 0)
    builtin(vm, "$single_variables", 2, list_single_variables, 0)
