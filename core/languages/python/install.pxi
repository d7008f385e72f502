# Makes all that is compiled of Python's built-ins, in the turn that then runs the library's part of them.

cdef void install_python(Machine* vm) noexcept nogil:
    make_statics(vm)
    declare_classes(vm)
    # Objects.
    install_calls(vm)
    install_attributes(vm)
    install_objects(vm)
    install_generators(vm)
    install_unwinding(vm)
    install_python_operators(vm)
    install_python_evaluation(vm)

    # Containers.
    install_keys(vm)
    install_comparisons(vm)
    install_slices(vm)
    install_iterators(vm)
    install_iterator_tools(vm)
    install_ranges(vm)
    install_tuples(vm)
    install_list_type(vm)
    install_sorting(vm)
    install_dicts(vm)
    install_sets(vm)
    install_reductions(vm)

    # Text.
    tabulate_traits()
    install_searching(vm)
    install_splitting(vm)
    install_cases(vm)
    install_codecs(vm)
    install_text_operators(vm)
    install_binary(vm)
    install_format_specs(vm)
    install_format_fields(vm)
    install_interpolation(vm)
    install_borrowed_text(vm)

    # Numbers.
    install_numbers(vm)
    install_math(vm)
    install_random(vm)
    install_borrowing(vm)
    install_decimals(vm)
    install_dates(vm)

    # Modules.
    install_re(vm)
    install_json(vm)
    install_csv(vm)
    install_deques(vm)
    install_heapq(vm)
    install_bisect(vm)
    install_functools(vm)
    install_io(vm)
    install_strobe(vm)
