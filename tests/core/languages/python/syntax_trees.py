"""CPython's `ast`, put into the shape that `_core.python_syntax` gives, so that the two can be compared."""

import ast
import re
import warnings
from typing import Any

# The kinds of core/languages/python/syntax.pxi, in order, each with the fields that it takes from `ast`.
LAYOUTS = """
    Module body | FunctionDef name args body decorator_list returns type_params is_async end
    | ClassDef name bases keywords body decorator_list type_params end | Return value | Delete targets
    | Assign targets value | TypeAlias name type_params value | AugAssign target op value
    | AnnAssign target annotation value simple | For target iter body orelse is_async | While test body orelse
    | If test body orelse | With items body is_async | Match subject cases | Raise exc cause
    | Try body handlers orelse finalbody is_star | Assert test msg | Import names | ImportFrom module names level
    | Global names | Nonlocal names | Expr value | Pass | Break | Continue
    | And values | Or values | Not operand | NamedExpr target value | BinOp left op right | UnaryOp op operand
    | Lambda args body end | IfExp test body orelse | Dict keys values | Set elts | List elts | Tuple elts
    | ListComp elt generators | SetComp elt generators | DictComp pair generators | GeneratorExp elt generators
    | Await value | Yield value | YieldFrom value | Compare left ops comparators | Call func args keywords
    | FormattedValue value conversion format_spec | JoinedStr values | Constant value | Imaginary value
    | Attribute value attr | Subscript value slice | Starred value | Name id | Slice lower upper step
    | Annotation value | arguments posonlyargs args vararg kwonlyargs kw_defaults kwarg defaults | arg arg annotation
    | keyword arg value | alias name asname | comprehension target iter ifs is_async | ExceptHandler type name body
    | withitem context_expr optional_vars | match_case pattern guard body | TypeVar name bound stars
    | MatchValue value | MatchSingleton value | MatchSequence patterns | MatchMapping keys patterns rest
    | MatchClass cls patterns kwd_attrs kwd_patterns | MatchStar name | MatchAs pattern name | MatchOr patterns
"""
FIELDS = {layout.split()[0]: layout.split()[1:] for layout in LAYOUTS.split("|")}
KINDS = list(FIELDS)
OPERATORS = """
    Add Sub Mult Div FloorDiv Mod Pow LShift RShift BitAnd BitOr BitXor MatMult USub UAdd Invert
    Lt LtE Eq NotEq Gt GtE Is IsNot In NotIn
"""
OPERATOR_CODES = {name: code for code, name in enumerate(OPERATORS.split())}
SAME_KIND = {"TryStar": "Try", "TypeVarTuple": "TypeVar", "ParamSpec": "TypeVar"}
# `ast` gives these no position, or one that leaves out parentheses.
UNPLACED = {"Module", "Annotation", "arguments", "comprehension", "withitem", "match_case"}

# What CPython refuses only when it compiles, and Strobe as it parses.
FOUND_BY_COMPILING = re.compile(
    "duplicate (argument|type parameter)|keyword argument repeated|starred|must be last|pattern|bind different names"
)


def kind_of(node: ast.AST) -> str:
    match node:
        case ast.BoolOp(op) | ast.UnaryOp(ast.Not() as op):
            return type(op).__name__
        case ast.Constant(complex()):
            return "Imaginary"
    name = type(node).__name__.removeprefix("Async")
    return SAME_KIND.get(name, name)


def joined(parts: list[Any]) -> list[Any]:
    """Returns an f-string's parts with constants side by side made one, since versions of CPython differ in that."""
    result: list[Any] = []
    for part in parts:
        if part[0] != "Constant":
            result.append(part)
        elif result and result[-1][0] == "Constant":
            result[-1] = constant(None, result[-1][3] + part[3])
        elif part[3]:
            result.append(constant(None, part[3]))
    return result


def constant(position: int | None, value: object) -> tuple[Any, ...]:
    return "Constant", position, type(value).__name__, value


class Expected:
    """Converts the `ast` of one text. Without `placed`, every position is None."""

    def __init__(self, text: str, placed: bool = True) -> None:
        self.text, self.placed = text, placed
        self.starts = [text.startswith("\ufeff"), *(found.end() for found in re.finditer("\r\n|\r|\n", text))]

    def offset(self, line: int, column: int) -> int | None:
        start = self.starts[line - 1]
        return start + len(self.text[start : start + column].encode()[:column].decode()) + 1 if self.placed else None

    def convert(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.convert(item) for item in node]
        if not isinstance(node, ast.AST):
            return False if node is None else node
        kind = kind_of(node)
        if kind in OPERATOR_CODES and kind != "Not":
            return OPERATOR_CODES[kind]
        position = None if kind in UNPLACED else self.offset(node.lineno, node.col_offset)
        if kind == "Constant":
            return constant(position, node.value)
        if kind == "JoinedStr":
            return kind, position, joined(Expected(self.text, placed=False).convert(node.values))
        return kind, position, *(self.field(node, kind, name) for name in FIELDS[kind])

    def field(self, node: Any, kind: str, name: str) -> Any:
        value = getattr(node, name, None)
        match kind, name:
            case _, "is_async":
                return bool(value) or type(node).__name__.startswith("Async")
            case _, "is_star":
                return isinstance(node, ast.TryStar)
            case _, "stars":
                return ["TypeVar", "TypeVarTuple", "ParamSpec"].index(type(node).__name__)
            case _, "end":
                return self.offset(node.end_lineno, node.end_col_offset)
            case _, "type_params":
                return self.convert(value or [])
            case _, "annotation" | "returns" if value:
                return "Annotation", None, self.convert(value)
            case _, "pair":
                key = self.convert(node.key)
                return "Tuple", key[1], [key, self.convert(node.value)]
            case _, "conversion":
                return value != -1 and value
            case "TypeAlias", "name":
                return value.id
            case "Imaginary", _:
                return value.imag
            case "MatchSingleton", _:
                return constant(self.offset(node.lineno, node.col_offset), value)
        return self.convert(value)


def expected_tree(text: str, is_expression: bool = False) -> Any:
    """Returns the tree that Strobe should make of the text, or raises the SyntaxError that it should."""
    with warnings.catch_warnings(action="ignore"):
        source = text.removeprefix("\ufeff")
        mode = "eval" if is_expression else "exec"
        tree = ast.parse(source.lstrip(" \t") if is_expression else source, mode=mode)
        try:
            compile(tree, "", mode)
        except SyntaxError as error:
            if FOUND_BY_COMPILING.search(error.msg):
                raise
        except UnicodeEncodeError:
            pass  # 3.13 cannot compile a docstring that holds a surrogate
    return Expected(text, placed=False).convert(tree.body) if is_expression else Expected(text).convert(tree)


def named_tree(tree: Any, placed: bool = True) -> Any:
    """Returns a tree of `_core.python_syntax` with its kinds named, and without what `ast` cannot confirm."""
    if isinstance(tree, list):
        return [named_tree(item, placed) for item in tree]
    if not isinstance(tree, tuple):
        return tree
    kind = KINDS[tree[0]]
    position = tree[1] if placed and kind not in UNPLACED else None
    if kind == "Constant":
        return constant(position, tree[2])
    if kind == "JoinedStr":
        return kind, position, named_tree(tree[2], placed=False)
    fields = zip(FIELDS[kind], tree[2:], strict=kind != "Annotation")
    return (
        kind,
        position,
        *(None if name == "end" and not placed else named_tree(part, placed) for name, part in fields),
    )
