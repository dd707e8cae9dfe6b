"""Writes the tables of OpenGL's, GLX's and EGL's functions and constants.

    opengl_tables.py FOLDER_OF_GL_XML FOLDER_OF_EGL_H OUTPUT_FOLDER

Texts are offsets into one array, so that loading the agent relocates none of them.
"""

import re
import sys
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Sequence, Set, Tuple

import opengl_rules as rules

PARAMETER_LIMIT = 16  # of api/signature.h
VENDOR = re.compile(r"(?<=[a-z0-9D_])(ARB|EXT|KHR|OES|NVX?|AMD|ATI|APPLE|MESA|SGI[SX]?|IBM|IMG|OML"
                    r"|INTEL|ANGLE|QCOM|OVR|SUN|NOK|GREMEDY|INGR|ANDROID)$")

SCALARS = {
    "float": "GLfloat GLclampf float",
    "double": "GLdouble GLclampd",
    "int": "GLint GLsizei GLshort GLbyte GLfixed GLclampx int Status EGLint",
    "uint": "GLuint GLushort GLubyte GLhalfNV GLhandleARB GLbitfield GLenum",
    "long": "GLint64 GLint64EXT GLintptr GLintptrARB GLsizeiptr GLsizeiptrARB int64_t",
    "size": "GLuint64 GLuint64EXT EGLTime EGLTimeKHR",
    "gl.Boolean": "GLboolean",
    "gl.EGLBoolean": "EGLBoolean",
    "gl.XBoolean": "Bool",
    "gl.EGL": "EGLenum",
}
SCALAR_OF = {name: kind for kind, names in SCALARS.items() for name in names.split()}
SCALAR_OF["unsigned int"] = "uint"
LISTED = ("GLfloat", "GLdouble", "GLint", "GLuint", "GLsizei", "GLenum")

Groups = Dict[str, Dict[int, str]]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@dataclass
class Parameter:
    name: str
    declaration: str  # less the name
    group: str = ""
    length: str = ""
    names_objects: bool = False

    @property
    def base(self) -> str:
        return re.sub(r"\bconst\b|[*]|\[\d*\]", "", self.declaration).strip()

    @property
    def depth(self) -> int:
        return self.declaration.count("*") + self.declaration.count("[")

    @property
    def is_real(self) -> bool:
        return not self.depth and SCALAR_OF.get(self.base) in ("float", "double")


@dataclass
class Function:
    result: Parameter
    parameters: List[Parameter] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.result.name

    @cached_property
    def stem(self) -> str:
        return re.sub(r"^gl(?!X)", "", VENDOR.sub("", self.name))

    def matches(self, pattern: str) -> bool:
        return compiled(pattern).fullmatch(self.stem) is not None

    @cached_property
    def kind(self) -> str:
        return next(kind for pattern, kind in rules.KINDS if self.matches(pattern))

    @cached_property
    def duty(self) -> Tuple[str, str]:
        return next(((duty, kind) for pattern, duty, kind in rules.DUTIES if self.matches(pattern)),
                    ("NONE", "NONE"))

    @cached_property
    def state(self) -> Tuple[str, int]:
        if self.matches(rules.CHANGES_ANY_STATE):
            return "CHANGES_ANY", 0
        has_pointer = any(parameter.depth for parameter in self.parameters)
        for number, patterns in enumerate(rules.STATES):
            for effect, pattern in zip(("SETS_WHOLE", "SETS_PART", "CHANGES"), patterns):
                if pattern and self.matches(pattern):
                    return "CHANGES" if has_pointer else effect, number
        return "KEEPS", 0


def read_parameter(element: ElementTree.Element) -> Parameter:
    name = element.findtext("name", "")
    before, _, after = "".join(element.itertext()).rpartition(name)
    # In a signature, that name is for what the function returns.
    name = "answer" if name == "result" else name
    return Parameter(name, before + after, element.get("group", ""), element.get("len", ""),
                     "class" in element.attrib)


def read_commands(registry: ElementTree.Element) -> Iterator[Function]:
    for command in registry.iterfind("commands/command"):
        result, *parameters = [read_parameter(part) for part in command
                               if part.tag in ("proto", "param")]
        yield Function(result, parameters)


