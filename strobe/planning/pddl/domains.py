"""Reads `(define (domain ...))`."""

from strobe.planning.errors import shown
from strobe.planning.model.formulas import TOTAL_COST, And, Atom, Formula, Parameter, Update
from strobe.planning.model.problems import Action, Axiom, Domain, DurativeAction, Method
from strobe.planning.pddl.durative import DurativeReader
from strobe.planning.pddl.expressions import NETWORK_KEYS, members
from strobe.planning.pddl.syntax import Form

DECLARATIONS = (":requirements", ":types", ":constants", ":predicates", ":functions")
SECTIONS = (*DECLARATIONS, ":derived", ":action", ":durative-action", ":task", ":method")


class DomainReader(DurativeReader):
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
        actions, durative, axioms, methods = [], [], [], []
        self.functions, self.predicates = functions, predicates
        for section in sorted(sections, key=lambda section: section.head not in DECLARATIONS):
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
                case ":durative-action":
                    durative.append(self.placed(self._durative_action(section), section))
                case ":derived":
                    axioms.append(self.placed(self._axiom(section), section))
                case ":method":
                    methods.append(self.placed(self._method(section), section))
        for axiom in axioms if predicates else ():
            predicates.setdefault(axiom.head.name, tuple(map(Parameter, ["?x"] * len(axiom.head.arguments))))
        return Domain(
            name,
            tuple(actions),
            types,
            constants,
            predicates,
            functions,
            tasks,
            tuple(methods),
            tuple(durative),
            tuple(axioms),
        )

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
            if isinstance(item, str) and item.removeprefix("-") not in (
                "",
                "number",
                "int",
                "integer",
                "float",
                "real",
            ):
                raise self.unsupported("object fluents", section, item)
        return [self._signature(item, section) for item in section[1:] if isinstance(item, Form)]

    def _task_parameters(self, section: Form) -> tuple[Parameter, ...]:
        fields = self.fields(section, 2, [":parameters", ":precondition", ":effect"])
        listed = fields.pop(":parameters", Form())
        for key, form in fields.items():
            if any(members(form)):
                raise self.unsupported("preconditions and effects of compound tasks", section, key)
        return tuple(self.typed_list(listed, listed))

    def _parameters(self, fields: dict[str, Form]) -> tuple[tuple[Parameter, ...], And]:
        """Returns an action's parameters, and the condition that ties those that are repeated."""
        variables: dict[str, Parameter] = {}
        listed = fields.get(":parameters", Form())
        twins: list[Formula] = []
        for variable in self.typed_list(listed, listed):
            if variable.name in variables:  # A repeated variable is a second argument, equal to the first.
                twin = self.placed(Parameter(f"{variable.name}?{len(variables)}", variable.types), listed)
                twins.append(Atom("=", variable.name, twin.name))
                variable = twin
            variables[variable.name] = variable
        return tuple(variables.values()), And(tuple(twins))

    def _action(self, section: Form) -> Action:
        name = self._name(section)
        fields = self.fields(section, 2, [":parameters", ":precondition", ":effect", ":observe"])
        precondition = self.formula(fields.get(":precondition"), section)
        variables, ties = self._parameters(fields)
        if ties.parts:
            precondition &= ties
        effects: list[Formula] = []
        costs: list[float | Atom] = []
        for item in members(fields.get(":effect", Form())):
            match self.formula(item, section):
                case Update("increase", term, Atom() | int() | float() as cost) if term == TOTAL_COST != cost:
                    costs.append(cost)
                case effect:
                    effects.append(effect)
        observes = tuple(self._observation(item, section) for item in members(fields.get(":observe", Form())))
        return Action(name, variables, precondition, And(tuple(effects)), tuple(costs), observes)

    def _durative_action(self, section: Form) -> DurativeAction:
        name = self._name(section)
        fields = self.fields(section, 2, [":parameters", ":duration", ":condition", ":effect"])
        if ":duration" not in fields:
            raise self.error(f"{name} has no :duration", section)
        return self.durative_action(name, *self._parameters(fields), fields)

    def _axiom(self, section: Form) -> Axiom:
        if len(section) != 3:
            raise self.error(f"expected (:derived (name ?variable ...) CONDITION), not {shown(section)}", section)
        name, arguments = self._signature(section[1], section)
        head = self.placed(Atom(name, *(argument.name for argument in arguments)), section)
        variables = tuple(dict.fromkeys(argument for argument in arguments if argument.name.startswith("?")))
        return Axiom(head, variables, self.formula(section[2], section))

    def _observation(self, item: Form | str, within: Form) -> Atom:
        form = self.form(item, within, "an atom")
        if form.head == "probabilistic" and Form in map(type, form):
            raise self.unsupported("probabilistic observations", form)
        return self.placed(self.atom(form, within), form)

    def _method(self, section: Form) -> Method:
        name = self._name(section)
        fields = self.fields(section, 2, [":task", ":precondition", *NETWORK_KEYS])
        if ":task" not in fields:
            raise self.error(f"method {name} has no :task", section)
        task = self.placed(self.atom(fields[":task"], section), fields[":task"])
        return Method(name, task, self.network(fields, section), self.formula(fields.get(":precondition"), section))
