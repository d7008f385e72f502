"""Reads `(define (domain ...))`."""

from strobe.planning.errors import shown
from strobe.planning.model.formulas import And, Atom, Formula, Parameter
from strobe.planning.model.problems import Action, Domain, Method
from strobe.planning.pddl.expressions import NETWORK_KEYS, TOTAL_COST, Reader, as_number, members
from strobe.planning.pddl.syntax import Form

SECTIONS = (":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":task", ":method")


class DomainReader(Reader):
    def domain(self) -> Domain:
        """
        Returns the domain that the text defines. A feature is accepted or refused where used, whatever `:requirements`
        says.
        """
        name, sections = self.definition("domain", SECTIONS)
        types: dict[str, tuple[str, ...]] = {}
        constants: dict[str, tuple[str, ...]] = {}
        predicates: dict[str, tuple[Parameter, ...]] = {}
        functions: dict[str, tuple[Parameter, ...]] = {}
        tasks: dict[str, tuple[Parameter, ...]] = {}
        actions, methods = [], []
        for section in sections:
            match section.head:
                case ":types":
                    self.declare(types, section)
                case ":constants":
                    self.declare(constants, section)
                case ":predicates":
                    predicates.update(self._signature(item, section) for item in section[1:])
                case ":functions":
                    functions.update(self._functions(section))
                case ":task":
                    tasks[self._name(section)] = self._task_parameters(section)
                case ":action":
                    actions.append(self.placed(self._action(section), section))
                case ":method":
                    methods.append(self.placed(self._method(section), section))
        return Domain(name, tuple(actions), types, constants, predicates, functions, tasks, tuple(methods))

    def _name(self, section: Form) -> str:
        if len(section) < 2 or self.word(section[1], section).startswith(":"):
            raise self.error(f"a name should follow {section.head}", section)
        return self.word(section[1], section)

    def _signature(self, item: Form | str, section: Form) -> tuple[str, tuple[Parameter, ...]]:
        form = self.form(item, section, "(name ?variable ...)")
        if not form.head:
            raise self.error(f"expected (name ?variable ...), not {shown(form)}", form)
        return form.head, tuple(self.typed_list(form[1:], form))

    def _functions(self, section: Form) -> list[tuple[str, tuple[Parameter, ...]]]:
        for item in section[1:]:
            if isinstance(item, str) and item not in ("-", "number", "-number"):
                raise self.unsupported("object fluents", section, item)
        return [self._signature(item, section) for item in section[1:] if isinstance(item, Form)]

    def _task_parameters(self, section: Form) -> tuple[Parameter, ...]:
        fields = self.fields(section, 2, [":parameters", ":precondition", ":effect"])
        listed = fields.pop(":parameters", Form())
        for key, form in fields.items():
            if any(members(form)):
                raise self.unsupported("preconditions and effects of compound tasks", section, key)
        return tuple(self.typed_list(listed, listed))

    def _action(self, section: Form) -> Action:
        name = self._name(section)
        fields = self.fields(section, 2, [":parameters", ":precondition", ":effect", ":observe"])
        precondition = self.formula(fields.get(":precondition"), section)
        variables: dict[str, Parameter] = {}
        listed = fields.get(":parameters", Form())
        twins: list[Formula] = []
        for variable in self.typed_list(listed, listed):
            if variable.name in variables:  # A repeated variable is a second argument, equal to the first.
                twin = self.placed(Parameter(f"{variable.name}?{len(variables)}", variable.types), listed)
                twins.append(Atom("=", variable.name, twin.name))
                variable = twin
            variables[variable.name] = variable
        if twins:
            precondition &= And(tuple(twins))
        effects: list[Formula] = []
        costs: list[float | Atom] = []
        for item in members(fields.get(":effect", Form())):
            if isinstance(item, Form) and len(item) == 3 and item.head == "increase" and str(item[1]) in TOTAL_COST:
                costs.append(self._cost(item))
            else:
                effects.append(self.formula(item, section))
        observes = tuple(self._observation(item, section) for item in members(fields.get(":observe", Form())))
        return Action(name, tuple(variables.values()), precondition, And(tuple(effects)), tuple(costs), observes)

    def _observation(self, item: Form | str, within: Form) -> Atom:
        form = self.form(item, within, "an atom")
        if form.head == "probabilistic" and Form in map(type, form):
            raise self.unsupported("probabilistic observations", form)
        return self.placed(self.atom(form, within), form)

    def _cost(self, increase: Form) -> float | Atom:
        if (number := as_number(amount := increase[2])) is not None:
            return number
        if isinstance(amount, Form) and amount.head in ("+", "-", "*", "/", "total-cost"):
            raise self.unsupported("numeric fluents", amount)
        return self.placed(self.atom(amount, increase), increase)

    def _method(self, section: Form) -> Method:
        name = self._name(section)
        fields = self.fields(section, 2, [":task", ":precondition", *NETWORK_KEYS])
        if ":task" not in fields:
            raise self.error(f"method {name} has no :task", section)
        task = self.placed(self.atom(fields[":task"], section), fields[":task"])
        return Method(name, task, self.network(fields, section), self.formula(fields.get(":precondition"), section))