def read_prototypes(header: str) -> Iterator[Function]:
    for result, name, rest in re.findall(r"^EGLAPI (.*?)EGLAPIENTRY (\w+) \((.*)\);", header, re.M):
        found = re.findall(r"\s*([^,]*[ *])(\w+)(?:,|$)", rest)
        yield Function(Parameter(name, result), [Parameter(word, text) for text, word in found])


def read_removed(registry: ElementTree.Element) -> Set[str]:
    """From the core profile, and not brought back by a later version."""
    removed: Set[str] = set()
    for feature in registry.iterfind("feature[@api='gl']"):
        for part in feature:
            names = {command.get("name", "") for command in part.iterfind("command")}
            if part.tag == "remove":
                removed |= names
            elif part.get("profile") != "compatibility":
                removed -= names
    return removed


def add_constant(groups: Groups, names: Sequence[str], name: str, value: int) -> None:
    """Of several names for a value, the first without a vendor's suffix wins."""
    for group in names:
        known = groups.setdefault(group, {}).get(value)
        if not known or (VENDOR.search(known) and not VENDOR.search(name)):
            groups[group][value] = name


def read_constants(gl: ElementTree.Element, glx: ElementTree.Element, egl: str) -> Groups:
    groups = {"XBoolean": {0: "False", 1: "True"}, "EGLBoolean": {0: "EGL_FALSE", 1: "EGL_TRUE"}}
    for block in gl.iterfind("enums"):
        for constant in block.iterfind("enum"):
            value = int(constant.get("value", ""), 0)
            names = [name for name in constant.get("group", "").split(",") if name]
            # Small numbers and bits mean something only within a group.
            if block.get("type") != "bitmask" and value >= 0x200:
                names.append("Any")
            if 0 <= value < 1 << 32:
                add_constant(groups, names, constant.get("name", ""), value)
    for constant in glx.iterfind("enums[@namespace='GLX']/enum"):
        if re.fullmatch(r"\d+|0x\w+", constant.get("value", "")):
            value = int(constant.attrib["value"], 0)
            add_constant(groups, ["GLX"], constant.get("name", ""), value)
    for name, digits in re.findall(r"^#define (EGL_\w+) +(0x3\w{3})$", egl, re.M):
        add_constant(groups, ["EGL"], name, int(digits, 0))
    return groups


def scalar_type(function: Function, parameter: Parameter, groups: Groups) -> str:
    base, group = parameter.base, parameter.group
    if base == "GLbitfield" and group in groups:
        return f"glbits.{group}"
    if base == "GLenum" or (base == "GLint" and group in groups):
        return f"gl.{group if group in groups else 'Any'}"
    if parameter.name == "param" and function.matches("(Tex|Texture|Sampler)(Parameter|Env)i"):
        return "gl.Any"
    if function.name.startswith("egl") and parameter.name in ("attribute", "name", "eglGetError"):
        return "gl.EGL"
    if function.name.startswith("glX") and parameter.name in ("attrib", "attribute"):
        return "gl.GLX"
    return SCALAR_OF.get(base, "address")


def list_length(function: Function, parameter: Parameter) -> Optional[str]:
    """As api/signature.h spells it: a number, or an earlier parameter and perhaps a factor."""
    earlier = function.parameters[:function.parameters.index(parameter)]
    counts = "|".join(other.name for other in earlier
                      if other.base == "GLsizei" and not other.depth)
    is_spelled = re.fullmatch(rf"[1-9]\d?|({counts or '!'})(\*\d\d?)?", parameter.length)
    return parameter.length if is_spelled else None


def parameter_type(function: Function, parameter: Parameter, groups: Groups,
                   keeps_values: bool) -> str:
    is_value = function.kind == "UNIFORM" and not re.fullmatch(
        "program|location|count|transpose|target|index", parameter.name)
    if is_value and not keeps_values:
        return "unused"
    if not parameter.depth:
        return scalar_type(function, parameter, groups)
    is_input = parameter.declaration.startswith("const")
    if parameter.depth == 1 and is_input and (parameter.base in ("GLchar", "GLcharARB", "char")
                                              or parameter.name == "procName"):
        names = [other.name for other in function.parameters[:function.parameters.index(parameter)]]
        return next((f"text[{name}]" for name in names if name in ("length", "namelen")), "text")
    length = list_length(function, parameter)
    if parameter.depth > 1 or parameter.base not in LISTED or not length:
        return "address"
    duty = function.duty[0]
    if duty == "CREATE" and not is_input:
        return f"new.uint[{length}]"
    is_data = not parameter.names_objects and parameter.base != "GLenum" and duty != "DELETE"
    if not is_input or (is_data and not keeps_values):
        return "address"
    return f"{scalar_type(function, parameter, groups)}[{length}]"


