"""Small SBML documents, from formulas in Python's syntax."""

import ast

OPERATORS = {
    ast.Add: "plus", ast.Sub: "minus", ast.USub: "minus", ast.Mult: "times", ast.Div: "divide", ast.Pow: "power",
    ast.Lt: "lt", ast.LtE: "leq", ast.Gt: "gt", ast.GtE: "geq", ast.Eq: "eq", ast.And: "and", ast.Or: "or",
}  # fmt: skip
SYMBOL = '<csymbol encoding="text" definitionURL="http://www.sbml.org/sbml/symbols/{0}">{0}</csymbol>'
ORDER = (
    "functionDefinition", "compartment", "species", "parameter", "initialAssignment", "Rule", "constraint", "reaction",
    "event",
)  # fmt: skip


def markup(node):
    def applied(head, operands):
        return f"<apply>{head}{''.join(map(markup, operands))}</apply>"

    match node:
        case ast.Constant():
            return f"<cn>{node.value}</cn>"
        case ast.Name():
            return SYMBOL.format(node.id) if node.id in ("time", "avogadro") else f"<ci>{node.id}</ci>"
        case ast.BinOp():
            return applied(f"<{OPERATORS[type(node.op)]}/>", [node.left, node.right])
        case ast.UnaryOp():
            return applied("<minus/>", [node.operand])
        case ast.BoolOp():
            return applied(f"<{OPERATORS[type(node.op)]}/>", node.values)
        case ast.Compare():
            return applied(f"<{OPERATORS[type(node.ops[0])]}/>", [node.left, *node.comparators])
        case ast.IfExp():
            piece = f"<piece>{markup(node.body)}{markup(node.test)}</piece>"
            return f"<piecewise>{piece}<otherwise>{markup(node.orelse)}</otherwise></piecewise>"
        case ast.Lambda():
            names = "".join(f"<bvar><ci>{each.arg}</ci></bvar>" for each in node.args.args)
            return f"<lambda>{names}{markup(node.body)}</lambda>"
    name = node.func.id
    head = (
        SYMBOL.format(name) if name in ("delay", "rateOf") else f"<ci>{name}</ci>" if name[0] == "_" else f"<{name}/>"
    )
    return applied(head, node.args)


def math(formula):
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML">{markup(ast.parse(formula, mode="eval").body)}</math>'


def element(tag, content="", **attributes):
    words = "".join(f' {name}="{str(x).lower() if isinstance(x, bool) else x}"' for name, x in attributes.items())
    return f"<{tag}{words}>{content}</{tag}>"


def compartment(name, size, constant=True):
    return element("compartment", id=name, size=size, constant=constant, spatialDimensions=3)


def species(name, place="c", **more):
    flags = {"hasOnlySubstanceUnits": False, "boundaryCondition": False, "constant": False}
    return element("species", id=name, compartment=place, **{**flags, **more})


def parameter(name, value=None, constant=False):
    return element("parameter", id=name, constant=constant, **({} if value is None else {"value": value}))


def rule(kind, name, formula):
    return element(f"{kind}Rule", math(formula), variable=name)


def reaction(name, reactants, products, rate, local=None, **more):
    def side(tag, counts):
        references = (element("speciesReference", species=s, stoichiometry=n, constant=True) for s, n in counts.items())
        return element(tag, "".join(references)) if counts else ""

    names = "".join(element("localParameter", id=key, value=value) for key, value in (local or {}).items())
    law = element("kineticLaw", math(rate) + (element("listOfLocalParameters", names) if names else ""))
    content = side("listOfReactants", reactants) + side("listOfProducts", products) + law
    return element("reaction", content, id=name, reversible=False, **more)


def event(trigger, assignments, priority=None, early=True, persistent=True, initially=True, extra=""):
    content = element("trigger", math(trigger), initialValue=initially, persistent=persistent) + extra
    content += "" if priority is None else element("priority", math(priority))
    changes = "".join(element("eventAssignment", math(value), variable=name) for name, value in assignments.items())
    return element("event", content + element("listOfEventAssignments", changes), useValuesFromTriggerTime=early)


def document(*parts, version=2, more=""):
    lists = ""
    for kind in ORDER:
        own = [part for part in parts if part[1:].replace(">", " ").split()[0].endswith(kind)]
        title = kind[0].upper() + kind[1:].removesuffix("s") + "s"
        lists += element(f"listOf{title}", "".join(own)) if own else ""
    space = f"http://www.sbml.org/sbml/level3/version{version}/core"
    return f'<sbml xmlns="{space}" level="3" version="{version}" {more}><model>{lists}</model></sbml>'
