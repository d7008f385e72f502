# Python's syntax tree: what the parser makes and the lowering takes. It lasts only until the code is compiled.
#
# A node is a vector: its kind, its position (the offset of its first character, from 1), and its fields. Those are the
# fields of CPython's `ast`, without contexts and type comments. A field that is left out is FALSE, a `*` field is a list of
# pairs, a name is a symbol, and `end` is the position after the last character.

cdef enum Syntax:
    MODULE_NODE                 # body*
    FUNCTION_NODE               # name, parameters, body*, decorators*, returns, type parameters*, async?, end
    CLASS_NODE                  # name, bases*, keywords*, body*, decorators*, type parameters*, end
    RETURN_NODE                 # value
    DELETE_NODE                 # targets*
    ASSIGN_NODE                 # targets*, value
    TYPE_ALIAS_NODE             # name, type parameters*, value
    AUGMENTED_NODE              # target, operator, value
    ANNOTATED_NODE              # target, annotation, value, simple?
    FOR_NODE                    # target, iterable, body*, else*, async?
    WHILE_NODE                  # test, body*, else*
    IF_NODE                     # test, body*, else*
    WITH_NODE                   # items*, body*, async?
    MATCH_NODE                  # subject, cases*
    RAISE_NODE                  # exception, cause
    TRY_NODE                    # body*, handlers*, else*, finally*, star?
    ASSERT_NODE                 # test, message
    IMPORT_NODE                 # aliases*
    IMPORT_FROM_NODE            # module, aliases*, level
    GLOBAL_NODE                 # names*
    NONLOCAL_NODE               # names*
    EXPRESSION_NODE             # value
    PASS_NODE
    BREAK_NODE
    CONTINUE_NODE

    AND_NODE                    # values*
    OR_NODE                     # values*
    NOT_NODE                    # operand
    NAMED_NODE                  # target, value
    BINARY_NODE                 # left, operator, right
    UNARY_NODE                  # operator, operand
    LAMBDA_NODE                 # parameters, body, end
    CONDITIONAL_NODE            # test, then, otherwise
    DICT_NODE                   # keys* (FALSE for `**`), values*
    SET_NODE                    # items*
    LIST_NODE                   # items*
    TUPLE_NODE                  # items*
    LIST_COMPREHENSION_NODE     # item, clauses*
    SET_COMPREHENSION_NODE      # item, clauses*
    DICT_COMPREHENSION_NODE     # a TUPLE_NODE of the key and the value, clauses*
    GENERATOR_NODE              # item, clauses*
    AWAIT_NODE                  # value
    YIELD_NODE                  # value
    YIELD_FROM_NODE             # value
    COMPARE_NODE                # left, operators*, comparators*
    CALL_NODE                   # function, arguments*, keywords*
    FORMATTED_NODE              # value, conversion (a code point as a fixnum), specification (a JOINED_NODE)
    JOINED_NODE                 # parts*
    CONSTANT_NODE               # the value: None, a boolean, Ellipsis, an integer, a float, text or bytes
    IMAGINARY_NODE              # a float
    ATTRIBUTE_NODE              # value, name
    SUBSCRIPT_NODE              # value, index
    STARRED_NODE                # value
    NAME_NODE                   # name
    SLICE_NODE                  # lower, upper, step

    ANNOTATION_NODE             # expression, end: every annotation is one, so that its text can be had
    PARAMETERS_NODE             # positional-only*, others*, star, keyword-only*, their defaults*, stars, defaults*
    PARAMETER_NODE              # name, annotation
    KEYWORD_NODE                # name (FALSE for `**`), value
    ALIAS_NODE                  # name (dotted, or `*`), as
    CLAUSE_NODE                 # target, iterable, conditions*, async?
    HANDLER_NODE                # type, name, body*
    WITH_ITEM_NODE              # manager, target
    CASE_NODE                   # pattern, guard, body*
    TYPE_PARAMETER_NODE         # name, bound, how many stars

    VALUE_PATTERN               # value
    SINGLETON_PATTERN           # a CONSTANT_NODE
    SEQUENCE_PATTERN            # patterns*
    MAPPING_PATTERN             # keys*, patterns*, rest
    CLASS_PATTERN               # class, patterns*, names*, their patterns*
    STAR_PATTERN                # name
    AS_PATTERN                  # pattern, name
    OR_PATTERN                  # patterns*

# A node holds one as a fixnum.
cdef enum Operator:
    PLUS_OPERATOR
    MINUS_OPERATOR
    TIMES_OPERATOR
    DIVIDE_OPERATOR
    FLOOR_DIVIDE_OPERATOR
    MODULO_OPERATOR
    POWER_OPERATOR
    LEFT_SHIFT_OPERATOR
    RIGHT_SHIFT_OPERATOR
    AND_OPERATOR
    OR_OPERATOR
    XOR_OPERATOR
    MATRIX_OPERATOR
    NEGATIVE_OPERATOR
    POSITIVE_OPERATOR
    INVERT_OPERATOR
    LESS_OPERATOR
    AT_MOST_OPERATOR
    EQUAL_OPERATOR
    UNEQUAL_OPERATOR
    MORE_OPERATOR
    AT_LEAST_OPERATOR
    IS_OPERATOR
    IS_NOT_OPERATOR
    IN_OPERATOR
    NOT_IN_OPERATOR

cdef enum:
    NODE_FIELDS = 2


cdef inline Value make_node(Machine* vm, Syntax kind, int64_t position, int64_t count) noexcept nogil:
    """Allocates a node. The caller fills its `count` fields."""
    cdef Value node = make_long(vm, VECTOR, NODE_FIELDS + count)
    items(node)[0], items(node)[1] = fixnum(kind), fixnum(position)
    return node

cdef inline Syntax syntax_of(Value node) noexcept nogil:
    return <Syntax>integer_of(items(node)[0])

cdef inline int64_t node_position(Value node) noexcept nogil:
    return integer_of(items(node)[1])

cdef inline Value* fields_of(Value node) noexcept nogil:
    return items(node) + NODE_FIELDS