def signature(function: Function, groups: Groups, keeps_values: bool) -> str:
    items = [f"{parameter.name}:{parameter_type(function, parameter, groups, keeps_values)}"
             for parameter in function.parameters[:PARAMETER_LIMIT]]
    result = function.result
    if function.state[0] in ("SETS_WHOLE", "SETS_PART"):
        items.append("result:redundant")
    elif result.depth:
        items.append("result:address")
    elif result.base != "void" and not result.is_real:
        items.append(f"result:{scalar_type(function, result, groups)}")
    return " ".join(items)


class Texts:
    def __init__(self) -> None:
        self.offsets: Dict[str, int] = {}
        self.size = 0

    def add(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = self.size
            self.size += len(text) + 1
        return self.offsets[text]

    def definition(self, declaration: str) -> str:
        return f"{declaration}[] =\n" + "\n".join(f'"{text}\\0"' for text in self.offsets) + ";\n"


def function_row(function: Function, groups: Groups, removed: Set[str], texts: Texts) -> str:
    duty, object_kind = function.duty
    effect, state = function.state
    fields = [
        texts.add(function.name),
        texts.add(signature(function, groups, False)), texts.add(signature(function, groups, True)),
        sum(1 << index for index, parameter in enumerate(function.parameters) if parameter.is_real),
        len(function.parameters), f"OPENGL_KIND_{function.kind}", f"OPENGL_DUTY_{duty}",
        f"OBJECT_{object_kind}", f"OPENGL_STATE_{effect}", state, int(function.name in removed),
        int(function.matches(rules.COUNTS_A_VERTEX)), int(function.matches(rules.TAKES_A_QUERY))]
    return "{" + ", ".join(map(str, fields)) + "},\n"


def function_table(functions: Dict[str, Function], groups: Groups, removed: Set[str]) -> str:
    texts = Texts()
    texts.add("")
    rows = "".join(function_row(functions[name], groups, removed, texts)
                   for name in sorted(functions))
    return (texts.definition("const char opengl_texts") +
            f"const struct opengl_function opengl_functions[] = {{\n{rows}}};\n" +
            f'_Static_assert({len(rules.STATES)} <= OPENGL_STATE_LIMIT, "too many states");\n')


def constant_table(groups: Groups) -> str:
    texts = Texts()
    rows = "".join(f"{{{texts.add(group)}, {value}u, {texts.add(name)}}},\n"
                   for group in sorted(groups) for value, name in sorted(groups[group].items()))
    return (texts.definition("static const char texts") +
            f"static const struct constant constants[] = {{\n{rows}}};\n")


def variable_table(groups: Groups) -> str:
    more = {code: name for code, name in groups["Any"].items()
            if re.fullmatch(rules.MORE_VARIABLES, name)}
    codes = sorted({code for group in (groups["GetPName"], groups["EnableCap"], more)
                    for code, name in group.items()
                    if not VENDOR.search(name) and not re.fullmatch(rules.NOT_VARIABLES, name)})
    return f"const uint32_t opengl_variables[] = {{{', '.join(map(str, codes))}}};\n"


def main() -> None:
    registry, headers, output = map(Path, sys.argv[1:])
    gl, glx = (ElementTree.parse(registry / name).getroot() for name in ("gl.xml", "glx.xml"))
    egl = (headers / "egl.h").read_text() + (headers / "eglext.h").read_text()
    functions = {function.name: function
                 for function in [*read_commands(gl), *read_commands(glx), *read_prototypes(egl)]}
    groups = read_constants(gl, glx, egl)
    output.mkdir(exist_ok=True)
    (output / "opengl_calls.inc").write_text(
        function_table(functions, groups, read_removed(gl)) + variable_table(groups))
    (output / "opengl_constants.inc").write_text(constant_table(groups))


if __name__ == "__main__":
    main()
