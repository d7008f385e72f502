# Prolog's operators. The standard table is the process's. What a program changes with op/3 is among its settings,
# under op(Name), and the setting `operators` lists those names.
#
# All three meanings of a name are one number, with a field of OPERATOR_BITS for each: a priority, and whether each
# operand may have that same priority. operators.pl knows this layout too.

cdef enum Fixity:
    PREFIX
    INFIX
    POSTFIX

cdef enum:
    PRIORITY_MASK = (1 << 11) - 1
    LEFT_ASSOCIATIVE = 1 << 11
    RIGHT_ASSOCIATIVE = 1 << 12
    OPERATOR_BITS = 13
    ARGUMENT_PRIORITY = 999
    TERM_PRIORITY = 1200

cdef struct Lexicon:
    Value bar, braces, minus, plus, question, numbered, named, end_of_file, dict, dot
    Value op, operators, flag, double_quotes
    Value atom, string, codes, chars, article, automatic

cdef struct Operators:
    Machine* vm
    Value changed               # the setting `operators`, or 0 until it is needed

cdef Lexicon lexicon
cdef WordMap standard_operators


cdef inline int64_t meanings_of(Operators* table, Value name) noexcept nogil:
    """Returns the atom's prefix, infix and postfix meanings, packed in one number, or 0 if it is no operator."""
    cdef Value own
    if table.changed == 0:
        table.changed = setting(table.vm, lexicon.operators)
    if unlikely(table.changed != UNBOUND):
        own = setting(table.vm, term1(table.vm, lexicon.op, name))
        if is_fixnum(own):
            return integer_of(own)
    return map_get(&standard_operators, name)

cdef inline int operator_as(int64_t meanings, Fixity fixity) noexcept nogil:
    return meanings >> OPERATOR_BITS * <int>fixity & (1 << OPERATOR_BITS) - 1

cdef inline int priority_of(int meaning) noexcept nogil:
    return meaning & PRIORITY_MASK

cdef inline int left_priority(int meaning) noexcept nogil:
    return priority_of(meaning) - (meaning & LEFT_ASSOCIATIVE == 0)

cdef inline int right_priority(int meaning) noexcept nogil:
    return priority_of(meaning) - (meaning & RIGHT_ASSOCIATIVE == 0)


cdef void define_operators(Machine* vm, int priority, const char* kind, const char* spellings) noexcept nogil:
    cdef char last = kind[strlen(kind) - 1]
    cdef int64_t meaning = priority | LEFT_ASSOCIATIVE * (kind[0] == c'y') | RIGHT_ASSOCIATIVE * (last == c'y')
    cdef Value name
    meaning <<= 0 if kind[0] == c'f' else OPERATOR_BITS
    while spellings[0]:
        vm.text.count = 0
        while spellings[0] not in b" \0":
            put_char(vm, spellings[0])
            spellings += 1
        spellings += spellings[0] == c' '
        name = intern(vm, vm.text.data, vm.text.count)
        symbol_of(name).immortal = True
        map_put(vm, &standard_operators, name, map_get(&standard_operators, name) | meaning)

cdef bint describe_operator(Machine* vm, Value* args) noexcept nogil:
    cdef Operators table = Operators(vm, 0)
    return unify(vm, args[1], fixnum(meanings_of(&table, need_atom(vm, args[0]))))

cdef bint list_standard_operators(Machine* vm, Value* args) noexcept nogil:
    cdef Value found = NIL
    cdef int64_t index
    charge(vm, standard_operators.capacity)
    for index in range(standard_operators.capacity):
        if standard_operators.data[2 * index]:
            found = cons(vm, standard_operators.data[2 * index], found)
    return unify(vm, args[0], found)


cdef void intern_lexicon(Machine* vm) noexcept nogil:
    lexicon.bar, lexicon.braces, lexicon.question = lasting_atom(vm, "|"), lasting_atom(vm, "{}"), lasting_atom(vm, "?")
    lexicon.minus, lexicon.plus = lasting_atom(vm, "-"), lasting_atom(vm, "+")
    lexicon.numbered, lexicon.named = lasting_atom(vm, "$VAR"), lasting_atom(vm, "$variable")
    lexicon.end_of_file = lasting_atom(vm, "end_of_file")
    lexicon.dict, lexicon.dot = lasting_atom(vm, "$dict"), lasting_atom(vm, "$dot")
    lexicon.op, lexicon.operators = lasting_atom(vm, "op"), lasting_atom(vm, "operators")
    lexicon.flag, lexicon.double_quotes = lasting_atom(vm, "flag"), lasting_atom(vm, "double_quotes")
    lexicon.atom, lexicon.string = lasting_atom(vm, "atom"), lasting_atom(vm, "string")
    lexicon.codes, lexicon.chars = lasting_atom(vm, "codes"), lasting_atom(vm, "chars")
    lexicon.article, lexicon.automatic = lasting_atom(vm, "article"), lasting_atom(vm, "auto")

cdef void install_operators(Machine* vm) noexcept nogil:
    define_operators(vm, 1200, "xfx", ":- --> =>")
    define_operators(vm, 1200, "fx", ":- ?-")
    define_operators(vm, 1150, "fx", "dynamic discontiguous initialization meta_predicate multifile public table")
    define_operators(vm, 1150, "fx", "module_transparent thread_local volatile")
    define_operators(vm, 1105, "xfy", "|")
    define_operators(vm, 1100, "xfy", ";")
    define_operators(vm, 1050, "xfy", "-> *->")
    define_operators(vm, 1000, "xfy", ",")
    define_operators(vm, 900, "fy", "\\+")
    define_operators(vm, 800, "xfx", ":=")
    define_operators(vm, 700, "xfx", "= \\= == \\== @< @> @=< @>= =.. is =:= =\\= < > =< >= =@= \\=@= as :< >:<")
    define_operators(vm, 600, "xfy", ":")
    define_operators(vm, 500, "yfx", "+ - /\\ \\/")
    define_operators(vm, 400, "yfx", "* / // mod rem div rdiv xor << >>")
    define_operators(vm, 200, "xfx", "**")
    define_operators(vm, 200, "xfy", "^")
    define_operators(vm, 200, "fy", "- + \\")
    builtin(vm, "$operator", 2, describe_operator, 0)
    builtin(vm, "$standard_operators", 1, list_standard_operators, 0)
